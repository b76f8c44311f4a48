//! Language and theme.

use crate::{
    state::{act, app, appearance},
    views::widgets::{checkbox_of, field, select},
};
use leptos::prelude::*;
use limpid::text::languages::{InterfaceLanguage, LANGUAGES};

pub fn presentation_switch() -> AnyView {
    let label = t!("Presentation mode: type large enough for a projector");
    checkbox_of(
        label,
        appearance::is_presenting().into(),
        appearance::present,
    )
}

/// Names each other language in that language, for someone who cannot read this one.
#[component]
pub fn LanguageSwitch() -> impl IntoView {
    let button = |language: &'static InterfaceLanguage| {
        let choose = move |_| act(appearance::choose_language(language));
        view! {
            <button type="button" class="link language" lang=language.tag on:click=choose>
                {language.name}
            </button>
        }
    };
    LANGUAGES
        .iter()
        .copied()
        .filter(|&other| other != app().language.get_untracked())
        .map(button)
        .collect_view()
}

pub fn settings() -> AnyView {
    let languages = LANGUAGES
        .iter()
        .map(|language| (language.tag.to_owned(), language.name.to_owned()))
        .collect();
    let language = select(languages, app().language.get_untracked().tag, |tag| {
        if let Some(language) = InterfaceLanguage::matching(&tag) {
            act(appearance::choose_language(language));
        }
    });
    let themes = vec![
        (String::new(), t!("As the system")),
        ("light".to_owned(), t!("Light")),
        ("dark".to_owned(), t!("Dark")),
    ];
    let theme = select(themes, &appearance::theme(), appearance::choose_theme);
    view! {
        <div class="pair">
            {field(t!("Language"), language, None)}{field(t!("Theme"), theme, None)}
        </div>
        {presentation_switch()}
    }
    .into_any()
}
