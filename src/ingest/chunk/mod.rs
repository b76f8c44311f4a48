//! Cuts a document into passages along its headings, paragraphs and sentences.
//!
//! This is our own because text-splitter drops a table's header from all but its first piece.

mod outline;

use super::{Document, Span};
use crate::text::{script::Script, sentences::sentences};
use outline::{Block, Heading, Kind};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The size to aim for, in words or Han characters. Passages of 100 rank measurably worse.
const TARGET: usize = 300;
/// A block may run this far over before it is cut, so that no scrap is left.
const LONGEST: usize = 400;
const LONGEST_TABLE: usize = 500;
const LONGEST_CODE: usize = 1500;
/// Less than this says too little to stand alone.
const SCRAP: usize = 50;
/// Text with few spaces, such as Thai or base64, is measured by its bytes.
const BYTES_PER_WORD: usize = 12;

/// One passage. The bodies of a document's chunks, joined, are exactly its text.
///
/// Libraries store this by position, so adding to it or reordering it is a change of format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chunk {
    /// The header rows of the table that `body` continues, if it does.
    pub table_header: String,
    pub body: String,
    pub headings: Vec<String>,
    pub anchor: Option<String>,
    pub page: Option<u32>,
    /// Parts of `body` that are not searched, in order.
    pub unsearchable: Vec<Span>,
}

impl Chunk {
    /// The passage as it is shown and sent to a model.
    pub fn text(&self) -> String {
        [
            &self.table_header,
            self.body.trim_start_matches('\n').trim_end(),
        ]
        .concat()
    }

    /// The stretches of the passage that are searched.
    pub fn searchable(&self) -> impl Iterator<Item = &str> {
        let starts = [0]
            .into_iter()
            .chain(self.unsearchable.iter().map(|span| span.range.end));
        let ends = self
            .unsearchable
            .iter()
            .map(|span| span.range.start)
            .chain([self.body.len()]);
        [self.table_header.as_str()].into_iter().chain(
            starts
                .zip(ends)
                .filter_map(|(start, end)| self.body.get(start..end)),
        )
    }

    /// The fields that are shown in the passage but not searched, each with its text.
    pub fn stored_only(&self) -> impl Iterator<Item = (&str, &str)> {
        let fields = self
            .unsearchable
            .iter()
            .filter(|span| !span.field.is_empty());
        fields.filter_map(|span| Some((span.field.as_str(), self.body.get(span.range.clone())?)))
    }
}

/// The length of a text in words or Han characters.
pub fn size(text: &str) -> usize {
    let mut size = 0;
    let mut in_word = false;
    for character in text.chars() {
        let is_ideograph = !character.is_ascii()
            && matches!(Script::of(character), Some(Script::Han | Script::Kana));
        let is_letter = !is_ideograph && character.is_alphanumeric();
        size += usize::from(is_ideograph || (is_letter && !in_word));
        in_word = is_letter || (in_word && !is_ideograph && !character.is_whitespace());
    }
    size.max(text.len() / BYTES_PER_WORD)
}

/// A stretch of text that is never cut further.
struct Piece {
    range: Range<usize>,
    size: usize,
    table_header: Range<usize>,
}

/// The document's passages: always at least one.
pub fn chunk(document: &Document) -> Vec<Chunk> {
    let text = &document.text;
    let (blocks, markup) = outline::read(document);
    let mut packer = Packer::new(document, merged(markup, &document.unsearchable));
    for block in blocks {
        match block.kind {
            Kind::Heading(heading) => packer.heading(block.range.start, heading),
            _ => pieces(text, &block)
                .into_iter()
                .for_each(|piece| packer.add(piece)),
        }
    }
    packer.close(text.len());
    packer.chunks
}

fn merged(mut spans: Vec<Span>, more: &[Span]) -> Vec<Span> {
    spans.extend_from_slice(more);
    spans.sort_by_key(|span| span.range.start);
    spans.dedup_by(|later, earlier| {
        later.range.start = later.range.start.max(earlier.range.end);
        later.range.is_empty()
    });
    spans
}

fn pieces(text: &str, block: &Block) -> Vec<Piece> {
    let range = block.range.clone();
    let total = size(&text[range.clone()]);
    let longest = match block.kind {
        Kind::Table => LONGEST_TABLE,
        Kind::Code => LONGEST_CODE,
        _ => LONGEST,
    };
    if total <= longest {
        return vec![Piece {
            range,
            size: total,
            table_header: 0..0,
        }];
    }
    let mut header = 0..0;
    let units = match block.kind {
        Kind::Table => {
            let mut rows = lines(text, range);
            if let [first, rule, row, ..] = &rows[..] {
                header = first.start..rule.end;
                rows.splice(..3, std::iter::once(first.start..row.end));
            }
            // A row stays whole if it possibly can; the pieces of one that cannot still get the header.
            rows.into_iter()
                .flat_map(|row| no_longer_than(LONGEST_CODE, text, row))
                .collect()
        }
        Kind::Code => lines(text, range)
            .into_iter()
            .flat_map(|line| no_longer_than(LONGEST, text, line))
            .collect(),
        _ => no_longer_than(LONGEST, text, range),
    };
    // Repeating an enormous header would multiply the document's size.
    if size(&text[header.clone()]) > LONGEST_CODE {
        header = 0..0;
    }
    let even = total.div_ceil(total.div_ceil(TARGET));
    let mut pieces: Vec<Piece> = Vec::new();
    for unit in units {
        let unit_size = size(&text[unit.clone()]).max(1);
        match pieces.last_mut() {
            Some(last) if last.size + unit_size / 2 <= even && last.size + unit_size <= LONGEST => {
                last.range.end = unit.end;
                last.size += unit_size;
            }
            last => {
                let table_header = if last.is_some() { header.clone() } else { 0..0 };
                pieces.push(Piece {
                    range: unit,
                    size: unit_size,
                    table_header,
                });
            }
        }
    }
    pieces
}

