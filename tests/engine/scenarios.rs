//! One set of things that happen in a stream, written in both wire formats.

use limpid::{
    base::finding::Code,
    http::{Failure, Retry},
    llm::{Api, Endpoint, ReplyReader, message::Reply},
};
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug)]
enum Happens {
    Text(&'static str),
    Reasoning(&'static str),
    Call,
    Unknown,
    Garbled,
    Error(&'static str),
    Done,
    OutOfRoom,
    Stopped(&'static str),
}
use Happens::*;

fn in_chat(happens: Happens) -> Value {
    let choice = |delta: Value, reason: Option<&str>| json!({"choices": [{"delta": delta, "finish_reason": reason}]});
    match happens {
        Text(text) => choice(json!({"content": text}), None),
        Reasoning(text) => choice(json!({"reasoning_content": text}), None),
        Call => choice(
            json!({"tool_calls": [{"index": 0, "id": "c", "function": {"name": "f", "arguments": "{}"}}]}),
            None,
        ),
        Unknown => choice(json!({"novelty": 1}), None),
        Garbled => Value::Null,
        Error(code) => json!({"error": {"code": code, "message": "Sorry"}}),
        Done => choice(json!({}), Some("stop")),
        OutOfRoom => choice(json!({}), Some("length")),
        Stopped(reason) => choice(json!({}), Some(reason)),
    }
}

fn in_responses(happens: Happens) -> Value {
    let incomplete = |reason| json!({"type": "response.incomplete", "response": {"status": "incomplete", "incomplete_details": {"reason": reason}}});
    match happens {
        Text(text) => {
            json!({"type": "response.output_text.delta", "output_index": 1, "delta": text})
        }
        Reasoning(text) => {
            json!({"type": "response.reasoning_text.delta", "output_index": 0, "delta": text})
        }
        Call => {
            json!({"type": "response.output_item.done", "output_index": 2, "item": {"type": "function_call", "call_id": "c", "name": "f", "arguments": "{}"}})
        }
        Unknown => json!({"type": "response.novelty"}),
        Garbled => Value::Null,
        Error(code) => {
            json!({"type": "response.failed", "response": {"status": "failed", "error": {"code": code, "message": "Sorry"}}})
        }
        Done => json!({"type": "response.completed", "response": {"status": "completed"}}),
        OutOfRoom => incomplete("max_output_tokens"),
        Stopped(reason) => incomplete(reason),
    }
}

fn read(api: Api, body: &str, piece: usize) -> Result<Reply, Failure> {
    let endpoint = Endpoint {
        api,
        ..Endpoint::default()
    };
    let mut reader = ReplyReader::new(&endpoint);
    for bytes in body.as_bytes().chunks(piece) {
        reader.feed(bytes);
    }
    reader.finish()
}

#[test]
fn both_formats_make_the_same_of_each() {
    /// The text, the reasoning, the number of calls and whether it is incomplete.
    type Outcome = Result<(&'static str, &'static str, usize, bool), (Code, Retry)>;
    let smaller = Retry::Smaller {
        context: None,
        budget: None,
    };
    let scenarios: [(&[Happens], Outcome); 12] = [
        (
            &[Text("北"), Unknown, Text("京"), Done],
            Ok(("北京", "", 0, false)),
        ),
        (
            &[Reasoning("a"), Text("b"), Reasoning("c"), Call, Done],
            Ok(("b", "ac", 1, false)),
        ),
        (&[Text("Half"), OutOfRoom], Ok(("Half", "", 0, true))),
        (&[Text("Half")], Err((Code::BadReply, Retry::Soon))),
        (&[Call], Err((Code::BadReply, Retry::Soon))),
        (
            &[Text("Half"), Garbled, Done],
            Err((Code::BadReply, Retry::No)),
        ),
        (
            &[Text("Half"), Stopped("content_filter: RECITATION")],
            Err((Code::ServerError, Retry::No)),
        ),
        (
            &[Text("Half"), Stopped("a reason of tomorrow")],
            Err((Code::ServerError, Retry::No)),
        ),
        (
            &[Text("Half"), Error("server_error")],
            Err((Code::ServerError, Retry::Soon)),
        ),
        (
            &[Error("rate_limit_exceeded")],
            Err((Code::RateLimited, Retry::Soon)),
        ),
        (
            &[Error("tool_use_failed")],
            Err((Code::BadReply, Retry::Soon)),
        ),
        (
            &[Error("context_length_exceeded")],
            Err((Code::LimitExceeded, smaller)),
        ),
    ];
    for (happenings, expected) in scenarios {
        for (api, write) in [
            (Api::Chat, in_chat as fn(_) -> _),
            (Api::Responses, in_responses),
        ] {
            let event = |&happens: &Happens| match write(happens) {
                Value::Null => "data: {\"cho\n\n".to_owned(),
                event => format!("data: {event}\n\n"),
            };
            let body: String = happenings.iter().map(event).collect();
            for piece in [1, 7, usize::MAX] {
                let reply = read(api, &body, piece);
                let outcome = match &reply {
                    Ok(reply) => Ok((
                        &*reply.text,
                        &*reply.reasoning,
                        reply.calls.len(),
                        reply.truncated,
                    )),
                    Err(failure) => Err((failure.finding.code, failure.retry.clone())),
                };
                assert_eq!(outcome, expected, "{api:?}: {happenings:?}");
            }
        }
    }
}

#[test]
fn what_only_some_chat_servers_send_is_understood() {
    let chat = |event: Value| {
        read(
            Api::Chat,
            &format!("data: {event}\n\ndata: [DONE]\n\n"),
            usize::MAX,
        )
    };
    assert!(chat(in_chat(Stopped("model_length"))).unwrap().truncated);
    let parts = json!([{"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]}, {"type": "text", "text": "Noon"}]);
    let reply = chat(json!({"choices": [{"delta": {"content": parts}}]})).unwrap();
    assert_eq!((&*reply.reasoning, &*reply.text), ("Hm", "Noon"));
    let early = json!({"choices": [{"delta": {}, "finish_reason": "stop"}], "x_groq": {"error": "over_capacity"}});
    assert_eq!(chat(early).unwrap_err().retry, Retry::Soon);
    assert_eq!(
        chat(json!({"error": {"code": 502, "message": "Provider down"}}))
            .unwrap_err()
            .retry,
        Retry::Soon
    );

    let ollama = Endpoint {
        base_url: "http://localhost:11434/v1".into(),
        ..Endpoint::default()
    };
    assert!(
        ReplyReader::new(&ollama)
            .finish()
            .unwrap_err()
            .finding
            .to_string()
            .contains("in its log")
    );
}
