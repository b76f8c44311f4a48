//! Words the results of a turn as an answer, in prose or to a schema.

use super::{
    arguments::among,
    choose::asks_for_notes,
    mentions::{Kind, mentions},
    quote::{self, escaped},
    saying,
    turn::{Done, Turn},
};
use crate::{
    agent::words::{has_cue, shared, terms},
    json,
    message::Reply,
    phrase::shortened,
    tools::{
        builtin::{CALCULATE, SEARCH_KNOWLEDGE},
        notes::{RECALL, REMEMBER},
    },
    trace::citations,
};
use serde_json::{Value, json};

const MOST_ROWS: usize = 10;

pub fn from_results(turn: &Turn) -> Reply {
    let mut blocks = Vec::new();
    for block in turn.results.iter().filter(|done| !done.is_check).flat_map(|done| worded(turn, done)) {
        blocks.extend((!blocks.contains(&block)).then_some(block));
    }
    if blocks.is_empty() {
        let only_recalled = turn.results.iter().all(|done| done.tool == RECALL);
        return saying(turn.say.why_nothing, if only_recalled { turn.say.no_notes } else { turn.say.nothing_fits });
    }
    let has_quote = blocks.iter().any(|block| block.starts_with('>'));
    saying(if has_quote { turn.say.why_quote } else { turn.say.why_report }, blocks.join("\n\n"))
}

