//! Search as you type, with the settings that the agent searches by.

mod hit;
mod tuning;
mod why_not;

pub use why_not::why_not;

use super::{
    meaning,
    widgets::{
        Glyph, button, duration, empty_state, findings, follow, hint, load, loaded, term_counts,
    },
};
use crate::{
    lazy::{LazyView, wasm_split},
    route::Route,
    state::{app, search::knowledge},
};
use leptos::{html, prelude::*};
use limpid::{
    browser::sleep,
    library::Knowledge,
    search::{SearchRequest, SearchResults, Stage},
    workspace::search::with_likely_spelling,
};

const PAGE: usize = 10;
/// With an embedder, a query costs enough that it waits for a pause in the typing.
const TYPING_PAUSE_MS: f64 = 150.0;

#[wasm_split(search, fallible)]
pub fn search_view() -> LazyView {
    Ok(Box::new(page))
}

fn page() -> AnyView {
    let typed = RwSignal::new(String::new());
    let query = RwSignal::new(String::new());
    let filter = RwSignal::new(tuning::last_filter());
    let limit = RwSignal::new(PAGE);
    // A reranker is too slow for every key, so it waits for Enter.
    let entered = RwSignal::new(String::new());
    // The query whose likely spelling has been turned down.
    let as_typed = RwSignal::new(String::new());
    let search = move |text: String| {
        typed.set(text.clone());
        wasm_bindgen_futures::spawn_local(async move {
            if app().meaning.is_on() {
                sleep(TYPING_PAUSE_MS).await;
            }
            if typed.try_get_untracked().as_ref() == Some(&text)
                && matches!(Route::current(), Route::Search { .. })
            {
                Route::Search {
                    query: text.clone(),
                }
                .replace();
                query.set(text);
                limit.set(PAGE);
            }
        });
    };
    Effect::new(move || {
        app().route.track();
        if let Route::Search { query } = Route::current() {
            search(query);
        }
    });
    let weights = Memo::new(|_| app().workspace.with(|workspace| workspace.settings.weights));
    let found = load(move || {
        follow(weights);
        app().stats.track();
        let is_entered = entered.get() == query.get();
        let is_meant = as_typed.get() == query.get();
        let mut filter = filter.get();
        let chosen = app().chosen.get();
        if filter.documents.is_none() && !chosen.is_empty() {
            filter.documents = Some(chosen);
        }
        let request = SearchRequest {
            stage: if is_entered {
                Stage::Reranking
            } else {
                Stage::Ranking
            },
            prefix: true,
            with_snippets: true,
            filter,
            limit: limit.get(),
            ..SearchRequest::new(&query.get())
        };
        async move {
            if request.query.trim().is_empty() {
                return Ok(None);
            }
            why_not::LAST_SEARCH.set((request.query.clone(), request.filter.clone()));
            let started = js_sys::Date::now();
            let asked = request.clone();
            let found = match is_meant {
                true => knowledge().search(request).await?,
                false => with_likely_spelling(&knowledge(), request).await?,
            };
            Ok(Some((asked, found, (js_sys::Date::now() - started) as u64)))
        }
    });
    let show = move |found: Option<(SearchRequest, SearchResults, u64)>| match found {
        Some((request, found, elapsed)) => results(request, found, elapsed, limit, as_typed),
        None => empty_state(
            Glyph::Search,
            t!("Search as the agent does"),
            t!(
                "Put a phrase in quotation marks to find it exactly. Each hit shows what its score is made of."
            ),
        ),
    };
    let input = NodeRef::<html::Input>::new();
    input.on_load(|input| request_animation_frame(move || drop(input.focus())));
    // Half-composed Pinyin is no query.
    let on_input = move |event: web_sys::Event| {
        if !limpid::browser::js::get(&event, "isComposing").is_truthy() {
            search(event_target_value(&event));
        }
    };
    let has_reranker = || app().reranker.choice.with(Option::is_some);
    let on_key = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Enter" && !event.is_composing() && untrack(has_reranker) {
            entered.set(typed.get_untracked());
        }
    };
    let reranking = move || {
        has_reranker().then(|| hint(t!("Press Enter to have the reranker order the hits.")))
    };
    view! {
        <div class="page search">
            <div class="page-head">
                <h1>{t!("Search")}</h1>
                <a class="link" href=Route::Questions.href()>
                    {t!("Saved questions")}
                </a>
            </div>
            <input
                type="search"
                class="query"
                node_ref=input
                aria-label=t!("Search the library")
                placeholder=t!("Search the library")
                prop:value=move || typed.get()
                on:input=on_input
                on:keydown=on_key
                on:compositionend=move |event| search(event_target_value(&event))
            />
            <div class="card tuning">
                {tuning::weights()}{meaning::status()}{reranking}{super::picker::opener()}
                {tuning::filters(filter)}
            </div>
            {loaded(found, show)}
        </div>
    }
    .into_any()
}

fn results(
    request: SearchRequest,
    found: SearchResults,
    elapsed: u64,
    limit: RwSignal<usize>,
    as_typed: RwSignal<String>,
) -> AnyView {
    let SearchResults {
        hits,
        findings: causes,
        terms,
        suggestion,
        snippets,
        ..
    } = found;
    let mut snippets = snippets.into_iter();
    let typed = request.query.clone();
    let is_meant = as_typed.get_untracked() == typed;
    let searched = suggestion
        .clone()
        .filter(|_| !is_meant)
        .unwrap_or(typed.clone());
    let spelling = suggestion.map(|likely| match is_meant {
        true => button(
            "link",
            t!("Search for “{query}”", query = likely),
            move || as_typed.set(String::new()),
        ),
        false => {
            let back = t!("Search for “{query}” instead", query = typed);
            view! {
                <p class="respelled">
                    {t!("Showing results for “{query}”.", query = likely)} " "
                    {button("link", back, move || as_typed.set(typed.clone()))}
                </p>
            }
            .into_any()
        }
    });
    let top = hits
        .iter()
        .map(|hit| hit.explanation.score())
        .fold(f32::MIN_POSITIVE, f32::max);
    let count = if hits.len() == request.limit {
        t!("The best {count|passage|passages}", count = hits.len())
    } else {
        t!("{count|passage|passages}", count = hits.len())
    };
    let more = (hits.len() == request.limit)
        .then(|| button("button", t!("Show more"), move || *limit.write() += PAGE));
    view! {
        <div class="summary">
            <p class="hint" role="status">
                {count}
                " · "
                {duration(elapsed)}
            </p>
            {term_counts(&terms)}
        </div>
        {findings(causes)}
        {spelling}
        <ol class="hits">
            {hits
                .iter()
                .map(|found| hit::hit(found, snippets.next(), &searched, top))
                .collect_view()}
        </ol>
        {more}
        <p class="hint">
            <a href=Route::LIBRARY
                .href()>
                {t!("Missing a passage? Open its document, and ask why it was not found.")}
            </a>
        </p>
    }
    .into_any()
}
