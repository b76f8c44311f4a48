//! Files, records and packs on their way from JavaScript into the library.

use super::Inspected;
use crate::{
    base::{
        finding::{Finding, Result},
        json,
    },
    browser::{js, serve::Answer},
    ingest::{self, Document},
    library::{Chunked, FileImport, ImportStatus, Imported, Library, Source, pack::Pack},
};
use js_sys::Array;
use serde_json::Value;
use std::ops::Range;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Blob;

fn unreadable(error: serde_json::Error) -> Finding {
    js::invalid(&error.to_string())
}

pub async fn inspect(
    library: &Library,
    path: &str,
    bytes: &[u8],
    must_convert: bool,
) -> Result<Answer> {
    let known = library.source(path).await?.unwrap_or_default();
    let hash = Some(Source::hash_of(bytes));
    if known.hash == hash && !must_convert {
        return Ok(Answer::of(Inspected::Unchanged));
    }
    Ok(
        match ingest::text::from_plain_file(path, bytes).filter(|_| !must_convert) {
            Some(document) => Answer::of(Inspected::Read(Source {
                hash,
                ..Source::default()
            }))
            .with(json::write(&[document?])),
            None => Answer::of(Inspected::NeedsConverter(Source {
                hash,
                choices: known.choices,
                ..Source::default()
            })),
        },
    )
}

pub async fn add_files(
    library: &Library,
    sources: Vec<(String, Source)>,
    contents: &Array,
) -> Result<Vec<ImportStatus>> {
    let mut files = Vec::new();
    for ((path, source), content) in sources.into_iter().zip(contents.iter()) {
        let documents = js::get(&content, "0").as_string().unwrap_or_default();
        let original = js::get(&content, "1");
        let documents = json::parse::<Vec<Document>>(&documents)
            .map_err(unreadable)?
            .into_iter()
            .map(Chunked::new)
            .collect();
        let original = if original.is_object() {
            Some(js::bytes_of(&original).await?.into())
        } else {
            None
        };
        files.push(FileImport {
            path,
            documents,
            source,
            original,
        });
    }
    library.add_files(&files).await
}

pub async fn read_pack(file: &Blob) -> Result<Pack> {
    let stretch = async |range: Range<u64>| {
        let slice = file
            .slice_with_f64_and_f64(range.start as f64, range.end as f64)
            .map(JsValue::from)
            .unwrap_or_default();
        Ok(js::bytes_of(&slice).await?.into())
    };
    Pack::read(file.size() as u64, stretch).await
}

/// The records of an array in which some are nested too deeply to read. Those become `null`, and are refused.
pub fn one_by_one(array: &JsValue) -> Vec<Value> {
    let parsed = js_sys::JSON::parse(&array.as_string().unwrap_or_default())
        .unwrap_or_else(|_| Array::new().into());
    parsed
        .unchecked_into::<Array>()
        .iter()
        .map(|record| js::read("record", &record).unwrap_or_default())
        .collect()
}

pub async fn add_records(
    library: &Library,
    held: Vec<Result<Chunked, Imported>>,
) -> Result<Answer> {
    let mut documents = Vec::new();
    let mut refusals = Vec::new();
    for (position, record) in held.into_iter().enumerate() {
        match record {
            Ok(document) => documents.push(document),
            Err(refusal) => refusals.push((position, refusal)),
        }
    }
    let statuses = library.add(&documents).await?;
    let added = |(document, status): (Chunked, _)| Imported {
        id: document.info.id,
        status,
        findings: Vec::new(),
    };
    Ok(Answer::of(refusals).with(json::write(
        &documents
            .into_iter()
            .zip(statuses)
            .map(added)
            .collect::<Vec<_>>(),
    )))
}
