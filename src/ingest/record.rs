//! Records from the JavaScript API, read according to the workspace's declared fields.

use super::{Details, Document, Span};
use crate::base::{
    finding::{Code, Result},
    json,
    phrase::quoted,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// It must still be readable inside a hit, inside a run's log.
const DEEPEST: usize = crate::base::limits::NESTING - 16;
/// A value up to this many bytes can be filtered on.
pub const SHORT_VALUE: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub name: String,
    #[serde(default)]
    pub key: bool,
    #[serde(default)]
    pub searchable: bool,
}

pub fn default_fields() -> Vec<Field> {
    let field = |name: &str, key| Field {
        name: name.into(),
        key,
        searchable: !key,
    };
    vec![
        field("id", true),
        field("title", false),
        field("text", false),
    ]
}

fn key_name(fields: &[Field]) -> &str {
    fields
        .iter()
        .find(|field| field.key)
        .map_or("id", |field| &field.name)
}

/// The record's key, or an empty string if it has none.
pub fn key_of(record: &Value, fields: &[Field]) -> String {
    match &record[key_name(fields)] {
        Value::String(key) => key.clone(),
        Value::Number(key) => key.to_string(),
        _ => String::new(),
    }
}

pub fn to_document(record: Value, fields: &[Field]) -> Result<Document> {
    if json::is_deeper(&record, DEEPEST) {
        return Err(Code::LimitExceeded
            .because(phrase!(
                "The record is nested more than {limit} levels deep.",
                limit = DEEPEST
            ))
            .fix(phrase!("Flatten it, or give the deep part as text.")));
    }
    let id = key_of(&record, fields);
    let Value::Object(record) = record else {
        return Err(Code::InvalidInput
            .because(phrase!("A document must be an object."))
            .fix(phrase!("Give it an id and a text.")));
    };
    if id.trim().is_empty() {
        let key = key_name(fields);
        let found = quoted(record.keys());
        return Err(Code::FieldMismatch
            .because(phrase!(
                "The record has no key in the field “{key}”. Its fields are {found}.",
                key = key,
                found = found
            ))
            .fix(phrase!(
                "Give it that field, or declare another field as the key."
            )));
    }
    let searchable = || {
        fields
            .iter()
            .filter(|field| field.searchable)
            .map(|field| &field.name)
    };
    if searchable()
        .filter_map(|name| record.get(name))
        .all(|value| json::plain(value).trim().is_empty())
    {
        return Err(Code::FieldMismatch
            .because(phrase!(
                "The record has no text in a searchable field ({searchable}). Its fields are {found}.",
                searchable = quoted(searchable()),
                found = quoted(record.keys())
            ))
            .fix(phrase!("Rename the field that holds the text, or declare it searchable.")));
    }
    Ok(lay_out(id, record, fields))
}

/// The same record under other declared fields. It keeps its id, and is kept even if nothing in it is searchable.
pub fn redeclare(document: &Document, fields: &[Field]) -> Option<Document> {
    let mut record = document.details.fields.clone();
    for span in document.details.record.as_ref()? {
        record
            .entry(&span.field)
            .or_insert_with(|| document.text.get(span.range.clone()).into());
    }
    if !document.title.is_empty() {
        record.insert("title".into(), document.title.as_str().into());
    }
    record.extend(
        document
            .url
            .as_deref()
            .map(|url| ("url".into(), url.into())),
    );
    record
        .entry("id")
        .or_insert_with(|| document.id.as_str().into());
    Some(lay_out(document.id.clone(), record, fields))
}

/// Writes the searchable fields into the text: `text` as it is, the others under their names.
fn lay_out(id: String, mut record: Map<String, Value>, fields: &[Field]) -> Document {
    let title = record
        .shift_remove("title")
        .map(|title| json::plain(&title).into_owned())
        .unwrap_or_default();
    let mut text = String::new();
    let mut spans = Vec::new();
    for name in fields
        .iter()
        .filter(|field| field.searchable)
        .map(|field| &field.name)
    {
        let Some(value) = record.get(name) else {
            continue;
        };
        let written = json::plain(value);
        if written.trim().is_empty() {
            continue;
        }
        if !text.is_empty() {
            text.push_str("\n\n");
        }
        if name != "text" {
            text.extend([name, ": "]);
        }
        spans.push(Span {
            field: name.clone(),
            range: text.len()..text.len() + written.len(),
        });
        text.push_str(&written);
        if value.is_string() && (name == "text" || written.len() > SHORT_VALUE) {
            record.shift_remove(name);
        }
    }
    let title_unsearchable = !fields
        .iter()
        .any(|field| field.searchable && field.name == "title");
    if text.is_empty() && !title_unsearchable {
        text.clone_from(&title);
    }
    let url = record.get("url").and_then(Value::as_str).map(str::to_owned);
    record.retain(|name, value| !(name == "url" && url.is_some() || name == "id" && *value == *id));
    let details = Details {
        fields: record,
        record: Some(spans),
        title_unsearchable,
        ..Details::default()
    };
    Document {
        id,
        title,
        url,
        text,
        details,
        ..Document::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_record_with_the_wrong_field_name_is_refused_with_its_keys() {
        let refusal =
            to_document(json!({"id": "a", "content": "Tides"}), &default_fields()).unwrap_err();
        assert_eq!(refusal.code, Code::FieldMismatch);
        assert!(refusal.to_string().contains("“content”"));
    }

    #[test]
    fn declaring_fields_again_loses_nothing() {
        let record = json!({"id": "a", "title": "T", "text": "Body", "url": "/a", "notes": "n".repeat(300), "price": 4});
        let first = to_document(record, &default_fields()).unwrap();
        let notes_only = [Field {
            name: "notes".into(),
            key: false,
            searchable: true,
        }];
        let second = redeclare(&first, &notes_only).unwrap();
        assert!(second.text.starts_with("notes: nnn"));
        assert_eq!(second.details.fields["text"], "Body");
        assert_eq!(redeclare(&second, &default_fields()).unwrap(), first);
    }
}
