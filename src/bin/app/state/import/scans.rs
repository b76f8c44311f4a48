//! Recognising the pages of a file that have no text, one at a time.

use super::read::{CONVERTER, patiently};
use crate::{
    dom::worker_url,
    state::{app, ocr, offline, signals::Import},
};
use js_sys::Array;
use leptos::prelude::*;
use limpid::{
    base::finding::Result,
    browser::{convert_service::Call, worker::Worker},
};
use serde_json::json;
use wasm_bindgen::JsValue;

/// A picture is laid out as a PDF of one page with no text.
pub const PICTURE: &str = r#"{"pages": [{}]}"#;

thread_local!(pub static RECOGNISER: Worker = Worker::new(worker_url("ocr_worker")));

/// The numbers of the pages that were recognised, and a list of `reading` and then what was read on each.
pub async fn recognise(file: &JsValue, reading: &JsValue) -> Result<(Vec<usize>, Array)> {
    let readings = Array::of1(reading);
    let languages = ocr::languages();
    if languages.is_empty() {
        return Ok((Vec::new(), readings));
    }
    let converter = CONVERTER.with(Worker::clone);
    let (pages, _): (Vec<usize>, _) =
        patiently(0.0, converter.call(&Call::PagesToRecognise, reading)).await?;
    for (done, page) in pages.iter().enumerate() {
        if super::IS_CANCELLED.get() {
            return Err(super::cancelled());
        }
        ocr::groups(&languages).into_iter().for_each(offline::uses);
        app().import.update(|import| {
            if let Some((_, Import::Running { recognising, .. })) = import {
                *recognising = Some((done, pages.len()));
            }
        });
        let call = json!({"languages": languages, "page": page});
        let file = if done == 0 {
            file.clone()
        } else {
            JsValue::UNDEFINED
        };
        let ((), read) = patiently(0.0, RECOGNISER.with(Worker::clone).call(&call, &file)).await?;
        readings.push(&read);
    }
    Ok((pages, readings))
}
