//! What a step of the trace shows when it is opened.

use super::Item;
use crate::{
    lazy::{LazyView, wasm_split},
    state::chat::Turn,
    views::{
        passage::{OpenPassage, source_button},
        widgets::{FindingCard, code, disclosure, findings, term_counts},
    },
};
use leptos::prelude::*;
use limpid::{
    agent::request,
    json,
    llm::chat,
    message::ToolSpec,
    tools::ToolResult,
    trace::{CallState, Finished, Step},
};

/// JSON with line breaks, or any other text as it is.
pub fn readable(text: &str) -> String {
    json::parse(text).map_or_else(|_| text.to_owned(), |value| json::pretty(&value))
}

fn part(label: String, content: AnyView) -> AnyView {
    view! { <p class="label">{label}</p>{content} }.into_any()
}

fn folded_code(label: String, text: String) -> AnyView {
    disclosure("fold", label, move || code(text.clone()))
}

#[wasm_split(trace, fallible)]
pub(super) fn of(turn: Turn, item: Item, open: OpenPassage) -> LazyView {
    Ok(Box::new(move || details(&turn, item, open)))
}

fn details(turn: &Turn, item: Item, open: OpenPassage) -> AnyView {
    let run = turn.run.get_untracked();
    let steps = run.steps();
    let details = steps.get(item.step).and_then(|step| match item.call {
        Some(call) => Some(of_call(step.calls.get(call)?, &run.setup().tools, open)),
        None => Some(of_request(turn, item.step, step)),
    });
    details.into_any()
}

fn of_request(turn: &Turn, index: usize, step: &Step) -> AnyView {
    let run = turn.run.get_untracked();
    let request = request::at_step(&turn.history, &run, index);
    let endpoint = run.setup().endpoint.as_ref();
    let body = json::pretty(&chat::body(endpoint.map_or("built-in", |endpoint| &endpoint.model), &request));
    let address = endpoint.map_or_else(
        || t!("The built-in model, inside this page"),
        |endpoint| format!("POST {}", endpoint.url(chat::ROUTE)),
    );
    let written = |label: String, text: &String| {
        (!text.trim().is_empty()).then(|| part(label, view! { <p class="plain">{text.clone()}</p> }.into_any()))
    };
    let tools = match &request.tools[..] {
        [] => view! { <p>{t!("None")}</p> }.into_any(),
        tools => view! { <p class="chips">{tools.iter().map(|tool| view! { <code>{tool.name.clone()}</code> }).collect_view()}</p> }.into_any(),
    };
    view! {
        {step.failure().map(|failure| view! { <FindingCard finding=failure.finding.clone() is_error=true /> })}
        {part(t!("Sent to"), view! { <p>{address}</p> }.into_any())}
        {part(t!("Tools offered"), tools)}
        {step.reply().map(|reply| (written(t!("Reasoning"), &reply.reasoning), written(t!("Reply"), &reply.text)))}
        {folded_code(t!("The exact request"), body)}
    }
    .into_any()
}

fn of_call(state: &CallState, tools: &[ToolSpec], open: OpenPassage) -> AnyView {
    let arguments = state.started.map_or_else(|| readable(&state.call.arguments), json::pretty);
    let schema = |spec: &ToolSpec| {
        folded_code(t!("The tool’s schema"), format!("{}\n\n{}", spec.description, json::pretty(&spec.parameters)))
    };
    view! {
        {part(t!("Arguments of {tool}", tool = state.call.name), code(arguments))}
        {state.finished.map(|finished| result(finished, open))}
        {tools.iter().find(|spec| spec.name == state.call.name).map(schema)}
    }
    .into_any()
}

fn result(finished: Finished, open: OpenPassage) -> AnyView {
    let (causes, content) = (findings(finished.result.findings().to_vec()), readable(finished.content));
    let ToolResult::Found(found) = finished.result else {
        return (causes, part(t!("What the model received"), code(content))).into_any();
    };
    let terms = term_counts(&found.terms);
    let sources = finished.passages().map(|(number, hit)| source_button(open, number, hit)).collect_view();
    view! {
        {causes}
        {(!found.terms.is_empty()).then(|| part(t!("Terms, and how many passages have each"), terms))}
        {(!found.hits.is_empty()).then(|| part(t!("Passages"), view! { <div class="sources">{sources}</div> }.into_any()))}
        {folded_code(t!("What the model received"), content)}
    }
    .into_any()
}
