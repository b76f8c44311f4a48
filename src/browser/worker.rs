//! The page's end of a worker. It is our own because gloo-worker has no error handler and no transfer list.
//!
//! A request is `[id, call as JSON, payload]` and its reply `[id, succeeded, result or finding as JSON, payload]`.
//! Payloads are JavaScript values, so that large ones never pass through the page's wasm memory. A reply with id 0
//! says that the worker is ready, or that it has died.

use super::{BrowserClock, js};
use crate::base::{
    clock::within,
    finding::{Code, Finding, Result},
    json,
};
use futures::channel::oneshot;
use js_sys::{Array, ArrayBuffer};
use serde::{Serialize, de::DeserializeOwned};
use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::{Rc, Weak},
    time::Duration,
};
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use wasm_bindgen_futures::spawn_local;
use web_sys::{WorkerOptions, WorkerType};

/// Enough to download the largest worker over a slow line.
const START_LIMIT: Duration = Duration::from_secs(180);

/// A worker that starts on first use, and again after it has died.
#[derive(Clone)]
pub struct Worker(Rc<Shared>);

type Caller = oneshot::Sender<Result<(String, JsValue)>>;

struct Shared {
    url: String,
    running: RefCell<Option<Running>>,
    waiting: RefCell<BTreeMap<u32, Caller>>,
    last_id: Cell<u32>,
}

struct Running {
    worker: web_sys::Worker,
    /// Dropping it calls off the deadline for starting.
    starting: Option<oneshot::Sender<()>>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

impl Worker {
    pub fn new(url: String) -> Self {
        Self(Rc::new(Shared {
            url,
            running: RefCell::default(),
            waiting: RefCell::default(),
            last_id: Cell::new(0),
        }))
    }

    pub async fn call<T: DeserializeOwned>(
        &self,
        call: &impl Serialize,
        payload: &JsValue,
    ) -> Result<(T, JsValue)> {
        let (result, payload) = self.exchange(json::write(call), payload).await?;
        Ok((
            json::parse(&result).map_err(|error| failed(&error.to_string()))?,
            payload,
        ))
    }

    async fn exchange(&self, call: String, payload: &JsValue) -> Result<(String, JsValue)> {
        let id = self.0.last_id.get() + 1;
        self.0.last_id.set(id);
        let transfer = if payload.has_type::<ArrayBuffer>() {
            Array::of1(payload)
        } else {
            Array::new()
        };
        let request = Array::of3(&id.into(), &call.into(), payload);
        let posted = self
            .started()
            .and_then(|worker| worker.post_message_with_transfer(&request, &transfer));
        posted.map_err(|thrown| failed(&js::message_of(&thrown)))?;
        let (sender, reply) = oneshot::channel();
        self.0.waiting.borrow_mut().insert(id, sender);
        reply.await.unwrap_or_else(|_| Err(failed("")))
    }

    /// Ends the worker, failing whatever it was doing. The next call starts another.
    pub fn end(&self, why: &Finding) {
        self.0.end(why);
    }

    fn started(&self) -> Result<web_sys::Worker, JsValue> {
        if let Some(running) = &*self.0.running.borrow() {
            return Ok(running.worker.clone());
        }
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = web_sys::Worker::new_with_options(&self.0.url, &options)?;
        let listener = |listen: fn(&Shared, &JsValue)| {
            let shared = Rc::downgrade(&self.0);
            Closure::<dyn Fn(JsValue)>::new(move |event| {
                shared
                    .upgrade()
                    .into_iter()
                    .for_each(|shared| listen(&shared, &event))
            })
            .into_js_value()
        };
        worker.set_onmessage(Some(
            listener(|shared, event| shared.receive(&js::get(event, "data").unchecked_into()))
                .unchecked_ref(),
        ));
        worker.set_onerror(Some(
            listener(|shared, event| shared.end(&failed(&js::message_of(event)))).unchecked_ref(),
        ));
        let (starting, started) = oneshot::channel();
        spawn_local(watch_start(Rc::downgrade(&self.0), started));
        self.0.running.replace(Some(Running {
            worker: worker.clone(),
            starting: Some(starting),
        }));
        Ok(worker)
    }
}

async fn watch_start(shared: Weak<Shared>, started: oneshot::Receiver<()>) {
    if let (None, Some(shared)) = (
        within(&BrowserClock, START_LIMIT, started).await,
        shared.upgrade(),
    ) {
        shared.end(&failed("timeout"));
    }
}

impl Shared {
    fn receive(&self, reply: &Array) {
        // pdf.js greets its page in a form of its own.
        if !reply.is_array() {
            return;
        }
        let id = reply.get(0).as_f64().unwrap_or(0.0) as u32;
        let succeeded = reply.get(1).is_truthy();
        let text = reply.get(2).as_string().unwrap_or_default();
        let waiting = self.waiting.borrow_mut().remove(&id);
        match (waiting, succeeded) {
            (Some(caller), true) => drop(caller.send(Ok((text, reply.get(3))))),
            (Some(caller), false) => {
                drop(caller.send(Err(json::parse(&text).unwrap_or_else(|_| failed(&text)))))
            }
            (None, true) => self
                .running
                .borrow_mut()
                .iter_mut()
                .for_each(|running| running.starting = None),
            (None, false) => self.end(&failed(&text)),
        }
    }

    fn end(&self, why: &Finding) {
        self.running.take();
        for caller in self.waiting.take().into_values() {
            drop(caller.send(Err(why.clone())));
        }
    }
}

fn failed(detail: &str) -> Finding {
    Code::WorkerFailed
        .because(phrase!(
            "A background worker stopped or could not be loaded ({detail}). Nothing stored was lost.",
            detail = detail
        ))
        .fix(phrase!("Try again. If it fails again, reload the page while online."))
}
