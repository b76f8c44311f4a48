//! A run of text as a reader sees it, and the Markdown that shows exactly that.

use crate::text::citations;
use pulldown_cmark::{Event, Tag, TagEnd};
use std::ops::Range;

/// A paragraph, a heading or a cell, without its markup.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub text: String,
    /// In order, and covering the text.
    spans: Vec<(Range<usize>, Style)>,
}

/// What would change the meaning, or the use, if it were dropped. Emphasis would not.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Style {
    pub is_code: bool,
    pub is_struck: bool,
    pub link: Option<String>,
}

impl Line {
    pub fn plain(text: &str) -> Self {
        let mut line = Self::default();
        line.push(text, &Style::default());
        line
    }

    pub fn push(&mut self, text: &str, style: &Style) {
        let start = self.text.len();
        self.text.push_str(text);
        match self.spans.last_mut() {
            Some((range, last)) if last == style => range.end = self.text.len(),
            _ if text.is_empty() => {}
            _ => self.spans.push((start..self.text.len(), style.clone())),
        }
    }

    /// That part of it, without the space at its ends.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let start = range.end - self.text[range.clone()].trim_start().len();
        let end = start + self.text[start..range.end].trim_end().len();
        let mut part = Self::default();
        for (span, style) in &self.spans {
            let shared = span.start.max(start)..span.end.min(end);
            if !shared.is_empty() {
                part.push(&self.text[shared], style);
            }
        }
        part
    }

    /// Without empty lines, or space at the ends of a line.
    pub fn tidied(&self) -> Self {
        let mut tidied = Self::default();
        let mut start = 0;
        for text in self.text.split_inclusive('\n') {
            let line = self.slice(start..start + text.len());
            start += text.len();
            if !line.text.is_empty() && !tidied.text.is_empty() {
                tidied.push("\n", &Style::default());
            }
            for (range, style) in &line.spans {
                tidied.push(&line.text[range.clone()], style);
            }
        }
        tidied
    }

    /// Whether all its words are links, as in a table of contents.
    pub fn is_link(&self) -> bool {
        let has_words =
            |range: &Range<usize>| self.text[range.clone()].contains(char::is_alphabetic);
        self.spans
            .iter()
            .all(|(range, style)| style.link.is_some() || !has_words(range))
            && has_words(&(0..self.text.len()))
    }

    /// Whether it is a label and a link, such as "Source: …".
    pub fn is_pointer(&self) -> bool {
        let label = self.text.find([':', '：']).filter(|&end| end < 24);
        label.is_some_and(|end| self.slice(end..self.text.len()).is_link())
    }

    /// With a mark to show that there is more.
    pub fn trailing_off(mut self) -> Self {
        self.push(" …", &Style::default());
        self
    }

    pub fn is_code_at(&self, offset: usize) -> bool {
        self.spans
            .iter()
            .any(|(range, style)| style.is_code && range.contains(&offset))
    }

    /// Markdown that shows this text inside a quotation. It has backslashes only if it needs them, since programs read
    /// an answer too.
    pub fn markdown(&self) -> String {
        let bare = self.written(str::to_owned);
        if shows(&bare, &self.text) {
            return bare;
        }
        let safe = self.written(escaped);
        if shows(&safe, &self.text) {
            return safe;
        }
        Self::plain(&self.text).written(escaped)
    }

    fn written(&self, write: fn(&str) -> String) -> String {
        let mut markdown = String::new();
        for (range, style) in &self.spans {
            let text = &self.text[range.clone()];
            let mut piece = if style.is_code {
                code_span(text)
            } else {
                write(text)
            };
            // A relative address leads nowhere from an answer, and a footnote's mark would read as a citation.
            if let Some(url) = &style.link
                && url.starts_with("http")
                && text.contains(char::is_alphabetic)
            {
                piece = format!("[{piece}]({url})");
            }
            if style.is_struck {
                piece = format!("~~{piece}~~");
            }
            markdown.push_str(&piece);
        }
        markdown.replace('\n', "  \n")
    }
}

/// Whether the Markdown, quoted and cited, is one paragraph with that text and no other citation.
fn shows(markdown: &str, text: &str) -> bool {
    let quoted = format!("> {} [1]", markdown.replace('\n', "\n> "));
    let mut shown = String::new();
    let mut cited = 0;
    for event in citations::events(&quoted) {
        match event {
            Event::Text(text) => {
                cited += citations::find(&text).len();
                shown.push_str(&text);
            }
            Event::Code(text) => shown.push_str(&text),
            Event::InlineHtml(text) if text.starts_with(citations::OPENING) => {
                shown.push_str(&text)
            }
            Event::HardBreak => shown.push('\n'),
            Event::Start(
                Tag::BlockQuote(_) | Tag::Paragraph | Tag::Link { .. } | Tag::Strikethrough,
            )
            | Event::End(
                TagEnd::BlockQuote(_) | TagEnd::Paragraph | TagEnd::Link | TagEnd::Strikethrough,
            ) => {}
            _ => return false,
        }
    }
    cited == 1 && shown.strip_suffix(" [1]") == Some(text)
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        let line = text[..at].rsplit('\n').next().unwrap_or_default();
        let after = &text[at + character.len_utf8()..];
        let is_inside_word =
            line.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
        let is_markup = match character {
            '\\' | '*' | '`' | '<' | '~' | '[' | ']' | '&' => true,
            '_' => !is_inside_word,
            '!' => after.is_empty(),
            '#' | '>' | '-' | '+' | '=' | '|' | ':' => line.is_empty(),
            '.' | ')' => !line.is_empty() && line.bytes().all(|byte| byte.is_ascii_digit()),
            _ => false,
        };
        match character {
            '【' | '［' | '(' | '（' if citations::citation_at(text, at).is_some() => {
                escaped.push_str(&format!("&#{};", u32::from(character)));
            }
            _ if is_markup => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// A fence longer than any run of backticks in the code, and at least `shortest` long.
pub fn fence(code: &str, shortest: usize) -> String {
    let runs = code.split(|character| character != '`');
    "`".repeat(runs.map(|run| run.len() + 1).fold(shortest, usize::max))
}

fn code_span(code: &str) -> String {
    let fence = fence(code, 1);
    let is_padded = code.starts_with(['`', ' ']) || code.ends_with(['`', ' ']);
    let padding = if is_padded && !code.trim().is_empty() {
        " "
    } else {
        ""
    };
    format!("{fence}{padding}{code}{padding}{fence}")
}
