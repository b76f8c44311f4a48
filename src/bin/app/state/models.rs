//! The model that answers.

use super::{app, device::servers, library::LibraryClient};
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use limpid::{
    base::finding::Result,
    browser::{library_service::LazyCall, net},
    http::Failure,
    llm::{
        Capabilities, Client, Endpoint, LearningModel, Model, ModelChoice,
        message::{Delta, ModelRequest, Reply},
    },
    simulated::server::SimulatedServer,
    workspace::Workspace,
};

/// Takes up what was chosen on an earlier visit, or in another tab.
pub(super) fn restore() {
    app().model.set(servers().chosen());
}

pub fn switch_to(choice: ModelChoice) {
    servers().switch_to(&choice);
    app().model.set(choice);
}

pub fn save(endpoint: Endpoint, keep_key: bool) {
    servers().save(&endpoint, keep_key);
    app().model.set(ModelChoice::Server(endpoint));
}

pub fn replace_chosen(choice: ModelChoice) {
    servers().replace_chosen(&choice);
    app().model.set(choice);
}

pub fn remove(endpoint: &Endpoint) {
    servers().remove(endpoint);
    restore();
}

/// The saved servers. A view that reads them follows them.
pub fn saved() -> Vec<Endpoint> {
    app().model.track();
    servers().all()
}

pub fn remember(endpoint: &Endpoint, learned: &Capabilities) {
    servers().remember(endpoint, learned);
    app().learned.notify();
}

/// The chosen model, unless the open lesson brings its own.
pub(super) fn answering() -> ModelChoice {
    match app().workspace.with_untracked(Workspace::simulated_server) {
        Some(_) => ModelChoice::Server(SimulatedServer::endpoint()),
        None => app().model.get_untracked(),
    }
}

pub(super) fn model(choice: ModelChoice, workspace: &str) -> Box<dyn Model> {
    match choice {
        _ if let Some(server) = app().workspace.with_untracked(Workspace::simulated_server) => {
            Box::new(server.model(net().clock))
        }
        ModelChoice::Simulated => Box::new(SimulatedInWorker(LibraryClient::of(workspace))),
        ModelChoice::Server(endpoint) => {
            let known = servers().learned(&endpoint);
            let client = Client::new(endpoint.clone(), net());
            Box::new(LearningModel::new(client, known, move |learned| {
                remember(&endpoint, learned)
            }))
        }
    }
}

/// The simulated model needs the analyzer, which only the search worker carries.
struct SimulatedInWorker(LibraryClient);

impl Model for SimulatedInWorker {
    fn choice(&self) -> ModelChoice {
        ModelChoice::Simulated
    }

    fn reply<'a>(
        &'a self,
        request: &'a ModelRequest,
        _: &'a dyn Fn(Delta),
    ) -> LocalBoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(async move {
            Ok(self
                .0
                .call(LazyCall::SimulatedReply(request.clone()))
                .await?)
        })
    }
}