fn lines(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let mut end = range.start;
    let advance = |line: &str| {
        end += line.len();
        end - line.len()..end
    };
    text[range].split_inclusive('\n').map(advance).collect()
}

/// The range whole if it is short enough; else its sentences, with any overlong sentence cut into short runs.
fn no_longer_than(longest: usize, text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    if size(&text[range.clone()]) <= longest {
        return vec![range];
    }
    let mut units = Vec::new();
    for sentence in sentences(&text[range.clone()]) {
        let mut start = range.start + sentence.start;
        let end = range.start + sentence.end;
        if size(&text[start..end]) > TARGET {
            while end - start > TARGET {
                let run = &text[start..text.floor_char_boundary(start + TARGET)];
                let after_last = |ends: &[char]| {
                    run.rmatch_indices(ends)
                        .next()
                        .map(|(at, found)| at + found.len())
                };
                let length = after_last(&['\n'])
                    .or_else(|| after_last(&[' ', '，', '；', '、']))
                    .unwrap_or(run.len());
                units.push(start..start + length);
                start += length;
            }
        }
        units.push(start..end);
    }
    units
}

/// Gathers pieces into passages.
struct Packer<'a> {
    document: &'a Document,
    unsearchable: Vec<Span>,
    chunks: Vec<Chunk>,
    path: Vec<Heading>,
    /// The open passage: where it starts, how much it holds besides headings, and what it continues.
    start: usize,
    size: usize,
    table_header: Range<usize>,
    page: Option<u32>,
}

impl<'a> Packer<'a> {
    fn new(document: &'a Document, unsearchable: Vec<Span>) -> Self {
        Self {
            document,
            unsearchable,
            chunks: Vec::new(),
            path: Vec::new(),
            start: 0,
            size: 0,
            table_header: 0..0,
            page: None,
        }
    }

    fn page_at(&self, offset: usize) -> Option<u32> {
        let pages = &self.document.pages;
        pages[..pages.partition_point(|&(start, _)| start <= offset)]
            .last()
            .map(|&(_, number)| number)
    }

    /// Starts a new passage where the page turns, so that a passage is on one page.
    fn turn_page(&mut self, offset: usize) {
        let page = self.page_at(offset);
        if page != self.page && !self.document.text[self.start..offset].trim_end().is_empty() {
            self.close(offset);
        }
        self.page = page;
    }

    fn heading(&mut self, offset: usize, heading: Heading) {
        self.turn_page(offset);
        // Headings with nothing under them go with what follows, unless there are very many.
        if self.size > 0 || offset - self.start > 2 * TARGET {
            self.close(offset);
        }
        self.path.retain(|outer| outer.level < heading.level);
        self.path.push(heading);
    }

    fn add(&mut self, piece: Piece) {
        self.turn_page(piece.range.start);
        let limit = if self.size.min(piece.size) < SCRAP {
            LONGEST_TABLE + SCRAP
        } else {
            TARGET
        };
        let is_full = self.size + piece.size > limit || self.size >= LONGEST;
        if self.size > 0 && (is_full || !piece.table_header.is_empty()) {
            self.close(piece.range.start);
        }
        if self.size == 0 {
            self.table_header = piece.table_header;
        }
        self.size += piece.size.max(1);
    }

    fn close(&mut self, end: usize) {
        let Document { text, title, .. } = self.document;
        let start = self.start;
        let first_span = self
            .unsearchable
            .partition_point(|span| span.range.end <= start);
        let spans = self.unsearchable[first_span..]
            .iter()
            .take_while(|span| span.range.start < end);
        let within = |span: &Span| Span {
            field: span.field.clone(),
            range: span.range.start.max(start) - start..span.range.end.min(end) - start,
        };
        let headings = self
            .path
            .iter()
            .map(|heading| &heading.text)
            .skip_while(|&heading| heading == title);
        self.chunks.push(Chunk {
            table_header: text[std::mem::take(&mut self.table_header)].to_owned(),
            body: text[start..end].to_owned(),
            headings: headings.cloned().collect(),
            anchor: self
                .path
                .iter()
                .rev()
                .find_map(|heading| heading.anchor.clone()),
            page: self.page,
            unsearchable: spans.map(within).collect(),
        });
        (self.start, self.size) = (end, 0);
    }
}
