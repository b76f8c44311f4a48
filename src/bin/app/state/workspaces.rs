//! Opening workspaces and changing their settings.

use super::{
    app, conversations,
    device::preferences,
    library::LibraryClient,
    signals::Import,
    tabs::{self, Change},
};
use crate::route::Route;
use leptos::prelude::*;
use limpid::{
    base::{finding::Result, preferences::Lifetime},
    search::Weights,
    workspace::{Workspace, toolbox::Toolbox},
};

const LAST_OPENED: &str = "workspace";
const LIFETIMES: [Lifetime; 2] = [Lifetime::Tab, Lifetime::Device];

pub fn find(id: &str) -> Option<Workspace> {
    app()
        .workspaces
        .with_untracked(|all| all.iter().find(|workspace| workspace.id == id).cloned())
}

/// The workspace that this tab had open, else the one last opened in any tab, else the first.
pub fn last_opened() -> Option<Workspace> {
    let remembered = LIFETIMES
        .into_iter()
        .find_map(|lifetime| find(&preferences().get::<String>(lifetime, LAST_OPENED)?));
    remembered.or_else(|| app().workspaces.with_untracked(|all| all.first().cloned()))
}

pub async fn open(workspace: Workspace) -> Result<()> {
    let app = app();
    for lifetime in LIFETIMES {
        preferences().set(lifetime, LAST_OPENED, Some(&workspace.id));
    }
    app.workspace.set(workspace);
    app.chat.set(None);
    app.chosen.set(Vec::new());
    app.stats.set(Default::default());
    conversations::list().await?;
    LibraryClient::current().refresh().await
}

/// Opens another workspace at the user's wish.
pub async fn switch(workspace: Workspace) -> Result<()> {
    if matches!(
        Route::current(),
        Route::Ask { .. } | Route::Library { .. } | Route::Document { .. }
    ) {
        let is_asking = matches!(Route::current(), Route::Ask { .. });
        if is_asking {
            Route::Ask { conversation: None }
        } else {
            Route::LIBRARY
        }
        .replace();
        app().route.set(Route::current());
    }
    app()
        .import
        .update(|import| drop(import.take_if(|import| matches!(import, Import::Ended(_)))));
    open(workspace).await
}

pub async fn create(name: String) -> Result<()> {
    let workspace = Workspace::new(crate::dom::new_id(), name);
    save(&workspace).await?;
    switch(workspace).await
}

pub async fn rename(id: String, name: String) -> Result<()> {
    if let Some(mut workspace) = find(&id) {
        workspace.name = name;
        save(&workspace).await?;
    }
    reload().await
}

pub async fn delete(id: String) -> Result<()> {
    conversations::abandon_all(&id);
    // Where nothing is stored, the library is in its worker's memory.
    let _ = LibraryClient::of(&id).clear().await;
    app().records().delete_workspace(&id).await?;
    tabs::announce(&Change::Workspaces);
    reload().await
}

pub async fn save(workspace: &Workspace) -> Result<()> {
    app().records().save_workspace(workspace).await?;
    tabs::announce(&Change::Workspaces);
    app().workspaces.set(app().records().workspaces().await?);
    Ok(())
}

/// Changes the open workspace at once, then stores it.
pub async fn edit(change: impl FnOnce(&mut Workspace)) -> Result<()> {
    app().workspace.update(change);
    save(&app().workspace.get_untracked()).await
}

/// Like [`edit`], for a change that can fail. Then nothing changes.
pub async fn try_edit(change: impl FnOnce(&mut Workspace) -> Result<()>) -> Result<()> {
    let mut changed = app().workspace.get_untracked();
    change(&mut changed)?;
    edit(|workspace| *workspace = changed).await
}

pub async fn edit_toolbox(change: impl FnOnce(&mut Toolbox)) -> Result<()> {
    try_edit(|workspace| workspace.edit_toolbox(change)).await
}

/// Changes the weights without storing them, for a slider that is still moving.
pub fn preview_weights(change: impl FnOnce(&mut Weights)) {
    app()
        .workspace
        .update(|workspace| change(&mut workspace.settings.weights));
}

/// Takes in what another tab did to the workspaces.
pub async fn reload() -> Result<()> {
    let app = app();
    app.workspaces.set(app.records().workspaces().await?);
    match (find(&app.workspace_id()), last_opened()) {
        (Some(stored), _) if stored != app.workspace.get_untracked() => app.workspace.set(stored),
        (Some(_), _) => {}
        (None, Some(other)) => switch(other).await?,
        (None, None) => {
            // The id is fixed, so that two tabs make one between them.
            let empty = Workspace::new(
                format!(
                    "after-{}",
                    limpid::library::PartId::of(app.workspace_id().as_bytes())
                ),
                t!("My workspace"),
            );
            save(&empty).await?;
            switch(empty).await?;
        }
    }
    Ok(())
}
