use crate::fake::*;
use futures::FutureExt;
use limpid::{
    base::finding::{Code, Result},
    http::{Method, Net, Request, Response},
    tools::{
        Approval, ToolResult,
        mcp::{self, Connection, Server, demo},
    },
};
use serde_json::{Value, json};
use std::{cell::Cell, rc::Rc};

const TOKEN: &str = "token-12345678";

fn connect(net: Net) -> Result<Connection> {
    let server = json!({"name": "my server", "url": "http://127.0.0.1:1/mcp", "token": TOKEN});
    let server: Server = serde_json::from_value(server).unwrap();
    assert!(!limpid::base::json::write(&server).contains(TOKEN));
    run(mcp::connect(
        server,
        net,
        Rc::new(|work| work.now_or_never().unwrap()),
    ))
}

fn result(message: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": message["id"], "result": result})
}

fn saying(message: &Value, text: &str) -> Value {
    result(
        message,
        json!({"content": [{"type": "text", "text": text}]}),
    )
}

/// A server of a handshake revision with one tool. `rest` answers whatever follows the discovery.
fn older(rest: impl Fn(&Request, Value) -> Option<Response> + 'static) -> Rc<Fake> {
    let sessions = Cell::new(0);
    Fake::new(
        move |request, message| match message["method"].as_str().unwrap_or_default() {
            "server/discover" => None,
            "initialize" => {
                sessions.set(sessions.get() + 1);
                let mut response = events(&[result(
                    &message,
                    json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}),
                )])?;
                response
                    .headers
                    .push(("mcp-session-id".into(), format!("s{}", sessions.get())));
                Some(response)
            }
            "tools/list" => events(&[result(
                &message,
                json!({"tools": [{"name": "echo", "inputSchema": {"type": "object"}}]}),
            )]),
            "tools/call" => rest(request, message),
            _ if request.method == Method::Get => rest(request, message),
            _ => Some(Response::whole(202, "", "")),
        },
    )
}

fn stateless(
    list: impl Fn(&Value) -> Value + 'static,
    call: impl Fn(&Value) -> Value + 'static,
) -> Rc<Fake> {
    Fake::new(move |request, message| {
        assert_eq!(header(request, "mcp-method"), message["method"].as_str());
        assert_eq!(
            header(request, "mcp-protocol-version"),
            message["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str()
        );
        let answer = match message["method"].as_str().unwrap() {
            "server/discover" => {
                json!({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}})
            }
            "tools/list" => list(&message["params"]["cursor"]),
            _ => call(&message["params"]),
        };
        reply(200, result(&message, answer))
    })
}

fn call_first(server: &Rc<Fake>, arguments: Value) -> limpid::tools::Performed {
    call(&connect(server.net()).unwrap().tools(&[])[0], arguments)
}

#[test]
fn the_simulated_campus_is_discovered_page_by_page_and_called() {
    let connection = connect(Net {
        transport: Rc::new(demo::Campus),
        clock: Fake::new(|_, _| None),
    })
    .unwrap();
    let tools = connection.tools(&[]);
    assert_eq!(
        (tools.len(), connection.raw.len(), connection.findings.len()),
        (3, 6, 0)
    );
    assert!(
        tools
            .iter()
            .all(|tool| tool.spec().approval == Approval::AlwaysRequire)
    );
    let ToolResult::Value(free) = call(&tools[0], json!({"day": "Wednesday", "seats": 20})).result
    else {
        panic!()
    };
    assert_eq!(
        free["free_rooms"],
        json!([{"room": "Birch 204", "seats": 30}])
    );
}

