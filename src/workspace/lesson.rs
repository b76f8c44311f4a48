//! A lesson: a small workspace with something broken in it, and a goal that a run can meet.

use crate::{
    base::{
        finding::{Code, Result},
        limits::{LESSON_BYTES, MEGABYTE},
        phrase::Phrase,
        versioned,
    },
    ingest::{Document, record::Field},
    library::Source,
    quote::as_text,
    simulated::server::{SimulatedServer, Switches},
    tools::ToolStatus,
    trace::{Ending, Run, Strategy},
    workspace::{Settings, Suggestion, Workspace},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::sync::Arc;

const VERSION: u32 = 1;
const SWITCHES: &str = "switches";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    version: u32,
    pub title: String,
    /// The situation and the task, in Markdown.
    pub story: String,
    pub hint: String,
    /// Shown once the goal is met.
    #[serde(default)]
    pub moral: String,
    pub question: String,
    pub goal: Goal,
    #[serde(default)]
    pub start: Start,
    /// The files of records that some of its documents came from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tables: Vec<Table>,
}

/// Enough for a student to read a file of records again with other columns.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub path: String,
    pub source: Source,
    /// The file in base64.
    pub original: String,
}

/// What a run must have done. Whatever is left out is not asked for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Goal {
    /// The document that the answer cites first.
    pub cites: Option<String>,
    /// Tools that gave a result.
    pub tools: Vec<String>,
    pub answer_includes: Vec<String>,
    pub strategy: Option<Strategy>,
    /// Whether meaning must have counted in the score of a cited passage.
    pub by_meaning: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_warning: bool,
}

/// The workspace as the lesson begins.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Start {
    pub settings: Settings,
    pub toolbox: Value,
    pub fields: Option<Vec<Field>>,
    /// Added as `addDocuments` adds them, so the fields may refuse them.
    pub records: Vec<Value>,
    pub documents: Vec<Document>,
    pub needs_model: bool,
    /// It answers in place of the chosen model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<SimulatedServer>,
}

impl Lesson {
    pub fn new(
        title: String,
        story: String,
        hint: String,
        question: String,
        goal: Goal,
        start: Start,
    ) -> Self {
        Self {
            version: VERSION,
            title,
            story,
            hint,
            moral: String::new(),
            question,
            goal,
            start,
            tables: Vec::new(),
        }
    }

    #[doc(hidden)]
    pub fn with_tables(self, tables: Vec<Table>) -> Self {
        Self { tables, ..self }
    }

    #[doc(hidden)]
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// Refuses a goal that any run would meet, or that asks for words which nothing in the lesson has.
    #[doc(hidden)]
    pub fn check_goal(&self) -> Result<()> {
        if self.goal == Goal::default() {
            return Err(Code::InvalidInput
                .because(phrase!(
                    "The lesson has no goal, so any answer would meet it."
                ))
                .fix(phrase!("Choose a document, a tool or some words.")));
        }
        let Start {
            documents,
            records,
            toolbox,
            ..
        } = &self.start;
        let given = format!("{} {} {toolbox}", self.story, json!(records));
        // What a tool returns is not known until it runs.
        let is_there = |text: &&String| {
            !self.goal.tools.is_empty()
                || says(&given, text)
                || documents.iter().any(|document| says(&document.text, text))
        };
        match self.goal.answer_includes.iter().find(|text| !is_there(text)) {
            Some(text) => Err(Code::InvalidInput
                .because(phrase!("No document, tool or story has “{text}”, so no answer could say it.", text = text))
                .fix(phrase!("Copy the words from the document, or give them in the story for the student to add."))),
            None => Ok(()),
        }
    }

    pub fn read(bytes: &[u8]) -> Result<Self> {
        if bytes.len() > LESSON_BYTES {
            return Err(Code::LimitExceeded
                .because(phrase!(
                    "A lesson may be at most {limit} MB.",
                    limit = LESSON_BYTES / MEGABYTE
                ))
                .fix(phrase!("Keep only the documents that it needs.")));
        }
        versioned::read_or(bytes, VERSION, &|detail| {
            Code::InvalidInput
                .because(phrase!(
                    "This is not a Limpid lesson ({detail}).",
                    detail = detail
                ))
                .fix(phrase!(
                    "Save the lesson again, or compare it with docs/teaching.md."
                ))
        })
    }

