//! Exporting the open workspace as a site.

use super::widgets::{checkbox, close_dialog, form, hint, open_dialog};
use crate::{
    dom::save_file,
    state::{act, app, notices, published},
};
use leptos::prelude::*;
use limpid::phrase;

pub fn export_site() {
    open_dialog(t!("Publish as a site"), || {
        let originals = RwSignal::new(true);
        let choices = (
            hint(t!(
                "The ZIP holds Limpid with this workspace ready-made. Unpack it on any static host. Everyone who can reach it can read the documents, tools and instructions; keys, conversations and notes stay here."
            )),
            keys_left_out(),
            checkbox(t!("Include the original PDFs and tables"), originals),
        );
        form(choices, t!("Save the ZIP"), move || {
            let name = format!("{}.zip", app().workspace.get_untracked().name);
            let originals = originals.get_untracked();
            notices::done(
                phrase!(
                    "Preparing “{name}”. It is saved when it is ready.",
                    name = name
                ),
                None,
            );
            act(async move {
                published::export_site(originals)
                    .await
                    .map(|site| save_file(&name, &site))
            });
            close_dialog();
        })
    });
}

/// Names what loses a key on the way out, for every dialog that exports the tools.
pub fn keys_left_out() -> Option<AnyView> {
    let names = app()
        .workspace
        .get_untracked()
        .toolbox()
        .ok()?
        .with_written_keys();
    (!names.is_empty()).then(|| {
        hint(t!("What looks like a key is taken out of {names}. Whoever opens the file must enter it again.", names = names.join(", ")))
    })
}
