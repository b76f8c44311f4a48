//! A model that runs on this device, in as many workers as the work is worth.

use super::app;
use super::offline;
use super::signals::Status;
use crate::dom::{absolute_url, site_name, worker_url};
use leptos::prelude::*;
use limpid::browser::sleep;
use limpid::{
    base::finding::{Code, Result},
    browser::{
        embed_service::{Call, ModelFolder},
        worker::Worker,
    },
    embed::{MODEL_FILE, ModelInfo},
    phrase,
};
use serde::de::DeserializeOwned;
use std::cell::RefCell;
use wasm_bindgen::JsValue;

/// Each holds its own copy of the model.
const MOST_WORKERS: usize = 4;
const PAUSE_POLL_MS: f64 = 200.0;

pub(super) fn folder(url: &str, is_reranker: bool) -> ModelFolder {
    let folder = url
        .trim()
        .trim_end_matches(MODEL_FILE)
        .trim_end_matches('/');
    ModelFolder {
        url: absolute_url(&format!("{folder}/")),
        database: site_name(),
        is_reranker,
    }
}

/// How many workers to use, of the `most` that would have enough to do.
pub(super) fn worth_using(most: usize) -> usize {
    let cores = window().navigator().hardware_concurrency() as usize;
    cores.min(most).clamp(1, MOST_WORKERS)
}

pub(super) struct Encoders {
    folder: ModelFolder,
    pub info: ModelInfo,
    workers: RefCell<Vec<Worker>>,
}

pub(super) async fn call<T: DeserializeOwned>(worker: &Worker, call: Call) -> Result<T> {
    Ok(worker.call(&call, &JsValue::UNDEFINED).await?.0)
}

impl Encoders {
    /// Fetches the model unless it is kept, for as long as it `is_wanted`, and starts one worker.
    pub async fn start(
        folder: ModelFolder,
        status: RwSignal<Status>,
        is_wanted: impl Fn() -> bool,
    ) -> Result<Self> {
        let info = folder.describe().await?;
        let worker = Worker::new(worker_url("embed_worker"));
        offline::uses(offline::EMBEDDER);
        if !folder.is_kept().await {
            let mut done = 0;
            for part in &info.parts {
                if !is_wanted() {
                    return Err(Code::Interrupted.because(phrase!("Stopped.")));
                }
                status.set(Status::Downloading(done, info.bytes()));
                while !folder.is_reranker && app().meaning.is_paused.get_untracked() && is_wanted()
                {
                    sleep(PAUSE_POLL_MS).await;
                }
                call::<()>(&worker, Call::Fetch(folder.clone(), part.clone())).await?;
                done += part.bytes;
            }
            status.set(Status::Resting);
        }
        call::<()>(&worker, Call::Load(folder.clone(), info.clone())).await?;
        Ok(Self {
            folder,
            info,
            workers: RefCell::new(vec![worker]),
        })
    }

    pub async fn worker(&self, number: usize) -> Result<Worker> {
        if let Some(worker) = self.workers.borrow().get(number) {
            return Ok(worker.clone());
        }
        let worker = Worker::new(worker_url("embed_worker"));
        call::<()>(&worker, Call::Load(self.folder.clone(), self.info.clone())).await?;
        self.workers.borrow_mut().push(worker.clone());
        Ok(worker)
    }

    /// Ends all workers but the first.
    pub fn rest(&self) {
        self.workers.borrow_mut().truncate(1);
    }
}
