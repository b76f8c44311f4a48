//! Choosing the reranker.

use super::server::{ServerForm, Use};
use crate::{
    state::{act, app, device::keys, notices, reranker, signals::Choice},
    views::{
        reranker::{choose, offer, progress},
        widgets::{actions, button, field, hint, select},
    },
};
use leptos::prelude::*;
use limpid::{llm::Endpoint, phrase, workspace::device::SavedEndpoint};

const SERVER: &str = "server";

pub fn settings() -> AnyView {
    let choice = app().reranker.choice;
    let current = match choice.get_untracked() {
        Some(Choice::Endpoint(endpoint)) => Some(endpoint),
        _ => None,
    };
    let initial = if current.is_some() { SERVER } else { "" };
    let is_remote = RwSignal::new(current.is_some());
    let form = ServerForm::new(
        current.unwrap_or_default(),
        SavedEndpoint::RERANKER.keeps_key(&keys()),
    );
    let options = vec![
        (String::new(), t!("A model on this device")),
        (SERVER.to_owned(), t!("A server’s reranker")),
    ];
    let source = select(options, initial, move |source| {
        is_remote.set(source == SERVER);
        if source != SERVER && matches!(choice.get_untracked(), Some(Choice::Endpoint(_))) {
            choose(None, false);
        }
    });
    let save = Callback::new(|(endpoint, keep_key): (Endpoint, bool)| {
        choose(Some(Choice::Endpoint(endpoint)), keep_key)
    });
    let server = move || {
        let sent =
            t!("Each question is sent to this server’s /rerank, with up to 20 parts of passages.");
        is_remote
            .get()
            .then(|| (hint(sent), form.view(Use::Reranking, save)))
    };
    let state = move || match choice.get() {
        Some(choice) => progress(move || switched_on(&choice)),
        None if is_remote.get() => ().into_any(),
        None => offer(
            t!(
                "The reranker is off. It reads passages with the question, to order them and to tell whether one answers."
            ),
            || hint(t!("This site has no reranker. Use a server’s.")),
        ),
    };
    view! {
        {field(t!("The reranker is"), source, None)}
        {server}
        <div class="meaning">{state}</div>
    }
    .into_any()
}

fn switched_on(choice: &Choice) -> AnyView {
    let remove = || {
        act(async {
            reranker::choose(None, false).await?.await?;
            reranker::folder(None).forget_all().await?;
            notices::done(
                phrase!("The model has been removed from this device."),
                None,
            );
            Ok(())
        });
    };
    let mut buttons = vec![button("button", t!("Switch the reranker off"), || {
        choose(None, false)
    })];
    if matches!(choice, Choice::Local(_)) {
        buttons.push(button("button", t!("Remove the reranker"), remove));
    }
    (hint(t!("The reranker is on.")), actions(buttons)).into_any()
}
