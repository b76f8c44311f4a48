//! A second opinion on whether a sentence is about its passages. Only a model in the page gives one, so that checking
//! an answer sends nothing anywhere.

use super::{app, meaning, reranker, signals::Choice};
use leptos::prelude::*;
use limpid::{
    claims::Nearness,
    text::sentences::sentences,
    workspace::reading::{UNRELATED, cosine},
};

/// Of one claim's passages, which bounds the wait.
const MOST_SENTENCES: usize = 24;

pub(super) async fn compare(sentence: String, passages: Vec<String>) -> Option<Nearness> {
    let is_local = |choice: Option<Choice>| matches!(choice, Some(Choice::Local(_)));
    // The embedder was trained on paraphrases, and the reranker on questions.
    if is_local(app().meaning.choice.get_untracked()) {
        return by_embedder(&sentence, &passages).await;
    }
    if !is_local(app().reranker.choice.get_untracked()) {
        return None;
    }
    let logits = reranker::logits(&sentence, passages).await.ok()??;
    logits.into_iter().reduce(f32::max).map(Nearness::of_logit)
}

async fn by_embedder(sentence: &str, passages: &[String]) -> Option<Nearness> {
    let vector = async |text: &str| Some(meaning::query_vector(text).await.ok()??.values);
    let own = vector(sentence).await?;
    let floor = cosine(&own, &vector(UNRELATED).await?);
    let all: Vec<_> = passages
        .iter()
        .flat_map(|text| sentences(text).into_iter().map(|range| &text[range]))
        .collect();
    let mut nearness = Nearness::Far;
    for other in all.iter().take(MOST_SENTENCES) {
        match Nearness::of_cosine(cosine(&own, &vector(other).await?), floor) {
            Nearness::Near => return Some(Nearness::Near),
            Nearness::Unsure => nearness = Nearness::Unsure,
            Nearness::Far => {}
        }
    }
    // What was not read may be near.
    Some(if all.len() > MOST_SENTENCES {
        Nearness::Unsure
    } else {
        nearness
    })
}
