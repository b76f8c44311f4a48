//! Shows a run and stores it as it goes.

use super::{Chat, Listener, Turn};
use crate::state::{
    app, notices,
    tabs::{self, Change},
};
use futures::{channel::oneshot, future::LocalBoxFuture, lock::Mutex};
use leptos::prelude::*;
use limpid::{
    agent::Observer,
    clock::Clock,
    finding::{Code, Result},
    message::{Call, Delta, Reply},
    phrase,
    phrase::Phrase,
    store::Bytes,
    trace::{Event, Run, Verdict},
    web::BrowserClock,
    workspace::Conversation,
};
use serde_json::Value;
use std::{cell::RefCell, rc::Rc, sync::Arc};

pub(super) struct Page {
    pub chat: Chat,
    pub turn: Turn,
    pub listener: Option<Box<dyn Listener>>,
    is_trial: bool,
    /// The log as it is stored. Writes take turns at it.
    stored: Rc<Mutex<Option<Bytes>>>,
    /// The verdict that a resumed run was waiting for.
    verdict: RefCell<Option<Verdict>>,
}

impl Page {
    pub fn new(chat: &Chat, turn: &Turn, listener: Option<Box<dyn Listener>>, is_trial: bool) -> Self {
        Self {
            chat: chat.clone(),
            turn: turn.clone(),
            listener,
            is_trial,
            stored: Rc::default(),
            verdict: RefCell::default(),
        }
    }

    pub fn resuming(self, stored: Option<Bytes>, verdict: Verdict) -> Self {
        Self { stored: Rc::new(Mutex::new(stored)), verdict: RefCell::new(Some(verdict)), ..self }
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
        if self.is_trial {
            return Box::pin(async { Ok(()) });
        }
        // The write is a task of its own, so that Stop cannot cut it short.
        let ((written, wait), chat, stored) = (oneshot::channel(), self.chat.clone(), self.stored.clone());
        wasm_bindgen_futures::spawn_local(async move {
            drop(written.send(store(&chat, &run, &mut *stored.lock().await).await))
        });
        Box::pin(async { wait.await.unwrap_or(Ok(())) })
    }

    fn before(&self, next: Phrase) -> LocalBoxFuture<'_, ()> {
        Box::pin(async move {
            if app().manner.with_untracked(|manner| manner.in_steps) && self.listener.is_none() && !self.is_trial {
                self.turn.next.set(Some(next));
                let _ = self.turn.step.wait().await;
                self.turn.next.set(None);
            }
        })
    }

    fn delta(&self, delta: &Delta) {
        self.turn.partial.update(|partial| partial.append(delta));
        self.listener.iter().for_each(|listener| listener.delta(delta));
    }

    fn approve<'a>(&'a self, call: &'a Call, arguments: &'a Value) -> LocalBoxFuture<'a, Verdict> {
        let refusal = || Verdict::Refuse { reason: String::new() };
        if let Some(verdict) = self.verdict.take().or(self.is_trial.then(refusal)) {
            return Box::pin(async { verdict });
        }
        self.listener.as_ref().and_then(|listener| listener.approve(call, arguments)).unwrap_or_else(|| {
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
    let mut conversation = Conversation::new(chat.id.clone(), chat.title.get_untracked(), BrowserClock.now());
    conversation.is_waiting = run.is_awaiting_approval();
    let last = run.events.last().map(|logged| &logged.event);
    match app().records().save_run(&chat.workspace, &conversation, run, stored.clone()).await {
        Ok(Some(bytes)) => *stored = Some(bytes),
        Ok(None) => {
            let taken = Code::Interrupted.because(phrase!("Another tab has taken over or deleted this run."));
            return Err(taken.fix(phrase!("Go on in that tab, or reload this one.")));
        }
        // An answer is worth having even if it cannot be kept, but an approved call must be on record to run only once.
        Err(fault) if last.is_some_and(|event| starts_approved_call(run, event)) => return Err(fault),
        Err(fault) => notices::failure(fault),
    }
    if matches!(
        last,
        Some(
            Event::RunStarted(_) | Event::RunEnded(_) | Event::ApprovalRequested { .. } | Event::ApprovalDecided { .. }
        )
    ) {
        if chat.workspace == app().workspace_id() {
            app().conversations.update(|all| {
                all.retain(|known| known.id != chat.id);
                all.insert(0, conversation);
            });
        }
        tabs::announce(&Change::Conversation { workspace: chat.workspace.clone(), id: chat.id.clone() });
    }
    Ok(())
}

fn starts_approved_call(run: &Run, event: &Event) -> bool {
    let Event::ToolStarted { call, .. } = event else { return false };
    run.steps().iter().flat_map(|step| &step.calls).any(|state| state.call.id == *call && state.asked_approval)
}
