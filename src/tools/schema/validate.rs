//! Checks a value against a JSON Schema and words each problem for the model that made it.
//!
//! This is our own because the jsonschema crate would not fit the page's size budget. `format` is an annotation, as
//! the standard has it.

use crate::base::{
    limits::NESTING,
    phrase::{Phrase, quoted, shortened},
};
use regex_lite::Regex;
use serde_json::{Map, Value};
use std::cell::Cell;

const MOST_PROBLEMS: usize = 5;
/// References and alternatives can multiply the work without end.
const MOST_STEPS: usize = 1_000_000;

/// What is wrong with a tool's arguments.
pub fn problems(schema: &Value, value: &Value) -> Vec<Phrase> {
    problems_of("arguments", schema, value)
}

/// `name` is what a problem calls the value as a whole.
pub(crate) fn problems_of(name: &str, schema: &Value, value: &Value) -> Vec<Phrase> {
    let steps = Cell::new(0);
    let mut validator = Validator {
        name,
        root: schema,
        steps: &steps,
        depth: 0,
        problems: Vec::new(),
    };
    validator.value(schema, value, "");
    if steps.get() > MOST_STEPS {
        return vec![phrase!("The schema is too deep or too involved to check.")];
    }
    validator.problems.truncate(MOST_PROBLEMS);
    validator.problems
}

pub fn fits(root: &Value, schema: &Value, value: &Value) -> bool {
    Validator {
        name: "",
        root,
        steps: &Cell::new(0),
        depth: 0,
        problems: Vec::new(),
    }
    .fits(schema, value)
}

struct Validator<'a> {
    name: &'a str,
    root: &'a Value,
    steps: &'a Cell<usize>,
    depth: usize,
    problems: Vec<Phrase>,
}

