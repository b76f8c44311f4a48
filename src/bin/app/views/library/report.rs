//! The progress of an import, and then its report.

use crate::{
    state::{act, import, signals::Import},
    views::{
        recognition,
        widgets::{
            Glyph, actions, button, close_dialog, findings, hint, icon, icon_button, open_dialog,
        },
    },
};
use leptos::prelude::*;
use limpid::{
    base::finding::Code,
    ingest::recognition::would_mend,
    library::{ImportStatus, Imported},
};

#[component]
pub fn Report() -> impl IntoView {
    let running = Memo::new(|_| {
        import::with_shown(|import| match import {
            Some(Import::Running {
                done,
                total,
                path,
                recognising,
            }) => Some((*done, *total, path.clone(), *recognising)),
            _ => None,
        })
    });
    // The card stays while the numbers change, so that Cancel can be pressed.
    let is_running = Memo::new(move |_| running.with(Option::is_some));
    let now = move || running.get().unwrap_or_default();
    let progress = move || {
        view! {
            <div class="card">
                <div class="card-head">
                    <strong>
                        {move || {
                            t!(
                                "Reading {done} of {total|file|files}…", done = now().0 + 1, total = now().1
                            )
                        }}
                    </strong>
                    {button("button", t!("Cancel"), import::cancel)}
                </div>
                <progress
                    aria-label=t!("Import")
                    max=move || now().1
                    value=move || {
                        now().0 as f64
                            + now().3.map_or(0.0, |(done, pages)| done as f64 / pages as f64)
                    }
                ></progress>
                {move || {
                    now()
                        .3
                        .map(|(done, pages)| hint(
                            t!(
                                "Recognising the text of page {number} of {count}…", number = done + 1, count = pages
                            ),
                        ))
                }}
                <p class="hint clip">{move || now().2}</p>
            </div>
        }
    };
    let ended = || {
        import::with_shown(|import| {
            if let Some(Import::Ended(results)) = import {
                Some(report(results))
            } else {
                None
            }
        })
    };
    view! {
        {move || is_running.get().then(progress)}
        <div role="status">{ended}</div>
    }
}

fn report(results: &[Imported]) -> AnyView {
    let was_cancelled = |result: &&Imported| {
        result
            .findings
            .iter()
            .any(|finding| finding.code == Code::Interrupted)
    };
    let (cancelled, reached): (Vec<_>, Vec<_>) = results.iter().partition(was_cancelled);
    let count = |status| {
        reached
            .iter()
            .filter(|result| result.status == status)
            .count()
    };
    let summary = t!(
        "{added} added, {updated} updated, {unchanged} unchanged, {refused} not readable",
        added = count(ImportStatus::Added),
        updated = count(ImportStatus::Updated),
        unchanged = count(ImportStatus::Unchanged),
        refused = count(ImportStatus::Refused)
    );
    let problem = |result: &&Imported| {
        view! {
            <li>
                <p class="label">{result.id.clone()}</p>
                {findings(result.findings.clone())}
            </li>
        }
    };
    let problems: Vec<_> = reached
        .iter()
        .filter(|result| !result.findings.is_empty())
        .map(problem)
        .collect();
    let left = (!cancelled.is_empty()).then(|| {
        hint(t!(
            "Cancelled, with {count|file|files} left. Import again to go on from there.",
            count = cancelled.len()
        ))
    });
    view! {
        <div class="card report">
            <div class="card-head">
                {icon(if problems.is_empty() { Glyph::Check } else { Glyph::Warning })}
                <strong>{summary}</strong>
                {icon_button(Glyph::Close, t!("Dismiss"), import::dismiss)}
            </div>
            {left}
            {offer_recognition(results)}
            {(!problems.is_empty()).then(|| view! { <ul tabindex="0">{problems}</ul> })}
        </div>
    }
    .into_any()
}

fn offer_recognition(results: &[Imported]) -> Option<AnyView> {
    let count = results
        .iter()
        .filter(|result| result.findings.iter().any(would_mend))
        .count();
    let label = t!(
        "Recognise the text in {count|file|files} (OCR)…",
        count = count
    );
    let on_chosen = || {
        close_dialog();
        act(import::recognise_last());
    };
    let open = move || {
        open_dialog(t!("Text recognition (OCR)"), move || {
            recognition::choice(t!("Recognise"), on_chosen)
        })
    };
    (count > 0).then(|| actions([button("button", label, open)]))
}
