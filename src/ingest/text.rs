//! Markdown and plain text as documents.

use super::{Document, Format, sniff};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        limits,
    },
    text::markdown_options,
};
use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

/// Reads an ordinary Markdown or text file in UTF-8. `None` means that the file needs the converter.
pub fn from_plain_file(path: &str, bytes: &[u8]) -> Option<Result<Document>> {
    if bytes.len() > limits::FILE_BYTES {
        return Some(Err(limits::file_too_large()));
    }
    let format = match &*sniff::extension(path) {
        "md" | "markdown" => Format::Markdown,
        "txt" => Format::Text,
        _ => return None,
    };
    let text = str::from_utf8(bytes).ok()?.trim_start_matches('\u{feff}');
    let is_plain = !bytes.iter().any(sniff::is_control)
        && sniff::look(text).is_none()
        && !sniff::embeds_more(text);
    is_plain.then(|| to_document(path, text, format))
}

pub(super) fn no_text() -> Finding {
    Code::Unreadable
        .because(phrase!("There is no text in it."))
        .fix(phrase!(
            "Check that it was saved completely, and that its words are not only in pictures."
        ))
}

/// A document called `path`, titled by its opening heading or else by its file name.
pub fn to_document(path: &str, text: &str, format: Format) -> Result<Document> {
    let text = text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    if text.trim().is_empty() {
        return Err(no_text());
    }
    let title = opening_heading(&text).unwrap_or_else(|| file_stem(path).to_owned());
    Ok(Document {
        id: path.to_owned(),
        title,
        text,
        format,
        ..Document::default()
    })
}

pub fn file_stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.')
        .map(|(stem, _)| stem)
        .filter(|stem| !stem.is_empty())
        .unwrap_or(name)
}

/// The first heading, if it is of the top level and near the start.
fn opening_heading(text: &str) -> Option<String> {
    let mut events = Parser::new_ext(&text[..text.floor_char_boundary(4096)], markdown_options());
    let level = events.find_map(|event| match event {
        Event::Start(Tag::Heading { level, .. }) => Some(level),
        _ => None,
    })?;
    Some(heading_text(&mut events)).filter(|title| level == HeadingLevel::H1 && !title.is_empty())
}

/// Reads to the end of a heading and returns its words.
pub(super) fn heading_text<'a>(events: &mut impl Iterator<Item = Event<'a>>) -> String {
    let mut heading = String::new();
    for event in events {
        match event {
            Event::End(TagEnd::Heading(_)) => break,
            Event::InlineHtml(tag) if crate::text::markup::is_markup(&tag) => {}
            Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => {
                heading.push_str(&text)
            }
            Event::SoftBreak | Event::HardBreak => heading.push(' '),
            _ => {}
        }
    }
    crate::base::phrase::shortened(heading.trim(), 200)
}
