//! Embedding and reranking on every core, outside the browser.

use super::LocalModel;
use crate::{
    base::finding::Result,
    library::{Library, NewVectors, Unembedded},
};
use rayon::prelude::*;

#[doc(hidden)]
pub use crate::compat::threads::*;

const PASSAGES_AT_ONCE: usize = 256;

/// Embeds the passages that lack a vector from this model, and tells `progress` of each.
pub async fn embed_library(
    library: &Library,
    model: &LocalModel,
    progress: impl Fn() + Sync,
) -> Result<()> {
    let embedder = model.info.embedder();
    loop {
        let passages = library.unembedded(&embedder.id, PASSAGES_AT_ONCE).await?;
        if passages.is_empty() {
            return Ok(());
        }
        let embed = |passage: &Unembedded| {
            progress();
            model.passage(&passage.text).collect()
        };
        let embedded: Vec<_> = passages.par_iter().map(embed).collect();
        library
            .add_vectors(&embedder, &NewVectors::of(&passages, &embedded))
            .await?;
    }
}

/// [`LocalModel::rerank`], with the texts shared among the cores.
pub fn rerank(model: &LocalModel, question: &str, texts: &[String]) -> Result<Vec<f32>> {
    let share = texts.len().div_ceil(rayon::current_num_threads()).max(1);
    let logits = texts
        .par_chunks(share)
        .map(|texts| model.rerank(question, texts));
    Ok(logits.collect::<Result<Vec<_>>>()?.concat())
}
