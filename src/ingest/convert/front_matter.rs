//! YAML and TOML at the top of a Markdown file.

use crate::base::limits::NESTING;
use serde_json::{Map, Value};
use toml::de::{DeTable, DeValue};
use yaml_rust2::{
    parser::{Event, Parser},
    scanner::TScalarStyle,
};

type Fields = Map<String, Value>;

/// The fields, or why they could not be read, and the text after them. `None` if the text just opens with a rule.
pub fn split(text: &str) -> Option<(Result<Fields, String>, &str)> {
    let (fence, rest) = text.trim_start().split_once('\n')?;
    let fence = Some(fence.trim_end()).filter(|fence| matches!(*fence, "---" | "+++"))?;
    let mut end = 0;
    let closing = rest.split_inclusive('\n').find(|line| {
        end += line.len();
        line.trim_end() == fence || (fence == "---" && line.trim_end() == "...")
    })?;
    let source = &rest[..end - closing.len()];
    let fields = if fence == "+++" {
        DeTable::parse(source)
            .map(|table| toml_table(table.get_ref()))
            .map_err(|error| error.message().to_owned())
    } else {
        match yaml(source) {
            Ok(Value::Object(fields)) => Ok(fields),
            Ok(_) if source.trim().is_empty() => Ok(Fields::new()),
            Err(error) if source.lines().next()?.contains(':') => Err(error),
            _ => return None,
        }
    };
    Some((fields, rest[end..].trim_start_matches('\n')))
}

fn toml_table(table: &DeTable) -> Fields {
    table
        .iter()
        .map(|(name, value)| (name.get_ref().to_string(), toml_value(value.get_ref())))
        .collect()
}

fn toml_value(value: &DeValue) -> Value {
    match value {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Integer(number) => scalar(number.to_string()),
        DeValue::Float(number) => scalar(number.to_string()),
        DeValue::Boolean(value) => (*value).into(),
        DeValue::Datetime(date) => date.to_string().into(),
        DeValue::Array(items) => items
            .iter()
            .map(|item| toml_value(item.get_ref()))
            .collect(),
        DeValue::Table(table) => toml_table(table).into(),
    }
}

/// A number only if it would be written the same way again: version 1.10 is not 1.1.
fn scalar(text: String) -> Value {
    match &*text {
        "" | "~" | "null" => Value::Null,
        "true" | "false" => (text == "true").into(),
        _ => match text.parse::<serde_json::Number>() {
            Ok(number) if number.to_string() == text => number.into(),
            _ => text.into(),
        },
    }
}

/// Built from events, since the library's loader recurses and expands aliases without bound.
fn yaml(source: &str) -> Result<Value, String> {
    let mut parser = Parser::new_from_str(source);
    let mut open: Vec<Vec<Value>> = Vec::new();
    let mut anchored = foldhash::HashMap::default();
    loop {
        let value = match parser.next_token().map_err(|error| error.to_string())?.0 {
            Event::Scalar(text, style, anchor, _) => {
                let is_short = text.len() <= 200;
                let value = if style == TScalarStyle::Plain {
                    scalar(text)
                } else {
                    text.into()
                };
                if anchor > 0 && is_short {
                    anchored.insert(anchor, value.clone());
                }
                value
            }
            Event::Alias(anchor) => anchored.get(&anchor).cloned().unwrap_or_default(),
            // The fields are stored inside other JSON, which must stay within the limit as a whole.
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() >= NESTING / 4 => {
                return Err("YAML".into());
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                open.push(Vec::new());
                continue;
            }
            Event::SequenceEnd => open.pop().unwrap_or_default().into(),
            Event::MappingEnd => {
                let mut items = open.pop().unwrap_or_default().into_iter();
                std::iter::from_fn(|| {
                    Some((
                        crate::base::json::plain(&items.next()?).into_owned(),
                        items.next()?,
                    ))
                })
                .collect()
            }
            Event::StreamEnd => return Ok(Value::Null),
            _ => continue,
        };
        match open.last_mut() {
            Some(items) => items.push(value),
            None => return Ok(value),
        }
    }
}
