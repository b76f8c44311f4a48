//! Why something came back empty, was refused or failed.

use crate::base::phrase::Phrase;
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
    /// A reply was empty, broke off or made no sense.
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
    /// Passages on the subject were found, and none seems to answer.
    NoAnswer,
    /// The server read less of the prompt than was sent.
    ContextTruncated,
    /// A sentence has a number, code, name or quotation that its sources lack, or cites a passage about something else.
    UnsupportedClaim,
    /// The answer reports or announces a call that was never made.
    ActionNotTaken,
    RepeatedCall,
}

/// A cause and, where there is one, its remedy. It is both the warning beside a result and the engine's error type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub code: Code,
    pub message: Phrase,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Phrase>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<Box<Subject>>,
}

/// What a finding is about. Logic reads this, so that a message can be reworded freely.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Tool(String),
    /// With the id of a document that has it, if one is known.
    Field {
        name: String,
        document: Option<String>,
    },
}

pub type Result<T, E = Finding> = std::result::Result<T, E>;

impl Code {
    pub fn because(self, message: Phrase) -> Finding {
        Finding {
            code: self,
            message,
            fix: None,
            subject: None,
        }
    }

    pub fn name(self) -> String {
        serde_json::to_string(&self)
            .unwrap_or_default()
            .replace('"', "")
    }
}

impl Finding {
    pub fn fix(self, fix: Phrase) -> Self {
        Self {
            fix: Some(fix),
            ..self
        }
    }

    pub fn about_tool(self, name: &str) -> Self {
        Self {
            subject: Some(Box::new(Subject::Tool(name.to_owned()))),
            ..self
        }
    }

    pub fn about_field(self, name: &str, document: Option<&str>) -> Self {
        let field = Subject::Field {
            name: name.to_owned(),
            document: document.map(str::to_owned),
        };
        Self {
            subject: Some(Box::new(field)),
            ..self
        }
    }

    pub fn tool(&self) -> Option<&str> {
        match self.subject.as_deref() {
            Some(Subject::Tool(name)) => Some(name),
            _ => None,
        }
    }

    /// The field's name, and the id of a document that has it.
    pub fn field(&self) -> Option<(&str, Option<&str>)> {
        match self.subject.as_deref() {
            Some(Subject::Field { name, document }) => Some((name, document.as_deref())),
            // Logs of the first release have no subjects, and kept this one among the message's values.
            None if self.code == Code::FieldNotSearchable => {
                Some((self.message.value("field")?, self.message.value("id")))
            }
            _ => None,
        }
    }

    /// Stored bytes that are not what was written.
    pub fn damaged(detail: impl fmt::Display) -> Self {
        Code::Damaged
            .because(phrase!(
                "Stored data is damaged ({detail}).",
                detail = detail
            ))
            .fix(phrase!(
                "Import the documents again, or open a pack that you exported earlier."
            ))
    }

    pub fn newer_version() -> Self {
        Code::NewerVersion
            .because(phrase!(
                "This data was written by a newer version of Limpid. It has been left untouched."
            ))
            .fix(phrase!(
                "Reload the page while online to get the newer version."
            ))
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
