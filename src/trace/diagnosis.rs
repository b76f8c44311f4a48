//! Each finding of a run with its layer, its evidence and something that can be done about it.

use super::{CallState, Ending, Reading, Run};
use crate::{
    agent::DEFAULT_MAX_STEPS,
    finding::{Code, Finding},
    json,
    phrase::{Phrase, quoted, shortened},
    search::Found,
    tools::{ToolResult, builtin::SEARCH_KNOWLEDGE},
    workspace::MOST_STEPS,
};
use serde::Serialize;
use serde_json::Value;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diagnosis {
    pub finding: Finding,
    pub layer: Layer,
    pub evidence: Vec<Phrase>,
    pub remedy: Option<Remedy>,
}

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

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Remedy {
    MakeSearchable { field: String },
    SwitchOnTool { tool: String },
    RaiseSteps { to: usize },
    AskInstead { question: String },
    SwitchOnEmbedder,
    AskAgain,
    EditTool { tool: String },
    OpenTools,
    OpenLibrary,
    OpenSettings,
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

impl Remedy {
    /// The words on its button.
    pub fn label(&self) -> Phrase {
        match self {
            Self::MakeSearchable { field } => phrase!("Make “{field}” searchable and ask again", field = field),
            Self::SwitchOnTool { tool } => phrase!("Switch on “{tool}” and ask again", tool = tool),
            Self::RaiseSteps { to } => phrase!("Allow {count|step|steps} and ask again", count = to),
            Self::AskInstead { question } => phrase!("Ask “{question}”", question = shortened(question, 80)),
            Self::SwitchOnEmbedder => phrase!("Switch on search by meaning and ask again"),
            Self::AskAgain => phrase!("Ask again"),
            Self::EditTool { tool } => phrase!("Edit “{tool}”", tool = tool),
            Self::OpenTools => phrase!("Open the tools"),
            Self::OpenLibrary => phrase!("Open the library"),
            Self::OpenSettings => phrase!("Open Settings"),
        }
    }
}

impl Run {
    /// One for each of [`Run::findings`], in the same order.
    pub fn diagnosis(&self, history: &[Arc<Run>]) -> Vec<Diagnosis> {
        let calls: Vec<_> = self.steps().into_iter().flat_map(|step| step.calls).collect();
        let diagnose = |finding: Finding| {
            let is_source = |state: &&CallState| match finding.code {
                Code::AwaitingApproval => state.asked_approval && state.verdict.is_none(),
                _ => state.finished.is_some_and(|finished| finished.result.findings().contains(&finding)),
            };
            let source = calls.iter().find(is_source);
            let layer = self.layer(&finding, source.is_some());
            let evidence = source.map_or_else(|| self.evidence(&finding, layer, history), evidence_of_call);
            Diagnosis { remedy: self.remedy(&finding, layer, source), finding, layer, evidence }
        };
        self.findings(history).into_iter().map(diagnose).collect()
    }

    fn layer(&self, finding: &Finding, is_from_call: bool) -> Layer {
        use Code::*;
        match finding.code {
            IndexEmpty | FieldMismatch | FieldNotSearchable | Unreadable => Layer::Index,
            LanguageMismatch | NoMatch | WeakMatch => Layer::Query,
            StorageFull | StorageUnavailable | NewerVersion | Damaged | WorkerFailed => Layer::Storage,
            ToolNotSent | ToolUndescribed | ToolNotChosen | ToolCallAsText | AwaitingApproval | StepLimit => {
                Layer::Tools
            }
            _ if is_from_call => Layer::Tools,
            _ if self.steps().iter().any(|step| step.failure().is_some_and(|failure| failure.finding == *finding)) => {
                Layer::Connection
            }
            _ => Layer::Answer,
        }
    }

    fn evidence(&self, finding: &Finding, layer: Layer, history: &[Arc<Run>]) -> Vec<Phrase> {
        let (setup, steps) = (self.setup(), self.steps());
        let wrote = |text: &str| phrase!("The model wrote: {text}", text = shortened(text.trim(), 300));
        let mut evidence = Vec::new();
        match (layer, finding.code) {
            (Layer::Connection, _) => {
                evidence.extend(setup.endpoint.as_ref().map(|endpoint| {
                    phrase!(
                        "The request was for the model “{model}” at “{url}”.",
                        model = endpoint.model,
                        url = endpoint.base_url
                    )
                }));
                let count = steps.iter().rev().take_while(|step| step.failure().is_some()).count();
                evidence.push(phrase!("It failed after {count|attempt|attempts}.", count = count));
            }
            (_, Code::StepLimit) => {
                let calls = steps.iter().flat_map(|step| &step.calls).map(|state| shortened(&state.call.name, 64));
                evidence.push(phrase!("The calls were {tools}.", tools = quoted(calls.take(20))));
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
                let named = setup.tools.iter().find(|spec| Some(spec.name.as_str()) == finding.message.value("tool"));
                if let Some(spec) = named.filter(|spec| code == Code::ToolNotChosen && !spec.description.is_empty()) {
                    evidence.push(phrase!("Its description reads: {text}", text = shortened(&spec.description, 300)));
                }
                evidence.extend((code == Code::ToolCallAsText).then(|| wrote(self.answer())));
            }
            (_, Code::ResultsUnused | Code::BadCitation) => {
                let mut numbers: Vec<_> = self.citable(history).iter().take(20).map(|&(number, _)| number).collect();
                numbers.sort_unstable();
                numbers.dedup();
                evidence.push(match numbers.iter().map(|number| format!("[{number}]")).collect::<String>().as_str() {
                    "" => phrase!("The model was given no passages."),
                    numbers => phrase!("The model was given the passages {numbers}.", numbers = numbers),
                });
            }
            _ => {
                let is_cause = |reading: &Reading| match reading {
                    Reading::Unusable { finding: own } => own == finding,
                    Reading::Verdicts { .. } => finding.code == Code::StrategyDegraded,
                    _ => false,
                };
                let cause = steps.iter().find(|step| step.reading.is_some_and(is_cause)).or(steps.last());
                let text = cause.and_then(|step| step.reply()).map(|reply| reply.text.trim());
                evidence.extend(text.filter(|text| !text.is_empty()).map(wrote));
            }
        }
        evidence
    }

    fn remedy(&self, finding: &Finding, layer: Layer, source: Option<&CallState>) -> Option<Remedy> {
        let setup = self.setup();
        let called = source.map(|state| state.call.name.as_str());
        let tool = called.or(finding.message.value("tool")).map(str::to_owned);
        let is_off = setup.tools_off.iter().any(|spec| Some(&spec.name) == tool.as_ref());
        let suggestion = source.and_then(found_by).and_then(|found| found.suggestion.clone());
        let more_steps = (setup.max_steps.saturating_mul(2)).clamp(DEFAULT_MAX_STEPS, MOST_STEPS);
        Some(match finding.code {
            Code::FieldNotSearchable => Remedy::MakeSearchable { field: finding.message.value("field")?.to_owned() },
            Code::LanguageMismatch => Remedy::SwitchOnEmbedder,
            Code::NoMatch | Code::WeakMatch => match suggestion {
                Some(question) => Remedy::AskInstead { question },
                None if called == Some(SEARCH_KNOWLEDGE) => Remedy::OpenLibrary,
                None => return None,
            },
            Code::ToolNotSent | Code::StepLimit if setup.max_steps == 0 => Remedy::RaiseSteps { to: more_steps },
            Code::StepLimit if more_steps > setup.max_steps => Remedy::RaiseSteps { to: more_steps },
            Code::ToolNotSent | Code::UnknownTool if is_off => Remedy::SwitchOnTool { tool: tool? },
            Code::ToolNotSent if tool.is_none() && setup.tools_off.iter().any(|spec| spec.name == SEARCH_KNOWLEDGE) => {
                Remedy::SwitchOnTool { tool: SEARCH_KNOWLEDGE.to_owned() }
            }
            Code::ToolNotSent | Code::UnknownTool => Remedy::OpenTools,
            Code::ToolUndescribed | Code::ToolNotChosen | Code::BadArguments | Code::ToolFailed => {
                Remedy::EditTool { tool: tool? }
            }
            Code::AwaitingApproval if matches!(self.ending(), Some(Ending::Cancelled { .. })) => Remedy::AskAgain,
            Code::RateLimited | Code::BadReply | Code::BadCitation | Code::StrategyDegraded | Code::BadOutput => {
                Remedy::AskAgain
            }
            Code::ToolCallAsText => Remedy::OpenSettings,
            Code::ConfigMissing | Code::Unreachable | Code::AuthFailed if layer == Layer::Tools => Remedy::OpenTools,
            _ if layer == Layer::Connection => Remedy::OpenSettings,
            _ if layer == Layer::Index => Remedy::OpenLibrary,
            _ => return None,
        })
    }
}

fn found_by<'a>(state: &CallState<'a>) -> Option<&'a Found> {
    if let ToolResult::Found(found) = state.finished?.result { Some(found) } else { None }
}

fn evidence_of_call(state: &CallState) -> Vec<Phrase> {
    let tool = shortened(&state.call.name, 64);
    let arguments = state.started.or(state.edited()).map_or_else(|| state.call.arguments.clone(), Value::to_string);
    let call = phrase!(
        "The call to “{tool}” had the arguments {arguments}",
        tool = tool,
        arguments = shortened(&arguments, 300)
    );
    let (Some(found), Some(started)) = (found_by(state), state.started) else { return vec![call] };
    let mut evidence = Vec::new();
    if let Some(query) = started.get("query") {
        evidence.push(phrase!(
            "The query sent to “{tool}” was “{query}”.",
            tool = tool,
            query = shortened(&json::plain(query), 300)
        ));
    }
    // Any other argument, such as a filter, may be the cause.
    evidence.extend((started.as_object().map_or(0, |members| members.len()) > evidence.len()).then_some(call));
    if !found.terms.is_empty() {
        let counts: Vec<_> =
            found.terms.iter().take(20).map(|count| format!("“{}” {}", count.term, count.passages)).collect();
        evidence.push(phrase!("Passages that have each term: {counts}.", counts = counts.join(", ")));
    }
    evidence
}
