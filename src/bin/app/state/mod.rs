//! The state of the page, and everything that changes it. The views and the JavaScript API both act through here.

pub mod chat;
pub mod endpoint;
pub mod import;
pub mod lessons;
pub mod library;
pub mod meaning;
pub mod notices;
pub mod offline;
pub mod packs;
pub mod published;
pub mod questions;
pub mod remote;
mod sample;
pub mod secrets;
pub mod start;
pub mod tabs;
pub mod tools;
pub mod workspaces;

use crate::{browser, language, route::Route};
use leptos::prelude::*;
use limpid::{
    Tool,
    finding::{Finding, Result},
    library::Stats,
    llm::Endpoint,
    store::MemoryStore,
    web::{Database, worker::Worker},
    workspace::{Conversation, Records, Workspace},
};
use std::{cell::RefCell, rc::Rc};

pub struct App {
    pub language: RwSignal<&'static str>,
    pub route: RwSignal<Route>,
    pub notices: RwSignal<Vec<notices::Notice>>,
    /// Why nothing is being stored, if nothing is.
    pub storage_fault: RwSignal<Option<Finding>>,
    pub endpoint: RwSignal<Option<Endpoint>>,

    pub workspaces: RwSignal<Vec<Workspace>>,
    pub workspace: RwSignal<Workspace>,
    /// Set whenever the library changes, so views of the library follow it.
    pub stats: RwSignal<Stats>,
    pub meaning: meaning::Meaning,
    /// Notified when more has been stored for offline use.
    pub cached: Trigger,
    pub import: RwSignal<Option<import::Import>>,
    pub conversations: RwSignal<Vec<Conversation>>,
    /// The conversation on screen. `None` before its first question.
    pub chat: RwSignal<Option<chat::Chat>>,
    /// The conversations with a run under way, on screen or not.
    pub busy_chats: RwSignal<Vec<chat::Chat>>,

    /// Notified when a tool is registered or a note changes.
    pub tools_changed: Trigger,
    /// A half-typed question outlasts a visit to another view.
    pub draft: RwSignal<String>,
    /// How the next question typed on the page is to be asked.
    pub manner: RwSignal<chat::Manner>,
    /// Tools from the JavaScript API. They are code, so they last only as long as the page.
    pub registered_tools: RefCell<Vec<Tool>>,
    search_worker: Worker,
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
            language: RwSignal::new(language::ENGLISH),
            route: RwSignal::new(Route::current()),
            notices: RwSignal::default(),
            storage_fault: RwSignal::default(),
            endpoint: RwSignal::new(endpoint::CHAT.load()),
            workspaces: RwSignal::default(),
            workspace: RwSignal::new(Workspace::new(String::new(), String::new())),
            stats: RwSignal::default(),
            meaning: meaning::Meaning::load(),
            cached: Trigger::new(),
            import: RwSignal::default(),
            conversations: RwSignal::default(),
            chat: RwSignal::default(),
            busy_chats: RwSignal::default(),
            tools_changed: Trigger::new(),
            draft: RwSignal::default(),
            manner: RwSignal::default(),
            registered_tools: RefCell::default(),
            search_worker: Worker::new(browser::worker_url("search_worker")),
            database: Records(Rc::new(Database::new(browser::site_name()))),
            memory: Records(Rc::new(MemoryStore::default())),
        }
    }

    fn is_stored(&self) -> bool {
        self.storage_fault.with_untracked(Option::is_none)
    }

    pub fn records(&self) -> &Records {
        if self.is_stored() { &self.database } else { &self.memory }
    }

    pub fn workspace_id(&self) -> String {
        self.workspace.with_untracked(|workspace| workspace.id.clone())
    }

    pub async fn set_language(&self, language: &'static str) -> Result<()> {
        language::load(language).await?;
        self.language.set(language);
        Ok(())
    }
}

/// Runs an action that the user started, and tells them if it fails.
pub fn act(action: impl Future<Output = Result<()>> + 'static) {
    fn spawn(action: futures::future::LocalBoxFuture<'static, Result<()>>) {
        wasm_bindgen_futures::spawn_local(async move { action.await.unwrap_or_else(notices::failure) });
    }
    spawn(Box::pin(action));
}
