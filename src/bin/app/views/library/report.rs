//! The progress of an import, and then its report.

use crate::{
    state::{app, import::Import},
    views::widgets::{Glyph, findings, icon, icon_button},
};
use leptos::prelude::*;
use limpid::library::{ImportStatus, Imported};

#[component]
pub fn Report() -> impl IntoView {
    view! { <div role="status">{|| app().import.with(|import| import.as_ref().map(report))}</div> }
}

fn report(Import { total, results, is_running }: &Import) -> AnyView {
    if *is_running {
        let progress = t!("Reading {done} of {total|file|files}…", done = results.len() + 1, total = total);
        return view! { <div class="card"><p>{progress.clone()}</p><progress aria-label=progress max=*total value=results.len()></progress></div> }.into_any();
    }
    let count = |status| results.iter().filter(|result| result.status == status).count();
    let summary = t!(
        "{added} added, {updated} updated, {unchanged} unchanged, {refused} not readable",
        added = count(ImportStatus::Added),
        updated = count(ImportStatus::Updated),
        unchanged = count(ImportStatus::Unchanged),
        refused = count(ImportStatus::Refused)
    );
    let problem = |result: &Imported| view! { <li><p class="label">{result.id.clone()}</p>{findings(result.findings.clone())}</li> };
    view! {
        <div class="card report">
            <div class="card-head">
                {icon(if count(ImportStatus::Refused) == 0 { Glyph::Check } else { Glyph::Warning })}
                <strong>{summary}</strong>
                {icon_button(Glyph::Close, t!("Dismiss"), || app().import.set(None))}
            </div>
            <ul>{results.iter().filter(|result| !result.findings.is_empty()).map(problem).collect_view()}</ul>
        </div>
    }
    .into_any()
}
