//! A worker's end of the messages described in [`super::worker`].

use super::js;
use crate::base::{finding::Result, json};
use js_sys::{Array, ArrayBuffer};
use serde::{Serialize, de::DeserializeOwned};
use std::rc::Rc;
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use wasm_bindgen_futures::spawn_local;
use web_sys::DedicatedWorkerGlobalScope;

pub struct Answer {
    json: String,
    payload: JsValue,
}

impl Answer {
    pub fn of(value: impl Serialize) -> Self {
        Self {
            json: json::write(&value),
            payload: JsValue::UNDEFINED,
        }
    }

    pub fn with(self, payload: impl Into<JsValue>) -> Self {
        Self {
            payload: payload.into(),
            ..self
        }
    }
}

fn post(id: &JsValue, succeeded: bool, text: &str, payload: &JsValue) {
    let transfer = if payload.has_type::<ArrayBuffer>() {
        Array::of1(payload)
    } else {
        Array::new()
    };
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    // Numbers, strings and buffers can always be posted.
    let _ = scope.post_message_with_transfer(
        &Array::of4(id, &succeeded.into(), &text.into(), payload),
        &transfer,
    );
}

/// Answers the page's calls for as long as the worker lives. Calls take turns wherever `answer` awaits.
pub fn serve<Call: DeserializeOwned>(
    answer: impl AsyncFn(Call, JsValue) -> Result<Answer> + 'static,
) {
    std::panic::set_hook(Box::new(|panic| {
        post(&0.into(), false, &panic.to_string(), &JsValue::UNDEFINED)
    }));
    let answer = Rc::new(answer);
    let on_message = Closure::<dyn Fn(JsValue)>::new(move |event: JsValue| {
        let answer = answer.clone();
        let request = js::get(&event, "data").unchecked_into::<Array>();
        spawn_local(async move {
            let answered = match json::parse(&request.get(1).as_string().unwrap_or_default()) {
                Ok(call) => answer(call, request.get(2)).await,
                Err(error) => Err(js::invalid(&error.to_string())),
            };
            match answered {
                Ok(Answer { json, payload }) => post(&request.get(0), true, &json, &payload),
                Err(finding) => post(
                    &request.get(0),
                    false,
                    &json::write(&finding),
                    &JsValue::UNDEFINED,
                ),
            }
        });
    });
    js::set(&js_sys::global(), "onmessage", &on_message.into_js_value());
    post(&0.into(), true, "", &JsValue::UNDEFINED);
}
