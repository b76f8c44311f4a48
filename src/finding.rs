//! Why something came back empty, was refused or failed.

use crate::phrase::Phrase;
use serde::{Deserialize, Serialize};
use std::fmt;

/// The kind of a [`Finding`]. Programs match on these names, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    IndexEmpty,
    FieldMismatch,
    FieldNotSearchable,
    Unreadable,
    LanguageMismatch,
    NoMatch,
    WeakMatch,
    ResultsUnused,
    BadCitation,
    ToolNotSent,
    ToolUndescribed,
    ToolNotChosen,
    ToolCallAsText,
    UnknownTool,
    BadArguments,
    ToolFailed,
    AwaitingApproval,
    ApprovalDenied,
    StepLimit,
    /// A plan, a judgement or a checker's reply was unusable, and the run went on without it.
    StrategyDegraded,
    /// The answer never came to fit its schema.
    BadOutput,
    /// A tool's name or description does not tell a model when to choose it.
    ToolUnclear,
    ConfigMissing,
    Unreachable,
    AuthFailed,
    RateLimited,
    ToolsUnsupported,
    /// The server answered with an error of its own.
    ServerError,
    /// A reply broke off, went silent or made no sense.
    BadReply,
    /// A run or a call was stopped before it finished.
    Interrupted,
    InvalidInput,
    LimitExceeded,
    NotFound,
    StorageFull,
    StorageUnavailable,
    NewerVersion,
    Damaged,
    WorkerFailed,
}

/// A cause and, where there is one, its remedy. It is both the warning beside a result and the engine's error type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub code: Code,
    pub message: Phrase,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Phrase>,
}

pub type Result<T, E = Finding> = std::result::Result<T, E>;

impl Code {
    pub fn because(self, message: Phrase) -> Finding {
        Finding { code: self, message, fix: None }
    }

    pub fn name(self) -> String {
        serde_json::to_string(&self).unwrap_or_default().replace('"', "")
    }
}

impl Finding {
    pub fn fix(self, fix: Phrase) -> Self {
        Self { fix: Some(fix), ..self }
    }

    /// Stored bytes that are not what was written.
    pub fn damaged(detail: impl fmt::Display) -> Self {
        Code::Damaged
            .because(phrase!("Stored data is damaged ({detail}).", detail = detail))
            .fix(phrase!("Import the documents again, or open a pack that you exported earlier."))
    }

    pub fn newer_version() -> Self {
        Code::NewerVersion
            .because(phrase!("This data was written by a newer version of Limpid. It has been left untouched."))
            .fix(phrase!("Reload the page while online to get the newer version."))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.fix {
            Some(fix) => write!(formatter, "{} {fix}", self.message),
            None => self.message.fmt(formatter),
        }
    }
}

impl std::error::Error for Finding {}
