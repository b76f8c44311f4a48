use crate::{fake::*, support::seeded};
use limpid::{
    base::finding::Code,
    http::{Failure, Retry},
    llm::{
        Api, Client, Endpoint, Model, RemoteModel, ReplyReader,
        message::{Message, ModelRequest, Reply, Usage},
        route_and_body,
    },
    tools::{Approval, ToolSpec},
};
use proptest::{prelude::*, sample::Index};
use serde_json::{Value, json};

fn endpoint(api: Api) -> Endpoint {
    Endpoint {
        base_url: "http://127.0.0.1:1/v1".into(),
        model: "m".into(),
        api,
        ..Endpoint::default()
    }
}

fn read<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> (Result<Reply, Failure>, Reply) {
    let endpoint = endpoint(Api::Responses);
    let (mut reader, mut streamed) = (ReplyReader::new(&endpoint), Reply::default());
    pieces
        .into_iter()
        .flat_map(|piece| reader.feed(piece))
        .for_each(|delta| streamed.append(&delta));
    (reader.finish(), streamed)
}

/// One reply as OpenAI streams it, as llama-server does, with nothing but the last event, and not streamed.
fn bodies() -> [String; 4] {
    let thought = json!({"type": "reasoning", "id": "rs", "status": null, "summary": [{"type": "summary_text", "text": "Hm…"}], "encrypted_content": "c2ln"});
    let said = json!({"type": "message", "id": "msg", "content": [{"type": "output_text", "text": "我查一下。"}]});
    let call = |id: &str, arguments: &str| json!({"type": "function_call", "call_id": id, "name": "f", "arguments": arguments});
    let with_id = |id: &str| json!({"type": "function_call", "id": format!("fc_{id}"), "call_id": id, "name": "f", "arguments": ""});
    let usage = json!({"input_tokens": 9, "output_tokens": 4});
    let whole = json!({"status": "completed", "error": null, "usage": usage, "output": [thought, said, call("a", "{\"n\":1}"), call("b", "{\"n\":2}")]});
    let fragment = |id: &str, delta: &str| json!({"type": "response.function_call_arguments.delta", "item_id": id, "delta": delta});
    let item = |stage: &str, item: &Value| json!({"type": format!("response.output_item.{stage}"), "item": item});
    let at = |index: usize, mut event: Value| {
        event["output_index"] = index.into();
        event
    };
    let text = |delta: &str| json!({"type": "response.output_text.delta", "item_id": "msg", "delta": delta});
    let last = json!({"type": "response.completed", "response": whole});
    let openai = [
        json!({"type": "response.created", "response": {"output": []}}),
        at(
            0,
            item(
                "added",
                &json!({"type": "reasoning", "id": "rs", "summary": []}),
            ),
        ),
        json!({"type": "response.reasoning_summary_text.delta", "item_id": "rs", "delta": "Hm…"}),
        at(0, item("done", &thought)),
        at(1, text("我查")),
        at(1, text("一下。")),
        at(2, item("added", &with_id("a"))),
        at(3, item("added", &with_id("b"))),
        at(3, fragment("fc_b", "{\"n\":2}")),
        at(2, fragment("fc_a", "{\"n\":1}")),
        json!({"type": "response.completed", "response": {"output": [], "usage": usage}}),
    ];
    let llama = [
        item("done", &thought),
        text("我查一下。"),
        item("added", &call("a", "")),
        fragment("a", "{\"n\":"),
        item("added", &call("b", "")),
        fragment("a", "1}"),
        fragment("b", "{\"n\":2}"),
        item("done", &call("a", "{\"n\":1}")),
        json!({"type": "response.completed", "response": {"usage": usage}}),
    ];
    [
        event_text(&openai),
        event_text(&llama),
        event_text(&[last]),
        whole.to_string(),
    ]
}

