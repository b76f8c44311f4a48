//! A server's further settings, and what has been learned of it.

use super::server::Use;
use crate::{
    language::paragraph,
    state::{app, device::servers, models},
    views::widgets::{
        actions, button, checkbox, choice, disclosure, field, hint, pair, text_area, text_field,
        typed,
    },
};
use leptos::prelude::*;
use limpid::{
    base::{
        finding::{Code, Result},
        phrase::{quoted, shortened},
    },
    http::{read_headers, write_headers},
    llm::{Capabilities, Endpoint},
    phrase,
};
use std::str::FromStr;

#[derive(Clone, Copy, Default)]
pub struct ServerOptions {
    temperature: RwSignal<String>,
    max_output: RwSignal<String>,
    context: RwSignal<String>,
    tools: RwSignal<Option<bool>>,
    pub headers: RwSignal<String>,
    query_prefix: RwSignal<String>,
    passage_prefix: RwSignal<String>,
    english_only: RwSignal<bool>,
}

fn number<T: FromStr>(field: RwSignal<String>) -> Result<Option<T>> {
    let Some(text) = typed(field) else {
        return Ok(None);
    };
    text.parse().map(Some).map_err(|_| {
        Code::InvalidInput
            .because(phrase!(
                "“{text}” is not a number that this field takes.",
                text = shortened(&text, 40)
            ))
            .fix(phrase!("Correct it, or leave it empty."))
    })
}

fn text_of(number: Option<impl ToString>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}

impl ServerOptions {
    pub fn fill(self, endpoint: &Endpoint) {
        self.temperature.set(text_of(endpoint.temperature));
        self.max_output.set(text_of(endpoint.max_output_tokens));
        self.context.set(text_of(endpoint.context_tokens));
        self.tools.set(endpoint.tools);
        self.headers.set(write_headers(&endpoint.headers));
        self.query_prefix.set(endpoint.query_prefix.clone());
        self.passage_prefix.set(endpoint.passage_prefix.clone());
        self.english_only.set(endpoint.english_only);
    }

    pub fn read(self, endpoint: Endpoint) -> Result<Endpoint> {
        let endpoint = Endpoint {
            temperature: number(self.temperature)?,
            max_output_tokens: number(self.max_output)?,
            context_tokens: number(self.context)?,
            tools: self.tools.get(),
            headers: read_headers(&self.headers.get())?,
            query_prefix: self.query_prefix.get(),
            passage_prefix: self.passage_prefix.get(),
            english_only: self.english_only.get(),
            ..endpoint
        };
        endpoint.check_options()?;
        Ok(endpoint)
    }

    /// `address` is the model that the form names at present.
    pub fn view(self, purpose: Use, address: Signal<Endpoint>) -> AnyView {
        let fields = move || {
            let own = match purpose {
                Use::Chat => self.for_chat(),
                Use::Embeddings => self.for_embeddings(),
                Use::Reranking => ().into_any(),
            };
            let about = t!("One to a line. They may hold keys, so they are kept as the key is.");
            (
                own,
                field(
                    t!("Extra headers"),
                    text_area(2, self.headers, "X-Team: docs".to_owned()),
                    Some(about),
                ),
            )
                .into_any()
        };
        let known = (purpose == Use::Chat).then_some(move || learned(address.get()));
        (known, disclosure("fold", t!("More settings"), fields)).into_any()
    }

    fn for_chat(self) -> AnyView {
        let tools = vec![
            (None, t!("As learned")),
            (Some(true), t!("Yes")),
            (Some(false), t!("No")),
        ];
        pair([
            text_field(t!("Temperature"), self.temperature, &t!("The server’s own")),
            text_field(
                t!("Limit on output, in tokens"),
                self.max_output,
                &t!("The server’s own"),
            ),
            text_field(t!("Context, in tokens"), self.context, &t!("As learned")),
            choice(t!("Tools reach the model"), tools, self.tools),
        ])
    }

    fn for_embeddings(self) -> AnyView {
        (
            pair([
                field(t!("Before each query"), text_area(2, self.query_prefix, String::new()), None),
                field(t!("Before each passage"), text_area(2, self.passage_prefix, String::new()), None),
            ]),
            hint(t!("Some models rank well only with these. E5 wants “query: ” and “passage: ”. See the model’s own page.")),
            checkbox(t!("The model knows only English"), self.english_only),
        )
            .into_any()
    }
}

fn learned(endpoint: Endpoint) -> Option<AnyView> {
    app().learned.track();
    let known = servers().learned(&endpoint);
    let mut facts = Vec::new();
    if let Some(tokens) = known.context_tokens {
        facts.push(t!("Its context holds {tokens} tokens.", tokens = tokens));
    }
    match known.tools {
        Some(true) => facts.push(t!("Tools reach the model.")),
        Some(false) => facts.push(t!("No tools reach the model, so Limpid searches first.")),
        None => {}
    }
    if !known.refused.is_empty() {
        facts.push(t!(
            "It refuses {members}.",
            members = quoted(&known.refused)
        ));
    }
    if !known.required.is_empty() {
        facts.push(t!("It wants {members}.", members = quoted(&known.required)));
    }
    if facts.is_empty() {
        return None;
    }
    let forget = move || models::remember(&endpoint, &Capabilities::UNKNOWN);
    let panel = view! {
        <section class="panel" aria-label=t!("Learned of this model")>
            <p class="label">{t!("Learned of this model")}</p>
            <p>{paragraph(&facts)}</p>
            {hint(t!("You can correct this under “More settings”."))}
            {actions([button("link", t!("Forget what was learned"), forget)])}
        </section>
    };
    Some(panel.into_any())
}
