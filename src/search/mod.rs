//! Terms, postings and scores. Nothing here knows where its bytes are stored; `library` does.
//!
//! The index is our own because it must be small, fast in wasm, readable a shard at a time and able to explain itself.

pub mod analyzer;
pub mod indexer;
pub mod key;
pub(crate) mod lines;
pub mod marks;
pub(crate) mod names;
pub mod query;
pub mod real_words;
mod results;
pub mod score;
pub(crate) mod segment;
pub mod shard;
pub mod snippet;
pub mod spelling;
pub mod token_table;
pub mod vectors;
pub(crate) mod wording;

#[doc(hidden)]
pub use crate::compat::search::*;
pub use results::{
    Boost, Cause, Explanation, Filter, Hit, Mode, Passage, Quotation, Reranked, SearchRequest,
    SearchResults, Stage, TermCount, TermShare, Weights,
};
