//! The open workspace as a pack, and a pack as a new workspace.

use super::{app, library::LibraryClient, workspaces};
use crate::{
    dom::new_id,
    lazy::{LazyTask, wasm_split},
};
use leptos::prelude::*;
use limpid::{
    base::{finding::Result, json},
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
        workspace: json!(workspace),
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
        let (workspace, history): (Value, _) = LibraryClient::of(&id)
            .exchange(LazyCall::ImportPack, &pack)
            .await?;
        // The workspace is saved last, so that none ever shows with part of its contents.
        let rest = async {
            let workspace = Workspace::from_elsewhere(&workspace, id.clone())?;
            if let Some(history) = history.as_string() {
                app()
                    .records()
                    .add_history(&id, &History::read(history.as_bytes())?)
                    .await?;
            }
            workspaces::save(&workspace).await.map(|()| workspace)
        };
        match rest.await {
            Ok(workspace) => workspaces::switch(workspace).await,
            Err(refusal) => app()
                .records()
                .delete_workspace(&id)
                .await
                .and(Err(refusal)),
        }
    }))
}
