//! Choosing the embedder.

use super::server::{ServerForm, Use};
use crate::{
    state::{act, app, device::keys, meaning, notices, signals::Choice},
    views::{
        self,
        widgets::{button, field, select},
    },
};
use leptos::prelude::*;
use limpid::{llm::Endpoint, phrase, workspace::device::SavedEndpoint};

const SERVER: &str = "server";

pub fn settings() -> AnyView {
    let choice = app().meaning.choice;
    let current = if let Some(Choice::Endpoint(endpoint)) = choice.get_untracked() {
        Some(endpoint)
    } else {
        None
    };
    let is_remote = RwSignal::new(current.is_some());
    let form = ServerForm::new(
        current.unwrap_or_default(),
        SavedEndpoint::EMBEDDINGS.keeps_key(&keys()),
    );
    let options = vec![
        (String::new(), t!("A model on this device")),
        (SERVER.to_owned(), t!("A server’s embeddings")),
    ];
    let source = select(
        options,
        if is_remote.get_untracked() {
            SERVER
        } else {
            ""
        },
        move |source| {
            is_remote.set(source == SERVER);
            if source != SERVER && matches!(choice.get_untracked(), Some(Choice::Endpoint(_))) {
                act(meaning::choose(None, false));
            }
        },
    );
    let save = Callback::new(|(endpoint, keep_key): (Endpoint, bool)| {
        act(meaning::choose(Some(Choice::Endpoint(endpoint)), keep_key))
    });
    let server = move || {
        let hint = t!(
            "Every passage and every query is sent to this server. Changing the model embeds everything again."
        );
        is_remote.get().then(|| {
            view! {
                <p class="hint">{hint}</p>
                {form.view(Use::Embeddings, save)}
            }
        })
    };
    let shows_status = Memo::new(move |_| !is_remote.get() || choice.with(Option::is_some));
    let forget = || {
        act(async {
            meaning::choose(None, false).await?;
            meaning::model_folder(None).forget_all().await?;
            notices::done(
                phrase!("The model has been removed from this device."),
                None,
            );
            Ok(())
        });
    };
    let off = move || {
        choice.get().map(|choice| {
            view! {
                <div class="actions">
                    {button("button", t!("Switch off"), || act(meaning::choose(None, false)))}
                    {matches!(choice, Choice::Local(_))
                        .then(|| button("button", t!("Remove the model"), forget))}
                </div>
            }
        })
    };
    (
        field(t!("Embeddings come from"), source, None),
        server,
        move || shows_status.get().then(views::meaning::status),
        off,
    )
        .into_any()
}
