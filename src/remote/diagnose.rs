//! The probes that tell an empty index from a wrong field name and from a field that is not searchable.

use super::{Kind, Remote, azure, elastic, milvus, record::field};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        json,
        phrase::{quoted, shortened},
    },
    text::script::Script,
};
use serde_json::Value;

const MOST_FIELDS_NAMED: usize = 20;

/// What a service tells about an index. A key that may only search learns less.
#[derive(Clone, Default)]
pub struct Shape {
    pub count: Option<u64>,
    /// Empty if the service would not say.
    pub fields: Vec<Declared>,
    /// A few records.
    pub sample: Vec<Value>,
}

#[derive(Clone)]
pub struct Declared {
    pub name: String,
    /// Whether single words can be found in it.
    pub searchable: bool,
    /// In Milvus, the field that holds its BM25 vectors.
    pub sparse: Option<String>,
}

/// The state of an index. A healthy one has no findings.
#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    pub records: Option<u64>,
    /// The names to choose from when mapping fields.
    pub fields: Vec<String>,
    pub findings: Vec<Finding>,
}

impl Shape {
    fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = self.fields.iter().map(|field| field.name.clone()).collect();
        for name in self
            .sample
            .iter()
            .filter_map(Value::as_object)
            .flat_map(|record| record.keys())
            .take(1000)
        {
            if !names.contains(name) {
                names.push(name.clone());
            }
        }
        names.retain(|name| !name.starts_with(['_', '@']) && !name.starts_with("limpid_"));
        names
    }

    fn declared(&self, name: &str) -> Option<&Declared> {
        self.fields.iter().find(|field| field.name == name)
    }

    fn is_returned(&self, name: &str) -> bool {
        let has = |record: &Value| record.get(name).is_some() || !field(record, name).is_null();
        self.sample.iter().any(has)
    }
}

impl Remote {
    /// An error means that the index could not be looked at: it is unreachable, absent, or the key is refused.
    pub async fn probe(&self) -> Result<Probe> {
        let shape = match self.index.kind {
            Kind::Azure => azure::shape(self).await?,
            Kind::Milvus => milvus::shape(self).await?,
            _ => elastic::shape(self).await?,
        };
        let probe = Probe {
            records: shape.count,
            fields: shape.names(),
            findings: self.judge(&shape),
        };
        self.shape.replace(Some(shape));
        Ok(probe)
    }

    /// What is wrong with the index. It is asked again unless it was healthy last time and the search went well.
    pub(super) async fn faults(&self, is_suspect: bool) -> Vec<Finding> {
        let was_healthy = self
            .shape
            .borrow()
            .as_ref()
            .is_some_and(|shape| self.judge(shape).is_empty());
        if was_healthy && !is_suspect {
            return Vec::new();
        }
        match self.probe().await {
            // A count can lag behind, and hits prove that the index is not empty.
            Ok(probe) => probe
                .findings
                .into_iter()
                .filter(|fault| is_suspect || fault.code != Code::IndexEmpty)
                .collect(),
            Err(failure) => is_suspect.then_some(failure).into_iter().collect(),
        }
    }

    fn judge(&self, shape: &Shape) -> Vec<Finding> {
        let index = &self.index.index;
        let fields = &self.index.fields;
        let mut faults = Vec::new();
        if shape.count == Some(0) {
            let empty = Code::IndexEmpty.because(phrase!(
                "The index “{index}” exists, but has no documents.",
                index = index
            ));
            faults.push(empty.fix(phrase!(
                "Upload documents with limpid push, or run the indexer that fills it."
            )));
        }
        if shape.fields.is_empty() && shape.sample.is_empty() {
            return faults;
        }
        let mapped = [&fields.text, &fields.title, &fields.key]
            .into_iter()
            .chain(&fields.url)
            .chain(&fields.vector);
        for name in mapped.filter(|name| !name.is_empty() && *name != "_id") {
            let declared = shape.declared(name);
            let is_vector = fields.vector.as_ref() == Some(name);
            // Milvus searches the words of one field only.
            let is_searched =
                *name == fields.text || (*name == fields.title && self.index.kind != Kind::Milvus);
            if declared.is_none() && !shape.is_returned(name) {
                // Vectors are left out of records, so only a declaration can show that one is missing.
                if !is_vector || !shape.fields.is_empty() {
                    faults.push(self.no_field(name, &shape.names()));
                }
            } else if is_searched
                && !shape.fields.is_empty()
                && !declared.is_some_and(|field| field.searchable)
            {
                faults.push(self.not_searchable(name));
            } else if *name == fields.text
                && !shape.sample.is_empty()
                && shape
                    .sample
                    .iter()
                    .all(|record| json::plain(field(record, name)).is_empty())
            {
                faults.push(self.no_text());
            }
        }
        faults
    }

    pub(super) fn no_field(&self, name: &str, names: &[String]) -> Finding {
        let absent = phrase!(
            "The index “{index}” has no field named “{field}”.",
            index = self.index.index,
            field = name
        );
        Code::FieldMismatch
            .because(absent)
            .about_field(name, None)
            .fix(match names {
                [] => phrase!("Correct the field’s name in Settings."),
                _ => phrase!(
                    "Choose one of its fields in Settings: {names}",
                    names = quoted(names.iter().take(MOST_FIELDS_NAMED))
                ),
            })
    }

    pub(super) fn no_text(&self) -> Finding {
        Code::FieldMismatch
            .because(phrase!(
                "The records come back with nothing in the field “{field}”.",
                field = self.index.fields.text
            ))
            .fix(phrase!("Choose the field that holds the text in Settings, and check that it is retrievable."))
    }

    pub(super) fn not_searchable(&self, name: &str) -> Finding {
        let stored = phrase!(
            "The field “{field}” of the index is stored, but its words are not searchable.",
            field = name
        );
        Code::FieldNotSearchable.because(stored).about_field(name, None).fix(match self.index.kind {
            Kind::Azure => phrase!("Mark it searchable. Azure needs the index to be built again for that."),
            Kind::Milvus => {
                phrase!("Create the collection again with enable_analyzer on that field and a BM25 function over it.")
            }
            _ => phrase!("Map it as the type “text” with indexing on, and reindex."),
        })
    }

    /// A guess from a few records, for a query that matched nothing.
    pub(super) fn other_script(&self, query: &str) -> Option<Finding> {
        let script = Script::dominant(
            &query
                .split_whitespace()
                .filter(|word| !word.contains(char::is_numeric))
                .collect::<String>(),
        )?;
        let passages: Vec<_> = self
            .shape
            .borrow()
            .as_ref()?
            .sample
            .iter()
            .map(|record| self.passage(record))
            .collect();
        if passages.iter().any(|passage| {
            passage
                .text
                .chars()
                .any(|character| Script::of(character) == Some(script))
        }) {
            return None;
        }
        let example = shortened(
            &passages
                .iter()
                .find(|passage| Script::dominant(&passage.text).is_some())?
                .text,
            60,
        );
        let guess = phrase!(
            "Nothing matches. The index may be in another language than the query: one record begins “{example}”.",
            example = example
        );
        Some(
            Code::LanguageMismatch
                .because(guess)
                .fix(phrase!("Search in the documents’ language.")),
        )
    }
}
