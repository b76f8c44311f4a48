//! Buttons and fields. Each boxes its handler, so that the page holds one copy of its code however often it is used.

use super::{Glyph, icon};
use leptos::prelude::*;

pub fn button(class: &'static str, label: impl IntoView, on_click: impl Fn() + 'static) -> AnyView {
    boxed_button(class, None, label.into_any(), Box::new(on_click))
}

pub fn icon_button(glyph: Glyph, name: String, on_click: impl Fn() + 'static) -> AnyView {
    boxed_button("icon-button", Some(name), icon(glyph), Box::new(on_click))
}

fn boxed_button(class: &'static str, name: Option<String>, label: AnyView, on_click: Box<dyn Fn()>) -> AnyView {
    view! { <button type="button" class=class title=name.clone() aria-label=name on:click=move |_| on_click()>{label}</button> }.into_any()
}

/// A control under its label. The hint stands outside the label, so that it is no part of the control's name.
pub fn field(label: String, control: AnyView, hint: Option<String>) -> AnyView {
    view! { <div class="field"><label><span>{label}</span>{control}</label>{hint.map(|hint| view! { <p class="hint">{hint}</p> })}</div> }.into_any()
}

pub fn text_input(kind: &'static str, value: RwSignal<String>, placeholder: String) -> AnyView {
    let on_input = move |event| value.set(event_target_value(&event));
    view! { <input type=kind autocomplete="off" spellcheck="false" placeholder=placeholder prop:value=move || value.get() on:input=on_input /> }.into_any()
}

pub fn checkbox(label: String, value: RwSignal<bool>) -> AnyView {
    let on_change = move |event| value.set(event_target_checked(&event));
    view! { <label class="check"><input type="checkbox" prop:checked=move || value.get() on:change=on_change />{label}</label> }.into_any()
}

/// A choice among `(value, label)` pairs.
pub fn select(options: Vec<(String, String)>, chosen: &str, on_change: impl Fn(String) + 'static) -> AnyView {
    fn build(options: Vec<(String, String)>, chosen: &str, on_change: Box<dyn Fn(String)>) -> AnyView {
        let option = |(value, label): (String, String)| {
            let is_chosen = value == chosen;
            view! { <option value=value selected=is_chosen>{label}</option> }
        };
        let options = options.into_iter().map(option).collect_view();
        view! { <select on:change=move |event| on_change(event_target_value(&event))>{options}</select> }.into_any()
    }
    build(options, chosen, Box::new(on_change))
}
