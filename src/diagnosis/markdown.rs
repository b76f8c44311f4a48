//! A conversation as a Markdown document.

use crate::{
    base::{
        json,
        phrase::{Catalog, Phrase},
    },
    http::origin_of,
    text::markdown_options,
    trace::{Ending, Run, Support},
};
use pulldown_cmark::{Event, Parser, Tag};
use std::{ops::Range, sync::Arc};

/// Each question with its answer, verdicts, sources and warnings, in the language of `catalog`.
pub fn to_markdown(title: &str, runs: &[Arc<Run>], catalog: &Catalog) -> String {
    let say = |phrase: &Phrase| literal(&phrase.translate(catalog));
    let mut blocks = vec![format!("# {}", literal(title))];
    for (at, run) in runs.iter().enumerate() {
        let history = &runs[..at];
        blocks.push(format!("## {}", literal(&run.setup().question)));
        blocks.push(match run.output() {
            Some(output) => format!("```json\n{}\n```", json::pretty(&output)),
            None => closed(inert(run.shown_text().trim())),
        });
        if run.ending() != Some(&Ending::Answered) {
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

/// Where a text has code, in order.
fn code_in(text: &str) -> Vec<Range<usize>> {
    Parser::new_ext(text, markdown_options())
        .into_offset_iter()
        .filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))))
        .map(|(_, range)| range)
        .collect()
}

/// Escapes pictures and HTML outside code: a viewer would fetch the one, and a comment could hide the warnings.
fn inert(answer: &str) -> String {
    let mut text = answer.to_owned();
    // Escaping HTML can change what counts as code. A text that does not settle is escaped throughout.
    for _ in 0..3 {
        let escaped = escaped_outside(&text, &code_in(&text));
        if escaped == text {
            return text;
        }
        text = escaped;
    }
    escaped_outside(&text, &[])
}

fn escaped_outside(text: &str, code: &[Range<usize>]) -> String {
    let mut escaped = String::new();
    let mut is_escaped = false;
    for (at, character) in text.char_indices() {
        let is_active = !is_escaped && (character == '<' || text[at..].starts_with("!["));
        let next_code = code.get(code.partition_point(|range| range.end <= at));
        if is_active && next_code.is_none_or(|range| at < range.start) {
            escaped.push('\\');
        }
        escaped.push(character);
        is_escaped = character == '\\' && !is_escaped;
    }
    escaped
}

/// An answer that stops inside a block of code would swallow the rest of the document.
fn closed(answer: String) -> String {
    let followed = format!("{answer}\n\n.");
    let Some(open) = code_in(&followed)
        .pop()
        .filter(|code| code.end == followed.len())
    else {
        return answer;
    };
    let mut block = followed[open].trim_start().chars().peekable();
    let mark = block.peek().copied();
    let fence: String = block
        .take_while(|character| Some(*character) == mark)
        .collect();
    format!("{answer}\n{fence}")
}
