//! An exported run, played back event by event with no model.

use crate::{
    lazy::{LazyView, wasm_split},
    state::{act, signals::Turn},
    views::{
        ask::{Stage, turn},
        trace::trace,
        widgets::{Glyph, empty_state, file_button, icon_button, page},
    },
};
use leptos::prelude::*;
use limpid::{browser::js, trace::Replay};
use std::sync::Arc;

thread_local!(static LOADED: ArcRwSignal<Option<Arc<Replay>>> = ArcRwSignal::default());

#[wasm_split(more, fallible)]
pub fn replay_view() -> LazyView {
    Ok(Box::new(|| {
        let open = |files: Vec<web_sys::File>| {
            for file in files.into_iter().take(1) {
                act(async move {
                    Replay::read(&js::bytes_of(&file).await?)
                        .map(|replay| LOADED.with(|loaded| loaded.set(Some(Arc::new(replay)))))
                });
            }
        };
        let content = || match LOADED.with(ArcRwSignal::get) {
            Some(replay) => player(replay),
            None => empty_state(
                Glyph::Play,
                t!("No run is open"),
                t!("Export a run from its trace. It then plays here on any device, with no key."),
            ),
        };
        page(
            t!("Replay"),
            file_button("button", t!("Open a run"), false, open),
            content,
        )
    }))
}

fn player(replay: Arc<Replay>) -> AnyView {
    let total = replay.run.events.len();
    let shown = RwSignal::new(1);
    let played = Turn::after(replay.run.after(1), replay.history.clone().into());
    let run = played.run.clone();
    let is_running = played.is_running.clone();
    Effect::new(move || {
        run.set(Arc::new(replay.run.after(shown.get())));
        is_running.set(shown.get() < total);
    });
    let go = move |to: usize| shown.set(to.clamp(1, total.max(1)));
    view! {
        <div class="pager player">
            {icon_button(
                Glyph::Previous,
                t!("Previous event"),
                move || go(shown.get_untracked() - 1),
            )}
            <input
                type="range"
                min="1"
                max=total
                aria-label=t!("Event")
                prop:value=move || shown.get().to_string()
                on:input=move |event| go(event_target_value(&event).parse().unwrap_or(1))
            /> <span class="hint" role="status">
                {move || format!("{} / {total}", shown.get())}
            </span>
            {icon_button(Glyph::Next, t!("Next event"), move || go(shown.get_untracked() + 1))}
        </div>
        <div class="comparison">
            {turn(played.clone(), Stage::Exhibit)} <section class="panel" aria-label=t!("Trace")>
                {trace(Some(played).into())}
            </section>
        </div>
    }
    .into_any()
}
