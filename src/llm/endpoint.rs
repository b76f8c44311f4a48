//! The address, model and key of an OpenAI-compatible server.

use super::{capabilities::SMALLEST_CONTEXT, providers::Provider};
use crate::{
    base::finding::{Code, Result},
    http::{Method, Request, Secrets, Url, check_header, check_key, credentials, origin_of},
};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, time::Duration};

pub(super) const DEFAULT_TIMEOUT_SECONDS: f64 = 90.0;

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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_output_tokens: Option<u32>,
    /// This and the next are the user's word against what was learned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<bool>,
    /// Sent with every request. They may hold keys, and are kept as keys are.
    #[serde(skip_serializing)]
    pub headers: BTreeMap<String, String>,
    /// What an embedding model wants before each query, and before each passage.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub query_prefix: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub passage_prefix: String,
    /// Of an embedding model. Nothing that a server says tells this.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub english_only: bool,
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

    /// Refuses settings that no server would take.
    pub fn check_options(&self) -> Result<()> {
        for (name, value) in &self.headers {
            check_header(name, value)?;
        }
        let problem = if self
            .temperature
            .is_some_and(|temperature| !(0.0..=2.0).contains(&temperature))
        {
            phrase!("The temperature must be a number from 0 to 2.")
        } else if self.max_output_tokens == Some(0) {
            phrase!("The limit on output must be a whole number above 0.")
        } else if self
            .context_tokens
            .is_some_and(|tokens| (tokens as usize) < SMALLEST_CONTEXT)
        {
            phrase!(
                "The context must be a whole number of {least} tokens or more.",
                least = SMALLEST_CONTEXT
            )
        } else {
            return Ok(());
        };
        Err(Code::InvalidInput
            .because(problem)
            .fix(phrase!("Correct it, or leave it empty.")))
    }

    /// Whether it is the same model in the same format, whatever the other settings.
    pub fn is_same_model(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }

    /// What is learned of a model is filed under this.
    pub fn identity(&self) -> String {
        let route = match self.api {
            Api::Chat => "chat",
            Api::Responses => "responses",
        };
        format!(
            "{} {}",
            self.without_secrets().url(route),
            self.model.trim()
        )
    }

    /// Whether a name in one of the server's lists stands for this model.
    pub(super) fn is_model_named(&self, name: &str) -> bool {
        [
            name,
            name.trim_start_matches("models/"),
            name.trim_end_matches(":latest"),
        ]
        .contains(&self.model.trim())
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
            headers: BTreeMap::new(),
            ..self.clone()
        }
    }

    /// The URL of a route. People often paste a whole route as the base, so a known one is taken off first.
    pub fn url(&self, route: &str) -> String {
        self.url_without("", route)
    }

    /// The URL of one of a server's own routes, such as llama.cpp's `props`.
    pub(super) fn url_beside_v1(&self, route: &str) -> String {
        self.url_without("/v1", route)
    }

    fn url_without(&self, ending: &str, route: &str) -> String {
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
        let base = base.strip_suffix(ending).unwrap_or(base);
        format!("{origin}{base}/{route}{query}")
    }

    /// A request with no header that the server's CORS preflight might refuse, apart from the user's own.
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
        let mut request = Request {
            headers,
            body,
            follow_redirects: self.headers.is_empty(),
            ..Request::new(method, self.url(route))
        };
        for (name, value) in Provider::at(&self.base_url).map_or(&[][..], Provider::headers) {
            request = request.header(name, value);
        }
        for (name, value) in &self.headers {
            check_header(name, value)?;
            request = request.header(name, value);
        }
        Ok(request)
    }

    pub(crate) fn secrets(&self) -> Secrets {
        let query = self.base_url.split_once('?').unwrap_or_default().1;
        Secrets::new(
            self.key()
                .into_iter()
                .chain(credentials::keys_in(query))
                .chain(self.headers.values().map(String::as_str)),
        )
    }

    /// A server's words with the key taken out, since some repeat it in their errors.
    pub fn redact(&self, text: &str) -> String {
        self.secrets().hide(text)
    }
}
