//! Finds the blocks of a document that the chunker must respect.

use crate::{
    ingest::{Document, Format, Span, text::heading_text},
    text::markdown_options,
};
use pulldown_cmark::{Event, LinkType, Parser, Tag};
use std::ops::Range;

pub struct Block {
    pub kind: Kind,
    pub range: Range<usize>,
}

pub enum Kind {
    Heading(Heading),
    Table,
    Code,
    Prose,
}

pub struct Heading {
    pub level: usize,
    pub text: String,
    pub anchor: Option<String>,
}

/// The blocks in order, and the link addresses, which would only add noise to the index.
pub fn read(document: &Document) -> (Vec<Block>, Vec<Span>) {
    let text = &document.text;
    let mut outline = Outline {
        document,
        blocks: Vec::new(),
        covered: 0,
    };
    let mut markup = Vec::new();
    // Paged plain text has been laid out by a converter, and a "#" in it is just a "#".
    if document.format == Format::Markdown || document.pages.is_empty() {
        let mut events = Parser::new_ext(text, markdown_options()).into_offset_iter();
        while let Some((event, range)) = events.next() {
            match event {
                Event::Start(Tag::Heading { level, id, .. }) if range.len() < 1000 => {
                    let text = heading_text(&mut events.by_ref().map(|(event, _)| event));
                    let anchor = id.map(|id| id.to_string());
                    outline.push(
                        Kind::Heading(Heading {
                            level: level as usize,
                            text,
                            anchor,
                        }),
                        range,
                    );
                }
                Event::Start(Tag::Table(_)) => outline.push(Kind::Table, range),
                Event::Start(Tag::CodeBlock(kind))
                    if kind.is_fenced() || document.format == Format::Markdown =>
                {
                    outline.push(Kind::Code, range);
                }
                Event::Start(
                    Tag::Link {
                        link_type: LinkType::Inline,
                        ..
                    }
                    | Tag::Image {
                        link_type: LinkType::Inline,
                        ..
                    },
                ) => {
                    let address = text[range.clone()]
                        .rfind("](")
                        .map(|at| range.start + at + 1..range.end);
                    markup.extend(address.map(|range| Span {
                        field: String::new(),
                        range,
                    }));
                }
                _ => {}
            }
        }
    }
    outline.prose_until(text.len());
    (outline.blocks, markup)
}

struct Outline<'a> {
    document: &'a Document,
    blocks: Vec<Block>,
    covered: usize,
}

impl Outline<'_> {
    fn push(&mut self, kind: Kind, range: Range<usize>) {
        if range.start < self.covered {
            return;
        }
        let before = &self.document.text[self.covered..range.start];
        let line_start = self.covered + before.rfind('\n').map_or(0, |at| at + 1);
        self.prose_until(line_start);
        self.blocks.push(Block {
            kind,
            range: line_start..range.end,
        });
        self.covered = range.end;
    }

    /// Adds the paragraphs up to `end`: they are parted by blank lines and by the starts of pages.
    fn prose_until(&mut self, end: usize) {
        let Document { text, pages, .. } = self.document;
        let mut at = self.covered;
        let mut in_paragraph = false;
        for line in text[self.covered..end].split_inclusive('\n') {
            let is_blank = line.trim_start().is_empty();
            let continues = in_paragraph
                && pages
                    .binary_search_by_key(&at, |&(start, _)| start)
                    .is_err();
            match self.blocks.last_mut() {
                _ if is_blank => {}
                Some(paragraph) if continues => paragraph.range.end = at + line.len(),
                _ => self.blocks.push(Block {
                    kind: Kind::Prose,
                    range: at..at + line.len(),
                }),
            }
            in_paragraph = !is_blank;
            at += line.len();
        }
        self.covered = end;
    }
}
