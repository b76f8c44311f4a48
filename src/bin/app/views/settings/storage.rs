//! What is stored on this device, whether the browser will keep it, and what works offline.

use crate::{
    language::paragraph,
    state::{act, app, meaning, ocr, offline, published, storage},
    views::{
        widgets::{actions, button, byte_size, check_item, checklist, hint, load, loaded},
        workspaces::export,
    },
};
use leptos::prelude::*;
use limpid::browser::js;

pub fn settings() -> AnyView {
    let usage = load(|| {
        app().cached.track();
        app().stats.track();
        async {
            let estimate = offline::storage("estimate").await;
            let bytes = |name| {
                js::get(&estimate, name)
                    .as_f64()
                    .map(|bytes| byte_size(bytes as u64))
            };
            Ok((
                bytes("usage").zip(bytes("quota")),
                offline::storage("persisted").await.is_truthy(),
            ))
        }
    });
    let show_usage = |(amounts, is_persistent): (Option<(String, String)>, bool)| {
        let state = match is_persistent {
            true => t!("The browser has agreed to keep this site’s data."),
            false => t!(
                "The browser may delete this site’s data when space runs short, and Safari does after about a week without a visit. Export a pack to be safe."
            ),
        };
        let persist = (!is_persistent).then(|| {
            button(
                "button",
                t!("Ask the browser to keep it"),
                offline::ask_to_persist,
            )
        });
        let used = amounts
            .map(|(used, quota)| t!("{used} used of about {quota}.", used = used, quota = quota));
        let sentences: Vec<_> = used.into_iter().chain([state]).collect();
        view! {
            <p>{paragraph(&sentences)}</p>
            {actions(
                [button("button", t!("Export this workspace"), export)].into_iter().chain(persist),
            )}
        }
        .into_any()
    };
    let parts = load(|| {
        app().cached.track();
        app().meaning.status.track();
        async {
            let mut parts = offline::groups().await?;
            if !app().model.get_untracked().is_in_page() {
                parts.retain(|(name, ..)| name != offline::CHAT);
            }
            // Text recognition is fetched only once it is switched on, and is shown as one part.
            let wanted = ocr::groups(&ocr::languages());
            let own = parts.extract_if(.., |(name, ..)| ocr::is_own_group(name));
            let own = own.filter(|(name, ..)| wanted.contains(&name.as_str()));
            let own =
                own.reduce(|all, (_, bytes, is_kept)| (all.0, all.1 + bytes, all.2 && is_kept));
            parts.extend(own);
            let folder = meaning::model_folder(None);
            if let Ok(model) = folder.describe().await {
                parts.push((String::new(), model.bytes() as u64, folder.is_kept().await));
            }
            parts.extend(published::group().await?);
            Ok(parts)
        }
    });
    (loaded(usage, show_usage), loaded(parts, offline_parts)).into_any()
}

fn offline_parts(parts: Vec<(String, u64, bool)>) -> AnyView {
    let missing: u64 = parts
        .iter()
        .filter(|(.., is_kept)| !is_kept)
        .map(|(_, bytes, _)| bytes)
        .sum();
    let line = |(group, bytes, is_kept): (String, u64, bool)| {
        let name = match group.as_str() {
            offline::CONVERTER => t!("Importing Office files, tables and web pages"),
            offline::PDF => t!("Importing and showing PDFs"),
            offline::EMBEDDER => t!("Running the embedding model"),
            offline::CHAT => t!("Running the language model"),
            name if ocr::is_own_group(name) => t!("Text recognition (OCR)"),
            published::GROUP => t!("The published documents"),
            "" => t!("The embedding model itself"),
            _ => t!("Starting, searching, reading and answering"),
        };
        let state = if is_kept {
            t!("Ready offline")
        } else {
            byte_size(bytes)
        };
        check_item(if is_kept { "done" } else { "" }, name, state, Vec::new())
    };
    let is_fetching = RwSignal::new(false);
    let fetch = move || {
        is_fetching.set(true);
        act(async move {
            let kept = storage::keep_everything().await;
            is_fetching.try_set(false);
            kept
        });
    };
    let action = move || match missing {
        0 => hint(t!("Everything works with no network.")),
        _ if is_fetching.get() => hint(t!("Loading…")),
        _ => actions([button(
            "button",
            t!("Make available offline ({size})", size = byte_size(missing)),
            fetch,
        )]),
    };
    (checklist(parts.into_iter().map(line).collect()), action).into_any()
}
