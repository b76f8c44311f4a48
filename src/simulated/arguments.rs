//! Fills a tool's parameters with what the question mentions.

use super::mentions::{Kind, Mention, blank, mentions};
use crate::{
    base::json,
    diagnosis::fit::description,
    text::words::{has_cue, is_unspaced, runs, shared, terms},
    tools::ToolSpec,
};
use serde_json::{Map, Value};

/// Prepositions that mean alike. A parameter that is named by one, or described with one, takes the value after it.
const PREPOSITIONS: [&str; 4] = [
    "from|从|自",
    "to|into|until|到|去|往|至|成",
    "for|给|为",
    "in|at|在",
];
/// What comes just before a number that narrows a choice.
const BOUNDS: &str = "for|under|below|over|above|than|most|least|within|过|于|少|多";

pub struct Filled {
    pub arguments: Map<String, Value>,
    pub missing: Vec<String>,
    /// The question without the names, numbers and dates that were used.
    pub rest: String,
}

pub fn fill(question: &str, spec: &ToolSpec) -> Filled {
    let mut free = mentions(question, &format!("{} {}", spec.name, description(spec)));
    let mut filled = Filled {
        arguments: Map::new(),
        missing: Vec::new(),
        rest: question.to_owned(),
    };
    let is_required = |name: &str| {
        spec.parameters["required"]
            .as_array()
            .is_some_and(|names| names.iter().any(|own| own == name))
    };
    let properties = || {
        spec.parameters["properties"]
            .as_object()
            .into_iter()
            .flatten()
    };
    let is_numeric = |own: &Value| own["type"] == "integer" || own["type"] == "number";
    let has_one_number = properties().filter(|(_, own)| is_numeric(own)).count() == 1;
    let mut taken = Vec::new();
    // Values that a word points at are placed first, so that "to Oslo from Lima" is not read in order.
    for (only_cued, required) in [(true, true), (true, false), (false, true), (false, false)] {
        for (name, own) in properties().filter(|(name, _)| is_required(name) == required) {
            if filled.arguments.contains_key(name) {
                continue;
            }
            let schema = own.get("items").unwrap_or(own);
            let mut options = options(question, name, schema, required, &free);
            options
                .retain(|option| option.range.is_empty() || !taken.contains(&option.range.start));
            let is_count = options
                .first()
                .is_some_and(|option| option.kind == Kind::Number);
            if only_cued || (is_count && !required) {
                options.retain(|option| is_cued(question, option, name, own, has_one_number));
            }
            options.truncate(if own["type"] == "array" { 10 } else { 1 });
            for option in options.iter().filter(|option| !option.range.is_empty()) {
                taken.push(option.range.start);
                free.retain(|other| {
                    other.range.end <= option.range.start || other.range.start >= option.range.end
                });
                // A doubtful value stays in the question, where it counts against the tool.
                if option.kind != Kind::Word {
                    blank(&mut filled.rest, option.range.clone());
                }
            }
            let mut values: Vec<_> = options.into_iter().map(|option| option.value).collect();
            let value = if own["type"] == "array" && !values.is_empty() {
                Some(values.into())
            } else {
                values.pop()
            };
            match value {
                Some(value) => drop(filled.arguments.insert(name.clone(), value)),
                None => filled
                    .missing
                    .extend((required && !only_cued).then(|| name.clone())),
            }
        }
    }
    filled
}

fn is_cued(
    question: &str,
    option: &Mention,
    name: &str,
    schema: &Value,
    is_only_number: bool,
) -> bool {
    let before = runs(&question[..option.range.start])
        .pop()
        .unwrap_or_default();
    let last = if before.ends_with(is_unspaced) {
        &before[before.floor_char_boundary(before.len() - 1)..]
    } else {
        before
    };
    let after = runs(&question[option.range.end..])
        .first()
        .copied()
        .unwrap_or_default();
    let description = schema["description"].as_str().unwrap_or_default();
    if option.kind == Kind::Number {
        let is_bound =
            has_cue(last, BOUNDS) || question[option.range.clone()].ends_with(is_unspaced);
        let own = terms(&format!("{name} {description}"));
        if (is_only_number && is_bound) || shared(&terms(&format!("{before} {after}")), &own) > 0 {
            return true;
        }
    }
    preposition(name, description).is_some_and(|alike| has_cue(last, alike))
        || shared(&terms(before), &terms(name)) > 0
}

