//! A run: one question and everything that came of it, as an append-only log.

use super::{Ending, Event, Finished, Logged, Purpose, Setup, Step, Strategy, Written, steps};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        versioned,
    },
    llm::{
        Capabilities,
        message::{Call, Reply, Usage},
    },
    quote,
    search::Hit,
    tools::ToolResult,
};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    version: u32,
    /// Ids sort in the order in which runs began.
    pub id: String,
    pub events: Vec<Logged>,
    /// What the model had written of a reply that never ended.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) unfinished: String,
    /// Why it began without tools that it should have had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) lacks: Vec<Finding>,
}

/// A passage with the number by which it is cited.
pub type Cited<'a> = (usize, &'a Hit);

impl Run {
    pub fn start(id: String, at: u64, setup: Setup) -> Self {
        Self {
            version: VERSION,
            id,
            events: vec![Logged {
                at,
                event: Event::RunStarted(setup),
            }],
            unfinished: String::new(),
            lacks: Vec::new(),
        }
    }

    #[doc(hidden)]
    pub fn lacking(self, lacks: Vec<Finding>) -> Self {
        Self { lacks, ..self }
    }

    pub fn read(bytes: &[u8]) -> Result<Self> {
        versioned::read(bytes, VERSION)
    }

    pub(super) fn is_from_newer_version(&self) -> bool {
        self.version > VERSION
    }

    pub fn setup(&self) -> &Setup {
        static NONE: Setup = Setup {
            question: String::new(),
            instructions: String::new(),
            tools: Vec::new(),
            endpoint: None,
            page_model: None,
            max_steps: 0,
            strategy: Strategy::React,
            token_budget: 0,
            response_schema: None,
            tools_off: Vec::new(),
            capabilities: Capabilities::UNKNOWN,
        };
        match self.events.first().map(|logged| &logged.event) {
            Some(Event::RunStarted(setup)) => setup,
            _ => &NONE,
        }
    }

    /// `None` while it is running, and for good if its tab was closed.
    pub fn ending(&self) -> Option<&Ending> {
        match &self.events.last()?.event {
            Event::RunEnded(ending) => Some(ending),
            _ => None,
        }
    }

