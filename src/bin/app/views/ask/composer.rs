//! Where a question is typed.

use super::{options, switcher::switcher};
use crate::{
    state::{app, notices, runs::ask_here},
    views::widgets::{Glyph, button, icon, is_second_click, open_dialog, when_loaded},
};
use leptos::prelude::*;
use limpid::{base::limits, trace::Strategy};

/// What Safari reports for the Enter that ends an input method's composition, after `isComposing` has turned false.
const COMPOSITION_KEY: u32 = 229;

#[component]
pub fn Composer() -> impl IntoView {
    let draft = app().draft;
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
        if event.key() == "Enter"
            && !event.shift_key()
            && !event.is_composing()
            && event.key_code() != COMPOSITION_KEY
        {
            event.prevent_default();
            send();
        }
    };
    let on_button = move |event| {
        if !is_second_click(&event) {
            untrack(running).map_or_else(send, |turn| turn.stop());
        }
    };
    let is_running = Memo::new(move |_| running().is_some());
    let strategy = |strategy: Strategy, name: String, about: String| {
        let is_chosen = move || {
            app()
                .ask_options
                .with(|options| options.strategy == strategy)
                .to_string()
        };
        view! {
            <button
                type="button"
                title=about
                aria-pressed=is_chosen
                on:click=move |_| app().ask_options.write().strategy = strategy
            >
                {name}
            </button>
        }
    };
    let options = || match app()
        .ask_options
        .with(|options| (options.in_steps, options.response_schema.is_some()))
    {
        (true, _) => t!("Options: step mode"),
        (_, true) => t!("Options: structured answer"),
        _ => t!("Options"),
    };
    view! {
        <div class="composer">
            <div class="manner">
                <div class="segments" role="group" aria-label=t!("Strategy")>
                    {strategy(
                        Strategy::React,
                        t!("Direct"),
                        t!("ReAct: the model calls tools as it goes, then answers."),
                    )}
                    {strategy(
                        Strategy::Retrieve,
                        t!("Search first"),
                        t!(
                            "Limpid searches, then the model answers from the best passages. It suits small models."
                        ),
                    )}
                    {strategy(
                        Strategy::Plan,
                        t!("Plan"),
                        t!("Plan the steps first, then judge whether the evidence suffices."),
                    )}
                    {strategy(
                        Strategy::Check,
                        t!("Check"),
                        t!("Draft an answer, then search again for each of its claims."),
                    )}
                </div>
                {crate::views::picker::opener()}
                {button(
                    "link",
                    options,
                    || open_dialog(t!("Options"), || when_loaded(options::editor())),
                )}
            </div>
            <div class="composer-box">
                <textarea
                    rows="1"
                    aria-label=t!("Your question")
                    placeholder=t!("Ask about your documents")
                    enterkeyhint="send"
                    prop:value=move || draft.get()
                    on:input=move |event| draft.set(event_target_value(&event))
                    on:keydown=on_key
                ></textarea>
                <button
                    type="button"
                    class="send"
                    aria-label=move || if is_running.get() { t!("Stop") } else { t!("Send") }
                    on:click=on_button
                >
                    {move || icon(if is_running.get() { Glyph::Stop } else { Glyph::Send })}
                </button>
            </div>
            {switcher}
        </div>
    }
}
