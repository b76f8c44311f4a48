//! Searching a remote index, and reading passages from it.

use super::{Kind, Remote, Scored, azure, elastic, milvus};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        json, limits,
        phrase::shortened,
    },
    search::{Filter, Hit, Mode, Passage, SearchRequest, SearchResults, Weights},
};
use std::ops::Range;

const MOST_HITS: usize = 200;
/// How many of each ranking are fused.
const CANDIDATES: usize = 50;
const MOST_PASSAGES_READ: usize = 20;

/// One ranking to ask a service for.
#[derive(Clone, Copy)]
pub enum Ranking<'a> {
    Keyword(&'a str),
    /// The field, and the query's vector.
    Nearest(&'a str, &'a [f32]),
}

impl Remote {
    /// `vector` is the query's, from the model that embedded the passages. Without it only keywords count.
    pub async fn search(
        &self,
        request: &SearchRequest,
        vector: Option<&[f32]>,
    ) -> Result<SearchResults> {
        limits::check_query(&request.query)?;
        let mut found = SearchResults::default();
        if !request.query.contains(char::is_alphanumeric) {
            let blank = Code::NoMatch.because(phrase!("The query has no words to search for."));
            found
                .findings
                .push(blank.fix(phrase!("Type a word or a number.")));
            return Ok(found);
        }
        let Weights { keyword, semantic } = request.weights;
        let nearest = self
            .index
            .fields
            .vector
            .as_deref()
            .zip(vector)
            .map(|(field, vector)| Ranking::Nearest(field, vector));
        let (weights, nearest) = match (request.mode, nearest) {
            (Mode::Semantic, None) => {
                return Err(Code::ConfigMissing
                    .because(phrase!(
                        "Searching a remote index by meaning needs its vector field and an embedding model."
                    ))
                    .fix(phrase!("Enter them in Settings.")));
            }
            (Mode::Semantic, nearest) => ([0.0, 1.0], nearest),
            (Mode::Hybrid, Some(nearest)) if semantic > 0.0 => {
                ([keyword.max(0.0) as f32, semantic as f32], Some(nearest))
            }
            _ => ([1.0, 0.0], None),
        };

        let mut ranked = self.hits(request, weights, nearest).await;
        if let Err(failure) = &ranked
            && nearest.is_some()
            && weights[0] > 0.0
            && failure.code == Code::ServerError
        {
            let warning = Code::FieldMismatch
                .because(phrase!(
                    "Only keywords were used, because the search by vector failed. {cause}",
                    cause = failure.message
                ))
                .fix(phrase!(
                    "Check the vector field, and that the same embedding model made its vectors."
                ));
            ranked = self.hits(request, [1.0, 0.0], None).await;
            if ranked.is_ok() {
                found.findings.push(warning);
            }
        }
        let mut hits = match ranked {
            Ok(hits) => hits,
            Err(failure) => {
                return self
                    .explain(failure)
                    .await
                    .map(|findings| SearchResults { findings, ..found });
            }
        };

        let any_matched = !hits.is_empty();
        let any_text = hits.iter().any(|hit| !hit.passage.text.is_empty());
        hits.retain(|hit| {
            allows(&request.filter, &hit.passage) && (!any_text || !hit.passage.text.is_empty())
        });
        hits.truncate(if any_text { request.limit.max(1) } else { 0 });
        found.hits = hits;
        let faults = self.faults(found.hits.is_empty()).await;
        found.findings.splice(..0, faults);
        if found.hits.is_empty()
            && !found
                .findings
                .iter()
                .any(|finding| finding.code == Code::IndexEmpty)
        {
            if any_matched && !any_text && found.findings.is_empty() {
                found.findings.push(self.no_text());
            } else if found.findings.is_empty() {
                found.findings.push(self.no_match(request).await);
            }
        }
        Ok(found)
    }

