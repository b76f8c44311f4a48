//! One document, with its outline. A hit or a citation opens it at its passage.

mod original;

use super::{
    library::{breadcrumbs, choose_columns},
    markdown, passage,
    widgets::{actions, button, checkbox, disclosure, load, loaded},
};
use crate::{
    lazy::{LazyView, wasm_split},
    route::Route,
    state::{app, library::LibraryClient},
};
use leptos::{html, prelude::*};
use limpid::{
    library::{Heading, Outline},
    search::Hit,
};

/// A long document is shown this many passages at a time.
const STRETCH: usize = 40;

#[wasm_split(library, fallible)]
pub fn reader() -> LazyView {
    Ok(Box::new(page))
}

/// The passage to show, and the search whose words are marked.
type Spot = Memo<(Option<usize>, String)>;

fn page() -> AnyView {
    // On the way out the route is another view's, and this one keeps what it had.
    let route = Memo::new(
        |before: Option<&(String, _, String)>| match app().route.get() {
            Route::Document { id, passage, query } => (id, passage, query),
            _ => before.cloned().unwrap_or_default(),
        },
    );
    let id = Memo::new(move |_| route.get().0);
    let spot = Memo::new(move |_| (route.get().1, route.get().2));
    let outline = load(move || {
        let id = id.get();
        async { LibraryClient::current().outline(id).await }
    });
    view! {
        <div class="page reader">
            {move || breadcrumbs(&id.get())}
            {loaded(outline, move |outline| document(outline, spot))}
        </div>
    }
    .into_any()
}

fn document(
    Outline {
        info,
        headings,
        source,
    }: Outline,
    spot: Spot,
) -> AnyView {
    let is_pdf = source
        .as_ref()
        .is_some_and(|(_, source)| !source.original.is_empty() && source.columns.is_empty());
    let shows_original = RwSignal::new(is_pdf);
    let shows_boundaries = RwSignal::new(false);
    let id = StoredValue::new(info.id.clone());
    let count = info.passages as usize;
    let entry = move |Heading {
                          text,
                          depth,
                          passage,
                      }| {
        let href = move || {
            Route::Document {
                id: id.get_value(),
                passage: Some(passage),
                query: spot.get().1,
            }
            .href()
        };
        view! {
            <li style:padding-inline-start=format!("{depth}rem")>
                <a href=href>{text}</a>
            </li>
        }
    };
    let outline = (headings.len() > 1).then(|| {
        disclosure("fold outline", t!("Outline"), move || {
            view! { <ul>{headings.iter().cloned().map(entry).collect_view()}</ul> }.into_any()
        })
    });
    let columns = source.filter(|(_, source)| !source.columns.is_empty());
    let controls = [
        is_pdf.then(|| checkbox(t!("Original pages"), shows_original)),
        Some(
            (move || {
                (!shows_original.get())
                    .then(|| checkbox(t!("Passage boundaries"), shows_boundaries))
            })
            .into_any(),
        ),
        columns.map(|(path, source)| {
            button("link", t!("Fields"), move || {
                choose_columns(path.clone(), source.clone())
            })
        }),
        info.url.as_deref().map(passage::web_link),
    ];
    let body = move || {
        if shows_original.get() {
            original::pages(id.get_value(), spot)
        } else {
            (move || text(id, count, spot.get())).into_any()
        }
    };
    view! {
        <h1>{info.name().to_owned()}</h1>
        {actions(controls.into_iter().flatten())}
        {outline}
        <div class="passages" class:bounded=move || shows_boundaries.get()>
            {body}
        </div>
    }
    .into_any()
}

fn text(
    id: StoredValue<String>,
    count: usize,
    (current, query): (Option<usize>, String),
) -> AnyView {
    let home = current.unwrap_or(0).min(count - 1) / STRETCH;
    let shown = RwSignal::new(home..home + 1);
    let query = StoredValue::new(query);
    let stretch = move |number: usize| {
        let range = number * STRETCH..(number + 1) * STRETCH;
        let hits = load(move || {
            let id = id.get_value();
            let range = range.clone();
            let query = query.get_value();
            async { LibraryClient::current().marked(id, range, query).await }
        });
        loaded(hits, move |hits| {
            hits.into_iter()
                .map(|hit| section(hit, current, query.get_value()))
                .collect_view()
                .into_any()
        })
    };
    let more = |label: String, extend: Box<dyn Fn()>| actions([button("button", label, extend)]);
    view! {
        {move || {
            (shown.get().start > 0)
                .then(|| more(
                    t!("Show what comes before"),
                    Box::new(move || shown.write().start -= 1),
                ))
        }}
        <For each=move || shown.get() key=|number| *number children=stretch />
        {move || {
            (shown.get().end * STRETCH < count)
                .then(|| more(t!("Show more"), Box::new(move || shown.write().end += 1)))
        }}
    }
    .into_any()
}

fn section(hit: Hit, current: Option<usize>, query: String) -> AnyView {
    let section = NodeRef::<html::Div>::new();
    let is_current = current == Some(hit.passage.index);
    if is_current {
        section.on_load(|section| request_animation_frame(move || show(&section)));
    }
    let document = hit.passage.document_id.clone();
    let index = hit.passage.index;
    let why_not = button("link why-not", t!("Why not this passage?"), move || {
        super::search::why_not(document.clone(), index, query.clone())
    });
    let fields = (hit.passage.index == 0).then(|| passage::fields(&hit.passage));
    view! {
        <div class="passage" class:current=is_current node_ref=section>
            <p class="label boundary">
                {t!("Passage {number}", number = hit.passage.index + 1)}" · "
                {passage::place(&hit.passage)}
            </p>
            {fields}
            {markdown::passage(hit)}
            {why_not}
        </div>
    }
    .into_any()
}

/// Scrolls to a passage, or to the row of its table that has most of the match.
fn show(passage: &web_sys::Element) {
    let marked = |row: &web_sys::Element| {
        let marks = row.get_elements_by_tag_name("mark");
        let texts = (0..marks.length()).filter_map(|at| marks.item(at)?.text_content());
        texts.map(|text| text.len()).sum::<usize>()
    };
    let rows = passage.get_elements_by_tag_name("tr");
    let rows = (0..rows.length()).rev().filter_map(|at| rows.item(at));
    match rows.max_by_key(marked).filter(|row| marked(row) > 0) {
        Some(row) => {
            row.set_class_name("current");
            let options = web_sys::ScrollIntoViewOptions::new();
            options.set_block(web_sys::ScrollLogicalPosition::Center);
            row.scroll_into_view_with_scroll_into_view_options(&options);
        }
        None => passage.scroll_into_view(),
    }
}
