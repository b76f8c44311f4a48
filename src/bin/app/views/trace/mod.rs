//! The trace: every step of a run, each of which opens to show exactly what was sent and received.

mod details;
mod headlines;

pub use details::readable;
pub use headlines::{Headline, headline, milestones};

use super::{
    passage::OpenPassage,
    widgets::{Glyph, disclosure, duration, empty_state, follow, when_loaded},
};
use crate::state::chat::Turn;
use leptos::prelude::*;

/// A request to the model, or one of the calls in its reply.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Item {
    step: usize,
    call: Option<usize>,
}

#[component]
pub fn Trace(turn: Signal<Option<Turn>>) -> impl IntoView {
    let id = Memo::new(move |_| turn.get().map(|turn| turn.id));
    move || {
        follow(id);
        turn.get_untracked().map_or_else(
            || {
                empty_state(
                    Glyph::Trace,
                    t!("Nothing to trace yet"),
                    t!("Ask a question. Each request, search and result will appear here as it happens."),
                )
            },
            timeline,
        )
    }
}

fn timeline(turn: Turn) -> AnyView {
    let (run, is_running) = (RwSignal::from(turn.run.clone()), RwSignal::from(turn.is_running.clone()));
    let (turn, open) = (StoredValue::new(turn), expect_context::<OpenPassage>());
    let items = move || {
        let calls: Vec<_> = run.get().steps().iter().map(|step| step.calls.len()).collect();
        let of_step =
            |(step, calls)| [None].into_iter().chain((0..calls).map(Some)).map(move |call| Item { step, call });
        calls.into_iter().enumerate().flat_map(of_step).collect::<Vec<_>>()
    };
    let row = move |item: Item| {
        let line = Memo::new(move |_| headlines::of(&run.get(), item, is_running.get()));
        // An item's details change only when its headline does, so what is open in them stays open.
        let content = move || {
            follow(line);
            when_loaded(details::of(turn.get_value(), item, open))
        };
        view! { <li>{disclosure("item", move || line.get().map(headline), content)}</li> }
    };
    let totals = move || {
        let run = run.get();
        let mut totals =
            vec![t!("{count|request|requests} to the model", count = run.steps().len()), duration(run.elapsed_ms())];
        totals.extend(run.usage().map(headlines::tokens));
        totals.join(" · ")
    };
    view! {
        <div class="timeline">
            <p class="clip traced">{run.get_untracked().setup().question.clone()}</p>
            <p class="hint">{totals}</p>
            <ol><For each=items key=|item| *item children=row /></ol>
        </div>
    }
    .into_any()
}
