//! Under an answer that the documents gave only just, or not at all: the nearest pages, and the offer of a reranker.

use super::Stage;
use crate::{
    lazy::{LazyView, wasm_split},
    state::{act, app, runs, signals::Turn},
    views::{
        passage::link_to,
        reranker,
        widgets::{button, hint, when_loaded},
    },
};
use leptos::prelude::*;
use limpid::workspace::run::RunOptions;

pub fn doubt(turn: &Turn, stage: Stage) -> Option<AnyView> {
    let run = turn.run.get_untracked();
    let is_in_doubt = run.is_doubtful() || !run.nearest_pages(&turn.history).is_empty();
    is_in_doubt.then(|| when_loaded(help(turn.clone(), stage)))
}

#[wasm_split(more, fallible)]
fn help(turn: Turn, stage: Stage) -> LazyView {
    Ok(Box::new(move || {
        let run = turn.run.get_untracked();
        let pages = run.nearest_pages(&turn.history);
        let link = |hit: &&limpid::search::Hit| view! { <li>{link_to(&hit.passage, &run.setup().question)}</li> };
        let nearest = (!pages.is_empty()).then(|| {
            view! {
                <nav class="nearest" aria-label=t!("Nearest pages")>
                    <p class="label">{t!("Nearest pages")}</p>
                    <ul>{pages.iter().map(link).collect_view()}</ul>
                </nav>
            }
        });
        // A lesson has a remedy of its own to be found.
        let is_lesson = app()
            .workspace
            .with_untracked(|workspace| !workspace.lesson.is_null());
        let could_help = stage.is_live() && !is_lesson && !run.was_reranked();
        stage.after_growth();
        (
            nearest,
            could_help.then(|| second_look(turn.clone(), pages.is_empty())),
        )
            .into_any()
    }))
}

fn second_look(turn: Turn, is_answered: bool) -> AnyView {
    let reason = match is_answered {
        true => t!(
            "This quotation was chosen by its words, and may miss the point. A reranker reads for the answer, on this device."
        ),
        false => t!(
            "Only words were compared. A reranker reads for the answer, on this device, and may find one."
        ),
    };
    let is_on = Memo::new(|_| app().reranker.choice.with(Option::is_some));
    let turn = StoredValue::new(turn);
    let again = move || {
        let turn = turn.get_value();
        let question = turn.run.get_untracked().setup().question.clone();
        let options = RunOptions::like(&turn.run.get_untracked());
        act(runs::ask_instead(turn, question, options));
    };
    let ready = move || {
        (
            hint(t!("The reranker is on.")),
            button("button", t!("Ask again"), again),
        )
            .into_any()
    };
    let shown = move || match is_on.get() {
        true => reranker::progress(ready),
        false => reranker::offer(reason.clone(), || ().into_any()),
    };
    view! { <div class="meaning second-look">{shown}</div> }.into_any()
}
