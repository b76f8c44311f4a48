//! Search by meaning: which embedder this device uses.

mod embedders;

mod current;

mod job;

pub use current::query_vector;
pub use embedders::model_folder;
pub use job::{idle, wake};

use super::{
    app,
    device::{keys, preferences},
    library::LibraryClient,
    signals::{Choice, Status},
};
use leptos::prelude::*;
use limpid::{
    base::{finding::Result, preferences::Lifetime},
    workspace::device::SavedEndpoint,
};

const LOCAL_URL: &str = "embedding-model";
const PAUSED: &str = "embedding-paused";

fn stored_choice() -> Option<Choice> {
    let local = || {
        preferences()
            .get(Lifetime::Device, LOCAL_URL)
            .map(Choice::Local)
    };
    SavedEndpoint::EMBEDDINGS
        .load(&keys())
        .map(Choice::Endpoint)
        .or_else(local)
}

/// Takes up what was chosen on an earlier visit.
pub(super) fn restore() {
    app().meaning.choice.set(stored_choice());
    app().meaning.is_paused.set(
        preferences()
            .get::<String>(Lifetime::Device, PAUSED)
            .is_some(),
    );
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
    preferences().set(Lifetime::Device, LOCAL_URL, url);
    SavedEndpoint::EMBEDDINGS.save(&keys(), endpoint, keep_key);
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
        current::forget();
        meaning.embedder.set(None);
        meaning.choice.set(choice);
    }
    meaning.status.set(Status::Resting);
    LibraryClient::current().refresh().await
}

pub fn pause(is_paused: bool) {
    preferences().set(Lifetime::Device, PAUSED, is_paused.then_some(&"yes"));
    app().meaning.is_paused.set(is_paused);
    wake();
}