impl Validator<'_> {
    fn report(&mut self, path: &str, problem: Phrase) {
        self.problems
            .push(problem.with("at", &if path.is_empty() { self.name } else { path }));
    }

    fn trial(&self, schema: &Value, value: &Value, path: &str) -> Vec<Phrase> {
        let mut trial = Validator {
            problems: Vec::new(),
            ..*self
        };
        trial.value(schema, value, path);
        trial.problems
    }

    fn fits(&self, schema: &Value, value: &Value) -> bool {
        self.trial(schema, value, "").is_empty()
    }

    fn value(&mut self, schema: &Value, value: &Value, path: &str) {
        self.steps.set(if self.depth > 2 * NESTING {
            usize::MAX
        } else {
            self.steps.get().saturating_add(1)
        });
        if self.steps.get() > MOST_STEPS || self.problems.len() >= MOST_PROBLEMS {
            return;
        }
        if *schema == false {
            return self.report(path, phrase!("“{at}” is not allowed."));
        }
        let got = || shortened(&value.to_string(), 60);
        let types: Vec<_> = list(&schema["type"])
            .iter()
            .chain([&schema["type"]])
            .filter_map(Value::as_str)
            .collect();
        let is_nullable = value.is_null() && schema["nullable"] == true;
        if !types.is_empty() && !types.iter().any(|kind| is_of_type(value, kind)) && !is_nullable {
            let kind = types.join(" | ");
            return self.report(
                path,
                phrase!(
                    "“{at}” must be of type {kind}, but it is {got}.",
                    kind = kind,
                    got = got()
                ),
            );
        }
        for allowed in [
            schema["enum"].as_array().map(Vec::as_slice),
            schema.get("const").map(std::slice::from_ref),
        ]
        .into_iter()
        .flatten()
        {
            if !allowed.iter().any(|allowed| same(allowed, value)) {
                let allowed = shortened(&Value::from(allowed).to_string(), 600);
                self.report(
                    path,
                    phrase!(
                        "“{at}” must be one of {allowed}, but it is {got}.",
                        allowed = allowed,
                        got = got()
                    ),
                );
            }
        }
        self.depth += 1;
        match value {
            Value::Number(number) => self.number(schema, number.as_f64().unwrap_or_default(), path),
            Value::String(text) => self.string(schema, text, path),
            Value::Array(items) => self.array(schema, items, path),
            Value::Object(members) => self.object(schema, members, path),
            _ => {}
        }
        self.combinations(schema, value, path);
        self.depth -= 1;
    }

    fn combinations(&mut self, schema: &Value, value: &Value, path: &str) {
        if let Some(reference) = schema["$ref"].as_str() {
            match super::resolve(self.root, reference) {
                Some(target) => self.value(target, value, path),
                None => self.report(
                    path,
                    phrase!(
                        "The schema of “{at}” refers to {reference}, which it does not hold.",
                        reference = reference
                    ),
                ),
            }
        }
        for part in list(&schema["allOf"]).iter() {
            self.value(part, value, path);
        }
        for keyword in ["anyOf", "oneOf"] {
            let trials: Vec<_> = list(&schema[keyword])
                .iter()
                .map(|option| self.trial(option, value, path))
                .collect();
            if keyword == "oneOf"
                && trials.iter().filter(|problems| problems.is_empty()).count() > 1
            {
                self.report(
                    path,
                    phrase!("“{at}” must fit exactly one of its alternatives, but fits several."),
                );
            }
            // The nearest alternative makes the most useful correction.
            self.problems
                .extend(trials.into_iter().min_by_key(Vec::len).unwrap_or_default());
        }
        if schema
            .get("not")
            .is_some_and(|refused| self.fits(refused, value))
        {
            self.report(
                path,
                phrase!("“{at}” has a value that its schema rules out."),
            );
        }
        if let Some(condition) = schema.get("if") {
            self.value(
                &schema[if self.fits(condition, value) {
                    "then"
                } else {
                    "else"
                }],
                value,
                path,
            );
        }
    }

    /// Reports `keyword` if the schema has it and `holds` is false of its number.
    fn bound(
        &mut self,
        schema: &Value,
        keyword: &str,
        path: &str,
        holds: &dyn Fn(f64) -> bool,
        problem: Phrase,
    ) {
        if schema[keyword].as_f64().is_some_and(|bound| !holds(bound)) {
            self.report(path, problem.with("bound", &schema[keyword]));
        }
    }

    fn number(&mut self, schema: &Value, number: f64, path: &str) {
        let divides = |step: f64| (number / step - (number / step).round()).abs() < 1e-9;
        self.bound(
            schema,
            "minimum",
            path,
            &|least| number >= least,
            phrase!("“{at}” must be at least {bound}."),
        );
        self.bound(
            schema,
            "maximum",
            path,
            &|most| number <= most,
            phrase!("“{at}” must be at most {bound}."),
        );
        self.bound(
            schema,
            "exclusiveMinimum",
            path,
            &|low| number > low,
            phrase!("“{at}” must be more than {bound}."),
        );
        self.bound(
            schema,
            "exclusiveMaximum",
            path,
            &|high| number < high,
            phrase!("“{at}” must be less than {bound}."),
        );
        self.bound(
            schema,
            "multipleOf",
            path,
            &divides,
            phrase!("“{at}” must be a multiple of {bound}."),
        );
    }

    fn length(&mut self, schema: &Value, [least, most]: [&str; 2], length: usize, path: &str) {
        let length = length as f64;
        self.bound(
            schema,
            least,
            path,
            &|least| length >= least,
            phrase!("“{at}” must have a length of at least {bound}."),
        );
        self.bound(
            schema,
            most,
            path,
            &|most| length <= most,
            phrase!("“{at}” must have a length of at most {bound}."),
        );
    }

    fn string(&mut self, schema: &Value, text: &str, path: &str) {
        self.length(
            schema,
            ["minLength", "maxLength"],
            text.chars().count(),
            path,
        );
        if let Some(pattern) = schema["pattern"]
            .as_str()
            .filter(|pattern| is_match(pattern, text) == Some(false))
        {
            self.report(
                path,
                phrase!("“{at}” must match the pattern {pattern}", pattern = pattern),
            );
        }
    }

    fn array(&mut self, schema: &Value, items: &[Value], path: &str) {
        self.length(schema, ["minItems", "maxItems"], items.len(), path);
        let (leading, rest) = match &schema["items"] {
            Value::Array(leading) => (&leading[..], &schema["additionalItems"]),
            rest => (list(&schema["prefixItems"]), rest),
        };
        for (index, item) in items.iter().enumerate() {
            self.value(
                leading.get(index).unwrap_or(rest),
                item,
                &format!("{path}[{index}]"),
            );
        }
        if schema["uniqueItems"] == true {
            self.steps.set(
                self.steps
                    .get()
                    .saturating_add(items.len().saturating_pow(2) / 100),
            );
            let repeats = |index: usize| {
                items[..index]
                    .iter()
                    .any(|earlier| same(earlier, &items[index]))
            };
            if self.steps.get() <= MOST_STEPS && (0..items.len()).any(repeats) {
                self.report(path, phrase!("“{at}” must not repeat an item."));
            }
        }
        if schema
            .get("contains")
            .is_some_and(|wanted| !items.iter().any(|item| self.fits(wanted, item)))
        {
            self.report(
                path,
                phrase!("“{at}” lacks an item that its schema asks for."),
            );
        }
    }

    /// Whether the schema, or a part of it that applies to `object`, has a rule for the member `name`.
    fn evaluates(&self, schema: &Value, object: &Value, name: &str, depth: usize) -> bool {
        self.steps.set(self.steps.get().saturating_add(1));
        if depth > NESTING || self.steps.get() > MOST_STEPS {
            return false;
        }
        let mut patterns = schema["patternProperties"]
            .as_object()
            .into_iter()
            .flat_map(Map::keys);
        let has_rule = schema["properties"].get(name).is_some()
            || patterns.any(|pattern| is_match(pattern, name) == Some(true))
            || schema.get("additionalProperties").is_some()
            || (depth > 0 && schema.get("unevaluatedProperties").is_some());
        if has_rule {
            return true;
        }
        let mut parts: Vec<_> = list(&schema["allOf"]).iter().collect();
        parts.extend(
            schema["$ref"]
                .as_str()
                .and_then(|reference| super::resolve(self.root, reference)),
        );
        let options = list(&schema["anyOf"]).iter().chain(list(&schema["oneOf"]));
        parts.extend(options.filter(|option| self.fits(option, object)));
        match schema.get("if") {
            Some(condition) if self.fits(condition, object) => {
                parts.extend([condition, &schema["then"]])
            }
            Some(_) => parts.push(&schema["else"]),
            None => {}
        }
        let present = object.as_object().into_iter().flat_map(Map::keys);
        parts.extend(present.filter_map(|name| schema["dependentSchemas"].get(name)));
        parts
            .iter()
            .any(|part| self.evaluates(part, object, name, depth + 1))
    }

    fn object(&mut self, schema: &Value, members: &Map<String, Value>, path: &str) {
        self.length(
            schema,
            ["minProperties", "maxProperties"],
            members.len(),
            path,
        );
        let path_of = |name: &str| {
            if path.is_empty() {
                name.to_owned()
            } else {
                format!("{path}.{name}")
            }
        };
        let dependent = members
            .keys()
            .flat_map(|name| list(&schema["dependentRequired"][name]));
        for name in list(&schema["required"])
            .iter()
            .chain(dependent)
            .filter_map(Value::as_str)
        {
            if !members.contains_key(name) {
                self.report(&path_of(name), phrase!("“{at}” is required but missing."));
            }
        }
        let whole = || Value::Object(members.clone());
        for dependent in members
            .keys()
            .filter_map(|name| schema["dependentSchemas"].get(name))
        {
            self.value(dependent, &whole(), path);
        }
        if let Some(rest) = schema.get("unevaluatedProperties") {
            let whole = whole();
            for (name, value) in members {
                if !self.evaluates(schema, &whole, name, 0) {
                    self.value(rest, value, &path_of(name));
                }
            }
        }
        for (name, value) in members {
            let patterns = schema["patternProperties"]
                .as_object()
                .into_iter()
                .flatten();
            let patterned = patterns
                .filter(|(pattern, _)| is_match(pattern, name) == Some(true))
                .map(|(_, own)| own);
            let own: Vec<_> = schema["properties"]
                .get(name)
                .into_iter()
                .chain(patterned)
                .collect();
            match (&own[..], &schema["additionalProperties"]) {
                ([], Value::Bool(false)) => {
                    let known = quoted(
                        schema["properties"]
                            .as_object()
                            .into_iter()
                            .flat_map(Map::keys),
                    );
                    self.report(
                        &path_of(name),
                        phrase!(
                            "“{at}” is not known. The known names are: {known}",
                            known = known
                        ),
                    );
                }
                ([], other) => self.value(other, value, &path_of(name)),
                _ => own
                    .iter()
                    .for_each(|own| self.value(own, value, &path_of(name))),
            }
            if let Some(names) = schema.get("propertyNames") {
                self.value(names, &name.as_str().into(), &path_of(name));
            }
        }
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// `None` for a pattern with look-around or Unicode classes, which is left to the tool to enforce.
fn is_match(pattern: &str, text: &str) -> Option<bool> {
    Regex::new(pattern)
        .ok()
        .map(|pattern| pattern.is_match(text))
}

fn is_of_type(value: &Value, kind: &str) -> bool {
    match value {
        Value::Null => kind == "null",
        Value::Bool(_) => kind == "boolean",
        Value::Number(number) => {
            kind == "number"
                || (kind == "integer" && number.as_f64().is_some_and(|n| n.fract() == 0.0))
        }
        Value::String(_) => kind == "string",
        Value::Array(_) => kind == "array",
        Value::Object(_) => kind == "object",
    }
}

/// Equality in which 1 and 1.0 are the same.
fn same(a: &Value, b: &Value) -> bool {
    a == b || (a.is_number() && a.as_f64() == b.as_f64())
}
