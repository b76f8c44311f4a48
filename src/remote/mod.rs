//! Search indexes on a server, for collections that outgrow a browser, with the same results and causes as our own.
//!
//! Each service's file knows its requests and replies. Ranking, diagnosis and batching are here, once.

mod azure;
mod diagnose;
mod elastic;
mod knowledge;
mod milvus;
mod push;
mod record;
mod search;

pub use diagnose::Probe;
pub use push::Rejected;

use crate::{
    base::{
        finding::{Code, Finding, Result},
        limits::REPLY_BYTES,
        phrase::Phrase,
    },
    http::{FetchError, Fetched, Method, Net, Request, Secrets, Status, check_key, encode},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{cell::RefCell, time::Duration};

const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RemoteIndex {
    pub kind: Kind,
    pub url: String,
    /// The index, or in Milvus the collection, which may be `database/collection`.
    pub index: String,
    /// A key, a token or `user:password`. Read but never written.
    #[serde(skip_serializing)]
    pub api_key: Option<String>,
    pub fields: Fields,
    /// The index's JSON as pasted from the Azure portal, since a query key cannot read it. Only the parts that the
    /// probes need are written, because it can hold the keys of other services.
    #[serde(
        skip_serializing_if = "Option::is_none",
        serialize_with = "azure::write_definition"
    )]
    pub azure_definition: Option<Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Opensearch,
    Elasticsearch,
    Azure,
    Milvus,
}

impl Kind {
    pub const ALL: [Self; 4] = [
        Self::Opensearch,
        Self::Elasticsearch,
        Self::Azure,
        Self::Milvus,
    ];

    pub fn name(self) -> &'static str {
        ["OpenSearch", "Elasticsearch", "Azure AI Search", "Milvus"][self as usize]
    }
}

/// The index's name for each thing that Limpid needs. A blank title, vector or URL means that there is none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fields {
    pub key: String,
    pub title: String,
    pub text: String,
    pub vector: Option<String>,
    pub url: Option<String>,
}

impl Default for Fields {
    fn default() -> Self {
        Self {
            key: "id".into(),
            title: "title".into(),
            text: "text".into(),
            vector: None,
            url: None,
        }
    }
}

impl Fields {
    /// The title, if there is one, and the text.
    fn searched(&self) -> Vec<&str> {
        [self.title.as_str(), &self.text]
            .into_iter()
            .filter(|name| !name.is_empty())
            .collect()
    }

    /// The vector field that a push makes.
    fn pushed_vector(&self) -> &str {
        self.vector.as_deref().unwrap_or("vector")
    }
}

/// A record as the service returned it, and its score there.
struct Scored {
    record: Value,
    score: f32,
}

pub struct Remote {
    index: RemoteIndex,
    net: Net,
    secrets: Secrets,
    /// What the last probe learned, so that a healthy search costs no extra request.
    shape: RefCell<Option<diagnose::Shape>>,
}

impl Remote {
    /// Checks the settings, and sends nothing.
    pub fn new(mut index: RemoteIndex, net: Net) -> Result<Self> {
        let RemoteIndex {
            url,
            index: name,
            api_key,
            fields,
            azure_definition,
            ..
        } = &mut index;
        *url = url
            .split(['?', '#'])
            .next()
            .unwrap_or_default()
            .trim()
            .trim_end_matches('/')
            .to_owned();
        for text in [
            &mut *name,
            &mut fields.key,
            &mut fields.title,
            &mut fields.text,
        ] {
            *text = text.trim().to_owned();
        }
        for text in [&mut *api_key, &mut fields.vector, &mut fields.url] {
            *text = text
                .as_deref()
                .map(str::trim)
                .filter(|text| !text.is_empty())
                .map(str::to_owned);
        }
        Request::get(url.as_str())
            .check()
            .map_err(|wrong| Finding {
                code: Code::ConfigMissing,
                ..wrong
            })?;
        if name.trim_matches('.').is_empty() || fields.key.is_empty() || fields.text.is_empty() {
            return Err(Code::ConfigMissing
                .because(phrase!(
                    "A remote index needs its name, and the names of its key and text fields."
                ))
                .fix(phrase!("Enter them in Settings.")));
        }
        api_key.as_deref().map(check_key).transpose()?;
        *azure_definition = azure::read_definition(azure_definition.as_ref())?;
        let password = api_key
            .as_deref()
            .and_then(|key| Some(key.split_once(':')?.1));
        let secrets = Secrets::new(api_key.as_deref().into_iter().chain(password));
        Ok(Self {
            index,
            net,
            secrets,
            shape: RefCell::default(),
        })
    }

