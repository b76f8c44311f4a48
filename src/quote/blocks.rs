//! A passage as blocks of what its reader sees.

use super::{
    line::{Line, Style},
    typed::unwrapped,
};
use crate::{
    ingest::Format,
    text::{
        markdown_options,
        markup::{is_markup, tag_name},
    },
};
use pulldown_cmark::{CodeBlockKind, Event, OffsetIter, Parser, Tag, TagEnd};
use std::{iter::Peekable, ops::Range};

/// Deeper lists and quotations are read as part of the one around them.
const DEEPEST: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Heading(Line),
    Paragraph(Line),
    Code {
        language: String,
        text: String,
    },
    /// `first` is the number of the first item, if they are numbered.
    List {
        first: Option<u64>,
        items: Vec<Vec<Block>>,
    },
    /// The first row is the header.
    Table(Vec<Vec<Line>>),
    /// Stands where something was left out.
    Gap,
}

pub fn read(text: &str, format: Format) -> Vec<Block> {
    let source = match format {
        Format::Markdown => without_directives(text),
        Format::Text => unwrapped(text),
    };
    let mut reader = Reader {
        source: &source,
        is_literal: format == Format::Text,
        events: Parser::new_ext(&source, markdown_options())
            .into_offset_iter()
            .peekable(),
    };
    reader.blocks(0)
}

/// Blanks the lines that only tell a site generator what to draw: `:::warning`, `!!! note`, `> [!TIP]` and `{% raw %}`.
fn without_directives(markdown: &str) -> String {
    let mut kept = String::new();
    let mut in_code = false;
    let mut in_admonition = false;
    for line in markdown.lines() {
        let bare = line.trim();
        in_admonition &= bare.is_empty() || line.starts_with("    ");
        in_code ^= bare.starts_with("```") || bare.starts_with("~~~");
        let opens_admonition = !in_code
            && ["!!! ", "??? ", "???+ ", "=== \""]
                .iter()
                .any(|mark| line.starts_with(mark));
        let is_alert = bare.trim_start_matches(['>', ' ']).starts_with("[!") && bare.ends_with(']');
        let is_template = [("{%", "%}"), ("{{<", ">}}"), ("{{%", "%}}")]
            .iter()
            .any(|(open, close)| bare.starts_with(open) && bare.ends_with(close));
        let is_directive =
            opens_admonition || (!in_code && (bare.starts_with(":::") || is_alert || is_template));
        if in_admonition {
            // Its body is indented, and would read as code.
            kept.push_str(line.get(4..).unwrap_or_default());
        } else if !is_directive {
            kept.push_str(line);
        }
        in_admonition |= opens_admonition;
        kept.push('\n');
    }
    kept
}

struct Reader<'a> {
    source: &'a str,
    /// Plain text has Markdown's blocks, as it has for the chunker, but a star or a backslash in it is only that.
    is_literal: bool,
    events: Peekable<OffsetIter<'a>>,
}

