//! Searching a remote index instead of the library.

use crate::{
    state::{act, app, device::keys, search},
    views::widgets::{
        actions, bind_key, button, choice, disclosure, fault, field, findings, form, hint,
        key_field, load, loaded, pair, parse_json, text_area, text_field, typed,
    },
};
use leptos::prelude::*;
use limpid::{
    base::{finding::Result, json},
    browser::net,
    remote::{Fields, Kind, Probe, Remote, RemoteIndex},
    workspace::{Workspace, search::Index},
};

fn stored() -> RemoteIndex {
    let index = app()
        .workspace
        .with_untracked(Workspace::toolbox)
        .ok()
        .and_then(|toolbox| toolbox.remote_index)
        .unwrap_or_default()
        .service;
    index.with_keys(&keys())
}

pub fn settings() -> AnyView {
    let in_use = Memo::new(|_| {
        app().workspace.with(|workspace| {
            (workspace.search_settings().index != Index::Library)
                .then(|| workspace.toolbox["remoteIndex"].clone())
        })
    });
    let state = move || match in_use.get() {
        Some(_) => probe(stored()),
        None => hint(t!(
            "For more than a browser can hold: search OpenSearch, Elasticsearch, Azure AI Search or Milvus instead of the library."
        )),
    };
    (
        state,
        disclosure("fold", t!("Set up a remote index"), editor),
    )
        .into_any()
}

fn probe(index: RemoteIndex) -> AnyView {
    let name = format!("{} · {}", index.kind.name(), index.index);
    let probed = load(move || {
        let remote = Remote::new(index.clone(), net());
        async { remote?.probe().await }
    });
    let show = |Probe {
                    records,
                    fields,
                    findings: faults,
                }| {
        let count = records
            .map(|count| t!("{count|passage|passages}", count = count) + " · ")
            .unwrap_or_default();
        (
            hint(count + &t!("Its fields: {fields}", fields = fields.join(", "))),
            findings(faults),
        )
            .into_any()
    };
    let leave = button("button", t!("Search the library again"), || {
        act(search::choose_remote(None, false))
    });
    view! {
        <p>
            <strong>{t!("Searches go to {index}.", index = name)}</strong>
        </p>
        {loaded(probed, show)}
        {actions([leave])}
    }
    .into_any()
}

fn editor() -> AnyView {
    let old = stored();
    let kind = RwSignal::new(old.kind);
    let keep = RwSignal::new(keys().is_kept(&old.key_name()));
    let problem = RwSignal::new(None);
    let Fields {
        key,
        title,
        text,
        vector,
        url: link,
    } = old.fields;
    let [url, index, key, title, text] = [old.url, old.index, key, title, text].map(RwSignal::new);
    let [api_key, vector, link, definition] = [
        old.api_key,
        vector,
        link,
        old.azure_definition.as_ref().map(json::pretty),
    ]
    .map(|text| RwSignal::new(text.unwrap_or_default()));
    bind_key(api_key, url);
    let read = move || -> Result<RemoteIndex> {
        let [url, index, key, title, text] =
            [url, index, key, title, text].map(|field| typed(field).unwrap_or_default());
        let azure_definition = typed(definition)
            .filter(|_| kind.get() == Kind::Azure)
            .map(|text| parse_json(&text))
            .transpose()?;
        Ok(RemoteIndex {
            kind: kind.get(),
            url,
            index,
            api_key: typed(api_key),
            azure_definition,
            fields: Fields {
                key,
                title,
                text,
                vector: typed(vector),
                url: typed(link),
            },
        })
    };
    let azure = move || {
        let about =
            t!("Paste it from the portal. A query key cannot read it, and the checks need it.");
        (kind.get() == Kind::Azure).then(|| {
            field(
                t!("The index’s definition, as JSON"),
                text_area(4, definition, String::new()),
                Some(about),
            )
        })
    };
    let fields = (
        pair([
            choice(
                t!("Service"),
                Kind::ALL.map(|kind| (kind, kind.name().to_owned())).into(),
                kind,
            ),
            text_field(t!("Address"), url, "https://…"),
            text_field(t!("Index or collection"), index, ""),
        ]),
        key_field(t!("A key that can only search"), api_key, keep),
        pair([
            text_field(t!("Key field"), key, ""),
            text_field(t!("Title field"), title, ""),
            text_field(t!("Text field"), text, ""),
            text_field(t!("Vector field"), vector, &t!("Optional")),
            text_field(t!("Link field"), link, &t!("Optional")),
        ]),
        azure,
        fault(problem),
    );
    form(fields, t!("Use this index"), move || {
        let index = untrack(read);
        let keep = keep.get_untracked();
        wasm_bindgen_futures::spawn_local(async move {
            drop(
                problem.try_set(
                    async { search::choose_remote(Some(index?), keep).await }
                        .await
                        .err(),
                ),
            )
        });
    })
}
