//! The quotations of a result, and other text as Markdown that shows it as it is.

use super::turn::{Done, Turn};
use crate::{
    ingest::Format,
    quote::{self, Candidate},
    search::{Hit, Passage, SearchResults},
};
use serde_json::Value;

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Block quotes with their citations. None, if no passage answers.
pub fn of(
    turn: &Turn,
    Done {
        arguments, result, ..
    }: &Done,
) -> Vec<String> {
    if let Some(quotations) = result["quotations"].as_array() {
        let cited = |one: &Value| quote::cited(text(&one["markdown"]), text(&one["cite"]));
        return quotations.iter().map(cited).collect();
    }
    let mut warnings = result["warnings"].as_array().into_iter().flatten();
    if warnings.any(|warning| warning["cause"] != "no_match") {
        return Vec::new();
    }
    // The web and `read_passage` bring passages that nothing has read yet.
    let passages = turn.passages(result);
    let hit = |passage: &&Value| Hit {
        passage: Passage {
            document_id: text(&passage["source"]).to_owned(),
            title: text(&passage["source"]).to_owned(),
            text: text(&passage["text"]).to_owned(),
            format: Format::Markdown,
            ..Passage::default()
        },
        ..Hit::default()
    };
    let found = SearchResults {
        hits: passages.iter().map(hit).collect(),
        ..SearchResults::default()
    };
    let query = arguments["query"].as_str();
    let reading = quote::read(query.unwrap_or_default(), &found);
    let mut chosen: Vec<_> = reading
        .choose(reading.candidates.iter().map(Candidate::by_words).collect())
        .iter()
        .map(|judged| judged.candidate)
        .collect();
    // What was asked for by its address is shown, and so is what words cannot judge.
    if let Some(first) = reading.candidates.first()
        && chosen.is_empty()
        && (query.is_none() || first.is_foreign)
    {
        chosen.push(first);
    }
    let cited = |one: &&Candidate| quote::cited(&one.markdown, text(&passages[one.hit]["cite"]));
    chosen.iter().map(cited).collect()
}

/// Text that Markdown shows as it is, on one line. Its brackets become round, or they would read as citations.
pub fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        match character {
            '[' | '【' => escaped.push('('),
            ']' | '】' => escaped.push(')'),
            '\n' => escaped.push(' '),
            '\\' | '*' | '_' | '`' | '<' | '~' => escaped.extend(['\\', character]),
            '#' | '>' | '-' | '+' if at == 0 => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}
