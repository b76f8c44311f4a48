//! Small helpers for JavaScript objects, and values as JSON text for workers and the page's own scripts.
//!
//! What a program gives to `window.limpid`, or gets from it, goes through [`super::values`] instead.

use crate::base::{
    finding::{Code, Finding, Result},
    json,
};
use js_sys::{JSON, Reflect};
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::{JsCast, JsValue};

#[doc(hidden)]
pub use crate::compat::js::*;

pub fn get(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

pub fn set(object: &JsValue, name: &str, value: &JsValue) {
    // Only a frozen object refuses, and these are our own.
    let _ = Reflect::set(object, &name.into(), value);
}

/// Calls a method and waits for what it returns. An error is what it threw.
pub async fn invoke(
    object: &JsValue,
    method: &str,
    arguments: &[&JsValue],
) -> Result<JsValue, JsValue> {
    let function = get(object, method)
        .dyn_into::<js_sys::Function>()
        .map_err(|_| JsValue::from(method))?;
    let returned = function.apply(object, &arguments.iter().collect())?;
    wasm_bindgen_futures::JsFuture::from(js_sys::Promise::resolve(&returned)).await
}

pub async fn bytes_of(blob: &JsValue) -> Result<Vec<u8>> {
    invoke(blob, "arrayBuffer", &[])
        .await
        .map(|buffer| js_sys::Uint8Array::new(&buffer).to_vec())
        .map_err(|thrown| {
            Code::Unreadable
                .because(phrase!(
                    "The browser could not read it ({error}).",
                    error = message_of(&thrown)
                ))
                .fix(phrase!(
                    "It may have been moved or changed meanwhile. Choose it again."
                ))
        })
}

pub fn blob_of<B: AsRef<[u8]>>(pieces: impl IntoIterator<Item = B>) -> JsValue {
    let pieces: js_sys::Array = pieces
        .into_iter()
        .map(|piece| js_sys::Uint8Array::from(piece.as_ref()))
        .collect();
    web_sys::Blob::new_with_u8_array_sequence(&pieces)
        .map(Into::into)
        .unwrap_or_default()
}

/// The message of whatever was thrown.
pub fn message_of(thrown: &JsValue) -> String {
    let written = || JSON::stringify(thrown).ok()?.as_string();
    get(thrown, "message")
        .as_string()
        .or(thrown.as_string())
        .or_else(written)
        .unwrap_or_default()
}

pub fn to_js<T: Serialize + ?Sized>(value: &T) -> JsValue {
    JSON::parse(&json::write(value)).unwrap_or_default()
}

/// The value as a JavaScript string of JSON. `undefined` becomes `null`.
pub fn stringify(value: &JsValue) -> Result<JsValue> {
    let text = JSON::stringify(value).map_err(|thrown| invalid(&message_of(&thrown)))?;
    Ok(if text.is_string() {
        text.unchecked_into()
    } else {
        "null".into()
    })
}

/// Reads a value from JavaScript. `name` is what an error calls it.
pub fn read<T: DeserializeOwned>(name: &str, value: &JsValue) -> Result<T> {
    json::parse(&stringify(value)?.as_string().unwrap_or_default())
        .map_err(|error| mistaken(name, &error))
}

pub(super) fn mistaken(name: &str, error: &serde_json::Error) -> Finding {
    let error = error.to_string();
    invalid(&format!(
        "{name}: {}",
        error.split(" at line ").next().unwrap_or_default()
    ))
}

pub fn invalid(problem: &str) -> Finding {
    Code::InvalidInput
        .because(phrase!(
            "The call was given a value that it cannot use: {problem}.",
            problem = problem
        ))
        .fix(phrase!("See docs/api.md for what it takes."))
}
