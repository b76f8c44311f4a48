//! Why a search found nothing, or nothing good.

use super::{
    DocumentInfo, Library, lookup::frequency_in, matching::Matched, ranking::Ranking,
    snapshot::Snapshot,
};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        json,
        phrase::{Phrase, quoted, shortened},
    },
    search::{
        Filter, Mode, SearchRequest, SearchResults, Stage,
        analyzer::{Folded, Kind, Language},
        key::Space,
        marks::matches,
        query::{QuotedPhrase, Term, is_lookup, keys_of, words},
        segment::words_among,
    },
    text::script::Script,
};

/// Hits are weak if none of the first few has this much of the query, by IDF.
const WEAK_BELOW: f32 = 0.2;
/// Or this cosine. It is low, because a true match in another language often has little more.
const DISTANT_BELOW: f32 = 0.35;
const MEDIOCRE_BELOW: f32 = 0.5;
const HITS_JUDGED: usize = 3;
pub(super) const MOST_WORDS_NAMED: usize = 8;

impl Library {
    /// Adds a suggestion and a finding to `found` where they are called for.
    pub(super) async fn diagnose(
        &self,
        snapshot: &Snapshot,
        request: &SearchRequest,
        ranking: &Ranking<'_>,
        ranked: &[u32],
        found: &mut SearchResults,
    ) -> Result<()> {
        if let Some(finding) = cannot_rank(request, ranking) {
            found.findings.push(finding);
            return Ok(());
        }
        let matched = &ranking.matched;
        // An English model gives Chinese text a cosine too, but it means nothing.
        let is_multilingual = ranking.has_vectors()
            && ranking.weights.semantic > 0.0
            && snapshot
                .manifest
                .vectors
                .as_ref()
                .is_some_and(|vectors| vectors.embedder.multilingual);
        let mismatch = if is_multilingual {
            None
        } else {
            language_mismatch(snapshot, matched)
        };
        let best = &ranked[..ranked.len().min(HITS_JUDGED)];
        // `HX-4417` is there if `HX-4417-B` is, or `HX 4417`.
        let mut absent = matched.absent_words();
        let apart: Vec<_> = absent
            .extract_if(.., |term| is_written_apart(term, found))
            .collect();
        let terms = matched.query.terms.iter().zip(matched.weights());
        let of_apart = terms.filter(|(term, _)| apart.iter().any(|apart| apart.keys == term.keys));
        let strength = best
            .iter()
            .map(|&passage| matched.share_in(passage))
            .fold(0.0, f32::max)
            + of_apart.map(|(_, weight)| weight).sum::<f32>();
        let is_near_in_meaning = ranking.weights.semantic > 0.0
            && mismatch.is_none()
            && best
                .iter()
                .any(|&passage| ranking.cosine(passage) >= Some(DISTANT_BELOW));
        let is_poor = strength < WEAK_BELOW && !is_near_in_meaning;

        if !is_multilingual && request.stage == Stage::Answering {
            found.other_language = other_language(snapshot, &request.query);
        }
        let may_be_slip = is_poor
            || request.prefix
            || request.stage == Stage::Answering
            || is_lookup(&request.query);
        if may_be_slip && matched.named.is_empty() {
            found.suggestion = self.respell(snapshot, &request.query, &absent).await?;
        }
        // Words that are only stored explain a mediocre result as well as an empty one.
        if strength < MEDIOCRE_BELOW
            && let Some(unsearchable) = self.in_stored_field(snapshot, matched, strength).await?
        {
            found.findings.push(unsearchable);
        } else if is_poor {
            let has_any_word = matched.postings.iter().any(|list| !list.is_empty());
            let cause = if ranked.is_empty() && has_any_word && request.filter != Filter::default()
            {
                Code::NoMatch
                    .because(phrase!("The words are in the library, but not in the documents that the filter allows."))
                    .fix(phrase!("Widen or remove the filter."))
            } else {
                let is_listing = request.stage != Stage::Answering && !ranked.is_empty();
                let code = absent_code(&absent).filter(|_| is_listing);
                mismatch
                    .or(code)
                    .unwrap_or_else(|| words_absent(&absent, found))
            };
            found.findings.push(cause);
        } else if request.stage != Stage::Answering {
            // Reading for an answer names what the passages lack by itself.
            found.findings.extend(absent_code(&absent));
        }
        Ok(())
    }

    /// The finding for a filter with a condition that no document meets.
    pub(super) async fn unknown_in(
        &self,
        snapshot: &Snapshot,
        filter: &Filter,
    ) -> Result<Option<Finding>> {
        let mut conditions = Vec::new();
        if let Some(name) = filter.documents.iter().flatten().next() {
            let cause = phrase!(
                "The filter names “{name}”, and there is no such document or folder.",
                name = name
            );
            conditions.push((
                Filter {
                    documents: filter.documents.clone(),
                    ..Filter::default()
                },
                cause,
            ));
        }
        for (name, value) in &filter.fields {
            let mut alone = Filter::default();
            alone.fields.insert(name.clone(), value.clone());
            conditions.push((
                alone,
                phrase!(
                    "No document has “{value}” in a field named “{name}”.",
                    value = json::plain(value),
                    name = name
                ),
            ));
        }
        for (alone, cause) in conditions {
            if self
                .allowed(snapshot, &alone)
                .await?
                .is_some_and(|allowed| !allowed.contains(&true))
            {
                return Ok(Some(
                    Code::NoMatch
                        .because(cause)
                        .fix(phrase!("Widen or remove the filter.")),
                ));
            }
        }
        Ok(None)
    }

