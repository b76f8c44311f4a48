//! One whole exchange with a service, bounded in time and size, and the findings that all services share.

use super::{Request, Response, Secrets, Status, Transport};
use crate::base::{
    clock::{Clock, within},
    finding::{Code, Finding, Result},
    json,
    limits::MEGABYTE,
    phrase::shortened,
};
use futures::StreamExt;
use serde_json::Value;
use std::{borrow::Cow, rc::Rc, time::Duration};

#[derive(Clone)]
pub struct Net {
    pub transport: Rc<dyn Transport>,
    pub clock: Rc<dyn Clock>,
}

/// Why there is no response to read.
#[derive(Debug)]
pub enum FetchError {
    /// The server at this origin is down or does not allow the page. Callers know better what to advise.
    Unreachable(String),
    Other(Finding),
}

impl From<Finding> for FetchError {
    fn from(finding: Finding) -> Self {
        Self::Other(finding)
    }
}

impl From<FetchError> for Finding {
    fn from(error: FetchError) -> Self {
        match error {
            FetchError::Unreachable(origin) => Code::Unreachable
                .because(phrase!("The browser could not reach {origin}.", origin = origin))
                .fix(phrase!("Check the address, that the server is running and that it allows this page (CORS).")),
            FetchError::Other(finding) => finding,
        }
    }
}

/// A response with its whole body.
pub struct Fetched {
    pub origin: String,
    pub status: u16,
    pub content_type: String,
    pub bytes: Vec<u8>,
}

impl Net {
    /// Sends a request and reads the response, whatever its status. `patience` is for all of it.
    pub async fn fetch(
        &self,
        request: Request,
        most_bytes: usize,
        patience: Duration,
    ) -> Result<Fetched, FetchError> {
        let origin = request.check()?;
        let exchange = async {
            let response = self
                .transport
                .send(request)
                .await
                .map_err(|_| FetchError::Unreachable(origin.clone()))?;
            Ok(Fetched::read(&origin, response, most_bytes).await?)
        };
        within(&*self.clock, patience, exchange)
            .await
            .ok_or_else(|| Self::too_slow(&origin, patience))?
    }

    pub fn too_slow(origin: &str, patience: Duration) -> Finding {
        let seconds = patience.as_secs().max(1);
        Code::Unreachable
            .because(phrase!(
                "{origin} did not answer within {seconds|second|seconds}.",
                origin = origin,
                seconds = seconds
            ))
            .fix(phrase!("Check that the server is healthy, and try again."))
    }

    pub fn too_large(most_bytes: usize) -> Finding {
        let limit = most_bytes.div_ceil(MEGABYTE);
        Code::LimitExceeded
            .because(phrase!(
                "The reply is larger than the limit of {limit} MB.",
                limit = limit
            ))
            .fix(phrase!("Ask for less."))
    }

    pub fn broke_off() -> Finding {
        Code::BadReply
            .because(phrase!("The connection broke off before the reply was complete."))
            .fix(phrase!("Ask again. If it keeps happening, look at the server’s log and at any proxy before it."))
    }
}

impl Fetched {
    pub async fn read(origin: &str, mut response: Response, most_bytes: usize) -> Result<Self> {
        let mut bytes = Vec::new();
        while let Some(more) = response.body.next().await {
            bytes.extend(more.map_err(|_| Net::broke_off())?);
            if bytes.len() > most_bytes {
                return Err(Net::too_large(most_bytes));
            }
        }
        let content_type = response
            .header("content-type")
            .unwrap_or_default()
            .to_owned();
        Ok(Self {
            origin: origin.to_owned(),
            status: response.status,
            content_type,
            bytes,
        })
    }

