//! Choosing the languages of text recognition (OCR), and agreeing to its download.

use super::widgets::{actions, button, byte_size, checkbox_of, hint, load, loaded};
use crate::state::{app, ocr};
use leptos::prelude::*;
use limpid::ingest::recognition::LANGUAGES;

fn name(code: &str) -> String {
    match code {
        "eng" => t!("English"),
        "chi_sim" => t!("Simplified Chinese"),
        _ => t!("Traditional Chinese"),
    }
}

/// Nothing is fetched before `action` is pressed.
pub fn choice(action: String, on_chosen: impl Fn() + Copy + Send + Sync + 'static) -> AnyView {
    let mut first = ocr::languages();
    if first.is_empty() {
        first = LANGUAGES[..2].iter().map(|&code| code.to_owned()).collect();
    }
    let chosen = RwSignal::new(first);
    let language = move |code: &'static str| {
        let is_chosen =
            Signal::derive(move || chosen.with(|chosen| chosen.iter().any(|own| own == code)));
        checkbox_of(name(code), is_chosen, move |is_on| {
            chosen.update(|chosen| {
                chosen.retain(|own| own != code);
                chosen.extend(is_on.then(|| code.to_owned()));
            });
        })
    };
    let size = load(move || {
        app().cached.track();
        let languages = chosen.get();
        async move { Ok((languages.is_empty(), ocr::download_size(&languages).await?)) }
    });
    let offer = move |(is_none, bytes): (bool, u64)| {
        let label = match bytes {
            _ if is_none => return hint(t!("Choose at least one language.")),
            0 => action.clone(),
            _ => t!(
                "{action} (downloads {size})",
                action = action,
                size = byte_size(bytes)
            ),
        };
        actions([button("button primary", label, move || {
            ocr::choose(chosen.get_untracked());
            on_chosen();
        })])
    };
    let about = hint(t!(
        "The words in scanned pages and pictures are recognised in this browser, at a few seconds a page. It is fetched once from this site, and then works offline."
    ));
    (
        about,
        LANGUAGES.into_iter().map(language).collect_view(),
        loaded(size, offer),
    )
        .into_any()
}

pub fn settings() -> AnyView {
    let languages = Memo::new(|_| {
        app().cached.track();
        ocr::languages()
    });
    (move || match languages.get() {
        off if off.is_empty() => choice(t!("Switch on"), || {}),
        on => {
            let names: Vec<_> = on.iter().map(|code| name(code)).collect();
            let state = t!(
                "Scans and pictures are recognised as they are added, in: {languages}.",
                languages = names.join(", ")
            );
            (
                hint(state),
                actions([button("button", t!("Switch off"), || {
                    ocr::choose(Vec::new())
                })]),
            )
                .into_any()
        }
    })
    .into_any()
}
