//! One passage, opened from a citation or from the trace.

use super::{
    markdown,
    widgets::{Dialog, Glyph, button, close_dialog, icon, when_loaded},
};
use crate::{
    lazy::{LazyView, wasm_split},
    route::Route,
    state::{app, search},
};
use leptos::{html, prelude::*};
use limpid::{
    base::json,
    search::{Hit, Passage},
};

/// The passage that is open, with its citation number.
#[derive(Clone, Copy)]
pub struct OpenPassage(pub RwSignal<Option<(usize, Hit)>>);

/// A line that names a passage and opens it.
pub fn source_button(open: OpenPassage, number: usize, hit: &Hit) -> AnyView {
    let label = view! {
        <span class="cite">{format!("[{number}]")}</span>
        {is_web(&hit.passage).then(|| view! { <span class="chip">{t!("Web")}</span> })}
        <span class="clip">{place(&hit.passage)}</span>
    };
    let hit = hit.clone();
    button("source", label, move || {
        open.0.set(Some((number, hit.clone())))
    })
}

/// A link to a passage that was found for `query`.
pub fn link_to(passage: &Passage, query: &str) -> AnyView {
    // A remote index's documents are not here to be read.
    let href = match untrack(search::is_remote) {
        true => passage
            .url
            .clone()
            .filter(|url| markdown::is_safe_link(url)),
        false => Some(Route::of_passage(passage, query).href()),
    };
    view! { <a href=href>{place(passage)}</a> }.into_any()
}

/// Where a passage is: its document, headings and page.
pub fn place(passage: &Passage) -> String {
    match passage.page {
        Some(page) if is_recognised(passage) => t!(
            "{path}, page {page} (OCR)",
            path = passage.path(),
            page = page
        ),
        Some(page) => t!("{path}, page {page}", path = passage.path(), page = page),
        None => passage.path(),
    }
}

/// Whether its text was recognised in a picture, and so may have mistakes.
pub fn is_recognised(passage: &Passage) -> bool {
    passage.fields.contains_key("ocr")
}

/// Whether it came from a web tool, and so is in no library.
fn is_web(passage: &Passage) -> bool {
    passage.url.as_ref() == Some(&passage.document_id)
}

fn matched_words(hit: &Hit) -> String {
    hit.explanation
        .terms
        .iter()
        .map(|share| share.term.as_str())
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn fields(passage: &Passage) -> AnyView {
    let row = |(name, value): (&String, _)| {
        view! {
            <dt>{name.clone()}</dt>
            <dd>{json::plain(value).into_owned()}</dd>
        }
    };
    (!passage.fields.is_empty())
        .then(|| view! { <dl class="facts">{passage.fields.iter().map(row).collect_view()}</dl> })
        .into_any()
}

pub fn web_link(url: &str) -> AnyView {
    // A published site's documents have addresses relative to it.
    let url = Some(crate::dom::absolute_url(url)).filter(|url| markdown::is_safe_link(url));
    url.map(|url| {
        view! {
            <a class="button" href=url target="_blank" rel="noopener noreferrer">
                {t!("Open the web page")}
            </a>
        }
    })
    .into_any()
}

#[component]
pub fn PassageSheet() -> impl IntoView {
    let OpenPassage(open) = expect_context();
    move || {
        open.get()
            .map(|(number, hit)| when_loaded(sheet(number, hit, OpenPassage(open))))
    }
}

#[wasm_split(agent, fallible)]
fn sheet(number: usize, hit: Hit, open: OpenPassage) -> LazyView {
    Ok(Box::new(move || {
        let hit = hit.clone();
        let close = move || open.0.set(None);
        let is_here = !is_web(&hit.passage)
            && !untrack(search::is_remote)
            && app().route.get_untracked() != Route::Replay;
        let href = Route::of_passage(&hit.passage, &matched_words(&hit)).href();
        let label = hit.passage.page.map_or_else(
            || t!("Show in the document"),
            |page| t!("Show page {page}", page = page),
        );
        let leave = move |_| {
            close();
            close_dialog();
        };
        let in_document = is_here.then(|| {
            view! {
                <a class="button" href=href on:click=leave>
                    {icon(Glyph::Document)}
                    {label}
                </a>
            }
        });
        let fields = fields(&hit.passage);
        let original = hit.passage.url.as_deref().map(web_link);
        let text = NodeRef::<html::Div>::new();
        // The dialog has no size until it is shown.
        text.on_load(|text| request_animation_frame(move || show_first_mark(&text)));
        view! {
            <Dialog
                class="sheet"
                title=format!("[{number}] {}", place(&hit.passage))
                on_close=close
            >
                <div node_ref=text>{markdown::passage(hit)}</div>
                {fields}
                <div class="actions">{in_document}{original}</div>
            </Dialog>
        }
        .into_any()
    }))
}

fn show_first_mark(text: &web_sys::Element) {
    if let Ok(Some(mark)) = text.query_selector("mark") {
        mark.scroll_into_view_with_bool(false);
    }
}
