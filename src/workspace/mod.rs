//! What a user keeps, and how a search and a run are put together from it.

mod approvals;
#[doc(hidden)]
pub mod chosen;
pub mod device;
#[doc(hidden)]
pub mod journal;
mod keys;
pub mod lesson;
#[doc(hidden)]
pub mod lifetime;
mod merge;
pub mod questions;
pub mod reading;
mod records;
pub mod remedy;
pub mod run;
pub mod search;
pub mod toolbox;
pub mod tools;

#[doc(hidden)]
pub use crate::compat::workspace::*;
pub use records::{Conversation, History, Records, library_prefix};

use crate::{
    agent::{DEFAULT_INSTRUCTIONS, DEFAULT_MAX_STEPS, DEFAULT_TOKEN_BUDGET},
    base::{
        finding::{Finding, Result},
        limits, versioned,
    },
    llm::Endpoint,
    search::Weights,
};
use questions::QuestionSet;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolbox::Toolbox;

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Workspace {
    version: u32,
    pub id: String,
    pub name: String,
    pub settings: Settings,
    /// Questions offered in an empty conversation.
    pub suggestions: Vec<Suggestion>,
    /// A server that its author proposes. It is offered, and never used unasked.
    #[serde(default)]
    pub suggested_endpoint: Option<Endpoint>,
    /// A [`Toolbox`]. This and the next two stay JSON until they are needed, since reading them takes much code.
    #[serde(default)]
    pub toolbox: Value,
    /// A [`crate::workspace::questions::QuestionSet`].
    #[serde(default)]
    pub questions: Value,
    /// The [`crate::workspace::lesson::Lesson`] that it was made from.
    #[serde(default)]
    pub lesson: Value,
    /// Itself as it was last published, by which the visitor's own changes are known.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    published: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    pub question: String,
    /// It is offered only while this document is there.
    pub document: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// `None` follows the default instructions as they improve.
    pub instructions: Option<String>,
    pub max_steps: usize,
    pub weights: Weights,
    pub token_budget: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            instructions: None,
            max_steps: DEFAULT_MAX_STEPS,
            weights: Weights::default(),
            token_budget: DEFAULT_TOKEN_BUDGET,
        }
    }
}

impl Settings {
    pub fn instructions(&self) -> &str {
        self.instructions.as_deref().unwrap_or(DEFAULT_INSTRUCTIONS)
    }
}

impl Workspace {
    pub fn new(id: String, name: String) -> Self {
        Self {
            version: VERSION,
            id,
            name,
            settings: Settings::default(),
            suggestions: Vec::new(),
            suggested_endpoint: None,
            toolbox: Value::Null,
            questions: Value::Null,
            lesson: Value::Null,
            published: Value::Null,
        }
    }

    pub fn toolbox(&self) -> Result<Toolbox> {
        Ok(Option::deserialize(&self.toolbox)
            .map_err(Finding::damaged)?
            .unwrap_or_default())
    }

    pub fn edit_toolbox(&mut self, change: impl FnOnce(&mut Toolbox)) -> Result<()> {
        let mut toolbox = self.toolbox()?;
        change(&mut toolbox);
        self.toolbox = json!(toolbox);
        Ok(())
    }

    pub fn question_set(&self) -> Result<QuestionSet> {
        if self.questions.is_null() {
            Ok(QuestionSet::default())
        } else {
            QuestionSet::read(self.questions.to_string().as_bytes())
        }
    }

    /// A workspace that came in a pack or a link, under an id of its own.
    pub fn from_elsewhere(written: &Value, id: String) -> Result<Self> {
        let mut workspace: Self = versioned::read(written.to_string().as_bytes(), VERSION)?;
        let settings = &mut workspace.settings;
        settings.max_steps = settings.max_steps.min(limits::MOST_STEPS);
        if !settings.weights.are_valid() {
            settings.weights = Weights::default();
        }
        let suggested_endpoint = workspace
            .suggested_endpoint
            .as_ref()
            .map(Endpoint::without_secrets);
        Ok(Self {
            id,
            toolbox: json!(workspace.toolbox()?.untrusted()),
            suggested_endpoint,
            published: Value::Null,
            ..workspace
        })
    }

    /// As it may leave the device, in a pack, a site or a lesson.
    #[doc(hidden)]
    pub fn without_keys(mut self) -> Result<Self> {
        if !self.toolbox.is_null() {
            self.edit_toolbox(Toolbox::remove_keys)?;
        }
        Ok(Self {
            published: Value::Null,
            ..self
        })
    }
}
