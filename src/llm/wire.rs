//! The choice between the two wire formats, and what they have in common.

use super::{
    Api, Endpoint, ServerKind, chat,
    providers::Provider,
    refusal::{self, MAX_COMPLETION_TOKENS, RESPONSE_FORMAT},
    responses,
};
use crate::{
    base::{
        finding::{Code, Finding},
        json,
        phrase::shortened,
    },
    http::{Failure, Net, Retry},
    llm::message::{Call, Delta, ModelRequest, Reply},
};
use serde_json::{Value, json};

/// The route and the body of a request. The trace calls this again, so it shows what this build would send.
pub fn route_and_body(endpoint: &Endpoint, request: &ModelRequest) -> (&'static str, Value) {
    let (route, mut body) = match endpoint.api {
        Api::Chat => (chat::ROUTE, chat::body(&endpoint.model, request)),
        Api::Responses => (responses::ROUTE, responses::body(&endpoint.model, request)),
    };
    if let Some(temperature) = endpoint.temperature.or(request.temperature)
        && request.may_send("temperature")
    {
        body["temperature"] = temperature.into();
    }
    if let Some(limit) = endpoint.max_output_tokens {
        let member = match endpoint.api {
            Api::Responses => "max_output_tokens",
            Api::Chat if request.must_send(MAX_COMPLETION_TOKENS) => MAX_COMPLETION_TOKENS,
            Api::Chat => "max_tokens",
        };
        body[member] = limit.into();
    }
    (route, body)
}

/// Reads a reply in the endpoint's format.
pub enum ReplyReader<'a> {
    Chat(chat::ReplyReader<'a>),
    Responses(responses::ReplyReader<'a>),
}

impl<'a> ReplyReader<'a> {
    pub fn new(endpoint: &'a Endpoint) -> Self {
        match endpoint.api {
            Api::Chat => Self::Chat(chat::ReplyReader::new(endpoint)),
            Api::Responses => Self::Responses(responses::ReplyReader::new(endpoint)),
        }
    }

    /// Whether there is no need to read on.
    pub fn is_over(&self) -> bool {
        match self {
            Self::Chat(reader) => reader.is_over(),
            Self::Responses(reader) => reader.is_over(),
        }
    }

    /// Whether only the token counts can still follow.
    pub fn is_complete(&self) -> bool {
        matches!(self, Self::Chat(reader) if reader.is_complete())
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Delta> {
        match self {
            Self::Chat(reader) => reader.feed(bytes),
            Self::Responses(reader) => reader.feed(bytes),
        }
    }

    pub fn finish(self) -> Result<Reply, Failure> {
        match self {
            Self::Chat(reader) => reader.finish(),
            Self::Responses(reader) => reader.finish(),
        }
    }
}

/// Not strict, since strict mode refuses most schemas that people write. The agent validates the answer itself.
///
/// Never beside tools: vLLM and Ollama then hold the model to the schema, so that it cannot call any.
pub fn schema_format(request: &ModelRequest) -> Option<Value> {
    let schema = request
        .response_schema
        .as_ref()
        .filter(|_| request.tools.is_empty() && request.may_send(RESPONSE_FORMAT))?;
    Some(json!({"name": "answer", "schema": schema, "strict": false}))
}

/// Servers parse past arguments, and fail the whole request on any that are not an object.
pub fn past_arguments(call: &Call) -> &str {
    let is_object =
        json::parse::<Value>(&call.arguments).is_ok_and(|arguments| arguments.is_object());
    if is_object { &call.arguments } else { "{}" }
}

pub fn broke_off(endpoint: &Endpoint) -> Failure {
    let mut finding = Net::broke_off();
    if Provider::at(&endpoint.base_url).and_then(Provider::kind) == Some(ServerKind::Ollama) {
        finding.fix = Some(phrase!(
            "Ollama ends a reply so when the model crashes or runs out of memory. The cause is in its log."
        ));
    }
    Failure {
        finding,
        retry: Retry::Soon,
    }
}

/// The failure for a reply that ended for a reason other than being done or being too long.
pub fn stopped(endpoint: &Endpoint, reason: &str) -> Failure {
    let said = phrase!(
        "The server stopped the reply ({reason}).",
        reason = shortened(&endpoint.redact(reason), 100)
    );
    let (code, fix, retry) = match reason {
        "model_context_window_exceeded" => (
            Code::LimitExceeded,
            refusal::larger_context(endpoint, None),
            Retry::Smaller {
                context: None,
                budget: None,
            },
        ),
        "network_error" | "insufficient_system_resource" | "over_capacity" => (
            Code::ServerError,
            phrase!("The fault is on the server. Try again later."),
            Retry::Soon,
        ),
        _ => (
            Code::ServerError,
            phrase!("Ask again in other words."),
            Retry::No,
        ),
    };
    Failure {
        finding: code.because(said).fix(fix),
        retry,
    }
}

pub fn endless_calls() -> Finding {
    Code::BadReply
        .because(phrase!("The model kept calling tools without end."))
        .fix(phrase!("Ask again, or choose another model."))
}
