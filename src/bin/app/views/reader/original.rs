//! The pages of a PDF as they were printed, or a picture.

use super::Spot;
use crate::{
    dom::script,
    route::Route,
    state::{act, library::LibraryClient, offline},
    views::widgets::{FindingCard, Glyph, button, hint, icon_button, load},
};
use leptos::{html, prelude::*};
use limpid::{
    base::finding::{Code, Finding, Result},
    browser::js,
    phrase,
    search::Hit,
};
use serde::Serialize;
use wasm_bindgen::JsValue;

/// In widths of the view.
const ZOOMS: [f64; 7] = [0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0];
const FIT: usize = 2;

/// What `pdf-view.js` is to show.
#[derive(Serialize)]
struct Wanted {
    page: u32,
    zoom: f64,
    words: Vec<String>,
    /// The position of the current match, -1 for the last, or `None` for the best.
    r#match: Option<i32>,
    label: String,
}

#[derive(Clone, Copy)]
struct Viewer {
    opened: StoredValue<JsValue, LocalStorage>,
    words: StoredValue<Vec<String>>,
    /// The page, or 0 until it is known, and the match on it.
    place: RwSignal<(u32, Option<i32>)>,
    zoom: RwSignal<usize>,
}

fn not_drawn(thrown: JsValue) -> Finding {
    Code::Unreadable
        .because(phrase!(
            "The page could not be drawn ({error}).",
            error = js::message_of(&thrown)
        ))
        .fix(phrase!(
            "Switch off “Original pages” to read its text, or try again while online."
        ))
}

pub fn pages(id: String, spot: Spot) -> AnyView {
    let id = StoredValue::new(id);
    let viewer = Viewer {
        opened: StoredValue::new_local(JsValue::UNDEFINED),
        words: StoredValue::new(Vec::new()),
        place: RwSignal::new((0, None)),
        zoom: RwSignal::new(FIT),
    };
    let sheet = NodeRef::<html::Div>::new();
    let count = load(move || viewer.open(id.get_value()));
    on_cleanup(move || close(viewer.opened.try_get_value()));
    // The page in the address may change with nothing else.
    let asked = Memo::new(|_| {
        crate::state::app().route.track();
        Route::parameter("page").and_then(|page| page.parse::<u32>().ok())
    });
    let found = load(move || viewer.find(id.get_value(), spot.get(), asked.get()));
    let last = move || count.get().and_then(Result::ok).unwrap_or(0);
    let page = move || viewer.place.get().0.clamp(1, last().max(1));
    let resized = Trigger::new();
    let width = StoredValue::new(0);
    let listener = window_event_listener(leptos::ev::resize, move |_| {
        if sheet
            .get_untracked()
            .is_some_and(|sheet| sheet.client_width() != width.get_value())
        {
            resized.notify();
        }
    });
    on_cleanup(move || listener.remove());
    let drawn = load(move || {
        resized.track();
        let wanted = (last() > 0 && viewer.place.get().0 > 0).then(|| viewer.wanted(page()));
        let sheet = sheet.get();
        width.set_value(sheet.as_ref().map_or(0, |sheet| sheet.client_width()));
        async move {
            let Some((wanted, sheet)) = wanted.zip(sheet) else {
                return Ok(None);
            };
            show_in_address(wanted.page);
            let shown = viewer.call("show", &[&sheet, &js::to_js(&wanted)]).await?;
            js::read::<Option<(i32, i32)>>("matches", &shown)
        }
    });
    let matches = move || {
        drawn
            .get()
            .and_then(Result::ok)
            .flatten()
            .unwrap_or_default()
    };
    let step = move |by: i32| act(viewer.step(untrack(page), untrack(matches), by));
    let turn_to = move |number: u32| viewer.place.set((number.max(1), Some(0)));
    let zoom = move |by: isize| {
        viewer
            .zoom
            .update(|zoom| *zoom = zoom.saturating_add_signed(by).min(ZOOMS.len() - 1))
    };
    let fault = move || {
        count
            .get()
            .and_then(Result::err)
            .or(found.get().and_then(Result::err))
            .or(drawn.get().and_then(Result::err))
    };
    let is_recognised = Memo::new(move |_| found.get() == Some(Ok(true)));
    let finder = move || {
        let position = move || match matches() {
            (_, 0) => t!("No match here"),
            (current, count) => t!(
                "Match {number} of {count}",
                number = current + 1,
                count = count
            ),
        };
        let has_words = found.get().is_some() && viewer.words.with_value(|words| !words.is_empty());
        (has_words && !is_recognised.get()).then(|| {
            view! {
                <div>
                    {icon_button(Glyph::Previous, t!("Previous match"), move || step(-1))}
                    <span class="hint" role="status">
                        {position}
                    </span> {icon_button(Glyph::Next, t!("Next match"), move || step(1))}
                </div>
            }
        })
    };
    view! {
        {move || {
            is_recognised
                .get()
                .then(|| hint(
                    t!(
                        "This page is a picture, and its text was recognised (OCR). Switch off “Original pages” to see that text, with the matches marked."
                    ),
                ))
        }}
        <div class="pager">
            <div>
                {icon_button(
                    Glyph::Previous,
                    t!("Previous page"),
                    move || turn_to(untrack(page) - 1),
                )}
                <input
                    type="number"
                    min="1"
                    aria-label=t!("Page")
                    prop:value=move || page().to_string()
                    on:change=move |event| turn_to(event_target_value(&event).parse().unwrap_or(1))
                />
                <span class="hint">
                    {move || if last() > 0 { format!("/ {}", last()) } else { String::new() }}
                </span>
                {icon_button(Glyph::Next, t!("Next page"), move || turn_to(untrack(page) + 1))}
            </div>
            <div>
                {icon_button(Glyph::Minus, t!("Zoom out"), move || zoom(-1))}
                {button("link", t!("Fit"), move || viewer.zoom.set(FIT))}
                {icon_button(Glyph::Plus, t!("Zoom in"), move || zoom(1))}
            </div>
            {finder}
        </div>
        {move || fault().map(|finding| view! { <FindingCard finding is_error=true /> })}
        <div
            class="sheet-of-paper"
            role="group"
            tabindex="0"
            aria-label=t!("Printed sheet")
            node_ref=sheet
        ></div>
    }
    .into_any()
}

