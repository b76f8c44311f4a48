//! Choosing the documents and folders that questions are asked of and Search looks in.

use super::widgets::{
    Glyph, actions, button, checkbox_of, close_dialog, field, hint, icon_button, load, loaded,
    open_dialog, text_input, when_loaded,
};
use crate::{
    lazy::{LazyView, wasm_split},
    state::{app, library::LibraryClient},
};
use leptos::prelude::*;
use limpid::{library::Contents, workspace::chosen::covers};

const PAGE: usize = 50;

/// Says what is chosen, and opens the picker.
pub fn opener() -> AnyView {
    let label = || match app().chosen.with(Vec::len) {
        0 => t!("All documents"),
        count => t!("Only {count} chosen", count = count),
    };
    button("link", label, || {
        open_dialog(t!("Choose documents"), || when_loaded(picker()))
    })
}

#[wasm_split(library, fallible)]
fn picker() -> LazyView {
    Ok(Box::new(|| {
        let [folder, containing] = [(); 2].map(|()| RwSignal::new(String::new()));
        let shown = RwSignal::new(PAGE);
        let contents = load(move || {
            let (folder, containing, limit) = (folder.get(), containing.get(), shown.get());
            async move {
                LibraryClient::current()
                    .browse(folder, containing, limit)
                    .await
            }
        });
        let way_up = move || {
            let path = folder.get();
            let above = path
                .trim_end_matches('/')
                .rfind('/')
                .filter(|&at| !path[..=at].ends_with("//"))
                .map_or(0, |at| at + 1);
            let up = icon_button(Glyph::Previous, t!("Up one folder"), move || {
                folder.write().truncate(above)
            });
            (!path.is_empty()).then(|| actions([up, hint(path)]))
        };
        let list = move |contents| entries(contents, folder, shown);
        let summary = || match app().chosen.get() {
            none if none.is_empty() => hint(t!(
                "With none chosen, all are used. The choice holds for both Ask and Search."
            )),
            chosen => hint(t!(
                "Ask and Search use only: {names}",
                names = chosen.join(", ")
            )),
        };
        let buttons = actions([
            button("button primary", t!("Done"), close_dialog),
            button("button", t!("Use all"), || {
                app().chosen.set(Vec::new());
                close_dialog();
            }),
        ]);
        let filter = field(
            t!("Filter by name"),
            text_input("search", containing, String::new()),
            None,
        );
        (filter, way_up, loaded(contents, list), summary, buttons).into_any()
    }))
}

fn entries(
    Contents {
        folders,
        documents,
        total,
    }: Contents,
    open: RwSignal<String>,
    shown: RwSignal<usize>,
) -> AnyView {
    let folders = folders.into_iter().map(|folder| {
        let name = super::library::last_name(&folder.path);
        let path = folder.path.clone();
        let enter = icon_button(
            Glyph::Next,
            t!("Open “{name}”", name = name),
            move || open.set(path.clone()),
        );
        entry(
            folder.path,
            format!("{name}/ ({})", folder.documents),
            Some(enter),
        )
    });
    let documents = documents
        .into_iter()
        .map(|info| entry(info.id.clone(), info.name().to_owned(), None));
    let more = (total > shown.get_untracked())
        .then(|| button("link", t!("Show more"), move || *shown.write() += PAGE));
    let none = (total == 0).then(|| hint(t!("No documents")));
    view! {
        <ul class="picker">{folders.chain(documents).collect_view()}</ul>
        {more}
        {none}
    }
    .into_any()
}

fn entry(id: String, name: String, enter: Option<AnyView>) -> AnyView {
    let title = id.clone();
    let id = StoredValue::new(id);
    let is_covered_by = move |chosen: &String| id.with_value(|id| covers(chosen, id));
    let is_chosen = Signal::derive(move || app().chosen.with(|all| all.iter().any(is_covered_by)));
    // What is chosen with its folder cannot be left out by itself.
    let is_inherited =
        move || is_chosen.get() && !app().chosen.with(|all| all.contains(&id.get_value()));
    let on_change = move |is_on: bool| {
        app().chosen.update(|all| {
            all.retain(|chosen| !id.with_value(|id| covers(id, chosen)));
            all.extend(is_on.then(|| id.get_value()));
        });
    };
    view! {
        <li title=title>
            <fieldset disabled=is_inherited>{checkbox_of(name, is_chosen, on_change)}</fieldset>
            {enter}
        </li>
    }
    .into_any()
}
