//! The one search that the page, the agent's tool and the benchmarks all call.

use super::{
    Library,
    matching::Matched,
    ranking::{EXCLUDED, Ranking},
    read::Loaded,
    snapshot::Snapshot,
};
use crate::{
    base::{
        finding::{Code, Result},
        limits,
        phrase::{quoted, shortened},
    },
    search::{
        Filter, Hit, SearchRequest, SearchResults, TermCount, marks::marks, query::words,
        score::best, snippet::snippet, vectors::wrong_length,
    },
};

/// The index has no positions, so a quoted phrase is checked against the text of at most this many passages.
const MOST_PHRASE_CHECKS: usize = 5_000;
/// How many passages are looked through for each hit, where a document may have only a few.
const CANDIDATES_PER_HIT: usize = 40;

impl Library {
    pub async fn search(&self, request: &SearchRequest) -> Result<SearchResults> {
        limits::check_query(&request.query)?;
        self.reading(async |snapshot| self.search_in(snapshot, request).await)
            .await
    }

    /// What [`Self::search`] gives for keywords, or `None` if that takes phrases or a diagnosis. Most searches need neither,
    /// so the widget fetches their code only when this gives up.
    pub async fn search_plainly(&self, request: &SearchRequest) -> Result<Option<SearchResults>> {
        limits::check_query(&request.query)?;
        self.reading(async |snapshot| {
            let ranking = self.rank_with(snapshot, request, Vec::new()).await?;
            let ranked = ranked(
                snapshot,
                request,
                best(&ranking.scores, 0.0, candidates(request)),
            );
            if !ranking.matched.query.phrases.is_empty()
                || !ranking.matched.is_beyond_doubt(&ranked)
            {
                return Ok(None);
            }
            self.results(snapshot, request, &ranking, &ranked)
                .await
                .map(Some)
        })
        .await
    }

    async fn search_in(
        &self,
        snapshot: &Snapshot,
        request: &SearchRequest,
    ) -> Result<SearchResults> {
        if snapshot.documents == 0 {
            let empty = Code::IndexEmpty
                .because(phrase!("The knowledge base has no documents."))
                .fix(phrase!("Add documents in the library."));
            return Ok(SearchResults {
                findings: vec![empty],
                ..SearchResults::default()
            });
        }
        let ranking = self.rank(snapshot, request).await?;
        let Ranking {
            matched, scores, ..
        } = &ranking;
        let mut findings = Vec::new();
        let limit = request.limit.max(1);
        let mut leading = best(scores, 0.0, candidates(request));
        if !matched.query.phrases.is_empty() && !leading.is_empty() {
            let exact = self.with_phrases(snapshot, matched, scores, limit).await?;
            if exact.is_empty() {
                let phrases = quoted(matched.query.phrases.iter().map(|phrase| &phrase.text));
                findings.push(if request.filter == Filter::default() {
                    Code::NoMatch
                        .because(phrase!(
                            "No passage has the exact phrase {phrases}.",
                            phrases = phrases
                        ))
                        .fix(phrase!(
                            "Without quotation marks, the words may stand in any order."
                        ))
                } else {
                    Code::NoMatch
                        .because(phrase!(
                            "No passage that the filter allows has the exact phrase {phrases}.",
                            phrases = phrases
                        ))
                        .fix(phrase!("Widen or remove the filter."))
                });
            }
            // A question that quotes something loosely is still answered from its other words.
            if !exact.is_empty() || matched.query.terms.iter().all(|term| term.is_quoted) {
                leading = exact;
            }
        }
        let ranked = ranked(snapshot, request, leading);
        let mut found = self.results(snapshot, request, &ranking, &ranked).await?;
        found.findings = findings;
        if ranked.is_empty() {
            found
                .findings
                .extend(self.unknown_in(snapshot, &request.filter).await?);
        }
        if found.findings.is_empty() {
            self.diagnose(snapshot, request, &ranking, &ranked, &mut found)
                .await?;
        }
        if let Some(rest) = matched.query.cut_at.and_then(|at| request.query.get(at..)) {
            let cut = phrase!(
                "The query has too many terms, so it was searched only up to “{rest}”.",
                rest = shortened(rest, 20)
            );
            found.findings.push(
                Code::LimitExceeded
                    .because(cut)
                    .fix(phrase!("Search for a shorter part of it.")),
            );
        }
        if let Some(query) = &request.vector
            && let Some(stored) = snapshot.manifest.vectors_by(&query.embedder)
            && stored.dimensions != query.values.len()
        {
            found.findings.insert(
                0,
                wrong_length(&stored.embedder.name, query.values.len(), stored.dimensions),
            );
        }
        Ok(found)
    }

