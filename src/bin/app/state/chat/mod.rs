//! Conversations: the list, the one on screen, and their turns.

mod ask;
mod observer;

pub use ask::{Asking, Listener, Place, ask, resume};

use super::{
    app,
    tabs::{self, Change},
};
use crate::{
    lazy::{Lazy, wasm_split},
    route::Route,
};
use futures::channel::oneshot;
use leptos::prelude::*;
use limpid::{
    finding::{Code, Result},
    message::Reply,
    phrase,
    store::Bytes,
    trace::{Run, Strategy, Verdict},
    workspace::Conversation,
};
use std::sync::{Arc, Mutex};

#[derive(Clone)]
pub struct Chat {
    pub workspace: String,
    pub id: String,
    pub title: ArcRwSignal<String>,
    pub turns: ArcRwSignal<Vec<Turn>>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Manner {
    pub strategy: Strategy,
    pub response_schema: Option<serde_json::Value>,
    /// Whether a run pauses before each effect.
    pub in_steps: bool,
}

/// A run as the page sees it.
#[derive(Clone)]
pub struct Turn {
    pub id: String,
    pub run: ArcRwSignal<Arc<Run>>,
    /// The runs before it in its conversation.
    pub history: Arc<[Arc<Run>]>,
    /// The reply that the model is writing now.
    pub partial: ArcRwSignal<Reply>,
    /// Whether this tab is driving it.
    pub is_running: ArcRwSignal<bool>,
    /// Whether the run is waiting here for the user's verdict on a call.
    pub asks_user: ArcRwSignal<bool>,
    /// In step mode, what the run is paused before.
    pub next: ArcRwSignal<Option<limpid::phrase::Phrase>>,
    step: Pending<()>,
    stop: Pending<()>,
    verdict: Pending<Verdict>,
}

/// Something that a run is waiting for the user to give.
struct Pending<T>(Arc<Mutex<Option<oneshot::Sender<T>>>>);

impl<T> Clone for Pending<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Pending<T> {
    fn wait(&self) -> oneshot::Receiver<T> {
        let (sender, receiver) = oneshot::channel();
        if let Ok(mut slot) = self.0.lock() {
            *slot = Some(sender);
        }
        receiver
    }

    fn give(&self, value: T) {
        self.0.lock().ok().and_then(|mut slot| slot.take()).and_then(|sender| sender.send(value).ok());
    }
}

impl Turn {
    fn new(run: Run, earlier: &[Turn]) -> Self {
        Self::after(run, earlier.iter().map(|turn| turn.run.get_untracked()).collect())
    }

    pub fn after(run: Run, history: Arc<[Arc<Run>]>) -> Self {
        Self {
            id: run.id.clone(),
            run: ArcRwSignal::new(Arc::new(run)),
            history,
            asks_user: ArcRwSignal::default(),
            next: ArcRwSignal::default(),
            step: Pending(Arc::default()),
            partial: ArcRwSignal::default(),
            is_running: ArcRwSignal::new(false),
            stop: Pending(Arc::default()),
            verdict: Pending(Arc::default()),
        }
    }

    pub fn stop(&self) {
        self.stop.give(());
    }

    pub fn decide(&self, verdict: Verdict) {
        self.asks_user.set(false);
        self.verdict.give(verdict);
    }

    pub fn go_on(&self) {
        self.step.give(());
    }
}

impl Chat {
    pub fn running_turn(&self) -> Option<Turn> {
        self.turns.with(|turns| turns.last().filter(|turn| turn.is_running.get()).cloned())
    }

    /// Stops its run, which then stores nothing more.
    pub fn abandon(&self) {
        untrack(|| self.running_turn()).iter().for_each(Turn::stop);
        self.turns.set(Vec::new());
    }

    /// Brings the turns up to what is stored, keeping those that are already on screen.
    async fn read_turns(&self) -> Result<()> {
        let mut turns: Vec<Turn> = Vec::new();
        for run in read_runs(app().records().runs(&self.workspace, &self.id).await?).await?? {
            let shown = self.turns.with_untracked(|shown| shown.iter().find(|turn| turn.id == run.id).cloned());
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
    Ok(stored.iter().map(|bytes| Run::read(bytes)).collect())
}

fn busy(id: &str) -> Option<Chat> {
    app().busy_chats.with_untracked(|chats| chats.iter().find(|chat| chat.id == id).cloned())
}

fn shown(id: &str) -> Option<Chat> {
    app().chat.get_untracked().filter(|chat| chat.id == id)
}

async fn find(id: &str) -> Result<Chat> {
    if let Some(chat) = busy(id).or_else(|| shown(id)).filter(|chat| chat.workspace == app().workspace_id()) {
        return Ok(chat);
    }
    let listed = app().conversations.with_untracked(|all| all.iter().find(|known| known.id == id).cloned());
    let Conversation { id, title, .. } = listed.ok_or_else(|| {
        Code::NotFound.because(phrase!("This workspace has no such conversation.")).fix(phrase!("Start a new one."))
    })?;
    let chat =
        Chat { workspace: app().workspace_id(), id, title: ArcRwSignal::new(title), turns: ArcRwSignal::default() };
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

fn show(chat: Option<Chat>) {
    let conversation = chat.as_ref().map(|chat| chat.id.clone());
    if app().chat.with_untracked(|shown| shown.as_ref().map(|chat| &chat.id) != conversation.as_ref()) {
        app().chat.set(chat);
    }
    if matches!(Route::current(), Route::Ask { .. }) {
        Route::Ask { conversation }.record();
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
    match shown(id) {
        Some(chat) => chat.read_turns().await,
        None => Ok(()),
    }
}

pub async fn rename(chat: Chat, title: String) -> Result<()> {
    chat.title.set(title.clone());
    if let Some(mut conversation) =
        app().conversations.with_untracked(|all| all.iter().find(|known| known.id == chat.id).cloned())
    {
        conversation.title = title;
        app().records().save_conversation(&chat.workspace, &conversation).await?;
    }
    tabs::announce(&Change::Conversation { workspace: chat.workspace, id: chat.id });
    list().await
}

/// Asks in the conversation that is on screen, in the manner chosen on the page.
pub fn ask_here(question: String) {
    let place = app().chat.with_untracked(|chat| {
        chat.as_ref().map_or(Place::NewConversation, |chat| Place::Conversation(chat.id.clone()))
    });
    super::act(async {
        ask(Asking { question, place, manner: app().manner.get_untracked(), ..Asking::default() })
            .await?
            .await
            .map(drop)
    });
}

pub async fn delete(id: String) -> Result<()> {
    busy(&id).iter().for_each(Chat::abandon);
    let workspace = app().workspace_id();
    app().records().delete_conversation(&workspace, &id).await?;
    if shown(&id).is_some() {
        show(None);
    }
    tabs::announce(&Change::Conversation { workspace, id });
    list().await
}
