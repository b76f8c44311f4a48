//! One question with its steps, its answer and its warnings.

use super::{Follow, Tracing, answer::answer, ask_here};
use crate::{
    route::Route,
    state::chat::Turn,
    views::{
        passage::{OpenPassage, source_button},
        trace::{self, Headline, headline},
        widgets::{FindingCard, Glyph, button, code, disclosure, duration, field, icon, text_input},
    },
};
use leptos::prelude::*;
use limpid::trace::{Ending, Verdict};

pub fn turn(turn: Turn, tracing: Tracing, follow: Follow) -> impl IntoView {
    let (run, is_running) = (RwSignal::from(turn.run.clone()), RwSignal::from(turn.is_running.clone()));
    let turn = StoredValue::new(turn);
    let open: OpenPassage = expect_context();
    let show_trace = move || {
        tracing.turn.set(Some(turn.get_value().id));
        tracing.is_open.set(true);
    };
    let steps = Memo::new(move |_| trace::milestones(&run.get(), is_running.get()));
    let step = move |line: Headline| button("step", headline(line), show_trace);
    view! {
        <article class="turn">
            <p class="question">{run.get_untracked().setup().question.clone()}</p>
            <div class="steps">{move || steps.get().into_iter().map(step).collect_view()}</div>
            {reasoning(turn)}
            {move || is_running.get().then(|| approval(turn))}
            <div aria-live="polite" aria-busy=move || is_running.get().to_string()>
                {answer(turn, follow)}
                {move || (!is_running.get()).then(|| outcome(&turn.get_value(), open, show_trace))}
            </div>
        </article>
    }
}

fn reasoning(turn: StoredValue<Turn>) -> impl IntoView {
    let thoughts = move || {
        let Turn { run, partial, .. } = turn.get_value();
        [run.get().reasoning(), partial.with(|partial| partial.reasoning.clone())].join("\n\n").trim().to_owned()
    };
    let has_any = Memo::new(move |_| {
        let Turn { run, partial, .. } = turn.get_value();
        let is_model = run.get().setup().endpoint.is_some();
        is_model && (partial.with(|partial| !partial.reasoning.is_empty()) || !run.get().reasoning().is_empty())
    });
    move || {
        has_any.get().then(|| {
            disclosure("reasoning", t!("Reasoning"), move || view! { <p class="plain">{thoughts}</p> }.into_any())
        })
    }
}

/// The call that is waiting for a person, if one is.
fn approval(turn: StoredValue<Turn>) -> Option<AnyView> {
    let run = turn.get_value().run.get();
    let step = run.steps().pop()?;
    let call = step.calls.iter().find(|state| state.asked_approval && state.verdict.is_none())?.call;
    let reason = RwSignal::new(String::new());
    let card = view! {
        <div class="approval" role="alert">
            <p><strong>{t!("The agent wants to run “{tool}”. Nothing happens until you decide.", tool = call.name)}</strong></p>
            {code(trace::readable(&call.arguments))}
            {field(t!("Reason, if you refuse"), text_input("text", reason, String::new()), None)}
            <div class="actions">
                {button("button primary", t!("Allow"), move || turn.get_value().decide(Verdict::Allow))}
                {button("button", t!("Refuse"), move || turn.get_value().decide(Verdict::Refuse { reason: reason.get_untracked() }))}
            </div>
        </div>
    };
    Some(card.into_any())
}

/// What follows the answer once the run is over.
fn outcome(turn: &Turn, open: OpenPassage, show_trace: impl Fn() + 'static) -> AnyView {
    let run = turn.run.get();
    let setup = run.setup();
    let failure = if let Some(Ending::Failed { error }) = run.ending() { Some(error) } else { None };
    let findings = run.findings(&turn.history).into_iter().map(|finding| {
        let is_error = Some(&finding) == failure;
        view! { <FindingCard finding is_error /> }
    });
    let sources = run.citations(&turn.history).into_iter().map(|(number, hit)| source_button(open, number, hit));
    let state = match run.ending() {
        Some(Ending::Cancelled { .. }) => Some(t!("Stopped.")),
        None => Some(t!("Unfinished: its tab was closed, or it is running in another.")),
        _ => None,
    };
    let question = setup.question.clone();
    let again = (run.ending() != Some(&Ending::Answered)).then(|| {
        view! {
            <div class="actions">
                {state.map(|state| view! { <span class="hint">{state}</span> })}
                {button("button", t!("Ask again"), move || ask_here(question.clone()))}
                {failure.map(|_| view! { <a class="button" href=Route::Settings.href()>{t!("Settings")}</a> })}
            </div>
        }
    });
    let author = setup
        .endpoint
        .as_ref()
        .map_or_else(|| t!("Simulated, not a language model"), |endpoint| endpoint.model.clone());
    view! {
        <div class="sources">{sources.collect_view()}</div>
        {findings.collect_view()}
        {again}
        <p class="byline">
            <span class="clip">{author}" · "{duration(run.elapsed_ms())}</span>
            {button("link", view! { {icon(Glyph::Trace)}{t!("Show the trace")} }, show_trace)}
        </p>
    }
    .into_any()
}
