//! The result of `tools/call` as a tool's result.

use super::exchange::not_mcp;
use crate::{
    base::{finding::Code, json},
    tools::{Tool, ToolResult, schema::problems_of},
};
use serde_json::Value;

pub fn read(tool: &str, result: &Value, schema: &Value) -> ToolResult {
    let blocks = result["content"].as_array();
    let structured = &result["structuredContent"];
    let text = blocks
        .into_iter()
        .flatten()
        .map(text_of)
        .collect::<Vec<_>>()
        .join("\n");
    if result["isError"] == true {
        return Tool::failure(
            tool,
            &if text.is_empty() {
                json::plain(structured)
            } else {
                text.into()
            },
        )
        .into();
    }
    if !structured.is_null()
        && let Some(problem) = problems_of("result", schema, structured).first()
    {
        let cause = phrase!(
            "“{tool}” ran, but its result does not fit its own schema: {problem}",
            tool = tool,
            problem = problem
        );
        let fix = phrase!("Tell the server’s owner. The result is among the trace’s raw messages.");
        return Code::BadReply
            .because(cause)
            .fix(fix)
            .about_tool(tool)
            .into();
    }
    match blocks {
        _ if !structured.is_null() => {
            ToolResult::Value(with_text(structured, blocks.into_iter().flatten()))
        }
        None => not_mcp(&result.to_string()).into(),
        Some(_) if text.trim().is_empty() => ToolResult::Empty(
            Code::NoMatch
                .because(phrase!(
                    "The tool “{tool}” ran and returned nothing.",
                    tool = tool
                ))
                .about_tool(tool),
        ),
        Some(_) => ToolResult::Value(text.into()),
    }
}

/// A server should repeat its structured result as text, but may say something else there.
fn with_text<'a>(structured: &Value, blocks: impl Iterator<Item = &'a Value>) -> Value {
    let is_repeated = |text: &String| {
        let parsed = json::parse(text).unwrap_or_else(|_| Value::from(text.as_str()));
        holds(structured, &parsed) || holds(structured, &text.as_str().into())
    };
    let more: Vec<_> = blocks
        .map(text_of)
        .filter(|text| !text.trim().is_empty() && !is_repeated(text))
        .collect();
    if more.is_empty() {
        return structured.clone();
    }
    let mut value = if structured.is_object() {
        structured.clone()
    } else {
        serde_json::json!({"result": structured})
    };
    value["_text"] = more.join("\n").into();
    value
}

fn holds(value: &Value, part: &Value) -> bool {
    value == part
        || match value {
            Value::Array(items) => items.iter().any(|item| holds(item, part)),
            Value::Object(members) => members.values().any(|member| holds(member, part)),
            _ => false,
        }
}

/// Only text reaches the model, so it is told what else there was.
fn text_of(block: &Value) -> String {
    let inner = if block["type"] == "resource" {
        &block["resource"]
    } else {
        block
    };
    let [kind, media, name, uri] = [
        &block["type"],
        &inner["mimeType"],
        &inner["name"],
        &inner["uri"],
    ]
    .map(json::plain);
    match inner["text"].as_str() {
        Some(text) => text.to_owned(),
        None if kind == "resource_link" => format!("[Link to {name}: {uri}]"),
        None => format!(
            "[Left out, since it is not text: {}]",
            format!("{kind} {media} {uri}").trim()
        ),
    }
}
