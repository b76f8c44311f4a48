//! What the page may ask of the search worker, and how the worker answers.

use super::{Database, StaticHost, js, serve::Answer};
use crate::{
    finding::{Code, Finding, Result},
    ingest::{
        self, Document,
        record::{self, Field},
    },
    json,
    library::{Chunked, FileImport, ImportStatus, Imported, Library, NewVectors, Removed, Source},
    llm::builtin,
    message::ModelRequest,
    pack::Pack,
    publish::results::Results,
    search::{SearchRequest, vectors::Embedder},
    store::{MemoryStore, Store},
    workspace::library_prefix,
};
use js_sys::{Array, Uint8Array};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{cell::RefCell, ops::Range, rc::Rc};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Blob;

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
    /// Takes a file. If it is plain enough to be read here, returns its documents as JSON in the payload.
    Inspect {
        path: String,
        must_convert: bool,
    },
    /// Takes, for each file, its documents as JSON and the original if that is to be kept.
    AddFiles(Vec<(String, Source)>),
    /// Returns the file that was kept.
    Original {
        path: String,
    },
    Rename {
        document: String,
        title: String,
    },
    /// Removes a document or a folder, and keeps it for a while under `ticket`.
    Take {
        id: String,
        ticket: String,
    },
    Restore {
        ticket: String,
    },
    Browse {
        folder: String,
        containing: String,
        limit: usize,
    },
    Outline {
        document: String,
    },
    Marked {
        document: String,
        range: Range<usize>,
        query: String,
    },
    /// Takes the history, if it is wanted, and returns the pack.
    ExportPack {
        workspace: Value,
        with_originals: bool,
    },
    /// Takes a pack and stores its library. Returns its workspace, and its history in the payload.
    ImportPack,
    /// Takes a JSON array of records, and holds them under `ticket`. The page writes the next while this reads.
    HoldRecords {
        ticket: String,
    },
    /// Adds those, unless there are not `count` of them. Returns the refusals by position, and in the payload the
    /// JSON of the other results.
    AddRecords {
        ticket: String,
        count: usize,
    },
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
    /// A search by keywords for the widget, which has no engine of its own to make snippets.
    Links {
        query: String,
        limit: usize,
        prefix: bool,
    },
    /// Takes in the pack that is published at `url`.
    Follow {
        url: String,
    },
    FetchEverything,
    Inquire(super::inquiry_service::Inquiry),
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

#[derive(Serialize, Deserialize)]
pub enum Inspected {
    Unchanged,
    Read(Source),
    NeedsConverter(Source),
}

/// How many removals can be undone.
const MOST_TICKETS: usize = 20;

#[derive(Default)]
pub struct Service {
    held: RefCell<foldhash::HashMap<String, Vec<Result<Chunked, Imported>>>>,
    removed: RefCell<Vec<(String, Rc<Removed>)>>,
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
        let library =
            Rc::new(Library::new(store, &library_prefix(&workspace)).with_host(Rc::new(StaticHost::default())));
        self.open.replace(Some((workspace, library.clone())));
        library
    }

    pub async fn answer(&self, request: Request, payload: JsValue) -> Result<Answer> {
        let library = self.library(request.database, request.workspace);
        Ok(match request.call {
            Call::Stats { with_vectors } => Answer::of(library.stats(with_vectors).await?),
            Call::Refresh => Answer::of(library.refresh().await?),
            Call::Fields => Answer::of(library.fields().await?),
            Call::DeclareFields(fields) => Answer::of(library.declare_fields(&fields).await?),
            Call::Inspect { path, must_convert } => {
                inspect(&library, &path, &js::bytes_of(&payload).await?, must_convert).await?
            }
            Call::AddFiles(sources) => Answer::of(add_files(&library, sources, payload.unchecked_ref()).await?),
            Call::Original { path } => Answer::of(()).with(js::blob_of(library.original(&path).await?)),
            Call::Rename { document, title } => Answer::of(library.rename(&document, &title).await?),
            Call::Take { id, ticket } => {
                let taken = Rc::new(library.take(&id).await?);
                self.removed.borrow_mut().insert(0, (ticket, taken));
                self.removed.borrow_mut().truncate(MOST_TICKETS);
                Answer::of(())
            }
            Call::Restore { ticket } => {
                let taken =
                    self.removed.borrow().iter().find(|(known, _)| *known == ticket).map(|(_, taken)| taken.clone());
                let too_late = || {
                    Code::NotFound
                        .because(phrase!("That can no longer be undone."))
                        .fix(phrase!("Import the file again."))
                };
                Answer::of(library.restore(&*taken.ok_or_else(too_late)?).await?)
            }
            Call::Browse { folder, containing, limit } => {
                Answer::of(library.browse(&folder, &containing, limit).await?)
            }
            Call::Outline { document } => Answer::of(library.outline(&document).await?),
            Call::Marked { document, range, query } => Answer::of(library.marked(&document, range, &query).await?),
            Call::ExportPack { workspace, with_originals } => {
                let history = payload.as_string().map(|history| history.into_bytes().into());
                let pack = Pack { workspace, library: library.export(with_originals).await?, history };
                Answer::of(()).with(js::blob_of(pack.into_file()?))
            }
            Call::ImportPack => {
                let pack = read_pack(payload.unchecked_ref()).await?;
                library.import(&pack.library).await?;
                Answer::of(&pack.workspace)
                    .with(pack.history.map(|history| String::from_utf8_lossy(&history).into_owned()))
            }
            Call::HoldRecords { ticket } => {
                let (fields, records) =
                    (library.fields().await?, json::parse::<Vec<Value>>(&payload.as_string().unwrap_or_default()));
                let read = |record| {
                    let id = record::key_of(&record, &fields);
                    record::to_document(record, &fields)
                        .map(Chunked::new)
                        .map_err(|finding| Imported::refused(id, finding))
                };
                let records = records.unwrap_or_else(|_| one_by_one(&payload));
                self.held.borrow_mut().entry(ticket).or_default().extend(records.into_iter().map(read));
                Answer::of(())
            }
            Call::AddRecords { ticket, count } => {
                let held = self.held.borrow_mut().remove(&ticket).unwrap_or_default();
                if held.len() != count {
                    return Err(js::invalid("documents: not all could be read"));
                }
                add_records(&library, held).await?
            }
            Call::Remove(ids) => Answer::of(library.remove(&ids).await?),
            Call::Clear => Answer::of(library.clear().await?),
            Call::List { containing, range } => Answer::of(library.list(&containing, range).await?),
            Call::Passages { document, range } => Answer::of(library.passages(&document, range).await?),
            Call::Search(request) => Answer::of(library.search(&request).await?),
            Call::Links { query, limit, prefix } => {
                let request = SearchRequest { limit, prefix, ..SearchRequest::new(&query) };
                Answer::of(Results::of(library.search(&request).await?))
            }
            Call::Follow { url } => Answer::of(library.follow(&url).await?),
            Call::FetchEverything => Answer::of(library.fetch_everything().await?),
            Call::Unembedded { embedder, limit } => Answer::of(library.unembedded(&embedder, limit).await?),
            Call::AddVectors { embedder, dimensions } => {
                let new = NewVectors { dimensions, rows: Uint8Array::new(&payload).to_vec() };
                Answer::of(library.add_vectors(&embedder, &new).await?)
            }
            Call::Inquire(inquiry) => super::inquiry_service::answer(&library, inquiry, &payload).await?,
            Call::BuiltinReply(request) => Answer::of(builtin::reply(&request)),
        })
    }
}

