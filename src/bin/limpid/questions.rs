//! `limpid check`, which runs a question set as the page does.

use crate::{
    config::read_toml,
    output::{Outcome, Output, Report, as_json, at, failure},
    searcher::pipeline,
    source::{Opened, Source, named},
};
use limpid::{
    base::{
        finding::{Code, Finding, Result},
        preferences::MemoryPreferences,
    },
    http::KeyStore,
    library::Knowledge,
    native,
    search::Mode,
    simulated::SimulatedModel,
    tools::{
        mcp,
        notes::{MemoryNotes, Note},
    },
    workspace::History,
    workspace::{
        questions::{self, Question, QuestionSet, Summary, Target},
        tools::{Services, ToolSet},
    },
};
use serde::Deserialize;
use serde_json::json;
use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    source: Source,
    /// A question set: JSON as the app stores it, or TOML with [[questions]] that have a text and a document or a tool
    /// [default: the set that came with the pack or site]
    questions: Option<PathBuf>,
    /// Also fail on a question that reaches its target with findings
    #[arg(long)]
    strict: bool,
    /// keyword, semantic or hybrid. Meaning needs a site that was built with --embed
    #[arg(long, default_value = "hybrid", value_parser = named::<Mode>)]
    mode: Mode,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenSet {
    #[serde(default)]
    questions: Vec<Written>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    text: String,
    document: Option<String>,
    tool: Option<String>,
}

fn read_questions(path: &Path) -> Result<Vec<Question>> {
    let text = std::fs::read_to_string(path).map_err(at(path))?;
    let text = text.trim_start_matches('\u{feff}');
    let wrong = |cause: &str| {
        failure(
            Code::InvalidInput,
            format!("{}: {cause}", path.display()),
            "docs/publishing.md has an example.",
        )
    };
    let question = |Written {
                        text,
                        document,
                        tool,
                    }| match (document, tool) {
        (Some(id), None) => Ok(Question {
            text,
            target: Target::Document(id),
        }),
        (None, Some(name)) => Ok(Question {
            text,
            target: Target::Tool(name),
        }),
        _ => Err(wrong(&format!(
            "“{text}” needs either a document or a tool."
        ))),
    };
    Ok(if text.trim_start().starts_with('{') {
        QuestionSet::read_or(text.as_bytes(), &|detail| {
            wrong(&format!("It is not a question set ({detail})."))
        })?
        .questions
    } else {
        read_toml::<WrittenSet>(path, text)?
            .questions
            .into_iter()
            .map(question)
            .collect::<Result<_>>()?
    })
}

/// As in a page that has just opened the pack, there are no keys, and only the simulated MCP server can be on.
fn services(knowledge: Rc<dyn Knowledge>, notes: Vec<Note>) -> Services {
    Services {
        knowledge,
        notes: Rc::new(MemoryNotes(notes.into())),
        pages: None,
        net: native::net(),
        keys: KeyStore(Rc::new(MemoryPreferences::default())),
        servers: Rc::new(mcp::Pool::new(|server| {
            Box::pin(mcp::connect(server, native::net(), Rc::new(drop)))
        })),
        registered: Vec::new(),
    }
}

fn unusable(problem: &Finding) -> Finding {
    let Some(tool) = problem.tool() else {
        return problem.clone();
    };
    let cause = format!("The tool “{tool}” cannot be used. {}", problem.message);
    failure(
        Code::InvalidInput,
        cause,
        "Correct it in the app, and export the pack again.",
    )
}

pub async fn run(options: &Options, output: Output) -> Outcome {
    let given = options
        .questions
        .as_deref()
        .map(read_questions)
        .transpose()?;
    let source = &options.source;
    let Opened {
        workspace,
        library,
        history,
        ..
    } = source.open(&source.config()?, None, output).await?;
    let services = services(
        Rc::new(pipeline(source, &workspace, library, options.mode, output).await?),
        history
            .map(|history| History::read(&history))
            .transpose()?
            .map_or(Vec::new(), History::into_notes),
    );
    let questions = match given {
        Some(questions) => questions,
        None => workspace.question_set()?.questions,
    };
    if questions.is_empty() {
        return Err(failure(
            Code::InvalidInput,
            "There is no question to ask.",
            "Name a file that holds some.",
        ));
    }
    let tools = ToolSet::gather(&workspace, &services).await?;
    if let Some(problem) = tools.problems.first() {
        return Err(unusable(problem));
    }

    let progress = output.progress("Asking", questions.len() as u64);
    let mut outcomes = Vec::new();
    for question in &questions {
        outcomes.push(
            question
                .try_out(&workspace, &services, &tools, &SimulatedModel)
                .await?,
        );
        progress.inc(1);
    }
    let passes = |outcome: &questions::Outcome| {
        outcome.hit && (!options.strict || outcome.findings.is_empty())
    };
    let summary = Summary::of(&outcomes);
    let mut lines: Vec<_> = outcomes
        .iter()
        .map(|outcome| described(outcome, passes(outcome)))
        .collect();
    lines.push(format!(
        "{} of {} reached their target, with the built-in (simulated) model.",
        summary.hits, summary.questions
    ));
    let as_listed = |outcome: &questions::Outcome| {
        let findings: Vec<_> = outcome.findings.iter().map(as_json).collect();
        json!({"question": outcome.question.text, "target": outcome.question.target, "hit": outcome.hit, "rank": outcome.rank, "findings": findings})
    };
    Ok(Report {
        text: lines.join("\n"),
        json: json!({"summary": summary, "outcomes": outcomes.iter().map(as_listed).collect::<Vec<_>>()}),
        succeeded: outcomes.iter().all(passes),
    })
}

fn described(
    questions::Outcome {
        question,
        hit,
        rank,
        findings,
    }: &questions::Outcome,
    passes: bool,
) -> String {
    let mut lines = vec![format!(
        "{} {}",
        if passes { "ok  " } else { "FAIL" },
        question.text
    )];
    if !hit {
        lines.push(match (&question.target, rank) {
            (Target::Document(id), Some(rank)) => {
                format!("“{id}” was found at rank {rank}, but not cited.")
            }
            (Target::Document(id), None) => format!("“{id}” was not found."),
            (Target::Tool(name), Some(_)) => format!("“{name}” was called, but gave no result."),
            (Target::Tool(name), None) => format!("“{name}” was not called."),
        });
    }
    lines.extend(
        findings
            .iter()
            .map(|finding| format!("{}: {finding}", finding.code.name())),
    );
    lines.join("\n     ")
}
