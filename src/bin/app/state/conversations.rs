//! Conversations: the list, the one on screen, and their turns.

use super::{
    app,
    signals::{Chat, Turn},
    tabs::{self, Change},
};
use crate::{
    lazy::{Lazy, wasm_split},
    route::Route,
};
use leptos::prelude::*;
use limpid::{
    base::{
        finding::{Code, Result},
        store::Bytes,
    },
    phrase,
    trace::Run,
    workspace::{Conversation, journal},
};
use std::sync::Arc;

impl Chat {
    /// Brings the turns up to what is stored, keeping those that are already on screen.
    pub(super) async fn read_turns(&self) -> Result<()> {
        let mut turns: Vec<Turn> = Vec::new();
        for run in read_runs(app().records().pieces(&self.workspace, &self.id).await?).await?? {
            let shown = self
                .turns
                .with_untracked(|shown| shown.iter().find(|turn| turn.id == run.id).cloned());
            match shown {
                Some(turn) => {
                    if turn.run.get_untracked().events.len() < run.events.len() {
                        turn.run.set(Arc::new(run));
                    }
                    turns.push(turn);
                }
                None => turns.push(Turn::new(run, &turns)),
            }
        }
        if busy(&self.id).is_none() {
            self.turns.set(turns);
        }
        Ok(())
    }
}

/// Only a return to an old conversation needs the code that reads a log.
#[wasm_split(more, fallible)]
fn read_runs(stored: Vec<Bytes>) -> Lazy<Result<Vec<Run>>> {
    Ok(journal::join(&stored))
}

pub(super) fn busy(id: &str) -> Option<Chat> {
    app()
        .busy_chats
        .with_untracked(|chats| chats.iter().find(|chat| chat.id == id).cloned())
}

fn shown(id: &str) -> Option<Chat> {
    app().chat.get_untracked().filter(|chat| chat.id == id)
}

fn listed(id: &str) -> Option<Conversation> {
    app()
        .conversations
        .with_untracked(|all| all.iter().find(|known| known.id == id).cloned())
}

pub(super) async fn find(id: &str) -> Result<Chat> {
    if let Some(chat) = busy(id)
        .or_else(|| shown(id))
        .filter(|chat| chat.workspace == app().workspace_id())
    {
        return Ok(chat);
    }
    let Conversation { id, title, .. } = listed(id).ok_or_else(|| {
        Code::NotFound
            .because(phrase!("This workspace has no such conversation."))
            .fix(phrase!("Start a new one."))
    })?;
    let chat = Chat {
        workspace: app().workspace_id(),
        id,
        title: ArcRwSignal::new(title),
        turns: ArcRwSignal::default(),
        is_stored: ArcRwSignal::new(true),
    };
    chat.read_turns().await?;
    Ok(busy(&chat.id).unwrap_or(chat))
}

/// Puts a conversation on screen, or with `None` an empty one.
pub async fn open(id: Option<String>) -> Result<()> {
    let found = match &id {
        Some(id) => find(id).await.map(Some),
        None => Ok(None),
    };
    show(found.clone().unwrap_or_default());
    found.map(drop)
}

pub(super) fn show(chat: Option<Chat>) {
    let conversation = chat.as_ref().map(|chat| chat.id.clone());
    if app()
        .chat
        .with_untracked(|shown| shown.as_ref().map(|chat| &chat.id) != conversation.as_ref())
    {
        app().chat.set(chat);
    }
    if matches!(Route::current(), Route::Ask { .. }) {
        Route::Ask { conversation }.replace();
    }
}

pub async fn list() -> Result<()> {
    let workspace = app().workspace_id();
    let conversations = app().records().conversations(&workspace).await?;
    if workspace == app().workspace_id() {
        app().conversations.set(conversations);
    }
    Ok(())
}

/// Takes in what another tab did to a conversation.
pub async fn reload(id: &str) -> Result<()> {
    list().await?;
    match (shown(id), listed(id)) {
        (Some(chat), Some(stored)) => {
            chat.title.set(stored.title);
            chat.read_turns().await
        }
        (_, None) => {
            close(id);
            Ok(())
        }
        (None, Some(_)) => Ok(()),
    }
}

/// Stops a deleted conversation, and takes it off the screen.
fn close(id: &str) {
    if let Some(chat) = busy(id) {
        chat.abandon();
    }
    if shown(id).is_some() {
        show(None);
    }
}

pub async fn rename(chat: Chat, title: String) -> Result<()> {
    chat.title.set(title.clone());
    app()
        .records()
        .rename_conversation(&chat.workspace, &chat.id, &title)
        .await?;
    tabs::announce(&Change::Conversation {
        workspace: chat.workspace,
        id: chat.id,
    });
    list().await
}

/// Stops the runs of a workspace, which then store nothing more.
pub(super) fn abandon_all(workspace: &str) {
    for chat in app().busy_chats.get_untracked() {
        if chat.workspace == workspace {
            chat.abandon();
        }
    }
}

pub async fn delete(id: String) -> Result<()> {
    close(&id);
    let workspace = app().workspace_id();
    app().records().delete_conversation(&workspace, &id).await?;
    tabs::announce(&Change::Conversation { workspace, id });
    list().await
}
