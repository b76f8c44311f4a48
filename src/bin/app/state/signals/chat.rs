//! A conversation and its turns, as the views follow them.

use futures::channel::oneshot;
use leptos::prelude::*;
use limpid::{
    llm::message::Reply,
    trace::{Decision, Run, Strategy},
};
use std::sync::{Arc, Mutex};

#[derive(Clone)]
pub struct Chat {
    pub workspace: String,
    pub id: String,
    pub title: ArcRwSignal<String>,
    pub turns: ArcRwSignal<Vec<Turn>>,
    pub is_stored: ArcRwSignal<bool>,
}

#[derive(Clone, Default, PartialEq)]
pub struct AskOptions {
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
    pub next: ArcRwSignal<Option<limpid::base::phrase::Phrase>>,
    pub(in crate::state) step: Pending<()>,
    pub(in crate::state) stop: Pending<()>,
    pub(in crate::state) verdict: Pending<Decision>,
}

/// Something that a run is waiting for the user to give.
pub struct Pending<T>(Arc<Mutex<Option<oneshot::Sender<T>>>>);

impl<T> Clone for Pending<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Pending<T> {
    pub fn wait(&self) -> oneshot::Receiver<T> {
        let (sender, receiver) = oneshot::channel();
        if let Ok(mut slot) = self.0.lock() {
            *slot = Some(sender);
        }
        receiver
    }

    fn give(&self, value: T) {
        if let Some(sender) = self.0.lock().ok().and_then(|mut slot| slot.take()) {
            let _ = sender.send(value);
        }
    }
}

impl Turn {
    pub fn new(run: Run, earlier: &[Turn]) -> Self {
        Self::after(
            run,
            earlier
                .iter()
                .map(|turn| turn.run.get_untracked())
                .collect(),
        )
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

    pub fn decide(&self, verdict: Decision) {
        self.asks_user.set(false);
        self.verdict.give(verdict);
    }

    pub fn go_on(&self) {
        self.step.give(());
    }
}

impl Chat {
    pub fn running_turn(&self) -> Option<Turn> {
        self.turns
            .with(|turns| turns.last().filter(|turn| turn.is_running.get()).cloned())
    }

    /// Stops its run, which then stores nothing more.
    pub fn abandon(&self) {
        if let Some(turn) = untrack(|| self.running_turn()) {
            turn.stop();
        }
        self.turns.set(Vec::new());
    }
}
