//! Lays an answer out to a JSON Schema, one field at a time.

use super::{
    answer::worded,
    arguments::among,
    mentions::{Kind, Mention, mentions},
    turn::Turn,
};
use crate::{
    quote::as_text,
    text::{
        citations,
        words::{has_cue, shared, terms},
    },
};
use serde_json::{Value, json};

pub fn lay_out(turn: &Turn, schema: &Value, text: &str) -> Value {
    // A quotation is one item however many lines it has, since it has one citation.
    let items = |block: &str| match block.starts_with('>') {
        true => vec![as_text(block).replace('\n', " ")],
        false => as_text(block).lines().map(str::to_owned).collect(),
    };
    let lines: Vec<_> = text.split("\n\n").flat_map(items).collect();
    field(turn, schema, "answer", &lines)
}

fn field(turn: &Turn, schema: &Value, name: &str, lines: &[String]) -> Value {
    if let Some(properties) = schema["properties"].as_object() {
        let filled = properties
            .iter()
            .map(|(name, own)| (name.clone(), field(turn, own, name, lines)));
        return Value::Object(filled.filter(|(_, value)| !value.is_null()).collect());
    }
    if let Some(value) = given_by_tool(turn, name) {
        return value.clone();
    }
    let text = lines.join(" ");
    let allowed = schema["enum"]
        .as_array()
        .map(Vec::as_slice)
        .or(schema.get("const").map(std::slice::from_ref));
    if let Some(allowed) = allowed {
        let said = among(&format!("{text} {}", turn.question), allowed);
        return said
            .first()
            .map(|mention| &mention.value)
            .or(allowed.first())
            .cloned()
            .unwrap_or_default();
    }
    let cites = citations::numbers_in(&text);
    let is_source = has_cue(
        name,
        "source|sources|citation|citations|cites|references|document",
    );
    let items = &schema["items"];
    match schema["type"]
        .as_str()
        .or(schema["type"][0].as_str())
        .unwrap_or_default()
    {
        "array" if is_source && items["type"] == "string" => {
            cites.iter().map(|&cite| source(turn, cite)).collect()
        }
        "array" if is_source && items["type"] != "object" => json!(cites),
        "array" => lines
            .chunks(1)
            .take(most(schema, "maxItems"))
            .map(|line| field(turn, items, "answer", line))
            .collect(),
        "object" => json!({"answer": text}),
        "boolean" => found_something(turn).into(),
        kind @ ("integer" | "number") => number(turn, schema, name, &text, kind == "integer"),
        _ if is_source => cites
            .first()
            .map(|&cite| source(turn, cite))
            .unwrap_or_default()
            .into(),
        _ => string(turn, schema, name, &text),
    }
}

fn most(schema: &Value, keyword: &str) -> usize {
    schema[keyword]
        .as_u64()
        .map_or(usize::MAX, |most| most as usize)
}

/// A member of that name in a tool's value or in its arguments.
fn given_by_tool<'a>(turn: &'a Turn, name: &str) -> Option<&'a Value> {
    let values = turn
        .results
        .iter()
        .filter(|done| done.result["status"] != "hits" && done.result["cause"].is_null());
    values
        .flat_map(|done| [&done.result, &done.result[0], &done.arguments])
        .find_map(|value| value.get(name))
}

fn found_something(turn: &Turn) -> bool {
    turn.results
        .iter()
        .any(|done| done.result["cause"].is_null() && !worded(turn, done).is_empty())
}

fn source(turn: &Turn, number: usize) -> String {
    let cite = format!("[{number}]");
    let mut passages = turn
        .results
        .iter()
        .filter_map(|done| done.result["passages"].as_array())
        .flatten();
    let cited = passages.find(|passage| passage["cite"] == cite);
    format!(
        "{} {cite}",
        cited
            .and_then(|passage| passage["source"].as_str())
            .unwrap_or_default()
    )
}

/// Of the text's numbers that fit the schema, the first with most of the field's words around it.
fn number(turn: &Turn, schema: &Value, name: &str, text: &str, must_be_whole: bool) -> Value {
    let asked = mentions(turn.question, "");
    let lowest = schema["minimum"].as_f64().unwrap_or(f64::MIN);
    let highest = schema["maximum"].as_f64().unwrap_or(f64::MAX);
    let fits = |mention: &Mention| {
        let is_citation = text[..mention.range.start].ends_with('[');
        let is_in_question = asked.iter().any(|said| said.value == mention.value);
        let is_in_range = mention
            .value
            .as_f64()
            .is_none_or(|number| (lowest..=highest).contains(&number));
        let is_of_type = !must_be_whole || !mention.value.is_f64();
        mention.kind == Kind::Number && is_of_type && is_in_range && !is_citation && !is_in_question
    };
    let own = terms(&format!(
        "{name} {}",
        schema["description"].as_str().unwrap_or_default()
    ));
    let nearness = |Mention { range, .. }: &Mention| {
        let start = text.floor_char_boundary(range.start.saturating_sub(20));
        let end = text.floor_char_boundary(range.end + 12);
        shared(&own, &terms(&text[start..end]))
    };
    let best = mentions(text, "")
        .into_iter()
        .rev()
        .filter(fits)
        .max_by_key(nearness);
    best.map(|mention| mention.value).unwrap_or_default()
}

fn string(turn: &Turn, schema: &Value, name: &str, text: &str) -> Value {
    if has_cue(name, "question") {
        return turn.question.into();
    }
    if has_cue(name, "name|city|place|destination|title|topic|subject")
        && let Some(named) = mentions(turn.question, "")
            .into_iter()
            .find(|mention| mention.kind == Kind::Name)
    {
        return named.value;
    }
    text.chars()
        .take(most(schema, "maxLength"))
        .collect::<String>()
        .into()
}
