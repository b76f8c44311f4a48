//! What in the log bears out a finding.

use super::{Layer, found_by};
use crate::{
    base::{
        finding::{Code, Finding},
        json,
        phrase::{Phrase, quoted, shortened},
    },
    trace::{CallState, ParsedReply, Run},
};
use serde_json::Value;
use std::sync::Arc;

impl Run {
    pub(super) fn evidence(
        &self,
        finding: &Finding,
        layer: Layer,
        history: &[Arc<Run>],
    ) -> Vec<Phrase> {
        let setup = self.setup();
        let steps = self.steps();
        let wrote = |text: &str| {
            phrase!(
                "The model wrote: {text}",
                text = shortened(text.trim(), 300)
            )
        };
        let mut evidence = Vec::new();
        match (layer, finding.code) {
            (Layer::Connection, _) => {
                if let Some(endpoint) = setup.model().endpoint() {
                    evidence.push(phrase!(
                        "The request was for the model “{model}” at “{url}”.",
                        model = endpoint.model,
                        url = endpoint.base_url
                    ));
                }
                let count = steps
                    .iter()
                    .rev()
                    .take_while(|step| step.failure().is_some())
                    .count();
                if count > 0 {
                    evidence.push(phrase!(
                        "It failed after {count|attempt|attempts}.",
                        count = count
                    ));
                }
            }
            (_, Code::UnsupportedClaim) => {
                let own = self
                    .unsupported(history)
                    .into_iter()
                    .find(|(own, _)| own == finding);
                evidence.extend(own.into_iter().flat_map(|(_, evidence)| evidence));
            }
            (Layer::Query, _) => {
                let searches = steps
                    .iter()
                    .flat_map(|step| &step.calls)
                    .filter(|state| found_by(state).is_some());
                evidence.extend(searches.take(3).flat_map(evidence_of_call));
            }
            (_, Code::ActionNotTaken) if steps.iter().all(|step| step.calls.is_empty()) => {
                evidence.push(phrase!("The model made no call."));
            }
            (_, Code::StepLimit | Code::RepeatedCall | Code::ActionNotTaken) => {
                let calls = steps
                    .iter()
                    .flat_map(|step| &step.calls)
                    .map(|state| shortened(&state.call.name, 64));
                evidence.push(phrase!(
                    "The calls were {tools}.",
                    tools = quoted(calls.take(20))
                ));
            }
            (Layer::Tools, code) => {
                let names = quoted(self.tools_sent().iter().map(|spec| &spec.name));
                evidence.push(match names.as_str() {
                    "" => phrase!("No tool was in the request."),
                    names => phrase!("The tools in the request were {tools}.", tools = names),
                });
                if code == Code::ToolNotSent && !setup.tools_off.is_empty() {
                    let names = quoted(setup.tools_off.iter().map(|spec| &spec.name));
                    evidence.push(phrase!("Switched off: {tools}.", tools = names));
                }
                let named = setup
                    .tools
                    .iter()
                    .find(|spec| Some(spec.name.as_str()) == finding.tool());
                if let Some(spec) =
                    named.filter(|spec| code == Code::ToolNotChosen && !spec.description.is_empty())
                {
                    evidence.push(phrase!(
                        "Its description reads: {text}",
                        text = shortened(&spec.description, 300)
                    ));
                }
                if code == Code::ToolCallAsText {
                    evidence.push(wrote(self.answer()));
                }
            }
            (_, Code::ResultsUnused | Code::BadCitation) => {
                let mut numbers: Vec<_> = self
                    .citable(history)
                    .iter()
                    .take(20)
                    .map(|&(number, _)| number)
                    .collect();
                numbers.sort_unstable();
                numbers.dedup();
                evidence.push(
                    match numbers
                        .iter()
                        .map(|number| format!("[{number}]"))
                        .collect::<String>()
                        .as_str()
                    {
                        "" => phrase!("The model was given no passages."),
                        numbers => phrase!(
                            "The model was given the passages {numbers}.",
                            numbers = numbers
                        ),
                    },
                );
            }
            _ => {
                let is_cause = |reading: &ParsedReply| match reading {
                    ParsedReply::Unusable { finding: own } => own == finding,
                    ParsedReply::Verdicts { .. } => finding.code == Code::StrategyDegraded,
                    _ => false,
                };
                let cause = steps
                    .iter()
                    .find(|step| step.reading.is_some_and(is_cause))
                    .or(steps.last());
                let text = cause
                    .and_then(|step| step.reply())
                    .map(|reply| reply.text.trim());
                evidence.extend(text.filter(|text| !text.is_empty()).map(wrote));
            }
        }
        evidence
    }
}

pub(super) fn evidence_of_call(state: &CallState) -> Vec<Phrase> {
    let tool = shortened(&state.call.name, 64);
    let arguments = state
        .started
        .or(state.edited())
        .map_or_else(|| state.call.arguments.clone(), Value::to_string);
    let call = phrase!(
        "The call to “{tool}” had the arguments {arguments}",
        tool = tool,
        arguments = shortened(&arguments, 300)
    );
    let (Some(found), Some(started)) = (found_by(state), state.started) else {
        return vec![call];
    };
    let mut evidence = Vec::new();
    if let Some(query) = started.get("query") {
        evidence.push(phrase!(
            "The query sent to “{tool}” was “{query}”.",
            tool = tool,
            query = shortened(&json::plain(query), 300)
        ));
    }
    // Any other argument, such as a filter, may be the cause.
    if started.as_object().map_or(0, |members| members.len()) > evidence.len() {
        evidence.push(call);
    }
    if !found.terms.is_empty() {
        let counts: Vec<_> = found
            .terms
            .iter()
            .take(20)
            .map(|count| format!("“{}” {}", count.term, count.passages))
            .collect();
        evidence.push(phrase!(
            "Passages that have each term: {counts}.",
            counts = counts.join(", ")
        ));
    }
    evidence
}