impl Viewer {
    /// Returns how many pages there are.
    async fn open(self, id: String) -> Result<u32> {
        offline::uses(offline::PDF);
        let file = LibraryClient::current().original(&id).await?;
        let opened = script("pdf-view.js", "open", &[&file])
            .await
            .map_err(not_drawn)?;
        let count = js::get(&opened, "pages").as_f64().unwrap_or(1.0) as u32;
        close(self.opened.try_set_value(opened));
        Ok(count)
    }

    async fn call(self, method: &str, arguments: &[&JsValue]) -> Result<JsValue> {
        let Some(opened) = self.opened.try_get_value() else {
            return Ok(JsValue::NULL);
        };
        js::invoke(&opened, method, arguments)
            .await
            .map_err(not_drawn)
    }

    /// Goes to the page asked for, or else to the passage. Returns whether the passage's text was recognised.
    async fn find(
        self,
        id: String,
        (passage, query): (Option<usize>, String),
        page: Option<u32>,
    ) -> Result<bool> {
        let index = passage.unwrap_or(0);
        let hits = LibraryClient::current()
            .marked(id, index..index.saturating_add(1), query.clone())
            .await?;
        let Hit { passage, marks, .. } = hits.into_iter().next().unwrap_or_default();
        let mut words: Vec<_> = marks
            .into_iter()
            .filter_map(|mark| Some(passage.text.get(mark)?.to_owned()))
            .collect();
        if words.is_empty() {
            words.extend(
                query
                    .replace('"', " ")
                    .split_whitespace()
                    .map(str::to_owned),
            );
        }
        self.words.try_set_value(words);
        self.place
            .try_set((page.or(passage.page).unwrap_or(1).max(1), None));
        Ok(super::super::passage::is_recognised(&passage))
    }

    fn wanted(self, page: u32) -> Wanted {
        Wanted {
            page,
            zoom: ZOOMS[self.zoom.get()],
            words: self.words.get_value(),
            r#match: self.place.get().1,
            label: t!("Page {page} as it was printed", page = page),
        }
    }

    /// Goes to the next match, or with -1 to the one before, on whichever page it is.
    async fn step(self, page: u32, (current, count): (i32, i32), by: i32) -> Result<()> {
        if (0..count).contains(&(current + by)) {
            self.place.set((page, Some(current + by)));
            return Ok(());
        }
        let words = js::to_js(&self.words.get_value());
        if let Some(next) = self
            .call("find", &[&page.into(), &by.into(), &words])
            .await?
            .as_f64()
        {
            self.place.try_set((next as u32, Some(by.min(0))));
        }
        Ok(())
    }
}

/// So that a reload or a link comes back to it.
fn show_in_address(page: u32) {
    if let route @ Route::Document { .. } = Route::current() {
        let href = format!("{}&page={page}", route.href());
        let _ = window()
            .history()
            .map(|history| history.replace_state_with_url(&0.into(), "", Some(&href)));
    }
}

/// Ends pdf.js's worker.
fn close(viewer: Option<JsValue>) {
    wasm_bindgen_futures::spawn_local(async move {
        drop(js::invoke(&viewer.unwrap_or_default(), "close", &[]).await)
    });
}
