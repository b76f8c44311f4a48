//! Choosing the model that answers.

use super::{
    page_model,
    server::{ServerForm, Use},
    sign_in,
};
use crate::{
    state::{app, device::servers, models, notices},
    views::{
        ask::switcher::name_of,
        widgets::{Glyph, actions, button, field, hint, icon_button, select},
    },
};
use leptos::prelude::*;
use limpid::{
    llm::{
        Endpoint, ModelChoice,
        providers::{OPENROUTER, PROVIDERS, Provider},
    },
    phrase,
};

const SIMULATED: &str = "";
const IN_PAGE: &str = "page";
const OTHER: &str = "other";

fn provider_of(endpoint: &Endpoint) -> &'static str {
    Provider::at(&endpoint.base_url).map_or(OTHER, |provider| provider.name)
}

fn source_of(choice: &ModelChoice) -> &'static str {
    match choice {
        ModelChoice::Simulated => SIMULATED,
        ModelChoice::Page(_) => IN_PAGE,
        ModelChoice::Server(endpoint) => provider_of(endpoint),
    }
}

pub fn settings() -> AnyView {
    let current = app().model.get_untracked().endpoint().cloned();
    let shown = RwSignal::new(source_of(&app().model.get_untracked()).to_owned());
    let is_in_page = Memo::new(move |_| shown.get() == IN_PAGE);
    let is_remote = Memo::new(move |_| shown.get() != SIMULATED && !is_in_page.get());
    let current = current.unwrap_or_default();
    let keeps_key = servers().keeps_key(&current);
    let form = ServerForm::new(current, keeps_key);
    // The list of providers is drawn again when the form is filled from elsewhere.
    let filled = Trigger::new();
    let edit = Callback::new(move |endpoint: Endpoint| {
        shown.set(provider_of(&endpoint).to_owned());
        filled.notify();
        form.fill(&endpoint, servers().keeps_key(&endpoint));
    });

    // Another tab may choose too. A server's form that is being filled in is left alone.
    let chosen = Memo::new(|_| app().model.get());
    Effect::watch(
        move || chosen.get(),
        move |chosen, _, _| match chosen.endpoint() {
            Some(endpoint) if !is_remote.get_untracked() => edit.run(endpoint.clone()),
            // Whoever has removed one model in the page may be about to choose another.
            None if chosen.is_in_page() || is_remote.get_untracked() => {
                shown.set(source_of(chosen).to_owned());
                filled.notify();
            }
            _ => {}
        },
        false,
    );

    let provider = move || {
        filled.track();
        let mut options = vec![
            (SIMULATED.to_owned(), t!("Built-in (simulated, no key)")),
            (IN_PAGE.to_owned(), t!("In this browser")),
        ];
        options.extend(
            PROVIDERS
                .iter()
                .map(|provider| (provider.name.to_owned(), provider.name.to_owned())),
        );
        options.push((OTHER.to_owned(), t!("Another OpenAI-compatible server")));
        let list = select(options, &shown.get_untracked(), move |name| {
            if name == SIMULATED {
                models::switch_to(ModelChoice::Simulated);
            } else if name != IN_PAGE {
                let preset = preset(&name);
                form.fill(&preset, servers().keeps_key(&preset));
            }
            shown.set(name);
        });
        field(t!("Provider"), list, None)
    };
    let save = Callback::new(move |(chosen, keep_key): (Endpoint, bool)| {
        notices::done(
            phrase!("Questions now go to {model}.", model = chosen.model),
            None,
        );
        models::save(chosen, keep_key);
    });
    let rest = move || match is_remote.get() {
        true => form.view(Use::Chat, save),
        false if is_in_page.get() => untrack(page_model::settings),
        false => untrack(|| {
            simulated(move || {
                shown.set(IN_PAGE.to_owned());
                filled.notify();
            })
        }),
    };
    let offers_sign_in = Memo::new(move |_| {
        shown.get() == SIMULATED
            || Provider::at(OPENROUTER).is_some_and(|provider| provider.name == shown.get())
    });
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
            button("link", label, move || edit.run(suggested.without_secrets()))
        });
    (
        provider,
        suggested,
        rest,
        move || offers_sign_in.get().then(sign_in::offer),
        move || saved(edit),
    )
        .into_any()
}

/// What the built-in model is, and the way to a real one that needs no key either.
fn simulated(show_in_page: impl Fn() + Send + Sync + 'static) -> AnyView {
    let label = t!("Run a small model in this browser");
    (
        hint(t!(
            "The built-in model is not a language model. It follows fixed rules: it searches, then quotes the best sentences. It needs no key and sends nothing anywhere."
        )),
        page_model::from_site(false),
        actions([button("button", label, show_in_page)]),
    )
        .into_any()
}

/// A provider's address and format, with the key of a saved server there.
fn preset(name: &str) -> Endpoint {
    let Some(provider) = PROVIDERS.iter().find(|provider| provider.name == name) else {
        return Endpoint::default();
    };
    let known = servers()
        .all()
        .into_iter()
        .find(|known| known.base_url == provider.base_url)
        .unwrap_or_default();
    Endpoint {
        base_url: provider.base_url.to_owned(),
        api: provider.api(),
        api_key: known.api_key,
        headers: known.headers,
        ..Endpoint::default()
    }
}

fn saved(edit: Callback<Endpoint>) -> Option<AnyView> {
    let line = |endpoint: Endpoint| {
        let name = name_of(&endpoint);
        let edited = endpoint.clone();
        view! {
            <li>
                <span class="clip">{name.clone()}</span>
                {icon_button(
                    Glyph::Edit,
                    t!("Edit “{name}”", name = name),
                    move || edit.run(edited.clone()),
                )}
                {icon_button(
                    Glyph::Trash,
                    t!("Forget “{name}”", name = name),
                    move || models::remove(&endpoint),
                )}
            </li>
        }
    };
    let lines: Vec<_> = models::saved().into_iter().map(line).collect();
    (!lines.is_empty()).then(|| {
        view! {
            <p class="label">{t!("Saved servers")}</p>
            <ul class="servers">{lines}</ul>
        }
        .into_any()
    })
}
