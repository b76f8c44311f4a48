//! A tool's result as the model receives it.

use crate::{
    finding::Finding,
    json,
    phrase::shortened,
    search::{Found, Passage},
    tools::ToolResult,
    trace::{Cited, Run},
};
use serde_json::{Value, json};
use std::sync::Arc;

/// The most of one result that a model is sent, in characters.
const LONGEST_RESULT: usize = 24_000;
const LONGEST_FIELD: usize = 500;

/// The text for the model, and the citation number of each passage in the result.
pub fn for_model(history: &[Arc<Run>], run: &Run, result: &ToolResult) -> (String, Vec<usize>) {
    let mut numbers = Vec::new();
    let content = match result {
        ToolResult::Value(Value::String(text)) if !text.is_empty() => trimmed(text),
        ToolResult::Value(value) => trimmed(&value.to_string()),
        ToolResult::Empty(_) => causes("empty", result.findings()).to_string(),
        ToolResult::Error(findings) => causes("error", findings).to_string(),
        ToolResult::Found(found) => {
            numbers = number(&run.citable(history), found);
            passages(&run.passages(), found, &numbers).to_string()
        }
    };
    (content, numbers)
}

fn trimmed(text: &str) -> String {
    match text.char_indices().nth(LONGEST_RESULT) {
        Some((end, _)) => {
            format!("{}\n[Trimmed: {} more characters were left out.]", &text[..end], text[end..].chars().count())
        }
        None => text.to_owned(),
    }
}

pub fn causes(status: &str, findings: &[Finding]) -> Value {
    let mut report = json!({"status": status});
    if let Some(first) = findings.first() {
        report["cause"] = first.code.name().into();
        report["message"] =
            findings.iter().map(|finding| finding.message.to_string()).collect::<Vec<_>>().join(" ").into();
        if let Some(fix) = &first.fix {
            report["fix"] = fix.to_string().into();
        }
    }
    report
}

/// A passage keeps its number for the whole conversation, so a citation never has two meanings.
fn number(known: &[Cited], found: &Found) -> Vec<usize> {
    let mut highest = known.iter().map(|&(number, _)| number).max().unwrap_or(0);
    let number_of = |passage: &Passage| {
        let same = known.iter().find(|(_, hit)| hit.passage.id == passage.id && hit.passage.text == passage.text);
        same.map(|&(number, _)| number).unwrap_or_else(|| {
            highest += 1;
            highest
        })
    };
    found.hits.iter().map(|hit| &hit.passage).map(number_of).collect()
}

fn passages(already_sent: &[Cited], found: &Found, numbers: &[usize]) -> Value {
    let mut report = if found.hits.is_empty() { causes("empty", &found.findings) } else { json!({"status": "hits"}) };
    if !found.hits.is_empty() {
        let describe = |(hit, &number): (&crate::search::Hit, &usize)| {
            if already_sent.iter().any(|&(sent, _)| sent == number) {
                json!({"cite": format!("[{number}]"), "note": "given above"})
            } else {
                passage(&hit.passage, number)
            }
        };
        report["passages"] = found.hits.iter().zip(numbers).map(describe).collect();
        if !found.findings.is_empty() {
            report["warnings"] =
                found.findings.iter().map(|finding| causes("warning", std::slice::from_ref(finding))).collect();
        }
    }
    if let Some(suggestion) = &found.suggestion {
        report["did_you_mean"] = suggestion.as_str().into();
    }
    report
}

fn passage(passage: &Passage, number: usize) -> Value {
    let mut described = json!({"cite": format!("[{number}]"), "id": passage.id, "source": passage.path()});
    if let Some(page) = passage.page {
        described["page"] = page.into();
    }
    if !passage.fields.is_empty() {
        let fields = passage.fields.iter().take(30);
        described["fields"] =
            fields.map(|(name, value)| (name, shortened(&json::plain(value), LONGEST_FIELD))).collect();
    }
    described["text"] = trimmed(&passage.text).into();
    described
}
