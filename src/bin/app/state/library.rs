//! A workspace's knowledge base, reached through the search worker.

use super::{
    act, app, meaning, notices, remote,
    tabs::{self, Change},
};
use crate::browser::{new_id, site_name};
use futures::future::{FutureExt, LocalBoxFuture, maybe_done};
use js_sys::Array;
use leptos::prelude::*;
use limpid::{
    finding::{Code, Finding, Result},
    http::Failure,
    ingest::record::Field,
    library::{Contents, ImportStatus, Imported, Listing, NewVectors, Outline, Source, Stats, Unembedded},
    llm::{Endpoint, Model},
    message::{Delta, ModelRequest, Reply},
    phrase,
    search::{Found, Hit, Passage, SearchRequest, vectors::Embedder},
    tools::builtin::Knowledge,
    web::{
        inquiry_service::Inquiry,
        js,
        library_service::{Call, Inspected, Later, Request},
    },
    workspace::Workspace,
};
use serde::de::DeserializeOwned;
use std::{ops::Range, sync::Arc};
use wasm_bindgen::JsValue;

/// Few enough that writing them as JSON never holds the page for long.
const RECORDS_AT_ONCE: u32 = 500;

/// It stays with its workspace, so a run or an import that is under way is not upset by a switch.
#[derive(Clone)]
pub struct LibraryClient {
    workspace: String,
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
        Self { workspace: workspace.to_owned() }
    }

    pub fn open() -> Self {
        Self { workspace: app().workspace_id() }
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

    async fn call<T: DeserializeOwned>(&self, call: impl Into<Call>) -> Result<T> {
        Ok(self.exchange(call, &JsValue::UNDEFINED).await?.0)
    }

    /// Makes a change, and lets this tab's views and the other tabs know.
    async fn change<T: DeserializeOwned>(&self, call: impl Into<Call>, payload: &JsValue) -> Result<T> {
        let (outcome, _) = self.exchange(call, payload).await?;
        self.changed().await.map(|()| outcome)
    }

    async fn changed(&self) -> Result<()> {
        tabs::announce(&Change::Library { workspace: self.workspace.clone() });
        self.show_stats().await
    }

    async fn show_stats(&self) -> Result<()> {
        let stats = self.stats(app().meaning.is_on()).await?;
        if self.workspace == app().workspace_id() {
            app().stats.set(stats);
            meaning::wake();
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
        self.call(Later::Unembedded { embedder: embedder.to_owned(), limit }).await
    }

    pub async fn add_vectors(&self, embedder: Embedder, new: &NewVectors) -> Result<()> {
        let rows = js_sys::Uint8Array::from(&new.rows[..]).buffer();
        self.change(Later::AddVectors { embedder, dimensions: new.dimensions }, &rows).await
    }

    fn settings(&self) -> Workspace {
        let open = Some(app().workspace.get_untracked()).filter(|open| open.id == self.workspace);
        open.or_else(|| super::workspaces::find(&self.workspace))
            .unwrap_or_else(|| Workspace::new(String::new(), String::new()))
    }

    pub async fn inquire<T: DeserializeOwned>(&self, inquiry: Inquiry, payload: &JsValue) -> Result<(T, JsValue)> {
        self.exchange(Later::Inquire(inquiry), payload).await
    }

    /// Gives a request the workspace's weights and the query's vector. An error says why there is no vector.
    pub async fn complete(&self, request: &mut SearchRequest) -> Option<Finding> {
        let workspace = self.settings();
        request.weights = workspace.settings.weights;
        let has_vectors = match remote::is_on(&workspace) {
            true => remote::has_vectors(&workspace),
            false => self.workspace != app().workspace_id() || app().stats.with_untracked(|stats| stats.embedded > 0),
        };
        meaning::query_vector(&request.query, request.mode, has_vectors)
            .await
            .map(|vector| request.vector = vector)
            .err()
    }

    pub async fn declare_fields(&self, fields: Vec<Field>) -> Result<()> {
        self.change(Later::DeclareFields(fields), &JsValue::UNDEFINED).await
    }

    /// Whether a file has changed, and its documents if it is plain enough to need no converter.
    pub async fn inspect(&self, path: &str, file: &JsValue, must_convert: bool) -> Result<(Inspected, JsValue)> {
        self.exchange(Call::Inspect { path: path.to_owned(), must_convert }, file).await
    }

    pub async fn add_files(&self, files: &[ReadFile]) -> Result<Vec<ImportStatus>> {
        let sources = files.iter().map(|file| (file.path.clone(), file.source.clone())).collect();
        let content = |file: &ReadFile| Array::of2(&file.documents, &file.original.clone().unwrap_or_default());
        self.change(Call::AddFiles(sources), &files.iter().map(content).collect::<Array>()).await
    }

    pub async fn original(&self, path: &str) -> Result<JsValue> {
        Ok(self.exchange::<()>(Later::Original { path: path.to_owned() }, &JsValue::UNDEFINED).await?.1)
    }

    pub async fn rename(&self, document: String, title: String) -> Result<()> {
        self.change(Later::Rename { document, title }, &JsValue::UNDEFINED).await
    }

    /// Removes a document or a folder, and offers to undo that.
    pub async fn remove_with_undo(self, id: String, name: String) -> Result<()> {
        let ticket = new_id();
        self.change::<()>(Later::Take { id, ticket: ticket.clone() }, &JsValue::UNDEFINED).await?;
        let undo = move || {
            let (library, ticket) = (self.clone(), ticket.clone());
            act(async move { library.change(Later::Restore { ticket }, &JsValue::UNDEFINED).await });
        };
        notices::done(phrase!("Deleted “{name}”.", name = name), Some(Arc::new(undo)));
        Ok(())
    }

    pub async fn browse(&self, folder: String, containing: String, limit: usize) -> Result<Contents> {
        self.call(Later::Browse { folder, containing, limit }).await
    }

    pub async fn outline(&self, document: String) -> Result<Outline> {
        self.call(Later::Outline { document }).await
    }

    pub async fn marked(&self, document: String, range: Range<usize>, query: String) -> Result<Vec<Hit>> {
        self.call(Later::Marked { document, range, query }).await
    }

    pub async fn fields(&self) -> Result<Vec<Field>> {
        self.call(Call::Fields).await
    }

    /// The refusals by position, and the other results as a JavaScript array, which is too long to bring into wasm.
    pub async fn add_records(&self, records: &Array) -> Result<(Vec<(usize, Imported)>, Array)> {
        let (ticket, count) = (new_id(), records.length());
        let (mut held, mut previous) = (Ok(()), None);
        for start in (0..count).step_by(RECORDS_AT_ONCE as usize) {
            let sending = js::stringify(&records.slice(start, start + RECORDS_AT_ONCE)).map(|batch| {
                let call = Call::HoldRecords { ticket: ticket.clone() };
                Box::pin(maybe_done(async move { self.exchange::<()>(call, &batch).await }))
            });
            // Polling sends this batch; waiting for the one before keeps the page and the worker both busy.
            let Ok(mut sending) = sending.map_err(|error| held = Err(error)) else { break };
            sending.as_mut().now_or_never();
            if let Some(previous) = previous.replace(sending) {
                previous.await;
            }
        }
        if let Some(last) = previous {
            last.await;
        }
        let added = self.exchange(Call::AddRecords { ticket, count: count as usize }, &JsValue::UNDEFINED).await;
        let (refusals, others) = held.and(added)?;
        self.changed().await?;
        Ok((
            refusals,
            js::invoke(&js::get(&js_sys::global(), "JSON"), "parse", &[&others]).await.unwrap_or_default().into(),
        ))
    }

    pub async fn remove(&self, ids: Vec<String>) -> Result<()> {
        self.change(Call::Remove(ids), &JsValue::UNDEFINED).await
    }

    pub async fn clear(&self) -> Result<()> {
        self.change(Call::Clear, &JsValue::UNDEFINED).await
    }
}

impl Knowledge for LibraryClient {
    fn search(&self, mut request: SearchRequest) -> LocalBoxFuture<'_, Result<Found>> {
        Box::pin(async move {
            limpid::limits::check_query(&request.query)?;
            let fault = self.complete(&mut request).await;
            let mut found: Found = match self.settings() {
                workspace if remote::is_on(&workspace) => remote::search(workspace, request).await?.await?,
                _ => self.call(Call::Search(request)).await?,
            };
            found.findings.splice(..0, fault);
            Ok(found)
        })
    }

    fn passages(&self, document: String, range: Range<usize>) -> LocalBoxFuture<'_, Result<Vec<Passage>>> {
        Box::pin(async move {
            match self.settings() {
                workspace if remote::is_on(&workspace) => remote::passages(workspace, document, range).await?.await,
                _ => self.call(Call::Passages { document, range }).await,
            }
        })
    }

    fn list(&self, containing: String, range: Range<usize>) -> LocalBoxFuture<'_, Result<Listing>> {
        Box::pin(async move {
            if remote::is_on(&self.settings()) {
                let message = phrase!("The documents are in a remote index, which cannot be listed.");
                return Err(Code::NotFound.because(message).fix(phrase!("Search it instead.")));
            }
            self.call(Later::List { containing, range }).await
        })
    }
}

impl Model for LibraryClient {
    fn endpoint(&self) -> Option<Endpoint> {
        None
    }

    fn reply<'a>(
        &'a self,
        request: &'a ModelRequest,
        _: &'a dyn Fn(Delta),
    ) -> LocalBoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(async move { Ok(self.call(Later::BuiltinReply(request.clone())).await?) })
    }
}
