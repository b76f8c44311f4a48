//! The engine's values in the shapes that the API promises. `tests/shapes` pins them.
//!
//! A run's `events` are its log as it is stored, so the log's types are part of the API too.

use crate::{
    language::say,
    state::signals::{Chat, Turn},
};
use leptos::prelude::GetUntracked;
use limpid::{
    base::finding::Finding,
    library::Imported,
    search::{Explanation, Hit, Passage, SearchResults},
    tools::ToolResult,
    trace::Ending,
};
use serde_json::{Value, json};

fn finding(finding: &Finding) -> Value {
    let mut shaped = json!({"code": finding.code, "message": say(&finding.message)});
    if let Some(fix) = &finding.fix {
        shaped["fix"] = say(fix).into();
    }
    shaped
}

fn findings(findings: &[Finding]) -> Value {
    findings.iter().map(finding).collect()
}

pub fn passage(passage: &Passage) -> Value {
    let mut shaped = json!(passage);
    if let Some(members) = shaped.as_object_mut() {
        members.retain(|name, _| name != "index" && name != "format");
    }
    shaped
}

pub fn imported(imported: &Imported) -> Value {
    json!({"id": imported.id, "status": imported.status, "findings": findings(&imported.findings)})
}

fn hit(hit: &Hit) -> Value {
    let mut shaped = passage(&hit.passage);
    let Explanation {
        keyword,
        semantic,
        cosine,
        terms,
        ..
    } = &hit.explanation;
    shaped["score"] = hit.explanation.score().into();
    shaped["explanation"] =
        json!({"keyword": keyword, "semantic": semantic, "cosine": cosine, "terms": terms});
    if !hit.explanation.boosts.is_empty() {
        shaped["explanation"]["boosts"] = json!(hit.explanation.boosts);
    }
    if let Some(weight) = hit.explanation.page_weight {
        shaped["explanation"]["pageWeight"] = weight.into();
    }
    if let Some(reranked) = hit.explanation.reranked {
        shaped["explanation"]["reranked"] = json!(reranked);
    }
    shaped
}

pub fn found(found: &SearchResults) -> Value {
    let status = if found.hits.is_empty() {
        "empty"
    } else {
        "hits"
    };
    let hits: Value = found.hits.iter().map(hit).collect();
    let mut shaped = json!({"status": status, "hits": hits, "findings": findings(&found.findings)});
    if let Some(suggestion) = &found.suggestion {
        shaped["suggestion"] = suggestion.as_str().into();
    }
    shaped
}

pub fn tool_result(result: &ToolResult) -> Value {
    let mut shaped = json!({"status": result.status(), "findings": findings(result.findings())});
    match result {
        ToolResult::Value(value) => shaped["value"] = value.clone(),
        ToolResult::Found(found) => shaped["value"] = found.hits.iter().map(hit).collect(),
        ToolResult::Empty(_) | ToolResult::Error(_) => {}
    }
    shaped
}

pub fn run(chat: &Chat, turn: &Turn) -> Value {
    let run = turn.run.get_untracked();
    let status = match run.ending() {
        Some(Ending::Answered) => "answered",
        Some(Ending::Failed { .. }) => "failed",
        _ => "cancelled",
    };
    let mut shaped = json!({
        "status": status,
        "conversation": chat.id,
        "answer": run.answer(),
        "reasoning": run.reasoning(),
        "citations": run.citations(&turn.history).iter().map(|(_, hit)| passage(&hit.passage)).collect::<Value>(),
        "findings": findings(&run.findings(&turn.history)),
        "events": run.events,
    });
    if run.has_attached_citations() {
        shaped["attached"] = true.into();
    }
    if let Some(output) = run.output() {
        shaped["output"] = output;
    }
    if let Some(Ending::Failed { error }) = run.ending() {
        shaped["error"] = finding(error);
    }
    shaped
}
