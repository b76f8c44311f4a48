//! A tool as a server lists it, made fit to be a function tool.

use crate::{
    base::{
        finding::{Code, Finding, Result},
        json,
        phrase::shortened,
    },
    http::check_header,
    tools::schema,
};
use serde_json::{Value, json};

const HEADER_MARK: &str = "x-mcp-header";
const LONGEST_NAME: usize = 64;

pub struct Listed {
    pub name: String,
    pub description: String,
    pub parameters: Value,
    /// `Null` if it has none.
    pub output_schema: Value,
    /// The path of each argument that is copied to a header, and that header's name.
    mirrored: Vec<(Vec<String>, String)>,
}

pub fn left_out(name: &str) -> Finding {
    Code::InvalidInput.because(phrase!(
        "The server’s tool “{name}” is left out.",
        name = shortened(name, 100)
    ))
}

impl Listed {
    pub fn read(tool: &Value, is_stateless: bool) -> Result<Self> {
        let name = tool["name"].as_str().unwrap_or_default().to_owned();
        let mut parameters = if tool["inputSchema"].is_null() {
            json!({})
        } else {
            tool["inputSchema"].clone()
        };
        if name.is_empty() || schema::complete(&mut parameters).is_err() {
            return Err(left_out(&name).fix(phrase!(
                "It needs a name, and an input schema of the type “object”."
            )));
        }
        if tool["execution"]["taskSupport"] == "required" {
            return Err(left_out(&name).fix(phrase!(
                "It runs only as an MCP task, which Limpid does not support."
            )));
        }
        // Gemini refuses this keyword, and it tells a model nothing.
        parameters
            .as_object_mut()
            .map(|schema| schema.shift_remove("$schema"));
        let mut mirrored = Vec::new();
        let is_valid =
            take_marks(&mut parameters, &mut Vec::new(), &mut mirrored) && !has_mark(&parameters);
        if is_stateless && !is_valid {
            return Err(left_out(&name).fix(phrase!(
                "Its schema has an x-mcp-header annotation that is not valid."
            )));
        }
        let description = ["description", "title"]
            .iter()
            .find_map(|member| tool[member].as_str());
        Ok(Self {
            name,
            description: description.unwrap_or_default().to_owned(),
            parameters,
            output_schema: tool["outputSchema"].clone(),
            mirrored,
        })
    }

    pub fn headers(&self, arguments: &Value) -> Vec<(String, String)> {
        let header = |(path, name): &(Vec<String>, String)| {
            let value = path.iter().fold(arguments, |value, step| &value[step]);
            (!value.is_null()).then(|| (name.clone(), json::plain(value).into_owned()))
        };
        self.mirrored.iter().filter_map(header).collect()
    }
}

/// Moves the annotations that can be reached through `properties` alone into `found`. Returns whether all are valid.
fn take_marks(
    schema: &mut Value,
    path: &mut Vec<String>,
    found: &mut Vec<(Vec<String>, String)>,
) -> bool {
    let mut is_valid = true;
    if let Some(mark) = schema
        .as_object_mut()
        .and_then(|schema| schema.shift_remove(HEADER_MARK))
    {
        let own = mark.as_str().unwrap_or_default();
        let name = format!("Mcp-Param-{own}");
        is_valid = !own.is_empty()
            && check_header(&name, "").is_ok()
            && matches!(
                schema["type"].as_str(),
                Some("string" | "integer" | "boolean")
            )
            && !found
                .iter()
                .any(|(_, known)| known.eq_ignore_ascii_case(&name));
        found.push((path.clone(), name));
    }
    for (name, property) in schema
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flatten()
    {
        path.push(name.clone());
        is_valid &= take_marks(property, path, found);
        path.pop();
    }
    is_valid
}

fn has_mark(schema: &Value) -> bool {
    match schema {
        Value::Array(items) => items.iter().any(has_mark),
        Value::Object(members) => members.iter().any(|(name, value)| match name.as_str() {
            "default" | "examples" | "const" | "enum" => false,
            name => (name == HEADER_MARK && value.is_string()) || has_mark(value),
        }),
        _ => false,
    }
}

/// A name for each of `own` that every model server accepts and nothing else has.
pub fn names(server: &str, own: &[&str], taken: &[&str]) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for &name in own {
        let is_free = |candidate: &String| {
            let candidate = candidate.as_str();
            // A rewritten name must not push aside a tool that really has it.
            !taken.contains(&candidate)
                && !names.iter().any(|known| known == candidate)
                && (candidate == name || !own.contains(&candidate))
        };
        let prefixed = accepted(&format!("{server}_{name}"));
        let numbered = (2..).map(|number| {
            format!(
                "{}_{number}",
                &prefixed[..prefixed.len().min(LONGEST_NAME - 6)]
            )
        });
        let chosen = [accepted(name), prefixed.clone()]
            .into_iter()
            .chain(numbered)
            .find(is_free);
        names.extend(chosen);
    }
    names
}

/// OpenAI limits the length and the characters, and Gemini wants a letter or an underscore first.
fn accepted(name: &str) -> String {
    let start =
        (!name.starts_with(|first: char| !first.is_ascii_digit() && first != '-')).then_some('_');
    let rest = name.chars().map(|own| {
        if own.is_ascii_alphanumeric() || own == '-' {
            own
        } else {
            '_'
        }
    });
    start.into_iter().chain(rest).take(LONGEST_NAME).collect()
}
