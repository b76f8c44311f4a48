//! The choice between the two wire formats, and what they have in common.

use super::{Api, Endpoint, chat, responses};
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
    match endpoint.api {
        Api::Chat => (chat::ROUTE, chat::body(&endpoint.model, request)),
        Api::Responses => (responses::ROUTE, responses::body(&endpoint.model, request)),
    }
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
pub fn schema_format(request: &ModelRequest) -> Option<Value> {
    let schema = request
        .response_schema
        .as_ref()
        .filter(|_| request.may_send("response_format"))?;
    Some(json!({"name": "answer", "schema": schema, "strict": false}))
}

/// Servers parse past arguments, and fail the whole request on any that are not an object.
pub fn past_arguments(call: &Call) -> &str {
    let is_object =
        json::parse::<Value>(&call.arguments).is_ok_and(|arguments| arguments.is_object());
    if is_object { &call.arguments } else { "{}" }
}

pub fn broke_off() -> Failure {
    Failure {
        finding: Net::broke_off(),
        retry: Retry::Soon,
    }
}

pub fn stopped(reason: &str) -> Finding {
    Code::ServerError
        .because(phrase!(
            "The server stopped the reply ({reason}).",
            reason = shortened(reason, 100)
        ))
        .fix(phrase!("Ask again in other words."))
}

pub fn reported(endpoint: &Endpoint, message: &str) -> Finding {
    let message = shortened(&endpoint.redact(message), 600);
    Code::ServerError.because(phrase!(
        "The server reported an error: {message}",
        message = message
    ))
}

pub fn endless_calls() -> Finding {
    Code::BadReply
        .because(phrase!("The model kept calling tools without end."))
        .fix(phrase!("Ask again, or choose another model."))
}
