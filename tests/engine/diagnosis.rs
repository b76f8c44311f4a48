use crate::{simulated::tool, support::*, world::*};
use futures::{
    StreamExt,
    executor::block_on,
    future::{LocalBoxFuture, pending, ready},
    stream,
};
use limpid::{
    agent::Driver,
    base::finding::Code::{self, *},
    diagnosis::{Diagnosis, Layer, Link, LinkState, Remedy},
    http::{NetworkError, Request, Response, Transport},
    ingest::record,
    llm::{Client, Endpoint, Model, RemoteModel, message::Reply},
    trace::{Run, Setup},
};
use serde_json::{Value, json};
use std::{cell::RefCell, fs, rc::Rc, sync::Arc};

/// Checks that a run has this one finding and that it breaks this one link.
#[track_caller]
fn only(run: &Run, code: Code, link: Link) -> Diagnosis {
    assert_eq!(warnings(run), [code], "{}", run.setup().question);
    let broken: Vec<_> = run
        .path(&[])
        .into_iter()
        .filter(|(_, state)| matches!(state, LinkState::Broken(_)))
        .collect();
    assert_eq!(broken, [(link, LinkState::Broken(code))]);
    let diagnosis = run.diagnosis(&[]).remove(0);
    assert!(!diagnosis.evidence.is_empty());
    diagnosis
}

fn evidence(diagnosis: &Diagnosis) -> String {
    diagnosis
        .evidence
        .iter()
        .map(|line| format!("{line}\n"))
        .collect()
}

#[test]
fn a_failed_search_is_traced_to_the_query_or_the_index() {
    let emptied = library_of_texts(&["ferry"]);
    block_on(emptied.remove(&["ferry".into()])).unwrap();
    let field = |field: &str| Remedy::MakeSearchable {
        field: field.into(),
    };
    for (library, query, code, link, remedy) in [
        (
            library_of([]),
            "ferry",
            IndexEmpty,
            Link::Index,
            Remedy::OpenLibrary,
        ),
        (
            emptied,
            "ferry",
            IndexEmpty,
            Link::Index,
            Remedy::OpenLibrary,
        ),
        (
            harbour(),
            "Holm",
            FieldNotSearchable,
            Link::Index,
            field("captain"),
        ),
        (
            harbour(),
            "Nordkai",
            FieldNotSearchable,
            Link::Index,
            field("depot"),
        ),
        (
            harbour(),
            "渡轮几点开",
            LanguageMismatch,
            Link::Query,
            Remedy::SwitchOnEmbedder,
        ),
        (
            library_of_texts(&["渡轮中午出发"]),
            "ferry",
            LanguageMismatch,
            Link::Query,
            Remedy::SwitchOnEmbedder,
        ),
        (
            harbour(),
            "zeppelin",
            NoMatch,
            Link::Query,
            Remedy::OpenLibrary,
        ),
        (
            harbour(),
            "frery",
            NoMatch,
            Link::Query,
            Remedy::AskInstead {
                question: "ferry".into(),
            },
        ),
        (
            harbour(),
            "zeppelin hangar airship noon",
            WeakMatch,
            Link::Query,
            Remedy::OpenLibrary,
        ),
        (
            library_of_texts(&["hotel pool", "hotel bar"]),
            "hotel parking",
            WeakMatch,
            Link::Query,
            Remedy::OpenLibrary,
        ),
    ] {
        let diagnosis = only(
            &World::over(library)
                .then([searching(query), says("Nothing.")])
                .ask("Well?"),
            code,
            link,
        );
        assert!(evidence(&diagnosis).contains(&format!("was “{query}”")));
        assert!(code == IndexEmpty || evidence(&diagnosis).contains("” 0"));
        assert_eq!(diagnosis.remedy, Some(remedy));
    }
}

#[test]
fn a_refused_import_names_its_cause() {
    for record in [
        json!({"id": "a", "content": "Tides"}),
        json!({"key": "a", "text": "Tides"}),
    ] {
        assert_eq!(
            record::to_document(record, &record::default_fields())
                .unwrap_err()
                .code,
            FieldMismatch
        );
    }
    for bytes in [&b" \n"[..], b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01"] {
        assert_eq!(
            limpid::ingest::convert::convert("a.txt", bytes, &Default::default())
                .unwrap_err()
                .code,
            Unreadable
        );
    }
}

