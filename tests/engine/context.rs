//! Learning what a server can do, and fitting its context.

use crate::{fake::*, stand_in::*, support::*, world::*};
use limpid::{
    base::finding::Code,
    http::Response,
    llm::ServerKind,
    trace::{Ending, Strategy},
};
use serde_json::{Value, json};

/// As a server would count a request.
fn count(body: &Value) -> usize {
    (body["messages"].to_string().len() + body["tools"].to_string().len()) / 4
}

/// Five passages of about 300 tokens match the question.
fn with_long_passages(mut visit: Visit) -> Visit {
    let filler = |at| {
        format!("Pier number {at} has benches, lockers, toilets and a heated waiting room. ")
            .repeat(17)
    };
    let documents = (0..5).map(|at| {
        document(
            &format!("d{at}"),
            &format!("The ferry leaves at noon. {}", filler(at)),
        )
    });
    visit.world = World::over(library_of(documents));
    visit
}

#[test]
fn what_a_server_publishes_is_learned_without_asking_the_model() {
    let instances = json!({"models": [{"key": "m", "loaded_instances": [{"id": "m", "config": {"context_length": 9000}}]}]});
    for (route, published, kind, tools) in [
        (
            "/props",
            json!({"default_generation_settings": {"n_ctx": 9000}, "chat_template_caps": {"supports_tools": true}}),
            ServerKind::LlamaCpp,
            Some(true),
        ),
        (
            "/api/ps",
            json!({"models": [{"name": "m:latest", "context_length": 9000}]}),
            ServerKind::Ollama,
            Some(true),
        ),
        (
            "/api/v1/models",
            instances,
            ServerKind::LmStudio,
            Some(true),
        ),
        (
            "/v1/models",
            json!({"data": [{"id": "m", "max_model_len": 9000}]}),
            ServerKind::Vllm,
            Some(true),
        ),
        (
            "/v1/models",
            json!({"data": [{"id": "m", "context_length": 9000, "supported_parameters": []}]}),
            ServerKind::Other,
            Some(false),
        ),
    ] {
        let url = format!("http://127.0.0.1:1{route}");
        let mut visit = Visit::new(json!({}), move |request, _| {
            (request.url == url).then(|| reply(200, published.clone()))?
        });
        assert_answered(&visit.ask());
        let learned = visit.learned.borrow();
        assert_eq!(
            (learned.kind, learned.context_tokens, learned.tools),
            (Some(kind), Some(9000), tools)
        );
        let requests = visit.server.requests.borrow();
        let mut others = requests
            .iter()
            .filter(|request| request.body.is_some() && !is_for_model(&body_of(request)));
        assert!(
            others.all(|request| kind == ServerKind::Ollama && request.url.ends_with("/api/show"))
        );
    }
}

#[test]
fn tools_that_are_refused_or_dropped_lead_to_searching_first_now_and_later() {
    type Rule = fn(&Value) -> Option<Response>;
    let rules: [Rule; 3] = [
        |_| refuses(400, "registry.ollama.ai/library/m does not support tools"),
        |_| refuses(404, "No endpoints found that support tool use."),
        |body| {
            let usage = json!({"prompt_tokens": body["messages"].to_string().len() / 4, "completion_tokens": 9});
            reply(
                200,
                json!({"choices": [{"message": {"content": "It is free of charge."}, "finish_reason": "stop"}], "usage": usage}),
            )
        },
    ];
    for rule in rules {
        let mut visit = Visit::new(json!({}), move |_, body| {
            body["tools"].is_array().then(|| rule(body))?
        });
        for requests in [2, 1] {
            let run = visit.ask();
            assert_answered(&run);
            assert_eq!(
                (warnings(&run), visit.sent().len()),
                (vec![Code::ToolsUnsupported], requests)
            );
        }
        assert_eq!(warnings(&visit.ask_by(Strategy::Retrieve)), []);
        // The user's word counts for more.
        visit.endpoint.tools = Some(true);
        visit.ask();
        assert!(visit.sent()[0]["tools"].is_array());
    }
}

#[test]
fn a_model_that_merely_does_not_search_is_not_taken_for_one_without_tools() {
    let mut visit = Visit::new(json!({}), |_, body| {
        let usage = json!({"prompt_tokens": count(body), "completion_tokens": 9});
        is_for_model(body).then(|| reply(200, json!({"choices": [{"message": {"content": "At dawn."}, "finish_reason": "stop"}], "usage": usage})))?
    });
    assert_eq!(warnings(&visit.ask()), [Code::ToolNotChosen]);
    assert_eq!(visit.learned.borrow().tools, None);
}

