//! What a log means: each finding of a run with its layer, its evidence and something that can be done about it.

mod call_as_text;
mod codes;
mod deeds;
mod doubt;
mod evidence;
mod findings;
pub(crate) mod fit;
mod markdown;
mod needless;
mod path;
mod remedy;
mod server;
mod support;
mod tool_use;

pub use codes::Layer;
pub use markdown::to_markdown;
pub use path::{Link, LinkState};
pub use remedy::Remedy;

use crate::{
    base::{
        finding::{Code, Finding},
        phrase::Phrase,
    },
    search::SearchResults,
    tools::ToolResult,
    trace::{CallState, Run},
};
use codes::InLayer;
use evidence::evidence_of_call;
use serde::Serialize;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diagnosis {
    pub finding: Finding,
    pub layer: Layer,
    pub evidence: Vec<Phrase>,
    pub remedy: Option<Remedy>,
}

impl Run {
    /// One for each of [`Run::findings`], in the same order.
    pub fn diagnosis(&self, history: &[Arc<Run>]) -> Vec<Diagnosis> {
        let calls: Vec<_> = self
            .steps()
            .into_iter()
            .flat_map(|step| step.calls)
            .collect();
        let diagnose = |finding: Finding| {
            let is_source = |state: &&CallState| match finding.code {
                Code::AwaitingApproval => state.asked_approval && state.verdict.is_none(),
                _ => state
                    .finished
                    .is_some_and(|finished| finished.result.findings().contains(&finding)),
            };
            let source = calls.iter().find(is_source);
            let layer = self.layer(&finding, source.is_some());
            let evidence =
                source.map_or_else(|| self.evidence(&finding, layer, history), evidence_of_call);
            Diagnosis {
                remedy: self.remedy(&finding, layer, source, history),
                finding,
                layer,
                evidence,
            }
        };
        self.findings(history).into_iter().map(diagnose).collect()
    }

    fn layer(&self, finding: &Finding, is_from_call: bool) -> Layer {
        let is_from_request = || {
            self.steps().iter().any(|step| {
                step.failure()
                    .is_some_and(|failure| failure.finding == *finding)
            })
        };
        match codes::place_of(finding.code).0 {
            InLayer::Always(layer) => layer,
            InLayer::OfSource if is_from_call || self.lacks.contains(finding) => Layer::Tools,
            InLayer::OfSource if is_from_request() || self.fallback().as_ref() == Some(finding) => {
                Layer::Connection
            }
            InLayer::OfSource => Layer::Answer,
        }
    }
}

fn found_by<'a>(state: &CallState<'a>) -> Option<&'a SearchResults> {
    if let ToolResult::Found(found) = state.finished?.result {
        Some(found)
    } else {
        None
    }
}
