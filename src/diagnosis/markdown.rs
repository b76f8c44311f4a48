//! A conversation as a Markdown document.

use crate::{
    base::{
        json,
        phrase::{Catalog, Phrase},
    },
    http::origin_of,
    trace::{Ending, Run, Support},
};
use std::sync::Arc;

/// Each question with its answer, verdicts, sources and warnings, in the language of `catalog`.
pub fn to_markdown(title: &str, runs: &[Arc<Run>], catalog: &Catalog) -> String {
    let say = |phrase: &Phrase| literal(&phrase.translate(catalog));
    let mut blocks = vec![format!("# {}", literal(title))];
    for (at, run) in runs.iter().enumerate() {
        let history = &runs[..at];
        blocks.push(format!("## {}", literal(&run.setup().question)));
        blocks.push(match run.output() {
            Some(output) => format!("```json\n{}\n```", json::pretty(&output)),
            None => closed(run.answer().trim()),
        });
        if matches!(run.ending(), None | Some(Ending::Cancelled { .. })) {
            blocks.push(format!(
                "*{}*",
                say(&phrase!("This answer was not finished."))
            ));
        }
        let mut list = |heading: Phrase, items: Vec<String>| {
            if !items.is_empty() {
                blocks.push(format!("**{}**\n\n- {}", say(&heading), items.join("\n- ")));
            }
        };
        let verdicts = run.verdicts(history);
        let verdicts = verdicts.iter().map(|checked| {
            format!(
                "{}: {}",
                say(&checked.support.label()),
                literal(&checked.claim)
            )
        });
        list(phrase!("Checked claims"), verdicts.collect());
        let sources = run.citations(history).into_iter().map(|(number, hit)| {
            let mut source = format!("\\[{number}\\] {}", literal(&hit.passage.path()));
            source.extend(
                hit.passage
                    .page
                    .map(|page| format!(", {}", say(&phrase!("page {page}", page = page)))),
            );
            let url = hit
                .passage
                .url
                .as_deref()
                .filter(|url| origin_of(url).is_some());
            let is_plain = |url: &&str| {
                !url.contains(|character: char| {
                    character.is_whitespace() || "<>".contains(character)
                })
            };
            source.extend(url.filter(is_plain).map(|url| format!(" <{url}>")));
            source
        });
        let heading = match run.has_attached_citations() {
            true => phrase!("Sources attached by Limpid, not cited by the model"),
            false => phrase!("Cited sources"),
        };
        list(heading, sources.collect());
        list(
            phrase!("Warnings"),
            run.findings(history)
                .iter()
                .map(|finding| say(&finding.message))
                .collect(),
        );
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

impl Support {
    pub fn label(self) -> Phrase {
        match self {
            Self::Supported => phrase!("Supported"),
            Self::Contradicted => phrase!("Contradicted"),
            Self::NotFound => phrase!("Not found"),
            Self::Overruled => phrase!("The checker says so, but the passages lack part of it"),
        }
    }
}

/// Text on one line that Markdown shows as it is.
fn literal(text: &str) -> String {
    let mut line = String::new();
    for character in text.trim().chars() {
        if "\\`*_[]<>#|~&".contains(character) {
            line.push('\\');
        }
        line.push(if character.is_control() {
            ' '
        } else {
            character
        });
    }
    line
}

/// An answer that stops inside a block of code would swallow the rest of the document.
fn closed(answer: &str) -> String {
    let fences = answer
        .lines()
        .filter(|line| line.trim_start().starts_with("```"))
        .count();
    format!("{answer}{}", if fences % 2 == 1 { "\n```" } else { "" })
}
