//! Each simulated server here enforces one rule of a real one.

use crate::{fake::*, stand_in::*, world::*};
use limpid::{
    Tool,
    base::finding::Code,
    llm::{
        Api,
        providers::{PROVIDERS, Provider},
        sign_in,
    },
    tools::{Approval, ToolResult, ToolSpec},
    trace::{Ending, Strategy},
};
use serde_json::{Value, json};
use std::cell::Cell;

fn has_role(body: &Value, role: &str) -> bool {
    messages(body).iter().any(|message| message["role"] == role)
}

#[test]
fn a_change_that_a_server_wants_is_made_once_and_then_remembered() {
    type Breaks = fn(&Value) -> bool;
    let rules: [(Value, Breaks, &str); 7] = [
        (
            json!({}),
            |body| body["tools"].is_array() && body["reasoning_effort"] != "none",
            "Function tools with reasoning_effort are not supported for this model in /v1/chat/completions.",
        ),
        (
            json!({}),
            |body| body["stream_options"].is_object(),
            "Extra inputs are not permitted: stream_options",
        ),
        (
            json!({"maxOutputTokens": 50}),
            |body| body["max_completion_tokens"] != 50,
            "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
        ),
        (
            json!({"temperature": 0.3}),
            |body| body["temperature"].is_number(),
            "'temperature' does not support 0.3 with this model.",
        ),
        (
            json!({}),
            |body| {
                messages(body).iter().any(|message| {
                    message["role"] == "assistant" && message["reasoning_content"].is_null()
                })
            },
            "The reasoning_content in the thinking mode must be passed back to the API.",
        ),
        (
            json!({"api": "responses"}),
            |body| body["reasoning"].is_object(),
            "Unsupported parameter: 'reasoning.summary' is not supported with this model.",
        ),
        (
            json!({"api": "responses"}),
            |body| body.to_string().contains("output_text"),
            "Invalid value: 'output_text'.",
        ),
    ];
    for (settings, breaks, words) in rules {
        let mut visit = Visit::new(settings, move |_, body| {
            (is_for_model(body) && breaks(body)).then(|| refuses(400, words))?
        });
        let mut refused = 0;
        for _ in 0..3 {
            let run = visit.ask();
            assert_answered(&run);
            assert_eq!(warnings(&run), [], "{words}");
            refused += visit.sent().iter().filter(|body| breaks(body)).count();
        }
        assert_eq!(refused, 1, "{words}");
    }
}

#[test]
fn nothing_is_sent_unasked_that_only_some_servers_take() {
    let mut visit = Visit::new(json!({}), |_, _| None);
    visit.ask();
    for member in [
        "reasoning_effort",
        "reasoning_content",
        "temperature",
        "max_tokens",
    ] {
        assert!(
            !json!(visit.sent()).to_string().contains(member),
            "{member}"
        );
    }
    assert_eq!(visit.sent().len(), 2);
}

#[test]
fn no_strategy_breaks_the_rules_on_roles_tools_and_schemas() {
    for api in ["chat", "responses"] {
        for (strategy, max_steps) in [
            (Strategy::React, 1),
            (Strategy::React, 6),
            (Strategy::Plan, 6),
            (Strategy::Check, 6),
            (Strategy::Retrieve, 6),
        ] {
            let mut visit = Visit::new(json!({"api": api}), |_, body| {
                let is_result = |message: &Value| {
                    message["role"] == "tool" || message["type"] == "function_call_output"
                };
                let has_tools = body["tools"].is_array();
                let is_out_of_turn = |pair: &[Value]| {
                    pair[1]["role"] == "user" && (is_result(&pair[0]) || pair[0]["role"] == "user")
                };
                let is_bare = |message: &Value| {
                    message["type"] == "message"
                        && (message["status"].is_null()
                            || message["content"][0]["annotations"].is_null())
                };
                if !has_tools && messages(body).iter().any(is_result) {
                    refuses(
                        400,
                        "The toolConfig field must be defined when using toolUse and toolResult content blocks.",
                    )
                } else if messages(body).windows(2).any(is_out_of_turn) {
                    refuses(
                        500,
                        "Conversation roles must alternate user and assistant roles.",
                    )
                } else if has_tools
                    && (body["response_format"].is_object() || body["text"].is_object())
                {
                    refuses(400, "A real server would say nothing, and call no tool.")
                } else if messages(body).iter().any(is_bare) {
                    refuses(400, "Field required: annotations")
                } else {
                    None
                }
            });
            for schema in [None, None, Some(json!({"type": "object"}))] {
                let run = visit.ask_with(|setup| {
                    setup.strategy = strategy;
                    setup.max_steps = max_steps;
                    setup.response_schema = schema;
                });
                assert!(
                    run.steps().iter().all(|step| step.failure().is_none()),
                    "{api} {strategy:?}: {}",
                    told(&run)
                );
            }
        }
    }
}

