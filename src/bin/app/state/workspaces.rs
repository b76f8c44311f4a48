//! Opening workspaces and changing their settings.

use super::{
    app, chat,
    library::LibraryClient,
    tabs::{self, Change},
};
use crate::{browser::Kept, route::Route};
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

/// Opens another workspace at the user's wish.
pub async fn switch(workspace: Workspace) -> Result<()> {
    if matches!(Route::current(), Route::Ask { .. } | Route::Library { .. } | Route::Document { .. }) {
        let is_asking = matches!(Route::current(), Route::Ask { .. });
        if is_asking { Route::Ask { conversation: None } } else { Route::LIBRARY }.record();
        app().route.set(Route::current());
    }
    app().import.update(|import| drop(import.take_if(|import| matches!(import, super::import::Import::Ended(_)))));
    open(workspace).await
}

pub async fn create(name: String) -> Result<()> {
    let workspace = Workspace::new(crate::browser::new_id(), name);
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
    app().busy_chats.get_untracked().iter().filter(|chat| chat.workspace == id).for_each(chat::Chat::abandon);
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
                format!("after-{}", limpid::library::PartId::of(app.workspace_id().as_bytes())),
                t!("My workspace"),
            );
            save(&empty).await?;
            switch(empty).await?;
        }
    }
    Ok(())
}
