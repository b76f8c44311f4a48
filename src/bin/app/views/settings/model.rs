//! Choosing the model that answers.

use super::server::ServerForm;
use crate::{
    state::{app, device::keys, models, notices},
    views::widgets::{button, field, select},
};
use leptos::prelude::*;
use limpid::{
    llm::{
        Endpoint, ModelChoice,
        providers::{PROVIDERS, Provider},
    },
    phrase,
    workspace::device::SavedEndpoint,
};

const SIMULATED: &str = "";
const OTHER: &str = "other";

pub fn settings() -> AnyView {
    let current = app().model.get_untracked().endpoint().cloned();
    let name_of = |endpoint: &Endpoint| {
        Provider::at(&endpoint.base_url).map_or(OTHER, |provider| provider.name)
    };
    let choice = current.as_ref().map_or(SIMULATED, name_of);
    let is_remote = RwSignal::new(current.is_some());
    let form = ServerForm::new(
        current.unwrap_or_default(),
        SavedEndpoint::CHAT.keeps_key(&keys()),
    );

    let mut options = vec![(SIMULATED.to_owned(), t!("Built-in (simulated, no key)"))];
    options.extend(
        PROVIDERS
            .iter()
            .map(|provider| (provider.name.to_owned(), provider.name.to_owned())),
    );
    options.push((OTHER.to_owned(), t!("Another OpenAI-compatible server")));
    let provider = select(options, choice, move |name| {
        is_remote.set(name != SIMULATED);
        match name.as_str() {
            SIMULATED => models::choose(ModelChoice::Simulated, false),
            name => form.start_at(
                PROVIDERS
                    .iter()
                    .find(|provider| provider.name == name)
                    .map_or("", |provider| provider.base_url),
            ),
        }
    });
    let save = Callback::new(move |(chosen, keep_key): (Endpoint, bool)| {
        notices::done(
            phrase!("Questions now go to {model}.", model = chosen.model),
            None,
        );
        models::choose(ModelChoice::Server(chosen), keep_key);
    });
    let rest = move || {
        match is_remote.get() {
        true => form.view(true, save),
        false => view! {
            <p class="hint">
                {t!(
                    "The built-in model is not a language model. It follows fixed rules: it searches, then quotes the best sentences. It needs no key and sends nothing anywhere."
                )}
            </p>
        }
        .into_any(),
    }
    };
    let suggested = app()
        .workspace
        .get_untracked()
        .suggested_endpoint
        .map(|suggested| {
            let label = t!(
                "Fill in the suggested model: {model} at {origin}",
                model = suggested.model,
                origin = suggested.origin().unwrap_or_default()
            );
            button("link", label, move || {
                is_remote.set(true);
                form.fill(&suggested);
            })
        });
    (field(t!("Provider"), provider, None), suggested, rest).into_any()
}
