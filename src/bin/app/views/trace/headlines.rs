//! Each step of a run in one line.

use super::Item;
use crate::views::widgets::{Glyph, duration, icon};
use leptos::prelude::*;
use limpid::{
    base::{json, phrase::shortened},
    llm::message::Usage,
    tools::{ToolResult, ToolStatus, builtin, web},
    trace::{CallState, ParsedReply, Purpose, Run, Step},
};
use serde_json::Value;

#[derive(Clone, PartialEq)]
pub struct Headline {
    glyph: Glyph,
    state: State,
    text: String,
    note: String,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Working,
    Done,
    Doubtful,
    Failed,
}

pub fn headline(
    Headline {
        glyph,
        state,
        text,
        note,
    }: Headline,
) -> AnyView {
    let class = match state {
        State::Working => "headline working",
        State::Done => "headline",
        State::Doubtful => "headline doubtful",
        State::Failed => "headline failed",
    };
    view! {
        <span class=class>
            <span class="badge">{icon(glyph)}</span>
            <span class="what">{text}</span>
            <span class="note">{note}</span>
        </span>
    }
    .into_any()
}

pub fn tokens(usage: Usage) -> String {
    t!(
        "{input} tokens in, {output} out",
        input = usage.input,
        output = usage.output
    )
}

pub(super) fn of(run: &Run, item: Item, is_running: bool) -> Option<Headline> {
    let steps = run.steps();
    let step = steps.get(item.step)?;
    Some(match item.call {
        Some(call) => of_call(step.calls.get(call)?, is_running),
        None => of_request(step, is_running && item.step + 1 == steps.len()),
    })
}

/// The lines shown in the conversation: the calls, and the wait for the model.
pub fn milestones(run: &Run, is_running: bool) -> Vec<Headline> {
    let steps = run.steps();
    // A plan shows its own steps, as a checklist.
    let own = steps
        .iter()
        .filter(|step| !matches!(step.purpose, Purpose::Plan | Purpose::Judge));
    let calls = own
        .flat_map(|step| &step.calls)
        .map(|state| of_call(state, is_running));
    let waiting = steps
        .last()
        .filter(|step| is_running && step.purpose != Purpose::Search && step.reply().is_none())
        .map(|step| of_request(step, true));
    calls.chain(waiting).collect()
}

fn of_purpose(purpose: Purpose) -> Option<String> {
    Some(match purpose {
        Purpose::Act | Purpose::Answer | Purpose::Search => return None,
        Purpose::Read => t!("The model answered from the passages"),
        Purpose::Plan => t!("The model made a plan"),
        Purpose::Judge => t!("The model judged the evidence"),
        Purpose::Draft => t!("The model wrote a draft"),
        Purpose::Check => t!("The checker listed the claims"),
        Purpose::Verify => t!("The checker gave its verdicts"),
        Purpose::Revise => t!("The model revised its answer"),
        Purpose::Repair => t!("The model repaired its answer"),
        Purpose::StepLimit => t!("Out of steps: the model answered without tools"),
    })
}

fn of_request(step: &Step, is_current: bool) -> Headline {
    let (state, text) = match step.outcome {
        None if is_current => (State::Working, t!("Waiting for the model…")),
        None => (State::Doubtful, t!("The request was stopped")),
        Some(Err(_)) if is_current => (State::Working, t!("The request failed. Trying again…")),
        Some(Err(_)) => (State::Failed, t!("The request failed")),
        Some(Ok(_)) if matches!(step.reading, Some(ParsedReply::Unusable { .. })) => {
            (State::Doubtful, t!("The model’s reply could not be used"))
        }
        Some(Ok(_)) if matches!(step.reading, Some(ParsedReply::Misfit { .. })) => {
            (State::Doubtful, t!("The answer does not fit its schema"))
        }
        Some(Ok(reply))
            if let Some(text) = of_purpose(step.purpose)
                .filter(|_| reply.calls.is_empty() || !step.purpose.acts()) =>
        {
            (
                if step.purpose == Purpose::StepLimit {
                    State::Doubtful
                } else {
                    State::Done
                },
                text,
            )
        }
        Some(Ok(reply)) if reply.calls.is_empty() => (State::Done, t!("The model answered")),
        Some(Ok(reply)) => (
            State::Done,
            t!(
                "The model chose {count|tool|tools}",
                count = reply.calls.len()
            ),
        ),
    };
    let time = step.outcome.map(|_| duration(step.elapsed_ms));
    let note: Vec<_> = time
        .into_iter()
        .chain(step.reply().and_then(|reply| reply.usage).map(tokens))
        .collect();
    Headline {
        glyph: Glyph::Model,
        state,
        text,
        note: note.join(" · "),
    }
}

