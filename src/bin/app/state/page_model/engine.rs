//! The worker that runs the model, `src/site/chat_worker.js`. It is started on first use, and again after a failure.

use super::{OneThread, Stage, StoredPieces, change, isolate, kept, signals};
use crate::{
    dom::worker_url,
    state::{
        device::{preferences, servers},
        offline,
    },
};
use futures::{
    StreamExt, TryStreamExt,
    future::{FutureExt, LocalBoxFuture, Shared},
    stream::{self, LocalBoxStream},
};
use leptos::prelude::*;
use limpid::{
    agent::trial_request,
    base::{
        clock::within,
        finding::{Code, Result},
        preferences::Lifetime,
    },
    browser::{BrowserClock, worker::Worker},
    http::Failure,
    llm::in_page::{Engine, Pace, Pieces, Processor, body, faults},
};
use serde::Deserialize;
use serde_json::{Value, json};
use std::{
    cell::{Cell, RefCell},
    time::Duration,
};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use web_sys::Blob;

/// Set while a model loads. A browser that is short of memory ends the page without a word, and this outlasts that.
const LOADING: &str = "page-model-loading";
const TRIAL_TOKENS: usize = 8;
/// The engine takes about a second to start. Safari's also copies the model meanwhile, which gets time of its own.
const START_SECONDS: u64 = 20;
const SLOWEST_COPY_BYTES_A_SECOND: u64 = 10_000_000;

#[derive(Clone)]
pub(super) struct Running {
    name: String,
    worker: Worker,
    processor: Processor,
}

type Starting = Shared<LocalBoxFuture<'static, Result<Running>>>;

thread_local! {
    static STARTING: RefCell<Option<(String, Starting)>> = RefCell::default();
    static MAY_USE_GPU: Cell<bool> = const { Cell::new(true) };
    static HAS_LOADED: Cell<bool> = const { Cell::new(false) };
    static LAST_NUMBER: Cell<u32> = const { Cell::new(0) };
}

/// Frees any other's memory, once its last reply is written.
pub(super) fn keep_only(name: Option<&str>) {
    STARTING.with_borrow_mut(|starting| starting.take_if(|(own, _)| Some(own.as_str()) != name));
}

pub(super) async fn started(name: &str) -> Result<Running> {
    let running = starting(name).await?;
    if running.processor.threads == 1 || may_use_threads() {
        return Ok(running);
    }
    // Its memory is freed first, and another caller may have begun the next already.
    drop(running);
    STARTING.with_borrow_mut(|starting| starting.take_if(|(_, own)| has_threads(own)));
    starting(name).await
}

fn may_use_threads() -> bool {
    signals().one_thread.get_untracked().is_none()
}

fn has_threads(starting: &Starting) -> bool {
    matches!(starting.peek(), Some(Ok(running)) if running.processor.threads > 1)
}

fn starting(name: &str) -> Starting {
    keep_only(Some(name));
    STARTING.with_borrow_mut(|starting| {
        let begin = || {
            let starting = start(name.to_owned()).boxed_local().shared();
            // Stop ends the question, and the next one is spared the wait.
            spawn_local(starting.clone().map(drop));
            (name.to_owned(), starting)
        };
        starting.get_or_insert_with(begin).1.clone()
    })
}

async fn start(name: String) -> Result<Running> {
    let stage = signals().stage;
    let file = kept().named(&name).unwrap_or_default();
    let started = match (file.traits, file.fault, stage.get_untracked()) {
        (Some(traits), ..) => {
            stage.set(Stage::Starting);
            let started = watched(start_on_best(&name, traits.context_tokens)).await;
            // If another has been chosen meanwhile, this one's fault is not to be shown as its.
            let fault = started.clone().err();
            let fault = fault.filter(|_| servers().page_model().as_ref() == Some(&name));
            stage.set(fault.map(Stage::Failed).unwrap_or_default());
            started
        }
        (_, Some(fault), _) | (.., Stage::Failed(fault)) => Err(fault),
        _ => Err(faults::not_here()),
    };
    if started.is_ok() {
        spawn_local(isolate(true));
    } else {
        STARTING.with_borrow_mut(|starting| starting.take_if(|(own, _)| *own == name));
    }
    started
}

/// Fails once, without trying, if the last attempt took the page with it.
async fn watched(start: impl Future<Output = Result<Running>>) -> Result<Running> {
    let mark = |is_loading: bool| {
        preferences().set(Lifetime::Tab, LOADING, is_loading.then_some(&true));
    };
    let is_marked = preferences().get::<bool>(Lifetime::Tab, LOADING).is_some();
    if !HAS_LOADED.replace(true) && is_marked {
        mark(false);
        return Err(faults::tab_killed());
    }
    mark(true);
    let leaving = window_event_listener_untyped("pagehide", move |_| mark(false));
    let started = start.await;
    leaving.remove();
    mark(false);
    started
}

/// A graphics driver can fail in many ways, and the processor is then tried instead: one thread of it, after a stall.
async fn start_on_best(name: &str, context_tokens: usize) -> Result<Running> {
    offline::uses(offline::CHAT);
    let pieces = StoredPieces::of(name);
    let file = pieces.joined().await?;
    let is_whole = kept()
        .named(name)
        .is_some_and(|known| known.bytes == file.size() as u64);
    let mut started = Err(faults::cut(file.size() as u64));
    if is_whole {
        started = load(name, &file, context_tokens).await;
        let is_stalled = matches!(&started, Err(fault) if *fault == faults::stalled());
        if is_stalled {
            signals().one_thread.set(Some(OneThread::StartStalled));
        }
        if started.is_err() && (MAY_USE_GPU.replace(false) || is_stalled) {
            started = load(name, &file, context_tokens).await;
            MAY_USE_GPU.set(started.is_err());
        }
    }
    if let Err(fault) = &started
        && fault.code == Code::Damaged
    {
        // So that trying again fetches it again.
        change(name, &|file| {
            file.traits = None;
            file.fault = Some(fault.clone());
        });
        pieces.clear().await?;
    }
    started
}

