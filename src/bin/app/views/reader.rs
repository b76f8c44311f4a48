//! One document, to be read.

use super::{
    markdown,
    widgets::{Glyph, icon, load, loaded},
};
use crate::lazy::{LazyView, wasm_split};
use crate::{
    route::Route,
    state::{app, library::LibraryClient},
};
use leptos::{html, prelude::*};
use limpid::{
    search::{Hit, Passage},
    tools::builtin::Knowledge,
};

#[wasm_split(library, fallible)]
pub fn reader() -> LazyView {
    Ok(Box::new(|| view! { <Reader /> }.into_any()))
}

#[component]
fn Reader() -> impl IntoView {
    let place = Memo::new(|_| match app().route.get() {
        Route::Document { id, passage, .. } => (id, passage),
        _ => Default::default(),
    });
    let passages = load(move || {
        let (id, _) = place.get();
        async move { LibraryClient::open().passages(id, 0..usize::MAX).await }
    });
    let section = move |passage: Passage| {
        let (section, is_current) = (NodeRef::<html::Div>::new(), place.get_untracked().1 == Some(passage.index));
        if is_current {
            section.on_load(|section| request_animation_frame(move || section.scroll_into_view()));
        }
        view! { <div class="passage" class:current=is_current node_ref=section>{markdown::passage(Hit { passage, ..Hit::default() })}</div> }
    };
    let document = move |passages: Vec<Passage>| {
        let title = passages.first().map(|passage| passage.title.clone());
        view! { <h1>{title}</h1>{passages.into_iter().map(section).collect_view()} }.into_any()
    };
    view! { <div class="page reader"><a class="link" href=Route::Library.href()>{icon(Glyph::Back)}{t!("Library")}</a>{loaded(passages, document)}</div> }
}
