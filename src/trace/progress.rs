//! What a strategy has made of a run so far: the checklist of a plan, the verdicts of a check, the parsed answer.

use super::{CallState, Checked, Decision, Ending, Event, ParsedReply, Purpose, Run, Support};
use crate::{
    base::finding::Finding,
    tools::{ToolResult, ToolStatus, schema},
};
use serde::Serialize;
use serde_json::Value;
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Plan {
    pub items: Vec<PlanItem>,
    /// One for each round that was judged: `None` if the evidence sufficed, or else what was missing.
    pub judgements: Vec<Option<String>>,
    /// Why the plan or a judgement was set aside.
    pub fallback: Option<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PlanItem {
    pub goal: String,
    pub tool: String,
    /// The id of its call.
    pub call: String,
    /// From 1.
    pub round: usize,
    pub state: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    Waiting,
    AwaitingApproval,
    Running,
    Done,
    Empty,
    Refused,
    Failed,
}

impl CallState<'_> {
    pub fn progress(&self) -> Progress {
        match (
            self.finished.map(|finished| finished.result.status()),
            self.verdict,
        ) {
            (_, Some(Decision::Refuse { .. })) => Progress::Refused,
            (Some(ToolStatus::Ok), _) => Progress::Done,
            (Some(ToolStatus::Empty), _) => Progress::Empty,
            (Some(ToolStatus::Error), _) => Progress::Failed,
            _ if self.started.is_some() => Progress::Running,
            (_, None) if self.asked_approval => Progress::AwaitingApproval,
            _ => Progress::Waiting,
        }
    }
}

impl Run {
    /// `None` until a plan has been read, and in the other strategies.
    pub fn plan(&self) -> Option<Plan> {
        let steps = self.steps();
        let read = steps
            .iter()
            .filter(|step| matches!(step.purpose, Purpose::Plan | Purpose::Judge));
        let mut plan = None;
        for (step, round) in read.filter(|step| step.reading.is_some()).zip(1..) {
            let plan: &mut Plan = plan.get_or_insert_default();
            plan.items.extend(
                step.tasks()
                    .iter()
                    .zip(&step.calls)
                    .map(|(task, state)| PlanItem {
                        goal: task.goal.clone(),
                        tool: task.call.name.clone(),
                        call: task.call.id.clone(),
                        round,
                        state: state.progress(),
                    }),
            );
            match step.reading {
                Some(ParsedReply::Unusable { finding }) => plan.fallback = Some(finding.clone()),
                Some(ParsedReply::Tasks { missing, .. }) if round > 1 => {
                    plan.judgements.push(missing.clone())
                }
                _ => {}
            }
        }
        plan
    }

    /// The checker's verdicts on the draft's claims. They cite only passages that the model was given.
    pub fn verdicts(&self, history: &[Arc<Run>]) -> Vec<Checked> {
        let mut checked = Vec::new();
        for step in self.steps() {
            if let Some(ParsedReply::Verdicts { verdicts, .. }) = step.reading {
                let citable = self.citable(history);
                let has_value = self
                    .results()
                    .iter()
                    .any(|finished| matches!(finished.result, ToolResult::Value(_)));
                checked.clone_from(verdicts);
                for verdict in &mut checked {
                    // Only a tool's value can support a claim with no passage.
                    let rests_on_passages = !verdict.cites.is_empty() || !has_value;
                    verdict
                        .cites
                        .retain(|number| citable.iter().any(|(known, _)| known == number));
                    if verdict.support == Support::Supported
                        && rests_on_passages
                        && verdict.cites.is_empty()
                    {
                        verdict.support = Support::Overruled;
                    }
                }
            }
        }
        self.overrule(history, &mut checked);
        checked
    }

    /// The answer as a value that fits the run's schema.
    pub fn output(&self) -> Option<Value> {
        let schema = self
            .setup()
            .response_schema
            .as_ref()
            .filter(|_| self.ending() == Some(&Ending::Answered))?;
        schema::read_answer(schema, self.answer()).ok()
    }

    /// Whether the last event starts a call that a person allowed. It must be on record, or the call could run twice.
    pub fn has_just_started_approved_call(&self) -> bool {
        self.just_started()
            .is_some_and(|state| state.asked_approval)
    }

    /// The call that the last event starts.
    #[doc(hidden)]
    pub fn just_started(&self) -> Option<CallState<'_>> {
        let Event::ToolStarted { call, .. } = &self.events.last()?.event else {
            return None;
        };
        self.steps()
            .pop()?
            .calls
            .into_iter()
            .find(|state| state.call.id == *call)
    }

    /// Whether a call is waiting for a person. Such a run can be driven on after a reload.
    pub fn is_awaiting_approval(&self) -> bool {
        let is_waiting = |state: &CallState| state.progress() == Progress::AwaitingApproval;
        self.steps()
            .last()
            .is_some_and(|step| step.calls.iter().any(is_waiting))
    }
}
