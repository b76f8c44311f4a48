//! A workspace's knowledge base, reached through the search worker.

use super::{
    app,
    notices::{self, act},
    tabs::{self, Change},
};
use crate::dom::{new_id, site_name};
use futures::future::{LocalBoxFuture, try_join};
use js_sys::Array;
use leptos::prelude::*;
use limpid::{
    base::{finding::Result, phrase::Phrase},
    browser::{
        js,
        library_service::{Call, Inspected, LazyCall, Request},
    },
    ingest::record::Field,
    library::{
        Contents, ImportStatus, Imported, Knowledge, Listing, NewVectors, Outdated, Outline,
        PartId, Source, Stats, Unembedded,
    },
    phrase,
    search::{Hit, Passage, SearchRequest, SearchResults, vectors::Embedder},
};
use serde::de::DeserializeOwned;
use std::{cell::Cell, ops::Range, sync::Arc};
use wasm_bindgen::JsValue;

/// Few enough that writing them as JSON never holds the page for long.
const RECORDS_AT_ONCE: u32 = 500;

thread_local! {
    /// Called whenever the open workspace's library has changed.
    pub(super) static ON_CHANGE: Cell<fn()> = const { Cell::new(|| {}) };
}

/// It stays with its workspace, so a run or an import that is under way is not upset by a switch.
#[derive(Clone)]
pub struct LibraryClient {
    pub(super) workspace: String,
}

/// A file whose documents are ready to be stored.
pub struct ReadFile {
    pub path: String,
    pub source: Source,
    /// A list of documents, as a string of JSON.
    pub documents: JsValue,
    pub original: Option<JsValue>,
}

impl LibraryClient {
    pub fn of(workspace: &str) -> Self {
        Self {
            workspace: workspace.to_owned(),
        }
    }

    /// The open workspace's.
    pub fn current() -> Self {
        Self {
            workspace: app().workspace_id(),
        }
    }

    pub(super) async fn exchange<T: DeserializeOwned>(
        &self,
        call: impl Into<Call>,
        payload: &JsValue,
    ) -> Result<(T, JsValue)> {
        let request = Request {
            database: app().is_stored().then(site_name),
            workspace: self.workspace.clone(),
            call: call.into(),
        };
        app().search_worker.call(&request, payload).await
    }

    pub(super) async fn call<T: DeserializeOwned>(&self, call: impl Into<Call>) -> Result<T> {
        Ok(self.exchange(call, &JsValue::UNDEFINED).await?.0)
    }

    /// Makes a change, and lets this tab's views and the other tabs know.
    pub(super) async fn change<T: DeserializeOwned>(
        &self,
        call: impl Into<Call>,
        payload: &JsValue,
    ) -> Result<T> {
        let (outcome, _) = self.exchange(call, payload).await?;
        self.changed().await.map(|()| outcome)
    }

    async fn changed(&self) -> Result<()> {
        tabs::announce(&Change::Library {
            workspace: self.workspace.clone(),
        });
        self.show_stats().await
    }

    async fn show_stats(&self) -> Result<()> {
        let stats = self.stats(app().meaning.is_on()).await?;
        if self.workspace == app().workspace_id() {
            app().stats.set(stats);
            ON_CHANGE.get()();
        }
        Ok(())
    }

    pub async fn refresh(&self) -> Result<()> {
        self.call::<()>(Call::Refresh).await?;
        self.show_stats().await
    }

    pub async fn stats(&self, with_vectors: bool) -> Result<Stats> {
        self.call(Call::Stats { with_vectors }).await
    }

    pub async fn unembedded(&self, embedder: &str, limit: usize) -> Result<Vec<Unembedded>> {
        self.call(LazyCall::Unembedded {
            embedder: embedder.to_owned(),
            limit,
        })
        .await
    }

    pub async fn add_vectors(&self, embedder: Embedder, new: &NewVectors) -> Result<()> {
        let rows = js_sys::Uint8Array::from(&new.rows[..]).buffer();
        self.change(
            LazyCall::AddVectors {
                embedder,
                dimensions: new.dimensions,
            },
            &rows,
        )
        .await
    }

    pub async fn declare_fields(&self, fields: Vec<Field>) -> Result<()> {
        self.change(LazyCall::DeclareFields(fields), &JsValue::UNDEFINED)
            .await
    }

    /// Whether a file has changed, and its documents if it is plain enough to need no converter.
    pub async fn inspect(
        &self,
        path: &str,
        file: &JsValue,
        must_convert: bool,
    ) -> Result<(Inspected, JsValue)> {
        self.exchange(
            Call::Inspect {
                path: path.to_owned(),
                must_convert,
            },
            file,
        )
        .await
    }

    pub async fn add_files(&self, files: &[ReadFile]) -> Result<Vec<ImportStatus>> {
        let sources = files
            .iter()
            .map(|file| (file.path.clone(), file.source.clone()))
            .collect();
        let content = |file: &ReadFile| {
            Array::of2(&file.documents, &file.original.clone().unwrap_or_default())
        };
        self.change(
            Call::AddFiles(sources),
            &files.iter().map(content).collect::<Array>(),
        )
        .await
    }

