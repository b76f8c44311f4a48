//! The two kinds of embedder: a model in workers, and a server.

use crate::{
    dom::{absolute_url, site_name, worker_url},
    lazy::{LazyTask, wasm_split},
    state::{
        app, offline,
        signals::{Choice, Status},
    },
};
use futures::future::{LocalBoxFuture, try_join_all};
use leptos::prelude::*;
use limpid::{
    base::finding::Result,
    browser::{
        embed_service::{Call, ModelFolder},
        net,
        worker::Worker,
    },
    embed::{
        MODEL_FILE, ModelInfo,
        endpoint::{RemoteEmbedder, embedder_of},
    },
    llm::Client,
    search::vectors::Embedder,
};
use serde::de::DeserializeOwned;
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};
use wasm_bindgen::JsValue;

/// Each holds its own copy of the model.
const MOST_WORKERS: usize = 4;
/// Starting another worker pays only if it gets this many passages.
const PASSAGES_PER_WORKER: usize = 4;

pub trait Embedding {
    fn embedder(&self) -> Embedder;
    fn query<'a>(&'a self, text: &'a str) -> LocalBoxFuture<'a, Result<Vec<f32>>>;
    /// The vectors of each text's windows.
    fn passages<'a>(
        &'a self,
        texts: &'a [String],
    ) -> LocalBoxFuture<'a, Result<Vec<Vec<Vec<f32>>>>>;
    /// Lets go of what only documents need.
    fn rest(&self) {}
}

/// The folder at `url`, or the site's own model.
pub fn model_folder(url: Option<&str>) -> ModelFolder {
    let folder = url
        .unwrap_or("model")
        .trim()
        .trim_end_matches(MODEL_FILE)
        .trim_end_matches('/');
    ModelFolder {
        url: absolute_url(&format!("{folder}/")),
        database: site_name(),
    }
}

/// Fails if the choice could never work.
#[wasm_split(meaning, fallible)]
pub fn check(choice: Choice) -> LazyTask<()> {
    Ok(Box::pin(async move {
        match choice {
            Choice::Local(url) => model_folder(Some(&url)).describe().await.map(drop),
            Choice::Endpoint(endpoint) => endpoint.request("", None).and(endpoint.require_model()),
        }
    }))
}

#[wasm_split(meaning, fallible)]
pub fn start(choice: Choice) -> LazyTask<Rc<dyn Embedding>> {
    Ok(Box::pin(async move {
        Ok(match &choice {
            Choice::Local(url) => {
                Rc::new(Local::start(model_folder(Some(url)), &choice).await?) as Rc<dyn Embedding>
            }
            Choice::Endpoint(server) => Rc::new(Remote(
                embedder_of(server),
                RemoteEmbedder::new(Client::new(server.clone(), net())),
            )),
        })
    }))
}

struct Remote(Embedder, RemoteEmbedder);

impl Embedding for Remote {
    fn embedder(&self) -> Embedder {
        self.0.clone()
    }

    fn query<'a>(&'a self, text: &'a str) -> LocalBoxFuture<'a, Result<Vec<f32>>> {
        Box::pin(self.1.query(text))
    }

    fn passages<'a>(
        &'a self,
        texts: &'a [String],
    ) -> LocalBoxFuture<'a, Result<Vec<Vec<Vec<f32>>>>> {
        Box::pin(self.1.passages(texts))
    }
}

struct Local {
    folder: ModelFolder,
    info: ModelInfo,
    /// The first also embeds the queries, and stays.
    workers: RefCell<Vec<Worker>>,
}

async fn call<T: DeserializeOwned>(worker: &Worker, call: Call) -> Result<T> {
    Ok(worker.call(&call, &JsValue::UNDEFINED).await?.0)
}

impl Local {
    async fn start(folder: ModelFolder, choice: &Choice) -> Result<Self> {
        let meaning = &app().meaning;
        let info = folder.describe().await?;
        let worker = Worker::new(worker_url("embed_worker"));
        offline::uses(offline::EMBEDDER);
        if !folder.is_kept().await {
            let mut done = 0;
            for part in &info.parts {
                if meaning.choice.get_untracked().as_ref() != Some(choice) {
                    return Err(limpid::base::finding::Code::Interrupted
                        .because(limpid::phrase!("Stopped.")));
                }
                meaning.status.set(Status::Downloading(done, info.bytes()));
                call::<()>(&worker, Call::Fetch(folder.clone(), part.clone())).await?;
                done += part.bytes;
            }
            meaning.status.set(Status::Resting);
        }
        call::<()>(&worker, Call::Load(folder.clone(), info.clone())).await?;
        Ok(Self {
            folder,
            info,
            workers: RefCell::new(vec![worker]),
        })
    }

    async fn worker(&self, number: usize) -> Result<Worker> {
        if let Some(worker) = self.workers.borrow().get(number) {
            return Ok(worker.clone());
        }
        let worker = Worker::new(worker_url("embed_worker"));
        call::<()>(&worker, Call::Load(self.folder.clone(), self.info.clone())).await?;
        self.workers.borrow_mut().push(worker.clone());
        Ok(worker)
    }
}

impl Embedding for Local {
    fn embedder(&self) -> Embedder {
        self.info.embedder()
    }

    fn query<'a>(&'a self, text: &'a str) -> LocalBoxFuture<'a, Result<Vec<f32>>> {
        Box::pin(async { call(&self.worker(0).await?, Call::Query(text.to_owned())).await })
    }

    fn passages<'a>(
        &'a self,
        texts: &'a [String],
    ) -> LocalBoxFuture<'a, Result<Vec<Vec<Vec<f32>>>>> {
        Box::pin(async move {
            let cores = window().navigator().hardware_concurrency() as usize;
            let count = cores
                .min(texts.len() / PASSAGES_PER_WORKER)
                .clamp(1, MOST_WORKERS);
            let next = Cell::new(0);
            let vectors = RefCell::new(vec![Vec::new(); texts.len()]);
            let work = async |number: usize| -> Result<()> {
                let worker = self.worker(number).await?;
                while let Some(text) = texts.get(next.get()) {
                    let position = next.replace(next.get() + 1);
                    let windows = call(&worker, Call::Passage(text.clone())).await?;
                    vectors.borrow_mut()[position] = windows;
                }
                Ok(())
            };
            try_join_all((0..count).map(&work)).await?;
            Ok(vectors.take())
        })
    }

    fn rest(&self) {
        self.workers.borrow_mut().truncate(1);
    }
}
