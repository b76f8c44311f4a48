//! Opening workspaces and changing their settings.

use super::{
    app, conversations,
    device::preferences,
    library::LibraryClient,
    tabs::{self, Change},
};
use crate::route::Route;
use futures::lock::Mutex;
use leptos::prelude::*;
use limpid::{
    base::{clock::Clock, finding::Result, preferences::Lifetime},
    browser::BrowserClock,
    search::Weights,
    workspace::{Workspace, toolbox::Toolbox},
};
use std::{cell::Cell, rc::Rc};

const LAST_OPENED: &str = "workspace";
const LIFETIMES: [Lifetime; 2] = [Lifetime::Tab, Lifetime::Device];

thread_local! {
    /// This tab's changes are stored in the order in which they were made.
    static TURN: Rc<Mutex<()>> = Rc::default();
    static UNSTORED: Cell<usize> = const { Cell::new(0) };
}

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
    open(workspace).await
}

pub async fn create(name: String) -> Result<()> {
    let workspace = Workspace::new(crate::dom::new_id(), name);
    save(&workspace).await?;
    switch(workspace).await
}

pub async fn rename(id: String, name: String) -> Result<()> {
    let Some(before) = find(&id) else {
        return Ok(());
    };
    let mut after = before.clone();
    after.name = name;
    store_change(before, after).await
}

pub async fn delete(id: String) -> Result<()> {
    conversations::abandon_all(&id);
    // Where nothing is stored, the library is in its worker's memory.
    let _ = LibraryClient::of(&id).clear().await;
    app().records().delete_workspace(&id).await?;
    tabs::announce(&Change::Workspaces);
    reload().await
}

/// Call it before filling a workspace that is saved last.
pub async fn begin(id: &str) -> Result<()> {
    app()
        .records()
        .begin_workspace(id, BrowserClock.now())
        .await
}

/// Stores a workspace whole. One that exists is changed through [`edit`].
pub async fn save(workspace: &Workspace) -> Result<()> {
    app().records().save_workspace(workspace).await?;
    tabs::announce(&Change::Workspaces);
    app().workspaces.set(app().records().workspaces().await?);
    Ok(())
}

/// Stores only what differs, so that another tab's changes stand.
pub async fn store_change(before: Workspace, after: Workspace) -> Result<()> {
    UNSTORED.set(UNSTORED.get() + 1);
    let turn = TURN.with(Rc::clone);
    let turn = turn.lock().await;
    let stored = app().records().change_workspace(&before, &after).await;
    UNSTORED.set(UNSTORED.get() - 1);
    drop(turn);
    tabs::announce(&Change::Workspaces);
    // After a failure too, so that nothing looks saved that is not.
    stored.and(reload().await)
}

/// Changes the open workspace at once, then stores the change.
pub async fn edit(change: impl FnOnce(&mut Workspace)) -> Result<()> {
    let before = app().workspace.get_untracked();
    app().workspace.update(change);
    store_change(before, app().workspace.get_untracked()).await
}

/// Like [`edit`], for a change that can fail. Then nothing changes.
pub async fn try_edit(change: impl FnOnce(&mut Workspace) -> Result<()>) -> Result<()> {
    let mut changed = app().workspace.get_untracked();
    change(&mut changed)?;
    edit(|workspace| *workspace = changed).await
}

pub async fn edit_toolbox(change: impl FnOnce(&mut Toolbox)) -> Result<()> {
    edit_toolbox_of(&app().workspace_id(), change).await
}

/// For a workspace that may no longer be the open one.
pub async fn edit_toolbox_of(id: &str, change: impl FnOnce(&mut Toolbox)) -> Result<()> {
    let is_open = id == app().workspace_id();
    let known = if is_open {
        Some(app().workspace.get_untracked())
    } else {
        find(id)
    };
    let Some(mut before) = known else {
        return Ok(());
    };
    // Written out in full, or its defaults would count as changes.
    before.edit_toolbox(|_| {})?;
    let mut after = before.clone();
    after.edit_toolbox(change)?;
    if is_open {
        app().workspace.set(after.clone());
    }
    store_change(before, after).await
}

/// Stores the weights that were previewed.
pub async fn keep_weights() -> Result<()> {
    let after = app().workspace.get_untracked();
    let mut before = after.clone();
    before.settings.weights = find(&after.id)
        .map(|stored| stored.settings.weights)
        .unwrap_or_default();
    store_change(before, after).await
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
        // What is on screen is ahead of what is stored, and the last of those changes comes here again.
        _ if UNSTORED.get() > 0 => {}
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