#[test]
fn after_an_overflow_in_any_wording_less_is_sent() {
    let llama = json!({"code": 400, "type": "exceed_context_size_error", "message": "request exceeds the available context size", "n_ctx": 2000});
    let said = |words: &str| json!({"error": {"message": words}});
    for (status, body) in [
        (
            400,
            json!({"error": {"code": "context_length_exceeded", "message": "Too much."}}),
        ),
        (400, json!({"error": llama})),
        (200, json!({"error": llama})),
        (
            200,
            json!({"error": {"code": 400, "message": "No.", "metadata": {"error_type": "context_length_exceeded"}}}),
        ),
        (
            400,
            said(
                "This model's maximum context length is 2000 tokens. However, you requested 2900 tokens.",
            ),
        ),
        (
            400,
            json!([said(
                "The input token count (2900) exceeds the maximum number of tokens allowed (2000)."
            )]),
        ),
        (400, said("prompt is too long: 2900 tokens > 2000 maximum")),
        (400, said("Range of input length should be [1, 2000]")),
        (400, said("Your request exceeded model token limit: 2000")),
        (
            400,
            json!({"error": {"code": "1261", "message": "Prompt 超长"}}),
        ),
        (
            200,
            json!({"choices": [{"delta": {}, "finish_reason": "model_context_window_exceeded"}]}),
        ),
        (
            400,
            said("Please reduce the length of the messages or completion."),
        ),
        (
            413,
            json!({"error": {"code": "rate_limit_exceeded", "message": "Request too large on tokens per minute (TPM): Limit 2000, Requested 2900"}}),
        ),
    ] {
        let shown = body.to_string();
        let mut visit = with_long_passages(Visit::new(json!({}), move |_, sent| match status {
            _ if count(sent) <= 2000 => None,
            200 => events(std::slice::from_ref(&body)),
            _ => reply(status, body.clone()),
        }));
        let run = visit.ask();
        assert_eq!(run.ending(), Some(&Ending::Answered), "{shown}");
        assert!(visit.sent().iter().any(|sent| count(sent) > 2000));
        assert_eq!(visit.ask().ending(), Some(&Ending::Answered), "{shown}");
        assert!(
            visit.sent().iter().all(|sent| count(sent) <= 2000),
            "{shown}"
        );
    }
}

#[test]
fn a_server_that_takes_nothing_is_given_up_on_with_its_switch() {
    let mut visit = Visit::new(json!({"baseUrl": "http://127.0.0.1:8080/v1"}), |_, body| {
        is_for_model(body)
            .then(|| refuses(400, "the request exceeds the available context size"))?
    });
    let run = visit.ask();
    assert!(matches!(run.ending(), Some(Ending::Failed { .. })) && visit.sent().len() < 8);
    assert!(told(&run).contains("--ctx-size"), "{}", told(&run));
}

#[test]
fn a_prompt_that_is_cut_in_silence_is_reported_and_the_next_one_fits() {
    let mut visit = with_long_passages(Visit::new(
        json!({"baseUrl": "http://localhost:11434/v1"}),
        |_, body| {
            let read = if count(body) > 2048 {
                1026
            } else {
                count(body)
            };
            is_for_model(body).then(|| behaves(body, Some(read)))
        },
    ));
    let run = visit.ask();
    assert_eq!(warnings(&run), [Code::ContextTruncated]);
    assert!(told(&run).contains("OLLAMA_CONTEXT_LENGTH"));
    visit.ask();
    assert!(visit.sent().iter().all(|sent| count(sent) <= 2048));
}

#[test]
fn a_context_with_no_room_for_tools_leads_to_searching_first() {
    let mut visit = with_long_passages(Visit::new(json!({"contextTokens": 1024}), |_, body| {
        (count(body) > 1024).then(|| refuses(400, "No."))?
    }));
    let run = visit.ask();
    assert_answered(&run);
    assert_eq!(
        (warnings(&run), visit.sent().len()),
        (vec![Code::LimitExceeded], 1)
    );
    assert!(told(&run).contains("1024 tokens"));
}
