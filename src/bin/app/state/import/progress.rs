//! How far an import has come. It is shown only in its own workspace.

use crate::state::{app, device::preferences, library::LibraryClient, notices, signals::Import};
use leptos::prelude::*;
use limpid::{
    base::{finding::Code, preferences::Lifetime},
    phrase,
};

/// The file that this tab is importing.
const IMPORTING: &str = "importing";

pub fn show(library: &LibraryClient, import: Option<Import>) {
    let path = match &import {
        Some(Import::Running { path, .. }) => Some(path),
        _ => None,
    };
    preferences().set(Lifetime::Tab, IMPORTING, path);
    app()
        .import
        .set(import.map(|import| (library.workspace.clone(), import)));
}

pub fn dismiss() {
    app().import.set(None);
}

pub fn with_shown<T>(read: impl FnOnce(Option<&Import>) -> T) -> T {
    app().import.with(|import| {
        let own = import
            .as_ref()
            .filter(|(workspace, _)| *workspace == app().workspace_id());
        read(own.map(|(_, import)| import))
    })
}

/// Tells of an import that a reload ended.
pub fn report_cut_short() {
    if let Some(path) = preferences().get::<String>(Lifetime::Tab, IMPORTING) {
        preferences().write(Lifetime::Tab, IMPORTING, None);
        notices::failure(
            Code::Interrupted
                .because(phrase!(
                    "The last import was cut short at “{path}”.",
                    path = path
                ))
                .fix(phrase!(
                    "Import the same files again. Those that are already here are passed over."
                )),
        );
    }
}
