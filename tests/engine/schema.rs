use futures::executor::block_on;
use limpid::{
    Tool,
    tools::{ToolResult, check_call, schema::problems},
};
use serde_json::json;

/// Books seats
/// on a ferry.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Book {
    /// How many.
    seats: u8,
    /// Who for.
    name: Option<String>,
}

fn tool() -> Tool {
    Tool::new("book", async |Book { seats, name }| {
        name.map(|name| format!("{seats} for {name}"))
            .ok_or("Who is it for?")
    })
}

#[test]
fn doc_comments_become_descriptions() {
    assert_eq!(tool().spec().description, "Books seats on a ferry.");
    let seats =
        json!({"description": "How many.", "type": "integer", "minimum": 0, "maximum": 255});
    let name = json!({"description": "Who for.", "type": "string"});
    assert_eq!(
        *tool().parameters(),
        json!({"type": "object", "properties": {"seats": seats, "name": name}, "required": ["seats"]})
    );
}

#[test]
fn a_call_is_run_corrected_or_reported() {
    let call = |arguments| {
        check_call(&[tool().spec().clone()], "book", arguments)
            .map_or_else(ToolResult::Error, |checked| {
                block_on(tool().run(checked)).result
            })
    };
    assert_eq!(
        call(r#"{"seats": 2, "name": "Ada"}"#),
        ToolResult::Value("2 for Ada".into())
    );
    for (arguments, told) in [
        (
            r#"{"seats": 2, "name": null}"#,
            "The tool “book” failed: Who is it for?",
        ),
        (
            r#"{"seats": "2"}"#,
            "“seats” must be of type integer, but it is \"2\".",
        ),
        (r#"{"seats": 300}"#, "“seats” must be at most 255."),
        ("", "“seats” is required but missing."),
        (
            "{seats",
            "The arguments are not valid JSON (key must be a string at line 1 column 2): {seats",
        ),
    ] {
        assert_eq!(call(arguments).findings()[0].message.to_string(), told);
    }
}

#[test]
fn each_keyword_accepts_and_refuses() {
    for (schema, good, bad) in [
        (json!({"type": ["integer", "null"]}), json!(2.0), json!(2.5)),
        (json!({"enum": ["a", 1]}), json!(1.0), json!("b")),
        (json!({"const": null}), json!(null), json!(0)),
        (
            json!({"exclusiveMinimum": 0, "multipleOf": 0.1}),
            json!(0.3),
            json!(0),
        ),
        (json!({"maxLength": 2}), json!("电池"), json!("abc")),
        (json!({"pattern": "^\\d{4}$"}), json!("2026"), json!("26")),
        (
            json!({"items": {"type": "string"}, "minItems": 1}),
            json!(["a"]),
            json!(["a", 1]),
        ),
        (
            json!({"prefixItems": [{"type": "string"}], "items": false}),
            json!(["a"]),
            json!(["a", "b"]),
        ),
        (json!({"uniqueItems": true}), json!([1, 2]), json!([1, 1.0])),
        (json!({"contains": {"const": 1}}), json!([2, 1]), json!([2])),
        (
            json!({"patternProperties": {"^x": {}}, "additionalProperties": false}),
            json!({"x1": 0}),
            json!({"y": 0}),
        ),
        (
            json!({"dependentRequired": {"a": ["b"]}}),
            json!({"b": 0}),
            json!({"a": 0}),
        ),
        (
            json!({"anyOf": [{"type": "string"}, {"minimum": 3}]}),
            json!(4),
            json!(2),
        ),
        (
            json!({"oneOf": [{"minimum": 1}, {"minimum": 3}]}),
            json!(2),
            json!(4),
        ),
        (json!({"not": {"type": "string"}}), json!(1), json!("a")),
        (
            json!({"if": {"minimum": 10}, "then": {"multipleOf": 10}}),
            json!(7),
            json!(17),
        ),
        (
            json!({"type": "object", "properties": {"next": {"$ref": "#"}}}),
            json!({"next": {"next": {}}}),
            json!({"next": {"next": 1}}),
        ),
    ] {
        assert_eq!(problems(&schema, &good), [], "{schema}");
        assert_ne!(problems(&schema, &bad), [], "{schema}");
    }
}

#[test]
fn a_problem_names_its_path_and_an_endless_schema_ends() {
    let schema = json!({"properties": {"legs": {"items": {"required": ["to"]}}}});
    assert_eq!(
        problems(&schema, &json!({"legs": [{"to": 1}, {}]}))[0].to_string(),
        "“legs[1].to” is required but missing."
    );
    assert!(
        problems(&json!({"anyOf": [{"$ref": "#"}, {"$ref": "#"}]}), &json!(1))[0]
            .to_string()
            .contains("too deep")
    );
}

#[test]
fn references_and_the_keywords_of_2020_are_followed() {
    let number = json!({"$anchor": "n", "type": "number"});
    let closed = json!({"allOf": [{"properties": {"a": true}}], "anyOf": [{"properties": {"b": {"type": "number"}}}, true], "unevaluatedProperties": false});
    for (schema, good, bad) in [
        (
            json!({"$defs": {"x": number}, "$ref": "#n"}),
            json!(1),
            json!("1"),
        ),
        (
            json!({"$defs": {"a b": number}, "$ref": "#/$defs/a%20b"}),
            json!(1),
            json!("1"),
        ),
        (
            json!({"dependentSchemas": {"card": {"required": ["zip"]}}}),
            json!({"cash": 1}),
            json!({"card": 1}),
        ),
        (
            closed.clone(),
            json!({"a": 1, "b": 2}),
            json!({"a": 1, "c": 2}),
        ),
        (closed, json!({}), json!({"b": "two"})),
    ] {
        let fits = |value| limpid::tools::schema::problems(&schema, value).is_empty();
        assert!(fits(&good) && !fits(&bad), "{schema}");
    }
}
