//! What goes into the index for each passage.

use super::Chunked;
use crate::{
    base::json,
    ingest::{Details, Format, chunk::size, record::SHORT_VALUE},
    search::{
        indexer::Indexer,
        key,
        lines::sections,
        names::{self, Rank},
        score::HEADING_WEIGHT,
    },
};
use serde_json::Value;

/// The frequencies of a word's key among headings.
pub const IN_HEADING: u32 = 1;
pub const IN_TITLE: u32 = 2;

const LONGEST_KEY: usize = 255;
const FEWEST_LINKS: usize = 10;
const MOST_WORDS_PER_LINK: usize = 6;

pub fn index_passage(indexer: &mut Indexer, document: &Chunked, index: usize) {
    if index == 0 {
        index_page(indexer, document);
    }
    if document.chunks[index]
        .page
        .is_some_and(|page| document.details.contents_pages.contains(&page))
    {
        indexer.at_least(key::CONTENTS_PASSAGE.to_owned(), 1);
    }
    index_headings(indexer, document, index);
    index_words(indexer, document, index);
    indexer.end_passage();
}

fn name(indexer: &mut Indexer, names: Vec<(&str, Rank)>) {
    for (name, rank) in names {
        let plain = names::plain(name);
        if !plain.is_empty() {
            indexer.at_least(key::for_name(&plain), rank as u32);
        }
    }
}

/// What is known of a whole page stands with its first passage.
fn index_page(indexer: &mut Indexer, document: &Chunked) {
    let Chunked { info, details, .. } = document;
    let title = Some(&info.title).filter(|title| !details.title_unsearchable && !title.is_empty());
    for title in title.into_iter().chain(&details.synonyms) {
        name(indexer, names::of_title(title));
        indexer.heading(title, info.language, IN_TITLE);
    }
    for synonym in &details.synonyms {
        indexer.searchable(synonym, info.language, HEADING_WEIGHT);
    }
    if let Some(weight) = details
        .weight
        .filter(|weight| Details::WEIGHTS.contains(weight))
    {
        indexer.at_least(key::WEIGHT.to_owned(), (weight * 100.0).round() as u32);
    }
    if details.is_contents || is_list_of_links(document) {
        indexer.at_least(key::CONTENTS.to_owned(), 1);
    }
    let facets = details
        .facets
        .iter()
        .map(|(name, value)| key::for_facet(name, value));
    for key in facets.filter(|key| key.len() <= LONGEST_KEY) {
        indexer.at_least(key, 1);
    }
}

/// Markdown that is little but links to other pages of its site, as mdBook's SUMMARY.md is.
fn is_list_of_links(Chunked { chunks, .. }: &Chunked) -> bool {
    let mut links = 0;
    for chunk in chunks {
        let markup = chunk
            .unsearchable
            .iter()
            .filter(|span| span.field.is_empty());
        let addresses = markup.filter_map(|span| chunk.body.get(span.range.clone()));
        links += addresses
            .filter(|address| !address.contains(':') && !address.starts_with("(#"))
            .count();
    }
    let words = || {
        chunks
            .iter()
            .flat_map(|chunk| chunk.searchable())
            .map(size)
            .sum::<usize>()
    };
    links >= FEWEST_LINKS && words() <= links * MOST_WORDS_PER_LINK
}

fn index_headings(indexer: &mut Indexer, Chunked { info, chunks, .. }: &Chunked, index: usize) {
    let chunk = &chunks[index];
    // What goes on under the same heading may be the middle of some code, where `#` opens a comment.
    let goes_on = chunks[..index]
        .last()
        .is_some_and(|last| (&last.headings, &last.anchor) == (&chunk.headings, &chunk.anchor));
    if chunk.headings.is_empty() || goes_on || (info.format == Format::Text && chunk.page.is_some())
    {
        return;
    }
    for section in sections(&chunk.body) {
        name(
            indexer,
            names::of_heading(&section.heading, section.anchor.as_deref()),
        );
        indexer.heading(
            names::without_parameters(&section.heading),
            info.language,
            IN_HEADING,
        );
    }
}

fn index_words(
    indexer: &mut Indexer,
    Chunked {
        info,
        details,
        chunks,
    }: &Chunked,
    index: usize,
) {
    let chunk = &chunks[index];
    let language = info.language;
    if details.title_unsearchable {
        indexer.stored(&info.title, language);
    } else {
        indexer.searchable(&info.title, language, HEADING_WEIGHT);
    }
    for heading in chunk.headings.iter() {
        indexer.searchable(heading, language, HEADING_WEIGHT);
    }
    for text in chunk.searchable() {
        indexer.searchable(text, language, 1);
    }
    for (_, text) in chunk.stored_only() {
        indexer.stored(text, language);
    }
    if index == 0 {
        for (_, value) in details.stored_only() {
            indexer.stored(&json::plain(value), language);
        }
        for (name, value) in &details.fields {
            if details.record.is_none() {
                indexer.searchable(&json::plain(value), language, 1);
            }
            let values = one_or_many(value).iter().map(json::plain);
            for value in values.filter(|value| value.len() <= SHORT_VALUE) {
                indexer.field_value(name, &value);
            }
        }
    }
}

pub fn one_or_many(value: &Value) -> &[Value] {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
}
