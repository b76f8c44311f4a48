//! Asking a question: starts a run, shows it and stores it as it goes.

use super::{Chat, Turn, busy, find, show};
use crate::{
    browser::new_id,
    state::{
        app, endpoint,
        library::LibraryClient,
        notices,
        tabs::{self, Change},
    },
};
use futures::{
    channel::oneshot,
    future::{LocalBoxFuture, pending, select},
};
use leptos::prelude::*;
use limpid::{
    Tool,
    agent::{Driver, Observer},
    clock::Clock,
    finding::{Code, Result},
    limits,
    message::{Call, Delta, Reply},
    phrase,
    phrase::shortened,
    tools::{builtin, unknown_tool},
    trace::{Event, Logged, Run, Setup, Verdict},
    web::BrowserClock,
    workspace::Conversation,
};
use serde_json::Value;
use std::{rc::Rc, sync::Arc};

#[derive(Default)]
pub struct Asking {
    pub question: String,
    /// `None` starts a new conversation.
    pub conversation: Option<String>,
    /// `None` offers every tool.
    pub tools: Option<Vec<String>>,
    pub listener: Option<Box<dyn Listener>>,
}

/// A program that is following a run alongside the page.
pub trait Listener {
    fn event(&self, event: &Logged);
    fn delta(&self, delta: &Delta);
    /// `None` leaves the decision to the person at the page.
    fn approve(&self, call: &Call, arguments: &Value) -> Option<LocalBoxFuture<'static, Verdict>>;
    fn stopped(&self) -> LocalBoxFuture<'static, ()>;
}

/// The built-in tools and the registered ones, which replace any of the same name.
pub fn tools(library: &LibraryClient) -> Vec<Tool> {
    let registered = app().registered_tools.borrow();
    let mut tools = builtin::all(&(Rc::new(library.clone()) as _), Rc::new(BrowserClock));
    tools.retain(|tool| registered.iter().all(|own| own.spec().name != tool.spec().name));
    tools.extend(registered.iter().cloned());
    tools
}

fn chosen_tools(library: &LibraryClient, names: Option<Vec<String>>) -> Result<Vec<Tool>> {
    let mut tools = tools(library);
    if let Some(names) = names {
        let specs: Vec<_> = tools.iter().map(|tool| tool.spec().clone()).collect();
        if let Some(unknown) = names.iter().find(|name| specs.iter().all(|spec| spec.name != **name)) {
            return Err(unknown_tool(&specs, unknown));
        }
        tools.retain(|tool| names.contains(&tool.spec().name));
    }
    Ok(tools)
}

/// Runs a question to its end. An error means that no run was started.
pub async fn ask(Asking { question, conversation, tools, listener }: Asking) -> Result<(Chat, Turn)> {
    limits::check_query(&question)?;
    if question.trim().is_empty() {
        return Err(Code::InvalidInput
            .because(phrase!("The question is empty."))
            .fix(phrase!("Type a word or a number.")));
    }
    let (workspace, library) = (app().workspace.get_untracked(), LibraryClient::open());
    let (model, tools) = (endpoint::model(&library).await?, chosen_tools(&library, tools)?);
    let chat = match conversation {
        Some(id) => find(&id).await?,
        None => Chat {
            workspace: workspace.id,
            id: new_id(),
            title: shortened(question.trim(), 80),
            turns: ArcRwSignal::default(),
        },
    };
    if busy(&chat.id).is_some() {
        return Err(Code::InvalidInput
            .because(phrase!("This conversation is still answering the last question."))
            .fix(phrase!("Wait for the answer, or stop it.")));
    }
    let setup = Setup {
        question,
        instructions: workspace.settings.instructions().to_owned(),
        tools: tools.iter().map(|tool| tool.spec().clone()).collect(),
        endpoint: model.endpoint(),
        max_steps: workspace.settings.max_steps,
    };
    let run = Run::start(new_id(), BrowserClock.now(), setup);
    let turn = chat.turns.with_untracked(|earlier| Turn::new(run.clone(), earlier));
    turn.is_running.set(true);
    chat.turns.update(|turns| turns.push(turn.clone()));
    app().busy_chats.update(|chats| chats.push(chat.clone()));
    show(Some(chat.clone()));

    let stopped = listener.as_ref().map_or_else(|| Box::pin(pending()) as _, |listener| listener.stopped());
    let observer = Page { chat: &chat, turn: &turn, listener };
    let driver =
        Driver { model: &*model, tools: &tools, clock: &BrowserClock, observer: &observer, history: &turn.history };
    driver.drive(run, select(turn.stop.wait(), stopped)).await;

    turn.is_running.set(false);
    app().busy_chats.update(|chats| chats.retain(|busy| busy.id != chat.id));
    drop(observer);
    Ok((chat, turn))
}

struct Page<'a> {
    chat: &'a Chat,
    turn: &'a Turn,
    listener: Option<Box<dyn Listener>>,
}

impl Observer for Page<'_> {
    fn logged(&self, run: &Run) -> LocalBoxFuture<'_, ()> {
        let run = Arc::new(run.clone());
        self.turn.run.set(run.clone());
        self.turn.partial.set(Reply::default());
        if let (Some(listener), Some(event)) = (&self.listener, run.events.last()) {
            listener.event(event);
        }
        // The write is a task of its own, so that Stop cannot cut it short.
        let (stored, wait) = oneshot::channel();
        let chat = self.chat.clone();
        wasm_bindgen_futures::spawn_local(async move {
            store(chat, &run).await.unwrap_or_else(notices::failure);
            let _ = stored.send(());
        });
        Box::pin(async { wait.await.unwrap_or_default() })
    }

    fn delta(&self, delta: &Delta) {
        self.turn.partial.update(|partial| partial.append(delta));
        self.listener.iter().for_each(|listener| listener.delta(delta));
    }

    fn approve<'a>(&'a self, call: &'a Call, arguments: &'a Value) -> LocalBoxFuture<'a, Verdict> {
        self.listener.as_ref().and_then(|listener| listener.approve(call, arguments)).unwrap_or_else(|| {
            let verdict = self.turn.verdict.wait();
            Box::pin(async { verdict.await.unwrap_or(Verdict::Refuse { reason: String::new() }) })
        })
    }
}

async fn store(Chat { workspace, id, title, turns }: Chat, run: &Run) -> Result<()> {
    if turns.with_untracked(Vec::is_empty) {
        return Ok(());
    }
    let conversation = Conversation::new(id.clone(), title, BrowserClock.now());
    let is_news =
        matches!(run.events.last().map(|logged| &logged.event), Some(Event::RunStarted(_) | Event::RunEnded(_)));
    if is_news && workspace == app().workspace_id() {
        app().conversations.update(|all| {
            all.retain(|known| known.id != id);
            all.insert(0, conversation.clone());
        });
    }
    app().records().save_run(&workspace, &conversation, run).await?;
    if is_news {
        tabs::announce(&Change::Conversation { workspace, id });
    }
    Ok(())
}
