//! `limpid check`, which runs a question set as the page does.

use crate::{
    expected::{self, Checked, Expected},
    output::{Outcome, Output, Report, failure},
    searcher::pipeline,
    source::{Opened, Source, named},
};
use limpid::{
    base::{
        finding::{Code, Finding},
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
        questions::{self, Summary},
        tools::{Services, ToolSet},
    },
};
use serde_json::json;
use std::{path::PathBuf, rc::Rc};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    source: Source,
    /// A question set: JSON as the app stores it, or TOML with [[questions]] that have a text and a document, a tool,
    /// an answer’s words or declined = true
    /// [default: the set that came with the pack or site]
    questions: Option<PathBuf>,
    /// Also fail on a question that reaches its target with findings
    #[arg(long)]
    strict: bool,
    /// keyword, semantic or hybrid. Meaning needs a site that was built with --embed
    #[arg(long, default_value = "hybrid", value_parser = named::<Mode>)]
    mode: Mode,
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
        .map(expected::read)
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
        None => workspace
            .question_set()?
            .questions
            .into_iter()
            .map(Expected::from)
            .collect(),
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
    let mut checked = Vec::new();
    for expected in &questions {
        let run = questions::ask(
            &expected.text,
            &workspace,
            &services,
            &tools,
            &SimulatedModel,
        )
        .await?;
        checked.push(expected.check(&run, &services).await);
        progress.inc(1);
    }
    let passes = |checked: &Checked| {
        checked.outcome.hit && (!options.strict || checked.outcome.findings.is_empty())
    };
    let summary = Summary::of(
        &checked
            .iter()
            .map(|checked| checked.outcome.clone())
            .collect::<Vec<_>>(),
    );
    let mut lines: Vec<_> = checked
        .iter()
        .map(|checked| checked.described(passes(checked)))
        .collect();
    lines.push(format!(
        "{} of {} reached their target, with the built-in (simulated) model.",
        summary.hits, summary.questions
    ));
    Ok(Report {
        text: lines.join("\n"),
        json: json!({"summary": summary, "outcomes": checked.iter().map(Checked::as_json).collect::<Vec<_>>()}),
        succeeded: checked.iter().all(passes),
    })
}
