//! One passage, opened from a citation or from the trace.

use super::{
    markdown,
    widgets::{Dialog, Glyph, button, icon},
};
use crate::route::Route;
use leptos::prelude::*;
use limpid::{
    json,
    search::{Hit, Passage},
};

/// The passage that is open, with its citation number.
#[derive(Clone, Copy)]
pub struct OpenPassage(pub RwSignal<Option<(usize, Hit)>>);

/// A line that names a passage and opens it.
pub fn source_button(open: OpenPassage, number: usize, hit: &Hit) -> AnyView {
    let label =
        view! { <span class="cite">{format!("[{number}]")}</span><span class="clip">{place(&hit.passage)}</span> };
    let hit = hit.clone();
    button("source", label, move || open.0.set(Some((number, hit.clone()))))
}

/// Where a passage is: its document, headings and page.
pub fn place(passage: &Passage) -> String {
    match passage.page {
        Some(page) => t!("{path}, page {page}", path = passage.path(), page = page),
        None => passage.path(),
    }
}

fn matched_words(hit: &Hit) -> String {
    hit.explanation.terms.iter().map(|share| share.term.as_str()).collect::<Vec<_>>().join(" ")
}

pub fn fields(passage: &Passage) -> AnyView {
    let row = |(name, value): (&String, _)| view! { <dt>{name.clone()}</dt><dd>{json::plain(value).into_owned()}</dd> };
    (!passage.fields.is_empty())
        .then(|| view! { <dl class="facts">{passage.fields.iter().map(row).collect_view()}</dl> })
        .into_any()
}

pub fn web_link(url: &str) -> AnyView {
    // A published site's documents have addresses relative to it.
    let url = Some(crate::browser::absolute_url(url)).filter(|url| markdown::is_safe_link(url));
    url.map(|url| view! { <a class="button" href=url target="_blank" rel="noopener noreferrer">{t!("Open the web page")}</a> }).into_any()
}

#[component]
pub fn PassageSheet() -> impl IntoView {
    let OpenPassage(open) = expect_context();
    move || {
        let (number, hit) = open.get()?;
        let in_document = Route::of_passage(&hit.passage, &matched_words(&hit));
        let label =
            hit.passage.page.map_or_else(|| t!("Show in the document"), |page| t!("Show page {page}", page = page));
        let (fields, original) = (fields(&hit.passage), hit.passage.url.as_deref().map(web_link));
        Some(view! {
            <Dialog class="sheet" title=format!("[{number}] {}", place(&hit.passage)) on_close=move || open.set(None)>
                {markdown::passage(hit)}
                {fields}
                <div class="actions">
                    <a class="button" href=in_document.href() on:click=move |_| open.set(None)>{icon(Glyph::Document)}{label}</a>
                    {original}
                </div>
            </Dialog>
        })
    }
}
