//! JSON as browsers and servers really write it.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::borrow::Cow;

/// Parses JSON. Half of a surrogate pair, which JavaScript allows and Rust does not, becomes U+FFFD.
pub fn parse<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_str(&without_lone_surrogates(text))
}

/// Writes JSON. Every type of ours has string keys, which is all that could make this fail.
pub fn write<T: Serialize + ?Sized>(value: &T) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

pub fn pretty(value: &Value) -> String {
    format!("{value:#}")
}

/// A value as a person would write it: no quotes or braces.
pub fn plain(value: &Value) -> Cow<'_, str> {
    let join = |parts: Vec<Cow<str>>| {
        parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("; ")
    };
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        Value::Array(items) => join(items.iter().map(plain).collect()).into(),
        Value::Object(map) => join(
            map.iter()
                .map(|(key, value)| format!("{key}: {}", plain(value)).into())
                .collect(),
        )
        .into(),
        other => other.to_string().into(),
    }
}

fn without_lone_surrogates(text: &str) -> Cow<'_, str> {
    let unit_at =
        |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut mended = Cow::Borrowed(text);
    let mut at = 0;
    while let Some(offset) = text.get(at..).and_then(|rest| rest.find('\\')) {
        at += offset;
        at += match unit_at(at) {
            Some(0xD800..=0xDBFF) if matches!(unit_at(at + 6), Some(0xDC00..=0xDFFF)) => 12,
            Some(0xD800..=0xDFFF) => {
                mended.to_mut().replace_range(at..at + 6, "\\ufffd");
                6
            }
            _ => 2,
        };
    }
    mended
}

pub(crate) fn is_deeper(value: &Value, levels: usize) -> bool {
    let deeper = |inner| levels == 0 || is_deeper(inner, levels - 1);
    match value {
        Value::Array(items) => items.iter().any(deeper),
        Value::Object(members) => members.values().any(deeper),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let text: String = parse(r#""\ud83d \ud83d\ude00 \\ud83d \ude00""#).unwrap();
        assert_eq!(text, "\u{fffd} 😀 \\ud83d \u{fffd}");
    }
}
