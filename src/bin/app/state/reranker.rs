//! The reranker that this device uses: a model in workers, or a server.

use super::{
    app,
    device::{keys, preferences},
    encoders::{self, Encoders, call},
    signals::{Choice, Status},
};
use crate::{
    language::say,
    lazy::{LazyTask, wasm_split},
};
use futures::future::{FutureExt, LocalBoxFuture, Shared, try_join_all};
use leptos::prelude::*;
use limpid::{
    base::{
        clock::within,
        finding::{Code, Finding, Result},
        preferences::Lifetime,
    },
    browser::{
        BrowserClock,
        embed_service::{Call, ModelFolder},
        net,
    },
    embed::rerank,
    llm::Client,
    phrase,
    workspace::device::SavedEndpoint,
};
use std::{cell::RefCell, rc::Rc, time::Duration};

const LOCAL_URL: &str = "reranker-model";
/// After this the words decide, and a finding says so.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const TEXTS_PER_WORKER: usize = 4;

type Starting = Shared<LocalBoxFuture<'static, Result<Rc<Encoders>>>>;

thread_local!(static STARTING: RefCell<Option<Starting>> = RefCell::default());

/// The folder at `url`, or the site's own reranker.
pub fn folder(url: Option<&str>) -> ModelFolder {
    encoders::folder(url.unwrap_or("reranker"), true)
}

/// Takes up what was chosen on an earlier visit, or in another tab.
pub(super) fn restore() {
    let local = || {
        preferences()
            .get(Lifetime::Device, LOCAL_URL)
            .map(Choice::Local)
    };
    take_up(
        SavedEndpoint::RERANKER
            .load(&keys())
            .map(Choice::Endpoint)
            .or_else(local),
    );
}

fn take_up(choice: Option<Choice>) {
    let reranker = &app().reranker;
    if reranker.choice.get_untracked() != choice {
        STARTING.take();
        reranker.status.set(Status::Resting);

        reranker.choice.set(choice);
    }
}

/// Choosing a local model is agreeing to its download, which goes on in the background.
#[wasm_split(meaning, fallible)]
pub fn choose(choice: Option<Choice>, keep_key: bool) -> LazyTask<()> {
    Ok(Box::pin(async move {
        let (url, endpoint) = match &choice {
            Some(Choice::Local(url)) => (Some(url), None),
            Some(Choice::Endpoint(endpoint)) => (None, Some(endpoint)),
            None => (None, None),
        };
        if let Some(url) = url {
            folder(Some(url)).describe().await?;
        }
        if let Some(endpoint) = endpoint {
            endpoint.request("", None).and(endpoint.require_model())?;
        }
        preferences().set(Lifetime::Device, LOCAL_URL, url);
        SavedEndpoint::RERANKER.save(&keys(), endpoint, keep_key);
        take_up(choice.clone());
        if let Some(url) = url {
            drop(started(url));
        }
        Ok(())
    }))
}

/// The local model, which is started on first use and again after a failure.
fn started(url: &str) -> Starting {
    let reranker = &app().reranker;
    if let Some(starting) = STARTING.with_borrow(Clone::clone) {
        return starting;
    }
    let choice = Some(Choice::Local(url.to_owned()));
    let folder = folder(Some(url));
    let start = async move {
        let is_wanted = || reranker.choice.get_untracked() == choice;
        let started = Encoders::start(folder, reranker.status, is_wanted).await;
        if let Err(fault) = &started
            && is_wanted()
        {
            STARTING.take();
            reranker.status.set(Status::Failed(fault.clone()));
        }
        started.map(Rc::new)
    };
    reranker.status.set(Status::Resting);
    let starting = start.boxed_local().shared();
    STARTING.set(Some(starting.clone()));
    // A download goes on after the search that began it has stopped waiting.
    wasm_bindgen_futures::spawn_local(starting.clone().map(drop));
    starting
}

/// Waits until the model has been fetched and started, and fails if that did.
pub async fn idle() -> Result<()> {
    if let Some(starting) = STARTING.with_borrow(Clone::clone) {
        let _ = starting.await;
    }
    match app().reranker.status.get_untracked() {
        Status::Failed(fault) => Err(fault),
        _ => Ok(()),
    }
}

/// `None` while there is no reranker, or it is being fetched.
pub(super) async fn logits(question: &str, texts: Vec<String>) -> Result<Option<Vec<f32>>> {
    let reranker = &app().reranker;
    let is_downloading = matches!(reranker.status.get_untracked(), Status::Downloading(..));
    let Some(choice) = reranker.choice.get_untracked().filter(|_| !is_downloading) else {
        return Ok(None);
    };
    let score = async {
        match choice {
            Choice::Local(url) => {
                let encoders = started(&url).await?;
                // A worker that died has lost its model.
                in_workers(&encoders, question, &texts)
                    .await
                    .inspect_err(|_| drop(STARTING.take()))
            }
            Choice::Endpoint(server) => {
                rerank::logits(&Client::new(server, net()), question, &texts).await
            }
        }
    };
    let late = || Err(Code::Unreachable.because(phrase!("It did not answer in time.")));
    let logits = within(&BrowserClock, LONGEST_WAIT, score)
        .await
        .unwrap_or_else(late);
    logits.map(Some).map_err(|cause| Finding {
        message: phrase!(
            "The reranker was left out. {cause}",
            cause = say(&cause.message)
        ),
        ..cause
    })
}

/// The texts are dealt out in turn, so that each worker has some long and some short.
async fn in_workers(encoders: &Encoders, question: &str, texts: &[String]) -> Result<Vec<f32>> {
    let count = encoders::worth_using(texts.len() / TEXTS_PER_WORKER);
    let work = async |number: usize| -> Result<Vec<f32>> {
        let share = Call::Rerank {
            question: question.to_owned(),
            texts: texts.iter().skip(number).step_by(count).cloned().collect(),
        };
        call(&encoders.worker(number).await?, share).await
    };
    let shares = try_join_all((0..count).map(&work)).await?;
    Ok((0..texts.len())
        .map(|at| shares[at % count][at / count])
        .collect())
}