#[test]
fn presets_have_the_format_and_the_headers_that_their_servers_want() {
    let api = |name| {
        PROVIDERS
            .iter()
            .find(|provider| provider.name == name)
            .map(Provider::api)
    };
    assert_eq!(
        ["OpenAI", "Azure OpenAI", "Mistral"].map(api),
        [Api::Responses, Api::Responses, Api::Chat].map(Some)
    );
    const HEADER: &str = "anthropic-dangerous-direct-browser-access";
    let mut visit = Visit::new(
        json!({"baseUrl": "https://api.anthropic.com/v1"}),
        |request, _| {
            (header(request, HEADER) != Some("true"))
                .then(|| refuses(401, "CORS requests must set a header"))?
        },
    );
    assert_answered(&visit.ask());

    let mut visit = Visit::new(
        json!({"headers": {"X-Team": "secret-team-1"}}),
        |request, _| {
            (header(request, "x-team").is_none() || header(request, HEADER).is_some())
                .then(|| refuses(400, "Wrong headers"))?
        },
    );
    let run = visit.ask();
    assert_answered(&run);
    assert!(!json!(*run).to_string().contains("secret-team-1"));
    assert!(!visit.server.last().follow_redirects);
}

#[test]
fn a_refusal_gets_its_own_remedy_and_no_retry_that_cannot_help() {
    for (status, error, code, remedy) in [
        (
            402,
            json!({"message": "Insufficient credits"}),
            Code::RateLimited,
            "out of credit",
        ),
        (
            429,
            json!({"code": "1113", "message": "余额不足或无可用资源包"}),
            Code::RateLimited,
            "out of credit",
        ),
        (
            403,
            json!({"message": "Your input was flagged for moderation"}),
            Code::ServerError,
            "content filter",
        ),
        (
            400,
            json!({"code": "content_filter", "message": "Filtered"}),
            Code::ServerError,
            "content filter",
        ),
        (
            400,
            json!({"code": "data_inspection_failed", "message": "Inappropriate"}),
            Code::ServerError,
            "content filter",
        ),
    ] {
        let mut visit = Visit::new(json!({}), move |_, _| {
            reply(status, json!({"error": error}))
        });
        let run = visit.ask();
        assert_eq!((warnings(&run), visit.sent().len()), (vec![code], 1));
        assert!(told(&run).contains(remedy), "{}", told(&run));
    }
}

#[test]
fn a_wait_that_only_the_body_gives_is_kept() {
    for words in [
        "Rate limit reached. Please try again in 21.5s.",
        "Quota exceeded. Please retry in 21.5s.",
    ] {
        let opens = Cell::new(None);
        let clock = Fake::new(|_, _| None).net().clock;
        let mut visit = Visit::new(json!({}), move |_, body| {
            if !is_for_model(body) {
                return None;
            }
            opens.set(opens.get().or(Some(clock.now() + 21_500)));
            (Some(clock.now()) < opens.get()).then(|| refuses(429, words))?
        });
        assert_answered(&visit.ask());
        assert_eq!(visit.sent().len(), 3);
    }
}

fn tool(name: &str, parameters: Value) -> Tool {
    let spec = ToolSpec {
        name: name.into(),
        description: "Files a form.".into(),
        parameters,
        approval: Approval::NeverRequire,
    };
    Tool::untyped(spec, async |_| Ok(ToolResult::Value("done".into()))).unwrap()
}

/// What OpenAI, Anthropic or Gemini refuses, or Ollama drops.
fn is_awkward(schema: &Value) -> bool {
    let is_own = ["$ref", "oneOf", "allOf", "const"]
        .iter()
        .any(|keyword| schema.get(keyword).is_some())
        || schema["type"].is_array()
        || (schema["type"] == "array" && schema["items"].is_null())
        || schema["enum"]
            .as_array()
            .is_some_and(|all| !all.iter().all(Value::is_string));
    let inner = schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(|all| all.values());
    is_own || inner.chain(schema.get("items")).any(is_awkward)
}

#[test]
fn an_awkward_schema_is_sent_in_a_form_that_every_server_takes() {
    let mut visit = Visit::new(json!({}), |_, body| {
        let mut schemas = body["tools"]
            .as_array()?
            .iter()
            .map(|tool| &tool["function"]["parameters"]);
        schemas
            .any(|schema| is_awkward(schema) || schema.get("anyOf").is_some())
            .then(|| refuses(400, "Bad request"))?
    });
    let address = json!({"type": "object", "properties": {"zip": {"type": ["string", "null"]}, "next": {"$ref": "#/$defs/Address"}}});
    visit.world.tools.push(tool(
        "file_form",
        json!({
            "type": "object",
            "$defs": {"Address": address},
            "properties": {"home": {"$ref": "#/$defs/Address"}, "tags": {"type": "array"}, "size": {"enum": [1, 2]}},
            "oneOf": [{"properties": {"kind": {"const": "a"}}}, {"properties": {"kind": {"const": "b"}}}],
        }),
    ));
    assert_answered(&visit.ask());
    let sent = visit.sent();
    let properties = &sent[0]["tools"].as_array().unwrap().last().unwrap()["function"]["parameters"]
        ["properties"];
    assert_eq!(
        properties["home"]["properties"]["zip"],
        json!({"type": "string"})
    );
    assert_eq!(properties["kind"]["enum"], json!(["a", "b"]));
}

