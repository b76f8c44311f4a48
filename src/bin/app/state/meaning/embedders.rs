//! The two kinds of embedder: a model in workers, and a server.

use crate::{
    lazy::{LazyTask, wasm_split},
    state::{
        app,
        encoders::{self, Encoders, call},
        signals::Choice,
    },
};
use futures::future::{LocalBoxFuture, try_join_all};
use leptos::prelude::*;
use limpid::{
    base::finding::Result,
    browser::{
        embed_service::{Call, ModelFolder},
        net,
    },
    embed::endpoint::{RemoteEmbedder, embedder_of},
    llm::Client,
    search::vectors::Embedder,
};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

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
    encoders::folder(url.unwrap_or("model"), false)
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
                let meaning = &app().meaning;
                let is_wanted = || meaning.choice.get_untracked().as_ref() == Some(&choice);
                Rc::new(Encoders::start(model_folder(Some(url)), meaning.status, is_wanted).await?)
                    as Rc<dyn Embedding>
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

impl Embedding for Encoders {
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
            let count = encoders::worth_using(texts.len() / PASSAGES_PER_WORKER);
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
        Encoders::rest(self);
    }
}
