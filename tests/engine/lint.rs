use crate::{simulated::tool, world::World};
use limpid::{
    agent::DEFAULT_INSTRUCTIONS,
    base::finding::Code,
    llm::providers::Provider,
    tools::{ToolSpec, lint_tools},
};
use serde_json::json;

const GEMINI: &str = "https://generativelanguage.googleapis.com/v1beta/openai";
const OPENAI: &str = "https://api.openai.com/v1";

fn spec(name: &str, description: &str) -> ToolSpec {
    tool(name, description, json!({"order_id": "string"}))
        .spec()
        .clone()
}

fn codes(specs: &[ToolSpec], instructions: &str, base_url: &str) -> Vec<Code> {
    lint_tools(specs, instructions, provider(base_url))
        .iter()
        .map(|lint| lint.finding.code)
        .collect()
}

fn provider(base_url: &str) -> Option<&'static str> {
    Provider::at(base_url).map(|provider| provider.name)
}

#[test]
fn the_built_in_tools_pass() {
    for base_url in ["", GEMINI, OPENAI] {
        assert_eq!(
            lint_tools(
                &World::new().setup("").tools,
                DEFAULT_INSTRUCTIONS,
                provider(base_url)
            ),
            []
        );
    }
}

#[test]
fn unclear_tools_are_named() {
    assert_eq!(
        codes(&[spec("get_order", " ")], "", ""),
        [Code::ToolUndescribed]
    );
    for (name, description) in [
        ("func1", "Finds an order."),
        ("myTool_2", "Finds an order."),
        ("get_order", "TODO"),
    ] {
        assert_eq!(
            codes(&[spec(name, description)], "", ""),
            [Code::ToolUnclear],
            "{name}"
        );
    }
    let order = spec("get_order", "Gives the status of an order.");
    assert_eq!(
        codes(
            &[order.clone(), spec("track", "Returns an order's status")],
            "",
            ""
        ),
        [Code::ToolUnclear; 2]
    );
    assert_eq!(
        codes(&[order, spec("cancel_order", "Cancels an order.")], "", ""),
        []
    );
}

#[test]
fn only_what_reads_as_a_tool_counts_as_an_absent_one() {
    let specs = [spec("get_order", "Finds an order.")];
    for text in [
        "Use refund_order first.",
        "Try the `refund` tool.",
        "Start with getInvoice.",
        "先调用refund_order。",
    ] {
        assert_eq!(codes(&specs, text, ""), [Code::ToolNotSent], "{text}");
    }
    let innocent = "Call get_order. Use order_id, quote the unit_price and `ERR-1`, use iPhone names, call us by e-mail.";
    assert_eq!(codes(&specs, innocent, ""), []);
}

#[test]
fn a_keyword_is_flagged_only_for_the_provider_that_refuses_it() {
    for (parameters, flagged) in [
        (
            json!({"properties": {"a": {"description": "A", "additionalProperties": false}}}),
            [1, 0, 0],
        ),
        (json!({"anyOf": [{"required": ["a"]}]}), [0, 1, 0]),
        (
            json!({"properties": {"a": {"description": "A", "type": "array"}}}),
            [1, 1, 0],
        ),
        (
            json!({"properties": {"additionalProperties": {"description": "Only a name"}}}),
            [0, 0, 0],
        ),
    ] {
        let specs = [ToolSpec {
            parameters,
            ..spec("get_order", "Finds an order.")
        }];
        assert_eq!(
            [GEMINI, OPENAI, ""].map(|base_url| codes(&specs, "", base_url).len()),
            flagged
        );
    }
}
