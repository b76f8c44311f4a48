//! The two weights, and the filters.

use super::hit::two_places;
use crate::{
    lazy::{LazyView, wasm_split},
    state::{act, app, workspaces},
    views::widgets::{disclosure, pair, text_field, typed, when_loaded},
};
use leptos::prelude::*;
use limpid::search::{Filter, Weights};
use std::cell::RefCell;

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
                    on:change=|_| act(workspaces::keep_weights())
                />
            </label>
            <b>{move || two_places(value() as f32)}</b>
        </div>
    }
    .into_any()
}

thread_local! {
    /// A workspace's id, and its filter with what was typed for it. Back from a hit finds them again.
    static LAST: RefCell<(String, Filter, [String; 3])> = RefCell::default();
}

fn last() -> (Filter, [String; 3]) {
    let (workspace, filter, inputs) = LAST.with_borrow(Clone::clone);
    if workspace == app().workspace_id() {
        (filter, inputs)
    } else {
        Default::default()
    }
}

pub fn last_filter() -> Filter {
    last().0
}

pub fn filters(filter: RwSignal<Filter>) -> AnyView {
    let inputs = last().1.map(RwSignal::new);
    let summary = move || {
        if filter.get() == Filter::default() {
            t!("Filters")
        } else {
            t!("Filters (in use)")
        }
    };
    disclosure("fold", summary, move || {
        when_loaded(filter_form(filter, inputs))
    })
}

#[wasm_split(library, fallible)]
fn filter_form(filter: RwSignal<Filter>, inputs: [RwSignal<String>; 3]) -> LazyView {
    Ok(Box::new(move || {
        Effect::new(move || {
            let [document, name, value] = inputs.map(typed);
            filter.set(Filter {
                documents: document.map(|id| vec![format!("{}/", id.trim_end_matches('/')), id]),
                fields: name.zip(value.map(Into::into)).into_iter().collect(),
            });
            LAST.set((
                app().workspace_id(),
                filter.get_untracked(),
                inputs.map(|input| input.get_untracked()),
            ));
        });
        let [document, name, value] = inputs;
        pair([
            text_field(t!("Only in this folder or document"), document, "travel/"),
            text_field(t!("Only where this field"), name, ""),
            text_field(t!("Has this value"), value, ""),
        ])
    }))
}