    async fn hits(
        &self,
        request: &SearchRequest,
        weights: [f32; 2],
        nearest: Option<Ranking<'_>>,
    ) -> Result<Vec<Hit>> {
        let size = match (request.filter != Filter::default(), nearest) {
            (true, _) => MOST_HITS,
            (_, Some(_)) => request.limit.clamp(CANDIDATES, MOST_HITS),
            _ => request.limit.clamp(1, MOST_HITS),
        };
        let keyword = Some(Ranking::Keyword(&request.query)).filter(|_| weights[0] > 0.0);
        let ask = async |ranking: Option<Ranking<'_>>| match (ranking, self.index.kind) {
            (None, _) => Ok(Vec::new()),
            (Some(ranking), Kind::Azure) => azure::search(self, ranking, size).await,
            (Some(ranking), Kind::Milvus) => milvus::search(self, &[(ranking, 1.0)], size).await,
            (Some(ranking), _) => elastic::search(self, ranking, &request.filter, size).await,
        };
        let (by_keyword, by_meaning, weights) = match (keyword, nearest) {
            // Milvus fuses on the server and does not tell the parts, so its whole score stands as the first.
            (Some(keyword), Some(nearest)) if self.index.kind == Kind::Milvus => {
                let fused =
                    milvus::search(self, &[(keyword, weights[0]), (nearest, weights[1])], size)
                        .await?;
                (fused, Vec::new(), [1.0, 0.0])
            }
            _ => {
                let (by_keyword, by_meaning) =
                    futures::future::try_join(ask(keyword), ask(nearest)).await?;
                (by_keyword, by_meaning, weights)
            }
        };
        Ok(self.fuse([by_keyword, by_meaning], weights))
    }

    /// Services score on scales of their own, so each ranking counts as a share of its best score.
    fn fuse(&self, rankings: [Vec<Scored>; 2], weights: [f32; 2]) -> Vec<Hit> {
        let mut hits: Vec<Hit> = Vec::new();
        for (part, ranking) in rankings.iter().enumerate() {
            let best = ranking
                .iter()
                .map(|scored| scored.score)
                .fold(f32::MIN_POSITIVE, f32::max);
            for Scored { record, score } in ranking.iter().take(MOST_HITS) {
                let passage = self.passage(record);
                let known = hits.iter().position(|hit| {
                    hit.passage.id == passage.id && hit.passage.text == passage.text
                });
                let position = known.unwrap_or_else(|| {
                    hits.push(Hit {
                        passage,
                        ..Hit::default()
                    });
                    hits.len() - 1
                });
                let explanation = &mut hits[position].explanation;
                let share = if part == 0 {
                    &mut explanation.keyword
                } else {
                    &mut explanation.semantic
                };
                *share = share.max(weights[part] * score / best);
            }
        }
        hits.sort_by(|a, b| b.explanation.score().total_cmp(&a.explanation.score()));
        hits
    }

    /// The faults of the index behind a search that the service refused, or else the refusal.
    async fn explain(&self, failure: Finding) -> Result<Vec<Finding>> {
        let is_fault = |code| {
            matches!(
                code,
                Code::IndexEmpty | Code::FieldMismatch | Code::FieldNotSearchable
            )
        };
        let may_be_fault = is_fault(failure.code) || failure.code == Code::ServerError;
        let mut faults = if may_be_fault {
            self.faults(true).await
        } else {
            Vec::new()
        };
        faults.retain(|fault| is_fault(fault.code));
        match failure.code {
            _ if !faults.is_empty() => Ok(faults),
            code if is_fault(code) => Ok(vec![failure]),
            _ => Err(failure),
        }
    }

    async fn no_match(&self, request: &SearchRequest) -> Finding {
        if request.filter != Filter::default() {
            return Code::NoMatch
                .because(phrase!(
                    "None of the best matches is in the documents that the filter allows."
                ))
                .fix(phrase!("Widen or remove the filter."));
        }
        if matches!(self.index.kind, Kind::Opensearch | Kind::Elasticsearch)
            && let Some(field) = elastic::other_field_with(self, &request.query).await
        {
            return Code::FieldNotSearchable
                .because(phrase!(
                    "The words are in the field “{field}”, which Limpid is not set to search.",
                    field = field
                ))
                .fix(phrase!(
                    "Choose it as the title or the text field in Settings."
                ))
                .about_field(&field, None);
        }
        let index = &self.index.index;
        let query = shortened(&request.query, 200);
        self.other_script(&request.query).unwrap_or_else(|| {
            Code::NoMatch
                .because(phrase!(
                    "Nothing in the index “{index}” matches “{query}”.",
                    index = index,
                    query = query
                ))
                .fix(phrase!(
                    "Try other words, or add a document that covers this."
                ))
        })
    }

    /// A document's passages at these positions, at most twenty. In an index that was not pushed it has just one.
    pub async fn passages(&self, document: &str, range: Range<usize>) -> Result<Vec<Passage>> {
        let positions = range.clone().take(MOST_PASSAGES_READ);
        let mut keys: Vec<_> = positions
            .map(|index| self.key_of(&format!("{document}#{index}")))
            .collect();
        if range.contains(&0) {
            keys.push(document.to_owned());
        }
        let records = match self.index.kind {
            _ if keys.is_empty() => Vec::new(),
            Kind::Azure => azure::get(self, &keys).await?,
            Kind::Milvus => milvus::get(self, &keys).await?,
            _ => elastic::get(self, &keys).await?,
        };
        let mut passages: Vec<_> = records.iter().map(|record| self.passage(record)).collect();
        passages.retain(|passage| passage.document_id == document);
        passages.sort_by_key(|passage| passage.index);
        Ok(passages)
    }
}

fn allows(filter: &Filter, passage: &Passage) -> bool {
    let id = &passage.document_id;
    let names = |wanted: &String| id == wanted || (wanted.ends_with('/') && id.starts_with(wanted));
    let items = |value| -> Vec<String> {
        let list =
            serde_json::Value::as_array(value).map_or(std::slice::from_ref(value), Vec::as_slice);
        list.iter()
            .map(|item| json::plain(item).into_owned())
            .collect()
    };
    filter
        .documents
        .as_ref()
        .is_none_or(|documents| documents.iter().any(names))
        && filter.fields.iter().all(|(name, wanted)| {
            passage
                .fields
                .get(name)
                .is_some_and(|own| items(own).iter().any(|own| items(wanted).contains(own)))
        })
}
