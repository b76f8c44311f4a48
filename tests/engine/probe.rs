use crate::fake::*;
use futures::future::{LocalBoxFuture, ready};
use limpid::{
    base::finding::Code,
    http::Response,
    llm::{
        Client, Endpoint,
        probe::{self, AddressSpace, Outcome, Page, Permission, Stage},
    },
};
use serde_json::{Value, json};
use std::{cell::RefCell, rc::Rc};

/// A simulated page: its origin, whether the server is up, and the permission.
struct At(&'static str, bool, Permission);

impl Page for At {
    fn origin(&self) -> String {
        self.0.into()
    }

    fn answers_opaquely(&self, _: &str) -> LocalBoxFuture<'_, bool> {
        Box::pin(ready(self.1))
    }

    fn permission(&self, _: AddressSpace) -> LocalBoxFuture<'_, Permission> {
        Box::pin(ready(self.2))
    }
}

const SITE: &str = "https://docs.example";

/// A letter for each stage, and the words and code of the last finding.
fn check(
    base_url: &str,
    model: &str,
    server: Rc<Fake>,
    page: At,
) -> (String, String, Option<Code>) {
    let endpoint = Endpoint {
        base_url: base_url.into(),
        model: model.into(),
        ..Endpoint::default()
    };
    let seen = RefCell::new((String::new(), String::new(), None));
    let report = |stage, outcome| {
        let (letters, words, code) = &mut *seen.borrow_mut();
        assert_eq!(stage, Stage::ALL[letters.len()]);
        letters.push(match &outcome {
            Outcome::Passed => '+',
            Outcome::Warned(_) => '~',
            Outcome::Failed(_) => 'x',
            Outcome::Untried => '.',
        });
        if let Outcome::Warned(finding) | Outcome::Failed(finding) = outcome {
            (*words, *code) = (finding.to_string(), Some(finding.code));
        }
    };
    run(probe::run(
        &Client {
            endpoint,
            transport: server.clone(),
            clock: server,
        },
        &page,
        &report,
    ));
    seen.into_inner()
}

fn streams(delta: Value) -> Option<Response> {
    events(&[json!({"choices": [{"delta": delta, "finish_reason": "stop"}]})])
}

/// A server with two models, which refuses `stream_options` and otherwise answers as told.
fn server(answer: impl Fn(bool) -> Option<Response> + 'static) -> Rc<Fake> {
    Fake::new(move |_, body| match body {
        Value::Null => reply(200, json!({"data": [{"id": "gemma"}, {"id": "qwen3:8b"}]})),
        _ if body["stream_options"].is_object() => {
            reply(400, json!({"error": "Unknown field stream_options"}))
        }
        _ if body["messages"].to_string().contains("degrees") => {
            streams(json!({"content": "37 degrees"}))
        }
        _ => answer(body["tools"].is_array()),
    })
}

#[test]
fn each_stage_fails_for_its_own_cause() {
    let calls = || {
        streams(
            json!({"tool_calls": [{"id": "c", "function": {"name": "get_weather", "arguments": "{\"city\":\"Oslo\"}"}}]}),
        )
    };
    let says = |text: &str| streams(json!({"content": text}));
    let whole = || reply(200, json!({"choices": [{"message": {"content": "One"}}]}));
    let refuses = |status, words: &str| reply(status, json!({"error": words}));
    for (model, server, letters, code, words) in [
        (
            "gemma",
            server(move |tools| if tools { calls() } else { says("One") }),
            "+++++++",
            None,
            "",
        ),
        (
            "gemma",
            server(move |_| refuses(401, "No key")),
            "+x.....",
            Some(Code::AuthFailed),
            "No key",
        ),
        (
            "qwen3",
            server(move |_| refuses(404, "No such model")),
            "+.x....",
            Some(Code::ConfigMissing),
            "“qwen3:8b”, “gemma”",
        ),
        (
            "",
            server(|_| None),
            "+.x....",
            Some(Code::ConfigMissing),
            "“gemma”",
        ),
        (
            "gemma",
            server(move |tools| if tools { calls() } else { whole() }),
            "+++~+++",
            Some(Code::BadReply),
            "streaming",
        ),
        (
            "gemma",
            server(move |_| says("<tool_call>{}")),
            "++++x..",
            Some(Code::ToolCallAsText),
            "--jinja",
        ),
        (
            "gemma",
            server(move |_| says("Sunny")),
            "++++x..",
            Some(Code::ToolNotChosen),
            "Sunny",
        ),
        (
            "gemma",
            server(move |tools| {
                if tools {
                    refuses(400, "does not support tools")
                } else {
                    says("One")
                }
            }),
            "++++x..",
            Some(Code::ToolsUnsupported),
            "",
        ),
    ] {
        let seen = check(
            "http://127.0.0.1:1/v1",
            model,
            server,
            At(SITE, true, Permission::Granted),
        );
        assert!(
            seen.0 == letters && seen.2 == code && seen.1.contains(words),
            "{seen:?}"
        );
    }
}

