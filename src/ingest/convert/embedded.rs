//! What Markdown embeds that is not its text: pictures as data, and the HTML whose tags change what a value means.

use super::{
    blocks::{self, escaped},
    html,
};
use crate::text::{markdown_options, markup::tag_name};
use pulldown_cmark::{Event, Parser, Tag};
use std::ops::Range;

/// Shorter data is an example.
const SHORTEST_PICTURE: usize = 64;
const LONGEST_ELEMENT: usize = 20_000;

pub fn mended(markdown: &str) -> String {
    let text = without_pictures(markdown);
    if !text.contains('<') {
        return text;
    }
    let mut out = String::with_capacity(text.len());
    let mut copied = 0;
    for (event, range) in Parser::new_ext(&text, markdown_options()).into_offset_iter() {
        let rewritten = match event {
            _ if range.start < copied => None,
            Event::InlineHtml(tag) => element(&text, range.start, tag_name(&tag)),
            Event::Start(Tag::HtmlBlock) => block(&text, range),
            _ => None,
        };
        if let Some((range, replacement)) = rewritten {
            out.extend([&text[copied..range.start], &replacement]);
            copied = range.end;
        }
    }
    out + &text[copied..]
}

/// An element inside a line, with what it is rewritten as.
fn element(text: &str, start: usize, name: &str) -> Option<(Range<usize>, String)> {
    if !matches!(name, "sup" | "sub" | "s" | "del" | "strike" | "math")
        || text[start..].starts_with("</")
    {
        return None;
    }
    let ahead = &text[start..text.floor_char_boundary(start + LONGEST_ELEMENT)];
    let close = format!("</{name}>");
    let end = start + ahead.find(&close)? + close.len();
    let source = &text[start..end];
    // Markdown inside it would be lost.
    if source.contains("\n\n") || source.contains("](") {
        return None;
    }
    let before = &text[text.floor_char_boundary(start.saturating_sub(12))..start];
    let mut written = escaped(&html::marked_after(before, source)?);
    // Inside a word, an underscore is no markup.
    if written.starts_with("\\_")
        && written[2..].starts_with(char::is_alphanumeric)
        && before.ends_with(char::is_alphanumeric)
    {
        written.remove(0);
    }
    let is_open_ended = written.ends_with(|last: char| last.is_ascii_alphanumeric() || last == '~');
    if is_open_ended && text[end..].starts_with(char::is_alphanumeric) {
        written.push(' ');
    }
    if written.starts_with(|first: char| first.is_ascii_digit() || first == '~')
        && before.ends_with(char::is_alphanumeric)
    {
        written.insert(0, ' ');
    }
    Some((start..end, written))
}

/// A block of HTML that is whole by itself and would be misread without its tags.
fn block(text: &str, range: Range<usize>) -> Option<(Range<usize>, String)> {
    let source = &text[range.clone()];
    let count = |tag| source.matches(tag).count();
    let is_whole =
        count("<table") == count("</table") && (count("<td") == 0 || count("<table") > 0);
    let is_unindented = range.start == 0 || text[..range.start].ends_with('\n');
    let has_meaning = ["<table", "<sup", "<sub", "<del", "<s>", "<math"]
        .iter()
        .any(|tag| source.contains(tag));
    if !is_whole || !is_unindented || !has_meaning {
        return None;
    }
    let mut written = String::new();
    blocks::write(&html::fragment(source).ok()?, &mut written);
    Some((range, written))
}

/// Each long `data:` address becomes `#`.
pub fn without_pictures(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once(";base64,") {
        let is_data = |next: char| next.is_ascii_alphanumeric() || "+/=%".contains(next);
        let mut length = after.len() - after.trim_start_matches(is_data).len();
        // Some programs break the data into lines.
        while length >= SHORTEST_PICTURE
            && let Some(next) = after[length..].strip_prefix('\n')
        {
            let more = next.len() - next.trim_start_matches(is_data).len();
            let is_last = next[more..].starts_with([')', '"', '>']);
            if more == 0
                || !(is_last || (more >= SHORTEST_PICTURE && next[more..].starts_with('\n')))
            {
                break;
            }
            length += 1 + more;
        }
        match before
            .rfind("data:")
            .filter(|at| length >= SHORTEST_PICTURE && before.len() - at < 100)
        {
            Some(start) => out.extend([&before[..start], "#"]),
            None => out.extend([before, ";base64,", &after[..length]]),
        }
        rest = &after[length..];
    }
    out + rest
}
