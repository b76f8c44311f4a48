//! The worker behind the widget. It only searches a publication, and fetches what a plain search does without on first use.

use futures::future::LocalBoxFuture;
use limpid::{
    base::finding::Result,
    browser::{
        StaticHost, js,
        lazy::Lazy,
        serve::{Answer, serve},
    },
    library::Library,
    publish::listing::{Listing, Wanted, list, listing},
    search::real_words,
};
use serde::Deserialize;
use std::{cell::OnceCell, rc::Rc};
use wasm_split_helpers::wasm_split;

#[derive(Deserialize)]
enum Call {
    /// Takes the URL of `pack.json`, and returns the owner's questions and the facets.
    Open(String),
    List(Wanted),
}

#[wasm_split(lazy, fallible)]
fn list_in_full(
    library: Rc<Library>,
    wanted: Wanted,
) -> Lazy<LocalBoxFuture<'static, Result<Listing>>> {
    Ok(Box::pin(async move { list(&*library, wanted).await }))
}

#[wasm_split(words, fallible)]
fn is_real_word(word: String) -> Lazy<bool> {
    Ok(real_words::is_real_word(&word))
}

fn main() {
    let opened = OnceCell::<Rc<Library>>::new();
    serve(async move |call, _| match call {
        Call::Open(url) => {
            let (library, questions) =
                Library::of_site(Rc::new(StaticHost::default()), url).await?;
            let library = library.with_real_words(|word| {
                Box::pin(async { is_real_word(word).await.unwrap_or(true) })
            });
            let library = opened.get_or_init(|| Rc::new(library));
            Ok(Answer::of((questions, library.facets().await?)))
        }
        Call::List(wanted) => {
            let library = opened
                .get()
                .ok_or_else(|| js::invalid("List: expected Open first"))?;
            Ok(Answer::of(
                match library.search_plainly(&wanted.request()).await? {
                    Some(found) => listing(found, &wanted),
                    None => list_in_full(library.clone(), wanted).await?.await?,
                },
            ))
        }
    });
}