impl Reader<'_> {
    /// The blocks up to the end of what holds them.
    fn blocks(&mut self, depth: usize) -> Vec<Block> {
        let mut blocks = Vec::new();
        let mut flattened = 0_usize;
        while let Some((event, _)) = self.events.peek() {
            if is_inline(event) {
                blocks.push(Block::Paragraph(self.line()));
                continue;
            }
            match self.events.next().map(|(event, _)| event) {
                Some(Event::Start(Tag::Heading { .. })) => {
                    blocks.push(Block::Heading(self.closed_line()))
                }
                Some(Event::Start(Tag::Paragraph)) => {
                    blocks.push(Block::Paragraph(self.closed_line()))
                }
                Some(Event::Start(Tag::CodeBlock(kind))) => blocks.push(self.code(&kind)),
                Some(Event::Start(Tag::HtmlBlock)) => blocks.push(self.html()),
                Some(Event::Start(Tag::Table(_))) => blocks.push(self.table()),
                Some(Event::Start(Tag::List(first))) if depth < DEEPEST => {
                    blocks.push(self.list(first, depth))
                }
                Some(Event::Start(_)) => flattened += 1,
                Some(Event::End(_)) if flattened == 0 => break,
                Some(Event::End(_)) => flattened -= 1,
                _ => {}
            }
        }
        blocks.retain(|block| match block {
            Block::Heading(line) | Block::Paragraph(line) => !line.text.is_empty(),
            Block::Code { text, .. } => !text.trim().is_empty(),
            Block::List { items, .. } => items.iter().any(|item| !item.is_empty()),
            _ => true,
        });
        blocks
    }

    fn list(&mut self, first: Option<u64>, depth: usize) -> Block {
        let mut items = Vec::new();
        while let Some((Event::Start(Tag::Item), _)) = self.events.next() {
            items.push(self.blocks(depth + 1));
        }
        Block::List { first, items }
    }

    fn table(&mut self) -> Block {
        let mut rows = Vec::new();
        while let Some((Event::Start(Tag::TableHead | Tag::TableRow), _)) = self.events.next() {
            let mut cells = Vec::new();
            while let Some((Event::Start(Tag::TableCell), _)) = self.events.next() {
                cells.push(self.closed_line());
            }
            rows.push(cells);
        }
        Block::Table(rows)
    }

    fn verbatim(&mut self) -> String {
        let mut text = String::new();
        while let Some((Event::Text(more) | Event::Html(more), _)) = self.events.next() {
            text.push_str(&more);
        }
        text
    }

    fn code(&mut self, kind: &CodeBlockKind) -> Block {
        let language = match kind {
            CodeBlockKind::Fenced(info) => {
                info.split(|letter: char| !letter.is_alphanumeric()).next()
            }
            CodeBlockKind::Indented => None,
        };
        Block::Code {
            language: language.unwrap_or_default().to_owned(),
            text: self.verbatim().trim_end().to_owned(),
        }
    }

    fn html(&mut self) -> Block {
        let html = self.verbatim();
        if self.is_literal {
            return Block::Paragraph(Line::plain(&unindented(&html)));
        }
        let mut text = String::new();
        let mut rest = html.trim_start();
        if rest.starts_with("<script") || rest.starts_with("<style") {
            rest = "";
        }
        while let Some(start) = rest.find('<') {
            let close = if rest[start..].starts_with("<!--") {
                "-->"
            } else {
                ">"
            };
            let end = rest[start..]
                .find(close)
                .map_or(rest.len(), |at| start + at + close.len());
            let tag = &rest[start..end];
            text.extend([&rest[..start], if is_markup(tag) { " " } else { tag }]);
            rest = &rest[end..];
        }
        text.push_str(rest);
        let words: Vec<_> = text.split_whitespace().collect();
        Block::Paragraph(Line::plain(&words.join(" ")))
    }

    /// The text of a block, and then its end.
    fn closed_line(&mut self) -> Line {
        let line = self.line();
        self.events.next();
        line
    }

    fn line(&mut self) -> Line {
        let mut line = Line::default();
        let mut style = Style::default();
        let mut pictures = 0;
        let mut written: Option<Range<usize>> = None;
        while let Some((event, range)) = self.events.next_if(|(event, _)| is_inline(event)) {
            written.get_or_insert(range.clone()).end = range.end;
            match event {
                Event::Start(Tag::Image { .. }) => pictures += 1,
                Event::End(TagEnd::Image) => pictures -= 1,
                _ if pictures > 0 => {}
                Event::Start(Tag::Strikethrough) => style.is_struck = true,
                Event::End(TagEnd::Strikethrough) => style.is_struck = false,
                Event::Start(Tag::Link { dest_url, .. }) => style.link = Some(dest_url.to_string()),
                Event::End(TagEnd::Link) => style.link = None,
                Event::Code(code) => line.push(
                    &code,
                    &Style {
                        is_code: true,
                        ..style.clone()
                    },
                ),
                Event::HardBreak => line.push("\n", &Style::default()),
                Event::SoftBreak => line.push(" ", &style),
                Event::InlineHtml(tag) if tag_name(&tag) == "br" => {
                    line.push("\n", &Style::default())
                }
                Event::InlineHtml(tag) if is_markup(&tag) => {}
                Event::Text(text) | Event::InlineHtml(text) => {
                    line.push(&text.replace(['\n', '\r'], " "), &style)
                }
                _ => {}
            }
        }
        match written.filter(|_| self.is_literal) {
            Some(range) => {
                let backslash = usize::from(self.source[..range.start].ends_with('\\'));
                Line::plain(&unindented(
                    &self.source[range.start - backslash..range.end],
                ))
            }
            None => line.tidied(),
        }
    }
}

fn unindented(text: &str) -> String {
    let lines: Vec<_> = text
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    lines.join("\n")
}

fn is_inline(event: &Event) -> bool {
    let is_inline_tag = |tag: TagEnd| {
        matches!(
            tag,
            TagEnd::Emphasis
                | TagEnd::Strong
                | TagEnd::Strikethrough
                | TagEnd::Link
                | TagEnd::Image
        )
    };
    match event {
        Event::Start(tag) => is_inline_tag(tag.to_end()),
        Event::End(tag) => is_inline_tag(*tag),
        Event::Rule | Event::Html(_) => false,
        _ => true,
    }
}
