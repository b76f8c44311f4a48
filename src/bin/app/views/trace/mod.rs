//! The trace: every step of a run, each of which opens to show exactly what was sent and received.

mod details;
mod headlines;

pub use details::raw_messages;
pub use headlines::{Headline, headline, milestones};

use super::{
    passage::OpenPassage,
    widgets::{actions, button, disclosure, duration, follow, when_loaded},
};
use crate::{dom::save_text, state::signals::Turn};
use leptos::prelude::*;
use limpid::trace::Purpose;

/// A request to the model, or one of the calls in its reply.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Item {
    step: usize,
    call: Option<usize>,
}

pub fn trace(turn: Signal<Option<Turn>>) -> AnyView {
    // The same run may be a turn of two conversations, each with signals of its own.
    let shown = Memo::new(move |_| {
        turn.get()
            .map(|turn| (turn.id, std::sync::Arc::as_ptr(&turn.history).addr()))
    });
    (move || shown.get().and(turn.get_untracked()).map(timeline)).into_any()
}

fn timeline(turn: Turn) -> AnyView {
    let run = RwSignal::from(turn.run.clone());
    let is_running = RwSignal::from(turn.is_running.clone());
    let turn = StoredValue::new(turn);
    let open = expect_context::<OpenPassage>();
    let items = move || {
        let mut items = Vec::new();
        for (at, step) in run.get().steps().iter().enumerate() {
            if step.purpose != Purpose::Search {
                items.push(Item {
                    step: at,
                    call: None,
                });
            }
            items.extend((0..step.calls.len()).map(|call| Item {
                step: at,
                call: Some(call),
            }));
        }
        items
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
        let mut totals = vec![
            t!(
                "{count|request|requests} to the model",
                count = run
                    .steps()
                    .iter()
                    .filter(|step| step.purpose != Purpose::Search)
                    .count()
            ),
            duration(run.elapsed_ms()),
        ];
        totals.extend(run.usage().map(headlines::tokens));
        totals.join(" · ")
    };
    let export = move || {
        let Turn {
            id, run, history, ..
        } = turn.get_value();
        save_text(
            &format!("run-{id}.json"),
            &limpid::trace::Replay::new(&run.get_untracked(), &history).write(),
        );
    };
    let keep = move || {
        let save = || super::questions::save_question(&turn.get_value(), "link");
        run.get().ending().map(|_| {
            actions(
                [button("link", t!("Export this run"), export)]
                    .into_iter()
                    .chain(save()),
            )
        })
    };
    view! {
        <div class="timeline">
            <p class="clip traced">{run.get_untracked().setup().question.clone()}</p>
            <p class="hint">{totals}</p>
            <ol>
                <For each=items key=|item| *item children=row />
            </ol>
            {keep}
        </div>
    }
    .into_any()
}
