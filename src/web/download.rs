//! Whole files from the site, or from wherever its owner has put a model or a pack.

use super::js;
use crate::{
    finding::{Code, Result},
    store::{Bytes, Host},
};
use futures::future::LocalBoxFuture;
use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    fn fetch(url: &str, options: &JsValue) -> Promise;
}

/// A file that can change under its name must be `fresh`; one named by its content may come from any cache.
pub async fn download(url: &str, fresh: bool) -> Result<Uint8Array> {
    let options = js::to_js(&serde_json::json!({"cache": if fresh { "no-cache" } else { "default" }}));
    let fetched = async {
        let response: web_sys::Response = JsFuture::from(fetch(url, &options)).await?.unchecked_into();
        if response.ok() { JsFuture::from(response.array_buffer()?).await } else { Err(response.status().into()) }
    };
    fetched.await.map(|buffer| Uint8Array::new(&buffer)).map_err(|thrown| {
        let said = phrase!("{url} could not be loaded ({error}).", url = url, error = js::message_of(&thrown));
        match thrown.as_f64() {
            Some(404.0) => Code::NotFound.because(said).fix(phrase!("Check the address, or reload the page.")),
            _ => Code::Unreachable
                .because(said)
                .fix(phrase!("Try again while online. Another site must allow this page (CORS).")),
        }
    })
}

/// The files whose URLs start with this.
#[derive(Default)]
pub struct StaticHost(pub String);

impl Host for StaticHost {
    fn fetch<'a>(&'a self, url: &'a str, fresh: bool) -> LocalBoxFuture<'a, Result<Bytes>> {
        Box::pin(async move { Ok(download(&format!("{}{url}", self.0), fresh).await?.to_vec().into()) })
    }
}
