//! What a server's refusal means, and what to do about it.

mod members;
mod overflow;

pub use members::{
    EMPTY_REASONING, MAX_COMPLETION_TOKENS, NO_REASONING, OUTPUT_TEXT, RESPONSE_FORMAT,
};
pub use overflow::larger_context;

use super::{Api, Endpoint, providers::Provider};
use crate::{
    base::{
        finding::Code,
        json,
        phrase::{Phrase, shortened},
    },
    http::{Failure, Retry, Status, message_in, words_of_page},
};
use serde_json::Value;

const LONGEST_MESSAGE: usize = 600;

struct Refusal<'a> {
    endpoint: &'a Endpoint,
    /// `Null` if it is not at hand.
    sent: &'a Value,
    status: u16,
    retry_after_ms: Option<u64>,
    /// How the finding tells of it.
    said: Phrase,
    /// The server's message, in lower case.
    message: String,
    /// The whole body in lower case, with its codes. It may repeat the request.
    body: String,
    /// The body's `error`, or else the body.
    error: Value,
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
    let parsed: Value = json::parse(body).unwrap_or_default();
    let message = message_in(&parsed).unwrap_or_else(|| words_of_page(body));
    let message = shortened(&endpoint.redact(&message), LONGEST_MESSAGE);
    let refusal = Refusal {
        endpoint,
        sent,
        status,
        retry_after_ms,
        message: message.to_lowercase(),
        said: phrase!(
            "The server answered {status}: {message}",
            status = status,
            message = message
        ),
        body: body.to_lowercase(),
        error: error_of(&parsed).clone(),
    };
    refusal.failure()
}

/// The failure for an error inside a response that began as a success.
pub fn reported(endpoint: &Endpoint, report: &Value) -> Failure {
    let error = error_of(report);
    let message = message_in(report)
        .or_else(|| message_in(error))
        .unwrap_or_else(|| error.to_string());
    let message = shortened(&endpoint.redact(&message), LONGEST_MESSAGE);
    let refusal = Refusal {
        endpoint,
        sent: &Value::Null,
        status: status_of(error),
        retry_after_ms: None,
        message: message.to_lowercase(),
        said: phrase!("The server reported an error: {message}", message = message),
        body: error.to_string().to_lowercase(),
        error: error.clone(),
    };
    refusal.failure()
}

/// Gemini puts its body in a list.
fn error_of(body: &Value) -> &Value {
    let body = body.get(0).unwrap_or(body);
    body.get("error")
        .filter(|error| !error.is_null())
        .unwrap_or(body)
}

/// The status that an error inside a stream would have had before the stream began.
fn status_of(error: &Value) -> u16 {
    let numbers = ["code", "status_code", "status"].map(|member| error[member].as_u64());
    if let Some(status) = numbers
        .into_iter()
        .flatten()
        .find(|status| (400..600).contains(status))
    {
        return status as u16;
    }
    let names = [
        &error["code"],
        &error["type"],
        &error["metadata"]["error_type"],
    ];
    let is_named = |words: &[&str]| {
        let mut names = names.iter().filter_map(|name| name.as_str());
        names.any(|name| words.iter().any(|word| name.contains(word)))
    };
    if is_named(&["rate_limit"]) {
        429
    } else if is_named(&[
        "server_error",
        "overloaded",
        "api_error",
        "timeout",
        "unavailable",
    ]) {
        503
    } else {
        400
    }
}

