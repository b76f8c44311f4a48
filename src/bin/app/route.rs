//! Each view's URL. They are fragments, so that any static host serves them all.

use leptos::prelude::window;
use web_sys::UrlSearchParams;

#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    Ask {
        conversation: Option<String>,
    },
    Search {
        query: String,
    },
    /// The folder ends in a slash, unless it is the top.
    Library {
        folder: String,
    },
    /// `query` is the search whose words are marked.
    Document {
        id: String,
        passage: Option<usize>,
        query: String,
    },
    /// `editing` is the name of a tool whose editor is open.
    Tools {
        editing: Option<String>,
    },
    Questions,
    Learn,
    /// The name of a built-in lesson, or the URL of any.
    Lesson {
        id: String,
    },
    Replay,
    Settings,
}

impl Route {
    /// A parameter of the view that is showing.
    pub fn parameter(name: &str) -> Option<String> {
        UrlSearchParams::new_with_str(window().location().hash().ok()?.split_once('?')?.1)
            .ok()?
            .get(name)
    }

    pub fn current() -> Self {
        let hash = window().location().hash().unwrap_or_default();
        let get = Self::parameter;
        let path = hash.split('?').next().unwrap_or_default();
        match (path, get("id")) {
            ("#/search", _) => Self::Search {
                query: get("q").unwrap_or_default(),
            },
            ("#/library", _) => Self::Library {
                folder: get("folder").unwrap_or_default(),
            },
            ("#/document", Some(id)) => Self::Document {
                id,
                passage: get("passage").and_then(|index| index.parse().ok()),
                query: get("q").unwrap_or_default(),
            },
            ("#/tools", editing) => Self::Tools { editing },
            ("#/questions", _) => Self::Questions,
            ("#/lesson", Some(id)) => Self::Lesson { id },
            ("#/learn" | "#/lesson", _) => Self::Learn,
            ("#/replay", _) => Self::Replay,
            ("#/settings", _) => Self::Settings,
            (_, conversation) => Self::Ask { conversation },
        }
    }

    pub fn href(&self) -> String {
        let (path, parameters) = match self {
            Self::Ask { conversation } => ("ask", vec![("id", conversation.clone())]),
            Self::Search { query } => ("search", vec![("q", Some(query.clone()))]),
            Self::Library { folder } => ("library", vec![("folder", Some(folder.clone()))]),
            Self::Document { id, passage, query } => (
                "document",
                vec![
                    ("id", Some(id.clone())),
                    ("passage", passage.map(|index| index.to_string())),
                    ("q", Some(query.clone())),
                ],
            ),
            Self::Tools { editing } => ("tools", vec![("id", editing.clone())]),
            Self::Questions => ("questions", vec![]),
            Self::Learn => ("learn", vec![]),
            Self::Lesson { id } => ("lesson", vec![("id", Some(id.clone()))]),
            Self::Replay => ("replay", vec![]),
            Self::Settings => ("settings", vec![]),
        };
        let mut href = format!("#/{path}");
        for (name, value) in parameters {
            if let Some(value) = value.filter(|value| !value.is_empty()) {
                let separator = if href.contains('?') { "&" } else { "?" };
                href.extend([
                    separator,
                    name,
                    "=",
                    &String::from(js_sys::encode_uri_component(&value)),
                ]);
            }
        }
        href
    }

    pub const LIBRARY: Self = Self::Library {
        folder: String::new(),
    };

    pub fn of_passage(passage: &limpid::search::Passage, query: &str) -> Self {
        Self::Document {
            id: passage.document_id.clone(),
            passage: Some(passage.index),
            query: query.to_owned(),
        }
    }

    /// Goes there, so that Back returns here.
    pub fn open(&self) {
        let _ = window().location().set_hash(&self.href());
    }

    /// Makes it the URL of the view that is already showing.
    pub fn replace(&self) {
        let _ = window()
            .history()
            .map(|history| history.replace_state_with_url(&0.into(), "", Some(&self.href())));
    }
}
