//! Running a tool by hand, from a form made of its schema.

use crate::{
    state::{act, tools},
    views::{
        passage::{OpenPassage, source_button},
        trace::raw_messages,
        widgets::{
            code, fault, field, findings, form, hint, parse_json, select, text_area, text_input,
            typed,
        },
    },
};
use leptos::prelude::*;
use limpid::{
    base::{finding::Result, json},
    tools::{Performed, ToolResult, ToolSpec},
};
use serde_json::{Map, Value};

struct Input {
    name: String,
    /// Whether what is typed is the value itself, and not its JSON.
    is_text: bool,
    value: RwSignal<String>,
}

fn input(name: &str, schema: &Value, is_required: bool) -> (Input, AnyView) {
    let value = RwSignal::new(String::new());
    let kind = schema["type"]
        .as_str()
        .or(schema["type"][0].as_str())
        .or(schema["anyOf"][0]["type"].as_str())
        .unwrap_or("string");
    let choices = schema["enum"]
        .as_array()
        .cloned()
        .or((kind == "boolean").then(|| vec![true.into(), false.into()]));
    let is_text = choices.is_none() && kind == "string";
    let control = match (choices, kind) {
        (Some(choices), _) => {
            let options = choices
                .iter()
                .map(|choice| (choice.to_string(), json::plain(choice).into_owned()));
            select(
                [Default::default()].into_iter().chain(options).collect(),
                "",
                move |chosen| value.set(chosen),
            )
        }
        (None, "array" | "object") => text_area(3, value, "JSON".to_owned()),
        _ => text_input(
            if schema["format"] == "date" {
                "date"
            } else {
                "text"
            },
            value,
            json::plain(&schema["default"]).into_owned(),
        ),
    };
    let label = if is_required {
        name.to_owned()
    } else {
        t!("{name} (optional)", name = name)
    };
    (
        Input {
            name: name.to_owned(),
            is_text,
            value,
        },
        field(
            label,
            control,
            schema["description"].as_str().map(str::to_owned),
        ),
    )
}

fn arguments(inputs: &[Input]) -> Result<Value> {
    let mut arguments = Map::new();
    for Input {
        name,
        is_text,
        value,
    } in inputs
    {
        if let Some(text) = untrack(|| typed(*value)) {
            // A word where a number belongs is left for the validator, which names the parameter.
            let is_json = !is_text && (text.starts_with(['[', '{']) || parse_json(&text).is_ok());
            arguments.insert(
                name.clone(),
                if is_json {
                    parse_json(&text)?
                } else {
                    text.into()
                },
            );
        }
    }
    Ok(arguments.into())
}

pub fn runner(
    ToolSpec {
        name,
        description,
        parameters,
        ..
    }: ToolSpec,
) -> AnyView {
    let is_required = |name: &String| {
        parameters["required"]
            .as_array()
            .is_some_and(|names| names.iter().any(|known| known == name))
    };
    let properties = parameters["properties"].as_object().into_iter().flatten();
    let (inputs, fields): (Vec<_>, Vec<_>) = properties
        .map(|(name, schema)| input(name, schema, is_required(name)))
        .unzip();
    let problem = RwSignal::new(None);
    let performed = RwSignal::new(None::<Option<Performed>>);
    let open = expect_context::<OpenPassage>();
    let run = move || {
        let name = name.clone();
        let arguments = arguments(&inputs);
        problem.set(arguments.clone().err());
        if let Ok(arguments) = arguments {
            performed.set(Some(None));
            act(async move {
                let done = tools::of_open_workspace()
                    .await?
                    .call(&name, &arguments.to_string())
                    .await;
                performed.try_set(Some(Some(done)));
                Ok(())
            });
        }
    };
    let show = move |Performed { result, raw }| {
        let content = match &result {
            ToolResult::Value(value) => code(
                value
                    .as_str()
                    .map_or_else(|| json::pretty(value), str::to_owned),
            ),
            ToolResult::Found(found) => view! {
                <div class="sources">
                    {found
                        .hits
                        .iter()
                        .zip(1..)
                        .map(|(hit, number)| source_button(open, number, hit))
                        .collect_view()}
                </div>
            }
            .into_any(),
            _ => ().into_any(),
        };
        (
            findings(result.findings().to_vec()),
            content,
            raw_messages(&raw),
        )
            .into_any()
    };
    let result = move || {
        performed
            .get()
            .map(|done| done.map_or_else(|| hint(t!("Working…")), show))
    };
    view! {
        {hint(description)}
        {form((fields, fault(problem)), t!("Run"), run)}
        <div class="disclosed" role="status">
            {result}
        </div>
    }
    .into_any()
}