#[test]
fn down_is_told_from_cors_mixed_content_and_permission() {
    use Permission::*;
    for (url, page, words) in [
        (
            "http://127.0.0.1:11434/v1",
            At(SITE, true, Granted),
            "OLLAMA_ORIGINS=https://docs.example ollama serve",
        ),
        (
            "http://localhost:1234/v1",
            At(SITE, true, Granted),
            "lms server start --cors",
        ),
        (
            "http://localhost:8000/v1",
            At(SITE, true, Granted),
            "--allowed-origins '[\"https://docs.example\"]'",
        ),
        (
            "http://127.0.0.1:9931/v1",
            At(SITE, true, Granted),
            "--cors-origins https://docs.example",
        ),
        (
            "https://llm.example/v1",
            At(SITE, true, Denied),
            "Access-Control-Allow-Origin: https://docs.example",
        ),
        (
            "http://llm.example/v1",
            At(SITE, false, Granted),
            "mixed content",
        ),
        (
            "http://192.168.1.9/v1",
            At(SITE, false, Unknown),
            "mixed content",
        ),
        (
            "http://192.168.1.9/v1",
            At(SITE, false, Denied),
            "allow local network access",
        ),
        ("http://[::1]:9/v1", At(SITE, false, Prompt), "choose Allow"),
        (
            "http://localhost:9/v1",
            At("http://docs.example", false, Denied),
            "over https",
        ),
        (
            "http://localhost:11434/v1",
            At("http://localhost:4173", false, Denied),
            "Start Ollama",
        ),
        (
            "https://10.example/v1",
            At(SITE, false, Denied),
            "Nothing answers",
        ),
        ("localhost", At(SITE, false, Granted), "base URL"),
    ] {
        let seen = check(url, "m", Fake::new(|_, _| None), page);
        assert!(
            seen.0 == "x......" && seen.1.contains(words),
            "{url}: {seen:?}"
        );
    }
}

#[test]
fn a_server_that_fails_only_later_in_a_conversation_fails_the_check() {
    for (messages, letters) in [(3, "+++++x."), (5, "++++++x")] {
        let server = Fake::new(move |_, body| {
            match body["messages"].as_array().map_or(0, Vec::len) {
                0 => reply(404, json!({})),
                length if length == messages => {
                    reply(400, json!({"error": "Roles must alternate"}))
                }
                1 if body["tools"].is_array() => streams(
                    json!({"tool_calls": [{"function": {"name": "get_weather", "arguments": "{\"city\":\"Oslo\"}"}}]}),
                ),
                _ => streams(json!({"content": "37"})),
            }
        });
        let seen = check(
            "http://127.0.0.1:1/v1",
            "m",
            server,
            At(SITE, true, Permission::Granted),
        );
        assert!(
            seen.0 == letters && seen.1.contains("alternate"),
            "{seen:?}"
        );
    }
}
