//! The worker that holds the knowledge base. Like the page, it fetches what a first search does without on first use.

use futures::future::LocalBoxFuture;
use limpid::{
    base::finding::Result,
    browser::{
        lazy::Lazy,
        library_service::{Service, lazy_calls},
        serve::{Answer, serve},
    },
    library::Library,
    search::real_words,
};
use std::rc::Rc;
use wasm_bindgen::JsValue;
use wasm_split_helpers::wasm_split;

#[wasm_split(lazy, fallible)]
fn answer_lazily(
    library: Rc<Library>,
    call: String,
    payload: JsValue,
) -> Lazy<LocalBoxFuture<'static, Result<Answer>>> {
    Ok(Box::pin(lazy_calls::answer(library, call, payload)))
}

#[wasm_split(words, fallible)]
fn is_real_word(word: String) -> Lazy<bool> {
    Ok(real_words::is_real_word(&word))
}

fn main() {
    // Without the list there is no guess at a spelling, and the search stands as it is.
    let service = Service::new(|word| Box::pin(async { is_real_word(word).await.unwrap_or(true) }));
    serve(async move |request, payload| {
        service
            .answer(request, payload, async |library, call, payload| {
                answer_lazily(library, call, payload).await?.await
            })
            .await
    });
}