impl Refusal<'_> {
    /// The first rule that knows these words decides.
    fn failure(&self) -> Failure {
        let rules = [
            Self::overflow,
            Self::out_of_credit,
            Self::malformed_call,
            Self::one_tool,
            Self::member,
            Self::filtered,
            Self::key,
            Self::rate_limit,
            Self::tools,
            Self::unexplained_with_schema,
        ];
        rules
            .iter()
            .find_map(|rule| rule(self))
            .unwrap_or_else(|| self.other())
    }

    fn meaning(&self) -> Status {
        Status::of(self.status)
    }

    fn mentions(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.message.contains(word))
    }

    fn has_code(&self, codes: &[&str]) -> bool {
        let own = [
            &self.error["code"],
            &self.error["type"],
            &self.error["metadata"]["error_type"],
        ];
        own.iter().any(|own| codes.contains(&&*json::plain(own)))
    }

    fn means(&self, code: Code, fix: Phrase, retry: Retry) -> Failure {
        Failure {
            finding: code.because(self.said.clone()).fix(fix),
            retry,
        }
    }

    /// Zhipu and OpenAI say this with a 429, though no wait will mend it.
    fn out_of_credit(&self) -> Option<Failure> {
        let is_empty = self.meaning() == Status::OutOfQuota
            || self.has_code(&["insufficient_quota", "1113", "exceeded_current_quota_error"])
            || self.mentions(&["insufficient balance", "credit balance", "余额不足"]);
        let fix = phrase!("The account is out of credit. Add some, or choose another model.");
        is_empty.then(|| self.means(Code::RateLimited, fix, Retry::No))
    }

    /// Groq parses the model's call itself, and the next try is often well formed.
    fn malformed_call(&self) -> Option<Failure> {
        let fix = phrase!("Choose a model that is better at calling tools.");
        self.has_code(&["tool_use_failed"])
            .then(|| self.means(Code::BadReply, fix, Retry::Soon))
    }

    fn filtered(&self) -> Option<Failure> {
        let is_filtered = self.has_code(&[
            "content_filter",
            "data_inspection_failed",
            "content_policy_violation",
            "1301",
        ]) || self.mentions(&[
            "moderation",
            "guardrail",
            "content management policy",
            "was flagged",
        ]);
        let fix = phrase!(
            "The provider’s content filter blocked the question or a passage. Ask in other words, or choose another model."
        );
        is_filtered.then(|| self.means(Code::ServerError, fix, Retry::No))
    }

    fn key(&self) -> Option<Failure> {
        let has_no_key = self.endpoint.key().is_none() && self.endpoint.headers.is_empty();
        let fix = match self.status {
            403 if self.mentions(&["region", "country", "territory", "location"]) => {
                phrase!(
                    "The provider does not serve this region, and no key will change that. Choose another provider, or a model on this computer."
                )
            }
            401 | 403 if has_no_key => {
                phrase!(
                    "No key was sent: one that is not kept on the device is forgotten when its tab closes. Enter it in Settings."
                )
            }
            403 => {
                phrase!("Enter a valid API key in Settings, and check that it may use this model.")
            }
            401 => phrase!("Enter a valid API key for this server in Settings."),
            400 if self.mentions(&["api key", "api_key"]) => {
                phrase!("Enter a valid API key for this server in Settings.")
            }
            _ => return None,
        };
        Some(self.means(Code::AuthFailed, fix, Retry::No))
    }

    fn rate_limit(&self) -> Option<Failure> {
        if self.meaning() != Status::RateLimited {
            return None;
        }
        let wait = self.retry_after_ms.or_else(|| wait_in(&self.body));
        let fix = match wait {
            Some(wait) => phrase!(
                "The server asks for a wait of {wait|second|seconds}.",
                wait = wait.div_ceil(1000)
            ),
            None => phrase!("Wait a little, or check the account’s quota."),
        };
        Some(self.means(
            Code::RateLimited,
            fix,
            wait.map_or(Retry::Soon, Retry::AfterMs),
        ))
    }

    fn tools(&self) -> Option<Failure> {
        let cannot = [
            "not support",
            "unsupported",
            "no endpoints",
            "--enable-auto-tool",
            "--jinja",
        ];
        if !self.mentions(&["tool", "function call"]) || !self.mentions(&cannot) {
            return None;
        }
        Some(self.means(
            Code::ToolsUnsupported,
            switch_tools_on(),
            Retry::WithoutTools,
        ))
    }

    fn other(&self) -> Failure {
        let may_lack_route = self.endpoint.api == Api::Responses
            && !self.sent["input"].is_null()
            && !self.mentions(&["model"]);
        let fix = match self.meaning() {
            Status::NotFound | Status::WrongMethod if may_lack_route => phrase!(
                "This server may lack the Responses API. Choose chat completions in Settings, or check the base URL."
            ),
            Status::NotFound | Status::WrongMethod => {
                phrase!("Check the model’s name and the base URL, which usually ends in /v1.")
            }
            Status::Unavailable => phrase!("The fault is on the server. Try again later."),
            _ => phrase!("Check the model and the server in Settings."),
        };
        let retry = if self.meaning().is_transient() {
            self.retry_after_ms.map_or(Retry::Soon, Retry::AfterMs)
        } else {
            Retry::No
        };
        // Even for a 404: what is missing is a model or a route, and nothing of the user's.
        self.means(Code::ServerError, fix, retry)
    }
}

pub fn switch_tools_on() -> Phrase {
    phrase!(
        "Choose a model that can call tools, or switch tool calls on in the server (llama.cpp: --jinja; vLLM: --enable-auto-tool-choice)."
    )
}

/// The wait in words such as "try again in 1m7.5s", in milliseconds. A page can seldom read `Retry-After`.
fn wait_in(body: &str) -> Option<u64> {
    let cues = [
        "try again in",
        "retry in",
        "retry after",
        "try again after",
        "retrydelay",
    ];
    let mut rest = cues.iter().find_map(|cue| Some(body.split_once(cue)?.1))?;
    let mut total = None;
    loop {
        rest = rest.trim_start_matches([' ', '"', ':']);
        let unit = rest.trim_start_matches(|next: char| next.is_ascii_digit() || next == '.');
        let Ok(number) = rest[..rest.len() - unit.len()].parse::<f64>() else {
            return total.map(|total: f64| total.ceil() as u64);
        };
        let unit = unit.trim_start();
        let units = [
            ("ms", 1.0),
            ("milli", 1.0),
            ("s", 1e3),
            ("m", 6e4),
            ("h", 3.6e6),
        ];
        let (_, milliseconds) = units.iter().find(|(name, _)| unit.starts_with(name))?;
        *total.get_or_insert(0.0) += number * milliseconds;
        rest = unit.trim_start_matches(char::is_alphabetic);
    }
}
