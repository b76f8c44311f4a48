//! The page's signals.

use super::signals::{AskOptions, Chat, Import, Meaning, Notice, Reranker};
use crate::{dom, route::Route};
use leptos::prelude::*;
use limpid::{
    Tool,
    base::{finding::Finding, store::MemoryStore},
    browser::{Database, worker::Worker},
    library::Stats,
    llm::ModelChoice,
    text::languages::{ENGLISH, InterfaceLanguage},
    workspace::{Conversation, Records, Workspace},
};
use std::{cell::RefCell, rc::Rc};

pub struct App {
    pub language: RwSignal<&'static InterfaceLanguage>,
    pub route: RwSignal<Route>,
    pub notices: RwSignal<Vec<Notice>>,
    /// Why nothing is being stored, if nothing is.
    pub storage_fault: RwSignal<Option<Finding>>,
    pub model: RwSignal<ModelChoice>,
    /// Notified when something is learned of a server.
    pub learned: Trigger,

    pub workspaces: RwSignal<Vec<Workspace>>,
    pub workspace: RwSignal<Workspace>,
    /// Set whenever the library changes, so views of the library follow it.
    pub stats: RwSignal<Stats>,
    pub meaning: Meaning,
    pub reranker: Reranker,
    /// Notified when more has been stored for offline use.
    pub cached: Trigger,
    /// The last import, with the id of its workspace.
    pub(super) import: RwSignal<Option<(String, Import)>>,
    pub conversations: RwSignal<Vec<Conversation>>,
    /// The conversation on screen. `None` before its first question.
    pub chat: RwSignal<Option<Chat>>,
    /// The conversations with a run under way, on screen or not.
    pub busy_chats: RwSignal<Vec<Chat>>,

    /// Notified when a tool is registered or a note changes.
    pub tools_changed: Trigger,
    /// A half-typed question outlasts a visit to another view.
    pub draft: RwSignal<String>,
    /// The documents and folders that the page asks and searches, or none for all.
    pub chosen: RwSignal<Vec<String>>,
    /// How the next question typed on the page is to be asked.
    pub ask_options: RwSignal<AskOptions>,
    /// Tools from the JavaScript API. They are code, so they last only as long as the page.
    pub registered_tools: RefCell<Vec<Tool>>,
    pub(super) search_worker: Worker,
    database: Records,
    memory: Records,
}

/// The page's one state. It is a global because the JavaScript API reaches it from outside any view.
pub fn app() -> &'static App {
    thread_local!(static APP: &'static App = Box::leak(Box::new(App::new())));
    APP.with(|app| *app)
}

impl App {
    fn new() -> Self {
        Self {
            language: RwSignal::new(ENGLISH),
            route: RwSignal::new(Route::current()),
            notices: RwSignal::default(),
            storage_fault: RwSignal::default(),
            model: RwSignal::default(),
            learned: Trigger::new(),
            workspaces: RwSignal::default(),
            workspace: RwSignal::new(Workspace::new(String::new(), String::new())),
            stats: RwSignal::default(),
            meaning: Meaning::default(),
            reranker: Reranker::default(),
            cached: Trigger::new(),
            import: RwSignal::default(),
            conversations: RwSignal::default(),
            chat: RwSignal::default(),
            busy_chats: RwSignal::default(),
            tools_changed: Trigger::new(),
            draft: RwSignal::default(),
            chosen: RwSignal::default(),
            ask_options: RwSignal::default(),
            registered_tools: RefCell::default(),
            search_worker: Worker::new(dom::worker_url("search_worker")),
            database: Records(Rc::new(Database::new(dom::site_name()))),
            memory: Records(Rc::new(MemoryStore::default())),
        }
    }

    pub(super) fn is_stored(&self) -> bool {
        self.storage_fault.with_untracked(Option::is_none)
    }

    pub fn records(&self) -> &Records {
        if self.is_stored() {
            &self.database
        } else {
            &self.memory
        }
    }

    pub fn workspace_id(&self) -> String {
        self.workspace
            .with_untracked(|workspace| workspace.id.clone())
    }

    /// How many passages have a vector, unless those are about to be replaced by another embedder's.
    pub fn embedded(&self) -> usize {
        let stats = self.stats.get();
        let chosen = self.meaning.embedder.get();
        if chosen.is_none() || chosen == stats.embedder.map(|embedder| embedder.id) {
            stats.embedded
        } else {
            0
        }
    }
}