    /// The finding for a query that some passage's stored fields would match much better than any hit does.
    async fn in_stored_field(
        &self,
        snapshot: &Snapshot,
        matched: &Matched,
        strength: f32,
    ) -> Result<Option<Finding>> {
        let terms = &matched.query.terms;
        let keys: Vec<_> = terms
            .iter()
            .map(|term| keys_of(&term.folded, &snapshot.languages, Space::Stored))
            .collect();
        let stored = self
            .postings(
                snapshot,
                &keys.iter().map(Vec::as_slice).collect::<Vec<_>>(),
            )
            .await?;
        let mut shares = foldhash::HashMap::<u32, f32>::default();
        for (postings, weight) in stored.iter().zip(matched.weights()) {
            for posting in postings.iter() {
                *shares.entry(posting.passage).or_default() += weight;
            }
        }
        let best = shares
            .into_iter()
            .max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)));
        let Some((passage, _)) = best.filter(|&(_, share)| share > strength.max(WEAK_BELOW)) else {
            return Ok(None);
        };

        let Some(loaded) = self.load_passages(snapshot, &[passage]).await?.pop() else {
            return Ok(None);
        };
        let richest = loaded
            .stored_only()
            .max_by_key(|(_, text)| matches(text, loaded.info.language, &matched.query).len());
        Ok(richest.map(|(field, _)| not_searchable(field, loaded.info)))
    }
}

pub(super) fn not_searchable(field: &str, document: &DocumentInfo) -> Finding {
    Code::FieldNotSearchable
        .because(phrase!(
            "The words are in the field “{field}” of “{document}”, which is stored but not searchable.",
            field = field,
            document = document.name()
        ))
        .fix(phrase!("Declare the field “{field}” searchable.", field = field))
        .about_field(field, Some(&document.id))
}

impl Matched {
    /// Whether a diagnosis would have nothing to say: every term is known, and the first hit has much of the query.
    pub(super) fn is_beyond_doubt(&self, ranked: &[u32]) -> bool {
        self.postings.iter().all(|postings| !postings.is_empty())
            && ranked
                .first()
                .is_some_and(|&first| self.share_in(first) >= MEDIOCRE_BELOW)
    }

    /// How much of the query a passage has, from 0 to 1, however often it has it.
    fn share_in(&self, passage: u32) -> f32 {
        if frequency_in(&self.named, passage).is_some() {
            return 1.0;
        }
        let terms = self.postings.iter().zip(self.weights());
        terms
            .filter(|(postings, _)| frequency_in(postings, passage).is_some())
            .map(|(_, weight)| weight)
            .sum()
    }

    fn absent_words(&self) -> Vec<&Term> {
        let count = |at: usize| self.postings[at].len();
        let words = words_among(&self.query.terms, count).into_iter();
        words
            .filter(|&at| count(at) == 0)
            .map(|at| &self.query.terms[at])
            .collect()
    }
}

/// Whether one of the first hits has the pieces of a joined term in their order.
fn is_written_apart(term: &Term, found: &SearchResults) -> bool {
    let pieces = QuotedPhrase::new(&term.word);
    let mut first = found.hits.iter().take(HITS_JUDGED);
    term.kind == Kind::Joined && first.any(|hit| pieces.is_in(&words(&hit.passage.text)))
}

/// The finding for a part number that no passage has, though the hits have its like.
fn absent_code(absent: &[&Term]) -> Option<Finding> {
    let is_code = |term: &&&Term| {
        let digits = term.folded.chars().filter(char::is_ascii_digit).count();
        let has_capital = term
            .word
            .contains(|letter: char| letter.is_ascii_uppercase());
        term.kind == Kind::Joined && (digits >= 3 || (digits > 0 && has_capital))
    };
    let code = absent.iter().find(is_code)?;
    let cause = phrase!(
        "No passage has “{code}”. The hits have only a part of it.",
        code = code.word
    );
    Some(Code::WeakMatch.because(cause).fix(phrase!(
        "Check the number: one that is nearly the same is another thing."
    )))
}