/// The paragraphs that one result adds to the answer. None, if it found nothing.
pub fn worded(turn: &Turn, Done { tool, arguments, result, .. }: &Done) -> Vec<String> {
    let (say, name) = (turn.say, escaped(&shortened(tool, 64)));
    let plain = |value: &Value| escaped(&shortened(&json::plain(value), 600));
    let cause = result["cause"].as_str().and(result["status"].as_str());
    let text = match (*tool, cause) {
        _ if result["status"] == "hits" && result["passages"].is_array() => {
            let is_poor =
                result["warnings"].as_array().into_iter().flatten().any(|warning| warning["cause"] != "no_match");
            let query = arguments["query"].as_str().unwrap_or(turn.question);
            return if is_poor { Vec::new() } else { quote::best(query, &turn.passages(result)) };
        }
        _ if result["status"] == "left_out" => return Vec::new(),
        (SEARCH_KNOWLEDGE | RECALL, Some("empty")) => return Vec::new(),
        (_, Some("empty")) => format!("{name}{}{}", say.gave_nothing, plain(&result["message"])),
        (_, Some(_)) if result["cause"] == "approval_denied" => {
            format!("{name}{}{}", say.was_refused, plain(&result["message"]))
        }
        (_, Some("error")) => format!("{name}{}{}", say.failed, plain(&result["message"])),
        (CALCULATE, _) => format!("= {}", result["result"]),
        (REMEMBER, _) => format!("{}{}", say.remembered, plain(&result["remembered"])),
        (RECALL, _) => {
            return notes(turn, result).iter().map(|note| format!("{}{}", say.recalled, plain(note))).collect();
        }
        _ => {
            let mut lines = Vec::new();
            let rows = |rows: &[Value], lines: &mut Vec<String>| {
                lines.extend(rows.iter().take(MOST_ROWS).map(plain));
                lines.extend((rows.len() > MOST_ROWS).then(|| format!("… (+{})", rows.len() - MOST_ROWS)));
            };
            match result {
                Value::Array(items) => rows(items, &mut lines),
                Value::Object(members) => members.iter().take(3 * MOST_ROWS).for_each(|(key, value)| match value {
                    Value::Array(items) if items.iter().any(Value::is_object) => rows(items, &mut lines),
                    _ => lines.push(format!("{}: {}", escaped(key), plain(value))),
                }),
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
    let bears =
        |note: &&Value| asks_for_notes(turn.question) || shared(&asked, &terms(&json::plain(note))) * 2 > asked.len();
    result["notes"].as_array().into_iter().flatten().filter(bears).collect()
}

/// The answer `text` laid out to a schema.
pub fn structured(turn: &Turn, schema: &Value, text: &str) -> Value {
    let lines: Vec<_> = text.lines().map(quote::unescaped).filter(|line| !line.is_empty()).collect();
    field(turn, schema, "answer", &lines)
}

fn field(turn: &Turn, schema: &Value, name: &str, lines: &[String]) -> Value {
    let kind = schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or_default();
    if let Some(properties) = schema["properties"].as_object() {
        let filled = properties.iter().map(|(name, own)| (name.clone(), field(turn, own, name, lines)));
        return Value::Object(filled.filter(|(_, value)| !value.is_null()).collect());
    }
    let given = turn.results.iter().filter(|done| done.result["status"] != "hits" && done.result["cause"].is_null());
    if let Some(value) =
        given.flat_map(|done| [&done.result, &done.result[0], &done.arguments]).find_map(|value| value.get(name))
    {
        return value.clone();
    }
    let text = lines.join(" ");
    let cites = citations::numbers_in(&text);
    let is_source = has_cue(name, "source|sources|citation|citations|cites|references|document");
    let source = |number: &usize| {
        let passages = turn.results.iter().filter_map(|done| done.result["passages"].as_array()).flatten();
        let cited = passages.into_iter().find(|passage| passage["cite"] == format!("[{number}]"));
        format!("{} [{number}]", cited.and_then(|passage| passage["source"].as_str()).unwrap_or_default())
    };
    if let Some(allowed) =
        schema["enum"].as_array().map(Vec::as_slice).or(schema.get("const").map(std::slice::from_ref))
    {
        let said = among(&format!("{text} {}", turn.question), allowed);
        return said.first().map(|mention| &mention.value).or(allowed.first()).cloned().unwrap_or_default();
    }
    let most = |keyword: &str| schema[keyword].as_u64().map_or(usize::MAX, |most| most as usize);
    match kind {
        "array" if is_source && schema["items"]["type"] == "string" => cites.iter().map(source).collect(),
        "array" if is_source && schema["items"]["type"] != "object" => json!(cites),
        "array" => {
            lines.chunks(1).take(most("maxItems")).map(|line| field(turn, &schema["items"], "answer", line)).collect()
        }
        "object" => json!({"answer": text}),
        "boolean" => {
            turn.results.iter().any(|done| done.result["cause"].is_null() && !worded(turn, done).is_empty()).into()
        }
        "integer" | "number" => {
            let own = terms(&format!("{name} {}", schema["description"].as_str().unwrap_or_default()));
            let (asked, all) = (mentions(turn.question, ""), mentions(&text, ""));
            let holds = |value: &Value| {
                let is_within = |keyword: &str, sign: f64| {
                    schema[keyword]
                        .as_f64()
                        .zip(value.as_f64())
                        .is_none_or(|(bound, number)| sign * (bound - number) >= 0.0)
                };
                (kind == "number" || !value.is_f64())
                    && is_within("maximum", 1.0)
                    && is_within("minimum", -1.0)
                    && asked.iter().all(|said| said.value != *value)
            };
            let numbers = all
                .iter()
                .rev()
                .filter(|one| one.kind == Kind::Number && holds(&one.value) && !text[..one.range.start].ends_with('['));
            let nearness = |start: usize, end: usize| {
                shared(
                    &own,
                    &terms(
                        &text[text.floor_char_boundary(start.saturating_sub(20))..text.floor_char_boundary(end + 12)],
                    ),
                )
            };
            numbers
                .max_by_key(|one| nearness(one.range.start, one.range.end))
                .map(|one| one.value.clone())
                .unwrap_or_default()
        }
        _ if is_source => cites.first().map(source).unwrap_or_default().into(),
        _ if has_cue(name, "question") => turn.question.into(),
        _ => {
            let is_name = has_cue(name, "name|city|place|destination|title|topic|subject");
            let named = mentions(turn.question, "").into_iter().find(|mention| is_name && mention.kind == Kind::Name);
            named.map_or_else(
                || text.chars().take(most("maxLength")).collect::<String>().into(),
                |mention| mention.value,
            )
        }
    }
}
