//! Language and theme.

use crate::{
    browser::{self, Kept},
    language::{CHINESE, ENGLISH},
    state::{act, app},
    views::widgets::{checkbox_of, field, select},
};
use leptos::prelude::*;

const LANGUAGES: [(&str, &str); 2] = [(ENGLISH, "English"), (CHINESE, "中文")];

fn theme() -> String {
    Kept::OnDevice.get("theme").unwrap_or_default()
}

pub fn apply_theme() {
    browser::set_root_attribute("data-theme", &theme());
    browser::set_root_attribute("data-type", &Kept::ForTab.get::<String>("type").unwrap_or_default());
}

pub fn presentation_switch() -> AnyView {
    checkbox_of(
        t!("Presentation mode: type large enough for a projector"),
        Kept::ForTab.get::<String>("type").is_some().into(),
        |is_on| {
            Kept::ForTab.set("type", is_on.then_some(&"large"));
            apply_theme();
        },
    )
}

fn choose_language(language: &'static str) {
    Kept::OnDevice.set("language", Some(&language));
    act(app().set_language(language));
}

/// Names the other language in that language, for someone who cannot read this one.
#[component]
pub fn LanguageSwitch() -> impl IntoView {
    let (other, name) = LANGUAGES[usize::from(app().language.get_untracked() == ENGLISH)];
    view! { <button type="button" class="link language" lang=other on:click=move |_| choose_language(other)>{name}</button> }
}

pub fn settings() -> AnyView {
    let languages = LANGUAGES.map(|(tag, name)| (tag.to_owned(), name.to_owned())).to_vec();
    let language = select(languages, app().language.get_untracked(), |tag| {
        choose_language(if tag == CHINESE { CHINESE } else { ENGLISH })
    });
    let themes =
        vec![(String::new(), t!("As the system")), ("light".to_owned(), t!("Light")), ("dark".to_owned(), t!("Dark"))];
    let theme = select(themes, &theme(), |theme| {
        Kept::OnDevice.set("theme", Some(&theme));
        browser::set_root_attribute("data-theme", &theme);
    });
    view! { <div class="pair">{field(t!("Language"), language, None)}{field(t!("Theme"), theme, None)}</div>{presentation_switch()} }
        .into_any()
}
