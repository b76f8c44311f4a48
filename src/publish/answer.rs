//! A run as the widget shows it to a visitor: an answer with links, or the plain fact that there is none.

use super::results::Link;
use crate::{
    base::finding::Finding,
    tools::builtin::SEARCH_KNOWLEDGE,
    trace::{Ending, Run},
};
use serde::Serialize;
use std::sync::Arc;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    pub outcome: Outcome,
    /// Each with the number that the answer cites it by.
    pub sources: Vec<(usize, Link)>,
    /// Why it failed, or what to beware of in it.
    pub findings: Vec<Finding>,
    /// What the run searched for first. For a follow-up that includes the subject.
    pub searched: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Answered,
    /// The documents do not seem to answer. Whatever a model said then is a guess, and is not shown.
    Declined,
    Failed,
}

impl Answer {
    pub fn of(run: &Run, history: &[Arc<Run>]) -> Self {
        let (outcome, findings) = match run.ending() {
            Some(Ending::Answered) if run.finds_no_answer(history) => {
                (Outcome::Declined, Vec::new())
            }
            Some(Ending::Answered) => (Outcome::Answered, run.findings(history)),
            Some(Ending::Failed { error }) => (Outcome::Failed, vec![error.clone()]),
            _ => (Outcome::Failed, Vec::new()),
        };
        let steps = run.steps();
        let mut calls = steps.iter().flat_map(|step| &step.calls);
        let search = calls.find(|state| state.call.name == SEARCH_KNOWLEDGE);
        let cited = run.citations(history).into_iter();
        Self {
            outcome,
            sources: cited.map(|(number, hit)| (number, Link::of(hit))).collect(),
            findings,
            searched: search.and_then(|state| Some(state.started?["query"].as_str()?.to_owned())),
        }
    }
}
