//! A call that the model has made before in the same run.

use crate::{
    base::{
        finding::{Code, Finding},
        json,
    },
    text::{cues::Cues, words::runs},
    tools::{Approval, ToolSpec, ToolStatus, builtin},
    trace::{CallState, Purpose, Run, Step},
};

/// After this many refusals to repeat an effect, the model is told to answer.
const MOST_REFUSALS: usize = 2;
/// A tool whose name has none of these may change something.
const READING: Cues = Cues(&[
    "get", "list", "search", "find", "check", "read", "lookup", "look", "fetch", "query", "status",
    "poll", "recall", "roll", "random",
]);
#[rustfmt::skip]
const ASKS_FOR_MORE: Cues = Cues(&[
    "twice", "two times", "three times", "两次", "两遍", "三次", "三遍", "zweimal",
]);

pub fn has_effect(spec: &ToolSpec) -> bool {
    let is_reading = [builtin::CALCULATE, builtin::CURRENT_TIME].contains(&spec.name.as_str())
        || runs(&spec.name).iter().any(|word| READING.has(word));
    spec.approval == Approval::AlwaysRequire || !is_reading
}

fn calls_for_effect(run: &Run, state: &CallState) -> bool {
    let tools = &run.setup().tools;
    tools
        .iter()
        .any(|spec| spec.name == state.call.name && has_effect(spec))
}

fn is_same(a: &CallState, b: &CallState) -> bool {
    let arguments = |state: &CallState| {
        json::parse::<serde_json::Value>(&state.call.arguments)
            .map_err(|_| state.call.arguments.trim().to_owned())
    };
    a.call.name == b.call.name && arguments(a) == arguments(b)
}

/// Whether `state` would have an effect that one of the calls before it has had.
pub(super) fn repeats_effect(run: &Run, state: &CallState) -> bool {
    if !calls_for_effect(run, state)
        || state.verdict.is_some()
        || ASKS_FOR_MORE.are_in(&run.setup().question)
    {
        return false;
    }
    let steps = run.steps();
    let earlier = steps
        .iter()
        .flat_map(|step| &step.calls)
        .take_while(|other| other.call.id != state.call.id);
    // One that failed or was refused may be tried again, and one that the user edited was another call.
    let stands = |other: &CallState| {
        let has_failed = other
            .finished
            .is_some_and(|finished| finished.result.status() == ToolStatus::Error);
        other.edited().is_none() && !has_failed
    };
    earlier
        .filter(|other| stands(other))
        .any(|other| is_same(other, state))
}

pub(super) fn refusal(tool: &str) -> Finding {
    Code::RepeatedCall
        .because(phrase!("The model called “{tool}” again with the same arguments. It was not run a second time.", tool = tool))
        .fix(phrase!("The first call’s result stands. To have it done again, ask for it anew."))
        .about_tool(tool)
}

/// The refusal, once the model has shown that it will not stop by itself.
pub(super) fn stuck(steps: &[&Step]) -> Option<Finding> {
    let findings = steps
        .iter()
        .flat_map(|step| &step.calls)
        .filter_map(|state| state.finished)
        .flat_map(|finished| finished.result.findings());
    findings
        .filter(|finding| finding.code == Code::RepeatedCall)
        .nth(MOST_REFUSALS - 1)
        .cloned()
}

impl Run {
    /// A call that was run again for nothing: it gave what it had given, and nothing was changed in between.
    pub(crate) fn needless_repeat(&self) -> Option<Finding> {
        let steps = self.steps();
        // The checker and the judge of a plan search afresh on purpose.
        let own = steps
            .iter()
            .filter(|step| step.purpose.acts() || step.purpose == Purpose::Plan);
        let mut seen: Vec<&CallState> = Vec::new();
        for state in own
            .flat_map(|step| &step.calls)
            .filter(|state| state.started.is_some())
        {
            let result = state.finished?.result;
            let gave_the_same = |other: &&CallState| {
                is_same(other, state)
                    && other
                        .finished
                        .is_some_and(|finished| finished.result == result)
            };
            if calls_for_effect(self, state) {
                seen.clear();
            } else if seen.iter().any(gave_the_same) {
                let tool = &state.call.name;
                let finding = Code::RepeatedCall
                    .because(phrase!("The model called “{tool}” again with the same arguments, and got the same result.", tool = tool))
                    .fix(phrase!("More steps will not help. Reword the question, or choose another model."));
                return Some(finding.about_tool(tool));
            } else {
                seen.push(state);
            }
        }
        None
    }
}
