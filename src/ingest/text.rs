//! Markdown and plain text as documents.

use super::{Document, Format, markdown_options};
use crate::finding::{Code, Result};
use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

pub fn from_file(path: &str, bytes: &[u8]) -> Result<Document> {
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or_else(|| {
        Code::Unreadable.because(phrase!("It is not Markdown or text in UTF-8.")).fix(phrase!("Save it as UTF-8 text."))
    })?;
    to_document(path, text, if path.to_lowercase().ends_with(".txt") { Format::Text } else { Format::Markdown })
}

/// A document called `path`, titled by its opening heading or else by its file name.
pub fn to_document(path: &str, text: &str, format: Format) -> Result<Document> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    if text.trim().is_empty() {
        return Err(Code::Unreadable.because(phrase!("There is no text in it.")));
    }
    let title = opening_heading(&text).unwrap_or_else(|| file_stem(path).to_owned());
    Ok(Document { id: path.to_owned(), title, text, format, ..Document::default() })
}

pub fn file_stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(name)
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
            Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => heading.push_str(&text),
            Event::SoftBreak | Event::HardBreak => heading.push(' '),
            _ => {}
        }
    }
    crate::phrase::shortened(heading.trim(), 200)
}
