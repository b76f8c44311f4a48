//! The keys of the term dictionary: a term, a NUL and a tag.
//!
//! The tag comes last so that everything spelled alike sorts together and lands in one shard.

use super::analyzer::{self, Folded, Language};
use xxhash_rust::xxh3::xxh3_64;

const SPELLING: &str = "\0~";

// These say something of a whole page. They have a shard of their own, which every search reads.
/// Its frequency is the page's weight, in hundredths.
pub(crate) const WEIGHT: &str = "\u{2}weight\0!";
pub(crate) const CONTENTS: &str = "\u{2}contents\0!";
/// A passage of the contents or the index inside a document.
pub(crate) const CONTENTS_PASSAGE: &str = "\u{2}entries\0!";
pub(crate) const FACETS: &str = "\u{2}facet:";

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

/// The key of a name in its plain form. Its frequency is a [`super::names::Rank`].
pub(crate) fn for_name(name: &str) -> String {
    [name, "\0!"].concat()
}

/// The key of the passages whose own heading has the term of `key`.
pub(crate) fn in_heading(key: &str) -> String {
    [&key[..term_of(key.as_bytes()).len()], "\0#"].concat()
}

pub(crate) fn for_literal(literal: &str) -> String {
    [literal, "\0$"].concat()
}

/// The key of the pages in one section, version or language. Unlike a field's value, it can be read back.
pub(crate) fn for_facet(name: &str, value: &str) -> String {
    [FACETS, name, "\u{1f}", value, "\0!"].concat()
}

/// The name and the value in such a key.
pub(crate) fn facet_of(key: &[u8]) -> Option<(&str, &str)> {
    str::from_utf8(term_of(key))
        .ok()?
        .strip_prefix(FACETS)?
        .split_once('\u{1f}')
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
