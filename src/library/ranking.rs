//! Every passage's score for a query, and the explanation of any one of them.

use super::{
    Library,
    lookup::{Posting, frequency_in},
    search::Matched,
    snapshot::Snapshot,
    vectors::NO_VECTOR,
};
use crate::{
    base::finding::Result,
    search::{
        Explanation, Mode, SearchRequest, TermShare, Weights,
        score::{bm25, keyword_part, semantic_part},
    },
};

pub(super) const EXCLUDED: f32 = f32::NEG_INFINITY;

pub(super) struct Ranking {
    pub matched: Matched,
    /// The request's weights, less what its mode leaves out.
    pub weights: Weights,
    /// Empty if the search is by keywords alone.
    cosines: Vec<f32>,
    pub scores: Vec<f32>,
}

impl Library {
    pub(super) async fn rank(
        &self,
        snapshot: &Snapshot,
        request: &SearchRequest,
    ) -> Result<Ranking> {
        let matched = self.match_terms(snapshot, request).await?;
        let comparable = request.vector.as_ref().filter(|query| {
            let stored = snapshot.manifest.vectors_by(&query.embedder);
            request.mode != Mode::Keyword
                && stored.is_some_and(|stored| stored.dimensions == query.values.len())
        });
        let cosines = match comparable {
            Some(query) => self.vector_index(snapshot).await?.cosines(&query.values),
            None => Vec::new(),
        };
        let weights = match request.mode {
            Mode::Semantic => Weights {
                keyword: 0.0,
                semantic: 1.0,
            },
            // With nothing to weigh the keywords against, a weight of 0 would only hide every hit.
            _ if cosines.is_empty() && request.weights.keyword == 0.0 => Weights::default(),
            _ => request.weights,
        };

        let mut scores = vec![0.0; snapshot.length_norms.len()];
        if weights.keyword > 0.0 {
            for (postings, weight) in matched.postings.iter().zip(matched.weights()) {
                for &Posting { passage, frequency } in postings {
                    scores[passage as usize] +=
                        bm25(weight, frequency, snapshot.length_norms[passage as usize]);
                }
            }
            for coverage in scores.iter_mut() {
                *coverage = keyword_part(weights, *coverage);
            }
        }
        for (score, &cosine) in scores.iter_mut().zip(&cosines) {
            *score += semantic_part(weights, cosine);
        }
        if let Some(allowed) = self.allowed(snapshot, &request.filter).await? {
            for (score, _) in scores
                .iter_mut()
                .zip(allowed)
                .filter(|(_, allowed)| !allowed)
            {
                *score = EXCLUDED;
            }
        }
        Ok(Ranking {
            matched,
            weights,
            cosines,
            scores,
        })
    }
}

impl Ranking {
    pub fn has_vectors(&self) -> bool {
        !self.cosines.is_empty()
    }

    pub fn cosine(&self, passage: u32) -> Option<f32> {
        self.cosines
            .get(passage as usize)
            .copied()
            .filter(|&cosine| cosine != NO_VECTOR)
    }

    pub fn explain(&self, snapshot: &Snapshot, passage: u32) -> Explanation {
        let matched = &self.matched;
        let norm = snapshot.length_norms[passage as usize];
        let part = |(postings, weight): (&Vec<_>, _)| {
            frequency_in(postings, passage).map_or(0.0, |frequency| bm25(weight, frequency, norm))
        };
        let parts: Vec<f32> = matched
            .postings
            .iter()
            .zip(matched.weights())
            .map(part)
            .collect();
        let coverage = parts.iter().fold(0.0, |sum, part| sum + part);
        let shares = matched
            .query
            .terms
            .iter()
            .zip(parts)
            .filter(|&(_, part)| part > 0.0);
        let terms = shares
            .map(|(term, part)| TermShare {
                term: term.word.clone(),
                share: part / coverage,
            })
            .collect();
        let cosine = self.cosine(passage);
        let semantic = cosine.map_or(0.0, |cosine| semantic_part(self.weights, cosine));
        Explanation {
            keyword: keyword_part(self.weights, coverage),
            semantic,
            coverage,
            cosine,
            terms,
            reranked: None,
        }
    }
}
