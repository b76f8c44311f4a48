//! `limpid.toml`: what a site's owner says about it.

use crate::{
    output::{at, failure},
    pages::{Pattern, Rule},
};
use limpid::{
    base::finding::{Code, Result},
    http::origin_of,
    ingest::{convert::Selection, record::Field},
    llm::{Api, Endpoint},
    publish::links::PageUrls,
    workspace::{Suggestion, Workspace},
};
use serde::{Deserialize, de::DeserializeOwned};
use std::path::Path;
use toml::{Table, Value};

pub const FILE: &str = "limpid.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    title: Option<String>,
    instructions: Option<String>,
    questions: Option<Vec<String>>,
    endpoint: Option<Suggested>,
    pub fields: Vec<Field>,
    pub base_url: Option<String>,
    pub page_urls: Option<PageUrls>,
    /// Files and folders to leave out.
    pub exclude: Vec<Pattern>,
    /// Selectors of what to index in each page, and of what not to.
    include: Vec<String>,
    ignore: Vec<String>,
    pub pages: Vec<Rule>,
    pub synonyms: Vec<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Suggested {
    base_url: String,
    model: String,
    #[serde(default)]
    api: Api,
}

/// An error gives the line but does not quote it, since it may hold a key and go into a public log.
pub fn read_toml<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let line = text
            .bytes()
            .take(error.span().map_or(0, |span| span.start))
            .filter(|&byte| byte == b'\n')
            .count()
            + 1;
        let cause = format!(
            "{}, line {line}: {}.",
            path.display(),
            error.message().trim_end_matches('.')
        );
        failure(
            Code::InvalidInput,
            cause,
            "Correct it. docs/publishing.md has an example.",
        )
    })
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path).map_err(at(path))?;
        if let Some(setting) = key_in(&Value::Table(read_toml::<Table>(path, &text)?), "") {
            return Err(key_refused(&format!("“{setting}” in {}", path.display())));
        }
        let config: Self = read_toml(path, &text)?;
        if let Some(endpoint) = &config.endpoint
            && (origin_of(&endpoint.base_url).is_none() || endpoint.model.trim().is_empty())
        {
            let cause = format!(
                "The endpoint in {} needs an http or https base_url, and a model.",
                path.display()
            );
            return Err(failure(
                Code::InvalidInput,
                cause,
                "Correct it, or remove it.",
            ));
        }
        if config.synonyms.iter().any(|group| group.len() < 2) {
            let cause = format!(
                "A group of synonyms in {} has fewer than two.",
                path.display()
            );
            return Err(failure(
                Code::InvalidInput,
                cause,
                r#"Write them as [["k8s", "Kubernetes"]]."#,
            ));
        }
        Ok(config)
    }

    pub fn selection(&self) -> Result<Selection<'_>> {
        Selection::new(&self.include, &self.ignore).map_err(|selector| {
            failure(
                Code::InvalidInput,
                format!("The selector “{selector}” in {FILE} is not understood."),
                "Use names, classes, ids and [attribute=value], joined by a space, > or +.",
            )
        })
    }

    pub fn has_include(&self) -> bool {
        !self.include.is_empty()
    }

    pub fn apply(&self, workspace: &mut Workspace) {
        if let Some(title) = &self.title {
            workspace.name.clone_from(title);
        }
        if let Some(instructions) = &self.instructions {
            workspace.settings.instructions = Some(instructions.clone());
        }
        if let Some(questions) = &self.questions {
            let suggestion = |question: &String| Suggestion {
                question: question.clone(),
                document: None,
            };
            workspace.suggestions = questions.iter().map(suggestion).collect();
        }
        if let Some(Suggested {
            base_url,
            model,
            api,
        }) = &self.endpoint
        {
            let endpoint = Endpoint {
                base_url: base_url.clone(),
                model: model.clone(),
                api: *api,
                ..Endpoint::default()
            };
            workspace.suggested_endpoint = Some(endpoint);
        }
    }
}

pub fn key_refused(place: &str) -> limpid::base::finding::Finding {
    let cause = format!(
        "{place} holds what may be a key. Anyone can read a static site, so nothing was done."
    );
    let remedy = "Remove it, with any query or password in a URL. Let visitors bring their own key, or name a proxy that adds yours.";
    failure(Code::InvalidInput, cause, remedy)
}

/// The name of the first setting that holds a key.
fn key_in(value: &Value, name: &str) -> Option<String> {
    match value {
        Value::Table(table) => table.iter().find_map(|(inner, value)| {
            key_in(value, format!("{name}.{inner}").trim_start_matches('.'))
        }),
        Value::Array(items) => items.iter().find_map(|item| key_in(item, name)),
        Value::String(text) => {
            let is_key = is_secret_name(name)
                || (name.ends_with("url") && has_private_part(text))
                || mentions_key(text);
            is_key.then(|| name.to_owned())
        }
        _ => None,
    }
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_lowercase();
    !name.starts_with("fields.")
        && ["key", "token", "secret", "password", "authorization", "sig"]
            .iter()
            .any(|end| name.ends_with(end))
}

/// Whether a URL has a query or a user. A gateway may call its key anything.
pub fn has_private_part(url: &str) -> bool {
    let host = url
        .split_once("//")
        .and_then(|(_, rest)| rest.split('/').next());
    url.contains('?') || host.is_some_and(|host| host.contains('@'))
}

/// Whether prose holds a key in a well-known form, or a URL with one.
fn mentions_key(text: &str) -> bool {
    let mut words = text
        .split(|character: char| !character.is_ascii_alphanumeric() && !"-_".contains(character));
    let is_key = |word: &str| {
        word.len() >= 20
            && word.contains(|character: char| character.is_ascii_digit())
            && [
                "sk-",
                "sk_",
                "gsk_",
                "hf_",
                "xai-",
                "AIza",
                "ghp_",
                "github_pat_",
            ]
            .iter()
            .any(|start| word.starts_with(start))
    };
    let mut parameters = text
        .split(['?', '&'])
        .skip(1)
        .filter_map(|rest| rest.split_whitespace().next()?.split_once('='));
    words.any(is_key) || parameters.any(|(name, value)| is_secret_name(name) && !value.is_empty())
}
