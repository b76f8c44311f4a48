//! The keys of the term dictionary: a term, a NUL and a tag.
//!
//! The tag comes last so that everything spelled alike sorts together and lands in one shard.

use super::analyzer::{self, Folded, Language};
use xxhash_rust::xxh3::xxh3_64;

const SPELLING: &str = "\0~";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Searchable,
    /// Fields that are only stored. They are indexed apart, to tell "absent" from "present but not searchable".
    Stored,
}

/// The key under which `token` is indexed in a document of that language.
pub fn for_token(token: &str, language: Language, space: Space) -> String {
    let (term, language) = analyzer::term(token, language);
    let first_tag = if space == Space::Searchable {
        b'`'
    } else {
        b'@'
    };
    let tag = first_tag + language.map_or(0, |language| 1 + language.0 % 26);
    let mut key = String::with_capacity(term.len() + 2);
    key.push_str(&term);
    key.extend(['\0', char::from(tag)]);
    key
}

/// The key that records a word whose stem is spelled otherwise, for completions and near spellings.
pub fn for_spelling(word: &str) -> String {
    [word, SPELLING].concat()
}

/// The key of the documents whose field has this value.
pub fn for_field_value(field: &str, value: &str) -> String {
    format!(
        "\u{1}{:016x}",
        xxh3_64(format!("{field}\0{}", Folded::new(value.trim()).text).as_bytes())
    )
}

/// The term of a key.
pub fn term_of(key: &[u8]) -> &[u8] {
    &key[..key.len().saturating_sub(2)]
}
