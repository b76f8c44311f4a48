//! What a server's refusal means, and what to do about it.

use super::{Endpoint, providers::Provider};
use crate::{
    finding::Code,
    http::{Failure, Retry},
    json,
    phrase::shortened,
};
use serde_json::Value;

/// Members that are sent for comfort, and dropped when a server objects to them.
const OPTIONAL_MEMBERS: [&str; 1] = ["stream_options"];

/// The message in an error body, wherever this server puts it.
pub fn message_in(body: &Value) -> Option<String> {
    match body {
        Value::String(message) => Some(message.clone()),
        Value::Array(items) => items.iter().find_map(message_in),
        Value::Object(map) => {
            let message = ["error", "message", "detail", "msg"].iter().find_map(|name| message_in(map.get(*name)?))?;
            // OpenRouter keeps the provider's own words here.
            Some(body["metadata"]["raw"].as_str().map_or(message.clone(), |raw| format!("{message}: {raw}")))
        }
        _ => None,
    }
}

pub fn unreachable(endpoint: &Endpoint) -> Failure {
    let advice = Provider::at(&endpoint.base_url).filter(|provider| !provider.needs_key).and_then(Provider::advice);
    let finding = Code::Unreachable
        .because(phrase!("The browser could not reach {origin}.", origin = endpoint.origin().unwrap_or_default()))
        .fix(advice.unwrap_or(phrase!(
            "Check the base URL, that the server is running and that it allows this page (CORS). With some gateways a wrong key looks like this too."
        )));
    Failure { finding, retry: Retry::Soon }
}

/// The failure for a response whose status is not a success.
pub fn refused(endpoint: &Endpoint, status: u16, retry_after_ms: Option<u64>, body: &str) -> Failure {
    let message = json::parse(body).ok().and_then(|body| message_in(&body)).unwrap_or_else(|| body.trim().to_owned());
    let message = shortened(&endpoint.redact(&message), 600);
    let lower = message.to_lowercase();
    let mentions = |words: &[&str]| words.iter().any(|word| lower.contains(word));
    let later = retry_after_ms.map_or(Retry::Soon, Retry::AfterMs);
    let optional = OPTIONAL_MEMBERS.iter().find(|member| body.contains(**member));

    let (code, fix, retry) = match (status, optional) {
        (400 | 422, Some(member)) => (
            Code::ServerError,
            phrase!("This server does not accept “{member}”.", member = member),
            Retry::Without(member.to_string()),
        ),
        _ if matches!(status, 401 | 403) || (status == 400 && mentions(&["api key", "api_key"])) => {
            (Code::AuthFailed, phrase!("Enter a valid API key for this server in Settings."), Retry::No)
        }
        (429, _) => (
            Code::RateLimited,
            match retry_after_ms {
                Some(wait) => {
                    phrase!("The server asks for a wait of {wait|second|seconds}.", wait = wait.div_ceil(1000))
                }
                None => phrase!("Wait a little, or check the account’s quota."),
            },
            later,
        ),
        _ if mentions(&["tool", "function call"])
            && mentions(&["not support", "unsupported", "--enable-auto-tool", "--jinja"]) =>
        {
            (
                Code::ToolsUnsupported,
                phrase!(
                    "Choose a model that can call tools, or switch tool calls on in the server (llama.cpp: --jinja; vLLM: --enable-auto-tool-choice)."
                ),
                Retry::No,
            )
        }
        _ if mentions(&["context length", "context_length", "context size", "context window"]) => {
            (Code::LimitExceeded, phrase!("Start a new conversation, or give the model a larger context."), Retry::No)
        }
        (404 | 405, _) => (
            Code::ServerError,
            phrase!("Check the model’s name and the base URL, which usually ends in /v1."),
            Retry::No,
        ),
        (408 | 500 | 502..=504 | 529, _) => {
            (Code::ServerError, phrase!("The fault is on the server. Try again later."), later)
        }
        _ => (Code::ServerError, phrase!("Check the model and the server in Settings."), Retry::No),
    };
    let said = phrase!("The server answered {status}: {message}", status = status, message = message);
    Failure { finding: code.because(said).fix(fix), retry }
}
