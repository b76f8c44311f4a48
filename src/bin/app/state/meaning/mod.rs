//! Search by meaning: which embedder this device uses, and the embedding of queries.

mod embedders;
mod job;

use super::{
    app,
    endpoint::EMBEDDINGS,
    library::LibraryClient,
    tabs::{self, Change},
};
use crate::browser::{Kept, absolute_url, site_name};
use embedders::Embedding;
use futures::future::{FutureExt, LocalBoxFuture, Shared};
use leptos::prelude::*;
use limpid::{
    clock::within,
    finding::{Code, Finding, Result},
    llm::Endpoint,
    phrase,
    search::{Mode, vectors::QueryVector},
    web::{BrowserClock, embed_service::ModelFolder, sleep},
};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    time::Duration,
};

const LOCAL_URL: &str = "embedding-model";
const PAUSED: &str = "embedding-paused";
/// After this a search goes on by keywords, and says so.
const LONGEST_WAIT: Duration = Duration::from_secs(15);
const QUERIES_REMEMBERED: usize = 32;

#[derive(Clone, PartialEq)]
pub enum Choice {
    /// The URL of a model's folder.
    Local(String),
    Endpoint(Endpoint),
}

#[derive(Clone, Default, PartialEq)]
pub enum Status {
    #[default]
    Resting,
    /// Bytes so far, and in all.
    Downloading(usize, usize),
    Embedding,
    Failed(Finding),
}

type Starting = Shared<LocalBoxFuture<'static, Result<Rc<dyn Embedding>>>>;

pub struct Meaning {
    pub choice: RwSignal<Option<Choice>>,
    pub status: RwSignal<Status>,
    pub is_paused: RwSignal<bool>,
    /// The id of the chosen embedder, once it has started.
    pub embedder: RwSignal<Option<String>>,
    starting: RefCell<Option<Starting>>,
    is_working: Cell<bool>,
    /// Set when there may be passages that the job has not seen.
    is_due: Cell<bool>,
    /// Moving a slider repeats a query, and should cost no second embedding.
    recent: RefCell<Vec<(String, QueryVector)>>,
}

fn stored_choice() -> Option<Choice> {
    EMBEDDINGS.load().map(Choice::Endpoint).or_else(|| Kept::OnDevice.get(LOCAL_URL).map(Choice::Local))
}

impl Meaning {
    pub(super) fn load() -> Self {
        let (status, embedder, starting, is_working, is_due, recent) = Default::default();
        let is_paused = RwSignal::new(Kept::OnDevice.get::<String>(PAUSED).is_some());
        Self {
            choice: RwSignal::new(stored_choice()),
            status,
            is_paused,
            embedder,
            starting,
            is_working,
            is_due,
            recent,
        }
    }

    pub fn is_on(&self) -> bool {
        self.choice.with_untracked(Option::is_some)
    }

    /// How many passages have a vector, unless those are about to be replaced by another embedder's.
    pub fn embedded(&self) -> usize {
        let (stats, chosen) = (app().stats.get(), self.embedder.get());
        if chosen.is_none() || chosen == stats.embedder.map(|embedder| embedder.id) { stats.embedded } else { 0 }
    }

    /// The chosen embedder, started on first use and again after a failure.
    async fn started(&self) -> Option<Result<Rc<dyn Embedding>>> {
        let choice = self.choice.get_untracked()?;
        let start = || async { embedders::start(choice).await?.await }.boxed_local().shared();
        let starting = self.starting.borrow_mut().get_or_insert_with(start).clone();
        let started = starting.clone().await;
        if self.starting.borrow().as_ref().is_some_and(|current| current.ptr_eq(&starting)) {
            let id = started.as_ref().ok().map(|embedding| embedding.embedder().id);
            if self.embedder.get_untracked() != id {
                self.embedder.set(id);
            }
        }
        Some(started)
    }

    fn forget_embedder(&self) {
        self.starting.take();
        self.recent.take();
    }
}

