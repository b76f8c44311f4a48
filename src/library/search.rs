//! The one search that the page, the agent's tool and the benchmarks all call.

use super::{
    Library,
    lookup::Posting,
    ranking::{EXCLUDED, Ranking},
    read::Loaded,
    snapshot::Snapshot,
};
use crate::{
    base::{
        finding::{Code, Result},
        limits,
        phrase::quoted,
    },
    search::{
        Hit, SearchRequest, SearchResults, TermCount,
        marks::marks,
        query::{Query, words},
        score::{best, idf},
        snippet::snippet,
        vectors::wrong_length,
    },
};

/// The index has no positions, so a quoted phrase is checked against the text of at most this many passages.
const MOST_PHRASE_CHECKS: usize = 5_000;

/// A query with what the index knows about each of its terms.
pub(super) struct Matched {
    pub query: Query,
    pub postings: Vec<Vec<Posting>>,
    pub idfs: Vec<f32>,
}

impl Matched {
    /// Each term's share of the query's IDF.
    pub fn weights(&self) -> impl Iterator<Item = f32> {
        let total: f32 = self.idfs.iter().sum();
        self.idfs.iter().map(move |idf| idf / total)
    }
}

impl Library {
    pub async fn search(&self, request: &SearchRequest) -> Result<SearchResults> {
        limits::check_query(&request.query)?;
        self.reading(async |snapshot| self.search_in(snapshot, request).await)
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
        let mut found = SearchResults {
            searched: snapshot.passages,
            ..SearchResults::default()
        };
        let limit = request.limit.max(1);
        let mut ranked = best(scores, 0.0, limit);
        if !matched.query.phrases.is_empty() && !ranked.is_empty() {
            let exact = self.with_phrases(snapshot, matched, scores, limit).await?;
            if exact.is_empty() {
                let phrases = quoted(matched.query.phrases.iter().map(|phrase| &phrase.text));
                let absent = Code::NoMatch.because(phrase!(
                    "No passage has the exact phrase {phrases}.",
                    phrases = phrases
                ));
                found.findings.push(absent.fix(phrase!(
                    "Without quotation marks, the words may stand in any order."
                )));
            }
            // A question that quotes something loosely is still answered from its other words.
            if !exact.is_empty() || matched.query.terms.iter().all(|term| term.is_quoted) {
                ranked = exact;
            }
        }

        for (loaded, &number) in self
            .load_passages(snapshot, &ranked)
            .await?
            .iter()
            .zip(&ranked)
        {
            let passage = loaded.passage();
            let marks = marks(&passage.text, loaded.info.language, &matched.query);
            found.hits.push(Hit {
                passage,
                marks,
                explanation: ranking.explain(snapshot, number),
            });
        }
        found.snippets = found
            .hits
            .iter()
            .filter(|_| request.with_snippets)
            .map(snippet)
            .collect();
        let counts = matched.query.terms.iter().zip(&matched.postings);
        found.terms = counts
            .map(|(term, postings)| TermCount {
                term: term.word.clone(),
                passages: postings.len(),
            })
            .collect();
        if found.findings.is_empty() {
            self.diagnose(snapshot, request, &ranking, &ranked, &mut found)
                .await?;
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

    pub(super) async fn match_terms(
        &self,
        snapshot: &Snapshot,
        request: &SearchRequest,
    ) -> Result<Matched> {
        let mut query = Query::parse(&request.query, &snapshot.languages, request.prefix);
        if let Some(term) = query
            .unfinished
            .and_then(|position| query.terms.get_mut(position))
        {
            term.keys
                .extend(self.completions(snapshot, &term.folded).await?);
            term.keys.sort_unstable();
            term.keys.dedup();
        }
        let keys: Vec<_> = query
            .terms
            .iter()
            .map(|term| term.keys.as_slice())
            .collect();
        let postings = self.postings(snapshot, &keys).await?;
        let idfs = postings
            .iter()
            .map(|postings| idf(postings.len(), snapshot.passages))
            .collect();
        Ok(Matched {
            query,
            postings,
            idfs,
        })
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
