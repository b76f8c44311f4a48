//! The form for an OpenAI-compatible server.

use super::server_options::ServerOptions;
use crate::{
    language::say,
    state::app,
    views::widgets::{FindingCard, button, choice, field, hint, key_field, select, text_input},
};
use leptos::prelude::*;
use limpid::{
    base::finding::{Finding, Result},
    browser::net,
    http::origin_of,
    llm::{Api, Client, Endpoint, providers::Provider},
    workspace::device::is_same_entry,
};

/// What a server is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Chat,
    Embeddings,
    Reranking,
}

/// The fields of an endpoint. Nothing is sent anywhere until a button is pressed.
#[derive(Clone, Copy)]
pub struct ServerForm {
    base_url: RwSignal<String>,
    model: RwSignal<String>,
    key: RwSignal<String>,
    keep_key: RwSignal<bool>,
    timeout: RwSignal<String>,
    api: RwSignal<Api>,
    options: ServerOptions,
    models: RwSignal<Vec<String>>,
    status: RwSignal<Option<Result<String>>>,
    keys_origin: StoredValue<Option<String>>,
}

impl ServerForm {
    pub fn new(endpoint: Endpoint, keep_key: bool) -> Self {
        let form = Self {
            timeout: RwSignal::default(),
            base_url: RwSignal::default(),
            model: RwSignal::default(),
            key: RwSignal::default(),
            keep_key: RwSignal::default(),
            api: RwSignal::default(),
            options: ServerOptions::default(),
            models: RwSignal::default(),
            status: RwSignal::default(),
            keys_origin: StoredValue::new(None),
        };
        form.fill(&endpoint, keep_key);
        Effect::new(move || {
            form.key.track();
            form.options.headers.track();
            form.keys_origin
                .set_value(origin_of(&form.base_url.get_untracked()));
        });
        Effect::new(move || form.bind_keys());
        form
    }

    /// Empties the key and the headers when the address comes to name another origin than the one they were typed for.
    ///
    /// Those that were typed before any address belong to the first one that they are used with.
    fn bind_keys(self) {
        let Some(origin) = origin_of(&self.base_url.get()) else {
            return;
        };
        if self
            .keys_origin
            .get_value()
            .is_some_and(|known| known != origin)
        {
            self.key.set(String::new());
            self.options.headers.set(String::new());
        }
    }

    pub fn fill(self, endpoint: &Endpoint, keep_key: bool) {
        self.keys_origin.set_value(endpoint.origin().ok());
        self.base_url.set(endpoint.base_url.clone());
        self.model.set(endpoint.model.clone());
        self.key.set(endpoint.api_key.clone().unwrap_or_default());
        self.keep_key.set(keep_key);
        self.timeout
            .set(endpoint.timeout().as_secs().max(1).to_string());
        self.api.set(endpoint.api);
        self.options.fill(endpoint);
        self.models.set(Vec::new());
        self.status.set(None);
    }

    /// Enough to tell which model it is.
    fn address(self) -> Endpoint {
        Endpoint {
            base_url: self.base_url.get().trim().to_owned(),
            model: self.model.get().trim().to_owned(),
            api: self.api.get(),
            ..Endpoint::default()
        }
    }

    /// `None`, with the fault on show, if a field cannot be read.
    fn endpoint(self) -> Option<Endpoint> {
        let read = untrack(|| {
            self.options.read(Endpoint {
                api_key: Some(self.key.get()),
                timeout_seconds: self.timeout.get().parse::<u32>().ok().map(f64::from),
                ..self.address()
            })
        });
        self.keys_origin
            .set_value(origin_of(&self.base_url.get_untracked()));
        self.status.set(read.clone().err().map(Err));
        read.ok()
    }

    fn list_models(self, purpose: Use) {
        let Some(endpoint) = self.endpoint() else {
            return;
        };
        self.status.set(Some(Ok(t!("Asking the server…"))));
        let client = Client::new(endpoint, net());
        wasm_bindgen_futures::spawn_local(async move {
            let listed = client.models().await;
            // Of several, the first in order is seldom one that can chat.
            if let Ok([only]) = listed.as_deref()
                && (purpose != Use::Chat || !only.to_lowercase().contains("embed"))
                && self
                    .model
                    .try_get_untracked()
                    .is_some_and(|model| model.is_empty())
            {
                self.model.set(only.clone());
            }
            self.status.try_set(Some(listed.clone().map(|models| {
                t!("The server has {count|model|models}.", count = models.len())
            })));
            self.models.try_set(listed.unwrap_or_default());
        });
    }

