//! Markdown with front matter, and MDX.

use super::{Converted, blocks, front_matter, written};
use crate::{
    base::{
        finding::{Code, Result},
        json,
    },
    ingest::{Format, text::to_document},
};

pub fn read(path: &str, text: &str, extension: &str) -> Result<Converted> {
    let mut warnings = Vec::new();
    let (mut fields, body) = match front_matter::split(text) {
        Some((Ok(fields), body)) => (fields, body),
        Some((Err(detail), _)) => {
            let cause = phrase!(
                "Its front matter could not be read ({detail}) and is kept as text.",
                detail = detail
            );
            warnings.push(
                Code::Unreadable
                    .because(cause)
                    .fix(phrase!("Correct it and add the file again.")),
            );
            Default::default()
        }
        None if extension == "txt" => {
            return Ok(Converted::one(
                to_document(path, text, Format::Text)?,
                warnings,
            ));
        }
        None => (Default::default(), text),
    };
    let body = if warnings.is_empty() { body } else { text };
    let mut body = if extension == "mdx" {
        without_code(body)
    } else {
        body.to_owned()
    };
    let name = fields
        .keys()
        .find(|name| name.eq_ignore_ascii_case("title"))
        .cloned();
    let title = name
        .and_then(|name| fields.shift_remove(&name))
        .map(|title| json::plain(&title).into_owned());
    if let Some(description) = fields.get("description").filter(|_| body.trim().is_empty()) {
        body = blocks::lines(&blocks::escaped(&json::plain(description)));
    }
    let mut document = written(path, title, body)?;
    fields.retain(|_, value| !value.is_null());
    document.details.fields = fields;
    Ok(Converted::one(document, warnings))
}

/// MDX without its imports, exports, comments and the tags of its components. Their content stays.
fn without_code(text: &str) -> String {
    let mut out = String::new();
    let mut fence = None;
    let mut rest = text;
    while let Some(line) = rest.split_inclusive('\n').next() {
        let start = line.trim_start();
        let marks = &start[..start.len() - start.trim_start_matches(['`', '~']).len()];
        let length = if fence.is_some() || marks.len() >= 3 {
            fence = match fence {
                Some(open) if marks.starts_with(open) => None,
                open => open.or(Some(marks)),
            };
            out.push_str(line);
            line.len()
        } else if (line.starts_with("import ") || line.starts_with("export "))
            && !is_in_paragraph(&out)
        {
            rest.find("\n\n").map_or(rest.len(), |end| end + 2)
        } else {
            prose(rest, &mut out)
        };
        rest = &rest[length..];
    }
    out
}

fn is_in_paragraph(before: &str) -> bool {
    !before.is_empty() && !before.ends_with("\n\n")
}

/// Copies one line, which a tag or a comment may prolong, and returns how much was read.
fn prose(text: &str, out: &mut String) -> usize {
    let mut at = 0;
    let mut in_code = false;
    while let Some(character) = text[at..].chars().next() {
        let ahead = &text[at..text.floor_char_boundary(at + 1000)];
        let is_tag = ahead
            .strip_prefix('<')
            .is_some_and(|name| name.trim_start_matches('/').starts_with(char::is_uppercase));
        let markup = if in_code {
            None
        } else if ahead.starts_with("{/*") {
            ahead.find("*/}").map(|end| end + 3)
        } else if is_tag {
            tag_length(ahead)
        } else {
            None
        };
        at += markup.unwrap_or(character.len_utf8());
        if markup.is_none() {
            in_code ^= character == '`';
            out.push(character);
        }
        if character == '\n' {
            break;
        }
    }
    at
}

fn tag_length(tag: &str) -> Option<usize> {
    let mut depth = 0;
    let mut quoted = false;
    let end = tag.bytes().position(|byte| {
        quoted ^= byte == b'"';
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        byte == b'>' && depth == 0 && !quoted
    });
    end.map(|end| end + 1)
}
