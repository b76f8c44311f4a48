//! The library: adding, finding, renaming and removing documents.

mod add;
mod fields;
mod outdated;
mod report;
mod sync;

pub use fields::{choose_columns, declare_fields};

use super::widgets::{
    Glyph, actions, ask_text, button, byte_size, empty_state, icon_button, load, loaded, row,
};
use crate::{
    lazy::{LazyView, wasm_split},
    route::Route,
    state::{act, app, library::LibraryClient},
};
use leptos::prelude::*;
use limpid::library::{Contents, DocumentInfo, Folder};

/// Few enough that drawing them again after each batch of an import never holds the page.
const PAGE: usize = 50;

#[wasm_split(library, fallible)]
pub fn library_view() -> LazyView {
    Ok(Box::new(page))
}

fn page() -> AnyView {
    let filter = RwSignal::new(String::new());
    let shown = RwSignal::new(PAGE);
    let folder = Memo::new(|_| {
        if let Route::Library { folder } = app().route.get() {
            folder
        } else {
            String::new()
        }
    });
    let contents = load(move || {
        app().stats.track();
        let folder = folder.get();
        let containing = filter.get();
        let limit = shown.get();
        async move {
            LibraryClient::current()
                .browse(folder, containing, limit)
                .await
        }
    });
    let list = move |Contents {
                         total,
                         folders,
                         documents,
                     }| {
        match total {
            0 if !filter.get_untracked().is_empty() => empty_state(
                Glyph::Search,
                t!("No name matches"),
                t!("To look inside the documents, use Search."),
            ),
            0 => empty_state(
                Glyph::Library,
                t!("No documents"),
                t!("Drop files above, or paste some text."),
            ),
            _ => view! {
                <ul class="rows">
                    {folders
                        .into_iter()
                        .map(folder_row)
                        .chain(documents.into_iter().map(document_row))
                        .collect_view()}
                </ul>
                {(total > shown.get_untracked())
                    .then(|| actions([
                        button("button", t!("Show more"), move || *shown.write() += PAGE),
                    ]))}
            }
            .into_any(),
        }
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
            <div class="page-head">
                <h1>{t!("Library")}</h1>
                <p class="hint">{totals}</p>
            </div>
            <add::AddDocuments />
            <report::Report />
            {outdated::offer()}
            <div class="toolbar">
                <input
                    type="search"
                    aria-label=t!("Filter by name")
                    placeholder=t!("Filter by name")
                    on:input=move |event| filter.set(event_target_value(&event))
                />
                {button("button", t!("Record fields"), declare_fields)}
            </div>
            {move || {
                Some(folder.get())
                    .filter(|folder| !folder.is_empty())
                    .map(|folder| breadcrumbs(&folder))
            }}
            {loaded(contents, list)}
        </div>
    }
    .into_any()
}

/// Links to the top and to each folder in a path.
pub fn breadcrumbs(path: &str) -> AnyView {
    let link = |folder: &str, name: String| {
        view! {
            <a href=Route::Library {
                folder: folder.to_owned(),
            }
                .href()>{name}</a>
        }
    };
    let folders = path
        .match_indices('/')
        .map(|(at, _)| &path[..=at])
        .filter(|folder| !folder.ends_with(":/") && !folder.ends_with("//"));
    let links = [link("", t!("Library"))]
        .into_iter()
        .chain(folders.map(|folder| link(folder, last_name(folder))));
    view! {
        <nav class="breadcrumbs" aria-label=t!("Folders")>
            {links.collect_view()}
        </nav>
    }
    .into_any()
}

pub fn last_name(folder: &str) -> String {
    folder
        .rsplit('/')
        .find(|name| !name.is_empty())
        .unwrap_or(folder)
        .to_owned()
}

fn delete_button(id: String, name: String) -> AnyView {
    icon_button(
        Glyph::Trash,
        t!("Delete “{name}”", name = name),
        move || act(LibraryClient::current().remove_with_undo(id.clone(), name.clone())),
    )
}

fn folder_row(Folder { path, documents }: Folder) -> AnyView {
    let name = last_name(&path);
    let href = Route::Library {
        folder: path.clone(),
    }
    .href();
    row(
        Glyph::Folder,
        href,
        name.clone(),
        t!("{count|document|documents}", count = documents),
        vec![delete_button(path, name)],
    )
}

fn document_row(info: DocumentInfo) -> AnyView {
    let name = info.name().to_owned();
    let id = info.id.clone();
    let facts = [
        id.clone(),
        t!("{count|passage|passages}", count = info.passages),
        byte_size(info.bytes.into()),
    ]
    .join(" · ");
    let href = Route::Document {
        id: id.clone(),
        passage: None,
        query: String::new(),
    }
    .href();
    let delete = delete_button(id, name.clone());
    let rename = icon_button(
        Glyph::Edit,
        t!("Rename “{name}”", name = name),
        move || {
            let id = info.id.clone();
            ask_text(
                t!("Rename"),
                t!("Title"),
                info.name().to_owned(),
                move |title| {
                    let id = id.clone();
                    act(async { LibraryClient::current().rename(id, title).await });
                },
            );
        },
    );
    row(Glyph::Document, href, name, facts, vec![rename, delete])
}