    pub fn is_success(&self) -> bool {
        Status::of(self.status) == Status::Success
    }

    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(
            self.bytes
                .strip_prefix(b"\xEF\xBB\xBF")
                .unwrap_or(&self.bytes),
        )
    }

    /// The text in the encoding that the response declares.
    pub(crate) fn declared_text(&self) -> Cow<'_, str> {
        let declared = self.content_type.to_ascii_lowercase();
        let label = declared
            .split_once("charset=")
            .and_then(|(_, rest)| rest.split(';').next());
        let decoded = label.and_then(|label| decode(label.trim_matches(['"', ' ']), &self.bytes));
        decoded.map_or_else(|| self.text(), Cow::Owned)
    }

    /// `Null` if the body is not JSON.
    pub fn json(&self) -> Value {
        json::parse(&self.text()).unwrap_or_default()
    }

    /// The server's own words for what went wrong.
    pub fn message(&self, secrets: &Secrets) -> String {
        let message = message_in(&self.json()).unwrap_or_else(|| words_of_page(&self.text()));
        shortened(&secrets.hide(&message), 600)
    }

    /// The finding for a status that is not a success.
    pub fn refusal(&self, secrets: &Secrets) -> Finding {
        if (300..400).contains(&self.status) {
            return Code::ServerError
                .because(phrase!(
                    "{origin} redirects the request, and Limpid does not follow it there.",
                    origin = self.origin
                ))
                .fix(phrase!("Enter the address that it redirects to."));
        }
        let status = Status::of(self.status);
        let fix = match status {
            Status::Unauthorized => {
                phrase!("Enter a valid key for {origin}.", origin = self.origin)
            }
            Status::OutOfQuota | Status::RateLimited => {
                phrase!("Wait a little, or check the account’s quota.")
            }
            Status::NotFound => phrase!("Check the address."),
            Status::Unavailable | Status::ServerFault => {
                phrase!("The fault is on the server. Try again later.")
            }
            _ => phrase!("Check the address and what was sent to it."),
        };
        let message = self.message(secrets);
        status
            .code()
            .because(phrase!(
                "The server answered {status}: {message}",
                status = self.status,
                message = message
            ))
            .fix(fix)
    }

    /// The finding for a success whose body is not what the service returns.
    pub fn unexpected(&self, secrets: &Secrets) -> Finding {
        let start = shortened(secrets.hide(&self.text()).trim(), 120);
        Code::BadReply
            .because(phrase!(
                "The server’s reply is not what was asked for. It begins: {start}",
                start = start
            ))
            .fix(phrase!("Check the address."))
    }
}

/// A proxy answers with a page of HTML, whose title says it all.
pub(crate) fn words_of_page(body: &str) -> String {
    let body = body.trim();
    if !body.starts_with('<') {
        return body.to_owned();
    }
    let title = body
        .split_once("<title>")
        .and_then(|(_, rest)| rest.split_once("</title>"));
    let texts = title
        .map_or(body, |(title, _)| title)
        .split('<')
        .map(|part| part.split_once('>').map_or(part, |(_, text)| text));
    texts
        .flat_map(str::split_whitespace)
        .collect::<Vec<_>>()
        .join(" ")
}

/// The message in an error body, wherever this server puts it.
pub fn message_in(body: &Value) -> Option<String> {
    words_in(body, &MESSAGE_MEMBERS[..4])
}

/// The last three count only inside one of the others, since alone they need not mean an error.
const MESSAGE_MEMBERS: [&str; 7] = [
    "error",
    "message",
    "detail",
    "msg",
    "root_cause",
    "reason",
    "info",
];

fn words_in(body: &Value, members: &[&str]) -> Option<String> {
    match body {
        Value::String(message) => Some(message.clone()),
        Value::Array(items) => items.iter().find_map(|item| words_in(item, members)),
        Value::Object(map) => {
            let message = members
                .iter()
                .find_map(|name| words_in(map.get(*name)?, &MESSAGE_MEMBERS))?;
            // OpenRouter keeps the provider's own words here.
            Some(
                body["metadata"]["raw"]
                    .as_str()
                    .map_or(message.clone(), |raw| format!("{message}: {raw}")),
            )
        }
        _ => None,
    }
}

fn decode(label: &str, bytes: &[u8]) -> Option<String> {
    cfg_select! {
        target_arch = "wasm32" => web_sys::TextDecoder::new_with_label(label).ok()?.decode_with_u8_array(bytes).ok(),
        feature = "convert" => Some(encoding_rs::Encoding::for_label(label.as_bytes())?.decode(bytes).0.into_owned()),
        _ => (label == "utf-8").then(|| String::from_utf8_lossy(bytes).into_owned()),
    }
}
