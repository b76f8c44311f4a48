//! MDX without its imports, exports, comments and the tags of its components. What the components show stays.

use super::blocks::escaped;
use foldhash::HashMap;

/// Attributes that name what follows.
const TITLES: [&str; 7] = [
    "title", "label", "heading", "header", "summary", "question", "name",
];
/// Attributes that only say how a component looks or behaves. Any other may be shown, and is kept.
#[rustfmt::skip]
const UNSEEN: [&str; 24] = [
    "id", "key", "ref", "class", "className", "style", "src", "img", "icon", "iconType", "color", "size", "variant", "width",
    "height", "cols", "align", "groupId", "defaultValue", "queryString", "language", "lang", "slot", "target",
];

pub fn without_code(text: &str) -> String {
    let mut out = String::new();
    let mut fence = None;
    let constants = constants(text);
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
            prose(rest, &constants, &mut out)
        };
        rest = &rest[length..];
    }
    out
}

/// The short strings and numbers that the file exports, which `{name}` shows.
fn constants(text: &str) -> HashMap<&str, &str> {
    let definitions = text
        .lines()
        .filter_map(|line| line.strip_prefix("export const ")?.split_once('='));
    let values = definitions.map(|(name, value)| (name.trim(), value.trim().trim_end_matches(';')));
    let is_literal = |value: &str| {
        value.len() < 200
            && value.starts_with(|first: char| first.is_ascii_digit() || "\"'".contains(first))
    };
    values
        .filter(|(_, value)| is_literal(value))
        .map(|(name, value)| (name, value.trim_matches(['"', '\''])))
        .collect()
}

fn is_in_paragraph(before: &str) -> bool {
    !before.is_empty() && !before.ends_with("\n\n")
}

/// Copies one line, which a tag or a comment may prolong, and returns how much was read.
fn prose(text: &str, constants: &HashMap<&str, &str>, out: &mut String) -> usize {
    let mut at = 0;
    let mut in_code = false;
    while let Some(character) = text[at..].chars().next() {
        let ahead = &text[at..text.floor_char_boundary(at + 4000)];
        let is_tag = ahead
            .strip_prefix('<')
            .is_some_and(|name| name.trim_start_matches('/').starts_with(char::is_uppercase));
        let markup = if in_code {
            None
        } else if ahead.starts_with("{/*") {
            ahead.find("*/}").map(|end| end + 3)
        } else if let Some((name, _)) = ahead
            .strip_prefix('{')
            .and_then(|rest| rest.split_once('}'))
            && let Some(value) = constants.get(name.trim())
        {
            out.push_str(&escaped(value));
            Some(name.len() + 2)
        } else if is_tag {
            tag_length(ahead)
        } else {
            None
        };
        if let Some(length) = markup.filter(|_| is_tag) {
            let shown = shown(&ahead[..length]);
            let is_alone = out.trim_end_matches(' ').ends_with('\n') || out.is_empty();
            match is_alone {
                _ if shown.is_empty() => {}
                // It is no part of a paragraph before it, and indented it would be code.
                true => {
                    out.truncate(out.trim_end_matches(' ').len());
                    out.extend(["\n", &shown, "  "]);
                }
                false => out.extend([" ", &shown, " "]),
            }
        }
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

/// What a tag's attributes show, as Markdown.
fn shown(tag: &str) -> String {
    let attributes = attributes(tag);
    let has_title = attributes.iter().any(|(name, _)| TITLES.contains(name));
    let mut titles = Vec::new();
    let mut others = Vec::new();
    for (name, value) in attributes {
        match name {
            _ if UNSEEN.contains(&name) || name.contains([':', '-']) => {}
            _ if TITLES.contains(&name) => titles.push(format!("**{}**", escaped(value.trim()))),
            // A tab shows its value if it has no label.
            "value" if tag.starts_with("<Tab") && has_title => {}
            "href" | "to" | "url" if !super::inline::is_full_address(value) => {}
            "required" | "deprecated" | "optional" if value.is_empty() => {
                others.push(name.to_owned())
            }
            _ if value.is_empty() => {}
            "values" if tag.starts_with("<Tabs") => {}
            _ if value.starts_with(['[', '{']) => others.push(escaped(&format!(
                "{name}: {}",
                super::blocks::one_line(value)
            ))),
            _ => others.push(escaped(&format!("{name}: {value}"))),
        }
    }
    titles.retain(|title| title != "****");
    titles.push(others.join(", "));
    titles.join(" ").trim().to_owned()
}

/// The attributes whose values are strings, numbers, lists or objects. A flag has an empty value.
fn attributes(tag: &str) -> Vec<(&str, &str)> {
    let mut attributes = Vec::new();
    let mut rest = tag
        .trim_start_matches(|next: char| !next.is_whitespace())
        .trim_start();
    while let Some(end) = rest
        .find(|next: char| next.is_whitespace() || "=/>".contains(next))
        .filter(|&end| end > 0)
    {
        let (name, after) = rest.split_at(end);
        let value = after
            .strip_prefix('=')
            .map_or("", |value| &value[..value_length(value)]);
        rest = after[value.len() + usize::from(after.starts_with('='))..].trim_start();
        let inner = value
            .strip_prefix('{')
            .and_then(|inner| inner.strip_suffix('}'))
            .unwrap_or(value)
            .trim();
        let string = ['"', '\'', '`']
            .into_iter()
            .find_map(|quote| inner.strip_prefix(quote)?.strip_suffix(quote));
        let literal = string.or(Some(inner).filter(|inner| {
            inner.is_empty() || inner.starts_with(['[', '{']) || inner.parse::<f64>().is_ok()
        }));
        attributes.extend(literal.map(|literal| (name, literal)));
    }
    attributes
}

/// The length of a string or of an expression in braces.
fn value_length(value: &str) -> usize {
    let mut depth = 0;
    let end = match value.chars().next() {
        Some(quote @ ('"' | '\'')) => value[1..].find(quote).map(|end| end + 1),
        _ => value.bytes().position(|byte| {
            depth += i32::from(byte == b'{') - i32::from(byte == b'}');
            depth <= 0
        }),
    };
    end.map_or(value.len(), |end| value.ceil_char_boundary(end + 1))
}
