//! JSON Schemas: made from Rust types, made fit for servers, and checked against values.

mod portable;
mod reference;
mod validate;

pub use portable::portable;
pub(crate) use reference::resolve;
pub use validate::problems;
pub(crate) use validate::problems_of;

use crate::{
    base::{
        finding::{Code, Result},
        phrase::Phrase,
    },
    text::lenient,
};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value, json};

/// The description and the parameters of a tool whose arguments are an `A`.
pub fn of<A: JsonSchema>() -> (String, Value) {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    as_parameters(
        settings
            .into_generator()
            .into_root_schema_for::<A>()
            .to_value(),
    )
}

fn as_parameters(mut schema: Value) -> (String, Value) {
    let mut take = |keyword| {
        schema
            .as_object_mut()
            .and_then(|schema| schema.shift_remove(keyword))
    };
    take("title");
    let description = take("description")
        .as_ref()
        .and_then(Value::as_str)
        .unwrap_or_default()
        .replace('\n', " ");
    // `Tool::check` reports a type that is no object.
    let _ = complete(&mut schema);
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for property in properties
        .into_iter()
        .flat_map(|properties| properties.values_mut())
        .filter_map(Value::as_object_mut)
    {
        // Rust's "uint32" and ["string", "null"] are refused by some servers, and tell a model nothing.
        if let Some(Value::Array(types)) = property.get_mut("type")
            && let [only, null] = &types[..]
            && null == "null"
        {
            property["type"] = only.clone();
        }
        if property.get("type").is_some_and(|kind| kind != "string") {
            property.shift_remove("format");
        }
    }
    (description, schema)
}

/// Adds the two members without which OpenAI and LM Studio refuse a tool.
pub fn complete(schema: &mut Value) -> Result<()> {
    match schema.as_object_mut() {
        Some(schema) if schema.get("type").is_none_or(|kind| kind == "object") => {
            schema.entry("type").or_insert("object".into());
            schema.entry("properties").or_insert(json!({}));
            Ok(())
        }
        _ => Err(Code::InvalidInput
            .because(phrase!(
                "A tool’s parameters must be the JSON Schema of an object."
            ))
            .fix(phrase!(
                "Give it the type “object” and list the parameters under “properties”."
            ))),
    }
}

/// Models write `null` for an optional argument that they mean to leave out.
pub fn drop_unwanted_nulls(schema: &Value, arguments: &mut Value) {
    let is_required = |name: &str| {
        schema["required"]
            .as_array()
            .is_some_and(|names| names.iter().any(|known| known == name))
    };
    let refuses_null = |name: &str| {
        schema["properties"]
            .get(name)
            .is_some_and(|own| !validate::fits(schema, own, &Value::Null))
    };
    if let Some(arguments) = arguments.as_object_mut() {
        arguments
            .retain(|name, value| !value.is_null() || is_required(name) || !refuses_null(name));
    }
}

/// The value in an answer, or what is wrong with it.
pub(crate) fn read_answer(schema: &Value, answer: &str) -> Result<Value, Vec<Phrase>> {
    let mut value = lenient::exact(answer).map_err(|error| {
        vec![phrase!(
            "The answer is not valid JSON ({error}).",
            error = error
        )]
    })?;
    drop_unwanted_nulls(schema, &mut value);
    let problems = validate::problems_of("answer", schema, &value);
    if problems.is_empty() {
        return Ok(value);
    }
    Err(problems)
}
