//! The ways in which documents come in.

use crate::{
    browser::new_id,
    state::{act, import::import},
    views::widgets::{Dialog, Glyph, button, field, icon, text_input},
};
use leptos::{html, prelude::*};
use limpid::phrase::shortened;
use web_sys::{DragEvent, File, FileList};

fn files_in(list: Option<FileList>) -> Vec<File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect()
}

fn start(files: Vec<File>) {
    act(async { import(files).await.map(drop) });
}

#[component]
pub fn AddDocuments() -> impl IntoView {
    let (is_over, is_pasting) = (RwSignal::new(false), RwSignal::new(false));
    let picker = NodeRef::<html::Input>::new();
    let on_pick = move |event| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        start(files_in(input.files()));
        input.set_value("");
    };
    let on_over = move |event: DragEvent| {
        event.prevent_default();
        is_over.set(true);
    };
    let on_drop = move |event: DragEvent| {
        event.prevent_default();
        is_over.set(false);
        start(files_in(event.data_transfer().and_then(|dropped| dropped.files())));
    };
    view! {
        <div class="dropzone" class:over=move || is_over.get() on:dragover=on_over on:dragleave=move |_| is_over.set(false) on:drop=on_drop>
            {icon(Glyph::Upload)}
            <p><strong>{t!("Drop Markdown or text files here")}</strong></p>
            <p class="hint">{t!("They are read in this browser and uploaded nowhere.")}</p>
            <div class="actions">
                {button("button primary", t!("Choose files"), move || picker.get().iter().for_each(|picker| picker.click()))}
                {button("button", t!("Paste text"), move || is_pasting.set(true))}
            </div>
            <input type="file" multiple hidden node_ref=picker on:change=on_pick />
        </div>
        {move || is_pasting.get().then(|| paste_dialog(is_pasting))}
    }
}

fn paste_dialog(is_open: RwSignal<bool>) -> AnyView {
    let (title, text) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let on_submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let (title, text) = (title.get_untracked(), text.get_untracked());
        let first_line = || shortened(text.trim_start_matches(['#', ' ', '\n']).lines().next().unwrap_or_default(), 40);
        let name = if title.trim().is_empty() { first_line() } else { title.trim().to_owned() };
        // The folder keeps one paste from replacing another of the same name.
        let path = format!("pasted/{}/{}.md", new_id(), name.replace('/', "∕"));
        start(File::new_with_str_sequence(&js_sys::Array::of1(&text.as_str().into()), &path).into_iter().collect());
        is_open.set(false);
    };
    let area =
        view! { <textarea rows="10" required on:input=move |event| text.set(event_target_value(&event))></textarea> };
    view! {
        <Dialog title=t!("Paste text") on_close=move || is_open.set(false)>
            <form on:submit=on_submit>
                {field(t!("Title"), text_input("text", title, t!("Optional")), None)}
                {field(t!("Text or Markdown"), area.into_any(), None)}
                <div class="actions"><button class="button primary">{t!("Add")}</button></div>
            </form>
        </Dialog>
    }
    .into_any()
}
