//! The events of a run. They are stored, so members may be added but never changed.

use crate::{
    finding::Finding,
    http::Failure,
    llm::Endpoint,
    message::{Reply, ToolSpec},
    tools::ToolResult,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Logged {
    /// Milliseconds since 1970.
    pub at: u64,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    RunStarted(Setup),
    /// The request itself is not copied here: it follows from the events before this one.
    ModelRequested {
        with_tools: bool,
        /// Words of the loop's own that close this request.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        prompt: Option<String>,
    },
    ModelFailed(Failure),
    ModelReplied(Reply),
    ApprovalRequested {
        call: String,
    },
    ApprovalDecided {
        call: String,
        verdict: Verdict,
    },
    ToolStarted {
        call: String,
        arguments: Value,
    },
    ToolFinished {
        call: String,
        result: ToolResult,
        /// The citation number of each passage in the result.
        numbers: Vec<usize>,
        /// The result as the model receives it.
        content: String,
        elapsed_ms: u64,
    },
    RunEnded(Ending),
}

/// Everything about a run that is settled before it starts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub question: String,
    pub instructions: String,
    pub tools: Vec<ToolSpec>,
    /// `None` for the built-in model.
    pub endpoint: Option<Endpoint>,
    pub max_steps: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Allow,
    Refuse { reason: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Ending {
    Answered,
    Failed {
        error: Finding,
    },
    Cancelled {
        /// What the model had written when it was stopped.
        partial: String,
    },
}