    async fn results(
        &self,
        snapshot: &Snapshot,
        request: &SearchRequest,
        ranking: &Ranking<'_>,
        ranked: &[u32],
    ) -> Result<SearchResults> {
        let matched = &ranking.matched;
        let mut found = SearchResults {
            searched: snapshot.passages,
            ..SearchResults::default()
        };
        for (loaded, &number) in self
            .load_passages(snapshot, ranked)
            .await?
            .iter()
            .zip(ranked)
        {
            let passage = loaded.passage();
            let marks = marks(&passage.text, loaded.info.language, &matched.query);
            found.hits.push(Hit {
                passage,
                marks,
                explanation: ranking.explain(number),
            });
        }
        found.snippets = found
            .hits
            .iter()
            .filter(|_| request.with_snippets)
            .map(snippet)
            .collect();
        for (position, term) in matched.query.terms.iter().enumerate() {
            let synonyms = matched.synonyms.iter().filter(|(of, _)| *of == position);
            found.terms.push(TermCount {
                term: term.word.clone(),
                passages: matched.postings[position].len(),
                synonyms: synonyms.map(|(_, word)| word.clone()).collect(),
            });
        }
        Ok(found)
    }

    /// The best passages that hold every quoted phrase.
    async fn with_phrases(
        &self,
        snapshot: &Snapshot,
        matched: &Matched,
        scores: &[f32],
        limit: usize,
    ) -> Result<Vec<u32>> {
        let mut scores = scores.to_vec();
        for (_, postings) in matched
            .query
            .terms
            .iter()
            .zip(&matched.postings)
            .filter(|(term, _)| term.is_required())
        {
            let mut kept = vec![EXCLUDED; scores.len()];
            for posting in postings.iter() {
                kept[posting.passage as usize] = scores[posting.passage as usize];
            }
            scores = kept;
        }
        let has_phrases = |loaded: &Loaded| {
            let texts = loaded
                .chunk
                .headings
                .iter()
                .chain([&loaded.info.title])
                .map(String::as_str);
            let words = words(
                &texts
                    .chain(loaded.chunk.searchable())
                    .collect::<Vec<_>>()
                    .join(" "),
            );
            matched
                .query
                .phrases
                .iter()
                .all(|phrase| phrase.is_in(&words))
        };
        let mut exact = Vec::new();
        for batch in best(&scores, 0.0, MOST_PHRASE_CHECKS.max(limit)).chunks(limit.max(16)) {
            let loaded = self.load_passages(snapshot, batch).await?;
            exact.extend(
                batch
                    .iter()
                    .zip(&loaded)
                    .filter(|(_, loaded)| has_phrases(loaded))
                    .map(|(&number, _)| number),
            );
            if exact.len() >= limit {
                break;
            }
        }
        exact.truncate(limit);
        Ok(exact)
    }
}

fn candidates(request: &SearchRequest) -> usize {
    let limit = request.limit.max(1);
    request
        .per_document
        .map_or(limit, |_| limit.saturating_mul(CANDIDATES_PER_HIT))
}

/// The passages to return, with no more of any one document than the request allows.
fn ranked(snapshot: &Snapshot, request: &SearchRequest, leading: Vec<u32>) -> Vec<u32> {
    let Some(most) = request.per_document else {
        return leading;
    };
    let mut kept = Vec::new();
    for passage in leading {
        let document = snapshot.passages_of(snapshot.place_of(passage));
        if kept.len() < request.limit.max(1)
            && kept
                .iter()
                .filter(|&other| document.contains(other))
                .count()
                < most
        {
            kept.push(passage);
        }
    }
    kept
}
