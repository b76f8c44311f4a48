//! A file from the web.

use super::Incoming;
use limpid::{
    base::{
        clock::within,
        finding::{Code, Result},
        limits,
    },
    browser::{BrowserClock, js, open_without_cookies},
    http::origin_of,
    phrase,
};
use std::time::Duration;
use wasm_bindgen::JsValue;

const PATIENCE: Duration = Duration::from_secs(300);

pub async fn fetch(address: &str) -> Incoming {
    let address = address.trim().split('#').next().unwrap_or_default();
    let url = if address.contains("://") {
        address.to_owned()
    } else {
        format!("https://{address}")
    };
    // The document is named by the address as it was typed, so that adding it again replaces it.
    let path = url
        .split_once("://")
        .map_or("", |(_, rest)| rest)
        .trim_end_matches('/')
        .to_owned();
    Incoming {
        content: content(&url).await,
        url: Some(url),
        choices: None,
        must_read: false,
        is_kept: false,
        path,
    }
}

async fn content(url: &str) -> Result<JsValue> {
    let refused = |cause| {
        Code::Unreadable.because(cause).fix(phrase!(
            "Open it in the browser, save it, and add the saved file."
        ))
    };
    origin_of(url).ok_or_else(|| refused(phrase!("Only http and https addresses can be read.")))?;
    let forbidden = || {
        refused(phrase!(
            "The site could not be reached, or does not let other pages read it (CORS)."
        ))
    };
    let fetched = async {
        let response = open_without_cookies(url).await.map_err(|_| forbidden())?;
        if !response.ok() {
            return Err(refused(phrase!(
                "The site answered {status}.",
                status = response.status()
            )));
        }
        let length = response.headers().get("content-length").unwrap_or_default();
        if length.and_then(|length| length.parse().ok()) > Some(limits::FILE_BYTES as u64) {
            return Err(limits::file_too_large());
        }
        js::invoke(&response, "blob", &[])
            .await
            .map_err(|_| forbidden())
    };
    within(&BrowserClock, PATIENCE, fetched)
        .await
        .unwrap_or_else(|| Err(forbidden()))
}
