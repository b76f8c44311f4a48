//! The language model that runs in this page: choosing it, fetching it and starting it. All of this loads on first use.

mod engine;
mod fetch;
mod pieces;

pub use fetch::{go_on, on_disk, pause};

use super::{
    app,
    device::{preferences, servers},
    offline,
};
use crate::{
    dom::{absolute_url, script},
    lazy::{Lazy, LazyTask, wasm_split},
};
use leptos::prelude::*;
use limpid::{
    base::finding::{Finding, Result},
    browser::uncached_net,
    llm::{
        Model, ModelChoice,
        in_page::{FOLDER, KeptModels, ModelFile, PageModel, Pieces, faults, look_up},
    },
};
use pieces::StoredPieces;

#[derive(Clone, Default, PartialEq)]
pub enum Stage {
    #[default]
    Resting,
    /// Bytes so far, and in all.
    Fetching(u64, u64),
    Starting,
    Measuring,
    /// With the seconds until the answer.
    Reading(u32),
    Failed(Finding),
}

/// Why one thread is used until the page is loaded again.
#[derive(Clone, Copy)]
pub enum OneThread {
    CoresBusy,
    StartStalled,
}

#[derive(Clone, Default)]
pub struct Signals {
    pub stage: ArcRwSignal<Stage>,
    /// Whether the page will be isolated, and so have threads, once it is loaded again.
    pub gains_by_reload: ArcRwSignal<bool>,
    pub one_thread: ArcRwSignal<Option<OneThread>>,
    changed: ArcTrigger,
}

pub fn signals() -> Signals {
    thread_local!(static SIGNALS: Signals = Signals::default());
    SIGNALS.with(Clone::clone)
}

fn kept() -> KeptModels {
    KeptModels(preferences())
}

fn change(name: &str, change: &dyn Fn(&mut ModelFile)) {
    kept().change(name, change);
    signals().changed.notify();
}

/// The models on this device. A view that reads them follows them.
pub fn all() -> KeptModels {
    signals().changed.track();
    app().model.track();
    kept()
}

/// How much of it is here.
pub async fn bytes_kept(name: String) -> Result<u64> {
    StoredPieces::of(&name).bytes().await
}

/// The site's own model, which it may not have.
pub async fn of_site() -> Result<ModelFile> {
    described(ModelFile::at(&absolute_url(FOLDER))?).await
}

pub async fn described(file: ModelFile) -> Result<ModelFile> {
    let source = file.url.clone();
    look_up(&uncached_net(), file, &source).await
}

/// Notes a model that the user has agreed to fetch, and returns its name.
pub fn add(file: ModelFile) -> Result<String> {
    let name = kept().add(file);
    if kept().named(&name).is_none() {
        return Err(faults::no_room());
    }
    forgive(&name);
    offline::ask_to_persist();
    Ok(name)
}

/// Lets a model be tried again after a pause or a failure.
fn forgive(name: &str) {
    change(name, &|file| {
        file.is_paused = false;
        file.fault = None;
    });
    signals().stage.set(Stage::Resting);
}

/// For a script, whose call stands for the user's agreement.
#[wasm_split(more, fallible)]
pub fn add_address(url: String) -> LazyTask<String> {
    Ok(Box::pin(async move {
        let file = ModelFile::at(&absolute_url(&url))?;
        if !file.is_in_parts() {
            return add(file);
        }
        // With no network, the one that is here serves.
        let known = kept().like(&file);
        add(described(file).await.or_else(|fault| known.ok_or(fault))?)
    }))
}

/// Lets go of what is no longer chosen. With `fetches`, goes on with the download of what is.
#[wasm_split(more, fallible)]
pub fn follow_choice(fetches: bool) -> Lazy<()> {
    let chosen = servers().page_model();
    fetch::keep_only(chosen.as_deref());
    match app().model.get_untracked() {
        ModelChoice::Page(name) => engine::keep_only(Some(&name)),
        _ => engine::keep_only(None),
    }
    if let Some(name) = chosen.filter(|_| fetches) {
        fetch::begin(&name);
    }
    Ok(())
}

pub async fn remove(name: &str) -> Result<()> {
    StoredPieces::of(name).clear().await?;
    kept().remove(name);
    app().cached.notify();
    signals().changed.notify();
    if kept().all().is_empty() {
        isolate(false).await;
    }
    Ok(())
}

/// Without a service worker there is one thread, which the page says.
async fn isolate(is_wanted: bool) {
    if offline::cache("").await.is_err() {
        return;
    }
    let gains = script("offline.js", "isolate", &[&is_wanted.into()]).await;
    let gains = gains.is_ok_and(|gains| gains.is_truthy());
    signals().gains_by_reload.set(gains);
}

/// Waits until the chosen model has been fetched and started, and fails if that did.
#[wasm_split(more, fallible)]
pub fn idle(name: String) -> LazyTask<()> {
    Ok(Box::pin(async move {
        fetch::begin(&name);
        fetch::ended().await;
        if kept().named(&name).is_some_and(|file| file.is_paused) {
            return Ok(());
        }
        engine::started(&name).await.map(drop)
    }))
}

#[wasm_split(more, fallible)]
pub(super) fn model(name: String) -> Lazy<Box<dyn Model>> {
    Ok(Box::new(PageModel {
        traits: kept().named(&name).and_then(|file| file.traits),
        engine: engine::InWorker(name.clone()),
        name,
    }))
}
