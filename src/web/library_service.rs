//! What the page may ask of the search worker, and how the worker answers.

use super::{Database, js, serve::Answer};
use crate::{
    finding::Result,
    ingest::{
        self, Document,
        record::{self, Field},
    },
    json,
    library::{Chunked, Imported, Library, NewVectors},
    llm::builtin,
    message::ModelRequest,
    search::{SearchRequest, vectors::Embedder},
    store::{MemoryStore, Store},
    workspace::library_prefix,
};
use js_sys::{Array, Uint8Array};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{cell::RefCell, ops::Range, rc::Rc};
use wasm_bindgen::{JsCast, JsValue};

#[derive(Serialize, Deserialize)]
pub struct Request {
    /// `None` where the browser refuses storage, and everything is kept in memory.
    pub database: Option<String>,
    pub workspace: String,
    pub call: Call,
}

#[derive(Serialize, Deserialize)]
pub enum Call {
    Stats {
        with_vectors: bool,
    },
    Refresh,
    Fields,
    DeclareFields(Vec<Field>),
    /// Takes a file's bytes, and returns the document made from them as JSON in the payload.
    Convert {
        path: String,
    },
    /// Takes a list of such documents.
    AddDocuments,
    /// Takes a list of JSON arrays of records.
    AddRecords,
    Remove(Vec<String>),
    Clear,
    List {
        containing: String,
        range: Range<usize>,
    },
    Passages {
        document: String,
        range: Range<usize>,
    },
    Search(SearchRequest),
    Unembedded {
        embedder: String,
        limit: usize,
    },
    /// Takes the rows' bytes.
    AddVectors {
        embedder: Embedder,
        dimensions: usize,
    },
    /// The built-in model needs the analyzer, which the page is too small to carry.
    BuiltinReply(ModelRequest),
}

#[derive(Default)]
pub struct Service {
    store: RefCell<Option<Rc<dyn Store>>>,
    /// Only the workspace last used stays in memory.
    open: RefCell<Option<(String, Rc<Library>)>>,
}

impl Service {
    fn library(&self, database: Option<String>, workspace: String) -> Rc<Library> {
        if let Some((_, library)) = self.open.borrow().as_ref().filter(|(open, _)| *open == workspace) {
            return library.clone();
        }
        let connect = || -> Rc<dyn Store> {
            match database {
                Some(name) => Rc::new(Database::new(name)),
                None => Rc::new(MemoryStore::default()),
            }
        };
        let store = self.store.borrow_mut().get_or_insert_with(connect).clone();
        let library = Rc::new(Library::new(store, &library_prefix(&workspace)));
        self.open.replace(Some((workspace, library.clone())));
        library
    }

    pub async fn answer(&self, request: Request, payload: JsValue) -> Result<Answer> {
        let library = self.library(request.database, request.workspace);
        let texts = || payload.unchecked_ref::<Array>().iter().filter_map(|text| text.as_string());
        let unreadable = |error: serde_json::Error| js::invalid(&error.to_string());
        Ok(match request.call {
            Call::Stats { with_vectors } => Answer::of(library.stats(with_vectors).await?),
            Call::Refresh => Answer::of(library.refresh().await?),
            Call::Fields => Answer::of(library.fields().await?),
            Call::DeclareFields(fields) => Answer::of(library.declare_fields(&fields).await?),
            Call::Convert { path } => {
                let document = ingest::text::from_file(&path, &Uint8Array::new(&payload).to_vec())?;
                Answer::of(()).with(json::write(&document))
            }
            Call::AddDocuments => {
                let documents =
                    texts().map(|text| json::parse::<Document>(&text).map(Chunked::new).map_err(unreadable));
                Answer::of(library.add(&documents.collect::<Result<Vec<_>>>()?).await?)
            }
            Call::AddRecords => {
                let batches = texts().map(|text| json::parse(&text).map_err(unreadable));
                Answer::of(add_records(&library, batches).await?)
            }
            Call::Remove(ids) => Answer::of(library.remove(&ids).await?),
            Call::Clear => Answer::of(library.clear().await?),
            Call::List { containing, range } => Answer::of(library.list(&containing, range).await?),
            Call::Passages { document, range } => Answer::of(library.passages(&document, range).await?),
            Call::Search(request) => Answer::of(library.search(&request).await?),
            Call::Unembedded { embedder, limit } => Answer::of(library.unembedded(&embedder, limit).await?),
            Call::AddVectors { embedder, dimensions } => {
                let new = NewVectors { dimensions, rows: Uint8Array::new(&payload).to_vec() };
                Answer::of(library.add_vectors(&embedder, &new).await?)
            }
            Call::BuiltinReply(request) => Answer::of(builtin::reply(&request)),
        })
    }
}

async fn add_records(library: &Library, batches: impl Iterator<Item = Result<Vec<Value>>>) -> Result<Vec<Imported>> {
    let fields = library.fields().await?;
    let (mut documents, mut refusals) = (Vec::new(), Vec::new());
    for batch in batches {
        for record in batch? {
            let id = record::key_of(&record, &fields);
            let accepted = record::to_document(record, &fields).map(|document| documents.push(Chunked::new(document)));
            refusals.push(accepted.err().map(|finding| Imported::refused(id, finding)));
        }
    }
    let statuses = library.add(&documents).await?;
    let mut added = documents.into_iter().zip(statuses).map(|(document, status)| Imported {
        id: document.info.id,
        status,
        findings: Vec::new(),
    });
    Ok(refusals.into_iter().filter_map(|refusal| refusal.or_else(|| added.next())).collect())
}