    pub fn index(&self) -> &RemoteIndex {
        &self.index
    }

    fn request(&self, method: Method, path: &str) -> Request {
        let request = Request::new(method, format!("{}/{path}", self.index.url));
        let Some(key) = &self.index.api_key else {
            return request;
        };
        let authorization = match self.index.kind {
            Kind::Azure => {
                return Request {
                    follow_redirects: false,
                    ..request.header("api-key", key)
                };
            }
            Kind::Opensearch | Kind::Elasticsearch if key.contains(':') => {
                format!("Basic {}", encode::base64(key))
            }
            Kind::Elasticsearch => format!("ApiKey {key}"),
            Kind::Opensearch | Kind::Milvus => format!("Bearer {key}"),
        };
        request.header("Authorization", &authorization)
    }

    /// The response, whatever its status.
    async fn send(&self, request: Request) -> Result<Fetched> {
        self.net
            .fetch(request, REPLY_BYTES, PATIENCE)
            .await
            .map_err(|error| match error {
                FetchError::Unreachable(_) => Finding::from(error).fix(self.cors_advice()),
                FetchError::Other(finding) => finding,
            })
    }

    /// The JSON of a success.
    fn accepted(&self, fetched: &Fetched) -> Result<Value> {
        match (Status::of(fetched.status), fetched.json()) {
            (Status::Success, body) if body.is_object() => Ok(body),
            (Status::Success, _) => Err(fetched.unexpected(&self.secrets)),
            (Status::Unauthorized, _) => Err(fetched.refusal(&self.secrets).fix(self.key_advice())),
            (Status::NotFound, _) => Err(fetched.refusal(&self.secrets).fix(self.name_advice())),
            _ => Err(fetched.refusal(&self.secrets)),
        }
    }

    async fn json(&self, request: Request) -> Result<Value> {
        self.accepted(&self.send(request).await?)
    }

    /// The list that a reply must have.
    fn list(&self, reply: &Value, pointer: &str) -> Result<Vec<Value>> {
        reply
            .pointer(pointer)
            .and_then(Value::as_array)
            .cloned()
            .ok_or_else(|| {
                let start =
                    crate::base::phrase::shortened(&self.secrets.hide(&reply.to_string()), 120);
                Code::BadReply
                    .because(phrase!(
                        "The server’s reply is not what was asked for. It begins: {start}",
                        start = start
                    ))
                    .fix(phrase!("Check the address."))
            })
    }

    fn name_advice(&self) -> Phrase {
        phrase!(
            "Check the address and the name “{index}”, or create the index with limpid push.",
            index = self.index.index
        )
    }

    fn cors_advice(&self) -> Phrase {
        match self.index.kind {
            Kind::Opensearch | Kind::Elasticsearch => phrase!(
                "Check that it is running. For a page it needs http.cors.enabled: true, this page’s origin in http.cors.allow-origin, and Authorization and Content-Type in http.cors.allow-headers."
            ),
            Kind::Azure => azure::cors_advice(self),
            Kind::Milvus => {
                phrase!(
                    "Check that it is running, and that any proxy before it passes on its CORS headers."
                )
            }
        }
    }

    fn key_advice(&self) -> Phrase {
        match self.index.kind {
            Kind::Opensearch => {
                phrase!(
                    "Give user:password or a bearer token, for a role that may do this to the index."
                )
            }
            Kind::Elasticsearch => phrase!(
                "Give the encoded form of an API key, or user:password, for a role that may do this to the index."
            ),
            Kind::Azure => phrase!(
                "Searching needs a query key of this service, and pushing an admin key. A key of Azure OpenAI will not do."
            ),
            Kind::Milvus => {
                phrase!("Give user:password, or the API key of a Zilliz Cloud cluster.")
            }
        }
    }
}
