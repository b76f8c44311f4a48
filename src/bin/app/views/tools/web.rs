//! Switching the web tools on.

use crate::{
    state::{act, app, device::keys, notices, tools},
    views::widgets::{bind_key, choice, form, hint, key_field, pair, text_field, typed},
};
use leptos::prelude::*;
use limpid::{
    phrase,
    tools::web::{Reader, SearchProvider, WebSettings},
    workspace::Workspace,
};

pub fn settings() -> AnyView {
    let old = app()
        .workspace
        .with_untracked(Workspace::toolbox)
        .map(|toolbox| toolbox.web)
        .unwrap_or_default();
    let search = RwSignal::new(old.search);
    let reader = RwSignal::new(old.reader);
    let names = old.key_names();
    let keep = RwSignal::new(names.iter().any(|name| keys().is_kept(name)));
    let [url, key, reader_key] = [
        old.base_url.clone(),
        keys().get(&names[0]),
        keys().get(&names[1]),
    ]
    .map(|text| RwSignal::new(text.unwrap_or_default()));
    bind_key(key, url);
    Effect::new(move |before: Option<Option<SearchProvider>>| {
        if before.is_some_and(|before| before != search.get()) {
            for field in [url, key].iter() {
                field.set(String::new());
            }
        }
        search.get()
    });
    let providers = [(None, t!("Off"))]
        .into_iter()
        .chain(SearchProvider::ALL.map(|provider| (Some(provider), provider.name().to_owned())));
    let readers = vec![
        (None, t!("Off")),
        (
            Some(Reader::Direct),
            t!("Directly, where the site allows it"),
        ),
        (
            Some(Reader::Jina),
            t!("Through Jina, which sees every address"),
        ),
    ];
    let for_search = move || {
        search.get().map(|provider| {
            let label = if provider == SearchProvider::Searxng {
                t!("Address")
            } else {
                t!("Another address, if you use a proxy")
            };
            (
                text_field(label, url, "https://…"),
                provider
                    .needs_key()
                    .then(|| key_field(t!("API key"), key, keep)),
            )
        })
    };
    let fields = (
        hint(t!(
            "Both are off until you choose a service. The model’s queries and addresses then leave this device."
        )),
        pair([
            choice(t!("Search the web with"), providers.collect(), search),
            choice(t!("Read pages"), readers, reader),
        ]),
        for_search,
        move || {
            (reader.get() == Some(Reader::Jina))
                .then(|| key_field(t!("The reader’s key, if you have one"), reader_key, keep))
        },
    );
    form(fields, t!("Save"), move || {
        let [base_url, api_key, reader_key] = untrack(|| [url, key, reader_key].map(typed));
        let settings = WebSettings {
            search: search.get_untracked(),
            reader: reader.get_untracked(),
            base_url,
            api_key,
            reader_key,
            ..old.clone()
        };
        let keep = keep.get_untracked();
        act(async move {
            tools::choose_web(settings, keep)
                .await
                .map(|()| notices::done(phrase!("Saved."), None))
        });
    })
}
