//! Where a question is typed.

use super::ask_here;
use crate::{
    route::Route,
    state::{app, notices},
    views::widgets::{Glyph, icon},
};
use leptos::prelude::*;
use limpid::limits;

/// What Safari reports for the Enter that ends an input method's composition, after `isComposing` has turned false.
const COMPOSITION_KEY: u32 = 229;

thread_local! {
    /// A half-typed question outlasts a visit to another view.
    static DRAFT: ArcRwSignal<String> = ArcRwSignal::default();
}

#[component]
pub fn Composer() -> impl IntoView {
    let draft = RwSignal::from(DRAFT.with(Clone::clone));
    let running = || app().chat.with(|chat| chat.as_ref()?.running_turn());
    let send = move || {
        let question = draft.get_untracked();
        match limits::check_query(&question) {
            Err(too_long) => notices::failure(too_long),
            Ok(()) if question.trim().is_empty() || untrack(running).is_some() => {}
            Ok(()) => {
                draft.set(String::new());
                ask_here(question.trim().to_owned());
            }
        }
    };
    let on_key = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Enter" && !event.shift_key() && !event.is_composing() && event.key_code() != COMPOSITION_KEY
        {
            event.prevent_default();
            send();
        }
    };
    let is_running = Memo::new(move |_| running().is_some());
    let model = || match app().endpoint.get() {
        Some(endpoint) => (
            t!("{model} at {origin}", model = endpoint.model, origin = endpoint.origin().unwrap_or_default()),
            t!("Change"),
        ),
        None => (t!("Simulated: fixed rules that quote your documents, not a language model."), t!("Connect a model")),
    };
    view! {
        <div class="composer">
            <div class="composer-box">
                <textarea rows="1" aria-label=t!("Your question") placeholder=t!("Ask about your documents") enterkeyhint="send"
                    prop:value=move || draft.get() on:input=move |event| draft.set(event_target_value(&event)) on:keydown=on_key></textarea>
                <button type="button" class="send" aria-label=move || if is_running.get() { t!("Stop") } else { t!("Send") }
                    on:click=move |_| untrack(running).map_or_else(send, |turn| turn.stop())>
                    {move || icon(if is_running.get() { Glyph::Stop } else { Glyph::Send })}
                </button>
            </div>
            <p class="hint">{move || model().0}" "<a href=Route::Settings.href()>{move || model().1}</a></p>
        </div>
    }
}
