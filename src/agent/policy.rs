//! ReAct, as a pure function from a log to what happens next.

use crate::{
    finding::{Code, Finding},
    message::{Approval, Call, Reply},
    tools::check_call,
    trace::{CallState, Ending, Run, Step, Verdict},
};
use serde_json::Value;

const STEP_LIMIT_PROMPT: &str = include_str!("prompts/step_limit.md");

#[derive(Debug, PartialEq)]
pub enum Effect {
    AskModel {
        wait_ms: u64,
        with_tools: bool,
        prompt: Option<String>,
    },
    /// Answer a call without running it.
    Reject {
        call: String,
        findings: Vec<Finding>,
    },
    AskApproval {
        call: Call,
        arguments: Value,
        asked_before: bool,
    },
    /// Run these together.
    RunTools(Vec<(Call, Value)>),
    End(Ending),
}

/// `None` once the run has ended.
pub fn next(run: &Run) -> Option<Effect> {
    if run.ending().is_some() {
        return None;
    }
    let steps = run.steps();
    let Some(Step { outcome: Some(outcome), calls, .. }) = steps.last() else { return Some(ask_model(run, &steps, 0)) };
    Some(match outcome {
        Err(failure) => match failure.wait_ms(steps.iter().rev().map_while(Step::failure).count()) {
            Some(wait_ms) => ask_model(run, &steps, wait_ms),
            None => Effect::End(Ending::Failed { error: failure.finding.clone() }),
        },
        Ok(reply) if calls.is_empty() => Effect::End(ending(run, &steps, reply)),
        Ok(_) => settle(run, calls).unwrap_or_else(|| ask_model(run, &steps, 0)),
    })
}

fn ask_model(run: &Run, steps: &[Step], wait_ms: u64) -> Effect {
    let setup = run.setup();
    let turns = steps.iter().filter(|step| step.reply().is_some()).count();
    let is_last = turns >= setup.max_steps;
    let prompt = (is_last && turns > 0).then(|| STEP_LIMIT_PROMPT.trim_end().to_owned());
    Effect::AskModel { wait_ms, with_tools: !is_last && !setup.tools.is_empty(), prompt }
}

fn ending(run: &Run, steps: &[Step], reply: &Reply) -> Ending {
    if !reply.text.trim().is_empty() {
        return Ending::Answered;
    }
    let error = match steps.last() {
        Some(Step { prompt: Some(_), .. }) => run.step_limit(),
        _ if reply.truncated => Code::BadReply
            .because(phrase!("The model reached its limit on output before it began to answer."))
            .fix(phrase!("Ask for a shorter answer, or raise the limit on the server.")),
        _ => Code::BadReply
            .because(phrase!("The model replied with no text."))
            .fix(phrase!("Ask again, or choose another model.")),
    };
    Ending::Failed { error }
}

/// Clears the open calls one at a time, then runs them together. `None` when every call has its result.
fn settle(run: &Run, calls: &[CallState]) -> Option<Effect> {
    let tools = &run.setup().tools;
    let mut cleared = Vec::new();
    for state in calls.iter().filter(|state| state.finished.is_none()) {
        let Call { id, name, arguments, .. } = state.call;
        let reject = |findings| Some(Effect::Reject { call: id.clone(), findings });
        if state.started.is_some() {
            // The page closed while it ran. It may have had its effect, so it is never run again.
            return reject(vec![interrupted(name)]);
        }
        let arguments = match check_call(tools, name, arguments) {
            Ok(arguments) => arguments,
            Err(corrections) => return reject(corrections),
        };
        let needs_approval = tools.iter().any(|spec| spec.name == *name && spec.approval == Approval::AlwaysRequire);
        match state.verdict {
            Some(Verdict::Refuse { reason }) => return reject(vec![refused(name, reason)]),
            None if needs_approval => {
                return Some(Effect::AskApproval {
                    call: state.call.clone(),
                    arguments,
                    asked_before: state.asked_approval,
                });
            }
            _ => cleared.push((state.call.clone(), arguments)),
        }
    }
    (!cleared.is_empty()).then_some(Effect::RunTools(cleared))
}

pub fn interrupted(tool: &str) -> Finding {
    Code::Interrupted.because(phrase!("The call to “{tool}” was stopped before it gave a result.", tool = tool))
}

fn refused(tool: &str, reason: &str) -> Finding {
    Code::ApprovalDenied.because(match reason.trim() {
        "" => phrase!("The user refused the call to “{tool}”.", tool = tool),
        reason => phrase!("The user refused the call to “{tool}”: {reason}", tool = tool, reason = reason),
    })
}