fn of_call(state: &CallState, is_running: bool) -> Headline {
    let arguments = state
        .started
        .cloned()
        .unwrap_or_else(|| json::parse::<Value>(&state.call.arguments).unwrap_or_default());
    let argument = |name: &str| shortened(&json::plain(&arguments[name]), 120);
    let name = shortened(&state.call.name, 64);
    let is_working = is_running && state.finished.is_none();
    let (glyph, text) = match (name.as_str(), is_working) {
        _ if state.asked_approval && state.verdict.is_none() && state.finished.is_none() => (
            Glyph::Tool,
            t!("“{tool}” is waiting for approval", tool = name),
        ),
        (_, false) if state.started.is_none() => {
            (Glyph::Tool, t!("“{tool}” was not run", tool = name))
        }
        (_, true) if state.started.is_none() => {
            (Glyph::Tool, t!("About to run “{tool}”", tool = name))
        }
        (builtin::SEARCH_KNOWLEDGE, true) => (
            Glyph::Search,
            t!("Searching for “{query}”…", query = argument("query")),
        ),
        (builtin::SEARCH_KNOWLEDGE, false) => (
            Glyph::Search,
            t!("Searched for “{query}”", query = argument("query")),
        ),
        (builtin::READ_PASSAGE, _) => {
            (Glyph::Document, t!("Read around {id}", id = argument("id")))
        }
        (web::WEB_SEARCH, _) => (
            Glyph::Search,
            t!("Search the web for “{query}”", query = argument("query")),
        ),
        (builtin::LIST_DOCUMENTS, _) => (Glyph::Library, t!("List the documents")),
        (builtin::CALCULATE, _) => (
            Glyph::Tool,
            t!(
                "Calculate {expression}",
                expression = argument("expression")
            ),
        ),
        (builtin::CURRENT_TIME, _) => (Glyph::History, t!("Look up the time")),
        (_, true) => (Glyph::Tool, t!("Running “{tool}”…", tool = name)),
        (_, false) => (Glyph::Tool, t!("Ran “{tool}”", tool = name)),
    };
    let Some(finished) = state.finished else {
        return Headline {
            glyph,
            state: if is_working {
                State::Working
            } else {
                State::Doubtful
            },
            text,
            note: String::new(),
        };
    };
    let (state, result) = match (finished.result.status(), finished.result) {
        _ if matches!(state.verdict, Some(limpid::trace::Decision::Refuse { .. })) => {
            (State::Doubtful, Some(t!("refused")))
        }
        (ToolStatus::Error, _) => (State::Failed, Some(t!("failed"))),
        (ToolStatus::Empty, _) => (State::Doubtful, Some(t!("nothing found"))),
        (_, ToolResult::Found(found)) => (
            if found.findings.is_empty() {
                State::Done
            } else {
                State::Doubtful
            },
            Some(t!("{count|passage|passages}", count = found.hits.len())),
        ),
        _ => (State::Done, None),
    };
    Headline {
        glyph,
        state,
        text,
        note: result
            .into_iter()
            .chain([duration(finished.elapsed_ms)])
            .collect::<Vec<_>>()
            .join(" · "),
    }
}
