//! What a server's refusal means, and what to do about it.

use super::{Api, Endpoint, providers::Provider};
use crate::{
    base::{finding::Code, json, phrase::shortened},
    http::{Failure, Retry, Status, message_in},
};
use serde_json::Value;

const RESPONSE_FORMAT: &str = "response_format";

/// Members that are dropped when a server objects to them, and the words in which servers do.
const OPTIONAL_MEMBERS: [(&str, &[&str]); 3] = [
    ("stream_options", &["stream_options", "include_usage"]),
    (
        "include",
        &["encrypted", "'include", "\"include", "`include"],
    ),
    (
        RESPONSE_FORMAT,
        &[
            "response_format",
            "response format",
            "responseformat",
            "response_schema",
            "text.format",
            "json_schema",
            "json schema",
            "json mode",
            "structured output",
            "mime type",
            "grammar",
            "guided",
        ],
    ),
];

/// The Responses format has the schema under another name.
fn holds(sent: &Value, member: &str) -> bool {
    !sent[member].is_null() || (member == RESPONSE_FORMAT && sent["text"].is_object())
}

/// The optional member of the request that these words object to.
fn objection(sent: &Value, words: &str) -> Option<&'static str> {
    let is_named = |names: &[&str]| names.iter().any(|name| words.contains(name));
    OPTIONAL_MEMBERS
        .iter()
        .find(|(member, names)| holds(sent, member) && is_named(names))
        .map(|(member, _)| *member)
}

pub fn unreachable(endpoint: &Endpoint) -> Failure {
    let advice = Provider::at(&endpoint.base_url)
        .filter(|provider| !provider.needs_key)
        .and_then(Provider::advice);
    let finding = Code::Unreachable
        .because(phrase!("The browser could not reach {origin}.", origin = endpoint.origin().unwrap_or_default()))
        .fix(advice.unwrap_or(phrase!(
            "Check the base URL, that the server is running and that it allows this page (CORS). With some gateways a wrong key looks like this too."
        )));
    Failure {
        finding,
        retry: Retry::Soon,
    }
}

/// The failure for a response whose status is not a success.
pub fn refused(
    endpoint: &Endpoint,
    sent: &Value,
    status: u16,
    retry_after_ms: Option<u64>,
    body: &str,
) -> Failure {
    let message = json::parse(body)
        .ok()
        .and_then(|body| message_in(&body))
        .unwrap_or_else(|| body.trim().to_owned());
    let message = shortened(&endpoint.redact(&message), 600);
    let lower = message.to_lowercase();
    let mentions = |words: &[&str]| words.iter().any(|word| lower.contains(word));
    let meaning = Status::of(status);
    // The body may repeat the whole request, so the message comes first. llama.cpp refuses some requests with a 500.
    let objected_to = match meaning {
        Status::BadRequest => {
            objection(sent, &lower).or_else(|| objection(sent, &body.to_lowercase()))
        }
        _ if matches!(status, 500 | 501) => objection(sent, &lower),
        _ => None,
    };
    let said = phrase!(
        "The server answered {status}: {message}",
        status = status,
        message = message
    );
    let failure = |code: Code, fix, retry| Failure {
        finding: code.because(said.clone()).fix(fix),
        retry,
    };
    let retry = if meaning.is_transient() {
        retry_after_ms.map_or(Retry::Soon, Retry::AfterMs)
    } else {
        Retry::No
    };

    if let Some(member) = objected_to {
        let fix = phrase!("This server does not accept “{member}”.", member = member);
        return failure(Code::ServerError, fix, Retry::Without(member.to_owned()));
    }
    if meaning == Status::Unauthorized || (status == 400 && mentions(&["api key", "api_key"])) {
        return failure(
            Code::AuthFailed,
            phrase!("Enter a valid API key for this server in Settings."),
            Retry::No,
        );
    }
    if meaning.code() == Code::RateLimited {
        let fix = match retry_after_ms {
            Some(wait) => phrase!(
                "The server asks for a wait of {wait|second|seconds}.",
                wait = wait.div_ceil(1000)
            ),
            None => phrase!("Wait a little, or check the account’s quota."),
        };
        return failure(Code::RateLimited, fix, retry);
    }
    if mentions(&["tool", "function call"])
        && mentions(&[
            "not support",
            "unsupported",
            "--enable-auto-tool",
            "--jinja",
        ])
    {
        let fix = phrase!(
            "Choose a model that can call tools, or switch tool calls on in the server (llama.cpp: --jinja; vLLM: --enable-auto-tool-choice)."
        );
        return failure(Code::ToolsUnsupported, fix, Retry::No);
    }
    if mentions(&[
        "context length",
        "context_length",
        "context size",
        "context window",
    ]) {
        let fix = phrase!("Start a new conversation, or give the model a larger context.");
        return failure(Code::LimitExceeded, fix, Retry::No);
    }
    if meaning == Status::BadRequest && holds(sent, RESPONSE_FORMAT) {
        let fix = phrase!(
            "This server may not accept “{member}”.",
            member = RESPONSE_FORMAT
        );
        return failure(
            Code::ServerError,
            fix,
            Retry::Without(RESPONSE_FORMAT.into()),
        );
    }
    let may_lack_route =
        endpoint.api == Api::Responses && !sent["input"].is_null() && !mentions(&["model"]);
    let fix = match meaning {
        Status::NotFound | Status::WrongMethod if may_lack_route => phrase!(
            "This server may lack the Responses API. Choose chat completions in Settings, or check the base URL."
        ),
        Status::NotFound | Status::WrongMethod => {
            phrase!("Check the model’s name and the base URL, which usually ends in /v1.")
        }
        Status::Unavailable => phrase!("The fault is on the server. Try again later."),
        _ => phrase!("Check the model and the server in Settings."),
    };
    // Even for a 404: what is missing is a model or a route, and nothing of the user's.
    failure(Code::ServerError, fix, retry)
}
