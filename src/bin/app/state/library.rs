//! A workspace's knowledge base, reached through the search worker.

use super::{
    app,
    tabs::{self, Change},
};
use crate::browser::site_name;
use futures::future::LocalBoxFuture;
use js_sys::{Array, ArrayBuffer};
use leptos::prelude::*;
use limpid::{
    finding::Result,
    http::Failure,
    ingest::record::Field,
    library::{ImportStatus, Imported, Listing, Stats},
    llm::{Endpoint, Model},
    message::{Delta, ModelRequest, Reply},
    search::{Found, Passage, SearchRequest},
    tools::builtin::Knowledge,
    web::{
        js,
        library_service::{Call, Request},
        sleep,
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
        self.stats().await.map(|stats| self.show(stats))?;
        Ok(outcome)
    }

    fn show(&self, stats: Stats) {
        if self.workspace == app().workspace_id() {
            app().stats.set(stats);
        }
    }

    pub async fn refresh(&self) -> Result<()> {
        self.call::<()>(Call::Refresh).await?;
        self.stats().await.map(|stats| self.show(stats))
    }

    pub async fn stats(&self) -> Result<Stats> {
        self.call(Call::Stats).await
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
                sleep(0.0).await;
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
    fn search(&self, request: SearchRequest) -> LocalBoxFuture<'_, Result<Found>> {
        Box::pin(self.call(Call::Search(request)))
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
