//! Words the results of a turn as an answer.

use super::{
    choose::asks_for_notes,
    quote::{self, escaped},
    saying,
    turn::{Done, Turn},
};
use crate::{
    base::{json, phrase::shortened},
    llm::message::Reply,
    text::words::{shared, terms},
    tools::{
        builtin::{CALCULATE, SEARCH_KNOWLEDGE},
        notes::{RECALL, REMEMBER},
    },
};
use serde_json::Value;

const MOST_ROWS: usize = 10;

pub fn from_results(turn: &Turn) -> Reply {
    let say = turn.say;
    let results = turn.results.iter().filter(|done| !done.is_check);
    let results: Vec<_> = results.map(|done| (done, worded(turn, done))).collect();
    let is_answered = |query: &Value| {
        results
            .iter()
            .any(|(done, own)| done.arguments["query"] == *query && !own.is_empty())
    };
    let mut blocks = Vec::new();
    let mut unanswered = Vec::new();
    for (done, own) in &results {
        let query = &done.arguments["query"];
        let guess = &done.result["did_you_mean"];
        let is_guess = results
            .iter()
            .any(|(other, _)| query.is_string() && other.result["did_you_mean"] == *query);
        let shown = escaped(&shortened(query.as_str().unwrap_or_default(), 200));
        if guess.is_string() && is_answered(guess) {
            continue;
        } else if is_guess && !own.is_empty() {
            blocks.push(format!("{}{shown}{}", say.guessing[0], say.guessing[1]));
        } else if !is_guess && done.tool == SEARCH_KNOWLEDGE && !is_answered(query) {
            unanswered.push(format!(
                "{}{shown}{}",
                say.no_answer_to[0], say.no_answer_to[1]
            ));
        }
        for block in own {
            if !blocks.contains(block) {
                blocks.push(block.clone());
            }
        }
    }
    if blocks.is_empty() {
        return saying(say.why_nothing, nothing(turn));
    }
    let has_quote = blocks.iter().any(|block| block.starts_with('>'));
    unanswered.dedup();
    blocks.extend(unanswered);
    saying(
        if has_quote {
            say.why_quote
        } else {
            say.why_report
        },
        blocks.join("\n\n"),
    )
}

fn nothing(turn: &Turn) -> &'static str {
    let is_unanswered = |done: &Done| {
        let mut warnings = done.result["warnings"].as_array().into_iter().flatten();
        warnings.any(|warning| warning["cause"] == "no_answer")
    };
    if turn.results.iter().all(|done| done.tool == RECALL) {
        turn.say.no_notes
    } else if turn.results.iter().any(is_unanswered) {
        turn.say.no_answer
    } else {
        turn.say.nothing_fits
    }
}

/// The paragraphs that one result adds to the answer. None, if it found nothing.
pub fn worded(turn: &Turn, done: &Done) -> Vec<String> {
    let Done { tool, result, .. } = done;
    let say = turn.say;
    let name = escaped(&shortened(tool, 64));
    let plain = |value: &Value| escaped(&shortened(&json::plain(value), 600));
    let cause = result["cause"].as_str().and(result["status"].as_str());
    let message = if say.repeats_causes {
        plain(&result["message"])
    } else {
        String::new()
    };
    let text = match (*tool, cause) {
        _ if result["status"] == "hits" && result["passages"].is_array() => {
            return quote::of(turn, done);
        }
        _ if result["status"] == "left_out" => return Vec::new(),
        (SEARCH_KNOWLEDGE | RECALL, Some("empty")) => return Vec::new(),
        (_, Some("empty")) => format!("{name}{}{message}", say.gave_nothing),
        (_, Some(_)) if result["cause"] == "approval_denied" => {
            format!("{name}{}{message}", say.was_refused)
        }
        (_, Some("error")) => format!("{name}{}{message}", say.failed),
        (CALCULATE, _) => format!("= {}", result["result"]),
        (REMEMBER, _) => format!("{}{}", say.remembered, plain(&result["remembered"])),
        (RECALL, _) => {
            return notes(turn, result)
                .iter()
                .map(|note| format!("{}{}", say.recalled, plain(note)))
                .collect();
        }
        _ => {
            let mut lines = Vec::new();
            let rows = |rows: &[Value], lines: &mut Vec<String>| {
                lines.extend(rows.iter().take(MOST_ROWS).map(plain));
                if rows.len() > MOST_ROWS {
                    lines.push(format!("… (+{})", rows.len() - MOST_ROWS));
                }
            };
            match result {
                Value::Array(items) => rows(items, &mut lines),
                Value::Object(members) => {
                    members
                        .iter()
                        .take(3 * MOST_ROWS)
                        .for_each(|(key, value)| match value {
                            Value::Array(items) if items.iter().any(Value::is_object) => {
                                rows(items, &mut lines)
                            }
                            _ if key == "matches" => {
                                lines.push(format!("{}: {}", say.matches, plain(value)))
                            }
                            _ => lines.push(format!("{}: {}", escaped(key), plain(value))),
                        })
                }
                other => lines.push(plain(other)),
            }
            lines.retain(|line| !line.is_empty());
            if lines.is_empty() {
                format!("{name}{}", say.gave_nothing)
            } else {
                format!("{name}{}\n- {}", say.gave, lines.join("\n- "))
            }
        }
    };
    vec![text]
}

/// The recalled notes that bear on the question.
pub fn notes<'a>(turn: &Turn, result: &'a Value) -> Vec<&'a Value> {
    let asked = terms(turn.question);
    let bears = |note: &&Value| {
        asks_for_notes(turn.question)
            || shared(&asked, &terms(&json::plain(note))) * 2 > asked.len()
    };
    result["notes"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(bears)
        .collect()
}
