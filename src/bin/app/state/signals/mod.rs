//! What the page's signals hold.

mod chat;

pub use chat::{AskOptions, Chat, Turn};

use leptos::prelude::*;
use limpid::{
    base::{finding::Finding, phrase::Phrase},
    library::Imported,
    llm::Endpoint,
};
use std::sync::Arc;

#[derive(Clone)]
pub struct Notice {
    pub id: String,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    /// Stays until it is dismissed.
    Failure(Finding),
    Done {
        message: Phrase,
        undo: Option<Arc<dyn Fn() + Send + Sync>>,
    },
}

#[derive(Clone, PartialEq)]
pub enum Import {
    Running {
        done: usize,
        total: usize,
        path: String,
        /// How many of its pages have been recognised, and of how many.
        recognising: Option<(usize, usize)>,
    },
    Ended(Vec<Imported>),
}

/// Search by meaning.
#[derive(Default)]
pub struct Meaning {
    pub choice: RwSignal<Option<Choice>>,
    pub status: RwSignal<Status>,
    pub is_paused: RwSignal<bool>,
    /// The id of the chosen embedder, once it has started.
    pub embedder: RwSignal<Option<String>>,
}

impl Meaning {
    pub fn is_on(&self) -> bool {
        self.choice.with_untracked(Option::is_some)
    }
}

#[derive(Default)]
pub struct Reranker {
    pub choice: RwSignal<Option<Choice>>,
    pub status: RwSignal<Status>,
}

/// Where a model runs.
#[derive(Clone, PartialEq)]
pub enum Choice {
    /// The URL of a model's folder.
    Local(String),
    Endpoint(Endpoint),
}

#[derive(Clone, Default, PartialEq)]
pub enum Status {
    #[default]
    Resting,
    /// Bytes so far, and in all.
    Downloading(usize, usize),
    Embedding,
    Failed(Finding),
}
