//! Passing values between Rust and JavaScript.
//!
//! They go as JSON text: serde_json is in every program anyway, and a second serde format would double that code.

use crate::{
    finding::{Code, Finding, Result},
    json,
};
use js_sys::{JSON, Reflect};
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::{JsCast, JsValue};

pub fn get(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

pub fn set(object: &JsValue, name: &str, value: &JsValue) {
    // Only a frozen object refuses, and these are our own.
    let _ = Reflect::set(object, &name.into(), value);
}

pub fn normalize(text: &str, form: &str) -> String {
    js_sys::JsString::from(text).normalize(form).into()
}

/// The message of whatever was thrown.
pub fn message_of(thrown: &JsValue) -> String {
    let written = || JSON::stringify(thrown).ok()?.as_string();
    get(thrown, "message").as_string().or(thrown.as_string()).or_else(written).unwrap_or_default()
}

pub fn to_js<T: Serialize + ?Sized>(value: &T) -> JsValue {
    JSON::parse(&json::write(value)).unwrap_or_default()
}

/// The value as a JavaScript string of JSON. `undefined` becomes `null`.
pub fn stringify(value: &JsValue) -> Result<JsValue> {
    let text = JSON::stringify(value).map_err(|thrown| invalid(&message_of(&thrown)))?;
    Ok(if text.is_string() { text.unchecked_into() } else { "null".into() })
}

/// Reads a value from JavaScript. `name` is what an error calls it.
pub fn read<T: DeserializeOwned>(name: &str, value: &JsValue) -> Result<T> {
    json::parse(&stringify(value)?.as_string().unwrap_or_default()).map_err(|error| mistaken(name, &error))
}

fn mistaken(name: &str, error: &serde_json::Error) -> Finding {
    let error = error.to_string();
    invalid(&format!("{name}: {}", error.split(" at line ").next().unwrap_or_default()))
}

pub fn invalid(problem: &str) -> Finding {
    Code::InvalidInput
        .because(phrase!("The call was given a value that it cannot use: {problem}.", problem = problem))
        .fix(phrase!("See docs/api.md for what it takes."))
}
