//! How the search worker answers.

mod calls;
mod imports;

pub use calls::{Call, Inspected, Request};
pub use imports::read_pack;

use super::{Database, StaticHost, js, serve::Answer};
use crate::{
    finding::{Code, Result},
    ingest::record,
    json,
    library::{Chunked, Imported, Library, NewVectors, Removed},
    llm::builtin,
    pack::Pack,
    publish::results::Results,
    search::SearchRequest,
    store::{MemoryStore, Store},
    workspace::library_prefix,
};
use imports::{add_files, add_records, inspect, one_by_one};
use js_sys::Uint8Array;
use serde_json::Value;
use std::{cell::RefCell, rc::Rc};
use wasm_bindgen::{JsCast, JsValue};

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
            Call::Availability => Answer::of(library.availability().await?),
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
