//! The many ways in which servers say that a prompt is too long.

use super::Refusal;
use crate::{
    base::{finding::Code, phrase::Phrase},
    http::{Failure, Retry, Status},
    llm::{Endpoint, ServerKind, capabilities::SMALLEST_CONTEXT, providers::Provider},
};

const WORDINGS: [&str; 18] = [
    "context length",
    "context_length",
    "context size",
    "context window",
    "context_window",
    "exceed_context",
    "maximum model length",
    "maximum prompt length",
    "prompt is too long",
    "prompt too long",
    "prompt exceeds",
    "prompt 超长",
    "input is too long",
    "input token count",
    "input length",
    "token limit",
    "reduce the length",
    "too large to process",
];
const CODES: [&str; 3] = [
    "context_length_exceeded",
    "exceed_context_size_error",
    "1261",
];
/// What comes just before the size of the context.
const BEFORE_SIZE: [&str; 13] = [
    "n_ctx",
    "context length is",
    "context length of",
    "context length of only",
    "context size",
    "model length of",
    "prompt length is",
    "tokens >",
    "model with",
    "tokens allowed",
    "should be [1,",
    "token limit",
    ": limit",
];

impl Refusal<'_> {
    pub(super) fn overflow(&self) -> Option<Failure> {
        let is_overflow = match self.meaning() {
            // A request that is larger than a minute's allowance can never pass.
            Status::RateLimited => self.mentions(&["request too large"]),
            Status::Unauthorized | Status::OutOfQuota => false,
            _ => self.status == 413 || self.has_code(&CODES) || self.mentions(&WORDINGS),
        };
        if !is_overflow {
            return None;
        }
        let size_in = |words: &str| BEFORE_SIZE.iter().find_map(|cue| size_after(cue, words));
        let published = self.error["n_ctx"]
            .as_u64()
            .and_then(|size| usize::try_from(size).ok());
        let retry = Retry::Smaller {
            context: published.or_else(|| size_in(&self.message)),
            budget: None,
        };
        let kind = published.map(|_| ServerKind::LlamaCpp);
        Some(self.means(
            Code::LimitExceeded,
            larger_context(self.endpoint, kind),
            retry,
        ))
    }
}

fn size_after(cue: &str, words: &str) -> Option<usize> {
    let rest = words
        .split_once(cue)?
        .1
        .trim_start_matches([' ', ':', '(', '"', '\\', '=']);
    let digits: String = rest
        .split(|next: char| !next.is_ascii_digit() && next != ',')
        .next()?
        .replace(',', "");
    digits.parse().ok().filter(|&size| size >= SMALLEST_CONTEXT)
}

/// The switch that gives a model a larger context.
pub fn larger_context(endpoint: &Endpoint, kind: Option<ServerKind>) -> Phrase {
    match kind
        .filter(|&kind| kind != ServerKind::Other)
        .or_else(|| Provider::at(&endpoint.base_url)?.kind())
    {
        Some(ServerKind::Ollama) => phrase!(
            "Start Ollama with OLLAMA_CONTEXT_LENGTH=8192 or more, and raise num_ctx if the model’s Modelfile sets it."
        ),
        Some(ServerKind::LlamaCpp) => phrase!("Start llama-server with --ctx-size 8192 or more."),
        Some(ServerKind::LmStudio) => {
            phrase!("Load the model in LM Studio with a larger context length.")
        }
        Some(ServerKind::Vllm) => phrase!("Start vLLM with a larger --max-model-len."),
        Some(ServerKind::Other) | None => phrase!(
            "Ask a shorter question, switch some tools off, or choose a model with a larger context."
        ),
    }
}
