//! A document, whatever it was made from.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::ops::{Range, RangeInclusive};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Document {
    pub id: String,
    pub title: String,
    pub url: Option<String>,
    pub text: String,
    pub format: Format,
    /// Where each page or slide starts in `text`, and its number.
    pub pages: Vec<(usize, u32)>,
    /// Parts of `text` that are shown but not searched, in order.
    pub unsearchable: Vec<Span>,
    pub details: Details,
}

/// Libraries store this by position, so adding to it or reordering it is a change of format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    Markdown,
    Text,
}

/// A byte range of a text and the field that it came from. Markup has an empty field name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub field: String,
    pub range: Range<usize>,
}

/// What is kept about a document besides its text. It is stored as JSON, so it can gain members.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    /// Front matter, or a record's other fields.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub fields: Map<String, Value>,
    /// For a record: where each searchable field stands in the text. Its remaining fields are only stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<Vec<Span>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub title_unsearchable: bool,
    /// What its owner has its scores multiplied by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<f32>,
    /// Whether it is mostly links to other pages, as a table of contents or an index is.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_contents: bool,
    /// Those of its pages that are such a list, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contents_pages: Vec<u32>,
    /// The pages whose text was recognised in a picture (OCR), in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub recognised_pages: Vec<u32>,
    /// Other titles that it is found by.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub synonyms: Vec<String>,
    /// Its section, version and language, and whatever else visitors may filter by, each with its value.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub facets: Vec<(String, String)>,
}

impl Details {
    pub const WEIGHTS: RangeInclusive<f32> = 0.01..=100.0;

    pub fn facet(&self, name: &str) -> Option<&str> {
        let found = self.facets.iter().find(|(known, _)| known == name);
        found.map(|(_, value)| value.as_str())
    }

    /// Replaces any value that it had. An empty one only removes that.
    pub fn set_facet(&mut self, name: &str, value: &str) {
        self.facets.retain(|(known, _)| known != name);
        if !value.trim().is_empty() {
            // Both must fit in one key of the index.
            let cut = |text: &str, bytes| text[..text.floor_char_boundary(bytes)].to_owned();
            self.facets.push((cut(name, 60), cut(value.trim(), 160)));
        }
    }

    /// The fields that can be neither found in the text nor searched.
    pub fn stored_only(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.fields.iter().filter(|(name, _)| {
            self.record
                .as_ref()
                .is_some_and(|spans| spans.iter().all(|span| span.field != **name))
        })
    }
}

/// How to read a file of records. Other files ignore it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    /// The column that names each record, which then becomes a document of its own.
    pub key: Option<String>,
    /// The columns that are shown but not searched.
    pub stored_only: Vec<String>,
}
