//! Starting a run, or taking up one that was waiting for approval.

use super::{Chat, Manner, Turn, busy, find, observer::Page, show};
use crate::{
    browser::new_id,
    lazy::{LazyTask, wasm_split},
    state::{
        app, endpoint,
        library::LibraryClient,
        tools::{self, Entry},
    },
};
use futures::future::{LocalBoxFuture, pending, select};
use leptos::prelude::*;
use limpid::{
    agent::{Driver, check_schema},
    clock::Clock,
    finding::{Code, Result},
    limits,
    llm::Model,
    message::{Call, Delta},
    phrase,
    phrase::shortened,
    tools::unknown_tool,
    trace::{Logged, Run, Setup, Verdict},
    web::BrowserClock,
    workspace::Conversation,
};
use serde_json::Value;

#[derive(Default)]
pub struct Asking {
    pub question: String,
    pub place: Place,
    /// `None` offers every tool that is switched on.
    pub tools: Option<Vec<String>>,
    pub manner: Manner,
    pub listener: Option<Box<dyn Listener>>,
}

#[derive(Default)]
pub enum Place {
    #[default]
    NewConversation,
    Conversation(String),
    /// A new conversation that begins as the one of this turn did, and asks in its stead.
    InsteadOf(Turn),
    /// Neither shown nor stored, and with every approval refused.
    Trial,
}

/// A program that is following a run alongside the page.
pub trait Listener {
    fn event(&self, event: &Logged);
    fn delta(&self, delta: &Delta);
    /// `None` leaves the decision to the person at the page.
    fn approve(&self, call: &Call, arguments: &Value) -> Option<LocalBoxFuture<'static, Verdict>>;
    fn stopped(&self) -> LocalBoxFuture<'static, ()>;
}

/// Runs a question to its end. An error means that no run was started, or that another tab took it.
#[wasm_split(agent, fallible)]
pub fn ask(asking: Asking) -> LazyTask<(Chat, Turn)> {
    Ok(Box::pin(start(asking)))
}

/// Carries on a stored run with the user's verdict on the call that it is waiting for.
#[wasm_split(more, fallible)]
pub fn resume(chat: Chat, turn: Turn, verdict: Verdict) -> LazyTask<()> {
    Ok(Box::pin(async move {
        let (workspace, shown) = (app().workspace.get_untracked(), turn.run.get_untracked());
        let library = LibraryClient::of(&chat.workspace);
        let model = if shown.setup().endpoint.is_some() { endpoint::model(&library).await? } else { Box::new(library) };
        if let Some(endpoint) =
            shown.setup().endpoint.as_ref().filter(|&logged| model.endpoint().as_ref() != Some(logged))
        {
            return Err(Code::ConfigMissing
                .because(phrase!(
                    "This run was talking to {model}, which is no longer the chosen model.",
                    model = endpoint.model
                ))
                .fix(phrase!("Choose it again in Settings, or ask the question again.")));
        }
        let (entries, stored) =
            (tools::all(&workspace).await?, app().records().run(&chat.workspace, &chat.id, &turn.id).await?);
        // The verdict is about what was on screen, and another tab may have gone on from there.
        let run = stored.as_deref().map(Run::read).transpose()?.filter(|run| run.events.len() == shown.events.len());
        let Some(run) = run.filter(|_| busy(&chat.id).is_none()) else { return chat.read_turns().await };
        let page = Page::new(&chat, &turn, None, false).resuming(stored, verdict);
        drive(&page, run, &*model, entries).await
    }))
}

async fn start(Asking { question, place, tools, manner, listener }: Asking) -> Result<(Chat, Turn)> {
    limits::check_query(&question)?;
    if question.trim().is_empty() {
        return Err(Code::InvalidInput
            .because(phrase!("The question is empty."))
            .fix(phrase!("Type a word or a number.")));
    }
    manner.response_schema.iter().try_for_each(check_schema)?;
    let workspace = app().workspace.get_untracked();
    let (model, entries) = (endpoint::model(&LibraryClient::open()).await?, tools::all(&workspace).await?);
    if let Some(unknown) =
        tools.iter().flatten().find(|name| entries.iter().all(|entry| entry.tool.spec().name != **name))
    {
        return Err(unknown_tool(&tools::specs(&entries), unknown));
    }
    let is_offered =
        |entry: &Entry| tools.as_ref().map_or(entry.is_on, |names| names.contains(&entry.tool.spec().name));
    let (offered, off): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_offered);

    let is_trial = matches!(place, Place::Trial);
    let chat = chat_for(place, workspace.id, &question).await?;
    let setup = Setup {
        question,
        instructions: workspace.settings.instructions().to_owned(),
        tools: tools::specs(&offered),
        endpoint: model.endpoint(),
        max_steps: workspace.settings.max_steps,
        strategy: manner.strategy,
        token_budget: workspace.settings.token_budget,
        response_schema: manner.response_schema,
        // What a script leaves out, it leaves out on purpose.
        tools_off: tools::specs(off.iter().filter(|_| tools.is_none() || offered.is_empty())),
    };
    let run = Run::start(new_id(), BrowserClock.now(), setup);
    let turn = chat.turns.with_untracked(|earlier| Turn::new(run.clone(), earlier));
    turn.is_running.set(true);
    chat.turns.update(|turns| turns.push(turn.clone()));
    if !is_trial {
        show(Some(chat.clone()));
    }
    drive(&Page::new(&chat, &turn, listener, is_trial), run, &*model, offered).await?;
    Ok((chat, turn))
}

async fn chat_for(place: Place, workspace: String, question: &str) -> Result<Chat> {
    let new = Chat {
        workspace,
        id: new_id(),
        title: ArcRwSignal::new(shortened(question.trim(), 80)),
        turns: ArcRwSignal::default(),
    };
    match place {
        Place::Conversation(id) => Some(find(&id).await?).filter(|chat| busy(&chat.id).is_none()).ok_or_else(|| {
            Code::InvalidInput
                .because(phrase!("This conversation is still answering the last question."))
                .fix(phrase!("Wait for the answer, or stop it."))
        }),
        Place::InsteadOf(turn) => {
            let conversation = Conversation::new(new.id.clone(), new.title.get_untracked(), BrowserClock.now());
            for run in turn.history.iter() {
                app().records().save_run(&new.workspace, &conversation, run, None).await?;
                new.turns.update(|turns| turns.push(Turn::new((**run).clone(), turns)));
            }
            Ok(new)
        }
        Place::NewConversation | Place::Trial => Ok(new),
    }
}

async fn drive(page: &Page, run: Run, model: &dyn Model, entries: Vec<Entry>) -> Result<()> {
    let (Page { chat, turn, .. }, tools) = (page, entries.into_iter().map(|entry| entry.tool).collect::<Vec<_>>());
    turn.is_running.set(true);
    app().busy_chats.update(|chats| chats.push(chat.clone()));
    let stopped = page.listener.as_ref().map_or_else(|| Box::pin(pending()) as _, |listener| listener.stopped());
    let driver = Driver { model, tools: &tools, clock: &BrowserClock, observer: page, history: &turn.history };
    let outcome = driver.drive(run, select(turn.stop.wait(), stopped)).await;
    turn.next.set(None);
    turn.is_running.set(false);
    app().busy_chats.update(|chats| chats.retain(|busy| busy.id != chat.id));
    outcome.map(drop)
}