#[test]
fn names_are_kept_where_they_can_be_and_bad_tools_are_reported() {
    let long = "x".repeat(100);
    let tool =
        |name: &str| json!({"name": name, "inputSchema": {"type": "object", "$schema": "s"}});
    let marked =
        |schema: Value| json!({"name": "marked", "inputSchema": {"properties": {"a": schema}}});
    let first = json!([
        tool("a.b"),
        tool("a_b"),
        tool("calculate"),
        tool("3d"),
        tool(&long),
        tool(&(long.clone() + "y")),
        tool("天气")
    ]);
    let second = json!([
        tool("a_b"), {"name": "list", "inputSchema": {"type": "array"}}, 7,
        marked(json!({"type": "number", "x-mcp-header": "A"})),
        marked(json!({"type": "string", "x-mcp-header": "A B"})),
        marked(json!({"type": "array", "items": {"type": "string", "x-mcp-header": "A"}})),
    ]);
    let list = move |cursor: &Value| {
        if cursor == "" {
            json!({"tools": second, "nextCursor": null})
        } else {
            json!({"tools": first, "nextCursor": ""})
        }
    };
    let connection = connect(
        stateless(
            list,
            |params| json!({"structuredContent": {"ran": params["name"]}}),
        )
        .net(),
    )
    .unwrap();
    let tools = connection.tools(&["calculate"]);
    let names: Vec<_> = tools.iter().map(|tool| tool.spec().name.as_str()).collect();
    assert_eq!(
        names,
        [
            "my_server_a_b",
            "a_b",
            "my_server_calculate",
            "_3d",
            &long[..64],
            &format!("my_server_{}", &long[..54]),
            "__"
        ]
    );
    assert_eq!(
        (connection.findings.len(), tools[0].parameters()),
        (6, &json!({"type": "object", "properties": {}}))
    );
    assert_eq!(
        call(&tools[0], json!({})).result,
        ToolResult::Value(json!({"ran": "a.b"}))
    );
}

#[test]
fn a_list_without_end_is_cut() {
    let connection = connect(
        stateless(
            |_| json!({"tools": [], "nextCursor": "again"}),
            Value::clone,
        )
        .net(),
    )
    .unwrap();
    assert_eq!(connection.findings[0].code, Code::LimitExceeded);
}

#[test]
fn a_stateless_call_mirrors_headers_and_is_repeated_with_its_state() {
    let schema = json!({"properties": {"city": {"type": "string", "x-mcp-header": "City"}}});
    let list = move |_: &Value| json!({"tools": [{"name": "天气", "inputSchema": schema}]});
    let server = stateless(list, |params| match params["requestState"].as_str() {
        Some("half") => {
            json!({"content": [{"type": "text", "text": "Clear"}, {"type": "image", "mimeType": "image/png", "data": "AA"}]})
        }
        _ => json!({"resultType": "input_required", "requestState": "half"}),
    });
    let performed = call_first(&server, json!({"city": "a\r\nb"}));
    assert_eq!(
        performed.result,
        ToolResult::Value("Clear\n[Left out, since it is not text: image image/png]".into())
    );
    assert_eq!(
        header(&server.last(), "mcp-param-city"),
        Some("=?base64?YQ0KYg==?=")
    );
    assert_eq!(
        (header(&server.last(), "mcp-name"), performed.raw.len()),
        (Some("=?base64?5aSp5rCU?="), 4)
    );
}

#[test]
fn requests_in_the_stream_are_answered_and_the_token_stays_out_of_the_trace() {
    let server = older(|_, message| {
        let asks = |id: &Value, method: &str| json!({"jsonrpc": "2.0", "id": id, "method": method});
        let others = [
            asks(&message["id"], "ping"),
            asks(&json!("r"), "roots/list"),
            saying(&json!({"id": 99}), "stale"),
        ];
        hanging(&[&others[..], &[saying(&message, &format!("Bearer {TOKEN}"))]].concat())
    });
    let performed = call_first(&server, json!({}));
    assert_eq!(performed.result, ToolResult::Value("Bearer [key]".into()));
    assert!(!json!(performed.raw).to_string().contains(TOKEN));
    let answers: Vec<_> = server
        .bodies()
        .into_iter()
        .filter(|body| body.is_object() && body["method"].is_null())
        .collect();
    assert_eq!(
        (&answers[0]["result"], &answers[1]["error"]["code"]),
        (&json!({}), &json!(-32601))
    );
    let last = server.last();
    assert_eq!(
        (
            last.method,
            header(&last, "mcp-session-id"),
            header(&last, "mcp-protocol-version")
        ),
        (Method::Delete, Some("s1"), Some("2025-06-18"))
    );
}

