//! Embedding on every core, outside the browser.

use super::LocalModel;
use crate::{
    finding::Result,
    library::{Library, NewVectors},
};
use std::{
    num::NonZero,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

const PASSAGES_AT_ONCE: usize = 256;

/// `work` for each item, in order.
pub fn on_all_cores<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let next = AtomicUsize::new(0);
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).and_then(|at| Some((at, work(items.get(at)?))));
    let mut done: Vec<_> = thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let threads: Vec<_> =
            (0..cores).map(|_| scope.spawn(|| std::iter::from_fn(take).collect::<Vec<_>>())).collect();
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    done.sort_unstable_by_key(|&(at, _)| at);
    done.into_iter().map(|(_, result)| result).collect()
}

/// Embeds the passages that lack a vector from this model, and tells `progress` of each.
pub async fn embed_library(library: &Library, model: &LocalModel, progress: impl Fn() + Sync) -> Result<()> {
    let embedder = model.info.embedder();
    loop {
        let passages = library.unembedded(&embedder.id, PASSAGES_AT_ONCE).await?;
        if passages.is_empty() {
            return Ok(());
        }
        let embedded = on_all_cores(&passages, |passage| {
            progress();
            model.passage(&passage.text).collect()
        });
        library.add_vectors(&embedder, &NewVectors::of(&passages, &embedded)).await?;
    }
}
