//! The log folded into steps: each a request to the model, its reply and the calls in that reply, or the loop's own search.

use super::{Decision, Event, Logged, ParsedReply, Purpose, Task};
use crate::{
    http::Failure,
    llm::message::{Call, Reply},
    search::Hit,
    tools::ToolResult,
};
use serde_json::Value;

pub struct Step<'a> {
    pub purpose: Purpose,
    pub with_tools: bool,
    pub prompt: Option<&'a str>,
    pub started_at: u64,
    /// `None` while the model is still writing.
    pub outcome: Option<Result<&'a Reply, &'a Failure>>,
    pub elapsed_ms: u64,
    pub reading: Option<&'a ParsedReply>,
    /// The reply's own calls, or those of the tasks that were read from it.
    pub calls: Vec<CallState<'a>>,
}

pub struct CallState<'a> {
    pub call: &'a Call,
    pub asked_approval: bool,
    pub verdict: Option<&'a Decision>,
    /// The arguments that the tool was started with, once it has been.
    pub started: Option<&'a Value>,
    pub finished: Option<Finished<'a>>,
}

#[derive(Clone, Copy)]
pub struct Finished<'a> {
    pub result: &'a ToolResult,
    pub numbers: &'a [usize],
    pub content: &'a str,
    pub raw: &'a [Value],
    pub elapsed_ms: u64,
}

impl<'a> Step<'a> {
    fn new(purpose: Purpose, started_at: u64) -> Self {
        Self {
            purpose,
            with_tools: false,
            prompt: None,
            started_at,
            reading: None,
            outcome: None,
            elapsed_ms: 0,
            calls: Vec::new(),
        }
    }

    pub fn reply(&self) -> Option<&'a Reply> {
        self.outcome?.ok()
    }

    pub fn failure(&self) -> Option<&'a Failure> {
        self.outcome?.err()
    }

    pub fn tasks(&self) -> &'a [Task] {
        if let Some(ParsedReply::Tasks { tasks, .. }) = self.reading {
            tasks
        } else {
            &[]
        }
    }

    fn call(&mut self, id: &str) -> Option<&mut CallState<'a>> {
        self.calls.iter_mut().find(|state| state.call.id == id)
    }

    fn apply(&mut self, Logged { at, event }: &'a Logged) -> Option<()> {
        match event {
            Event::ModelFailed(failure) => {
                (self.outcome, self.elapsed_ms) =
                    (Some(Err(failure)), at.saturating_sub(self.started_at))
            }
            Event::ModelReplied(reply) => {
                (self.outcome, self.elapsed_ms) =
                    (Some(Ok(reply)), at.saturating_sub(self.started_at));
                self.calls = reply
                    .calls
                    .iter()
                    .filter(|_| self.purpose.acts())
                    .map(CallState::waiting)
                    .collect();
            }
            Event::ReplyRead(reading) => {
                self.reading = Some(reading);
                self.calls = self
                    .tasks()
                    .iter()
                    .map(|task| CallState::waiting(&task.call))
                    .collect();
            }
            Event::ApprovalRequested { call } => self.call(call)?.asked_approval = true,
            Event::ApprovalDecided { call, verdict } => self.call(call)?.verdict = Some(verdict),
            Event::ToolStarted { call, arguments } => self.call(call)?.started = Some(arguments),
            Event::ToolFinished {
                call,
                result,
                numbers,
                content,
                elapsed_ms,
                raw,
            } => {
                self.call(call)?.finished = Some(Finished {
                    result,
                    numbers,
                    content,
                    raw,
                    elapsed_ms: *elapsed_ms,
                });
            }
            Event::SearchPlanned { call } => self.calls = vec![CallState::waiting(call)],
            Event::RunStarted(_)
            | Event::ModelRequested { .. }
            | Event::AnswerWritten(_)
            | Event::ClaimsCompared { .. }
            | Event::RunEnded(_) => {}
        }
        Some(())
    }
}

impl<'a> CallState<'a> {
    fn waiting(call: &'a Call) -> Self {
        Self {
            call,
            asked_approval: false,
            verdict: None,
            started: None,
            finished: None,
        }
    }

    /// The arguments that a person put in place of the model's.
    pub fn edited(&self) -> Option<&'a Value> {
        if let Some(Decision::Edit { arguments }) = self.verdict {
            Some(arguments)
        } else {
            None
        }
    }
}

impl<'a> Finished<'a> {
    /// The result's passages with their citation numbers.
    pub fn passages(self) -> impl Iterator<Item = (usize, &'a Hit)> {
        let hits = if let ToolResult::Found(found) = self.result {
            &found.hits[..]
        } else {
            &[]
        };
        self.numbers.iter().copied().zip(hits)
    }
}

pub fn fold(events: &[Logged]) -> Vec<Step<'_>> {
    let mut steps: Vec<Step> = Vec::new();
    for logged in events {
        match &logged.event {
            Event::ModelRequested {
                purpose,
                with_tools,
                prompt,
            } => steps.push(Step {
                with_tools: *with_tools,
                prompt: prompt.as_deref(),
                ..Step::new(*purpose, logged.at)
            }),
            Event::SearchPlanned { .. } => steps.push(Step::new(Purpose::Search, logged.at)),
            _ => {}
        }
        if let Some(step) = steps.last_mut() {
            step.apply(logged);
        }
    }
    steps
}
