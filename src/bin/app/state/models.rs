//! The model that answers.

use super::{app, device::keys, library::LibraryClient};
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use limpid::{
    base::finding::Result,
    browser::{library_service::LazyCall, net},
    http::Failure,
    llm::{
        Client, Model, ModelChoice, RemoteModel,
        message::{Delta, ModelRequest, Reply},
    },
    workspace::device::SavedEndpoint,
};

/// Takes up what was chosen on an earlier visit.
pub(super) fn restore() {
    app().model.set(SavedEndpoint::CHAT.load(&keys()).into());
}

pub fn choose(choice: ModelChoice, keep_key: bool) {
    SavedEndpoint::CHAT.save(&keys(), choice.endpoint(), keep_key);
    app().model.set(choice);
}

pub(super) fn model(choice: ModelChoice, workspace: &str) -> Box<dyn Model> {
    match choice {
        ModelChoice::Simulated => Box::new(SimulatedInWorker(LibraryClient::of(workspace))),
        ModelChoice::Server(endpoint) => Box::new(RemoteModel(Client::new(endpoint, net()))),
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
