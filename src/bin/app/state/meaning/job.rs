//! Embedding the open workspace in the background. What is stored is its only state, so a reload resumes it.

use super::{Status, embedders::Embedding};
use crate::{
    lazy::{LazyTask, wasm_split},
    state::{app, library::LibraryClient},
};
use leptos::prelude::*;
use limpid::{finding::Result, library::NewVectors};

/// A round is stored as one, so its size follows the embedder's speed to take about this long.
const ROUND_MS: f64 = 2500.0;
const SMALLEST_ROUND: usize = 16;
const LARGEST_ROUND: usize = 2048;

#[wasm_split(meaning, fallible)]
pub fn embed_all() -> LazyTask<()> {
    Ok(Box::pin(async {
        let (meaning, mut size) = (&app().meaning, SMALLEST_ROUND);
        while meaning.is_due.take() && !meaning.is_paused.get_untracked() {
            let (choice, began) = (meaning.choice.get_untracked(), js_sys::Date::now());
            let is_still_chosen = || meaning.choice.get_untracked() == choice;
            let outcome = match meaning.started().await {
                Some(Ok(embedding)) => round(&*embedding, size, &is_still_chosen).await,
                Some(Err(error)) => Err(error),
                None => break,
            };
            let fitting = size as f64 * ROUND_MS / (js_sys::Date::now() - began).max(1.0);
            size = if is_still_chosen() { outcome.map(|()| fitting as usize)?.min(size * 4) } else { 0 }
                .clamp(SMALLEST_ROUND, LARGEST_ROUND);
        }
        Ok(())
    }))
}

async fn round(embedding: &dyn Embedding, size: usize, is_still_chosen: &dyn Fn() -> bool) -> Result<()> {
    let (library, embedder) = (LibraryClient::open(), embedding.embedder());
    let passages = library.unembedded(&embedder.id, size).await?;
    if passages.is_empty() {
        embedding.rest();
        return Ok(());
    }
    app().meaning.status.set(Status::Embedding);
    let texts: Vec<_> = passages.iter().map(|passage| passage.text.clone()).collect();
    let vectors = NewVectors::of(&passages, &embedding.passages(&texts).await?);
    if is_still_chosen() {
        // Like any change to the library, this makes the job due again.
        library.add_vectors(embedder, &vectors).await?;
    }
    Ok(())
}