/// The folder at `url`, or the site's own model.
pub fn model_folder(url: Option<&str>) -> ModelFolder {
    let folder = url.unwrap_or("model").trim().trim_end_matches(limpid::embed::MODEL_FILE).trim_end_matches('/');
    ModelFolder { url: absolute_url(&format!("{folder}/")), database: site_name() }
}

/// Choosing a local model is agreeing to its download.
pub async fn choose(choice: Option<Choice>, keep_key: bool) -> Result<()> {
    let (url, endpoint) = match &choice {
        Some(Choice::Local(url)) => (Some(url), None),
        Some(Choice::Endpoint(endpoint)) => (None, Some(endpoint)),
        None => (None, None),
    };
    if let Some(choice) = choice.clone() {
        embedders::check(choice).await?.await?;
    }
    Kept::OnDevice.set(LOCAL_URL, url);
    EMBEDDINGS.save(endpoint, keep_key);
    tabs::announce(&Change::Embedder);
    take_up(choice).await?;
    pause(false);
    Ok(())
}

/// Takes in another tab's choice, so that the two never embed over each other.
pub async fn reload() -> Result<()> {
    take_up(stored_choice()).await
}

async fn take_up(choice: Option<Choice>) -> Result<()> {
    let meaning = &app().meaning;
    if meaning.choice.get_untracked() != choice {
        meaning.forget_embedder();
        meaning.embedder.set(None);
        meaning.choice.set(choice);
    }
    meaning.status.set(Status::Resting);
    LibraryClient::open().refresh().await
}

pub fn pause(is_paused: bool) {
    Kept::OnDevice.set(PAUSED, is_paused.then_some(&"yes"));
    app().meaning.is_paused.set(is_paused);
    wake();
}

/// Embeds whatever lacks a vector, in the background.
pub fn wake() {
    let meaning = &app().meaning;
    meaning.is_due.set(true);
    if meaning.is_on() && !meaning.is_paused.get_untracked() && !meaning.is_working.replace(true) {
        wasm_bindgen_futures::spawn_local(async {
            let outcome = async { job::embed_all().await?.await }.await;
            if outcome.is_err() {
                meaning.forget_embedder();
            }
            meaning.status.set(outcome.map_or_else(Status::Failed, |()| Status::Resting));
            meaning.is_working.set(false);
        });
    }
}

/// Waits until the background work has ended, and fails if it did.
pub async fn idle() -> Result<()> {
    while app().meaning.is_working.get() {
        sleep(20.0).await;
    }
    if let Status::Failed(finding) = app().meaning.status.get_untracked() { Err(finding) } else { Ok(()) }
}

/// The query's vector, if a search in this mode can use one. It never waits for a download or for the documents.
pub async fn query_vector(query: &str, mode: Mode, has_vectors: bool) -> Result<Option<QueryVector>> {
    let meaning = &app().meaning;
    let is_downloading = matches!(meaning.status.get_untracked(), Status::Downloading(..));
    if mode == Mode::Keyword || !has_vectors || is_downloading || !meaning.is_on() || query.trim().is_empty() {
        return Ok(None);
    }
    if let Some((_, vector)) = meaning.recent.borrow().iter().find(|(known, _)| known == query) {
        return Ok(Some(vector.clone()));
    }
    let embed = async {
        let Some(embedding) = meaning.started().await.transpose()? else { return Ok(None) };
        Ok(Some(QueryVector { values: embedding.query(query).await?, embedder: embedding.embedder().id }))
    };
    let late = || Err(Code::Unreachable.because(phrase!("The embedder did not answer in time.")));
    let vector = within(&BrowserClock, LONGEST_WAIT, embed).await.unwrap_or_else(late).map_err(|cause| {
        meaning.forget_embedder();
        let said = phrase!("Only keywords were searched. {cause}", cause = crate::language::say(&cause.message));
        Finding { message: said, ..cause }
    })?;
    let mut recent = meaning.recent.borrow_mut();
    recent.truncate(QUERIES_REMEMBERED - 1);
    recent.splice(..0, vector.clone().map(|vector| (query.to_owned(), vector)));
    Ok(vector)
}
