//! Embedding the open workspace in the background. What is stored is its only state, so a reload resumes it.

use super::{current, embedders::Embedding};
use crate::{
    lazy::{LazyTask, wasm_split},
    state::{app, library::LibraryClient, signals::Status},
};
use leptos::prelude::*;
use limpid::{
    base::finding::{Code, Result},
    browser::sleep,
    library::NewVectors,
};
use std::cell::Cell;

/// A round is stored as one, so its size follows the embedder's speed to take about this long.
const ROUND_MS: f64 = 2500.0;
const SMALLEST_ROUND: usize = 16;
const LARGEST_ROUND: usize = 2048;
const RATE_LIMIT_MS: f64 = 60_000.0;
const MOST_WAITS: usize = 5;

thread_local! {
    /// For a rate limit to pass, since the last round that was stored.
    static WAITS: Cell<usize> = const { Cell::new(0) };
    static IS_WORKING: Cell<bool> = const { Cell::new(false) };
    /// Set when there may be passages that the job has not seen.
    static IS_DUE: Cell<bool> = const { Cell::new(false) };
}

/// Embeds whatever lacks a vector, in the background.
pub fn wake() {
    let meaning = &app().meaning;
    IS_DUE.set(true);
    if !meaning.is_on() || meaning.is_paused.get_untracked() || IS_WORKING.replace(true) {
        return;
    }
    wasm_bindgen_futures::spawn_local(async {
        match async { embed_all().await?.await }.await {
            Ok(()) => meaning.status.set(Status::Resting),
            Err(fault) => {
                current::forget();
                if fault.code == Code::RateLimited {
                    wake_later();
                }
                meaning.status.set(Status::Failed(fault));
            }
        }
        IS_WORKING.set(false);
    });
}

/// A limit for each minute passes by itself. One that lasts through several such waits is left to the user.
fn wake_later() {
    if WAITS.replace(WAITS.get() + 1) < MOST_WAITS {
        wasm_bindgen_futures::spawn_local(async {
            sleep(RATE_LIMIT_MS).await;
            wake();
        });
    }
}

/// Waits until the background work has ended, and fails if it did.
pub async fn idle() -> Result<()> {
    while IS_WORKING.get() {
        sleep(20.0).await;
    }
    if let Status::Failed(finding) = app().meaning.status.get_untracked() {
        Err(finding)
    } else {
        Ok(())
    }
}

#[wasm_split(meaning, fallible)]
fn embed_all() -> LazyTask<()> {
    Ok(Box::pin(async {
        let meaning = &app().meaning;
        let mut size = SMALLEST_ROUND;
        while IS_DUE.take() && !meaning.is_paused.get_untracked() {
            let choice = meaning.choice.get_untracked();
            let is_still_chosen = || meaning.choice.get_untracked() == choice;
            let began = js_sys::Date::now();
            let outcome = match current::started().await {
                Some(Ok(embedding)) => round(&*embedding, size, &is_still_chosen).await,
                Some(Err(error)) => Err(error),
                None => break,
            };
            // The failure or the speed of an embedder that has been replaced says nothing about the next.
            if is_still_chosen() {
                outcome?;
                WAITS.set(0);
                size = next_size(size, js_sys::Date::now() - began);
            } else {
                size = SMALLEST_ROUND;
            }
        }
        Ok(())
    }))
}

fn next_size(size: usize, elapsed_ms: f64) -> usize {
    let fitting = (size as f64 * ROUND_MS / elapsed_ms.max(1.0)) as usize;
    fitting.min(size * 4).clamp(SMALLEST_ROUND, LARGEST_ROUND)
}

async fn round(
    embedding: &dyn Embedding,
    size: usize,
    is_still_chosen: &dyn Fn() -> bool,
) -> Result<()> {
    let library = LibraryClient::current();
    let embedder = embedding.embedder();
    let passages = library.unembedded(&embedder.id, size).await?;
    if passages.is_empty() {
        embedding.rest();
        return Ok(());
    }
    app().meaning.status.set(Status::Embedding);
    let texts: Vec<_> = passages
        .iter()
        .map(|passage| passage.text.clone())
        .collect();
    let vectors = NewVectors::of(&passages, &embedding.passages(&texts).await?);
    if is_still_chosen() {
        // Like any change to the library, this makes the job due again.
        library.add_vectors(embedder, &vectors).await?;
    }
    Ok(())
}
