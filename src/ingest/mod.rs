//! From bytes or records to documents, and from documents to passages.

pub mod chunk;
#[cfg(feature = "convert")]
pub mod convert;
mod document;
pub mod record;
pub mod sentences;
mod sniff;
pub mod text;

pub use document::{Choices, Details, Document, Format, Span};
pub use sniff::is_clutter;

/// The Markdown dialect that Limpid reads and shows.
pub fn markdown_options() -> pulldown_cmark::Options {
    use pulldown_cmark::Options;
    Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_HEADING_ATTRIBUTES
}
