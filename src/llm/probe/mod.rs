//! The connection check: tries each thing that a run needs of a server, and names the first that is missing.

mod reach;
mod talk;

pub use crate::http::AddressSpace;
pub use reach::{Page, Permission, why_unreachable};

use super::{Capabilities, Client, LearningModel};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        limits::REPLY_BYTES,
        phrase::{Phrase, quoted, shortened},
    },
    http::{FetchError, Fetched, Status},
    llm::message::ModelRequest,
};
use serde::Serialize;
use std::{cell::Cell, time::Duration};
use talk::Talk;

/// For the list of models, which needs no model to be loaded.
const PATIENCE: Duration = Duration::from_secs(20);
const MOST_NAMES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Reach,
    Key,
    Model,
    Streaming,
    ToolCall,
    ToolResult,
    SecondQuestion,
}

impl Stage {
    pub const ALL: [Self; 7] = [
        Self::Reach,
        Self::Key,
        Self::Model,
        Self::Streaming,
        Self::ToolCall,
        Self::ToolResult,
        Self::SecondQuestion,
    ];

    pub fn title(self) -> Phrase {
        match self {
            Self::Reach => phrase!("The server can be reached"),
            Self::Key => phrase!("The key is accepted"),
            Self::Model => phrase!("The model answers"),
            Self::Streaming => phrase!("The reply streams"),
            Self::ToolCall => phrase!("The model calls a tool"),
            Self::ToolResult => phrase!("The model reads the tool’s result"),
            Self::SecondQuestion => phrase!("The model takes a second question"),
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
    run_learning(client, page, report, |_| {}).await;
}

/// The same. `remember` is given what the check learns of the server, which it takes to know nothing of.
pub async fn run_learning(
    client: &Client,
    page: &dyn Page,
    report: &dyn Fn(Stage, Outcome),
    remember: impl Fn(&Capabilities) + 'static,
) {
    let model = LearningModel::new(client.clone(), Capabilities::UNKNOWN, remember);
    let reported = Cell::new(0);
    let next = |outcome| report(Stage::ALL[reported.replace(reported.get() + 1)], outcome);
    if let Err(finding) = stages(client, &model, page, &next).await {
        next(Outcome::Failed(finding));
    }
    while reported.get() < Stage::ALL.len() {
        next(Outcome::Untried);
    }
}

/// An error is the failure of the stage that is next.
async fn stages(
    client: &Client,
    model: &LearningModel,
    page: &dyn Page,
    next: &dyn Fn(Outcome),
) -> Result<()> {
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
    let mut talk = Talk::new(endpoint, model).await;
    let greeting = talk.greet().await;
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
    // A missing route or a fault on the server may come before the key is looked at.
    next(match &greeting {
        Err(finding) if finding.code != Code::RateLimited => Outcome::Untried,
        _ => Outcome::Passed,
    });

    let is_listed = names.iter().any(|name| endpoint.is_model_named(name));
    let pieces = match greeting {
        Err(finding) if finding.code == Code::ServerError && !is_listed => {
            return Err(with_names(finding, &names, endpoint.model.trim()));
        }
        greeting => greeting?,
    };
    next(Outcome::Passed);

    next(match pieces {
        0 => Outcome::Warned(
            Code::BadReply
                .because(phrase!(
                    "The server sent no text until the end, so answers will not appear as they are written."
                ))
                .fix(phrase!("Switch streaming on in the server and in any proxy before it.")),
        ),
        _ => Outcome::Passed,
    });

    talk.call_tool().await?;
    next(Outcome::Passed);
    next(talk.send_result().await?);
    talk.ask_again().await?;
    next(Outcome::Passed);
    Ok(())
}

/// The response to a request for the list of models, whatever its status.
async fn reach(client: &Client, page: &dyn Page) -> Result<Fetched> {
    let endpoint = &client.endpoint;
    let net = client.net();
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
