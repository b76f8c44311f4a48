//! `limpid search`.

use crate::{
    output::{Outcome, Output, Report, as_json},
    searcher::pipeline,
    source::{Opened, Source, named},
};
use limpid::{
    base::{finding::Code, phrase::Phrase},
    library::Knowledge,
    publish::results::Link,
    search::{Hit, Mode, SearchRequest, Stage},
};
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    source: Source,
    /// The words to look for
    #[arg(required = true)]
    query: Vec<String>,
    /// The most passages to print
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    limit: u16,
    /// keyword, semantic or hybrid. Meaning needs a site that was built with --embed
    #[arg(long, default_value = "hybrid", value_parser = named::<Mode>)]
    mode: Mode,
}

pub async fn run(options: &Options, output: Output) -> Outcome {
    let request = SearchRequest {
        limit: options.limit.into(),
        stage: Stage::Reranking,
        ..SearchRequest::new(&options.query.join(" "))
    };
    let source = &options.source;
    let Opened {
        workspace, library, ..
    } = source.open(&source.config()?, None, output).await?;
    let mut found = pipeline(source, &workspace, library, options.mode, output)
        .await?
        .search(request)
        .await?;
    for finding in &mut found.findings {
        // The engine's remedies name parts of the app.
        match finding.code {
            Code::IndexEmpty => {
                finding.fix = Some(Phrase::verbatim("Name a folder that holds documents."))
            }
            Code::ConfigMissing if options.mode == Mode::Semantic => {
                finding.fix = Some(Phrase::verbatim(
                    "Search a site that was built with --embed.",
                ));
            }
            _ => {}
        }
    }
    let hits = found.hits.iter().zip(1..).map(|(hit, number)| {
        let Link {
            path,
            url,
            snippet,
            document,
            ..
        } = Link::of(hit);
        let snippet: String = snippet.into_iter().map(|(piece, _)| piece).collect();
        format!(
            "{number}. {path} ({:.3})\n   {}\n   {snippet}",
            hit.explanation.score(),
            url.unwrap_or(document)
        )
    });
    let findings = found
        .findings
        .iter()
        .map(|finding| format!("{}: {finding}", finding.code.name()));
    let text = hits.chain(findings).collect::<Vec<_>>().join("\n");
    Ok(Report {
        // A document must not be able to send commands to the terminal.
        text: text.replace(
            |character: char| character.is_control() && character != '\n',
            " ",
        ),
        json: json!({
            "status": if found.hits.is_empty() { "empty" } else { "hits" },
            "hits": found.hits.iter().map(scored).collect::<Vec<_>>(),
            "findings": found.findings.iter().map(as_json).collect::<Vec<_>>(),
        }),
        succeeded: !found.hits.is_empty(),
    })
}

fn scored(hit: &Hit) -> Value {
    let mut passage = json!(hit.passage);
    (passage["score"], passage["explanation"]) =
        (json!(hit.explanation.score()), json!(hit.explanation));
    passage
}
