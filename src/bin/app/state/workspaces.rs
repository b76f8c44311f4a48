//! Opening workspaces and changing their settings.

use super::{
    app, chat,
    library::LibraryClient,
    tabs::{self, Change},
};
use crate::browser::Kept;
use leptos::prelude::*;
use limpid::{finding::Result, workspace::Workspace};

const LAST_OPENED: &str = "workspace";

pub fn find(id: &str) -> Option<Workspace> {
    app().workspaces.with_untracked(|all| all.iter().find(|workspace| workspace.id == id).cloned())
}

/// The workspace that this tab had open, else the one last opened in any tab, else the first.
pub fn last_opened() -> Option<Workspace> {
    let remembered =
        [Kept::ForTab, Kept::OnDevice].into_iter().find_map(|kept| find(&kept.get::<String>(LAST_OPENED)?));
    remembered.or_else(|| app().workspaces.with_untracked(|all| all.first().cloned()))
}

pub async fn open(workspace: Workspace) -> Result<()> {
    let app = app();
    [Kept::ForTab, Kept::OnDevice].iter().for_each(|kept| kept.set(LAST_OPENED, Some(&workspace.id)));
    app.workspace.set(workspace);
    app.chat.set(None);
    app.stats.set(Default::default());
    chat::list().await?;
    LibraryClient::open().refresh().await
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

/// Takes in what another tab did to the workspaces.
pub async fn reload() -> Result<()> {
    let app = app();
    app.workspaces.set(app.records().workspaces().await?);
    if let Some(changed) = find(&app.workspace_id()).filter(|stored| *stored != app.workspace.get_untracked()) {
        app.workspace.set(changed);
    }
    Ok(())
}
