//! The library: adding, finding and removing documents.

mod add;
mod report;

use super::widgets::{Glyph, button, byte_size, empty_state, icon, icon_button, load, loaded};
use crate::lazy::{LazyView, wasm_split};
use crate::{
    route::Route,
    state::{act, app, library::LibraryClient},
};
use leptos::prelude::*;
use limpid::{
    library::{DocumentInfo, Listing},
    tools::builtin::Knowledge,
};

const PAGE: usize = 100;

#[wasm_split(library, fallible)]
pub fn library_view() -> LazyView {
    Ok(Box::new(|| view! { <LibraryView /> }.into_any()))
}

#[component]
fn LibraryView() -> impl IntoView {
    let (filter, shown) = (RwSignal::new(String::new()), RwSignal::new(PAGE));
    let listing = load(move || {
        app().stats.track();
        let (containing, count) = (filter.get(), shown.get());
        async move { LibraryClient::open().list(containing, 0..count).await }
    });
    let list = move |Listing { total, documents }| match total {
        0 => empty_state(Glyph::Library, t!("No documents"), t!("Drop files above, or paste some text.")),
        _ => view! {
            <ul class="rows">{documents.into_iter().map(row).collect_view()}</ul>
            {(total > shown.get_untracked()).then(|| button("button", t!("Show more"), move || *shown.write() += PAGE))}
        }
        .into_any(),
    };
    let totals = || {
        let stats = app().stats.get();
        t!(
            "{documents|document|documents}, {passages|passage|passages}",
            documents = stats.documents,
            passages = stats.passages
        )
    };
    view! {
        <div class="page">
            <div class="page-head"><h1>{t!("Library")}</h1><p class="hint">{totals}</p></div>
            <add::AddDocuments />
            <report::Report />
            <input type="search" aria-label=t!("Filter by name") placeholder=t!("Filter by name") on:input=move |event| filter.set(event_target_value(&event)) />
            {loaded(listing, list)}
        </div>
    }
}

fn row(info: DocumentInfo) -> impl IntoView {
    let (name, id) = (info.name().to_owned(), info.id.clone());
    let facts = [info.id.clone(), t!("{count|passage|passages}", count = info.passages), byte_size(info.bytes.into())]
        .join(" · ");
    let remove = icon_button(Glyph::Trash, t!("Delete “{name}”", name = name), move || {
        let ids = vec![id.clone()];
        act(async { LibraryClient::open().remove(ids).await });
    });
    view! {
        <li>
            <a href=Route::Document { id: info.id, passage: None, query: String::new() }.href()>
                {icon(Glyph::Document)}
                <span class="lines"><span class="clip">{name}</span><span class="clip hint">{facts}</span></span>
            </a>
            {remove}
        </li>
    }
}
