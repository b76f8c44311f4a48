//! What a server publishes about a model. None of these requests makes a model run.

use super::{
    Capabilities, Client, ServerKind, capabilities::SMALLEST_CONTEXT, providers::Provider,
};
use crate::{
    base::limits::REPLY_BYTES,
    http::{Request, Status},
};
use futures::future::join4;
use serde_json::{Value, json};
use std::time::Duration;

/// A question waits for these, and does well enough without them.
const PATIENCE: Duration = Duration::from_secs(3);
/// Where lists of models give the size of the context: vLLM, OpenRouter, Groq and Mistral.
const CONTEXT_MEMBERS: [&str; 4] = [
    "max_model_len",
    "context_length",
    "context_window",
    "max_context_length",
];

/// Adds what the server says now to what is `known`.
///
/// A server that people run themselves is asked each time, since it may have been started with other switches.
pub async fn discover(client: &Client, known: &mut Capabilities) {
    let asking = Asking(client);
    let is_hosted =
        Provider::at(&client.endpoint.base_url).is_some_and(|provider| provider.needs_key);
    let published = match known.kind {
        Some(ServerKind::Other) => None,
        Some(ServerKind::Ollama) => asking.ollama().await,
        Some(ServerKind::LlamaCpp) => asking.llama_cpp().await,
        Some(ServerKind::LmStudio) => asking.lm_studio().await,
        Some(ServerKind::Vllm) => asking.list().await,
        None if is_hosted => asking.list().await,
        None => {
            let (ollama, llama_cpp, lm_studio, list) = join4(
                asking.ollama(),
                asking.llama_cpp(),
                asking.lm_studio(),
                asking.list(),
            )
            .await;
            ollama.or(llama_cpp).or(lm_studio).or(list)
        }
    };
    match published {
        Some(published) => {
            known.kind = published.kind;
            known.context_tokens = published.context_tokens.or(known.context_tokens);
            known.tools = published.tools.or(known.tools);
        }
        // Another program may have taken its port.
        None if known.kind != Some(ServerKind::Other) => known.kind = None,
        None => {}
    }
}

fn published(kind: ServerKind, context: Option<u64>, tools: Option<bool>) -> Capabilities {
    let context = context.and_then(|tokens| usize::try_from(tokens).ok());
    Capabilities {
        kind: Some(kind),
        context_tokens: context.filter(|&tokens| tokens >= SMALLEST_CONTEXT),
        tools,
        ..Capabilities::UNKNOWN
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn lists(list: &Value, name: &str) -> Option<bool> {
    Some(list.as_array()?.iter().any(|item| item == name))
}

struct Asking<'a>(&'a Client);

impl Asking<'_> {
    /// `Null` if the server has no such route, and `None` if it did not say: it may be starting, or want another key.
    async fn fetch(&self, request: Request) -> Option<Value> {
        let fetched = self
            .0
            .net()
            .fetch(request, REPLY_BYTES, PATIENCE)
            .await
            .ok()?;
        match Status::of(fetched.status) {
            Status::Success => Some(fetched.json()),
            Status::NotFound | Status::WrongMethod => Some(Value::Null),
            _ => None,
        }
    }

    /// A route beside `/v1`.
    async fn native(&self, route: &str, body: Option<Value>) -> Option<Value> {
        let endpoint = &self.0.endpoint;
        let mut request = endpoint
            .request(route, body.map(|body| body.to_string()))
            .ok()?;
        request.url = endpoint.url_beside_v1(route);
        self.fetch(request).await
    }

    fn is_model(&self, name: &Value) -> bool {
        name.as_str()
            .is_some_and(|name| self.0.endpoint.is_model_named(name))
    }

    async fn ollama(&self) -> Option<Capabilities> {
        let running = self.native("api/ps", None).await?;
        let loaded = running["models"]
            .as_array()?
            .iter()
            .find(|model| self.is_model(&model["name"]) || self.is_model(&model["model"]));
        let model = json!({"model": self.0.endpoint.model.trim()});
        let shown = self
            .native("api/show", Some(model))
            .await
            .unwrap_or_default();
        let mut parameters = shown["parameters"].as_str().unwrap_or_default().lines();
        let set = parameters.find_map(|line| line.strip_prefix("num_ctx")?.trim().parse().ok());
        let context = loaded
            .and_then(|model| model["context_length"].as_u64())
            .or(set);
        Some(published(
            ServerKind::Ollama,
            context,
            lists(&shown["capabilities"], "tools"),
        ))
    }

    async fn llama_cpp(&self) -> Option<Capabilities> {
        let props = self.native("props", None).await?;
        let context = props["default_generation_settings"]["n_ctx"].as_u64();
        let tools = props["chat_template_caps"]["supports_tools"].as_bool();
        (context.is_some() || tools.is_some())
            .then(|| published(ServerKind::LlamaCpp, context, tools))
    }

    /// LM Studio gives tools to any model, in a prompt of its own if need be.
    async fn lm_studio(&self) -> Option<Capabilities> {
        let listed = self.native("api/v1/models", None).await?;
        let models: Vec<_> = items(&listed["models"])
            .filter(|model| model["loaded_instances"].is_array())
            .collect();
        let mut context = None;
        for model in &models {
            for instance in items(&model["loaded_instances"]) {
                if self.is_model(&instance["id"]) || self.is_model(&model["key"]) {
                    context = instance["config"]["context_length"].as_u64();
                }
            }
        }
        (!models.is_empty()).then(|| published(ServerKind::LmStudio, context, None))
    }

    async fn list(&self) -> Option<Capabilities> {
        let listed = self
            .fetch(self.0.endpoint.request("models", None).ok()?)
            .await?;
        let model = items(&listed["data"])
            .find(|model| self.is_model(&model["id"]))
            .unwrap_or(&Value::Null);
        let kind = if model["max_model_len"].is_u64() {
            ServerKind::Vllm
        } else {
            ServerKind::Other
        };
        let context = CONTEXT_MEMBERS
            .iter()
            .find_map(|member| model[member].as_u64());
        let tools = lists(&model["supported_parameters"], "tools")
            .or(model["capabilities"]["function_calling"].as_bool());
        Some(published(kind, context, tools))
    }
}
