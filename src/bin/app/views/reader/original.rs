//! The pages of a PDF as they were printed.

use super::Spot;
use crate::{
    dom::script,
    state::{library::LibraryClient, offline},
    views::widgets::{FindingCard, Glyph, icon_button, load},
};
use leptos::{html, prelude::*};
use limpid::{
    base::finding::{Code, Finding},
    browser::js,
    phrase,
    search::Hit,
};
use wasm_bindgen::JsValue;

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
    let viewer = StoredValue::new_local(JsValue::UNDEFINED);
    let page = RwSignal::new(0_u32);
    let words = StoredValue::new(Vec::new());
    let sheet = NodeRef::<html::Div>::new();
    let count = load(move || async move {
        offline::uses(offline::PDF);
        let file = LibraryClient::current()
            .original(&id.try_get_value().unwrap_or_default())
            .await?;
        let opened = script("pdf-view.js", "open", &[&file])
            .await
            .map_err(not_drawn)?;
        let count = js::get(&opened, "pages").as_f64().unwrap_or(1.0) as u32;
        close(viewer.try_set_value(opened));
        Ok(count)
    });
    on_cleanup(move || close(viewer.try_get_value()));
    let found = load(move || {
        let (id, (passage, query)) = (id.get_value(), spot.get());
        async move {
            let index = passage.unwrap_or(0);
            let Hit { passage, marks, .. } = LibraryClient::current()
                .marked(id, index..index.saturating_add(1), query)
                .await?
                .pop()
                .unwrap_or_default();
            words.try_set_value(
                marks
                    .into_iter()
                    .filter_map(|mark| Some(passage.text.get(mark)?.to_owned()))
                    .collect(),
            );
            page.try_set(passage.page.unwrap_or(1));
            Ok(())
        }
    });
    let last = move || count.get().and_then(Result::ok).unwrap_or(0);
    let drawn = load(move || {
        let wanted = (last() > 0 && page.get() > 0)
            .then(|| {
                (
                    viewer.get_value(),
                    page.get(),
                    js::to_js(&words.get_value()),
                )
            })
            .zip(sheet.get());
        async move {
            let Some(((viewer, number, words), sheet)) = wanted else {
                return Ok(());
            };
            js::invoke(&viewer, "show", &[&sheet, &number.into(), &words])
                .await
                .map(drop)
                .map_err(not_drawn)
        }
    });
    let turn_to = move |number: u32| page.set(number.clamp(1, last().max(1)));
    let fault = move || {
        count
            .get()
            .and_then(Result::err)
            .or(found.get().and_then(Result::err))
            .or(drawn.get().and_then(Result::err))
    };
    view! {
        <div class="pager">
            {icon_button(
                Glyph::Previous,
                t!("Previous page"),
                move || turn_to(page.get_untracked().saturating_sub(1)),
            )}
            <input
                type="number"
                min="1"
                aria-label=t!("Page")
                prop:value=move || page.get().max(1).to_string()
                on:change=move |event| turn_to(event_target_value(&event).parse().unwrap_or(1))
            /> <span class="hint">{move || format!("/ {}", last())}</span>
            {icon_button(Glyph::Next, t!("Next page"), move || turn_to(page.get_untracked() + 1))}
        </div>
        {move || fault().map(|finding| view! { <FindingCard finding is_error=true /> })}
        <div
            class="sheet-of-paper"
            role="img"
            aria-label=move || t!("Page {page} as it was printed", page = page.get())
            node_ref=sheet
        ></div>
    }
    .into_any()
}

/// Ends pdf.js's worker.
fn close(viewer: Option<JsValue>) {
    wasm_bindgen_futures::spawn_local(async move {
        drop(js::invoke(&viewer.unwrap_or_default(), "close", &[]).await)
    });
}