#[test]
fn a_refused_or_surplus_tool_is_left_out_and_named() {
    let mut visit = Visit::new(json!({}), |_, body| {
        body["tools"]
            .to_string()
            .contains("odd_one")
            .then(|| refuses(400, "Invalid schema for function 'odd_one': no."))?
    });
    visit.world.tools.push(tool("odd_one", json!({})));
    let run = visit.ask();
    assert_answered(&run);
    assert_eq!(warnings(&run), [Code::ToolNotSent]);
    assert!(told(&run).contains("“odd_one”"));

    let mut visit = Visit::new(json!({}), |_, body| {
        (body["tools"].as_array()?.len() > 128).then(|| refuses(400, "Array too long"))?
    });
    let own = visit.world.tools.len();
    visit
        .world
        .tools
        .extend((own..140).map(|at| tool(&format!("form_{at}"), json!({}))));
    let run = visit.ask();
    assert_answered(&run);
    assert!(told(&run).contains("“form_128”"), "{}", told(&run));
}

#[test]
fn commentary_goes_back_with_its_phase() {
    let mut visit = Visit::new(json!({"api": "responses"}), |_, body| {
        let said = |phase, text| json!({"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]});
        let output = [
            said("commentary", "Let me see."),
            said("final_answer", "Noon."),
        ];
        is_for_model(body).then(|| {
            reply(
                200,
                json!({"object": "response", "status": "completed", "output": output}),
            )
        })?
    });
    assert_eq!(visit.ask().answer(), "Noon.");
    visit.ask();
    let sent = &visit.sent()[0];
    let phases: Vec<_> = messages(sent)
        .iter()
        .filter_map(|item| item["phase"].as_str())
        .collect();
    assert_eq!(
        (phases, &sent["reasoning"]),
        (
            vec!["commentary", "final_answer"],
            &json!({"summary": "auto"})
        )
    );
}

#[test]
fn a_local_server_may_take_its_time_to_read_and_a_hosted_one_may_not() {
    for (url, is_answered) in [
        ("http://127.0.0.1:1/v1", true),
        ("https://llm.example/v1", false),
    ] {
        let clock = Fake::new(|_, _| None).net().clock;
        let mut visit = Visit::new(json!({"baseUrl": url}), move |_, body| {
            use futures::{FutureExt, StreamExt};
            let mut response = is_for_model(body).then(|| behaves(body, None))?;
            let reading = clock
                .sleep(std::time::Duration::from_secs(150))
                .map(|()| Ok(Vec::new()));
            response.body = Box::pin(reading.into_stream().chain(response.body));
            Some(response)
        });
        assert_eq!(visit.ask().ending() == Some(&Ending::Answered), is_answered);
        assert!(has_role(&visit.sent()[0], "system"));
    }
}

#[test]
fn signing_in_proves_the_verifier_and_a_spent_code_is_explained() {
    // The example of RFC 7636, appendix B.
    let random = [
        116, 24, 223, 180, 151, 153, 224, 37, 79, 250, 96, 125, 216, 173, 187, 186, 22, 212, 37,
        77, 105, 214, 191, 240, 91, 88, 5, 88, 83, 132, 141, 121,
    ];
    let verifier = sign_in::verifier(&random);
    assert_eq!(verifier, "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk");
    assert_eq!(
        sign_in::address(&[251, 255], Some("https://a.example/x/")),
        "https://openrouter.ai/auth?callback_url=https%3A%2F%2Fa.example%2Fx%2F&code_challenge=-_8&code_challenge_method=S256"
    );
    let is_spent = Cell::new(false);
    let wanted =
        json!({"code": "c0de", "code_verifier": verifier, "code_challenge_method": "S256"});
    let server = Fake::new(move |request, body| {
        match body == wanted
            && header(request, "authorization").is_none()
            && !is_spent.replace(true)
        {
            true => reply(200, json!({"key": "sk-or-1"})),
            false => refuses(403, "Invalid code"),
        }
    });
    let redeem = || run(sign_in::redeem(&server.net(), " c0de\n", &verifier));
    assert_eq!(redeem().unwrap().key(), Some("sk-or-1"));
    assert!(redeem().unwrap_err().to_string().contains("Sign in again"));
}
