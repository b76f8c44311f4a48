//! JSON as models write it: in a fence, amid prose, with a stray comma or the wrong quotation marks.

use crate::{base::json, text::citations};
use serde_json::Value;

/// Prose has brackets too, but not this many before the JSON.
const MOST_SPANS: usize = 200;

/// The JSON value that a reply gives. The value itself must be well formed.
pub fn exact(text: &str) -> serde_json::Result<Value> {
    let fenced = text
        .split("```")
        .nth(1)
        .map(|code| code.strip_prefix("json").unwrap_or(code));
    json::parse(text).or_else(|error| match fenced.map(json::parse) {
        Some(Ok(value)) => Ok(value),
        _ => spans(text)
            .first()
            .map_or(Err(error), |span| json::parse(span)),
    })
}

/// Every object and list that can be made out in a reply, the longest first.
pub fn values(text: &str) -> Vec<Value> {
    spans(text)
        .into_iter()
        .filter_map(|span| {
            json::parse(span)
                .or_else(|_| json::parse(&mended(span)))
                .ok()
        })
        .collect()
}

/// The first of `names` that an object has, whatever its case.
pub fn member<'a>(object: &'a Value, names: &str) -> Option<&'a Value> {
    let members = object.as_object()?;
    let named = |name: &str| {
        members
            .iter()
            .find(|(key, value)| key.eq_ignore_ascii_case(name) && !value.is_null())
    };
    names.split(' ').find_map(named).map(|(_, value)| value)
}

pub fn text<'a>(object: &'a Value, names: &str) -> Option<&'a str> {
    names.split(' ').find_map(|name| {
        member(object, name)?
            .as_str()
            .map(str::trim)
            .filter(|text| !text.is_empty())
    })
}

/// The list that a value is, or that it holds under one of `names`, perhaps one level down.
pub fn list<'a>(value: &'a Value, names: &str) -> Option<&'a [Value]> {
    let inner = member(value, names).unwrap_or(value);
    member(inner, names)
        .unwrap_or(inner)
        .as_array()
        .map(Vec::as_slice)
}

/// The outermost bracketed stretches that are not citations, the longest first.
fn spans(text: &str) -> Vec<&str> {
    let mut spans = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    let mut in_string = false;
    let mut is_escaped = false;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' if in_string => is_escaped = true,
            b'"' if depth > 0 => in_string = !in_string,
            b'{' | b'[' if !in_string => {
                (start, depth) = (if depth == 0 { at } else { start }, depth + 1)
            }
            b'}' | b']' if !in_string && depth > 0 => {
                depth -= 1;
                let span = &text[start..=at];
                let is_citation = || {
                    span.len() < 64
                        && citations::find(span)
                            .iter()
                            .any(|(range, _)| range.start == 0)
                };
                if depth == 0 && spans.len() < MOST_SPANS && !is_citation() {
                    spans.insert(
                        spans.partition_point(|known: &&str| known.len() > span.len()),
                        span,
                    );
                }
            }
            _ => {}
        }
    }
    spans
}

/// Rewrites what Python and JavaScript allow as JSON.
fn mended(span: &str) -> String {
    let mut json = String::new();
    let mut rest = span.chars().peekable();
    while let Some(character) = rest.next() {
        match character {
            '"' | '\'' | '“' => {
                let close = if character == '“' { '”' } else { character };
                json.push('"');
                while let Some(inner) = rest.next().filter(|&inner| inner != close) {
                    match inner {
                        '\\' if rest.peek() == Some(&'\'') => json.extend(rest.next()),
                        '\\' => json.extend([inner].into_iter().chain(rest.next())),
                        '"' => json.push_str("\\\""),
                        _ => json.push(if inner.is_control() { ' ' } else { inner }),
                    }
                }
                json.push('"');
            }
            '/' if rest.peek() == Some(&'/') => {
                while rest.next_if(|&next| next != '\n').is_some() {}
            }
            '}' | ']' => {
                json.truncate(json.trim_end().trim_end_matches(',').len());
                json.push(character);
            }
            '，' => json.push(','),
            '：' => json.push(':'),
            _ if character.is_alphabetic()
                && !json.ends_with(|last: char| last.is_ascii_digit()) =>
            {
                let mut word = String::from(character);
                word.extend(std::iter::from_fn(|| {
                    rest.next_if(|&next| next.is_alphanumeric() || next == '_')
                }));
                match word.as_str() {
                    "true" | "True" | "false" | "False" | "null" => {
                        json.push_str(&word.to_ascii_lowercase())
                    }
                    "None" => json.push_str("null"),
                    _ => json.extend(["\"", &word, "\""]),
                }
            }
            _ => json.push(character),
        }
    }
    json
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn reads_what_other_languages_allow() {
        let text = "See [1]. {steps: ['it\\'s \"x\"', 1e3,], // why\n “ok”：True,} Done.";
        assert_eq!(
            values(text),
            [json!({"steps": ["it's \"x\"", 1e3], "ok": true})]
        );
    }

    #[test]
    fn a_part_of_a_broken_value_is_not_the_value() {
        assert!(exact(r#"{"a": {"b": 1}, "c": "#).is_err());
        assert!(exact("Oslo [1].").is_err());
        assert_eq!(exact("Here:\n```json\n[1]\n```").unwrap(), json!([1]));
    }
}
