//! A workspace's knowledge base, reached through the search worker.

use super::{
    app, meaning,
    tabs::{self, Change},
};
use crate::browser::site_name;
use futures::future::LocalBoxFuture;
use js_sys::{Array, ArrayBuffer};
use leptos::prelude::*;
use limpid::{
    finding::{Finding, Result},
    http::Failure,
    ingest::record::Field,
    library::{ImportStatus, Imported, Listing, NewVectors, Stats, Unembedded},
    llm::{Endpoint, Model},
    message::{Delta, ModelRequest, Reply},
    search::{Found, Passage, SearchRequest, vectors::Embedder},
    tools::builtin::Knowledge,
    web::{
        js,
        library_service::{Call, Request},
        next_task,
    },
};
use serde::de::DeserializeOwned;
use std::ops::Range;
use wasm_bindgen::JsValue;

/// Records are written as JSON this many at a time, with a pause whenever that has held the page for long.
const RECORDS_AT_ONCE: u32 = 200;
const LONGEST_HOLD_MS: f64 = 30.0;

/// It stays with its workspace, so a run or an import that is under way is not upset by a switch.
#[derive(Clone)]
pub struct LibraryClient {
    workspace: String,
}

impl LibraryClient {
    pub fn of(workspace: &str) -> Self {
        Self { workspace: workspace.to_owned() }
    }

    pub fn open() -> Self {
        Self { workspace: app().workspace_id() }
    }

    async fn exchange<T: DeserializeOwned>(&self, call: Call, payload: &JsValue) -> Result<(T, JsValue)> {
        let request = Request { database: app().is_stored().then(site_name), workspace: self.workspace.clone(), call };
        app().search_worker.call(&request, payload).await
    }

    async fn call<T: DeserializeOwned>(&self, call: Call) -> Result<T> {
        Ok(self.exchange(call, &JsValue::UNDEFINED).await?.0)
    }

    /// Makes a change, and lets this tab's views and the other tabs know.
    async fn change<T: DeserializeOwned>(&self, call: Call, payload: &JsValue) -> Result<T> {
        let (outcome, _) = self.exchange(call, payload).await?;
        tabs::announce(&Change::Library { workspace: self.workspace.clone() });
        self.show_stats().await?;
        Ok(outcome)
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
        self.call(Call::Unembedded { embedder: embedder.to_owned(), limit }).await
    }

    pub async fn add_vectors(&self, embedder: Embedder, new: &NewVectors) -> Result<()> {
        let rows = js_sys::Uint8Array::from(&new.rows[..]).buffer();
        self.change(Call::AddVectors { embedder, dimensions: new.dimensions }, &rows).await
    }

    /// Gives a request the workspace's weights and the query's vector. An error says why there is no vector.
    async fn complete(&self, request: &mut SearchRequest) -> Option<Finding> {
        let is_open = self.workspace == app().workspace_id();
        let own =
            if is_open { Some(app().workspace.get_untracked()) } else { super::workspaces::find(&self.workspace) };
        request.weights = own.map(|workspace| workspace.settings.weights).unwrap_or_default();
        let has_vectors = !is_open || app().stats.with_untracked(|stats| stats.embedded > 0);
        meaning::query_vector(&request.query, request.mode, has_vectors)
            .await
            .map(|vector| request.vector = vector)
            .err()
    }

    pub async fn declare_fields(&self, fields: Vec<Field>) -> Result<()> {
        self.change(Call::DeclareFields(fields), &JsValue::UNDEFINED).await
    }

    /// The document in a file, as [`Self::add_documents`] takes it.
    pub async fn convert(&self, path: &str, bytes: &ArrayBuffer) -> Result<JsValue> {
        Ok(self.exchange::<()>(Call::Convert { path: path.to_owned() }, bytes).await?.1)
    }

    pub async fn add_documents(&self, documents: &[JsValue]) -> Result<Vec<ImportStatus>> {
        self.change(Call::AddDocuments, &documents.iter().collect::<Array>()).await
    }

    pub async fn add_records(&self, records: &Array) -> Result<Vec<Imported>> {
        let batches = Array::new();
        let mut held_since = js_sys::Date::now();
        for start in (0..records.length()).step_by(RECORDS_AT_ONCE as usize) {
            batches.push(&js::stringify(&records.slice(start, start + RECORDS_AT_ONCE))?);
            if js_sys::Date::now() - held_since > LONGEST_HOLD_MS {
                next_task().await;
                held_since = js_sys::Date::now();
            }
        }
        self.change(Call::AddRecords, &batches).await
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
            let mut found: Found = self.call(Call::Search(request)).await?;
            found.findings.splice(..0, fault);
            Ok(found)
        })
    }

    fn passages(&self, document: String, range: Range<usize>) -> LocalBoxFuture<'_, Result<Vec<Passage>>> {
        Box::pin(self.call(Call::Passages { document, range }))
    }

    fn list(&self, containing: String, range: Range<usize>) -> LocalBoxFuture<'_, Result<Listing>> {
        Box::pin(self.call(Call::List { containing, range }))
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
        Box::pin(async move { Ok(self.call(Call::BuiltinReply(request.clone())).await?) })
    }
}
