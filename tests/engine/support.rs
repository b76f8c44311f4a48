use futures::executor::block_on;
use limpid::{
    base::store::MemoryStore,
    ingest::{Document, record},
    library::{Chunked, Library},
    search::{SearchRequest, SearchResults},
};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use std::{path::PathBuf, rc::Rc};

/// The same cases on every run, unless `./dev fuzz` asks for many more from another seed.
pub fn seeded(cases: u32) -> Config {
    let (seed, times) =
        std::env::var("LIMPID_FUZZ_SEED").map_or((20, 1), |seed| (seed.parse().unwrap(), 10));
    Config {
        cases: cases * times,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn in_project(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn document(id: &str, text: &str) -> Document {
    Document {
        id: id.into(),
        text: text.into(),
        ..Document::default()
    }
}

pub fn library_in(store: &Rc<MemoryStore>) -> Library {
    Library::new(store.clone(), "test/")
}

pub fn library_of(documents: impl IntoIterator<Item = Document>) -> Library {
    let library = library_in(&Rc::default());
    block_on(library.add(&documents.into_iter().map(Chunked::new).collect::<Vec<_>>())).unwrap();
    library
}

/// A library in which each text is its own id.
pub fn library_of_texts(texts: &[&str]) -> Library {
    library_of(texts.iter().map(|text| document(text, text)))
}

pub fn library_of_records(records: Value) -> Library {
    let records = records.as_array().unwrap().iter();
    library_of(
        records
            .map(|record| record::to_document(record.clone(), &record::default_fields()).unwrap()),
    )
}

pub fn search(library: &Library, query: &str) -> SearchResults {
    block_on(library.search(&SearchRequest::new(query))).unwrap()
}

pub fn ids(found: &SearchResults) -> Vec<&str> {
    found
        .hits
        .iter()
        .map(|hit| hit.passage.document_id.as_str())
        .collect()
}
