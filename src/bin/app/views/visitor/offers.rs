//! What a visitor can switch on from the widget, each with what it costs them.

use crate::{
    state::{
        app, meaning, models, reranker,
        signals::{Choice, Status},
    },
    views::widgets::byte_size,
};
use futures::future::{Either, select};
use leptos::prelude::*;
use limpid::{
    base::finding::Result,
    browser::{embed_service::ModelFolder, sleep},
    llm::{Endpoint, ModelChoice},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::pin::pin;

const REPORT_EVERY_MS: f64 = 250.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Offer {
    Endpoint,
    Reranker,
    Meaning,
}

fn suggested() -> Option<Endpoint> {
    app()
        .workspace
        .with_untracked(|workspace| workspace.suggested_endpoint.clone())
}

async fn size_of(folder: ModelFolder) -> Option<String> {
    Some(byte_size(folder.describe().await.ok()?.bytes() as u64))
}

pub async fn all() -> Value {
    let mut offers = Vec::new();
    for offer in [Offer::Endpoint, Offer::Reranker, Offer::Meaning] {
        if let Some((is_on, text, label)) = offer.described().await {
            offers.push(json!({"offer": offer, "isOn": is_on, "text": text, "label": label}));
        }
    }
    offers.into()
}

/// A search does not wait for an embedder that is starting, but a visitor who chose one expects it to be used.
pub async fn ready() {
    // The search that follows reports a failure.
    let _ = meaning::idle().await;
}

impl Offer {
    /// Whether it is on, what to tell the visitor, and its button. `None` if the site does not have it.
    async fn described(self) -> Option<(bool, String, String)> {
        let on = |text| Some((true, text, t!("Switch off")));
        match self {
            Self::Endpoint if let ModelChoice::Server(server) = app().model.get_untracked() => {
                on(t!(
                    "Questions go to {model} at {origin}.",
                    model = server.model,
                    origin = server.origin().ok()?
                ))
            }
            Self::Endpoint => {
                let server = suggested()?;
                let text = t!(
                    "{model} can write the answer. Your questions and the passages found will go to {origin}.",
                    model = server.model,
                    origin = server.origin().ok()?
                );
                Some((false, text, t!("Ask the model")))
            }
            Self::Reranker if app().reranker.choice.with_untracked(Option::is_some) => {
                on(t!("The reranker is on."))
            }
            Self::Reranker => {
                let size = size_of(reranker::folder(None)).await?;
                let text = t!(
                    "A closer reading finds more answers. It runs on this device, after a download of {size}.",
                    size = size
                );
                Some((false, text, t!("Read more closely")))
            }
            Self::Meaning if app().meaning.is_on() => on(t!("Search by meaning is on.")),
            Self::Meaning => {
                app().stats.get_untracked().embedder?;
                let size = size_of(meaning::model_folder(None)).await?;
                let text = t!(
                    "Search by meaning finds other wordings and languages. It runs on this device, after a download of {size}.",
                    size = size
                );
                Some((false, text, t!("Search by meaning")))
            }
        }
    }

    /// Ends when it is ready for use. `report` gets the bytes of a download so far, and in all.
    pub async fn switch(self, on: bool, report: &dyn Fn(usize, usize)) -> Result<()> {
        let local = |folder: ModelFolder| on.then_some(Choice::Local(folder.url));
        match self {
            Self::Endpoint => {
                match suggested().filter(|_| on) {
                    Some(server) => models::save(server, false),
                    None => models::switch_to(ModelChoice::Simulated),
                }
                Ok(())
            }
            Self::Reranker => {
                reranker::choose(local(reranker::folder(None)), false)
                    .await?
                    .await?;
                with_progress(reranker::idle(), app().reranker.status, report).await
            }
            Self::Meaning => {
                meaning::choose(local(meaning::model_folder(None)), false).await?;
                with_progress(meaning::idle(), app().meaning.status, report).await
            }
        }
    }
}

async fn with_progress(
    work: impl Future<Output = Result<()>>,
    status: RwSignal<Status>,
    report: &dyn Fn(usize, usize),
) -> Result<()> {
    let mut work = pin!(work);
    loop {
        if let Either::Left((outcome, _)) = select(&mut work, pin!(sleep(REPORT_EVERY_MS))).await {
            return outcome;
        }
        if let Status::Downloading(done, total) = status.get_untracked() {
            report(done, total);
        }
    }
}