#[test]
fn the_mistakes_of_a_model_are_told_apart() {
    let call = |name, arguments| calling(&[("", name, arguments)]);
    let planted: [(Vec<Reply>, Code, Link); 15] = [
        (
            vec![searching("ferry"), says("At noon.")],
            ResultsUnused,
            Link::PassagesUsed,
        ),
        (
            vec![
                call("read_passage", r#"{"id": "bus"}"#),
                says("每小时一班。"),
            ],
            ResultsUnused,
            Link::PassagesUsed,
        ),
        (
            vec![searching("ferry"), says("At noon [4].")],
            BadCitation,
            Link::Cited,
        ),
        (
            vec![
                call("calculate", r#"{"expression": "1+1"}"#),
                says("二【1】"),
            ],
            BadCitation,
            Link::Cited,
        ),
        (
            vec![says("At nine, I believe.")],
            ToolNotChosen,
            Link::Chosen,
        ),
        (
            vec![says(
                r#"<tool_call>{"name": "search_knowledge", "arguments": {"#,
            )],
            ToolCallAsText,
            Link::Chosen,
        ),
        (
            vec![says(
                "```json\n{\"name\": \"calculate\", \"parameters\": {}}\n```",
            )],
            ToolCallAsText,
            Link::Chosen,
        ),
        (
            vec![says("Let me look.\n[search_knowledge(query='ferry')]")],
            ToolCallAsText,
            Link::Chosen,
        ),
        (vec![call("serch", "{}")], UnknownTool, Link::Chosen),
        (vec![call("", "")], UnknownTool, Link::Chosen),
        (
            vec![call("search_knowledge", r#"{"query": 5}"#)],
            BadArguments,
            Link::ArgumentsValid,
        ),
        (
            vec![call("search_knowledge", "{query")],
            BadArguments,
            Link::ArgumentsValid,
        ),
        (vec![call("fail", "")], ToolFailed, Link::Query),
        (vec![call("book", "")], ApprovalDenied, Link::Approved),
        (
            vec![calling(&[("", "book", "{}"), ("", "current_time", "")])],
            ApprovalDenied,
            Link::Approved,
        ),
    ];
    for (replies, code, link) in planted {
        only(
            &World::replying(replies).ask("When does the ferry leave?"),
            code,
            link,
        );
    }
    let chosen = only(
        &World::new().ask("Book two seats"),
        ToolNotChosen,
        Link::Chosen,
    );
    assert_eq!(
        chosen.remedy,
        Some(Remedy::EditTool {
            tool: "book".into()
        })
    );

    /// Gives a table that JSON cannot hold.
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Table {}
    let table = limpid::Tool::new("table", async |Table {}| {
        Ok::<_, String>(std::collections::BTreeMap::from([((1, 2), 3)]))
    });
    only(
        &World {
            tools: vec![table],
            ..World::replying([call("table", "")])
        }
        .ask("Go"),
        ToolFailed,
        Link::Query,
    );

    let modest = World::replying([searching("ferry"), says("I couldn't find the return time.")])
        .ask("When is it back?");
    assert!(
        only(&modest, NoAnswer, Link::Query)
            .finding
            .to_string()
            .contains("the answer is not there")
    );
}

#[test]
fn a_tool_that_was_not_sent_or_not_described_is_named() {
    let world = World::new();
    let all = world.setup("Book two seats");
    let without_book = |instructions: &str| {
        let (tools_off, tools) = all
            .tools
            .iter()
            .cloned()
            .partition(|spec| spec.name == "book");
        Setup {
            tools,
            tools_off,
            instructions: instructions.into(),
            ..all.clone()
        }
    };
    let switch_on = |tool: &str| Remedy::SwitchOnTool { tool: tool.into() };
    for (setup, remedy) in [
        (
            Setup {
                tools: vec![],
                tools_off: all.tools.clone(),
                ..all.clone()
            },
            switch_on("search_knowledge"),
        ),
        (
            Setup {
                max_steps: 0,
                ..all.clone()
            },
            Remedy::RaiseSteps { to: 6 },
        ),
        (without_book("Always call book."), switch_on("book")),
        (without_book(""), switch_on("book")),
        (
            Setup {
                instructions: "请调用get_tides查询潮汐。".into(),
                ..world.setup("Hello")
            },
            Remedy::OpenTools,
        ),
    ] {
        assert_eq!(
            only(&world.run(setup, &[]), ToolNotSent, Link::ToolsSent).remedy,
            Some(remedy)
        );
    }
    let mut bare_parameter = tool("tides", "Gives the tides.", json!({"port": "string"}))
        .spec()
        .clone();
    bare_parameter.parameters["properties"]["port"]["description"] = " ".into();
    for spec in [tool("tides", "", json!({})).spec().clone(), bare_parameter] {
        let diagnosis = only(
            &world.run(
                Setup {
                    tools: vec![spec],
                    ..world.setup("Hi")
                },
                &[],
            ),
            ToolUndescribed,
            Link::Chosen,
        );
        assert_eq!(
            diagnosis.remedy,
            Some(Remedy::EditTool {
                tool: "tides".into()
            })
        );
    }
}

#[test]
fn a_waiting_call_and_the_step_limit_are_reported() {
    let world = World::replying([calling(&[("", "book", r#"{"seats": 3}"#)])]);
    let waiting = world.ask("Go").after(4);
    assert!(evidence(&only(&waiting, AwaitingApproval, Link::Approved)).contains(r#""seats": 3"#));
    assert_eq!(
        waiting.path(&[])[4],
        (Link::ArgumentsValid, LinkState::NotReached)
    );
    let stopped = world.drive(waiting, &[], ready(())).unwrap();
    assert_eq!(
        only(&stopped, AwaitingApproval, Link::Approved).remedy,
        Some(Remedy::AskAgain)
    );

    for last in [says("Noon [1]."), searching("bus")] {
        let world = World::replying([searching("ferry"), last]);
        let run = world.run(
            Setup {
                max_steps: 1,
                ..world.setup("Go")
            },
            &[],
        );
        assert_eq!(
            (warnings(&run), run.diagnosis(&[]).remove(0).remedy),
            (vec![StepLimit], Some(Remedy::RaiseSteps { to: 6 }))
        );
    }
}

/// A simulated server that gives its replies in order and repeats the last. With none it cannot be reached.
struct Server(RefCell<Vec<(u16, String)>>);

impl Transport for Server {
    fn send(&self, _: Request) -> LocalBoxFuture<'_, Result<Response, NetworkError>> {
        let mut replies = self.0.borrow_mut();
        let reply = if replies.len() > 1 {
            Some(replies.remove(0))
        } else {
            replies.first().cloned()
        };
        let respond = |(status, body): (u16, String)| Response {
            status,
            headers: Vec::new(),
            body: stream::iter([Ok(body.into_bytes())]).boxed_local(),
        };
        Box::pin(ready(reply.map(respond).ok_or(NetworkError)))
    }
}

fn ask_server(
    world: &World,
    question: &str,
    (base_url, model): (&str, &str),
    replies: Vec<(u16, String)>,
) -> Run {
    let endpoint = Endpoint {
        base_url: base_url.into(),
        model: model.into(),
        ..Endpoint::default()
    };
    let model = RemoteModel(Client {
        endpoint,
        transport: Rc::new(Server(replies.into())),
        clock: Rc::new(StillClock),
    });
    let driver = Driver {
        model: &model,
        tools: &world.tools,
        clock: &StillClock,
        observer: world,
        history: &[],
    };
    block_on(driver.drive(
        start(Setup {
            endpoint: model.endpoint(),
            ..world.setup(question)
        }),
        pending::<()>(),
    ))
    .unwrap()
}

const SERVER: (&str, &str) = ("http://127.0.0.1:9/v1", "m");

#[test]
fn a_failed_connection_breaks_the_path_at_its_start() {
    for (server, reply, code) in [
        (("", "m"), None, ConfigMissing),
        ((SERVER.0, " "), None, ConfigMissing),
        (SERVER, None, Unreachable),
        (("http://localhost:11434/v1", "m"), None, Unreachable),
        (SERVER, Some((401, "Unauthorized")), AuthFailed),
        (SERVER, Some((400, "API key not valid")), AuthFailed),
        (SERVER, Some((429, "Slow down")), RateLimited),
        (
            SERVER,
            Some((429, "You exceeded your current quota")),
            RateLimited,
        ),
        (
            SERVER,
            Some((400, "gemma does not support tools")),
            ToolsUnsupported,
        ),
        (
            SERVER,
            Some((500, "tools param requires --jinja flag")),
            ToolsUnsupported,
        ),
    ] {
        let replies = reply
            .map(|(status, message)| (status, json!({"error": {"message": message}}).to_string()));
        // With no search to fall back on, refused tools end the run too.
        let mut world = World::new();
        world
            .tools
            .retain(|tool| tool.spec().name != "search_knowledge");
        let run = ask_server(&world, "Go", server, replies.into_iter().collect());
        let link = if code == ToolsUnsupported {
            Link::ToolsSent
        } else {
            Link::Configured
        };
        assert_eq!(only(&run, code, link).layer, Layer::Connection);
        assert!(
            run.path(&[])[2..]
                .iter()
                .all(|(_, state)| *state == LinkState::NotReached)
        );
    }
}

#[test]
fn the_recorded_replies_are_healthy() {
    /// Gives the weather in a city.
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Weather {
        /// The city.
        city: String,
    }
    let weather = limpid::Tool::new("get_weather", async |Weather { city }| {
        Ok::<_, String>(json!({"city": city, "temp_c": 4}))
    });
    let world = World {
        tools: vec![
            weather,
            tool("list_cities", "Lists the known cities.", json!({})),
        ],
        ..World::default()
    };
    let mut answered = 0;
    for entry in fs::read_dir(in_project("tests/wire"))
        .unwrap()
        .map(Result::unwrap)
        .filter(|entry| entry.path().is_file())
    {
        let case: Value = serde_json::from_slice(&fs::read(entry.path()).unwrap()).unwrap();
        let reply = |reply: &Value| {
            let body = reply["chunks"]
                .as_array()
                .unwrap()
                .iter()
                .map(|chunk| chunk.as_str().unwrap())
                .collect();
            (reply["status"].as_u64().unwrap() as u16, body)
        };
        if case["expect"]["status"] == "answered" {
            let replies = case["replies"]
                .as_array()
                .unwrap()
                .iter()
                .map(reply)
                .collect();
            assert_eq!(
                warnings(&ask_server(
                    &world,
                    case["question"].as_str().unwrap(),
                    SERVER,
                    replies
                )),
                [],
                "{entry:?}"
            );
            answered += 1;
        }
    }
    assert!(answered >= 18);
}

#[test]
fn greetings_and_follow_ups_are_healthy() {
    use LinkState::{NotNeeded, Ok};
    let world = World::replying([
        searching("zeppelin"),
        searching("ferry"),
        says("It leaves at noon [1]."),
    ]);
    let history = [Arc::new(world.ask("When does the ferry leave?"))];
    assert_eq!(
        history[0].path(&[]).map(|(_, state)| state),
        [Ok, Ok, Ok, NotNeeded, Ok, Ok, Ok, Ok, Ok]
    );
    for (question, answer, history) in [
        ("Hi there, how are you?", "Well.", &[][..]),
        ("你好！", "你好。", &[]),
        ("Thanks a lot!", "You are welcome.", &[]),
        (
            "What can you do?",
            "I can use search_knowledge and calculate.",
            &[],
        ),
        ("Translate good harbour into French", "Bon port.", &[]),
        ("And the ticket?", "It costs 12 euros.", &history),
        ("Is that before lunch?", "Just about.", &history),
        ("几点？再确认一遍", "中午 [1]。", &history),
    ] {
        let run = World::replying([says(answer)]).run(world.setup(question), history);
        assert_eq!(run.findings(history), [], "{question}");
        assert_eq!(run.path(history)[2], (Link::Chosen, NotNeeded));
    }
    let run = World::replying([says("Probably Fridays.")])
        .run(world.setup("Which day is the museum closed?"), &history);
    assert_eq!(run.findings(&history)[0].code, ToolNotChosen);
}
