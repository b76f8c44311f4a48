//! Shows a run and stores it as it goes.

use crate::state::{
    app, nearness, notices,
    signals::{Chat, Turn},
    tabs::{self, Change},
};
use futures::{channel::oneshot, future::LocalBoxFuture, lock::Mutex};
use leptos::prelude::*;
use limpid::{
    agent::Observer,
    base::{
        clock::Clock,
        finding::{Code, Result},
        phrase::Phrase,
        store::Bytes,
    },
    browser::BrowserClock,
    claims::Nearness,
    llm::message::{Call, Delta, Reply},
    phrase,
    trace::{Decision, Event, Logged, Run},
    workspace::Conversation,
};
use serde_json::Value;
use std::{cell::RefCell, rc::Rc, sync::Arc};

/// A program that is following a run alongside the page.
pub trait Listener {
    fn event(&self, event: &Logged);
    fn delta(&self, delta: &Delta);
    /// `None` leaves the decision to the person at the page.
    fn approve(&self, call: &Call, arguments: &Value) -> Option<LocalBoxFuture<'static, Decision>>;
    fn stopped(&self) -> LocalBoxFuture<'static, ()>;
}

pub(super) struct Page {
    pub chat: Chat,
    pub turn: Turn,
    pub listener: Option<Box<dyn Listener>>,
    /// The log as it is stored. Writes take turns at it.
    stored: Rc<Mutex<Option<Bytes>>>,
    /// The verdict that a resumed run was waiting for.
    verdict: RefCell<Option<Decision>>,
}

impl Page {
    pub fn new(chat: &Chat, turn: &Turn, listener: Option<Box<dyn Listener>>) -> Self {
        Self {
            chat: chat.clone(),
            turn: turn.clone(),
            listener,
            stored: Rc::default(),
            verdict: RefCell::default(),
        }
    }

    pub fn resuming(self, stored: Option<Bytes>, verdict: Decision) -> Self {
        Self {
            stored: Rc::new(Mutex::new(stored)),
            verdict: RefCell::new(Some(verdict)),
            ..self
        }
    }
}

impl Observer for Page {
    fn logged(&self, run: &Run) -> LocalBoxFuture<'_, Result<()>> {
        let run = Arc::new(run.clone());
        self.turn.run.set(run.clone());
        self.turn.partial.set(Reply::default());
        if let (Some(listener), Some(event)) = (&self.listener, run.events.last()) {
            listener.event(event);
        }
        // The write is a task of its own, so that Stop cannot cut it short.
        let ((written, wait), chat, stored) =
            (oneshot::channel(), self.chat.clone(), self.stored.clone());
        wasm_bindgen_futures::spawn_local(async move {
            drop(written.send(store(&chat, &run, &mut *stored.lock().await).await))
        });
        Box::pin(async { wait.await.unwrap_or(Ok(())) })
    }

    fn before(&self, next: Phrase) -> LocalBoxFuture<'_, ()> {
        Box::pin(async move {
            if app().ask_options.with_untracked(|options| options.in_steps)
                && self.listener.is_none()
            {
                self.turn.next.set(Some(next));
                let _ = self.turn.step.wait().await;
                self.turn.next.set(None);
            }
        })
    }

    fn delta(&self, delta: &Delta) {
        self.turn.partial.update(|partial| partial.append(delta));
        for listener in self.listener.iter() {
            listener.delta(delta);
        }
    }

    fn compare(
        &self,
        sentence: String,
        passages: Vec<String>,
    ) -> LocalBoxFuture<'_, Option<Nearness>> {
        Box::pin(nearness::compare(sentence, passages))
    }

    fn approve<'a>(&'a self, call: &'a Call, arguments: &'a Value) -> LocalBoxFuture<'a, Decision> {
        let refusal = || Decision::Refuse {
            reason: String::new(),
        };
        if let Some(verdict) = self.verdict.take() {
            return Box::pin(async { verdict });
        }
        self.listener
            .as_ref()
            .and_then(|listener| listener.approve(call, arguments))
            .unwrap_or_else(|| {
                self.turn.asks_user.set(true);
                let verdict = self.turn.verdict.wait();
                Box::pin(async move { verdict.await.unwrap_or_else(|_| refusal()) })
            })
    }
}

async fn store(chat: &Chat, run: &Run, stored: &mut Option<Bytes>) -> Result<()> {
    if chat.turns.with_untracked(Vec::is_empty) {
        return Ok(());
    }
    let mut conversation = Conversation::new(
        chat.id.clone(),
        chat.title.get_untracked(),
        BrowserClock.now(),
    );
    conversation.is_waiting = run.is_awaiting_approval();
    let last = run.events.last().map(|logged| &logged.event);
    match app()
        .records()
        .save_run(&chat.workspace, &conversation, run, stored.clone())
        .await
    {
        Ok(Some(bytes)) => *stored = Some(bytes),
        Ok(None) => {
            let taken = Code::Interrupted
                .because(phrase!("Another tab has taken over or deleted this run."));
            return Err(taken.fix(phrase!("Go on in that tab, or reload this one.")));
        }
        // An answer is worth having even if it cannot be kept, but an approved call must be on record to run only once.
        Err(fault) if run.has_just_started_approved_call() => return Err(fault),
        Err(fault) => notices::failure(fault),
    }
    if matches!(
        last,
        Some(
            Event::RunStarted(_)
                | Event::RunEnded(_)
                | Event::ApprovalRequested { .. }
                | Event::ApprovalDecided { .. }
        )
    ) {
        if chat.workspace == app().workspace_id() {
            app().conversations.update(|all| {
                all.retain(|known| known.id != chat.id);
                all.insert(0, conversation);
            });
        }
        tabs::announce(&Change::Conversation {
            workspace: chat.workspace.clone(),
            id: chat.id.clone(),
        });
    }
    Ok(())
}