    pub async fn original(&self, path: &str) -> Result<JsValue> {
        Ok(self
            .exchange::<()>(
                LazyCall::Original {
                    path: path.to_owned(),
                },
                &JsValue::UNDEFINED,
            )
            .await?
            .1)
    }

    pub async fn outdated(&self) -> Result<Vec<Outdated>> {
        self.call(LazyCall::Outdated).await
    }

    /// A file's documents, with the titles that they have now if it has not changed.
    pub async fn with_kept_titles(
        &self,
        path: &str,
        hash: Option<PartId>,
        documents: &JsValue,
    ) -> Result<JsValue> {
        let call = LazyCall::KeepTitles {
            path: path.to_owned(),
            hash,
        };
        Ok(self.exchange::<()>(call, documents).await?.1)
    }

    pub async fn leave_out_deleted(&self, table: &mut ReadFile) -> Result<()> {
        let key = table
            .source
            .choices
            .as_ref()
            .and_then(|choices| choices.key.clone());
        let call = LazyCall::LeaveOutDeleted {
            path: table.path.clone(),
            key,
        };
        let (has_lost, rows): (bool, _) = self.exchange(call, &table.documents).await?;
        table.documents = rows;
        table.source.hash = table.source.hash.filter(|_| !has_lost);
        Ok(())
    }

    pub async fn rename(&self, document: String, title: String) -> Result<()> {
        self.change(LazyCall::Rename { document, title }, &JsValue::UNDEFINED)
            .await
    }

    /// Removes a document or a folder, and offers to undo that.
    pub async fn remove_with_undo(self, id: String, name: String) -> Result<()> {
        let ticket = new_id();
        self.change::<()>(
            LazyCall::Take {
                id,
                ticket: ticket.clone(),
            },
            &JsValue::UNDEFINED,
        )
        .await?;
        self.offer_undo(phrase!("Deleted “{name}”.", name = name), ticket);
        Ok(())
    }

    pub(super) fn offer_undo(self, message: Phrase, ticket: String) {
        let undo = move || {
            let library = self.clone();
            let ticket = ticket.clone();
            act(async move {
                library
                    .change(LazyCall::Restore { ticket }, &JsValue::UNDEFINED)
                    .await
            });
        };
        notices::done(message, Some(Arc::new(undo)));
    }

    pub async fn browse(
        &self,
        folder: String,
        containing: String,
        limit: usize,
    ) -> Result<Contents> {
        self.call(LazyCall::Browse {
            folder,
            containing,
            limit,
        })
        .await
    }

    pub async fn outline(&self, document: String) -> Result<Outline> {
        self.call(LazyCall::Outline { document }).await
    }

    pub async fn marked(
        &self,
        document: String,
        range: Range<usize>,
        query: String,
    ) -> Result<Vec<Hit>> {
        self.call(LazyCall::Marked {
            document,
            range,
            query,
        })
        .await
    }

    pub async fn fields(&self) -> Result<Vec<Field>> {
        self.call(Call::Fields).await
    }

    /// The refusals by position, and the other results as a JavaScript array, which is too long to bring into wasm.
    pub async fn add_records(&self, records: &Array) -> Result<(Vec<(usize, Imported)>, Array)> {
        let ticket = new_id();
        let count = records.length();
        let hold = async |start: u32| {
            if start < count {
                let batch = js::stringify(&records.slice(start, start + RECORDS_AT_ONCE))?;
                self.exchange::<()>(
                    Call::HoldRecords {
                        ticket: ticket.clone(),
                    },
                    &batch,
                )
                .await?;
            }
            Result::<()>::Ok(())
        };
        // Two batches are under way at a time, so that the page writes one while the worker reads the other.
        let mut held = Ok(());
        for start in (0..count).step_by(2 * RECORDS_AT_ONCE as usize) {
            held = try_join(hold(start), hold(start + RECORDS_AT_ONCE))
                .await
                .map(drop);
            if held.is_err() {
                break;
            }
        }
        // This is sent after a failure too: the worker then finds records missing, and lets go of the others.
        let call = Call::AddRecords {
            ticket: ticket.clone(),
            count: count as usize,
        };
        let added = self.exchange(call, &JsValue::UNDEFINED).await;
        held?;
        let (refusals, others) = added?;
        self.changed().await?;
        let others = js::invoke(&js::get(&js_sys::global(), "JSON"), "parse", &[&others]).await;
        Ok((refusals, others.unwrap_or_default().into()))
    }

    pub async fn remove(&self, ids: Vec<String>) -> Result<()> {
        self.change(Call::Remove(ids), &JsValue::UNDEFINED).await
    }

    pub async fn clear(&self) -> Result<()> {
        self.change(Call::Clear, &JsValue::UNDEFINED).await
    }
}

impl Knowledge for LibraryClient {
    fn search(&self, request: SearchRequest) -> LocalBoxFuture<'_, Result<SearchResults>> {
        Box::pin(self.call(Call::Search(request)))
    }

    fn passages(
        &self,
        document: String,
        range: Range<usize>,
    ) -> LocalBoxFuture<'_, Result<Vec<Passage>>> {
        Box::pin(self.call(Call::Passages { document, range }))
    }

    fn list(&self, containing: String, range: Range<usize>) -> LocalBoxFuture<'_, Result<Listing>> {
        Box::pin(self.call(LazyCall::List { containing, range }))
    }
}
