//! How the search worker answers.

mod calls;
mod imports;
pub mod lazy_calls;

#[doc(hidden)]
pub use crate::compat::library_service::*;
pub use calls::{Call, Inspected, LazyCall, Request};
pub use imports::read_pack;

use super::{Database, StaticHost, js, serve::Answer};
use crate::{
    base::{
        finding::Result,
        json,
        store::{MemoryStore, Store},
    },
    ingest::record,
    library::{Chunked, Imported, Library, RealWords},
    workspace::{library_prefix, lifetime::WorkspaceStore},
};
use imports::{add_files, add_records, inspect, one_by_one};
use serde_json::Value;
use std::{cell::RefCell, rc::Rc};
use wasm_bindgen::{JsCast, JsValue};

#[derive(Default)]
pub struct Service {
    is_real_word: Option<RealWords>,
    held: RefCell<foldhash::HashMap<String, Vec<Result<Chunked, Imported>>>>,
    store: RefCell<Option<Rc<dyn Store>>>,
    /// Only the workspace last used stays in memory.
    open: RefCell<Option<(String, Rc<Library>)>>,
}

impl Service {
    pub fn new(is_real_word: RealWords) -> Self {
        Self {
            is_real_word: Some(is_real_word),
            ..Self::default()
        }
    }

    fn library(&self, database: Option<String>, workspace: String) -> Rc<Library> {
        if let Some((_, library)) = self
            .open
            .borrow()
            .as_ref()
            .filter(|(open, _)| *open == workspace)
        {
            return library.clone();
        }
        let connect = || -> Rc<dyn Store> {
            match database {
                Some(name) => Rc::new(Database::new(name)),
                None => Rc::new(MemoryStore::default()),
            }
        };
        let store = self.store.borrow_mut().get_or_insert_with(connect).clone();
        let store = Rc::new(WorkspaceStore::new(store, &workspace));
        let mut library = Library::new(store, &library_prefix(&workspace))
            .with_host(Rc::new(StaticHost::default()));
        if let Some(is_real_word) = self.is_real_word {
            library = library.with_real_words(is_real_word);
        }
        let library = Rc::new(library);
        self.open.replace(Some((workspace, library.clone())));
        library
    }

    /// `answer_lazily` fetches the code of [`lazy_calls::answer`] and calls it.
    pub async fn answer(
        &self,
        request: Request,
        payload: JsValue,
        answer_lazily: impl AsyncFn(Rc<Library>, String, JsValue) -> Result<Answer>,
    ) -> Result<Answer> {
        let library = self.library(request.database, request.workspace);
        Ok(match request.call {
            Call::Stats { with_vectors } => Answer::of(library.stats(with_vectors).await?),
            Call::Refresh => Answer::of(library.refresh().await?),
            Call::Fields => Answer::of(library.fields().await?),
            Call::Inspect { path, must_convert } => {
                inspect(
                    &library,
                    &path,
                    &js::bytes_of(&payload).await?,
                    must_convert,
                )
                .await?
            }
            Call::AddFiles(sources) => {
                Answer::of(add_files(&library, sources, payload.unchecked_ref()).await?)
            }
            Call::HoldRecords { ticket } => {
                let fields = library.fields().await?;
                let records = json::parse::<Vec<Value>>(&payload.as_string().unwrap_or_default());
                let read = |record| {
                    let id = record::key_of(&record, &fields);
                    record::to_document(record, &fields)
                        .map(Chunked::new)
                        .map_err(|finding| Imported::refused(id, finding))
                };
                let records = records.unwrap_or_else(|_| one_by_one(&payload));
                self.held
                    .borrow_mut()
                    .entry(ticket)
                    .or_default()
                    .extend(records.into_iter().map(read));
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
            Call::Passages { document, range } => {
                Answer::of(library.passages(&document, range).await?)
            }
            Call::Search(request) => Answer::of(library.search(&request).await?),
            Call::Links {
                query,
                limit,
                prefix,
            } => {
                // Written as JSON, or the code that writes every lazy call would join the first search.
                let call = json::write(&serde_json::json!({"Links": [query, limit, prefix]}));
                answer_lazily(library, call, payload).await?
            }
            Call::Follow { url } => Answer::of(library.follow(&url).await?),
            Call::Lazy(call) => answer_lazily(library, call, payload).await?,
        })
    }
}
