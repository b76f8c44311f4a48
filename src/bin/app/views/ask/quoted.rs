//! What the documents say, which is there long before the answer of a model in the page, and stays to be compared with it.

use super::{Stage, answer::quotation};
use crate::{
    lazy::{LazyView, wasm_split},
    state::{page_model, signals::Turn},
    views::widgets::hint,
};
use leptos::prelude::*;
use limpid::trace::Run;

#[wasm_split(more, fallible)]
pub fn quoted(turn: Turn, stage: Stage) -> LazyView {
    Ok(Box::new(move || {
        let turn = StoredValue::new(turn.clone());
        let quoted = Memo::new(move |_| {
            let run = turn.get_value().run.get();
            Some(run.quotations()).filter(|text| !text.is_empty() && text != run.answer())
        });
        let shown = move || {
            let text = quoted.get()?;
            stage.after_growth();
            Some(view! {
                <section class="panel quoted" aria-label=t!("From the documents")>
                    <p class="label">{t!("From the documents")}</p>
                    {quotation(turn, text)}
                </section>
            })
        };
        let is_in_doubt = Memo::new(move |_| is_in_doubt(&turn.get_value().run.get()));
        let doubt = move || {
            is_in_doubt.get().then(|| {
                let text =
                    t!("The documents gave no quotation, so the model’s answer may be made up.");
                view! { <p class="panel quoted">{text}</p> }
            })
        };
        let wait = move || {
            let is_running = turn.get_value().is_running.get();
            let text = is_running.then(wait)??;
            stage.after_growth();
            Some(hint(text))
        };
        (shown, doubt, wait).into_any()
    }))
}

/// Whether the model reads passages of which none seems to answer.
fn is_in_doubt(run: &Run) -> bool {
    run.searches_first()
        && !run.passages().is_empty()
        && run.quotations().is_empty()
        && !run.has_stand_in_answer()
}

fn wait() -> Option<String> {
    use page_model::Stage::{Measuring, Reading, Starting};
    match page_model::signals().stage.get() {
        Starting | Measuring => Some(t!("Loading the model…")),
        Reading(seconds) => Some(t!(
            "The model is reading. Its answer is about {seconds} s away.",
            seconds = seconds
        )),
        _ => None,
    }
}
