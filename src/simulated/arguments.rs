//! Fills a tool's parameters with what the question mentions.

use super::mentions::{Kind, Mention, blank, mentions};
use crate::{
    base::json,
    text::words::{has_cue, is_unspaced, runs, shared, terms},
    tools::ToolSpec,
};
use serde_json::{Map, Value};

/// Words in the name of a parameter, and the words that come just before its value.
const ROLES: [(&str, &str); 4] = [
    ("from|origin|source|departure|start", "from|从"),
    (
        "to|destination|target|arrival|end",
        "to|into|until|到|去|往|飞|至|成",
    ),
    (
        "passenger|traveller|traveler|guest|customer|person|name",
        "for|name|is|给|为|叫",
    ),
    (
        "max|maximum|budget|price",
        "under|below|than|most|within|过|于|算",
    ),
];
/// Cities whose zone has their own name, by region.
const ZONES: &str = "Asia: Tokyo Shanghai Singapore Seoul Dubai Kolkata Bangkok|Europe: London Paris Berlin Lisbon Oslo Madrid Rome Moscow|\
    America: New_York Los_Angeles Chicago Toronto Lima|Australia: Sydney";
const CITIES: &str = "Beijing=Shanghai Kyoto=Tokyo Tromsø=Oslo 北京=Shanghai 上海=Shanghai 东京=Tokyo 京都=Tokyo 伦敦=London 巴黎=Paris 里斯本=Lisbon 纽约=New_York";

pub struct Filled {
    pub arguments: Map<String, Value>,
    pub missing: Vec<String>,
    /// The question without the names, numbers and dates that were used.
    pub rest: String,
}

pub fn fill(question: &str, spec: &ToolSpec) -> Filled {
    let mut free = mentions(question, &format!("{} {}", spec.name, spec.description));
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
                options.retain(|option| is_cued(question, option, name, own));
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

fn is_cued(question: &str, option: &Mention, name: &str, schema: &Value) -> bool {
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
    let own = format!(
        "{name} {}",
        schema["description"].as_str().unwrap_or_default()
    );
    let counts_people = has_cue(
        &own,
        "people|persons|passengers|travellers|travelers|guests|seats|人数",
    ) && has_cue(
        &format!("{last} {} {after}", &question[option.range.clone()]),
        "for|people|adults|人|位|张",
    );
    let beside = if option.kind == Kind::Number {
        format!("{before} {after}")
    } else {
        String::new()
    };
    ROLES
        .iter()
        .any(|(names, cues)| has_cue(name, names) && has_cue(last, cues))
        || shared(&terms(before), &terms(name)) + shared(&terms(&beside), &terms(&own)) > 0
        || (option.kind == Kind::Number && counts_people)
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
        _ if is("url|link") => of(&[Kind::Url]),
        _ if is("date|day|日期")
            || schema["format"] == "date"
            || description.contains("YYYY-MM-DD") =>
        {
            of(&[Kind::Date])
        }
        _ if is("month") => as_written(of(&[Kind::Month])),
        _ if is("zone|timezone") => of(&[Kind::Name, Kind::Word])
            .into_iter()
            .filter_map(zone)
            .collect(),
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
        _ => of(&[Kind::Name]),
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

fn zone(mention: Mention) -> Option<Mention> {
    let said = mention.value.as_str()?.replace(' ', "_");
    let alias = CITIES
        .split(' ')
        .filter_map(|entry| entry.split_once('='))
        .find(|(other, _)| *other == said);
    let city = alias.map_or(said.as_str(), |(_, city)| city);
    let known = ZONES
        .split('|')
        .filter_map(|region| region.split_once(": "))
        .find_map(|(region, cities)| {
            cities
                .split(' ')
                .find(|known| known.eq_ignore_ascii_case(city))
                .map(|city| format!("{region}/{city}"))
        });
    let zone = known.or((said.contains('/') || said == "UTC").then(|| said.clone()))?;
    Some(Mention {
        value: zone.into(),
        ..mention
    })
}
