//! Buttons and fields. Each boxes its handler, so that the page holds one copy of its code however often it is used.

use super::{Glyph, icon};
use leptos::prelude::*;

/// A double click acts once: by its second half, another row or Stop may be under the pointer.
pub fn is_second_click(event: &web_sys::MouseEvent) -> bool {
    event.detail() > 1
}

/// With the class `repeats`, every click of a quick series counts.
pub fn button(class: &'static str, label: impl IntoView, on_click: impl Fn() + 'static) -> AnyView {
    boxed_button(class, None, label.into_any(), Box::new(on_click))
}

pub fn icon_button(glyph: Glyph, name: String, on_click: impl Fn() + 'static) -> AnyView {
    let class = match glyph {
        Glyph::Previous | Glyph::Next | Glyph::Minus | Glyph::Plus => "icon-button repeats",
        _ => "icon-button",
    };
    boxed_button(class, Some(name), icon(glyph), Box::new(on_click))
}

fn boxed_button(
    class: &'static str,
    name: Option<String>,
    label: AnyView,
    on_click: Box<dyn Fn()>,
) -> AnyView {
    let on_click = move |event| {
        if class.ends_with("repeats") || !is_second_click(&event) {
            on_click();
        }
    };
    view! {
        <button type="button" class=class title=name.clone() aria-label=name on:click=on_click>
            {label}
        </button>
    }
    .into_any()
}

/// A control under its label. The hint stands outside the label, so that it is no part of the control's name.
pub fn field(label: String, control: AnyView, hint: Option<String>) -> AnyView {
    view! {
        <div class="field">
            <label>
                <span>{label}</span>
                {control}
            </label>
            {hint.map(|hint| view! { <p class="hint">{hint}</p> })}
        </div>
    }
    .into_any()
}

pub fn text_input(kind: &'static str, value: RwSignal<String>, placeholder: String) -> AnyView {
    let on_input = move |event| value.set(event_target_value(&event));
    view! {
        <input
            type=kind
            autocomplete="off"
            spellcheck="false"
            placeholder=placeholder
            prop:value=move || value.get()
            on:input=on_input
        />
    }
    .into_any()
}

pub fn checkbox(label: String, value: RwSignal<bool>) -> AnyView {
    checkbox_of(label, value.into(), move |is_on| value.set(is_on))
}

pub fn checkbox_of(
    label: String,
    value: Signal<bool>,
    on_change: impl Fn(bool) + 'static,
) -> AnyView {
    fn build(label: String, value: Signal<bool>, on_change: Box<dyn Fn(bool)>) -> AnyView {
        let on_change = move |event| on_change(event_target_checked(&event));
        view! {
            <label class="check">
                <input type="checkbox" prop:checked=move || value.get() on:change=on_change />
                {label}
            </label>
        }
        .into_any()
    }
    build(label, value, Box::new(on_change))
}

pub fn text_field(label: String, value: RwSignal<String>, placeholder: &str) -> AnyView {
    field(
        label,
        text_input("text", value, placeholder.to_owned()),
        None,
    )
}

/// A key, with the choice to keep it beyond the tab.
pub fn key_field(label: String, key: RwSignal<String>, keep: RwSignal<bool>) -> AnyView {
    let about = t!("It is sent only to this server, and forgotten when the tab closes.");
    (
        field(
            label,
            text_input("password", key, String::new()),
            Some(about),
        ),
        checkbox(t!("Keep the key on this device instead"), keep),
    )
        .into_any()
}

/// Empties `key` when `url` comes to name another origin than the one that it was typed for, if it was typed for one.
pub fn bind_key(key: RwSignal<String>, url: RwSignal<String>) {
    let origin = Memo::new(move |_| limpid::http::origin_of(&url.get()));
    let typed_for = StoredValue::new(origin.get_untracked());
    Effect::new(move || {
        key.track();
        typed_for.set_value(origin.get_untracked());
    });
    Effect::new(move || {
        if origin
            .get()
            .zip(typed_for.get_value())
            .is_some_and(|(now, before)| now != before)
        {
            key.set(String::new());
        }
    });
}

/// What was typed, or `None` if that is nothing.
pub fn typed(value: RwSignal<String>) -> Option<String> {
    Some(value.get().trim().to_owned()).filter(|text| !text.is_empty())
}

/// Fields side by side, where there is room.
pub fn pair(fields: impl IntoIterator<Item = AnyView>) -> AnyView {
    let fields: Vec<_> = fields.into_iter().collect();
    view! { <div class="pair">{fields}</div> }.into_any()
}

