//! The pipeline's later stages: the hits are read, reranked, and quoted or found to hold no answer.

use super::search::{Backends, Index};
use crate::{
    base::finding::{Code, Result},
    library::{Knowledge, Standing},
    quote::{Candidate, Judged, Reading},
    search::{Hit, Mode, Quotation, Reranked, SearchRequest, SearchResults, Stage},
};
use futures::future::try_join_all;

/// The right passage is often not among the first few by score.
pub const PASSAGES_READ: usize = 20;
/// What is as near to a question as this is has nothing to do with it. Some models put all texts close together.
pub const UNRELATED: &str = "Nothing in particular. 没有什么特别的。";

/// `results` has up to [`PASSAGES_READ`] hits. Those that are quoted come to stand within the request's limit.
pub async fn refine(
    backends: &impl Backends,
    request: &SearchRequest,
    results: &mut SearchResults,
) -> Result<()> {
    if request.stage == Stage::Ranking || results.hits.is_empty() {
        return Ok(());
    }
    let mut reading = backends.read(&request.query, results).await?;
    let is_by_meaning_alone = request.vector.is_some()
        && (request.mode == Mode::Semantic || request.weights.keyword == 0.0);
    let reranked = match backends.has_reranker() {
        true => rerank(backends, request, &reading, results).await,
        false => None,
    };
    let mut quotations = Vec::new();
    if request.stage == Stage::Answering {
        let chosen = match reranked {
            Some(judged) => reading.choose(judged),
            None => {
                // The owner has said that words shall not count, so they do not choose among the passages either.
                reading
                    .candidates
                    .retain(|candidate| candidate.hit == 0 || !is_by_meaning_alone);
                unaided(backends, request, &reading, results).await
            }
        };
        for judged in chosen {
            quotations.push(judged.quotation());
            if judged.candidate.is_cut_off {
                quotations.extend(continuation(backends, judged.candidate, results).await);
            }
        }
        results.excerpts = reading.excerpts(&request.query, &quotations, &results.hits);
        settle_findings(results, &reading, !quotations.is_empty());
    }
    results.quotations = quotations;
    reorder(results, request.limit);
    Ok(())
}

/// Gives each hit that was read its best logit. If the reranker fails, a finding says so and the words decide.
async fn rerank<'a>(
    backends: &impl Backends,
    request: &SearchRequest,
    reading: &'a Reading,
    results: &mut SearchResults,
) -> Option<Vec<Judged<'a>>> {
    let candidates = match request.stage {
        Stage::Answering => reading.to_rerank(),
        _ => reading.best_of_each(PASSAGES_READ),
    };
    let texts = candidates
        .iter()
        .map(|candidate| candidate.in_context.clone());
    let logits = match backends.rerank(&request.query, texts.collect()).await {
        Ok(logits) => logits?,
        Err(fault) => {
            results.findings.push(fault);
            return None;
        }
    };
    let mut judged = Vec::new();
    let scored: Vec<_> = candidates.into_iter().zip(logits).collect();
    for &(candidate, logit) in &scored {
        let reranked = &mut results.hits[candidate.hit].explanation.reranked;
        if reranked.is_none_or(|known| known.logit < logit) {
            *reranked = Some(Reranked {
                logit,
                rank_before: candidate.hit + 1,
            });
        }
        let rivals = scored
            .iter()
            .filter(|(other, _)| other.hit != candidate.hit);
        judged.push(candidate.by_reranker(
            logit,
            rivals.map(|&(_, logit)| logit).fold(f32::MIN, f32::max),
        ));
    }
    Some(judged)
}

/// By words, and where those find no answer, by the meaning of the nearest passage's sentences.
async fn unaided<'a>(
    backends: &impl Backends,
    request: &SearchRequest,
    reading: &'a Reading,
    results: &mut SearchResults,
) -> Vec<Judged<'a>> {
    if results.findings.iter().any(|finding| is_poor(finding.code)) {
        return Vec::new();
    }
    let chosen = reading.choose(reading.candidates.iter().map(Candidate::by_words).collect());
    if !chosen.is_empty() {
        return chosen;
    }
    match by_meaning(backends, request, reading, &results.hits).await {
        Ok(judged) => reading.choose(judged),
        Err(fault) => {
            results.findings.push(fault);
            Vec::new()
        }
    }
}

