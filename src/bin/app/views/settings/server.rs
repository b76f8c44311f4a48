//! The form for an OpenAI-compatible server.

use crate::{
    language::say,
    views::widgets::{FindingCard, bind_key, button, choice, field, key_field, select, text_input},
};
use leptos::prelude::*;
use limpid::{
    base::finding::{Finding, Result},
    browser::net,
    llm::{Api, Client, Endpoint, providers::Provider},
};

/// The fields of an endpoint. Nothing is sent anywhere until a button is pressed.
#[derive(Clone, Copy)]
pub struct ServerForm {
    base_url: RwSignal<String>,
    model: RwSignal<String>,
    key: RwSignal<String>,
    keep_key: RwSignal<bool>,
    timeout: RwSignal<String>,
    api: RwSignal<Api>,
    models: RwSignal<Vec<String>>,
    status: RwSignal<Option<Result<String>>>,
}

impl ServerForm {
    pub fn new(endpoint: Endpoint, keep_key: bool) -> Self {
        let form = Self {
            timeout: RwSignal::new(endpoint.timeout().as_secs().max(1).to_string()),
            base_url: RwSignal::new(endpoint.base_url),
            model: RwSignal::new(endpoint.model),
            key: RwSignal::new(endpoint.api_key.unwrap_or_default()),
            keep_key: RwSignal::new(keep_key),
            api: RwSignal::new(endpoint.api),
            models: RwSignal::default(),
            status: RwSignal::default(),
        };
        bind_key(form.key, form.base_url);
        form
    }

    pub fn start_at(self, base_url: &str) {
        self.base_url.set(base_url.to_owned());
        for field in [self.model, self.key].iter() {
            field.set(String::new());
        }
        self.models.set(Vec::new());
        self.status.set(None);
    }

    pub fn fill(self, endpoint: &Endpoint) {
        self.start_at(&endpoint.base_url);
        self.model.set(endpoint.model.clone());
        self.api.set(endpoint.api);
    }

    fn endpoint(self) -> Endpoint {
        Endpoint {
            base_url: self.base_url.get_untracked().trim().to_owned(),
            model: self.model.get_untracked().trim().to_owned(),
            api_key: Some(self.key.get_untracked()),
            api: self.api.get_untracked(),
            timeout_seconds: self
                .timeout
                .get_untracked()
                .parse::<u32>()
                .ok()
                .map(f64::from),
        }
    }

    fn list_models(self) {
        self.status.set(Some(Ok(t!("Asking the server…"))));
        let client = Client::new(self.endpoint(), net());
        wasm_bindgen_futures::spawn_local(async move {
            let listed = client.models().await;
            if self
                .model
                .try_get_untracked()
                .is_some_and(|model| model.is_empty())
            {
                self.model
                    .set(listed.iter().flatten().next().cloned().unwrap_or_default());
            }
            self.status.try_set(Some(listed.clone().map(|models| {
                t!("The server has {count|model|models}.", count = models.len())
            })));
            self.models.try_set(listed.unwrap_or_default());
        });
    }

    /// A chat server has a wire format to choose, and a connection to check.
    pub fn view(self, is_for_chat: bool, save: Callback<(Endpoint, bool)>) -> AnyView {
        let on_submit = move |event: web_sys::SubmitEvent| {
            event.prevent_default();
            let endpoint = self.endpoint();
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
        let advice = move || {
            Provider::at(&self.base_url.get())
                .and_then(Provider::advice)
                .map(|advice| view! { <p class="hint">{say(&advice)}</p> })
        };
        let listed = move || {
            let options: Vec<_> = self
                .models
                .get()
                .into_iter()
                .map(|name| (name.clone(), name))
                .collect();
            (options.len() > 1).then(|| {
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
                <div class="actions">
                    <button class="button primary">{t!("Use this model")}</button>
                    {button("button", t!("List the server’s models"), move || self.list_models())}
                    {is_for_chat
                        .then(|| button(
                            "button",
                            t!("Check the connection"),
                            move || checked.set(Some(self.endpoint())),
                        ))}
                </div>
                <div role="status">
                    {status}{move || checked.get().map(super::probe::connection)}
                </div>
            </form>
        }
        .into_any()
    }
}