#[test]
fn a_call_that_is_dropped_or_too_slow_is_cancelled() {
    let server = older(|_, _| hanging(&[]));
    let tool = &connect(server.net()).unwrap().tools(&[])[0];
    assert!(tool.run(json!({})).now_or_never().is_none());
    assert_eq!(codes(&call(tool, json!({})).result), [Code::Unreachable]);
    for pair in server.bodies().rchunks(2).take(2) {
        assert_eq!(
            (&pair[1]["method"], &pair[1]["params"]["requestId"]),
            (&json!("notifications/cancelled"), &pair[0]["id"])
        );
    }
}

#[test]
fn a_forgotten_session_is_renewed_once_but_a_call_that_may_have_run_is_never_repeated() {
    for status in [400, 404] {
        let server = older(
            move |request, message| match header(request, "mcp-session-id") {
                Some("s2") => events(&[saying(&message, "Hello")]),
                _ => reply(
                    status,
                    json!({"error": {"code": -32000, "message": "No valid session"}}),
                ),
            },
        );
        assert_eq!(
            call_first(&server, json!({})).result,
            ToolResult::Value("Hello".into())
        );
    }
    for (server, code, calls) in [
        (older(|_, _| reply(404, json!({}))), Code::NotFound, 2),
        (older(|_, _| None), Code::Unreachable, 1),
        (older(|_, _| events(&[])), Code::BadReply, 1),
        (older(|_, _| reply(500, json!({}))), Code::ServerError, 1),
        (
            older(|_, message| {
                events(&[result(&message, json!({"isError": true, "content": []}))])
            }),
            Code::ToolFailed,
            1,
        ),
        (
            older(|_, message| events(&[json!({"id": message["id"], "error": {"code": -32602}})])),
            Code::BadArguments,
            1,
        ),
    ] {
        assert_eq!(codes(&call_first(&server, json!({})).result), [code]);
        assert_eq!(
            server
                .bodies()
                .iter()
                .filter(|body| body["method"] == "tools/call")
                .count(),
            calls
        );
    }
}

#[test]
fn a_stream_that_is_closed_early_is_taken_up_again() {
    let server = older(|request, message| match header(request, "last-event-id") {
        Some(id) => events(&[saying(&json!({"id": id.parse::<u64>().unwrap()}), "Late")]),
        None => Some(Response::whole(
            200,
            "text/event-stream",
            format!("id: {}\nretry: 300\ndata:\n\n", message["id"]),
        )),
    });
    assert_eq!(
        call_first(&server, json!({})).result,
        ToolResult::Value("Late".into())
    );
}

#[test]
fn a_failed_connection_names_its_cause() {
    let newer = json!({"error": {"code": -32022, "message": "Unsupported", "data": {"supported": ["2030-01-01"]}}});
    for (server, code, words) in [
        (Fake::new(|_, _| None), Code::Unreachable, "CORS"),
        (
            Fake::always(401, json!({"error": format!("Bad {TOKEN}")})),
            Code::AuthFailed,
            "Bad [key]",
        ),
        (
            Fake::always(404, json!("Cannot POST")),
            Code::NotFound,
            "/mcp",
        ),
        (
            Fake::new(|_, _| Some(Response::whole(200, "text/html", "<html>"))),
            Code::BadReply,
            "<html>",
        ),
        (Fake::always(400, newer), Code::BadReply, "2030-01-01"),
        (
            Fake::new(|_, _| hanging(&[])),
            Code::Unreachable,
            "60 seconds",
        ),
    ] {
        let finding = connect(server.net()).err().unwrap();
        assert!(
            finding.code == code && finding.to_string().contains(words),
            "{finding}"
        );
    }
}

