//! The address, model and key of an OpenAI-compatible server.

use crate::{
    base::finding::{Code, Result},
    http::{Method, Request, Secrets, Url, check_key, origin_of},
};
use serde::{Deserialize, Serialize};
use std::time::Duration;

const DEFAULT_TIMEOUT_SECONDS: f64 = 90.0;

/// The wire format that a server is spoken to in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Api {
    #[default]
    Chat,
    Responses,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Endpoint {
    pub base_url: String,
    pub model: String,
    pub api: Api,
    /// Read but never written, so it cannot reach a log, a pack or the database.
    #[serde(skip_serializing)]
    pub api_key: Option<String>,
    /// How long the server may stay silent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_seconds: Option<f64>,
}

impl std::fmt::Debug for Endpoint {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} at {}", self.model, self.base_url)
    }
}

impl Endpoint {
    pub fn origin(&self) -> Result<String> {
        origin_of(&self.base_url).ok_or_else(|| {
            Code::ConfigMissing
                .because(phrase!(
                    "The server’s base URL is missing or is not a plain http or https address."
                ))
                .fix(phrase!(
                    "Enter it in Settings, for example http://localhost:11434/v1."
                ))
        })
    }

    pub fn require_model(&self) -> Result<()> {
        if self.model.trim().is_empty() {
            return Err(Code::ConfigMissing
                .because(phrase!("No model is chosen."))
                .fix(phrase!("Choose a model in Settings.")));
        }
        Ok(())
    }

    pub fn key(&self) -> Option<&str> {
        self.api_key
            .as_deref()
            .map(str::trim)
            .filter(|key| !key.is_empty())
    }

    pub fn timeout(&self) -> Duration {
        let seconds = self
            .timeout_seconds
            .filter(|&seconds| seconds > 0.0)
            .unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        Duration::from_millis((seconds.min(86_400.0) * 1000.0) as u64)
    }

    /// A copy that is safe to show and to share: some gateways take their key in the query string.
    pub fn without_secrets(&self) -> Self {
        let base_url = self
            .base_url
            .split('?')
            .next()
            .filter(|url| origin_of(url).is_some())
            .unwrap_or_default();
        Self {
            base_url: base_url.trim().to_owned(),
            api_key: None,
            ..self.clone()
        }
    }

    /// The URL of a route. People often paste a whole route as the base, so a known one is taken off first.
    pub fn url(&self, route: &str) -> String {
        let Some(Url {
            origin,
            path,
            query,
            ..
        }) = Url::parse(&self.base_url)
        else {
            return format!("/{route}");
        };
        let path = path.trim_end_matches('/');
        let routes = [
            "/chat/completions",
            "/responses",
            "/embeddings",
            "/rerank",
            "/models",
        ];
        let base = routes
            .iter()
            .find_map(|known| path.strip_suffix(known))
            .unwrap_or(path);
        format!("{origin}{base}/{route}{query}")
    }

    /// A request with only the headers that every provider's CORS preflight allows.
    pub fn request(&self, route: &str, body: Option<String>) -> Result<Request> {
        self.origin()?;
        let mut headers = Vec::new();
        if body.is_some() {
            headers.push(("Content-Type".into(), "application/json".into()));
        }
        if let Some(key) = self.key() {
            check_key(key)?;
            headers.push(("Authorization".into(), format!("Bearer {key}")));
        }
        let method = if body.is_some() {
            Method::Post
        } else {
            Method::Get
        };
        Ok(Request {
            headers,
            body,
            ..Request::new(method, self.url(route))
        })
    }

    pub(crate) fn secrets(&self) -> Secrets {
        Secrets::new(self.key())
    }

    /// A server's words with the key taken out, since some repeat it in their errors.
    pub fn redact(&self, text: &str) -> String {
        self.secrets().hide(text)
    }
}
