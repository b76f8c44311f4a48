//! What passes between the agent and a model, in no particular wire format.

use crate::tools::ToolSpec;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelRequest {
    pub messages: Vec<Message>,
    pub tools: Vec<ToolSpec>,
    /// Optional members of the request that this server has refused.
    pub refused: Vec<String>,
    /// Members that this server has asked for.
    #[serde(default)]
    pub required: Vec<String>,
    /// For a server whose user has set none.
    #[serde(default)]
    pub temperature: Option<f64>,
    /// The JSON Schema that the reply should follow.
    pub response_schema: Option<Value>,
}

impl ModelRequest {
    pub fn may_send(&self, member: &str) -> bool {
        !self.refused.iter().any(|refused| refused == member)
    }

    pub fn must_send(&self, member: &str) -> bool {
        self.required.iter().any(|required| required == member)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Message {
    System(String),
    User(String),
    Assistant(Reply),
    Tool { call_id: String, content: String },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub text: String,
    pub reasoning: String,
    pub calls: Vec<Call>,
    /// The member in which the reasoning came. Servers want it back there, and refuse it anywhere else.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning_member: Option<String>,
    /// Signed reasoning blocks, or the reasoning items of the Responses format, which go back as they came.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reasoning_details: Vec<Value>,
    pub usage: Option<Usage>,
    /// Whether the model ran into its limit on output.
    pub truncated: bool,
    /// Set if the server read less of the prompt than was sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut: Option<Cut>,
    /// The messages of the Responses format, if it told commentary from the answer. They go back as they came.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub phases: Vec<Phase>,
}

/// In tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cut {
    /// By our estimate.
    pub sent: usize,
    pub read: usize,
    pub context: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Phase {
    pub name: String,
    pub text: String,
}

impl Reply {
    pub fn saying(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    pub fn append(&mut self, delta: &Delta) {
        match delta {
            Delta::Text(text) => self.text.push_str(text),
            Delta::Reasoning(text) => self.reasoning.push_str(text),
        }
    }

    /// The reply without what only the server that wrote it would accept.
    pub fn portable(mut self) -> Self {
        for call in self.calls.iter_mut() {
            call.extra_content = None;
        }
        Self {
            reasoning_member: None,
            reasoning_details: Vec::new(),
            phases: Vec::new(),
            ..self
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which may not be JSON at all.
    pub arguments: String,
    /// Gemini's thought signature, which goes back as it came.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extra_content: Option<Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
}

/// A piece of a reply that is still being written.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", content = "text", rename_all = "snake_case")]
pub enum Delta {
    #[serde(rename = "text_delta")]
    Text(String),
    #[serde(rename = "reasoning_delta")]
    Reasoning(String),
}
