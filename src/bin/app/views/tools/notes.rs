//! The agent's long-term notes, for the user to read, edit and delete.

use crate::{
    state::{act, app, notices, tools::notes::Stored},
    views::widgets::{Glyph, actions, ask_text, button, hint, icon_button, load, loaded},
};
use leptos::prelude::*;
use limpid::{
    base::phrase::shortened,
    phrase,
    tools::notes::{Note, Notes},
};
use std::sync::Arc;

pub fn list() -> AnyView {
    let notes = load(|| {
        app().tools_changed.track();
        async { Stored::current().list().await }
    });
    let add = || {
        ask_text(t!("Add a note"), t!("Note"), String::new(), |text| {
            act(async { Stored::current().add(text).await })
        })
    };
    let rows = |notes: Vec<Note>| {
        view! { <ul class="rows">{notes.into_iter().map(row).collect_view()}</ul> }.into_any()
    };
    (
        hint(t!(
            "What the agent keeps between conversations, with the tools remember and recall."
        )),
        loaded(notes, rows),
        actions([button("button", t!("Add a note"), add)]),
    )
        .into_any()
}

fn row(note: Note) -> AnyView {
    let text = note.text.clone();
    let name = shortened(&note.text, 30);
    let note = StoredValue::new(note);
    let edit = move || {
        let note = note.get_value();
        ask_text(
            t!("Change the note"),
            t!("Note"),
            note.text.clone(),
            move |text| {
                let note = Note {
                    text,
                    ..note.clone()
                };
                act(async { Stored::current().save(note).await });
            },
        );
    };
    let delete = move || {
        let note = note.get_value();
        let workspace = app().workspace_id();
        act(async move {
            Stored(workspace.clone()).delete(&note).await?;
            let message = phrase!("Deleted “{name}”.", name = shortened(&note.text, 30));
            let undo = move || {
                let notes = Stored(workspace.clone());
                let note = note.clone();
                act(async move { notes.save(note).await });
            };
            notices::done(message, Some(Arc::new(undo)));
            Ok(())
        });
    };
    view! {
        <li>
            <p class="note-text">{text}</p>
            {icon_button(Glyph::Edit, t!("Edit “{name}”", name = name), edit)}
            {icon_button(Glyph::Trash, t!("Delete “{name}”", name = name), delete)}
        </li>
    }
    .into_any()
}
