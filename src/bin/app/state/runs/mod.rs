//! Starting a run, or taking up one that was waiting for approval.

mod observer;

pub use observer::Listener;

use super::{
    app,
    conversations::{busy, find, show},
    models,
    notices::act,
    signals::{Chat, Turn},
    tools,
};
use crate::{
    dom::new_id,
    lazy::{LazyTask, wasm_split},
};
use futures::future::{pending, select};
use leptos::prelude::*;
use limpid::{
    Tool,
    agent::Driver,
    base::{
        clock::Clock,
        finding::{Code, Result},
        phrase::shortened,
    },
    browser::BrowserClock,
    llm::Model,
    phrase,
    trace::{Decision, Run},
    workspace::{
        Conversation,
        run::{self, RunOptions},
    },
};
use observer::Page;

pub struct AskRequest {
    pub question: String,
    pub place: Place,
    pub options: RunOptions,
    /// The documents and folders that it is asked of, or none for all.
    pub chosen: Vec<String>,
    pub listener: Option<Box<dyn Listener>>,
}

pub enum Place {
    NewConversation,
    Conversation(String),
    /// A new conversation that begins as the one of this turn did, and asks in its stead.
    InsteadOf(Turn),
}

/// Runs a question to its end. An error means that no run was started, or that another tab took it.
#[wasm_split(agent, fallible)]
pub fn ask(request: AskRequest) -> LazyTask<(Chat, Turn)> {
    Ok(Box::pin(start(request)))
}

/// Asks in the conversation that is on screen, with the options chosen on the page.
pub fn ask_here(question: String) {
    let shown = app()
        .chat
        .with_untracked(|chat| chat.as_ref().map(|chat| chat.id.clone()));
    let place = shown.map_or(Place::NewConversation, Place::Conversation);
    let chosen = app().ask_options.get_untracked();
    let options = RunOptions {
        strategy: chosen.strategy,
        response_schema: chosen.response_schema,
        tools: None,
    };
    act(async {
        ask(AskRequest {
            question,
            place,
            options,
            chosen: app().chosen.get_untracked(),
            listener: None,
        })
        .await?
        .await
        .map(drop)
    });
}

/// Asks in a new conversation that begins as this turn's did, so that the old one is not lost.
pub async fn ask_instead(turn: Turn, question: String, options: RunOptions) -> Result<()> {
    ask(AskRequest {
        question,
        place: Place::InsteadOf(turn),
        options,
        chosen: app().chosen.get_untracked(),
        listener: None,
    })
    .await?
    .await
    .map(drop)
}

/// Carries on a stored run with the user's decision on the call that it is waiting for.
#[wasm_split(more, fallible)]
pub fn resume(chat: Chat, turn: Turn, decision: Decision) -> LazyTask<()> {
    Ok(Box::pin(async move {
        let shown = turn.run.get_untracked();
        let model = run::model_to_resume(&shown, models::answering())?;
        let entries = tools::gather(
            &app().workspace.get_untracked(),
            app().chosen.get_untracked(),
        )
        .await?
        .entries;
        let stored = app()
            .records()
            .run(&chat.workspace, &chat.id, &turn.id)
            .await?;
        match stored.as_deref().map(Run::read).transpose()? {
            // The decision is about what was on screen, and another tab may have gone on from there.
            Some(run) if run.events.len() == shown.events.len() && busy(&chat.id).is_none() => {
                let page = Page::new(&chat, &turn, None).resuming(stored, decision);
                let tools: Vec<_> = entries.into_iter().map(|entry| entry.tool).collect();
                drive(&page, run, &*models::model(model, &chat.workspace), &tools).await
            }
            _ => chat.read_turns().await,
        }
    }))
}

async fn start(
    AskRequest {
        question,
        place,
        options,
        chosen,
        listener,
    }: AskRequest,
) -> Result<(Chat, Turn)> {
    options.check(&question)?;
    let workspace = app().workspace.get_untracked();
    let model = models::answering();
    let tools = tools::gather(&workspace, chosen).await?;
    let (mut setup, offered) = run::set_up(&workspace, &tools, &model, &question, options)?;
    let model = models::model(model, &workspace.id);
    setup.capabilities = model.capabilities().await;

    let chat = chat_for(place, workspace.id, &question).await?;
    let run = Run::start(new_id(), BrowserClock.now(), setup);
    let turn = chat
        .turns
        .with_untracked(|earlier| Turn::new(run.clone(), earlier));
    turn.is_running.set(true);
    chat.turns.update(|turns| turns.push(turn.clone()));
    show(Some(chat.clone()));
    drive(&Page::new(&chat, &turn, listener), run, &*model, &offered).await?;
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
        Place::Conversation(id) => Some(find(&id).await?)
            .filter(|chat| busy(&chat.id).is_none())
            .ok_or_else(|| {
                Code::InvalidInput
                    .because(phrase!(
                        "This conversation is still answering the last question."
                    ))
                    .fix(phrase!("Wait for the answer, or stop it."))
            }),
        Place::InsteadOf(turn) => {
            let conversation = Conversation::new(
                new.id.clone(),
                new.title.get_untracked(),
                BrowserClock.now(),
            );
            for run in turn.history.iter() {
                app()
                    .records()
                    .save_run(&new.workspace, &conversation, run, None)
                    .await?;
                new.turns
                    .update(|turns| turns.push(Turn::new((**run).clone(), turns)));
            }
            Ok(new)
        }
        Place::NewConversation => Ok(new),
    }
}

async fn drive(page: &Page, run: Run, model: &dyn Model, tools: &[Tool]) -> Result<()> {
    let Page { chat, turn, .. } = page;
    turn.is_running.set(true);
    app().busy_chats.update(|chats| chats.push(chat.clone()));
    let stopped = page
        .listener
        .as_ref()
        .map_or_else(|| Box::pin(pending()) as _, |listener| listener.stopped());
    let driver = Driver {
        model,
        tools,
        clock: &BrowserClock,
        observer: page,
        history: &turn.history,
    };
    let outcome = driver.drive(run, select(turn.stop.wait(), stopped)).await;
    turn.next.set(None);
    turn.is_running.set(false);
    app()
        .busy_chats
        .update(|chats| chats.retain(|busy| busy.id != chat.id));
    outcome.map(drop)
}
