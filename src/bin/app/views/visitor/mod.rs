//! The page as the widget's engine, in a frame that nobody sees. `widget-engine.js` carries the messages.

mod offers;

use super::ask::answer::draw;
use crate::{
    dom,
    lazy::{LazyTask, wasm_split},
    state::{
        app, notices,
        runs::{self, AskRequest, Listener, Place},
        search::{knowledge, narrow_to},
        signals::Content,
    },
};
use futures::future::{LocalBoxFuture, pending};
use js_sys::{Array, Function, Promise};
use leptos::prelude::*;
use limpid::{
    base::{
        finding::{Finding, Result},
        json,
    },
    browser::js,
    llm::message::{self, Delta},
    publish::{
        answer::Answer,
        listing::{Wanted, list},
    },
    search::Filter,
    trace::{Decision, Logged},
    workspace::run::RunOptions,
};
use offers::Offer;
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::{JsValue, closure::Closure};

#[derive(Deserialize)]
enum Call {
    List(Wanted),
    Ask {
        question: String,
        conversation: Option<String>,
        filter: Filter,
    },
    Offers,
    Switch {
        offer: Offer,
        on: bool,
    },
}

/// If the page could not start, every call is answered with the reason.
pub async fn serve(started: Result<()>) {
    let call = Closure::<dyn Fn(String, Function) -> Promise>::new(move |call, report| {
        let started = started.clone();
        let answering = async move {
            started?;
            answer(call, report).await?.await
        };
        wasm_bindgen_futures::future_to_promise(async {
            answering
                .await
                .map_err(|finding| json::write(&finding).into())
        })
    });
    // The widget gives up on a frame that never answers, and says so.
    let _ = dom::script("widget-engine.js", "serve", &[&call.into_js_value()]).await;
}

/// Returns JSON, and for an answer its text as an element.
#[wasm_split(agent, fallible)]
fn answer(call: String, report: Function) -> LazyTask<JsValue> {
    Ok(Box::pin(async move {
        let mut text = JsValue::NULL;
        let result = match json::parse(&call).map_err(|error| js::invalid(&error.to_string()))? {
            Call::List(wanted) => {
                offers::ready().await;
                narrow_to(wanted.filter.clone());
                json::write(&list(&knowledge(), wanted).await?)
            }
            Call::Ask {
                question,
                conversation,
                filter,
            } => {
                narrow_to(filter);
                ask(question, conversation, &mut text).await?.to_string()
            }
            Call::Offers => offers::all().await.to_string(),
            Call::Switch { offer, on } => {
                let report = |done: usize, total: usize| {
                    drop(report.call2(&JsValue::NULL, &done.into(), &total.into()))
                };
                offer.switch(on, &report).await?;
                offers::all().await.to_string()
            }
        };
        Ok(Array::of2(&result.into(), &text).into())
    }))
}

async fn ask(question: String, conversation: Option<String>, text: &mut JsValue) -> Result<Value> {
    offers::ready().await;
    let request = AskRequest {
        chosen: Vec::new(),
        question,
        place: conversation.map_or(Place::NewConversation, Place::Conversation),
        options: RunOptions::default(),
        listener: Some(Box::new(Unattended)),
    };
    let (chat, turn) = runs::ask(request).await?.await?;
    let run = turn.run.get_untracked();
    if let Ok(root) = document().create_element("div") {
        draw(&root, run.answer(), &run, &turn.history);
        *text = root.into();
    }
    let mut answer = Answer::of(&run, &turn.history);
    answer.findings.extend(unseen_failures());
    Ok(json!({"answer": answer, "conversation": chat.id}))
}

/// Takes those that would have been shown over the page.
fn unseen_failures() -> Vec<Finding> {
    let mut failures = Vec::new();
    for notice in app().notices.get_untracked() {
        if let Content::Failure(finding) = notice.content {
            failures.push(finding);
        }
        notices::dismiss(&notice.id);
    }
    failures
}

/// Nobody is there to approve a call.
struct Unattended;

impl Listener for Unattended {
    fn event(&self, _: &Logged) {}

    fn delta(&self, _: &Delta) {}

    fn approve(&self, _: &message::Call, _: &Value) -> Option<LocalBoxFuture<'static, Decision>> {
        Some(Box::pin(async {
            Decision::Refuse {
                reason: String::new(),
            }
        }))
    }

    fn stopped(&self) -> LocalBoxFuture<'static, ()> {
        Box::pin(pending())
    }
}