async fn by_meaning<'a>(
    backends: &impl Backends,
    request: &SearchRequest,
    reading: &'a Reading,
    hits: &[Hit],
) -> Result<Vec<Judged<'a>>> {
    let Some(asked) = request
        .vector
        .as_ref()
        .filter(|_| request.weights.semantic > 0.0)
    else {
        return Ok(Vec::new());
    };
    let cosine_of = |at: &usize| hits[*at].explanation.semantic;
    let nearest = (0..hits.len())
        .rev()
        .max_by(|a, b| cosine_of(a).total_cmp(&cosine_of(b)));
    let candidates = reading.to_embed(nearest.unwrap_or(0));
    if candidates.is_empty() {
        return Ok(Vec::new());
    }
    let texts = candidates
        .iter()
        .map(|candidate| candidate.text.as_str())
        .chain([UNRELATED]);
    let vectors = try_join_all(texts.map(|text| backends.embed(text))).await?;
    let mut cosines: Vec<_> = vectors
        .iter()
        .map(|vector| {
            vector
                .as_ref()
                .map_or(0.0, |vector| cosine(&asked.values, &vector.values))
        })
        .collect();
    let background = cosines.pop().unwrap_or(0.0).clamp(0.0, 0.95);
    let judge = |(candidate, cosine): (&'a Candidate, f32)| {
        candidate.by_meaning((cosine - background) / (1.0 - background))
    };
    Ok(candidates.into_iter().zip(cosines).map(judge).collect())
}

pub fn cosine(a: &[f32], b: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(f32::MIN_POSITIVE)
}

/// The start of the next passage, which becomes a hit. Without it the lead-in is still worth showing.
async fn continuation(
    backends: &impl Backends,
    lead_in: &Candidate,
    results: &mut SearchResults,
) -> Option<Quotation> {
    if backends.settings().index != Index::Library {
        return None;
    }
    let before = &results.hits[lead_in.hit].passage;
    let next = before.index + 1;
    let passage = backends
        .library()
        .passages(before.document_id.clone(), next..next + 1)
        .await
        .ok()?
        .pop()?;
    let hit = Hit {
        passage,
        ..Hit::default()
    };
    let alone = SearchResults {
        hits: vec![hit.clone()],
        ..SearchResults::default()
    };
    let markdown = backends
        .read("", &alone)
        .await
        .ok()?
        .beginning
        .filter(|_| hit.passage.headings == before.headings)?;
    let known = results
        .hits
        .iter()
        .position(|known| known.passage.id == hit.passage.id);
    let position = known.unwrap_or(results.hits.len());
    if known.is_none() {
        results.hits.push(hit);
    }
    Some(Quotation {
        hit: position,
        markdown,
        is_doubtful: false,
    })
}

/// Whether a finding says that the hits are not what was searched for.
fn is_poor(code: Code) -> bool {
    matches!(
        code,
        Code::WeakMatch | Code::LanguageMismatch | Code::FieldNotSearchable
    )
}

fn settle_findings(results: &mut SearchResults, reading: &Reading, is_answered: bool) {
    if is_answered {
        results.other_language = None;
        // Only a reranker answers from poor hits, and it has read them.
        results
            .findings
            .retain(|finding| !matches!(finding.code, Code::WeakMatch | Code::LanguageMismatch));
    } else if !results.findings.iter().any(|finding| is_poor(finding.code)) {
        let mut finding = reading.no_answer();
        if let Some(query) = &results.suggestion {
            finding.fix = Some(phrase!("Did you mean “{query}”?", query = query));
        } else if let Some(other_language) = &results.other_language {
            finding.fix = Some(other_language.clone());
        }
        results.findings.push(finding);
    }
}

/// Those that the reranker read come first, by its logits. A quoted hit is never beyond `limit`.
fn reorder(results: &mut SearchResults, limit: usize) {
    let logit = |at: usize| {
        results.hits[at]
            .explanation
            .reranked
            .map_or(f32::MIN, |reranked| reranked.logit)
    };
    let mut order: Vec<_> = (0..results.hits.len()).collect();
    order.sort_by(|&a, &b| logit(b).total_cmp(&logit(a)));

    let is_quoted = |at: usize| {
        results
            .quotations
            .iter()
            .any(|quotation| quotation.hit == at)
    };
    let mut room = limit.saturating_sub(order.iter().filter(|&&at| is_quoted(at)).count());
    order.retain(|&at| {
        let has_room = room > 0;
        room -= usize::from(has_room && !is_quoted(at));
        has_room || is_quoted(at)
    });
    order.truncate(limit);

    results.keep(&order);
}

/// Corrects a passage's standing by score for what the later stages made of it. `found` has every hit that they read.
pub fn amend(
    standing: &mut Standing,
    found: &SearchResults,
    document: &str,
    index: usize,
    limit: usize,
) {
    let is_it = |hit: &Hit| hit.passage.document_id == document && hit.passage.index == index;
    let Some(position) = found.hits.iter().position(is_it) else {
        return;
    };
    let reranked = found.hits[position].explanation.reranked;
    standing.explanation.reranked = reranked;
    let mut given = found.clone();
    reorder(&mut given, limit);
    if let Some(position) = given.hits.iter().position(is_it) {
        standing.rank = Some(position + 1);
        standing.reasons.clear();
    } else if reranked.is_some() || standing.reasons.is_empty() {
        standing.rank = Some((position + 1).max(limit + 1));
        let cause = phrase!("Read with the question, other passages answer it better.");
        standing.reasons.insert(
            0,
            Code::WeakMatch
                .because(cause)
                .fix(phrase!("Ask for what only this passage says.")),
        );
    }
}
