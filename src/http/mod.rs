//! HTTP as the engine sees it: an injected transport, and what to do when a request fails.

mod address;
pub(crate) mod credentials;
pub mod encode;
mod keys;
mod net;
mod request;
mod secrets;
pub mod sse;
mod status;
mod url;

#[doc(hidden)]
pub use crate::compat::http::*;
pub use address::AddressSpace;
pub use keys::{KeyName, KeyStore};
pub(crate) use net::words_of_page;
pub use net::{FetchError, Fetched, Net, message_in};
pub use request::{Method, Request, check_header, check_key, read_headers, write_headers};
pub use secrets::Secrets;
pub use status::Status;
pub use url::{Url, origin_of};

use crate::base::finding::Finding;
use futures::{future::LocalBoxFuture, stream::LocalBoxStream};
use serde::{Deserialize, Serialize};

/// Including the first.
const MOST_ATTEMPTS: usize = 3;
/// A server that asks for a longer wait than this is reported instead.
const LONGEST_WAIT_MS: u64 = 60_000;

pub trait Transport {
    /// Dropping the future, or the response's body, cancels the request.
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, NetworkError>>;
}

/// A page is never told why a request failed: a server that is down and one without CORS look the same.
pub struct NetworkError;

pub struct Response {
    pub status: u16,
    /// With names in lower case.
    pub headers: Vec<(String, String)>,
    pub body: LocalBoxStream<'static, Result<Vec<u8>, NetworkError>>,
}

impl Response {
    /// A response whose body is already there.
    pub fn whole(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        let headers = vec![("content-type".into(), content_type.into())];
        Self {
            status,
            headers,
            body: Box::pin(futures::stream::iter([Ok(body.into())])),
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, value)| value.trim())
    }

    /// The wait that the server asks for, in milliseconds from `now`.
    pub fn retry_after(&self, now: u64) -> Option<u64> {
        let value = self.header("retry-after")?;
        if let Ok(seconds) = value.parse::<f64>() {
            return Some((seconds * 1000.0) as u64);
        }
        let date = httpdate::parse_http_date(value)
            .ok()?
            .duration_since(std::time::UNIX_EPOCH)
            .ok()?;
        Some((date.as_millis() as u64).saturating_sub(now))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub finding: Finding,
    pub retry: Retry,
}

/// Whether asking again could help.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Retry {
    No,
    Soon,
    AfterMs(u64),
    /// The server refuses this optional member of the request.
    Without(String),
    /// The server wants this member, which others refuse.
    With(String),
    /// The server refuses the schema of the tool with this name.
    WithoutTool(String),
    /// No tools reach the model, so only a request without any can help.
    WithoutTools,
    /// The prompt is too long.
    Smaller {
        /// The size of the context, if the server said it.
        context: Option<usize>,
        /// The most that the next request should hold, in estimated tokens.
        budget: Option<usize>,
    },
}

impl Retry {
    /// Whether the next request would be another one.
    pub fn changes_request(&self) -> bool {
        !matches!(self, Self::No | Self::Soon | Self::AfterMs(_))
    }
}

impl From<Finding> for Failure {
    fn from(finding: Finding) -> Self {
        Self {
            finding,
            retry: Retry::No,
        }
    }
}

impl Failure {
    /// How long to wait before trying again after this many failures in a row, or `None` to give up.
    pub fn wait_ms(&self, failures: usize) -> Option<u64> {
        match self.retry {
            _ if failures >= MOST_ATTEMPTS => None,
            Retry::No | Retry::WithoutTools | Retry::Smaller { budget: None, .. } => None,
            Retry::Soon => Some(250 << failures),
            Retry::AfterMs(wait) => (wait <= LONGEST_WAIT_MS).then_some(wait),
            Retry::Without(_) | Retry::With(_) | Retry::WithoutTool(_) | Retry::Smaller { .. } => {
                Some(0)
            }
        }
    }
}