    /// Its workspace, still without documents. A lesson is trusted no more than a pack.
    pub fn workspace(&self, id: String) -> Result<Workspace> {
        let mut workspace = Workspace::new(String::new(), self.title.clone());
        workspace.suggestions = vec![Suggestion {
            question: self.question.clone(),
            document: None,
        }];
        (workspace.settings, workspace.toolbox) =
            (self.start.settings.clone(), self.start.toolbox.clone());
        workspace.lesson = json!(self);
        Workspace::from_elsewhere(&json!(workspace), id)
    }
}

impl Workspace {
    /// The server of its lesson, as the student has set it.
    pub fn simulated_server(&self) -> Option<SimulatedServer> {
        let mut server = SimulatedServer::deserialize(self.lesson["start"].get("server")?).ok()?;
        server.switches = Switches::deserialize(&self.lesson[SWITCHES]).unwrap_or(server.switches);
        Some(server)
    }

    /// They are kept beside the lesson's start, which Reset goes back to.
    pub fn set_switches(&mut self, switches: Switches) {
        if let Some(lesson) = self.lesson.as_object_mut() {
            lesson.insert(SWITCHES.to_owned(), json!(switches));
        }
    }
}

impl Goal {
    /// Each condition in words, with whether the run meets it.
    pub fn conditions(&self, run: Option<(&Run, &[Arc<Run>])>) -> Vec<(Phrase, bool)> {
        let run = run.filter(|(run, _)| run.ending() == Some(&Ending::Answered));
        let holds = |test: &dyn Fn(&Run, &[Arc<Run>]) -> bool| {
            run.is_some_and(|(run, history)| test(run, history))
        };
        let mut conditions = Vec::new();
        if let Some(strategy) = self.strategy {
            let said = match strategy {
                Strategy::React => phrase!("The agent works step by step"),
                Strategy::Plan => phrase!("The agent follows a plan"),
                Strategy::Check => phrase!("The agent checks its draft"),
                Strategy::Retrieve => phrase!("The agent searches first"),
            };
            conditions.push((said, holds(&|run, _| run.setup().strategy == strategy)));
        }
        if self.by_meaning {
            let has_meaning = |run: &Run, history: &[_]| {
                run.citations(history)
                    .iter()
                    .any(|(_, hit)| hit.explanation.semantic > 0.0)
            };
            conditions.push((phrase!("Search by meaning takes part"), holds(&has_meaning)));
        }
        for tool in &self.tools {
            let gave_result = |run: &Run, _: &[_]| {
                let mut calls = run.steps().into_iter().flat_map(|step| step.calls);
                calls.any(|state| {
                    state.call.name == *tool
                        && state
                            .finished
                            .is_some_and(|finished| finished.result.status() == ToolStatus::Ok)
                })
            };
            conditions.push((
                phrase!("The tool “{tool}” gives a result", tool = tool),
                holds(&gave_result),
            ));
        }
        if let Some(id) = &self.cites {
            let is_first = |run: &Run, history: &[_]| {
                run.citations(history)
                    .first()
                    .is_some_and(|(_, hit)| hit.passage.document_id == *id)
            };
            conditions.push((
                phrase!("The answer cites “{document}” first", document = id),
                holds(&is_first),
            ));
        }
        for text in &self.answer_includes {
            conditions.push((
                phrase!("The answer says “{text}”", text = text),
                holds(&|run, _| says(run.answer(), text)),
            ));
        }
        // Otherwise a greeting would meet an empty goal.
        let needs_a_result = conditions.is_empty() && !self.no_warning;
        if self.no_warning || conditions.is_empty() {
            conditions.push((
                phrase!("The run ends with no warning"),
                holds(&|run, history| {
                    run.findings(history).is_empty()
                        && !(needs_a_result && run.results().is_empty())
                }),
            ));
        }
        conditions
    }
}

/// A table says "Child: 6" if it has a 6 under that header.
fn says(answer: &str, text: &str) -> bool {
    let has = |said: &str| said.to_lowercase().contains(&text.to_lowercase());
    has(answer) || has(&as_text(answer))
}
