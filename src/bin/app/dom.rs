//! Small things that the page needs from the browser.

use leptos::prelude::{document, window};
use limpid::{
    base::{
        finding::{Code, Result},
        json,
    },
    browser::{download, js},
    phrase,
};
use serde::de::DeserializeOwned;
use std::cell::Cell;
use wasm_bindgen::prelude::*;

/// The name under which this site stores things. It holds the path, since project sites can share an origin.
///
/// Anyone can frame this page as a widget's engine. Another origin then gets a store of its own, without the visitor's
/// documents and keys.
pub fn site_name() -> String {
    let location = window().location();
    let path = location.pathname().unwrap_or_default();
    let stranger = widget_origin().filter(|origin| location.origin().as_ref() != Ok(origin));
    format!(
        "limpid:{}/{}",
        path.rsplit_once('/').map_or("", |(folder, _)| folder),
        stranger.map_or(String::new(), |origin| format!("#{origin}"))
    )
}

/// The origin of the page whose widget this page works for, unseen. It takes calls from no other.
pub fn widget_origin() -> Option<String> {
    let query = window().location().search().ok()?;
    web_sys::UrlSearchParams::new_with_str(&query)
        .ok()?
        .get("widget")
}

/// The URL of a file of this build.
pub fn asset_url(path: &str) -> String {
    document()
        .document_element()
        .and_then(|root| root.get_attribute("data-assets"))
        .unwrap_or_default()
        + path
}

pub fn worker_url(program: &str) -> String {
    asset_url(&format!("worker.js?program={program}"))
}

/// An address as a link in this page would mean it.
pub fn absolute_url(url: &str) -> String {
    let base = window().location().href().unwrap_or_default();
    web_sys::Url::new_with_base(url, &base).map_or_else(|_| url.to_owned(), |url| url.href())
}

/// A link may name another site, but only the user may let this page contact it.
pub fn may_contact(url: &str) -> bool {
    let origin = limpid::http::origin_of(url);
    origin == window().location().origin().ok()
        || origin.is_some_and(|origin| {
            window().confirm_with_message(&t!(
                "This link loads data from {origin}. Go on?",
                origin = origin
            )) == Ok(true)
        })
}

pub async fn download_json<T: DeserializeOwned>(url: &str) -> Result<T> {
    let bytes = download(url, false).await?.to_vec();
    json::parse(&String::from_utf8_lossy(&bytes)).map_err(|error| {
        Code::BadReply.because(phrase!(
            "{url} could not be loaded ({error}).",
            url = url,
            error = error
        ))
    })
}

#[wasm_bindgen]
extern "C" {
    fn import(url: &str) -> js_sys::Promise;
}

/// Calls a function of one of the scripts in `src/site`. An error is what it threw.
pub async fn script(
    name: &str,
    function: &str,
    arguments: &[&JsValue],
) -> Result<JsValue, JsValue> {
    js::invoke(
        &wasm_bindgen_futures::JsFuture::from(import(&asset_url(name))).await?,
        function,
        arguments,
    )
    .await
}

/// Hands a file to the user.
pub fn save_file(name: &str, content: &JsValue) {
    let link = document()
        .create_element("a")
        .map(JsCast::unchecked_into::<web_sys::HtmlAnchorElement>);
    if let (Ok(link), Ok(url)) = (
        link,
        web_sys::Url::create_object_url_with_blob(content.unchecked_ref()),
    ) {
        link.set_href(&url);
        link.set_download(name);
        link.click();
        wasm_bindgen_futures::spawn_local(async move {
            limpid::browser::sleep(60_000.0).await;
            let _ = web_sys::Url::revoke_object_url(&url);
        });
    }
}

pub fn save_text(name: &str, text: &str) {
    save_file(name, &js::blob_of([text]));
}

/// A new id. Later ones sort after earlier ones.
pub fn new_id() -> String {
    thread_local!(static LAST: Cell<u64> = const { Cell::new(0) });
    LAST.set((js_sys::Date::now() as u64).max(LAST.get() + 1));
    format!(
        "{:011x}{:06x}",
        LAST.get(),
        (js_sys::Math::random() * f64::from(1 << 24)) as u32
    )
}

/// The browser's languages, the most wanted first.
pub fn browser_languages() -> Vec<String> {
    window()
        .navigator()
        .languages()
        .iter()
        .filter_map(|tag| tag.as_string())
        .collect()
}

pub fn set_root_attribute(name: &str, value: &str) {
    document()
        .document_element()
        .and_then(|root| root.set_attribute(name, value).ok());
}

/// A panic is a fault of ours, and the page cannot go on after one. It must not look as if it could.
pub fn show_crash(panic: &str) {
    web_sys::console::error_1(&JsValue::from(panic));
    if let (Some(body), Ok(notice)) = (document().body(), document().create_element("p")) {
        notice.set_class_name("starting failed");
        notice.set_text_content(Some(&t!(
            "Limpid has stopped because of a fault of its own. Your data is safe: reload the page. ({panic})",
            panic = panic
        )));
        let _ = body.prepend_with_node_1(&notice);
    }
}