    /// A chat server has a wire format to choose, and a connection to check.
    pub fn view(self, purpose: Use, save: Callback<(Endpoint, bool)>) -> AnyView {
        let is_for_chat = purpose == Use::Chat;
        let on_submit = move |event: web_sys::SubmitEvent| {
            event.prevent_default();
            let Some(endpoint) = self.endpoint() else {
                return;
            };
            let fault: Option<Finding> = endpoint
                .request("", None)
                .and(endpoint.require_model())
                .err();
            if fault.is_none() {
                save.run((endpoint, self.keep_key.get_untracked()));
            }
            self.status.set(fault.map(Err));
        };
        let formats = vec![
            (Api::Chat, t!("Chat completions")),
            (Api::Responses, t!("Responses")),
        ];
        let checked = RwSignal::new(None);
        // A check says nothing of settings that have been edited since.
        Effect::new(move || {
            let _ = (self.address(), self.key.get(), self.options.headers.get());
            checked.set(None);
        });
        let check = move |endpoint: Endpoint| {
            let used = app().model.get_untracked();
            let is_in_use = used
                .endpoint()
                .is_some_and(|used| is_same_entry(used, &endpoint));
            let is_corrected =
                is_in_use && used.endpoint().map(Endpoint::key) != Some(endpoint.key());
            let corrected = endpoint.clone();
            let on_accepted = move || {
                if is_corrected && let Some(keep_key) = self.keep_key.try_get_untracked() {
                    save.run((corrected, keep_key));
                }
            };
            let unsaved = (!is_in_use).then(|| {
                hint(t!(
                    "The check saves nothing. Press “Use this model” to keep these settings."
                ))
            });
            (super::probe::connection(endpoint, on_accepted), unsaved)
        };
        let advice = move || {
            Provider::at(&self.base_url.get())
                .and_then(Provider::advice)
                .map(|advice| view! { <p class="hint">{say(&advice)}</p> })
        };
        let listed = move || {
            let mut options = vec![(String::new(), t!("Choose one"))];
            options.extend(
                self.models
                    .get()
                    .into_iter()
                    .map(|name| (name.clone(), name)),
            );
            (options.len() > 2).then(|| {
                field(
                    t!("Models on the server"),
                    select(options, &self.model.get_untracked(), move |name| {
                        self.model.set(name)
                    }),
                    None,
                )
            })
        };
        let status = move || {
            self.status.get().map(|status| match status {
                Ok(text) => view! { <p class="hint">{text}</p> }.into_any(),
                Err(finding) => view! { <FindingCard finding is_error=true /> }.into_any(),
            })
        };
        view! {
            <form on:submit=on_submit>
                {field(
                    t!("Base URL"),
                    text_input("text", self.base_url, "https://…/v1".to_owned()),
                    None,
                )} {advice} {key_field(t!("API key"), self.key, self.keep_key)}
                <div class="pair">
                    {field(t!("Model name"), text_input("text", self.model, String::new()), None)}
                    {field(
                        t!("Seconds of silence before giving up"),
                        text_input("number", self.timeout, String::new()),
                        None,
                    )}
                </div> {listed} {is_for_chat.then(|| choice(t!("Wire format"), formats, self.api))}
                {self.options.view(purpose, Signal::derive(move || self.address()))}
                <div class="actions">
                    <button class="button primary">{t!("Use this model")}</button>
                    {button(
                        "button",
                        t!("List the server’s models"),
                        move || self.list_models(purpose),
                    )}
                    {is_for_chat
                        .then(|| button(
                            "button",
                            t!("Check the connection"),
                            move || checked.set(self.endpoint()),
                        ))}
                </div> <div role="status">{status}{move || checked.get().map(check)}</div>
            </form>
        }
        .into_any()
    }
}
