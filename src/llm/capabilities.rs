//! What is known of one model on one server.

use super::Endpoint;
use serde::{Deserialize, Serialize};

/// No model has less, so a smaller number means something else.
pub(super) const SMALLEST_CONTEXT: usize = 256;
/// The share of a context that a prompt may take. The rest is for the reply, and for the error of our estimate.
const PROMPT_SHARE: f64 = 0.7;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Capabilities {
    /// `None` until the server has been asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<ServerKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_tokens: Option<usize>,
    /// Whether tools reach the model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<bool>,
    /// The server's count of the last prompt over our estimate, if it was the larger.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_ratio: Option<f64>,
    /// Optional members of a request.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub required: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ServerKind {
    Ollama,
    LlamaCpp,
    LmStudio,
    Vllm,
    Other,
}

impl Capabilities {
    pub const UNKNOWN: Self = Self {
        kind: None,
        context_tokens: None,
        tools: None,
        token_ratio: None,
        refused: Vec::new(),
        required: Vec::new(),
    };

    pub fn is_unknown(&self) -> bool {
        *self == Self::UNKNOWN
    }

    /// What the user has set counts for more than what was learned.
    pub fn corrected_by(mut self, endpoint: &Endpoint) -> Self {
        let context = endpoint.context_tokens.map(|tokens| tokens as usize);
        self.context_tokens = context.or(self.context_tokens);
        self.tools = endpoint.tools.or(self.tools);
        self
    }

    /// The most that a request may hold, in estimated tokens.
    pub fn budget(&self) -> Option<usize> {
        Some(
            (budget_for(self.context_tokens?) as f64 / self.token_ratio.unwrap_or(1.0).max(1.0))
                as usize,
        )
    }
}

pub fn budget_for(context: usize) -> usize {
    (context as f64 * PROMPT_SHARE) as usize
}

/// The smallest context that would give this budget.
pub fn context_for(budget: usize) -> usize {
    ((budget as f64 / PROMPT_SHARE).ceil() as usize).max(SMALLEST_CONTEXT)
}
