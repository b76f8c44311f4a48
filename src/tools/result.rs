//! What a tool returns: a value, passages, nothing with its cause, or an error.

use crate::{
    base::finding::{Finding, Result},
    search::SearchResults,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolResult {
    Value(Value),
    /// Passages, which reach the model numbered so that it can cite them.
    Found(SearchResults),
    Empty(Finding),
    Error(Vec<Finding>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolStatus {
    Ok,
    Empty,
    Error,
}

impl ToolResult {
    pub fn status(&self) -> ToolStatus {
        match self {
            Self::Error(_) => ToolStatus::Error,
            Self::Empty(_) => ToolStatus::Empty,
            Self::Found(found) if found.hits.is_empty() => ToolStatus::Empty,
            _ => ToolStatus::Ok,
        }
    }

    pub fn findings(&self) -> &[Finding] {
        match self {
            Self::Value(_) => &[],
            Self::Found(SearchResults { findings, .. }) | Self::Error(findings) => findings,
            Self::Empty(finding) => std::slice::from_ref(finding),
        }
    }
}

impl From<Finding> for ToolResult {
    fn from(error: Finding) -> Self {
        Self::Error(vec![error])
    }
}

impl From<Result<Self>> for ToolResult {
    fn from(result: Result<Self>) -> Self {
        result.unwrap_or_else(Self::from)
    }
}

/// A result, with the messages that a server exchanged for it. Only the trace shows those, and they hold no secret.
#[derive(Clone, Debug)]
pub struct Performed {
    pub result: ToolResult,
    pub raw: Vec<Value>,
}

impl From<Result<ToolResult>> for Performed {
    fn from(result: Result<ToolResult>) -> Self {
        Self {
            result: result.into(),
            raw: Vec::new(),
        }
    }
}
