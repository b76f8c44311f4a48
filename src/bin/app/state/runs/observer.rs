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
    },
    browser::{BrowserClock, sleep},
    claims::Nearness,
    llm::message::{Call, Delta, Reply},
    phrase,
    trace::{Decision, Event, Logged, Run},
    workspace::journal::Journal,
};
use serde_json::Value;
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    sync::Arc,
};

/// Text is stored this long after it is shown, with whatever has followed it by then.
const TEXT_DELAY_MS: f64 = 250.0;

/// A program that is following a run alongside the page.
pub trait Listener {
    fn event(&self, event: &Logged);
    fn delta(&self, delta: &Delta);
    /// `None` leaves the decision to the person at the page.
    fn approve(&self, call: &Call, arguments: &Value) -> Option<LocalBoxFuture<'static, Decision>>;
    fn stopped(&self) -> LocalBoxFuture<'static, ()>;
}

pub(super) struct Page {
    turn: Turn,
    listener: Option<Box<dyn Listener>>,
    writer: Rc<Writer>,
    /// The verdict that a resumed run was waiting for.
    verdict: RefCell<Option<Decision>>,
}

struct Writer {
    chat: Chat,
    /// Writes take turns at it.
    journal: Mutex<Journal>,
    /// The tools that need no approval and may still have an effect.
    waived: Vec<String>,
    is_text_due: Cell<bool>,
}

impl Page {
    pub fn new(chat: &Chat, turn: &Turn, journal: Journal, waived: Vec<String>) -> Self {
        let writer = Writer {
            chat: chat.clone(),
            journal: Mutex::new(journal),
            waived,
            is_text_due: Cell::new(false),
        };
        Self {
            turn: turn.clone(),
            listener: None,
            writer: Rc::new(writer),
            verdict: RefCell::default(),
        }
    }

    pub fn heard_by(self, listener: Option<Box<dyn Listener>>) -> Self {
        Self { listener, ..self }
    }

    pub fn resuming(self, verdict: Decision) -> Self {
        Self {
            verdict: RefCell::new(Some(verdict)),
            ..self
        }
    }

    fn store_text_soon(&self) {
        if self.writer.is_text_due.replace(true) {
            return;
        }
        let (writer, turn) = (self.writer.clone(), self.turn.clone());
        wasm_bindgen_futures::spawn_local(async move {
            sleep(TEXT_DELAY_MS).await;
            let mut journal = writer.journal.lock().await;
            writer.is_text_due.set(false);
            let text = turn.partial.with_untracked(|partial| partial.text.clone());
            // A failure here is met again, and reported, with the next event.
            if !text.is_empty() {
                let _ = journal
                    .append(&turn.run.get_untracked(), &text, BrowserClock.now())
                    .await;
            }
        });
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
        let (written, wait) = oneshot::channel();
        let writer = self.writer.clone();
        wasm_bindgen_futures::spawn_local(
            async move { drop(written.send(store(&writer, &run).await)) },
        );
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
        self.store_text_soon();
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

async fn store(writer: &Writer, run: &Run) -> Result<()> {
    let Writer { chat, waived, .. } = writer;
    let mut journal = writer.journal.lock().await;
    if chat.turns.with_untracked(Vec::is_empty) {
        return Ok(());
    }
    let may_have_effect = || {
        run.just_started()
            .is_some_and(|state| state.asked_approval || waived.contains(&state.call.name))
    };
    let conversation = match journal.append(run, "", BrowserClock.now()).await {
        Ok(Some(conversation)) => conversation,
        Ok(None) => {
            let taken = Code::Interrupted
                .because(phrase!("Another tab has taken over or deleted this run."));
            return Err(taken.fix(phrase!("Go on in that tab, or reload this one.")));
        }
        // An answer is worth having even if it cannot be kept, but such a call must be on record to run only once.
        Err(fault) if may_have_effect() => return Err(fault),
        Err(fault) => {
            notices::failure(fault);
            return Ok(());
        }
    };
    chat.is_stored.set(true);
    let last = run.events.last().map(|logged| &logged.event);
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
