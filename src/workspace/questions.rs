//! Question sets: questions with what each should reach, their results, and how those compare with the last time.

use super::{
    Workspace,
    run::{self, RunOptions},
    tools::{Services, ToolSet},
};
use crate::{
    base::{
        finding::{Finding, Result},
        versioned,
    },
    llm::Model,
    search::Hit,
    tools::ToolStatus,
    trace::{Ending, Run},
};
use serde::{Deserialize, Serialize};
use std::{cmp::Ordering, fmt::Display, sync::Arc};

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct QuestionSet {
    version: u32,
    pub questions: Vec<Question>,
    pub latest: Vec<Outcome>,
    pub previous: Vec<Outcome>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub text: String,
    pub target: Target,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// The id of a document that the answer should cite.
    Document(String),
    /// The name of a tool that should give a result.
    Tool(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub question: Question,
    pub hit: bool,
    /// From 1: the document's best place in any search, cited or not, or the tool's place among the calls.
    pub rank: Option<usize>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    New,
    Same,
    Better,
    Worse,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Summary {
    pub questions: usize,
    pub hits: usize,
    pub hit_rate: f64,
    /// A question with no rank counts as 0.
    pub mean_reciprocal_rank: f64,
    pub with_findings: usize,
}

/// Asks with nobody watching, so a call that needs approval is refused.
pub async fn ask(
    question: &str,
    workspace: &Workspace,
    services: &Services,
    tools: &ToolSet,
    model: &dyn Model,
) -> Result<Run> {
    let (setup, offered) = run::set_up(
        workspace,
        tools,
        &model.choice(),
        question,
        RunOptions::default(),
    )?;
    run::unattended(setup, &offered, model, &*services.net.clock, &|_, _| false).await
}

impl Question {
    /// The question of a run that went well, with the document that it cited first or else the tool that it used last.
    pub fn from_run(run: &Run, history: &[Arc<Run>]) -> Option<Self> {
        let cited = run
            .citations(history)
            .first()
            .map(|(_, hit)| Target::Document(hit.passage.document_id.clone()));
        let calls = run.steps().into_iter().flat_map(|step| step.calls);
        let mut worked = calls.filter(|state| {
            state
                .finished
                .is_some_and(|done| done.result.status() == ToolStatus::Ok)
        });
        let target = cited.or_else(|| {
            worked
                .next_back()
                .map(|state| Target::Tool(state.call.name.clone()))
        })?;
        Some(Self {
            text: run.setup().question.clone(),
            target,
        })
    }

    /// Asks it, and judges the run.
    pub async fn try_out(
        &self,
        workspace: &Workspace,
        services: &Services,
        tools: &ToolSet,
        model: &dyn Model,
    ) -> Result<Outcome> {
        let run = ask(&self.text, workspace, services, tools, model).await?;
        Ok(self.judge_in(&run, services).await)
    }

    pub async fn judge_in(&self, run: &Run, services: &Services) -> Outcome {
        let mut outcome = self.judge(run);
        // A document that is not there at all explains the miss.
        if !outcome.hit
            && let Target::Document(id) = &self.target
            && let Err(absent) = services.knowledge.passages(id.clone(), 0..0).await
        {
            outcome.findings.push(absent);
        }
        outcome
    }

    /// Judges a run of this question that began its own conversation.
    ///
    /// A tool that needs approval is reached once it asks for it, so that a set can be run with every call refused.
    pub fn judge(&self, run: &Run) -> Outcome {
        let mut findings = run.findings(&[]);
        let (hit, rank) = match &self.target {
            Target::Document(id) => {
                let is_wanted = |(_, hit): (usize, &Hit)| hit.passage.document_id == *id;
                let place = run
                    .results()
                    .into_iter()
                    .filter_map(|finished| finished.passages().position(is_wanted))
                    .min();
                (
                    run.ending() == Some(&Ending::Answered)
                        && run.citations(&[]).into_iter().any(is_wanted),
                    place,
                )
            }
            Target::Tool(name) => {
                let calls: Vec<_> = run
                    .steps()
                    .into_iter()
                    .flat_map(|step| step.calls)
                    .collect();
                let mut hit = false;
                for state in calls.iter().filter(|state| state.call.name == *name) {
                    let result = state.finished.map(|finished| finished.result);
                    let was_held = state.asked_approval && state.started.is_none();
                    hit |=
                        was_held || result.is_some_and(|result| result.status() == ToolStatus::Ok);
                    findings.retain(|finding| {
                        !(was_held
                            && result.is_some_and(|result| result.findings().contains(finding)))
                    });
                }
                (hit, calls.iter().position(|state| state.call.name == *name))
            }
        };
        Outcome {
            question: self.clone(),
            hit,
            rank: rank.map(|place| place + 1),
            findings,
        }
    }
}

impl Default for QuestionSet {
    fn default() -> Self {
        Self {
            version: VERSION,
            questions: Vec::new(),
            latest: Vec::new(),
            previous: Vec::new(),
        }
    }
}

impl QuestionSet {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        versioned::read(bytes, VERSION)
    }

    /// Like [`Self::read`], with the caller's own finding for bytes that are no question set.
    pub fn read_or(bytes: &[u8], unreadable: &dyn Fn(&dyn Display) -> Finding) -> Result<Self> {
        versioned::read_or(bytes, VERSION, unreadable)
    }

    /// Adds a question, unless it is there already.
    pub fn add(&mut self, question: Question) {
        if !self.questions.contains(&question) {
            self.questions.push(question);
        }
    }

    /// Its results go with it, so that the totals are of the questions that are left.
    #[doc(hidden)]
    pub fn remove(&mut self, question: &Question) {
        self.questions.retain(|known| known != question);
        self.latest.retain(|outcome| outcome.question != *question);
        self.previous
            .retain(|outcome| outcome.question != *question);
    }

    /// Takes the results of running the whole set. The last ones become the previous ones.
    pub fn record(&mut self, outcomes: Vec<Outcome>) {
        self.previous = std::mem::replace(&mut self.latest, outcomes);
    }

    /// The previous result of the same question with the same target.
    pub fn before(&self, outcome: &Outcome) -> Option<&Outcome> {
        self.previous
            .iter()
            .find(|old| old.question == outcome.question)
    }

    /// A hit counts most, then the rank, then the number of findings.
    pub fn change(&self, outcome: &Outcome) -> Change {
        let badness = |outcome: &Outcome| {
            (
                !outcome.hit,
                outcome.rank.unwrap_or(usize::MAX),
                outcome.findings.len(),
            )
        };
        match self
            .before(outcome)
            .map(|old| badness(outcome).cmp(&badness(old)))
        {
            None => Change::New,
            Some(Ordering::Less) => Change::Better,
            Some(Ordering::Equal) => Change::Same,
            Some(Ordering::Greater) => Change::Worse,
        }
    }
}

impl Summary {
    pub fn of(outcomes: &[Outcome]) -> Self {
        let hits = outcomes.iter().filter(|outcome| outcome.hit).count();
        let count = outcomes.len().max(1) as f64;
        let ranks = outcomes.iter().filter_map(|outcome| outcome.rank);
        Self {
            questions: outcomes.len(),
            hits,
            hit_rate: hits as f64 / count,
            mean_reciprocal_rank: ranks.fold(0.0, |sum, rank| sum + 1.0 / rank.max(1) as f64)
                / count,
            with_findings: outcomes
                .iter()
                .filter(|outcome| !outcome.findings.is_empty())
                .count(),
        }
    }
}
