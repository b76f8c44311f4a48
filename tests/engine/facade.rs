//! The documented Rust interface, and nothing else of the crate.

use futures::executor::block_on;
use limpid::{Agent, ChatModel, Tool};
use serde_json::{Value, json};
use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    thread,
};

/// Books a table in the restaurant.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Book {
    /// How many people.
    people: u32,
}

fn booking(name: &str) -> Tool {
    Tool::new(name, async |Book { people }| {
        Ok::<_, String>(format!("Booked for {people}"))
    })
    .requiring_approval()
}

/// A simulated server that gives these replies in turn, and then returns the requests' heads and bodies.
fn serve(replies: Vec<(u16, Value)>) -> (String, thread::JoinHandle<Vec<String>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let answer = move |(status, reply): (u16, Value)| {
        let (mut stream, mut request) = loop {
            let mut stream = BufReader::new(listener.accept().unwrap().0);
            let mut request = String::new();
            while stream.read_line(&mut request).unwrap() > 2 {}
            if !request.starts_with("GET") {
                break (stream, request);
            }
            write!(
                stream.get_mut(),
                "HTTP/1.1 404 X\r\nConnection: close\r\n\r\n"
            )
            .unwrap();
        };
        let length = request
            .lines()
            .find_map(|line| line.strip_prefix("content-length: "))
            .unwrap();
        stream
            .by_ref()
            .take(length.parse().unwrap())
            .read_to_string(&mut request)
            .unwrap();
        write!(
            stream.get_mut(),
            "HTTP/1.1 {status} X\r\nConnection: close\r\n\r\n{reply}"
        )
        .unwrap();
        request
    };
    (
        url,
        thread::spawn(|| replies.into_iter().map(answer).collect()),
    )
}

#[test]
fn a_call_that_needs_approval_runs_only_when_it_is_given() {
    let agent = Agent::new(ChatModel::simulated()).tool(booking("book_table"));
    let refused = block_on(agent.ask("Book a table for 4 people")).unwrap();
    assert!(!refused.text.contains("Booked") && refused.warnings[0].code == "approval_denied");

    let agent =
        agent.approve_with(|name, arguments| name == "book_table" && arguments["people"] == 4);
    let allowed = block_on(agent.ask("Book a table for 4 people")).unwrap();
    assert!(allowed.text.contains("Booked for 4") && allowed.warnings.is_empty());
}

#[test]
fn a_server_is_asked_with_the_key_the_instructions_and_the_tools_result() {
    let said = |message| {
        (
            200,
            json!({"choices": [{"message": message, "finish_reason": "stop"}]}),
        )
    };
    let call =
        json!({"id": "1", "function": {"name": "book_table", "arguments": r#"{"people": 2}"#}});
    let (url, server) = serve(vec![
        said(json!({"tool_calls": [call]})),
        said(json!({"content": "Done."})),
        (401, json!({"error": "Not my-secret-key"})),
    ]);
    let agent = Agent::new(ChatModel::server(&url, "m", Some("my-secret-key")))
        .instructions("Be brief.")
        .tool(booking("book_table"))
        .approve_with(|_, _| true);
    assert_eq!(
        block_on(agent.ask("A table for two")).unwrap().text,
        "Done."
    );
    let problem = block_on(agent.ask("And another")).unwrap_err();
    assert_eq!(
        (&*problem.code, &*problem.message),
        ("auth_failed", "The server answered 401: Not [key]")
    );
    let second = &server.join().unwrap()[1];
    assert!(
        ["Bearer my-secret-key", "Be brief.", "Booked for 2"]
            .iter()
            .all(|part| second.contains(part))
    );
}

#[test]
fn a_tool_that_servers_would_refuse_is_reported() {
    let of_number = Tool::new("double", async |number: u32| Ok::<_, String>(number * 2));
    for (tool, cause) in [
        (booking("book a table"), "name of a tool"),
        (of_number, "schema of an object"),
    ] {
        let problem =
            block_on(Agent::new(ChatModel::simulated()).tool(tool).ask("Why?")).unwrap_err();
        assert!(problem.message.to_lowercase().contains(cause), "{problem}");
    }
}
