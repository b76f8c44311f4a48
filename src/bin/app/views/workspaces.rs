//! Making, switching, renaming and deleting workspaces, and carrying them as packs.

use super::widgets::{
    Glyph, actions, ask_text, button, checkbox, close_dialog, file_button, form, hint, icon,
    icon_button, open_dialog,
};
use crate::{
    dom::save_file,
    lazy::{LazyView, wasm_split},
    state::{
        act, app,
        packs::{self, Contents},
        workspaces,
    },
};
use leptos::prelude::*;
use limpid::{library::pack::EXTENSION, workspace::Workspace};

#[wasm_split(library, fallible)]
pub fn manager() -> LazyView {
    Ok(Box::new(list))
}

fn list() -> AnyView {
    let create = || {
        ask_text(t!("New workspace"), t!("Name"), String::new(), |name| {
            act(workspaces::create(name))
        })
    };
    let open_pack = |files: Vec<web_sys::File>| {
        close_dialog();
        act(async {
            for file in files {
                packs::open(file.into()).await?;
            }
            Ok(())
        });
    };
    view! {
        {hint(t!("Each workspace has its own documents, tools, instructions and conversations."))}
        <ul class="rows">{|| app().workspaces.get().into_iter().map(row).collect_view()}</ul>
        {actions([
            button("button primary", t!("New workspace"), create),
            file_button("button", t!("Open a pack"), false, open_pack),
            button("button", t!("Export this workspace"), export),
            button("button", t!("Publish as a site"), super::publish::export_site),
        ])}
    }
    .into_any()
}

fn row(workspace: Workspace) -> AnyView {
    let name = workspace.name.clone();
    let is_open = workspace.id == app().workspace_id();
    let workspace = StoredValue::new(workspace);
    let label = view! {
        {icon(if is_open { Glyph::Check } else { Glyph::Folder })}
        <span class="clip">{name.clone()}</span>
    };
    let switch = move || {
        act(workspaces::switch(workspace.get_value()));
        close_dialog();
    };
    let rename = move || {
        let old = workspace.get_value();
        ask_text(t!("Rename"), t!("Name"), old.name.clone(), move |name| {
            act(workspaces::rename(old.id.clone(), name))
        });
    };
    let question = t!(
        "Delete “{name}” with all its documents and conversations? This cannot be undone.",
        name = name
    );
    let delete = move || {
        if window().confirm_with_message(&question) == Ok(true) {
            act(workspaces::delete(workspace.get_value().id));
        }
    };
    view! {
        <li>
            {button("entry", label, switch)}
            {icon_button(Glyph::Edit, t!("Rename “{name}”", name = name), rename)}
            {icon_button(Glyph::Trash, t!("Delete “{name}”", name = name), delete)}
        </li>
    }
    .into_any()
}

pub fn export() {
    open_dialog(t!("Export this workspace"), || {
        let originals = RwSignal::new(true);
        let history = RwSignal::new(false);
        let choices = (
            hint(t!(
                "A pack is one file with the documents, their index and vectors, the tools and the instructions. It never holds a key."
            )),
            super::publish::keys_left_out(),
            checkbox(t!("Include the original PDFs and tables"), originals),
            checkbox(t!("Include conversations and notes"), history),
        );
        form(choices, t!("Save the pack"), move || {
            let contents = Contents {
                originals: originals.get_untracked(),
                history: history.get_untracked(),
            };
            let name = format!("{}.{EXTENSION}", app().workspace.get_untracked().name);
            act(async move {
                packs::export(contents)
                    .await?
                    .await
                    .map(|pack| save_file(&name, &pack))
            });
            close_dialog();
        })
    });
}
