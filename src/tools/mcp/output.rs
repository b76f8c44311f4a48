//! The result of `tools/call` as a tool's result.

use super::exchange::not_mcp;
use crate::{
    base::{finding::Code, json},
    tools::{Tool, ToolResult},
};
use serde_json::Value;

pub fn read(tool: &str, result: &Value) -> ToolResult {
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
    match blocks {
        _ if !structured.is_null() => ToolResult::Value(structured.clone()),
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
