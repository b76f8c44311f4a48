//! A tool's result as the model receives it.

use super::policy::interrupted;
use crate::{
    base::{finding::Finding, json, phrase::shortened},
    search::{Passage, Quotation, SearchResults},
    text::citations,
    tools::ToolResult,
    trace::{CallState, Cited, Run},
};
use serde_json::{Value, json};
use std::sync::Arc;

/// The most of one result that a model is sent, in characters.
const LONGEST_RESULT: usize = 24_000;
const LONGEST_FIELD: usize = 500;

/// The text for the model, and the citation number of each passage in the result of the call with this id.
pub fn for_model(
    history: &[Arc<Run>],
    run: &Run,
    call: &str,
    result: &ToolResult,
) -> (String, Vec<usize>) {
    let numbers = if let ToolResult::Found(found) = result {
        number(&run.citable(history), found)
    } else {
        Vec::new()
    };
    let mut sent = run.passages().iter().map(|&(number, _)| number).collect();
    let edited = run.steps().last().and_then(|step| {
        step.calls
            .iter()
            .find(|state| state.call.id == call)?
            .edited()
    });
    (
        content(result, &numbers, edited, &mut sent, usize::MAX),
        numbers,
    )
}

/// A logged result for a request that has only the passages `sent`, to which it adds at `most` so many.
pub fn again(state: &CallState, sent: &mut Vec<usize>, most: usize) -> String {
    match state.finished {
        Some(finished) if finished.numbers.is_empty() => finished.content.to_owned(),
        Some(finished) => content(
            finished.result,
            finished.numbers,
            state.edited(),
            sent,
            most,
        ),
        None => causes("error", &[interrupted(&state.call.name)]).to_string(),
    }
}

fn content(
    result: &ToolResult,
    numbers: &[usize],
    edited: Option<&Value>,
    sent: &mut Vec<usize>,
    most: usize,
) -> String {
    let content = match result {
        ToolResult::Value(Value::String(text)) if !text.is_empty() => trimmed(text),
        ToolResult::Value(value) => trimmed(&value.to_string()),
        ToolResult::Empty(_) => causes("empty", result.findings()).to_string(),
        ToolResult::Error(findings) => causes("error", findings).to_string(),
        ToolResult::Found(found) => passages(found, numbers, sent, most).to_string(),
    };
    let Some(arguments) = edited else {
        return content;
    };
    let result = json::parse(&content).unwrap_or(Value::String(content));
    json!({"note": "The user changed the arguments of this call.", "edited_arguments": arguments, "result": result})
        .to_string()
}

fn trimmed(text: &str) -> String {
    match text.char_indices().nth(LONGEST_RESULT) {
        Some((end, _)) => {
            format!(
                "{}\n[Trimmed: {} more characters were left out.]",
                &text[..end],
                text[end..].chars().count()
            )
        }
        None => text.to_owned(),
    }
}

fn causes(status: &str, findings: &[Finding]) -> Value {
    let mut report = json!({"status": status});
    if let Some(first) = findings.first() {
        report["cause"] = first.code.name().into();
        report["message"] = findings
            .iter()
            .map(|finding| finding.message.to_string())
            .collect::<Vec<_>>()
            .join(" ")
            .into();
        if let Some(fix) = &first.fix {
            report["fix"] = fix.to_string().into();
        }
    }
    report
}

/// A passage keeps its number for the whole conversation, so a citation never has two meanings.
fn number(known: &[Cited], found: &SearchResults) -> Vec<usize> {
    let mut highest = known.iter().map(|&(number, _)| number).max().unwrap_or(0);
    let number_of = |passage: &Passage| {
        let same = known
            .iter()
            .find(|(_, hit)| hit.passage.id == passage.id && hit.passage.text == passage.text);
        same.map(|&(number, _)| number).unwrap_or_else(|| {
            highest = citations::next_number(highest);
            highest
        })
    };
    found
        .hits
        .iter()
        .map(|hit| &hit.passage)
        .map(number_of)
        .collect()
}

fn passages(found: &SearchResults, numbers: &[usize], sent: &mut Vec<usize>, most: usize) -> Value {
    let mut report = if found.hits.is_empty() {
        causes("empty", &found.findings)
    } else {
        json!({"status": "hits"})
    };
    if !found.hits.is_empty() {
        let mut described = Vec::new();
        let before = sent.len();
        for (hit, &number) in found.hits.iter().zip(numbers) {
            if sent.contains(&number) {
                described.push(json!({"cite": format!("[{number}]"), "note": "given above"}));
            } else if sent.len() - before < most {
                described.push(passage(&hit.passage, number));
                sent.push(number);
            }
        }
        if described.len() < found.hits.len() {
            report["left_out_to_save_room"] = (found.hits.len() - described.len()).into();
        }
        report["passages"] = described.into();
        let quotation = |quotation: &Quotation| {
            Some(
                json!({"cite": format!("[{}]", numbers.get(quotation.hit)?), "markdown": quotation.markdown}),
            )
        };
        if !found.quotations.is_empty() {
            report["quotations"] = found.quotations.iter().filter_map(quotation).collect();
        }
        if !found.findings.is_empty() {
            report["warnings"] = found
                .findings
                .iter()
                .map(|finding| causes("warning", std::slice::from_ref(finding)))
                .collect();
        }
    }
    if let Some(suggestion) = &found.suggestion {
        report["did_you_mean"] = suggestion.as_str().into();
    }
    report
}

fn passage(passage: &Passage, number: usize) -> Value {
    let mut described =
        json!({"cite": format!("[{number}]"), "id": passage.id, "source": passage.path()});
    if let Some(page) = passage.page {
        described["page"] = page.into();
    }
    if !passage.fields.is_empty() {
        let fields = passage.fields.iter().take(30);
        described["fields"] = fields
            .map(|(name, value)| (name, shortened(&json::plain(value), LONGEST_FIELD)))
            .collect();
    }
    described["text"] = trimmed(&passage.text).into();
    described
}
