//! Opening a lesson as a workspace, resetting it, and making one.

use super::{
    app, conversations,
    library::{LibraryClient, ReadFile},
    signals::{Choice, Import},
    workspaces,
};
use crate::{
    dom::{absolute_url, asset_url, may_contact},
    lazy::{LazyTask, wasm_split},
    route::Route,
};
use leptos::prelude::*;
use limpid::{
    base::{
        finding::{Finding, Result},
        json,
    },
    browser::{download, js, library_service::LazyCall},
    library::{ImportStatus, Imported, PartId},
    workspace::lesson::{Lesson, Start},
};
use wasm_bindgen::JsValue;

/// The lesson of the open workspace.
pub fn current() -> Option<Lesson> {
    app()
        .workspace
        .with(|workspace| serde::Deserialize::deserialize(&workspace.lesson).ok())
}

pub fn built_in_url(name: &str) -> String {
    asset_url(&format!(
        "lessons/{}/{name}.json",
        app().language.get_untracked().tag
    ))
}

#[wasm_split(more, fallible)]
pub fn follow_link(id: String) -> LazyTask<()> {
    Ok(Box::pin(async move {
        let url = if id.contains(['/', '.']) {
            absolute_url(&id)
        } else {
            built_in_url(&id)
        };
        // Whatever happens, Back must not lead here again.
        Route::Learn.replace();
        let opened = async {
            if may_contact(&url) {
                open(&download(&url, id.contains('.')).await?.to_vec()).await
            } else {
                Ok(())
            }
        }
        .await;
        app().route.set(Route::current());
        opened
    }))
}

/// Goes to the lesson's workspace as it was left, or makes it.
pub async fn open(bytes: &[u8]) -> Result<()> {
    let (lesson, id) = (
        Lesson::read(bytes)?,
        format!("lesson-{}", PartId::of(bytes)),
    );
    match workspaces::find(&id) {
        Some(workspace) => workspaces::switch(workspace).await?,
        None => set_up(&lesson, id).await?,
    }
    show_conversation();
    Ok(())
}

fn show_conversation() {
    app().ask_options.update(|options| {
        options.strategy = Default::default();
        options.response_schema = Default::default();
    });
    let route = Route::Ask { conversation: None };
    route.replace();
    app().route.set(route);
}

pub async fn reset(lesson: Lesson) -> Result<()> {
    let id = app().workspace_id();
    conversations::abandon_all(&id);
    set_up(&lesson, id).await.map(|()| show_conversation())
}

async fn set_up(lesson: &Lesson, id: String) -> Result<()> {
    let workspace = lesson.workspace(id.clone())?;
    let library = LibraryClient::of(&id);
    app().records().delete_workspace(&id).await?;
    library.clear().await?;
    library
        .declare_fields(
            lesson
                .start
                .fields
                .clone()
                .unwrap_or_else(limpid::ingest::record::default_fields),
        )
        .await?;
    let file = |document: &limpid::ingest::Document| ReadFile {
        path: document.id.clone(),
        source: Default::default(),
        documents: json::write(&[document]).into(),
        original: None,
    };
    library
        .add_files(&lesson.start.documents.iter().map(file).collect::<Vec<_>>())
        .await?;
    load_records(&library, lesson).await?;
    workspaces::save(&workspace).await?;
    workspaces::open(workspace).await
}

/// Adds the lesson's records. Refusals appear in the library's report, as they would for a file.
pub async fn load_records(library: &LibraryClient, lesson: &Lesson) -> Result<usize> {
    let (refusals, added) = library
        .add_records(&js::to_js(&lesson.start.records).into())
        .await?;
    let added = js::read::<Vec<Imported>>("records", &added)?.into_iter();
    let results: Vec<_> = refusals
        .into_iter()
        .map(|(_, refusal)| refusal)
        .chain(added)
        .collect();
    let refused = results
        .iter()
        .filter(|result| result.status == ImportStatus::Refused)
        .count();
    app()
        .import
        .set((refused > 0).then_some(Import::Ended(results)));
    Ok(refused)
}

/// The open workspace as the start of a lesson.
pub async fn start_from_here() -> Result<Start> {
    let workspace = app().workspace.get_untracked();
    let library = LibraryClient::current();
    let ((), documents) = library
        .exchange(LazyCall::Documents, &JsValue::UNDEFINED)
        .await?;
    Ok(Start {
        documents: json::parse(&documents.as_string().unwrap_or_default())
            .map_err(Finding::damaged)?,
        records: Vec::new(),
        fields: Some(library.fields().await?),
        needs_model: matches!(app().meaning.choice.get_untracked(), Some(Choice::Local(_))),
        server: workspace.simulated_server(),
        settings: workspace.settings,
        toolbox: workspace.toolbox,
    })
}
