//! Choosing the model that runs in this browser.

use crate::{
    language::say,
    state::{act, app, models, page_model, published},
    views::{
        page_model::{can_try_again, status},
        widgets::{
            Glyph, actions, button, byte_size, fault, field, file_button, hint, icon_button, load,
            text_input,
        },
    },
};
use leptos::prelude::*;
use limpid::{
    base::finding::{Code, Finding, Result},
    llm::{
        ModelChoice,
        in_page::{LISTED, ModelFile},
    },
};

/// The model that the user has named or picked, or why it will not do.
#[derive(Clone, Default)]
struct Own {
    file: ArcRwSignal<Option<ModelFile>>,
    problem: ArcRwSignal<Option<Finding>>,
    is_waiting: ArcRwSignal<bool>,
}

fn own() -> Own {
    thread_local!(static OWN: Own = Own::default());
    OWN.with(Clone::clone)
}

fn describe(described: impl Future<Output = Result<ModelFile>> + 'static) {
    own().is_waiting.set(true);
    wasm_bindgen_futures::spawn_local(async move {
        let outcome = described.await;
        own().is_waiting.set(false);
        own().problem.set(outcome.clone().err());
        own().file.set(outcome.ok());
    });
}

pub fn settings() -> AnyView {
    let chosen = Memo::new(|_| match app().model.get() {
        ModelChoice::Page(name) => Some(name),
        _ => None,
    });
    let kept = Memo::new(|_| page_model::all().all());
    let on_device = move || {
        let line = |file| kept_line(file, chosen.get());
        let lines = kept.get().into_iter().map(line).collect();
        list(t!("On this device"), lines)
    };
    let from_hub = move || {
        let new = LISTED.iter().filter(|listed| is_new(&listed.file()));
        let lines = new.map(|listed| offer(listed.file(), say(&(listed.about)())));
        list(t!("From Hugging Face"), lines.collect())
    };
    (
        hint(t!(
            "A small language model runs on this device. It needs no key, sends nothing anywhere, and works offline."
        )),
        on_device,
        move || chosen.get().map(|name| status(name, true)),
        from_site(true),
        from_hub,
        own_model(),
    )
        .into_any()
}

fn is_new(file: &ModelFile) -> bool {
    page_model::all().like(file).is_none()
}

/// The site's own model, if it has one that is not here yet.
pub fn from_site(shows_fault: bool) -> AnyView {
    let of_site = load(page_model::of_site);
    let shown = move || match of_site.get()? {
        Ok(file) => {
            let line = Some(file).filter(is_new);
            let line = line.map(|file| offer(file, String::new()));
            list(t!("From this site"), line.into_iter().collect())
        }
        Err(fault) if matches!(fault.code, Code::NotFound | Code::Unreachable) => None,
        Err(fault) => shows_fault.then(|| hint(say(&fault.message))),
    };
    shown.into_any()
}

fn own_model() -> AnyView {
    let address = RwSignal::new(String::new());
    let look_up = move || {
        let url = address.get_untracked();
        describe(async move { page_model::described(ModelFile::at(url.trim())?).await });
    };
    let pick = |mut files: Vec<web_sys::File>| {
        if let Some(file) = files.pop() {
            describe(page_model::on_disk(file));
        }
    };
    let found = || match own().is_waiting.get() {
        true => Some(hint(t!("Loading…"))),
        false => {
            let line = own().file.get().map(|file| offer(file, String::new()));
            list(t!("Your own"), line.into_iter().collect())
        }
    };
    let on_submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        look_up();
    };
    view! {
        <form on:submit=on_submit>
            {field(
                t!("Address of a GGUF file"),
                text_input("text", address, "https://…/model.gguf".to_owned()),
                None,
            )}
            {actions([
                button("button", t!("Look it up"), look_up),
                file_button("button", t!("Choose a GGUF file"), false, pick),
            ])}
        </form>
        {fault(own().problem.into())}
        {found}
    }
    .into_any()
}

fn list(title: String, lines: Vec<AnyView>) -> Option<AnyView> {
    (!lines.is_empty()).then(|| {
        view! {
            <p class="label">{title}</p>
            <ul class="servers models">{lines}</ul>
        }
        .into_any()
    })
}

fn line(file: &ModelFile, about: String, controls: Vec<AnyView>) -> AnyView {
    let size = (file.bytes > 0).then(|| byte_size(file.bytes));
    let licence = match &file.licence {
        Some(licence) => t!("Licence: {licence}", licence = licence),
        None => t!("The file names no licence"),
    };
    let facts = [size.unwrap_or_else(|| t!("Size unknown")), licence, about];
    let facts: Vec<_> = facts.into_iter().filter(|fact| !fact.is_empty()).collect();
    view! {
        <li>
            <span class="lines">
                <span class="clip">{file.name.clone()}</span>
                <span class="hint">{facts.join(" · ")}</span>
            </span>
            {controls}
        </li>
    }
    .into_any()
}

fn take_up(file: ModelFile) {
    act(async {
        models::switch_to(ModelChoice::Page(page_model::add(file)?));
        published::keep_for_model().await;
        Ok(())
    });
}

fn offer(file: ModelFile, about: String) -> AnyView {
    let label = match file.is_from_disk() {
        true => t!("Use"),
        false => t!("Download"),
    };
    let taken = file.clone();
    let take = move || {
        own().file.set(None);
        take_up(taken.clone());
    };
    line(&file, about, vec![button("button", label, take)])
}

fn kept_line(file: ModelFile, chosen: Option<String>) -> AnyView {
    let name = StoredValue::new(file.name.clone());
    let mut controls = Vec::new();
    let is_chosen = chosen.as_ref() == Some(&file.name);
    let about = match (&file.traits, &file.fault) {
        (_, Some(_)) => t!("Cannot be used"),
        (None, _) => t!("Unfinished"),
        _ if is_chosen => t!("In use"),
        _ => String::new(),
    };
    if !is_chosen && can_try_again(&file) {
        let taken = file.clone();
        let label = match file.fault {
            Some(_) => t!("Try again"),
            None => t!("Use"),
        };
        controls.push(button("button", label, move || take_up(taken.clone())));
    }
    // It cannot be undone, and may have taken an hour to fetch.
    let remove = move || {
        let name = name.get_value();
        let question = t!("Remove “{name}” from this device?", name = name);
        if window().confirm_with_message(&question) == Ok(true) {
            act(models::remove_page_model(name));
        }
    };
    let label = t!("Delete “{name}”", name = file.name);
    controls.push(icon_button(Glyph::Trash, label, remove));
    line(&file, about, controls)
}
