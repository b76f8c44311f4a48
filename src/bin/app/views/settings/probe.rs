//! The connection check, stage by stage.

use crate::{
    language::say,
    state::models,
    views::widgets::{check_item, checklist},
};
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use limpid::{
    browser::{answers_opaquely, js, net},
    llm::{
        Client, Endpoint,
        probe::{self, AddressSpace, Outcome, Page, Permission, Stage},
    },
};
use serde_json::json;

struct ThisPage;

impl Page for ThisPage {
    fn origin(&self) -> String {
        window().location().origin().unwrap_or_default()
    }

    fn answers_opaquely(&self, url: &str) -> LocalBoxFuture<'_, bool> {
        let url = url.to_owned();
        Box::pin(async move { answers_opaquely(&url).await })
    }

    /// The rule cannot be asked for. Only WebKit names this vendor, and every browser on iOS is WebKit.
    fn trusts_loopback(&self) -> bool {
        let vendor = js::get(&window().navigator(), "vendor").as_string();
        !vendor.is_some_and(|vendor| vendor.starts_with("Apple"))
    }

    fn permission(&self, space: AddressSpace) -> LocalBoxFuture<'_, Permission> {
        Box::pin(async move {
            let own = if space == AddressSpace::Loopback {
                "loopback-network"
            } else {
                "local-network"
            };
            // Chrome 142 to 144 know only the second name.
            for name in [own, "local-network-access"] {
                let asked = js::invoke(
                    &js::get(&window().navigator(), "permissions"),
                    "query",
                    &[&js::to_js(&json!({"name": name}))],
                )
                .await;
                match asked
                    .ok()
                    .and_then(|status| js::get(&status, "state").as_string())
                    .as_deref()
                {
                    Some("granted") => return Permission::Granted,
                    Some("denied") => return Permission::Denied,
                    Some(_) => return Permission::Prompt,
                    None => {}
                }
            }
            Permission::Unknown
        })
    }
}

/// `on_accepted` is called at the end, if the server took the key.
pub fn connection(endpoint: Endpoint, on_accepted: impl FnOnce() + 'static) -> AnyView {
    let outcomes = RwSignal::new(Vec::new());
    wasm_bindgen_futures::spawn_local(async move {
        probe::run_learning(
            &Client::new(endpoint.clone(), net()),
            &ThisPage,
            &|stage, outcome| {
                outcomes
                    .try_update(|all| all.push((stage, outcome)))
                    .unwrap_or_default()
            },
            move |learned| models::remember(&endpoint, learned),
        )
        .await;
        if outcomes.try_with_untracked(|all| all.contains(&(Stage::Key, Outcome::Passed)))
            == Some(true)
        {
            on_accepted();
        }
    });
    let line = move |stage: Stage| {
        let (state, note, finding) = match outcomes
            .get()
            .into_iter()
            .rfind(|(known, _)| *known == stage)
            .map(|(_, outcome)| outcome)
        {
            None => ("working", t!("waiting"), None),
            Some(Outcome::Passed) => ("done", t!("works"), None),
            Some(Outcome::Untried) => ("", t!("not tried"), None),
            Some(Outcome::Warned(finding)) => ("doubtful", String::new(), Some(finding)),
            Some(Outcome::Failed(finding)) => ("failed", t!("failed"), Some(finding)),
        };
        check_item(
            state,
            say(&stage.title()),
            note,
            finding.into_iter().collect(),
        )
    };
    (move || checklist(Stage::ALL.map(line).into())).into_any()
}
