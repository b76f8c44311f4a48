//! A tool's schema in the part of JSON Schema that every model server takes. Calls are still checked against the original.

use super::resolve;
use serde_json::{Map, Value, json};

/// References can multiply a schema without end.
const MOST_REFERENCES: usize = 200;
const DEEPEST: usize = 32;

pub fn portable(parameters: &Value) -> Value {
    let mut rewriter = Rewriter {
        root: parameters,
        open: Vec::new(),
        followed: 0,
    };
    let mut schema = rewriter.schema(parameters, 0);
    // OpenAI and Anthropic want a plain object at the top, so it gets the properties of every alternative.
    if let Some(Value::Array(alternatives)) = schema.shift_remove("anyOf") {
        for mut alternative in alternatives.into_iter().filter_map(into_object) {
            alternative.retain(|keyword, _| keyword == "properties");
            merge(&mut schema, alternative);
        }
    }
    schema
        .retain(|keyword, _| !matches!(keyword.as_str(), "enum" | "not" | "if" | "then" | "else"));
    schema.into()
}

fn into_object(value: Value) -> Option<Map<String, Value>> {
    match value {
        Value::Object(members) => Some(members),
        _ => None,
    }
}

struct Rewriter<'a> {
    root: &'a Value,
    /// The references that are being written out.
    open: Vec<&'a str>,
    followed: usize,
}

impl<'a> Rewriter<'a> {
    fn schema(&mut self, given: &'a Value, depth: usize) -> Map<String, Value> {
        let mut schema = Map::new();
        let Some(keywords) = given.as_object().filter(|_| depth < DEEPEST) else {
            return schema;
        };
        let mut parts = Vec::new();
        for (keyword, value) in keywords {
            let mut inner = |given| self.schema(given, depth + 1);
            let written: Value = match (keyword.as_str(), value) {
                ("$ref", Value::String(reference)) => {
                    parts.push(self.referred(reference, depth));
                    continue;
                }
                ("allOf", Value::Array(all)) => {
                    parts.extend(all.iter().map(inner));
                    continue;
                }
                ("anyOf" | "oneOf", Value::Array(options)) => {
                    let mut options: Vec<_> = options.iter().map(inner).collect();
                    options.retain(|option| option.get("type").is_none_or(|kind| kind != "null"));
                    if options.len() > 1 {
                        schema.insert("anyOf".into(), options.into());
                    } else {
                        parts.extend(options);
                    }
                    continue;
                }
                ("const", _) => {
                    schema.insert("enum".into(), json!([value]));
                    continue;
                }
                ("definitions", _) => continue,
                (keyword, _) if keyword.starts_with('$') => continue,
                ("properties", Value::Object(properties)) => properties
                    .iter()
                    .map(|(name, own)| (name.clone(), inner(own)))
                    .collect(),
                ("items", _) | ("additionalProperties", Value::Object(_)) => inner(value).into(),
                ("patternProperties" | "dependentSchemas" | "prefixItems" | "propertyNames", _) => {
                    continue;
                }
                _ => value.clone(),
            };
            schema.insert(keyword.clone(), written);
        }
        for part in parts {
            merge(&mut schema, part);
        }
        with_one_type(&mut schema);
        with_string_enum(&mut schema);
        if schema.get("type").is_some_and(|kind| kind == "array") {
            schema.entry("items").or_insert(json!({}));
        }
        schema
    }

    /// Ollama drops `$ref` in silence. A type that holds itself is written out once.
    fn referred(&mut self, reference: &'a str, depth: usize) -> Map<String, Value> {
        let Some(target) = resolve(self.root, reference) else {
            return Map::new();
        };
        if self.open.contains(&reference) || self.followed >= MOST_REFERENCES {
            let kind = target.get("type").filter(|kind| kind.is_string());
            return kind
                .map(|kind| ("type".to_owned(), kind.clone()))
                .into_iter()
                .collect();
        }
        self.followed += 1;
        self.open.push(reference);
        let written = self.schema(target, depth + 1);
        self.open.pop();
        written
    }
}

/// Adds what `schema` does not say itself.
fn merge(schema: &mut Map<String, Value>, part: Map<String, Value>) {
    for (keyword, value) in part {
        match (schema.get_mut(&keyword), value) {
            (Some(Value::Object(own)), Value::Object(more)) if keyword == "properties" => {
                for (name, property) in more {
                    let known = own.entry(name).or_insert_with(|| property.clone());
                    // Alternatives are mostly told apart by one property, which may then have any of their values.
                    if let (Some(Value::Array(known)), Value::Array(more)) =
                        (known.get_mut("enum"), &property["enum"])
                    {
                        add_new(known, more);
                    }
                }
            }
            (Some(Value::Array(own)), Value::Array(more)) if keyword == "required" => {
                add_new(own, &more)
            }
            (Some(_), _) => {}
            (None, value) => drop(schema.insert(keyword, value)),
        }
    }
}

fn add_new(list: &mut Vec<Value>, more: &[Value]) {
    for value in more {
        if !list.contains(value) {
            list.push(value.clone());
        }
    }
}

/// Gemini refuses a list of types.
fn with_one_type(schema: &mut Map<String, Value>) {
    let Some(Value::Array(mut types)) = schema.get("type").cloned() else {
        return;
    };
    types.retain(|kind| kind != "null");
    if let [only] = &types[..] {
        schema["type"] = only.clone();
        return;
    }
    schema.shift_remove("type");
    let items = schema.shift_remove("items").unwrap_or(json!({}));
    let alternative = |kind: Value| match kind.as_str() {
        Some("array") => json!({"type": kind, "items": items}),
        _ => json!({"type": kind}),
    };
    if !types.is_empty() {
        schema
            .entry("anyOf")
            .or_insert(types.into_iter().map(alternative).collect());
    }
}

/// Gemini also refuses an enum of anything but strings, so those are told in the description.
fn with_string_enum(schema: &mut Map<String, Value>) {
    let Some(Value::Array(values)) = schema.get_mut("enum") else {
        return;
    };
    values.retain(|value| !value.is_null());
    if !values.is_empty() && values.iter().all(Value::is_string) {
        schema.entry("type").or_insert("string".into());
        return;
    }
    let allowed = format!("One of {}.", Value::from(values.clone()));
    schema.shift_remove("enum");
    let described = schema
        .get("description")
        .and_then(Value::as_str)
        .unwrap_or_default();
    let description = format!("{described} {allowed}");
    schema.insert("description".into(), description.trim().into());
}