/// What to say after a miss, if some documents are in a language that the query's words could not reach.
fn other_language(snapshot: &Snapshot, query: &str) -> Option<Phrase> {
    let script = Script::dominant(query)?;
    let language = Language::among(&Folded::new(query).text, snapshot.languages.iter().copied());
    if snapshot.scripts == [script] && snapshot.languages == [language] {
        return None;
    }
    let is_other = |info: &&DocumentInfo| match info.script {
        Some(own) if own != script => true,
        // A short text's language is often told wrongly.
        Some(Script::Latin) => info.language != language && info.bytes > 500,
        _ => false,
    };
    let other = snapshot
        .places()
        .map(|place| snapshot.info(place))
        .find(is_other)?;
    let example = shortened(other.name(), 60);
    Some(match other.script {
        Some(Script::Han) => phrase!(
            "Documents in Chinese, such as “{example}”, might hold the answer. Ask in Chinese, or switch on search by meaning.",
            example = example
        ),
        _ => phrase!(
            "Documents in another language, such as “{example}”, might hold the answer. Ask in that language, or switch on search by meaning.",
            example = example
        ),
    })
}

/// The finding for settings under which no passage could score.
fn cannot_rank(request: &SearchRequest, ranking: &Ranking) -> Option<Finding> {
    if request.mode == Mode::Semantic && !ranking.has_vectors() {
        let finding =
            Code::ConfigMissing.because(phrase!("There are no vectors to search by meaning."));
        return Some(finding.fix(phrase!(
            "Switch on search by meaning in Settings, and let it read the documents."
        )));
    }
    (ranking.weights.keyword == 0.0 && ranking.weights.semantic == 0.0).then(|| {
        Code::ConfigMissing
            .because(phrase!("Both weights are 0, so no passage can score."))
            .fix(phrase!(
                "Raise the keyword weight or the meaning weight in Search."
            ))
    })
}

fn language_mismatch(snapshot: &Snapshot, matched: &Matched) -> Option<Finding> {
    // A part number is in no language.
    let is_prose = |term: &&Term| {
        matches!(term.kind, Kind::Word | Kind::Single) && !term.folded.contains(char::is_numeric)
    };
    let in_code = |term: &Term| {
        let mut codes = matched
            .query
            .terms
            .iter()
            .filter(|code| code.kind == Kind::Joined && code.folded.contains(char::is_numeric));
        codes.any(|code| code.range.contains(&term.range.start))
    };
    let prose = matched
        .query
        .terms
        .iter()
        .filter(is_prose)
        .filter(|term| !in_code(term));
    let script = Script::dominant(&prose.map(|term| term.folded.as_str()).collect::<String>())?;
    let is_read = |written: &Script| {
        *written == script || (script == Script::Han && *written == Script::Kana)
    };
    // Documents in one script may still have the query's words in another, such as a product's name.
    let mut terms = matched.query.terms.iter().zip(&matched.postings);
    let shares_a_word = terms.any(|(term, postings)| {
        !postings.is_empty()
            && Script::dominant(&term.folded) == Some(script)
            && is_prose(&term)
            && !in_code(term)
    });
    if snapshot.scripts.is_empty() || snapshot.scripts.iter().any(is_read) || shares_a_word {
        return None;
    }
    let example = snapshot
        .places()
        .next()
        .map(|place| shortened(snapshot.info(place).name(), 60))?;
    let message = match (script, &snapshot.scripts[..]) {
        (Script::Han, [Script::Latin]) => phrase!(
            "The query is in Chinese, but the documents (such as “{example}”) are in the Latin alphabet, so they share no words.",
            example = example
        ),
        (_, [Script::Han]) => {
            phrase!("The documents are in Chinese and the query is not, so they share no words.")
        }
        _ => phrase!(
            "The query is in another script than the documents (such as “{example}”), so they share no words.",
            example = example
        ),
    };
    Some(
        Code::LanguageMismatch.because(message).fix(phrase!(
            "Search in the documents’ language, or switch on search by meaning with a multilingual model."
        )),
    )
}

fn words_absent(absent: &[&Term], found: &SearchResults) -> Finding {
    if found.terms.is_empty() {
        return Code::NoMatch
            .because(phrase!("The query has no words to search for."))
            .fix(phrase!("Type a word or a number."));
    }
    let named = absent.iter().take(MOST_WORDS_NAMED);
    let finding = if found.hits.is_empty() {
        Code::NoMatch.because(phrase!(
            "0 passages contain {words}.",
            words = quoted(named.map(|term| &term.word))
        ))
    } else if found
        .hits
        .iter()
        .all(|hit| hit.explanation.terms.is_empty())
    {
        Code::WeakMatch.because(phrase!(
            "The passages share no word with the query, and are not close to it in meaning."
        ))
    } else if absent.is_empty() {
        Code::WeakMatch.because(phrase!(
            "No passage has more than a small part of the query."
        ))
    } else {
        Code::WeakMatch.because(phrase!(
            "The passages share only common words with the query. None contains {words}.",
            words = quoted(named.map(|term| &term.word))
        ))
    };
    finding.fix(match &found.suggestion {
        Some(query) => phrase!("Did you mean “{query}”?", query = query),
        None => found.other_language.clone().unwrap_or(phrase!(
            "Try other words, or add a document that covers this."
        )),
    })
}
