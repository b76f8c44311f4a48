//! Markdown as DOM nodes. Nothing goes through `innerHTML`, so markup stays text and nothing is fetched.

use leptos::{html, prelude::*};
use limpid::{
    base::{limits::NESTING, phrase::shortened},
    claims::Fault,
    ingest::Format,
    search::Hit,
    text::{
        citations, markdown_options,
        prose::{Citation, Prose},
    },
};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use std::ops::Range;
use web_sys::Element;

/// The number of the citation that was clicked, and its place in the answer's text.
pub fn clicked_citation(event: &web_sys::MouseEvent) -> Option<(usize, usize)> {
    let target = event_target::<Element>(event);
    let read = |name| target.get_attribute(name)?.parse().ok();
    Some((read("data-cite")?, read("data-at")?))
}

/// What is drawn into an answer.
pub struct Notes<'a> {
    pub citations: &'a [Citation],
    /// The name of each passage that may be cited, by its number.
    pub citable: &'a [(usize, String)],
    pub faults: &'a [Fault],
}

pub fn write_answer(root: &Element, markdown: &str, notes: &Notes) {
    let mut writer = Writer::new(root);
    let mut start = 0;
    for event in citations::events(markdown) {
        let length = Prose::text_of(&event).len();
        match event {
            Event::Text(text) | Event::Html(text) => writer.cited_text(&text, start, notes),
            Event::Code(text) => writer.inside("code", |writer| {
                writer.flagged_text(&text, start, notes.faults)
            }),
            event => writer.event(event),
        }
        start += length;
    }
}

/// A passage with its matching words marked.
pub fn passage(Hit { passage, marks, .. }: Hit) -> AnyView {
    let root = NodeRef::<html::Div>::new();
    let class = if passage.format == Format::Text {
        "prose plain"
    } else {
        "prose"
    };
    root.on_load(move |root| write_marked(&root, &passage.text, passage.format, &marks));
    view! { <div class=class node_ref=root></div> }.into_any()
}

fn write_marked(root: &Element, source: &str, format: Format, marks: &[Range<usize>]) {
    let mut writer = Writer::new(root);
    if format == Format::Text {
        return writer.marked_text(source, 0, marks);
    }
    for (event, range) in Parser::new_ext(source, markdown_options()).into_offset_iter() {
        // Text that was written with escapes has no offsets of its own, and goes unmarked.
        let start_of = |text: &str| Some(range.start + source[range.clone()].find(text)?);
        match &event {
            Event::Text(text) | Event::Html(text) if let Some(start) = start_of(text) => {
                writer.marked_text(text, start, marks)
            }
            Event::Code(text) if let Some(start) = start_of(text) => {
                writer.inside("code", |writer| writer.marked_text(text, start, marks))
            }
            _ => writer.event(event),
        }
    }
}

/// Only these schemes become links.
pub fn is_safe_link(url: &str) -> bool {
    ["http://", "https://", "mailto:"].iter().any(|scheme| {
        url.get(..scheme.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(scheme))
    })
}

struct Writer {
    /// The open elements. Past the nesting limit the innermost is repeated, which flattens the rest into it.
    open: Vec<Element>,
    in_table_head: bool,
}

impl Writer {
    fn new(root: &Element) -> Self {
        root.set_text_content(None);
        Self {
            open: vec![root.clone()],
            in_table_head: false,
        }
    }

    fn start(&mut self, tag: &str, attributes: &[(&str, &str)]) {
        let Some(parent) = self.open.last() else {
            return;
        };
        let element = document()
            .create_element(tag)
            .ok()
            .filter(|_| self.open.len() < NESTING);
        if let Some(element) = &element {
            for (name, value) in attributes.iter() {
                drop(element.set_attribute(name, value));
            }
            let _ = parent.append_child(element);
        }
        self.open.push(element.unwrap_or_else(|| parent.clone()));
    }

    fn end(&mut self) {
        self.open.truncate(self.open.len().max(2) - 1);
    }

    fn inside(&mut self, tag: &str, write: impl FnOnce(&mut Self)) {
        self.start(tag, &[]);
        write(self);
        self.end();
    }

    fn text(&self, text: &str) {
        self.open
            .last()
            .filter(|_| !text.is_empty())
            .map(|parent| parent.append_with_str_1(text));
    }

    /// Writes text that begins at `start` in the source to which `marks` refer.
    fn marked_text(&mut self, text: &str, start: usize, marks: &[Range<usize>]) {
        let mut written = 0;
        for mark in marks
            .iter()
            .filter(|mark| mark.end > start && mark.start < start + text.len())
        {
            let from = mark.start.saturating_sub(start);
            let to = (mark.end - start).min(text.len());
            if let (Some(before), Some(marked)) = (text.get(written..from), text.get(from..to)) {
                self.text(before);
                self.inside("mark", |writer| writer.text(marked));
                written = to;
            }
        }
        self.text(&text[written..]);
    }

