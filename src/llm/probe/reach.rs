//! Why a request got no response. The browser never says, so the cause is worked out from what a page can learn.

use crate::{
    base::{
        clock::{Clock, within},
        finding::{Code, Finding},
        phrase::Phrase,
    },
    http::{AddressSpace, Url, origin_of},
    llm::providers::Provider,
};
use futures::future::LocalBoxFuture;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(10);

/// What only a page can learn.
pub trait Page {
    fn origin(&self) -> String;

    /// Whether a GET with `mode: "no-cors"` resolves, which it does whenever the server answers at all.
    fn answers_opaquely(&self, url: &str) -> LocalBoxFuture<'_, bool>;

    /// Whether it lets an https page reach http://localhost, as all but Safari and the browsers of iOS do.
    fn trusts_loopback(&self) -> bool {
        true
    }

    /// The state of the permission `loopback-network` or `local-network`.
    fn permission(&self, space: AddressSpace) -> LocalBoxFuture<'_, Permission>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permission {
    Granted,
    Prompt,
    Denied,
    /// The browser has no such permission.
    Unknown,
}

/// The likeliest reason that this page cannot fetch `url`, which may be any service's.
pub async fn why_unreachable(url: &str, page: &dyn Page, clock: &dyn Clock) -> Finding {
    let server = origin_of(url).unwrap_or_default();
    let own = page.origin();
    let space = AddressSpace::of(&server);
    let provider = Provider::at(&server.replace("//127.0.0.1", "//localhost"))
        .or_else(|| Provider::at(&server.replace("//localhost", "//127.0.0.1")))
        .or_else(|| Provider::at(&format!("http://localhost:{}", Url::parse(&server)?.port)));
    let because = |message| Code::Unreachable.because(message);

    // The query is left off, since it may hold a key.
    let probe = page.answers_opaquely(url.trim().split(['?', '#']).next().unwrap_or_default());
    if within(clock, PATIENCE, probe).await == Some(true) {
        let blocked = phrase!(
            "{server} is running, but does not allow pages from {origin} (CORS).",
            server = server,
            origin = own
        );
        return because(blocked).fix(cors_switch(provider, &own));
    }

    let permission = if space < AddressSpace::of(&own) {
        page.permission(space).await
    } else {
        Permission::Unknown
    };
    let is_mixed = own.starts_with("https:") && server.starts_with("http:");
    if is_mixed && space != AddressSpace::Public && !page.trusts_loopback() {
        return because(phrase!(
            "Safari does not let a page on https reach {server}, even when the server is running.",
            server = server
        ))
        .fix(phrase!("Use Chrome or Firefox on this computer, give the server an https address, or open Limpid itself over http."));
    }
    if is_mixed
        && (space == AddressSpace::Public
            || (space == AddressSpace::Local && permission == Permission::Unknown))
    {
        return because(phrase!(
            "This page is on https, so the browser blocks the http address {server} (mixed content).",
            server = server
        ))
        .fix(phrase!(
            "Give the server an https address, reach it through localhost, or open Limpid itself over http."
        ));
    }
    match permission {
        Permission::Denied | Permission::Prompt if own.starts_with("http:") && AddressSpace::of(&own) == AddressSpace::Public => {
            because(phrase!("A page on plain http may not ask to reach this computer or its network."))
                .fix(phrase!("Open Limpid over https or from localhost."))
        }
        Permission::Denied => because(phrase!("The browser does not let {origin} reach this computer or its network.", origin = own))
            .fix(phrase!("Open the site settings beside the address bar, allow local network access, and check again.")),
        Permission::Prompt => because(phrase!(
            "Either nothing is running at {server}, or the browser has not been allowed to reach this computer or its network.",
            server = server
        ))
        .fix(phrase!("Start the server, check again, and choose Allow if the browser asks.")),
        _ => because(phrase!("Nothing answers at {server}.", server = server)).fix(match provider {
            Some(provider) if !provider.needs_key => phrase!("Start {name}, and check its port.", name = provider.name),
            Some(provider) if server.contains("//name.") => provider.advice().unwrap_or(phrase!("Check the address.")),
            _ => phrase!("Check the address and the network, and that the server is running with a valid certificate."),
        }),
    }
}

fn cors_switch(provider: Option<&Provider>, origin: &str) -> Phrase {
    let start_with = |command: String| {
        phrase!(
            "Stop the server and start it again with: {command}",
            command = command
        )
    };
    match provider.map(|provider| (provider.name, provider.needs_key)) {
        Some(("Ollama", _)) => start_with(format!("OLLAMA_ORIGINS={origin} ollama serve")),
        Some(("LM Studio", _)) => {
            phrase!("Switch on “Enable CORS” in LM Studio, or run: lms server start --cors")
        }
        Some(("llama.cpp", _)) => start_with(format!("--cors-origins {origin}")),
        Some(("vLLM", _)) => start_with(format!("--allowed-origins '[\"{origin}\"]'")),
        Some((_, true)) => phrase!(
            "Check the key first, since some providers refuse a wrong one in this way. Otherwise use a proxy that allows {origin}.",
            origin = origin
        ),
        _ => phrase!(
            "Have the server, or a proxy before it, send Access-Control-Allow-Origin: {origin} and allow the headers Authorization and Content-Type.",
            origin = origin
        ),
    }
}
