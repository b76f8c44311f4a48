//! Why a search found nothing, or nothing good.

use super::{
    DocumentInfo, Library, lookup::frequency_in, ranking::Ranking, search::Matched,
    snapshot::Snapshot,
};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        phrase::{Phrase, quoted, shortened},
    },
    search::{
        Filter, Mode, SearchRequest, SearchResults, Stage,
        analyzer::{Folded, Kind, Language},
        key::Space,
        marks::matches,
        query::{Term, keys_of},
        segment::words_among,
        spelling::edit_distance,
    },
    text::script::Script,
};

/// Hits are weak if none of the first few has this much of the query, by IDF.
const WEAK_BELOW: f32 = 0.2;
/// Or this cosine. It is low, because a true match in another language often has little more.
const DISTANT_BELOW: f32 = 0.35;
const MEDIOCRE_BELOW: f32 = 0.5;
const HITS_JUDGED: usize = 3;
const MOST_WORDS_NAMED: usize = 8;

impl Library {
    /// Adds a suggestion and a finding to `found` where they are called for.
    pub(super) async fn diagnose(
        &self,
        snapshot: &Snapshot,
        request: &SearchRequest,
        ranking: &Ranking,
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
        let strength = best
            .iter()
            .map(|&passage| matched.share_in(passage))
            .fold(0.0, f32::max);
        let is_near_in_meaning = ranking.weights.semantic > 0.0
            && mismatch.is_none()
            && best
                .iter()
                .any(|&passage| ranking.cosine(passage) >= Some(DISTANT_BELOW));
        let is_poor = strength < WEAK_BELOW && !is_near_in_meaning;

        if !is_multilingual && request.stage == Stage::Answering {
            found.other_language = other_language(snapshot, &request.query);
        }
        let absent = matched.absent_words();
        if is_poor || request.prefix || request.stage == Stage::Answering {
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
                mismatch.unwrap_or_else(|| words_absent(&absent, found))
            };
            found.findings.push(cause);
        }
        Ok(())
    }

    /// The query with each absent word replaced by the nearest one that documents have, if any has one.
    async fn respell(
        &self,
        snapshot: &Snapshot,
        query: &str,
        absent: &[&Term],
    ) -> Result<Option<String>> {
        let mut respelled = query.to_owned();
        // A number that is one digit off is another number, not a slip.
        let is_word =
            |term: &&&Term| term.kind == Kind::Word && !term.folded.contains(char::is_numeric);
        for term in absent.iter().take(MOST_WORDS_NAMED).rev().filter(is_word) {
            let typed: Vec<_> = term.folded.chars().collect();
            // The first letter is taken to be right, which keeps the search to a few shards.
            let initial: String = typed.iter().take(1).collect();
            let dictionary = self.dictionary(snapshot, &[&initial]).await?;
            let mut near = Vec::new();
            dictionary.words(&initial, &mut |word| {
                near.extend(edit_distance(&typed, word).map(|edits| (edits, word.to_owned())))
            });
            near.sort_unstable();
            near.dedup();
            let counted = near.into_iter().take(32).filter_map(|(edits, word)| {
                let passages = dictionary
                    .postings(&keys_of(&word, &snapshot.languages, Space::Searchable))
                    .len();
                (passages > 0).then_some((edits, std::cmp::Reverse(passages), word))
            });
            if let Some((.., word)) = counted.min()
                && !may_be_name(term, &word)
                && !(self.is_real_word)(term.folded.clone()).await
            {
                respelled.replace_range(term.range.clone(), &word);
            }
        }
        Ok((respelled != query).then_some(respelled))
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
    /// How much of the query a passage has, from 0 to 1, however often it has it.
    fn share_in(&self, passage: u32) -> f32 {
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

/// Short names differ by one letter as a matter of course: Mark and Marc, Bern and Born. Two swapped are still a slip.
fn may_be_name(typed: &Term, guess: &str) -> bool {
    let differing = typed
        .folded
        .chars()
        .zip(guess.chars())
        .filter(|(own, other)| own != other);
    let is_capitalised = typed.range.start > 0 && typed.word.starts_with(char::is_uppercase);
    is_capitalised
        && guess.len() <= 6
        && guess.len() == typed.folded.len()
        && differing.count() == 1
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