    pub fn steps(&self) -> Vec<Step<'_>> {
        steps::fold(&self.events)
    }

    /// The last turn's text. A run that failed has none, whatever the model had begun to write.
    pub fn answer(&self) -> &str {
        match self.ending() {
            Some(Ending::Answered) if let Some(written) = self.written() => &written.text,
            Some(Ending::Answered) => self.last_words().map_or("", |reply| &reply.text),
            Some(Ending::Cancelled { partial }) => partial,
            _ => "",
        }
    }

    /// The answer, or for a run that failed or was cut off, the text that was on screen by then.
    #[doc(hidden)]
    pub fn shown_text(&self) -> &str {
        match self.ending() {
            Some(Ending::Answered | Ending::Cancelled { .. }) => self.answer(),
            _ if self.unfinished.is_empty() => self.draft(),
            _ => &self.unfinished,
        }
    }

    /// The finished draft of a run that checks its answer.
    pub(crate) fn draft(&self) -> &str {
        let steps = self.steps();
        let last = steps.iter().rfind(|step| step.purpose == Purpose::Draft);
        last.and_then(Step::reply)
            .filter(|reply| reply.calls.is_empty())
            .map_or("", |reply| &reply.text)
    }

    pub fn written(&self) -> Option<&Written> {
        self.events
            .iter()
            .rev()
            .find_map(|logged| match &logged.event {
                Event::AnswerWritten(written) => Some(written),
                _ => None,
            })
    }

    /// What its searches quoted, as Markdown with citations.
    #[doc(hidden)]
    pub fn quotations(&self) -> String {
        let mut quoted = Vec::new();
        for finished in self.results() {
            let ToolResult::Found(found) = finished.result else {
                continue;
            };
            for quotation in &found.quotations {
                if let Some(number) = finished.numbers.get(quotation.hit) {
                    quoted.push(quote::cited(&quotation.markdown, &format!("[{number}]")));
                }
            }
        }
        quoted.join("\n\n")
    }

    /// Whether its citations are the loop's, since the model gave none.
    pub fn has_attached_citations(&self) -> bool {
        self.written()
            .is_some_and(|written| !written.attached.is_empty())
    }

    /// Whether the answer is Limpid's own, such as a quotation that stands in for a model that failed.
    #[doc(hidden)]
    pub fn has_stand_in_answer(&self) -> bool {
        self.written().is_some() && !self.has_attached_citations()
    }

    /// Whether it has gone that way, by choice or because no tools reach the model.
    pub fn searches_first(&self) -> bool {
        let is_own = |step: &Step| matches!(step.purpose, Purpose::Search | Purpose::Read);
        let steps = self.steps();
        steps.iter().any(is_own)
            || (self.setup().strategy == Strategy::Retrieve && !steps.is_empty())
    }

    /// The last reply that was meant for the user.
    pub(crate) fn last_words(&self) -> Option<&Reply> {
        self.steps()
            .iter()
            .rev()
            .filter(|step| step.purpose.speaks())
            .find_map(Step::reply)
    }

    /// Whether the model was still writing this call when it reached its limit on output.
    pub(crate) fn was_cut(&self, call: &Call) -> bool {
        let mut replies = self.steps().into_iter().filter_map(|step| step.reply());
        replies.any(|reply| reply.truncated && reply.calls.last() == Some(call))
    }

    pub fn step_limit(&self) -> Finding {
        Code::StepLimit
            .because(phrase!(
                "The agent used up its {steps|step|steps} and was told to answer without tools.",
                steps = self.setup().max_steps
            ))
            .fix(phrase!(
                "Raise the step limit in Settings, or ask a narrower question."
            ))
    }

    pub fn reasoning(&self) -> String {
        let thoughts = self
            .steps()
            .into_iter()
            .filter_map(|step| step.reply())
            .map(|reply| reply.reasoning.trim());
        thoughts
            .filter(|thought| !thought.is_empty())
            .collect::<Vec<_>>()
            .join("\n\n")
    }

    pub fn elapsed_ms(&self) -> u64 {
        self.events
            .first()
            .zip(self.events.last())
            .map_or(0, |(first, last)| last.at.saturating_sub(first.at))
    }

    /// The tokens of the whole run, if the server counted them.
    pub fn usage(&self) -> Option<Usage> {
        let add = |a: Usage, b: Usage| Usage {
            input: a.input.saturating_add(b.input),
            output: a.output.saturating_add(b.output),
        };
        self.steps()
            .iter()
            .filter_map(|step| step.reply()?.usage)
            .reduce(add)
    }

    pub fn results(&self) -> Vec<Finished<'_>> {
        self.steps()
            .into_iter()
            .flat_map(|step| step.calls)
            .filter_map(|state| state.finished)
            .collect()
    }

    /// The passages that this run gave to the model.
    pub fn passages(&self) -> Vec<Cited<'_>> {
        self.results()
            .into_iter()
            .flat_map(Finished::passages)
            .collect()
    }

    /// Every passage that the model may cite: this run's first, then those of earlier runs, newest first.
    pub fn citable<'a>(&'a self, history: &'a [Arc<Run>]) -> Vec<Cited<'a>> {
        self.passages()
            .into_iter()
            .chain(history.iter().rev().flat_map(|run| run.passages()))
            .collect()
    }

    /// The passages that the answer cites, in the order of their first citation.
    pub fn citations<'a>(&'a self, history: &'a [Arc<Run>]) -> Vec<Cited<'a>> {
        let citable = self.citable(history);
        let find = |number| citable.iter().find(|(known, _)| *known == number).copied();
        self.prose().cited().into_iter().filter_map(find).collect()
    }
}