/// That of the parameter's name, or else the last in its description's first clause: "The city to fly from".
fn preposition(name: &str, description: &str) -> Option<&'static str> {
    let of = |word: &str| PREPOSITIONS.into_iter().find(|alike| has_cue(word, alike));
    let clause = description
        .split(['.', ':', ';', '。', '：', '；'])
        .next()
        .unwrap_or_default();
    of(name).or_else(|| runs(clause).into_iter().rev().find_map(of))
}

/// The values that could fill a parameter, the likeliest first. One with an empty range uses up no words.
fn options(
    question: &str,
    name: &str,
    schema: &Value,
    is_required: bool,
    free: &[Mention],
) -> Vec<Mention> {
    let whole = |value: Value| {
        vec![Mention {
            kind: Kind::Word,
            range: 0..0,
            value,
        }]
    };
    let of = |kinds: &[Kind]| -> Vec<Mention> {
        kinds
            .iter()
            .flat_map(|&kind| free.iter().filter(move |mention| mention.kind == kind))
            .cloned()
            .collect()
    };
    let as_written = |mut mentions: Vec<Mention>| {
        for mention in mentions.iter_mut() {
            mention.value = question[mention.range.clone()].into();
        }
        mentions
    };
    if let Some(allowed) = schema["enum"].as_array() {
        return among(question, allowed);
    }
    let is = |cues: &str| has_cue(name, cues);
    let description = schema["description"].as_str().unwrap_or_default();
    // A table's tool names the values of its column, and anyone may give examples.
    let examples: Vec<Value> = description
        .split('"')
        .skip(1)
        .step_by(2)
        .map(Value::from)
        .collect();
    let mut named = among(question, &examples);
    named.retain(|example| !example.range.is_empty());
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        Some("boolean") => {
            let is_said = shared(&terms(name), &terms(question)) > 0;
            let is_denied = has_cue(question, "no|not|without|不");
            if is_said || is_required {
                whole((is_said && !is_denied).into())
            } else {
                Vec::new()
            }
        }
        Some("integer" | "number") => of(&[if is("month") {
            Kind::Month
        } else {
            Kind::Number
        }]),
        Some("object") => Vec::new(),
        _ if is("query|question|q|text|keywords|message|prompt") => whole(question.into()),
        _ if !named.is_empty() => named,
        _ if is("url|link") => of(&[Kind::Url]),
        _ if is("date|day|日期")
            || schema["format"] == "date"
            || description.contains("YYYY-MM-DD") =>
        {
            of(&[Kind::Date])
        }
        _ if is("month") => as_written(of(&[Kind::Month])),

        _ if is("id|code|number|sku|email|reference") && is_required => {
            as_written(of(&[Kind::Code, Kind::Number, Kind::Name]))
        }
        _ if is("id|code|number|sku|email|reference") => of(&[Kind::Code]),
        _ if is_required => {
            let doubtful = as_written(of(&[Kind::Code, Kind::Word, Kind::Number]));
            of(&[Kind::Name])
                .into_iter()
                .chain(doubtful.into_iter().map(|mention| Mention {
                    kind: Kind::Word,
                    ..mention
                }))
                .collect()
        }
        _ => {
            let mut names = of(&[Kind::Name]);
            // Chinese has no capitals, so what is left of a question may be any word.
            for name in names
                .iter_mut()
                .filter(|name| question[name.range.clone()].starts_with(is_unspaced))
            {
                name.kind = Kind::Word;
            }
            names
        }
    }
}

/// The allowed values that a text has, in its order.
pub fn among(text: &str, allowed: &[Value]) -> Vec<Mention> {
    let lower = text.to_ascii_lowercase();
    let said = terms(text);
    let mut found: Vec<Mention> = Vec::new();
    for value in allowed {
        let written = json::plain(value).to_ascii_lowercase().replace('_', " ");
        let stands_alone = |&(at, _): &(usize, &str)| {
            let is_letter =
                |character: char| character.is_alphanumeric() && !is_unspaced(character);
            !lower[..at].ends_with(is_letter) && !lower[at + written.len()..].starts_with(is_letter)
        };
        let own = terms(&written);
        let range = match lower.match_indices(&written).find(stands_alone) {
            Some((at, _)) if !written.is_empty() => at..at + written.len(),
            _ if !own.is_empty() && shared(&own, &said) == own.len() => text.len()..text.len(),
            _ => continue,
        };
        let place = found.partition_point(|other| other.range.start <= range.start);
        found.insert(
            place,
            Mention {
                kind: Kind::Name,
                range,
                value: value.clone(),
            },
        );
    }
    found
}