    /// Writes text that begins at `start` in the answer, with the source's words after those that it does not support.
    fn flagged_text(&mut self, text: &str, start: usize, faults: &[Fault]) {
        let end = start + text.len();
        let mut written = 0;
        for fault in faults
            .iter()
            .filter(|fault| fault.range.end > start && fault.range.start < end)
        {
            let from = fault.range.start.saturating_sub(start);
            let to = fault.range.end.min(end) - start;
            let (Some(before), Some(marked)) = (text.get(written..from), text.get(from..to)) else {
                continue;
            };
            self.text(before);
            self.start(
                "mark",
                &[
                    ("class", "unsupported"),
                    ("title", &t!("Not supported by the source")),
                ],
            );
            self.text(marked);
            self.end();
            if let Some(instead) = fault.instead.as_ref().filter(|_| fault.range.end <= end) {
                self.start("span", &[("class", "instead")]);
                self.text(&t!("source: {words}", words = shortened(instead, 80)));
                self.end();
            }
            written = to;
        }
        self.text(&text[written..]);
    }

    fn cited_text(&mut self, text: &str, start: usize, notes: &Notes) {
        let mut written = 0;
        let first = notes
            .citations
            .partition_point(|citation| citation.range.start < start);
        for Citation { range, numbers } in notes.citations[first..]
            .iter()
            .take_while(|citation| citation.range.end <= start + text.len())
        {
            self.flagged_text(
                &text[written..range.start - start],
                start + written,
                notes.faults,
            );
            written = range.end - start;
            for &number in numbers {
                self.citation(number, range.start, notes.citable);
            }
        }
        self.flagged_text(&text[written..], start + written, notes.faults);
    }

    fn citation(&mut self, number: usize, at: usize, citable: &[(usize, String)]) {
        match citable.iter().find(|(known, _)| *known == number) {
            Some((_, name)) => {
                let attributes = [
                    ("type", "button"),
                    ("class", "cite"),
                    ("title", name),
                    ("data-cite", &number.to_string()),
                    ("data-at", &at.to_string()),
                ];
                self.start("button", &attributes);
            }
            None => self.start(
                "span",
                &[
                    ("class", "cite unknown"),
                    ("title", &t!("No passage has this number")),
                ],
            ),
        }
        self.text(&format!("[{number}]"));
        self.end();
    }

    fn event(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.start_tag(tag),
            Event::End(tag) => {
                self.in_table_head &= tag != TagEnd::TableHead;
                if tag == TagEnd::Table {
                    self.end();
                }
                self.end();
            }
            Event::InlineHtml(tag) if ["<br>", "<br/>", "<br />"].contains(&&*tag) => {
                self.inside("br", |_| {})
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.text(&text),
            Event::Code(text) => self.inside("code", |writer| writer.text(&text)),
            Event::SoftBreak => self.text("\n"),
            Event::HardBreak => self.inside("br", |_| {}),
            Event::Rule => self.inside("hr", |_| {}),
            _ => {}
        }
    }

    fn start_tag(&mut self, tag: Tag) {
        match tag {
            Tag::Paragraph | Tag::HtmlBlock => self.start("p", &[]),
            // The page's own headings come first.
            Tag::Heading { level, .. } => self.start(
                ["h2", "h2", "h3", "h4", "h5", "h6"][level as usize - 1],
                &[],
            ),
            Tag::BlockQuote(_) => self.start("blockquote", &[]),
            Tag::CodeBlock(_) => self.start("pre", &[("tabindex", "0")]),
            Tag::List(Some(first)) => self.start("ol", &[("start", &first.to_string())]),
            Tag::List(None) => self.start("ul", &[]),
            Tag::Item => self.start("li", &[]),
            Tag::Table(_) => {
                self.start("div", &[("class", "table"), ("tabindex", "0")]);
                self.start("table", &[]);
            }
            Tag::TableHead | Tag::TableRow => {
                self.in_table_head = tag == Tag::TableHead;
                self.start("tr", &[]);
            }
            Tag::TableCell => self.start(if self.in_table_head { "th" } else { "td" }, &[]),
            Tag::Emphasis => self.start("em", &[]),
            Tag::Strong => self.start("strong", &[]),
            Tag::Strikethrough => self.start("s", &[]),
            Tag::Link { dest_url, .. } if is_safe_link(&dest_url) => {
                self.start(
                    "a",
                    &[
                        ("href", &dest_url),
                        ("title", &dest_url),
                        ("target", "_blank"),
                        ("rel", "noopener noreferrer"),
                    ],
                );
            }
            // Fetching an image would let a prompt injection send data away in its URL.
            Tag::Image { .. } => self.start(
                "span",
                &[("class", "image"), ("data-label", &t!("Image not loaded"))],
            ),
            _ => self.start("span", &[]),
        }
    }
}
