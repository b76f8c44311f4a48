//! Where each code belongs: its layer, and the link of the path that it breaks.

use super::Link;
use crate::base::{finding::Code, phrase::Phrase};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    Connection,
    Tools,
    Query,
    Index,
    Answer,
    Storage,
}

impl Layer {
    pub fn label(self) -> Phrase {
        match self {
            Self::Connection => phrase!("Connection"),
            Self::Tools => phrase!("Tools"),
            Self::Query => phrase!("Query"),
            Self::Index => phrase!("Index"),
            Self::Answer => phrase!("Answer"),
            Self::Storage => phrase!("Storage"),
        }
    }
}

pub(super) enum InLayer {
    Always(Layer),
    /// A tool, the model's server or the loop itself can each raise it, and it belongs to whichever did.
    OfSource,
}

pub(super) enum Breaks {
    Own(Link),
    /// The link that its layer stands for.
    OfLayer,
    Nothing,
}

/// There is no wildcard here, so that a new code must be given its place.
pub(super) fn place_of(code: Code) -> (InLayer, Breaks) {
    use {Breaks::*, Code::*, InLayer::*};
    match code {
        ToolsUnsupported => (Always(Layer::Connection), Own(Link::ToolsSent)),
        ContextTruncated => (Always(Layer::Connection), Own(Link::Configured)),
        ToolNotSent => (Always(Layer::Tools), Own(Link::ToolsSent)),
        ToolUndescribed | ToolUnclear | ToolNotChosen | ToolCallAsText | UnknownTool
        | ActionNotTaken | RepeatedCall => (Always(Layer::Tools), Own(Link::Chosen)),
        AwaitingApproval | ApprovalDenied => (Always(Layer::Tools), Own(Link::Approved)),
        BadArguments => (Always(Layer::Tools), Own(Link::ArgumentsValid)),
        ToolFailed => (Always(Layer::Tools), OfLayer),
        StepLimit => (Always(Layer::Tools), Nothing),
        LanguageMismatch | NoMatch | WeakMatch | NoAnswer => (Always(Layer::Query), OfLayer),
        IndexEmpty | FieldMismatch | FieldNotSearchable | Unreadable => {
            (Always(Layer::Index), OfLayer)
        }
        ResultsUnused => (Always(Layer::Answer), Own(Link::PassagesUsed)),
        BadCitation | UnsupportedClaim => (Always(Layer::Answer), Own(Link::Cited)),
        StrategyDegraded | BadOutput => (Always(Layer::Answer), Nothing),
        StorageFull | StorageUnavailable | NewerVersion | Damaged | WorkerFailed => {
            (Always(Layer::Storage), OfLayer)
        }
        ConfigMissing | Unreachable | AuthFailed | RateLimited | ServerError | BadReply
        | Interrupted | InvalidInput | LimitExceeded | NotFound => (OfSource, OfLayer),
    }
}