async fn load(name: &str, file: &Blob, context_tokens: usize) -> Result<Running> {
    let worker = Worker::new(worker_url("chat_worker"));
    let ask = async |request: Value, payload: &JsValue| {
        let reply = call(&worker, request, payload).await;
        reply.map_err(|failure| failure.finding)
    };
    ask(json!({"name": "fetch"}), &JsValue::UNDEFINED).await?;
    let start = json!({
        "name": "start",
        "contextTokens": context_tokens,
        "mayUseGpu": MAY_USE_GPU.get(),
        "mayUseThreads": may_use_threads(),
    });
    // While a debugger watches it, Firefox can block for ever a worker that makes another. So the page keeps the time.
    let seconds = START_SECONDS + file.size() as u64 / SLOWEST_COPY_BYTES_A_SECOND;
    let started = within(
        &BrowserClock,
        Duration::from_secs(seconds),
        ask(start, file),
    )
    .await;
    started.ok_or_else(faults::stalled)??;
    let loaded = ask(json!({"name": "loaded"}), &JsValue::UNDEFINED).await?;
    let processor = Processor::deserialize(loaded)
        .map_err(|error| faults::of_engine(&error.to_string(), "").finding)?;
    let running = Running {
        name: name.to_owned(),
        worker,
        processor,
    };
    if running.pace().is_none() {
        signals().stage.set(Stage::Measuring);
        let mut trial = body(name, &trial_request());
        trial["max_tokens"] = TRIAL_TOKENS.into();
        trial["ignore_eos"] = true.into();
        let chunks = running.clone().complete(trial).try_collect::<Vec<_>>();
        chunks.await.map_err(|failure| failure.finding)?;
    }
    Ok(running)
}

async fn call(worker: &Worker, call: Value, file: &JsValue) -> Result<Value, Failure> {
    let (mut reply, _): (Value, _) = worker.call(&call, file).await?;
    match reply["error"].as_str() {
        Some(error) => Err(faults::of_engine(
            error,
            reply["log"].as_str().unwrap_or_default(),
        )),
        None => Ok(reply["value"].take()),
    }
}

impl Running {
    /// As last measured, if that was on the same processor.
    fn pace(&self) -> Option<Pace> {
        let pace = kept().named(&self.name)?.pace;
        pace.filter(|pace| pace.processor == self.processor)
    }

    fn complete(self, body: Value) -> LocalBoxStream<'static, Result<Value, Failure>> {
        LAST_NUMBER.set(LAST_NUMBER.get() + 1);
        let completion = Completion {
            pace: self.pace(),
            running: self,
            number: LAST_NUMBER.get(),
            body: Some(body),
        };
        let next = async |mut completion: Completion| {
            let chunk = completion.next().await?;
            Ok(chunk.map(|chunk| (chunk, completion)))
        };
        stream::try_unfold(completion, next).boxed_local()
    }
}

struct Completion {
    running: Running,
    number: u32,
    /// Until it has been sent.
    body: Option<Value>,
    /// `None` while the device is being measured.
    pace: Option<Pace>,
}

impl Completion {
    async fn next(&mut self) -> Result<Option<Value>, Failure> {
        let Running {
            name,
            worker,
            processor,
        } = &self.running;
        let next = json!({"name": "next", "number": self.number, "body": self.body.take()});
        let chunk = call(worker, next, &JsValue::UNDEFINED).await?;
        if let Some(pace) = self.pace {
            let stage = pace.seconds_left(&chunk).map(Stage::Reading);
            signals().stage.set(stage.unwrap_or_default());
        }
        if chunk["prompt_progress"].is_null()
            && let Some(pace) = Pace::of(&chunk, *processor)
        {
            match kept().named(name).and_then(|file| file.pace) {
                Some(before) if pace.is_held_up(before) => {
                    signals().one_thread.set(Some(OneThread::CoresBusy))
                }
                _ => change(name, &|file| file.pace = Some(pace)),
            }
        }
        Ok(Some(chunk).filter(|chunk| !chunk.is_null()))
    }
}

impl Drop for Completion {
    fn drop(&mut self) {
        if self.pace.is_some() {
            signals().stage.set(Stage::Resting);
        }
        let worker = self.running.worker.clone();
        let end = json!({"name": "end", "number": self.number});
        spawn_local(async move { drop(call(&worker, end, &JsValue::UNDEFINED).await) });
    }
}

pub(super) struct InWorker(pub String);

impl Engine for InWorker {
    fn complete(&self, body: Value) -> LocalBoxStream<'_, Result<Value, Failure>> {
        let chunks = async {
            let running = started(&self.0).await?;
            let is_gpu = running.processor.is_gpu;
            // After a crash the engine is of no more use.
            let give_up = move |failure: &Failure| {
                if !failure.retry.changes_request() {
                    keep_only(None);
                    MAY_USE_GPU.set(MAY_USE_GPU.get() && !is_gpu);
                }
            };
            Result::<_, Failure>::Ok(running.complete(body).inspect_err(give_up))
        };
        stream::once(chunks).try_flatten().boxed_local()
    }
}