/// A choice among values, each with its label.
pub fn choice<T: Copy + PartialEq + Send + Sync + 'static>(
    label: String,
    options: Vec<(T, String)>,
    chosen: RwSignal<T>,
) -> AnyView {
    let values: Vec<_> = options.iter().map(|(value, _)| *value).collect();
    let position_of = values.clone();
    let position = Signal::derive(move || {
        position_of
            .iter()
            .position(|&value| value == chosen.get())
            .unwrap_or(0)
    });
    let labels = options.into_iter().map(|(_, label)| label).collect();
    let list = numbered_select(
        labels,
        position,
        Box::new(move |at| {
            if let Some(&value) = values.get(at) {
                chosen.set(value);
            }
        }),
    );
    field(label, list, None)
}

/// A choice that follows `chosen`, which is a position among the labels.
pub fn numbered_select(
    labels: Vec<String>,
    chosen: Signal<usize>,
    on_change: Box<dyn Fn(usize)>,
) -> AnyView {
    let option = |(at, label): (usize, String)| {
        view! {
            <option value=at.to_string() prop:selected=move || chosen.get() == at>
                {label}
            </option>
        }
    };
    let options = labels.into_iter().enumerate().map(option).collect_view();
    let on_change = move |event| on_change(event_target_value(&event).parse().unwrap_or(0));
    view! { <select on:change=on_change>{options}</select> }.into_any()
}

/// A choice among `(value, label)` pairs.
pub fn select(
    options: Vec<(String, String)>,
    chosen: &str,
    on_change: impl Fn(String) + 'static,
) -> AnyView {
    fn build(
        options: Vec<(String, String)>,
        chosen: &str,
        on_change: Box<dyn Fn(String)>,
    ) -> AnyView {
        let option = |(value, label): (String, String)| {
            let is_chosen = value == chosen;
            view! {
                <option value=value selected=is_chosen>
                    {label}
                </option>
            }
        };
        let options = options.into_iter().map(option).collect_view();
        view! { <select on:change=move |event| on_change(event_target_value(&event))>{options}</select> }.into_any()
    }
    build(options, chosen, Box::new(on_change))
}

/// A button that opens the browser's choice of files, or with `whole_folder` of a folder.
pub fn file_button(
    class: &'static str,
    label: String,
    whole_folder: bool,
    on_pick: fn(Vec<web_sys::File>),
) -> AnyView {
    let picker = NodeRef::<leptos::html::Input>::new();
    let on_change = move |event| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        on_pick(
            input
                .files()
                .iter()
                .flat_map(|list| (0..list.length()).filter_map(|index| list.get(index)))
                .collect(),
        );
        input.set_value("");
    };
    let open = move || {
        if let Some(picker) = picker.get() {
            picker.set_webkitdirectory(whole_folder);
            picker.click();
        }
    };
    view! {
        {button(class, label, open)}
        <input type="file" multiple hidden node_ref=picker on:change=on_change />
    }
    .into_any()
}

pub fn text_area(rows: u32, value: RwSignal<String>, placeholder: String) -> AnyView {
    let on_input = move |event| value.set(event_target_value(&event));
    view! {
        <textarea
            rows=rows
            spellcheck="false"
            placeholder=placeholder
            prop:value=move || value.get()
            on:input=on_input
        ></textarea>
    }
    .into_any()
}

/// Fields with a main button, which Enter presses too.
pub fn form(fields: impl IntoView, action: String, on_submit: impl Fn() + 'static) -> AnyView {
    fn build(fields: AnyView, action: String, on_submit: Box<dyn Fn()>) -> AnyView {
        let submit = move |event: web_sys::SubmitEvent| {
            event.prevent_default();
            on_submit();
        };
        let once = |event: web_sys::MouseEvent| {
            if is_second_click(&event) {
                event.prevent_default();
            }
        };
        view! {
            <form on:submit=submit>
                {fields}<div class="actions">
                    <button class="button primary" on:click=once>
                        {action}
                    </button>
                </div>
            </form>
        }
        .into_any()
    }
    build(fields.into_any(), action, Box::new(on_submit))
}

/// Buttons or links in a row.
pub fn actions(buttons: impl IntoIterator<Item = AnyView>) -> AnyView {
    let buttons: Vec<_> = buttons.into_iter().collect();
    view! { <div class="actions">{buttons}</div> }.into_any()
}
