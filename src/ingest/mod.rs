//! From bytes or records to documents, and from documents to passages.

pub mod chunk;
#[cfg(feature = "convert")]
pub mod convert;
mod document;
#[doc(hidden)]
pub mod recognition;
pub mod record;
mod sniff;
pub mod text;

#[doc(hidden)]
pub use crate::compat::ingest::*;
pub use document::{Choices, Details, Document, Format, Span};
pub use sniff::is_clutter;
