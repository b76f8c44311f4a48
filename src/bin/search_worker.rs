//! The worker that holds the knowledge base. Like the page, it fetches what a first search does without on first use.

use futures::future::LocalBoxFuture;
use limpid::{
    finding::Result,
    library::Library,
    web::{
        lazy::Lazy,
        library_service::{Service, later},
        serve::{Answer, serve},
    },
};
use std::rc::Rc;
use wasm_bindgen::JsValue;
use wasm_split_helpers::wasm_split;

#[wasm_split(later, fallible)]
fn answer_later(library: Rc<Library>, call: String, payload: JsValue) -> Lazy<LocalBoxFuture<'static, Result<Answer>>> {
    Ok(Box::pin(later::answer(library, call, payload)))
}

fn main() {
    let service = Service::default();
    serve(async move |request, payload| {
        service
            .answer(request, payload, async |library, call, payload| answer_later(library, call, payload).await?.await)
            .await
    });
}
