//! The connection check: tries each thing that a run needs of a server, and names the first that is missing.

mod reach;

pub use reach::{AddressSpace, Page, Permission, why_unreachable};

use super::{Client, Model, RemoteModel, providers::Provider};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        limits::REPLY_BYTES,
        phrase::{Phrase, quoted, shortened},
    },
    http::{FetchError, Fetched, Net, Retry, Status},
    llm::message::{Message, ModelRequest, Reply},
    tools::{Approval, ToolSpec, check_call},
};
use serde::Serialize;
use serde_json::json;
use std::{cell::Cell, time::Duration};

/// For the list of models, which needs no model to be loaded.
const PATIENCE: Duration = Duration::from_secs(20);
const MOST_NAMES: usize = 8;
const TOOL: &str = "get_weather";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Reach,
    Key,
    Model,
    Streaming,
    ToolCall,
}

impl Stage {
    pub const ALL: [Self; 5] = [
        Self::Reach,
        Self::Key,
        Self::Model,
        Self::Streaming,
        Self::ToolCall,
    ];

    pub fn title(self) -> Phrase {
        match self {
            Self::Reach => phrase!("The server can be reached"),
            Self::Key => phrase!("The key is accepted"),
            Self::Model => phrase!("The model answers"),
            Self::Streaming => phrase!("The reply streams"),
            Self::ToolCall => phrase!("The model calls a tool"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    /// Runs will work, but not as well as they could.
    Warned(Finding),
    Failed(Finding),
    /// Another stage's failure left no way to tell.
    Untried,
}

/// Reports every stage once and in order, each as soon as it is known. Dropping the future stops the check.
pub async fn run(client: &Client, page: &dyn Page, report: &dyn Fn(Stage, Outcome)) {
    let reported = Cell::new(0);
    let next = |outcome| report(Stage::ALL[reported.replace(reported.get() + 1)], outcome);
    if let Err(finding) = stages(client, page, &next).await {
        next(Outcome::Failed(finding));
    }
    while reported.get() < Stage::ALL.len() {
        next(Outcome::Untried);
    }
}

/// An error is the failure of the stage that is next.
async fn stages(client: &Client, page: &dyn Page, next: &dyn Fn(Outcome)) -> Result<()> {
    let endpoint = &client.endpoint;
    let listing = reach(client, page).await?;
    next(Outcome::Passed);

    endpoint.request("models", None)?;
    let names = if listing.is_success() {
        client.names_in(&listing.json()).unwrap_or_default()
    } else {
        Vec::new()
    };
    if let Err(unchosen) = endpoint.require_model() {
        if Status::of(listing.status) == Status::Unauthorized {
            return Err(listing.refusal(&endpoint.secrets()));
        }
        next(Outcome::Untried);
        return Err(with_names(unchosen, &names, ""));
    }

    // Some servers list their models for anyone and some keys may not list them, so only a reply settles the key.
    let pieces = Cell::new(0);
    let greeting = ask(
        client,
        "Count from one to five in words.",
        Vec::new(),
        &pieces,
    )
    .await;
    if let Err(finding) = &greeting
        && finding.code == Code::AuthFailed
    {
        return Err(finding.clone());
    }
    let is_unheard = greeting
        .as_ref()
        .is_err_and(|finding| finding.code == Code::Unreachable);
    if is_unheard && Status::of(listing.status) == Status::Unauthorized {
        return Err(listing.refusal(&endpoint.secrets()));
    }
    next(if is_unheard {
        Outcome::Untried
    } else {
        Outcome::Passed
    });

    let model = endpoint.model.trim();
    let is_listed = |name: &String| {
        [
            name.as_str(),
            name.trim_start_matches("models/"),
            name.trim_end_matches(":latest"),
        ]
        .contains(&model)
    };
    match greeting {
        Err(finding) if finding.code == Code::ServerError && !names.iter().any(is_listed) => {
            return Err(with_names(finding, &names, model));
        }
        greeting => greeting?,
    };
    next(Outcome::Passed);

    next(match pieces.get() {
        0 => Outcome::Warned(
            Code::BadReply
                .because(phrase!(
                    "The server sent no text until the end, so answers will not appear as they are written."
                ))
                .fix(phrase!("Switch streaming on in the server and in any proxy before it.")),
        ),
        _ => Outcome::Passed,
    });

    call_tool(client).await?;
    next(Outcome::Passed);
    Ok(())
}

/// The response to a request for the list of models, whatever its status.
async fn reach(client: &Client, page: &dyn Page) -> Result<Fetched> {
    let endpoint = &client.endpoint;
    let net = Net {
        transport: client.transport.clone(),
        clock: client.clock.clone(),
    };
    // A key that cannot be sent is the next stage's to report.
    let request = endpoint
        .request("models", None)
        .or_else(|_| endpoint.without_secrets().request("models", None))?;
    let mut listing = net.fetch(request, REPLY_BYTES, PATIENCE).await;
    if let (Err(FetchError::Unreachable(_)), Ok(empty)) =
        (&listing, endpoint.request(route(client), Some("{}".into())))
    {
        // A proxy may pass on nothing but the route for replies.
        listing = net.fetch(empty, REPLY_BYTES, PATIENCE).await;
    }
    match listing {
        Err(FetchError::Unreachable(_)) => {
            Err(why_unreachable(&endpoint.base_url, page, &*client.clock).await)
        }
        listing => Ok(listing?),
    }
}

fn route(client: &Client) -> &'static str {
    super::route_and_body(&client.endpoint, &ModelRequest::default()).0
}

/// Asks as a run would: again without a member that the server refuses.
async fn ask(
    client: &Client,
    question: &str,
    tools: Vec<ToolSpec>,
    pieces: &Cell<usize>,
) -> Result<Reply> {
    let mut request = ModelRequest {
        messages: vec![Message::User(question.into())],
        tools,
        ..ModelRequest::default()
    };
    let model = RemoteModel(client.clone());
    loop {
        let replied = model
            .reply(&request, &|_| pieces.set(pieces.get() + 1))
            .await;
        match replied.map_err(|failure| (failure.retry, failure.finding)) {
            Err((Retry::Without(member), _)) if request.may_send(&member) => {
                request.refused.push(member)
            }
            replied => return replied.map_err(|(_, finding)| finding),
        }
    }
}

/// Offers the server's own names, those most like `model` first.
fn with_names(finding: Finding, names: &[String], model: &str) -> Finding {
    if names.is_empty() {
        return finding;
    }
    let model = model.to_lowercase();
    let mut names: Vec<_> = names.iter().collect();
    names.sort_by_cached_key(|name| {
        let name = name.to_lowercase();
        std::cmp::Reverse(
            model
                .as_bytes()
                .windows(3)
                .filter(|part| name.as_bytes().windows(3).any(|own| own == *part))
                .count(),
        )
    });
    let names = quoted(
        names
            .iter()
            .take(MOST_NAMES)
            .map(|name| shortened(name, 80)),
    );
    Finding {
        code: Code::ConfigMissing,
        ..finding
    }
    .fix(phrase!(
        "Choose one of the server’s models, such as {names}.",
        names = names
    ))
}

async fn call_tool(client: &Client) -> Result<()> {
    let city = json!({"type": "string", "description": "The name of the city."});
    let tools = vec![ToolSpec {
        name: TOOL.into(),
        description: "Gives the current weather in a city.".into(),
        parameters: json!({"type": "object", "properties": {"city": city}, "required": ["city"]}),
        approval: Approval::NeverRequire,
    }];
    let reply = ask(
        client,
        "What is the weather in Oslo?",
        tools.clone(),
        &Cell::new(0),
    )
    .await?;
    if let Some(call) = reply.calls.first() {
        let first = check_call(&tools, &call.name, &call.arguments)
            .err()
            .into_iter()
            .flatten()
            .next();
        return first.map_or(Ok(()), |wrong| {
            Err(wrong.fix(phrase!("Choose a model that is better at calling tools.")))
        });
    }
    let start = shortened(&client.endpoint.redact(reply.text.trim()), 120);
    let is_written = reply.text.contains("<tool_call")
        || (reply.text.contains(TOOL) && reply.text.contains(['{', '(', '=']));
    let finding = if is_written {
        Code::ToolCallAsText.because(phrase!(
            "The model wrote its call as text, which the server did not parse: {start}",
            start = start
        ))
    } else {
        Code::ToolNotChosen.because(phrase!(
            "The model was offered a tool that fits, and answered without it: {start}",
            start = start
        ))
    };
    let provider = Provider::at(&client.endpoint.base_url)
        .filter(|provider| ["llama.cpp", "vLLM"].contains(&provider.name));
    Err(finding.fix(provider.and_then(Provider::advice).unwrap_or(phrase!(
        "Choose a model that can call tools, or switch tool calls on in the server (llama.cpp: --jinja; vLLM: --enable-auto-tool-choice)."
    ))))
}