fn pool_over(server: &Rc<Fake>) -> impl Fn() -> Rc<Connection> + use<> {
    thread_local!(static NET: std::cell::RefCell<Option<Net>> = const { std::cell::RefCell::new(None) });
    NET.set(Some(server.net()));
    let pool = mcp::Pool::new(|server| {
        Box::pin(mcp::connect(
            server,
            NET.with_borrow(Clone::clone).unwrap(),
            Rc::new(drop),
        ))
    });
    let server = Server {
        url: "http://127.0.0.1:1/mcp".into(),
        ..Server::default()
    };
    move || run(pool.get(server.clone())).unwrap()
}

#[test]
fn tools_are_listed_again_when_their_time_is_up_or_the_server_says_so() {
    let listings = Cell::new(0);
    let server = stateless(
        move |_| json!({"ttlMs": 5000, "tools": [{"name": format!("v{}", listings.replace(listings.get() + 1))}]}),
        |_| Value::Null,
    );
    let get = pool_over(&server);
    let name = || get().tools(&[])[0].spec().name.clone();
    assert_eq!([name(), name()], ["v0", "v0"]);
    run(server.net().clock.sleep(std::time::Duration::from_secs(6)));
    assert_eq!([name(), name()], ["v1", "v1"]);

    let server = older(|_, message| {
        events(&[
            json!({"method": "notifications/tools/list_changed"}),
            saying(&message, "ok"),
        ])
    });
    let get = pool_over(&server);
    let sent = |method| {
        server
            .bodies()
            .iter()
            .filter(|body| body["method"] == method)
            .count()
    };
    call(&get().tools(&[])[0], json!({}));
    get();
    get();
    assert_eq!((sent("tools/list"), sent("initialize")), (2, 1));
}

#[test]
fn a_call_with_outdated_headers_and_a_broken_listing_are_sent_again() {
    let listings = Cell::new(0);
    let server = Fake::new(
        move |request, message| match message["method"].as_str().unwrap() {
            "server/discover" => reply(
                200,
                result(&message, json!({"supportedVersions": ["2026-07-28"]})),
            ),
            "tools/list" => {
                let region = match listings.replace(listings.get() + 1) {
                    0 => return events(&[]),
                    1 => json!({"type": "string"}),
                    _ => json!({"type": "string", "x-mcp-header": "Region"}),
                };
                reply(
                    200,
                    result(
                        &message,
                        json!({"tools": [{"name": "t", "inputSchema": {"properties": {"region": region}}}]}),
                    ),
                )
            }
            _ if header(request, "mcp-param-region").is_none() => reply(
                400,
                json!({"error": {"code": -32020, "message": "Header mismatch"}}),
            ),
            _ => reply(200, saying(&message, "ran")),
        },
    );
    assert_eq!(
        call_first(&server, json!({"region": "north"})).result,
        ToolResult::Value("ran".into())
    );
}

#[test]
fn a_forbidden_origin_is_not_taken_for_a_wrong_key() {
    let refusal = connect(Fake::always(403, json!({"error": "Invalid Origin"})).net())
        .err()
        .unwrap();
    assert!(refusal.to_string().contains("this page’s origin"));
}

#[test]
fn a_structured_result_keeps_other_text_and_is_held_to_its_schema() {
    let called = |text: &'static str, structured: Value| {
        let schema = json!({"properties": {"degrees": {"type": "number"}}});
        let server = stateless(
            move |_| json!({"tools": [{"name": "t", "outputSchema": schema}]}),
            move |_| json!({"content": [{"type": "text", "text": text}], "structuredContent": structured}),
        );
        call_first(&server, json!({})).result
    };
    let value = json!({"degrees": 4});
    assert_eq!(
        called("{ \"degrees\": 4 }", value.clone()),
        ToolResult::Value(value.clone())
    );
    assert_eq!(called("4", value.clone()), ToolResult::Value(value.clone()));
    assert_eq!(
        called("The sensor is faulty.", value),
        ToolResult::Value(json!({"degrees": 4, "_text": "The sensor is faulty."}))
    );
    assert_eq!(
        codes(&called("", json!({"degrees": "four"}))),
        [Code::BadReply]
    );
}
