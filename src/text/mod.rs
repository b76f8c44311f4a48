//! Text by itself: writing systems, sentences, words, citations and loosely written JSON.

pub mod citations;
pub(crate) mod cues;
pub(crate) mod deeds;
pub(crate) mod follow_up;
mod han;
pub mod languages;
pub(crate) mod lenient;
pub(crate) mod markup;
pub mod prose;
pub(crate) mod refusal;
pub mod script;
pub mod sentences;
pub(crate) mod small_talk;
pub(crate) mod words;

pub use han::fold_han;

/// The Markdown dialect that Limpid reads and shows.
pub fn markdown_options() -> pulldown_cmark::Options {
    use pulldown_cmark::Options;
    Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_HEADING_ATTRIBUTES
}
