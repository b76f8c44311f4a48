//! Passages as records of an index, and back. An index that Limpid did not fill has one passage to a record.

use super::{Kind, Remote};
use crate::{base::json, http::encode, ingest::Format, search::Passage};
use serde_json::{Value, json};

/// A stored field that holds the rest of a pushed passage, as JSON text.
pub const DETAILS: &str = "limpid_passage";
/// Searchable, since a passage's text does not repeat the headings above it.
pub const HEADINGS: &str = "limpid_headings";
pub const DOCUMENT: &str = "limpid_document";

/// The value of a field, whose name may be a path into objects.
pub fn field<'a>(record: &'a Value, name: &str) -> &'a Value {
    record.get(name).unwrap_or_else(|| {
        name.split(['.', '/'])
            .fold(record, |value, step| &value[step])
    })
}

impl Remote {
    /// Azure allows only letters, digits, `_`, `-` and `=` in a key.
    pub(super) fn key_of(&self, id: &str) -> String {
        if self.index.kind == Kind::Azure {
            encode::base64(id).replace('+', "-").replace('/', "_")
        } else {
            id.to_owned()
        }
    }

    pub(super) fn record(&self, passage: &Passage, vector: Option<&[f32]>) -> Value {
        let fields = &self.index.fields;
        let details = json::write(&Passage {
            text: String::new(),
            ..passage.clone()
        });
        let mut record = json!({DETAILS: details, HEADINGS: passage.headings.join("\n"), DOCUMENT: passage.document_id});
        record[&fields.key] = self.key_of(&passage.id).into();
        record[&fields.text] = passage.text.as_str().into();
        if !fields.title.is_empty() {
            record[&fields.title] = passage.title.as_str().into();
        }
        if let Some(url) = &fields.url {
            record[url] = passage.url.clone().unwrap_or_default().into();
        }
        if let Some(vector) = vector {
            record[fields.pushed_vector()] = numbers(vector);
        }
        record
    }

    pub(super) fn passage(&self, record: &Value) -> Passage {
        let fields = &self.index.fields;
        let plain = |name: &str| json::plain(field(record, name)).into_owned();
        let text = plain(&fields.text);
        if let Some(pushed) = record[DETAILS]
            .as_str()
            .and_then(|details| json::parse::<Passage>(details).ok())
        {
            return Passage { text, ..pushed };
        }
        // Without any key, passages must still be told apart.
        let by_content = || format!("{:08x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()) as u32);
        let key = [plain(&fields.key), plain("_id")]
            .into_iter()
            .find(|key| !key.is_empty())
            .unwrap_or_else(by_content);
        let is_mapped = |name: &str| {
            [&fields.key, &fields.title, &fields.text]
                .into_iter()
                .chain(&fields.url)
                .any(|own| own == name)
        };
        let is_small = |value: &Value| match value {
            Value::Array(items) => items.len() <= 20,
            Value::String(text) => text.len() <= 500,
            other => other.is_number() || other.is_boolean(),
        };
        let others = record.as_object().into_iter().flatten();
        let others = others.filter(|(name, value)| {
            !is_mapped(name) && !name.starts_with(['@', '_']) && is_small(value)
        });
        Passage {
            id: format!("{key}#0"),
            document_id: key,
            title: plain(&fields.title),
            text,
            format: Format::Text,
            url: fields
                .url
                .as_deref()
                .map(plain)
                .filter(|url| !url.is_empty()),
            fields: others
                .map(|(name, value)| (name.clone(), value.clone()))
                .collect(),
            ..Passage::default()
        }
    }
}

/// Rounded, because a widened `f32` is written with seventeen digits.
pub fn numbers(vector: &[f32]) -> Value {
    vector
        .iter()
        .map(|&number| (f64::from(number) * 1e7).round() / 1e7)
        .collect()
}
