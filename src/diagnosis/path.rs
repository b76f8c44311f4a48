//! The path from a question to a cited answer, with the links that broke.

use super::{
    Diagnosis, Layer,
    codes::{Breaks, place_of},
};
use crate::{
    base::{finding::Code, phrase::Phrase},
    tools::ToolResult,
    trace::{CallState, Decision, Ending, Run},
};
use serde::Serialize;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    Configured,
    ToolsSent,
    Chosen,
    Approved,
    ArgumentsValid,
    /// The search or other call itself.
    Query,
    Index,
    PassagesUsed,
    Cited,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkState {
    Ok,
    Broken(Code),
    NotReached,
    NotNeeded,
}

impl Link {
    pub fn label(self) -> Phrase {
        match self {
            Self::Configured => phrase!("Configured"),
            Self::ToolsSent => phrase!("Tools sent"),
            Self::Chosen => phrase!("Chosen"),
            Self::Approved => phrase!("Approved"),
            Self::ArgumentsValid => phrase!("Arguments valid"),
            Self::Query => phrase!("Query"),
            Self::Index => phrase!("Index"),
            Self::PassagesUsed => phrase!("Passages used"),
            Self::Cited => phrase!("Cited"),
        }
    }

    fn broken_by(
        Diagnosis { finding, layer, .. }: &Diagnosis,
        calls: &[CallState],
    ) -> Option<Self> {
        // A poor description did no harm if the tool was chosen all the same.
        if finding.code == Code::ToolUndescribed
            && calls
                .iter()
                .any(|state| Some(&*state.call.name) == finding.tool())
        {
            return None;
        }
        match (place_of(finding.code).1, layer) {
            (Breaks::Own(link), _) => Some(link),
            (Breaks::Nothing, _) | (Breaks::OfLayer, Layer::Answer) => None,
            (Breaks::OfLayer, Layer::Connection) => Some(Self::Configured),
            (Breaks::OfLayer, Layer::Query | Layer::Tools) => Some(Self::Query),
            (Breaks::OfLayer, Layer::Index | Layer::Storage) => Some(Self::Index),
        }
    }
}

impl LinkState {
    pub fn label(self) -> Phrase {
        match self {
            Self::Ok => phrase!("passed"),
            Self::Broken(_) => phrase!("broken"),
            Self::NotReached => phrase!("not reached"),
            Self::NotNeeded => phrase!("not needed"),
        }
    }
}

impl Run {
    /// Every link, in order.
    pub fn path(&self, history: &[Arc<Run>]) -> [(Link, LinkState); 9] {
        let has_reply = self.steps().iter().any(|step| step.reply().is_some());
        let calls: Vec<_> = self
            .steps()
            .into_iter()
            .flat_map(|step| step.calls)
            .collect();
        let any = |holds: &dyn Fn(&CallState) -> bool| calls.iter().any(holds);
        let is_cited = !self.citations(history).is_empty();
        let diagnosis = self.diagnosis(history);
        let passed = [
            (
                Link::Configured,
                has_reply
                    || self.written().is_some()
                    || diagnosis
                        .iter()
                        .any(|one| one.finding.code == Code::ToolsUnsupported),
            ),
            (Link::ToolsSent, has_reply && !self.tools_sent().is_empty()),
            (Link::Chosen, !calls.is_empty() && !self.searches_first()),
            (
                Link::Approved,
                any(&|state| {
                    matches!(state.verdict, Some(Decision::Allow | Decision::Edit { .. }))
                }),
            ),
            (Link::ArgumentsValid, any(&|state| state.started.is_some())),
            (
                Link::Query,
                any(&|state| state.started.is_some() && state.finished.is_some()),
            ),
            (
                Link::Index,
                any(&|state| {
                    matches!(
                        state.finished.map(|done| done.result),
                        Some(ToolResult::Found(_))
                    )
                }),
            ),
            (Link::PassagesUsed, is_cited),
            (Link::Cited, is_cited),
        ];
        let is_settled = |link| match link {
            Link::Approved => any(&|state| state.finished.is_some()),
            Link::ToolsSent | Link::Chosen => self.searches_first(),
            _ => false,
        };
        let mut is_cut = false;
        passed.map(|(link, has_passed)| {
            let state = match diagnosis
                .iter()
                .find(|one| Link::broken_by(one, &calls) == Some(link))
            {
                Some(one) => LinkState::Broken(one.finding.code),
                None if has_passed => LinkState::Ok,
                None if is_settled(link) => LinkState::NotNeeded,
                None if is_cut || self.ending() != Some(&Ending::Answered) => LinkState::NotReached,
                None => LinkState::NotNeeded,
            };
            is_cut |= matches!(state, LinkState::Broken(_));
            (link, state)
        })
    }
}