#[test]
fn every_way_of_sending_a_reply_gives_the_same_reply() {
    for body in bodies() {
        let reply = read(body.as_bytes().chunks(1)).0.unwrap();
        let calls: Vec<_> = reply
            .calls
            .iter()
            .map(|call| format!("{} {}{}", call.id, call.name, call.arguments))
            .collect();
        assert_eq!(calls, ["a f{\"n\":1}", "b f{\"n\":2}"]);
        assert_eq!(
            (reply.text.as_str(), reply.reasoning.as_str()),
            ("我查一下。", "Hm…")
        );
        assert_eq!(
            (reply.usage, reply.reasoning_details.len()),
            (
                Some(Usage {
                    input: 9,
                    output: 4
                }),
                1
            )
        );
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_result_is_the_same_however_the_bytes_are_cut(cuts in prop::collection::vec(any::<Index>(), 0..200)) {
        for body in bodies().map(String::into_bytes) {
            let mut ends: Vec<_> = cuts.iter().map(|cut| cut.index(body.len())).chain([0, body.len()]).collect();
            ends.sort_unstable();
            prop_assert_eq!(read(ends.windows(2).map(|ends| &body[ends[0]..ends[1]])), read([&body[..]]));
        }
    }

    #[test]
    fn a_body_that_ends_early_is_tried_again(end: Index) {
        for body in bodies() {
            let cut = &body.as_bytes()[..end.index(body.trim_end().len())];
            prop_assert_eq!(read([cut]).0.unwrap_err().retry, Retry::Soon);
        }
    }
}

#[test]
fn failures_and_limits_are_reported() {
    let ending = |event: Value| read([event_text(&[event]).as_bytes()]).0;
    let incomplete = |reason: &str| json!({"type": "response.incomplete", "response": {"incomplete_details": {"reason": reason}}});
    assert!(ending(incomplete("max_output_tokens")).unwrap().truncated);
    for (event, words) in [
        (incomplete("content_filter"), "content_filter"),
        (
            json!({"type": "response.failed", "response": {"error": {"message": "Overloaded"}}}),
            "Overloaded",
        ),
        (json!({"type": "error", "message": "Too long"}), "Too long"),
        (json!({"choices": []}), "Responses format"),
    ] {
        assert!(
            ending(event)
                .unwrap_err()
                .finding
                .to_string()
                .contains(words),
            "{words}"
        );
    }
}

fn request_with_schema() -> ModelRequest {
    ModelRequest {
        response_schema: Some(json!({"type": "object"})),
        ..ModelRequest::default()
    }
}

#[test]
fn a_request_carries_the_whole_conversation() {
    let reply = read([bodies()[0].as_bytes()]).0.unwrap();
    let result = Message::Tool {
        call_id: "a".into(),
        content: "4".into(),
    };
    let messages = vec![
        Message::User("Hi".into()),
        Message::Assistant(reply),
        result,
    ];
    let tool = ToolSpec {
        name: "f".into(),
        description: "F.".into(),
        parameters: json!({}),
        approval: Approval::NeverRequire,
    };
    let (route, body) = route_and_body(
        &endpoint(Api::Responses),
        &ModelRequest {
            messages,
            tools: vec![tool],
            ..request_with_schema()
        },
    );
    assert_eq!(
        (route, &body["store"], &body["tools"][0]["name"]),
        ("responses", &json!(false), &json!("f"))
    );
    assert_eq!(body["text"], Value::Null);
    let without_tools = route_and_body(&endpoint(Api::Responses), &request_with_schema()).1;
    assert_eq!(
        without_tools["text"]["format"]["schema"],
        json!({"type": "object"})
    );
    let kinds: Vec<_> = body["input"]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item["type"].as_str().unwrap_or(""))
        .collect();
    assert_eq!(
        kinds,
        [
            "",
            "reasoning",
            "message",
            "function_call",
            "function_call",
            "function_call_output"
        ]
    );
    assert_eq!(
        (
            &body["input"][1]["encrypted_content"],
            body["input"][1].get("status")
        ),
        (&json!("c2ln"), None)
    );
}

fn refusal(api: Api, request: &ModelRequest, status: u16, message: &str) -> Failure {
    let server = Fake::always(status, json!({"error": {"message": message}}));
    let model = RemoteModel(Client {
        endpoint: endpoint(api),
        transport: server.clone(),
        clock: server,
    });
    run(model.reply(request, &|_| {})).unwrap_err()
}

#[test]
fn a_schema_that_is_refused_in_any_words_is_then_left_out() {
    let without = ModelRequest {
        refused: vec!["response_format".into()],
        ..request_with_schema()
    };
    for api in [Api::Chat, Api::Responses] {
        for (status, message) in [
            (400, "This response_format type is unavailable now"),
            (
                422,
                "json mode cannot be combined with tool/function calling",
            ),
            (
                400,
                "Function calling with a response mime type: 'application/json' is unsupported",
            ),
            (500, "Cannot use custom grammar constraints with tools."),
            (400, "Invalid request"),
        ] {
            assert_eq!(
                refusal(api, &request_with_schema(), status, message).retry,
                Retry::Without("response_format".into())
            );
            assert!(!matches!(
                refusal(api, &without, status, message).retry,
                Retry::Without(_)
            ));
        }
        assert!(
            route_and_body(&endpoint(api), &request_with_schema())
                .1
                .to_string()
                .contains("json_schema")
        );
        assert!(
            !route_and_body(&endpoint(api), &without)
                .1
                .to_string()
                .contains("json_schema")
        );
        assert_eq!(
            refusal(api, &request_with_schema(), 400, "m does not support tools")
                .finding
                .code,
            Code::ToolsUnsupported
        );
    }
    let encrypted = refusal(
        Api::Responses,
        &without,
        400,
        "Encrypted content is not supported with this model.",
    );
    assert_eq!(encrypted.retry, Retry::Without("include".into()));
}
