//! The open workspace as a pack, and a pack as a new workspace.

use super::{app, library::LibraryClient, notices, offline, workspaces};
use crate::{
    dom::new_id,
    lazy::{LazyTask, wasm_split},
};
use leptos::prelude::*;
use limpid::{
    base::{finding::Result, json, phrase::free_name},
    browser::library_service::LazyCall,
    workspace::{History, Workspace},
};
use serde_json::{Value, json};
use wasm_bindgen::JsValue;

/// What a pack holds beyond documents, index, vectors and settings.
#[derive(Clone, Copy)]
pub struct Contents {
    pub originals: bool,
    /// Conversations and notes.
    pub history: bool,
}

/// Returns a `Blob`.
#[wasm_split(library, fallible)]
pub fn export(contents: Contents) -> LazyTask<JsValue> {
    Ok(Box::pin(export_workspace(
        app().workspace.get_untracked(),
        contents,
    )))
}

pub async fn export_workspace(workspace: Workspace, contents: Contents) -> Result<JsValue> {
    let history = if contents.history {
        json::write(&app().records().history(&workspace.id).await?).into()
    } else {
        JsValue::NULL
    };
    let call = LazyCall::ExportPack {
        workspace: json!(workspace.clone().without_keys()?),
        with_originals: contents.originals,
    };
    Ok(LibraryClient::of(&workspace.id)
        .exchange::<()>(call, &history)
        .await?
        .1)
}

#[wasm_split(library, fallible)]
pub fn import(pack: JsValue) -> LazyTask<()> {
    Ok(Box::pin(async move {
        let id = new_id();
        workspaces::begin(&id).await?;
        // The workspace is saved last, so that none ever shows with part of its contents.
        let rest = async {
            let (workspace, history): (Value, _) = LibraryClient::of(&id)
                .exchange(LazyCall::ImportPack, &pack)
                .await?;
            let mut workspace = Workspace::from_elsewhere(&workspace, id.clone())?;
            let all = app().workspaces.get_untracked();
            let is_taken = |name: &str| all.iter().any(|known| known.name == name);
            workspace.name = free_name(&workspace.name, &is_taken);
            if let Some(history) = history.as_string() {
                app()
                    .records()
                    .add_history(&id, &History::read(history.as_bytes())?)
                    .await?;
            }
            workspaces::save(&workspace).await.map(|()| workspace)
        };
        match rest.await {
            Ok(workspace) => {
                workspaces::switch(workspace).await?;
                keep_viewer_offline(&id).await
            }
            Err(refusal) => app()
                .records()
                .delete_workspace(&id)
                .await
                .and(Err(refusal)),
        }
    }))
}

/// Like [`import`], and says where the user now is.
pub async fn open(pack: JsValue) -> Result<()> {
    import(pack).await?.await?;
    let name = app().workspace.get_untracked().name;
    notices::done(
        limpid::phrase!("Opened “{name}” as a new workspace.", name = name),
        None,
    );
    Ok(())
}

/// Importing a PDF stores its viewer, and so must a pack that brings one.
async fn keep_viewer_offline(workspace: &str) -> Result<()> {
    let found = LibraryClient::of(workspace)
        .browse(String::new(), ".pdf".to_owned(), 1)
        .await?;
    if found.total > 0 {
        offline::uses(offline::PDF);
    }
    Ok(())
}