fn unreadable(error: serde_json::Error) -> Finding {
    js::invalid(&error.to_string())
}

async fn inspect(library: &Library, path: &str, bytes: &[u8], must_convert: bool) -> Result<Answer> {
    let (known, hash) = (library.source(path).await?.unwrap_or_default(), Some(Source::hash_of(bytes)));
    if known.hash == hash && !must_convert {
        return Ok(Answer::of(Inspected::Unchanged));
    }
    Ok(match ingest::text::from_plain_file(path, bytes).filter(|_| !must_convert) {
        Some(document) => {
            Answer::of(Inspected::Read(Source { hash, ..Source::default() })).with(json::write(&[document?]))
        }
        None => Answer::of(Inspected::NeedsConverter(Source { hash, choices: known.choices, ..Source::default() })),
    })
}

async fn add_files(library: &Library, sources: Vec<(String, Source)>, contents: &Array) -> Result<Vec<ImportStatus>> {
    let mut files = Vec::new();
    for ((path, source), content) in sources.into_iter().zip(contents.iter()) {
        let (documents, original) = (js::get(&content, "0").as_string().unwrap_or_default(), js::get(&content, "1"));
        let documents =
            json::parse::<Vec<Document>>(&documents).map_err(unreadable)?.into_iter().map(Chunked::new).collect();
        let original = if original.is_object() { Some(js::bytes_of(&original).await?.into()) } else { None };
        files.push(FileImport { path, documents, source, original });
    }
    library.add_files(&files).await
}

pub async fn read_pack(file: &Blob) -> Result<Pack> {
    let stretch = async |range: Range<u64>| {
        let slice =
            file.slice_with_f64_and_f64(range.start as f64, range.end as f64).map(JsValue::from).unwrap_or_default();
        Ok(js::bytes_of(&slice).await?.into())
    };
    Pack::read(file.size() as u64, stretch).await
}

/// The records of an array in which some are nested too deeply to read. Those become `null`, and are refused.
fn one_by_one(array: &JsValue) -> Vec<Value> {
    let parsed = js_sys::JSON::parse(&array.as_string().unwrap_or_default()).unwrap_or_else(|_| Array::new().into());
    parsed.unchecked_into::<Array>().iter().map(|record| js::read("record", &record).unwrap_or_default()).collect()
}

async fn add_records(library: &Library, held: Vec<Result<Chunked, Imported>>) -> Result<Answer> {
    let (mut documents, mut refusals) = (Vec::new(), Vec::new());
    for (position, record) in held.into_iter().enumerate() {
        match record {
            Ok(document) => documents.push(document),
            Err(refusal) => refusals.push((position, refusal)),
        }
    }
    let statuses = library.add(&documents).await?;
    let added = |(document, status): (Chunked, _)| Imported { id: document.info.id, status, findings: Vec::new() };
    Ok(Answer::of(refusals).with(json::write(&documents.into_iter().zip(statuses).map(added).collect::<Vec<_>>())))
}
