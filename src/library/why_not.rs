//! Why a query did not bring up one particular passage.

use super::{
    Library, diagnose::not_searchable, lookup::frequency_in, ranking::EXCLUDED,
    read::no_such_document,
};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        limits,
        phrase::quoted,
    },
    search::{Explanation, SearchRequest, marks::matches},
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// From 1. `None` if it does not score at all.
    pub rank: Option<usize>,
    pub explanation: Explanation,
    pub best_score: f32,
    /// What holds it back. There are none if it is among the request's hits.
    pub reasons: Vec<Finding>,
}

impl Library {
    pub async fn standing(
        &self,
        request: &SearchRequest,
        document: &str,
        index: usize,
    ) -> Result<Standing> {
        limits::check_query(&request.query)?;
        let found = self.search(request).await?;
        let hit = found
            .hits
            .iter()
            .position(|hit| hit.passage.document_id == document && hit.passage.index == index);
        self.reading(async |snapshot| {
            let passage = snapshot.find(document).and_then(|place| snapshot.passages_of(place).nth(index));
            let passage = passage.ok_or_else(|| no_such_document(document))?;
            let ranking = self.rank(snapshot, request).await?;
            let loaded = self.load_passages(snapshot, &[passage]).await?.swap_remove(0);
            let matched = &ranking.matched;
            let own = ranking.scores[passage as usize];
            let is_ahead = |(other, &score): (u32, &f32)| score > own || (score == own && other < passage);
            let rank = (own > 0.0).then(|| 1 + (0..).zip(&ranking.scores).filter(|&pair| is_ahead(pair)).count());
            let best_score = ranking.scores.iter().copied().fold(0.0, f32::max);
            let mut standing =
                Standing { rank, explanation: ranking.explain(passage), best_score, reasons: Vec::new() };
            if let Some(position) = hit {
                return Ok(Standing { rank: Some(position + 1), ..standing });
            }

            let reasons = &mut standing.reasons;
            if own == EXCLUDED {
                reasons.push(
                    Code::NoMatch
                        .because(phrase!("The filter leaves its document out."))
                        .fix(phrase!("Widen or remove the filter.")),
                );
            }
            for (field, text) in loaded.stored_only() {
                if !matches(&text, loaded.info.language, &matched.query).is_empty() {
                    reasons.push(not_searchable(field, loaded.info));
                }
            }
            let terms = matched.query.terms.iter().zip(&matched.postings);
            let lacking: Vec<_> = terms
                .filter(|(_, postings)| frequency_in(postings, passage).is_none())
                .map(|(term, _)| &term.word)
                .take(20)
                .collect();
            if !lacking.is_empty() {
                let message = phrase!("It lacks these terms of the query: {words}.", words = quoted(lacking));
                reasons.push(
                    Code::NoMatch.because(message).fix(phrase!("Search with the passage’s own words, or by meaning.")),
                );
            }
            if !matched.query.phrases.is_empty() && rank.is_some_and(|rank| rank <= request.limit) {
                let message = phrase!("It does not have the quoted words in that order.");
                reasons.push(
                    Code::NoMatch
                        .because(message)
                        .fix(phrase!("Without quotation marks, the words may stand in any order.")),
                );
            }
            if ranking.cosine(passage).is_none() {
                let (cause, remedy) = match ranking.has_vectors() {
                    true => (
                        phrase!("It has no vector yet, so only its keywords count."),
                        phrase!("Let search by meaning finish reading the documents."),
                    ),
                    false => (
                        phrase!("There are no vectors to search by meaning."),
                        phrase!("Switch on search by meaning in Settings, and let it read the documents."),
                    ),
                };
                reasons.push(Code::ConfigMissing.because(cause).fix(remedy));
            }
            if let Some(rank) = rank.filter(|&rank| rank > request.limit) {
                let message = phrase!(
                    "{count|passage scores|passages score} higher, and only the first {limit} are returned.",
                    count = rank - 1,
                    limit = request.limit
                );
                reasons.push(
                    Code::WeakMatch
                        .because(message)
                        .fix(phrase!("Add a word that only this passage has, or move the weights.")),
                );
            }
            Ok(standing)
        })
        .await
    }
}
