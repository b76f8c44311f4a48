//! Which model the next question goes to.

use crate::{
    route::Route,
    state::{app, models},
    views::widgets::numbered_select,
};
use leptos::prelude::*;
use limpid::{llm::Endpoint, workspace::device::is_same_entry};

pub fn name_of(endpoint: &Endpoint) -> String {
    t!(
        "{model} at {origin}",
        model = endpoint.model,
        origin = endpoint.origin().unwrap_or_default()
    )
}

pub fn switcher() -> AnyView {
    // Drawn again only when the list changes, so that choosing by keyboard keeps the focus.
    let saved = Memo::new(|_| models::saved());
    let is_simulated = || !app().model.get().is_language_model();
    let position = Signal::derive(move || {
        let model = app().model.get();
        let is_chosen = |known: &Endpoint| {
            model
                .endpoint()
                .is_some_and(|chosen| is_same_entry(known, chosen))
        };
        saved
            .get()
            .iter()
            .position(is_chosen)
            .map_or(0, |at| at + 1)
    });
    let switch = move |at: usize| {
        let endpoint = at
            .checked_sub(1)
            .and_then(|at| saved.get_untracked().get(at).cloned());
        models::switch_to(endpoint.into());
    };
    let list = move || {
        let mut names = vec![t!("Built-in (simulated, no key)")];
        names.extend(saved.get().iter().map(name_of));
        (names.len() > 1).then(|| {
            numbered_select(names, position, Box::new(switch)).attr("aria-label", t!("Model"))
        })
    };
    let about = move || {
        is_simulated()
            .then(|| t!("Simulated: fixed rules that quote your documents, not a language model."))
    };
    let link = move || {
        if is_simulated() {
            t!("Connect a model")
        } else {
            t!("Change")
        }
    };
    let is_scripted = move || {
        app()
            .workspace
            .with(|workspace| workspace.simulated_server().is_some())
    };
    view! {
        <p class="hint model-choice" style:display=move || if is_scripted() { "none" } else { "" }>
            {list}
            " "
            {about}
            " "
            <a href=Route::Settings.href()>{link}</a>
        </p>
    }
    .into_any()
}
