//! The two weights, and the filters.

use super::hit::two_places;
use crate::{
    state::{act, app, workspaces},
    views::widgets::{disclosure, field, text_input, typed},
};
use leptos::prelude::*;
use limpid::search::{Filter, Weights};

pub fn weights() -> AnyView {
    view! {
        <div class="pair">
            {slider("slider by-keyword", t!("Keyword weight"), |weights| &mut weights.keyword)}
            {slider("slider by-meaning", t!("Meaning weight"), |weights| &mut weights.semantic)}
        </div>
    }
    .into_any()
}

fn slider(class: &'static str, label: String, weight: fn(&mut Weights) -> &mut f64) -> AnyView {
    let value = move || {
        app()
            .workspace
            .with(|workspace| *weight(&mut { workspace.settings.weights }))
    };
    // Results follow the thumb, and the setting is stored when it is let go.
    let on_input = move |event| {
        let value = event_target::<web_sys::HtmlInputElement>(&event).value_as_number();
        workspaces::preview_weights(|weights| *weight(weights) = value);
    };
    view! {
        <div class=class>
            <label>
                <span>{label}</span>
                <input
                    type="range"
                    min="0"
                    max="2"
                    step="0.05"
                    prop:value=value
                    on:input=on_input
                    on:change=|_| act(workspaces::edit(|_| {}))
                />
            </label>
            <b>{move || two_places(value() as f32)}</b>
        </div>
    }
    .into_any()
}

pub fn filters(filter: RwSignal<Filter>) -> AnyView {
    let [document, name, value] = [(); 3].map(|()| RwSignal::new(String::new()));
    Effect::new(move || {
        let [document, name, value] = [document, name, value].map(typed);
        let documents = document.map(|id| vec![format!("{}/", id.trim_end_matches('/')), id]);
        filter.set(Filter {
            documents,
            fields: name.zip(value.map(Into::into)).into_iter().collect(),
        });
    });
    let inputs = move || {
        view! {
            <div class="pair">
                {field(
                    t!("Only in this folder or document"),
                    text_input("text", document, "travel/".to_owned()),
                    None,
                )}
                {field(t!("Only where this field"), text_input("text", name, String::new()), None)}
                {field(t!("Has this value"), text_input("text", value, String::new()), None)}
            </div>
        }
        .into_any()
    };
    disclosure(
        "fold",
        move || {
            if filter.get() == Filter::default() {
                t!("Filters")
            } else {
                t!("Filters (in use)")
            }
        },
        inputs,
    )
}
