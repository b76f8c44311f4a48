//! `limpid check`.

use crate::{
    config::read_toml,
    native::{self, SystemClock},
    output::{Outcome, Output, Report, as_json, at, failure},
    source::{Shelf, Source, named},
};
use futures::future::{LocalBoxFuture, pending, ready};
use limpid::{
    Tool,
    agent::{Driver, Observer},
    finding::{Code, Result},
    http::Failure,
    llm::{self, Endpoint, Model},
    message::{Call, Delta, ModelRequest, Reply},
    questions::{self, Question, QuestionSet, Summary, Target},
    search::Mode,
    tools::builtin::{self, Knowledge},
    trace::{Run, Setup, Verdict},
};
use serde::Deserialize;
use serde_json::{Value, json};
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
        failure(Code::InvalidInput, format!("{}: {cause}", path.display()), "docs/publishing.md has an example.")
    };
    let question = |Written { text, document, tool }| match (document, tool) {
        (Some(id), None) => Ok(Question { text, target: Target::Document(id) }),
        (None, Some(name)) => Ok(Question { text, target: Target::Tool(name) }),
        _ => Err(wrong(&format!("“{text}” needs either a document or a tool."))),
    };
    Ok(if text.trim_start().starts_with('{') {
        let explained = |error: limpid::finding::Finding| match error.message.value("detail") {
            Some(detail) => wrong(&format!("It is not a question set ({detail}).")),
            None => error,
        };
        QuestionSet::read(text.as_bytes()).map_err(explained)?.questions
    } else {
        read_toml::<WrittenSet>(path, text)?.questions.into_iter().map(question).collect::<Result<_>>()?
    })
}

/// The tools that are on and those that are off. MCP servers and the web are left out, since nobody is there to
/// switch them on.
fn tools_of(shelf: &Rc<Shelf>) -> Result<(Vec<Tool>, Vec<Tool>)> {
    let (toolbox, net) = (shelf.workspace.toolbox()?, native::net());
    let mut tools = builtin::all(&(shelf.clone() as _), net.clock.clone());
    for custom in &toolbox.custom {
        let tool = custom.tool(&net, None).map_err(|problems| {
            let problems: Vec<_> = problems.iter().map(|problem| problem.finding.message.to_string()).collect();
            let cause = format!("The tool “{}” cannot be used. {}", custom.name, problems.join(" "));
            failure(Code::InvalidInput, cause, "Correct it in the app, and export the pack again.")
        })?;
        tools.retain(|known| known.spec().name != custom.name);
        tools.push(tool);
    }
    Ok(tools.into_iter().partition(|tool| !toolbox.off.contains(&tool.spec().name)))
}

pub async fn run(options: &Options, output: Output) -> Outcome {
    let given = options.questions.as_deref().map(read_questions).transpose()?;
    let shelf = Rc::new(options.source.shelf(options.mode, output).await?);
    let questions = given.map_or_else(|| shelf.workspace.question_set().map(|set| set.questions), Ok)?;
    if questions.is_empty() {
        return Err(failure(Code::InvalidInput, "There is no question to ask.", "Name a file that holds some."));
    }
    let (settings, (tools, tools_off)) = (&shelf.workspace.settings, tools_of(&shelf)?);
    let setup = Setup {
        instructions: settings.instructions().to_owned(),
        tools: tools.iter().map(|tool| tool.spec().clone()).collect(),
        max_steps: settings.max_steps,
        token_budget: settings.token_budget,
        tools_off: tools_off.iter().map(|tool| tool.spec().clone()).collect(),
        ..Setup::default()
    };
    let driver = Driver { model: &Unattended, tools: &tools, clock: &SystemClock, observer: &Unattended, history: &[] };

    let (mut outcomes, progress) = (Vec::new(), output.progress("Asking", questions.len() as u64));
    for question in &questions {
        let run = Run::start(String::new(), 0, Setup { question: question.text.clone(), ..setup.clone() });
        let mut outcome = question.judge(&driver.drive(run, pending::<()>()).await?);
        if let Target::Document(id) = &question.target {
            outcome.findings.extend(shelf.passages(id.clone(), 0..0).await.err());
        }
        outcomes.push(outcome);
        progress.inc(1);
    }
    let passes = |outcome: &questions::Outcome| outcome.hit && (!options.strict || outcome.findings.is_empty());
    let summary = Summary::of(&outcomes);
    let mut lines: Vec<_> = outcomes.iter().map(|outcome| described(outcome, passes(outcome))).collect();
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

fn described(questions::Outcome { question, hit, rank, findings }: &questions::Outcome, passes: bool) -> String {
    let mut lines = vec![format!("{} {}", if passes { "ok  " } else { "FAIL" }, question.text)];
    lines.extend((!hit).then(|| match (&question.target, rank) {
        (Target::Document(id), Some(rank)) => format!("“{id}” was found at rank {rank}, but not cited."),
        (Target::Document(id), None) => format!("“{id}” was not found."),
        (Target::Tool(name), Some(_)) => format!("“{name}” was called, but gave no result."),
        (Target::Tool(name), None) => format!("“{name}” was not called."),
    }));
    lines.extend(findings.iter().map(|finding| format!("{}: {finding}", finding.code.name())));
    lines.join("\n     ")
}

/// The built-in model, with nobody there to approve a call.
struct Unattended;

impl Model for Unattended {
    fn endpoint(&self) -> Option<Endpoint> {
        None
    }

    fn reply<'a>(
        &'a self,
        request: &'a ModelRequest,
        _: &'a dyn Fn(Delta),
    ) -> LocalBoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(ready(Ok(llm::builtin::reply(request))))
    }
}

impl Observer for Unattended {
    fn logged(&self, _: &Run) -> LocalBoxFuture<'_, Result<()>> {
        Box::pin(ready(Ok(())))
    }

    fn delta(&self, _: &Delta) {}

    fn approve<'a>(&'a self, _: &'a Call, _: &'a Value) -> LocalBoxFuture<'a, Verdict> {
        Box::pin(ready(Verdict::Refuse { reason: "This is only a check.".to_owned() }))
    }
}
