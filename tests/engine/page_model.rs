//! A run with the model in the page, whose engine is simulated here.

use crate::{support::library_of_records, world::*};
use futures::{
    executor::block_on,
    future::pending,
    stream::{self, LocalBoxStream},
};
use limpid::{
    agent::Driver,
    base::{finding::Code, preferences::MemoryPreferences},
    http::{Failure, KeyStore},
    llm::{
        Endpoint, Model, ModelChoice,
        in_page::{Engine, Pace, PageModel, Processor, Traits, faults},
    },
    trace::{Ending, Run, Setup, Strategy},
    workspace::device::Servers,
};
use serde_json::{Value, json};
use std::{cell::RefCell, rc::Rc, sync::Arc};

const FERRY: &str = "When does the ferry leave?";
const QUOTED: &str = "> The ferry leaves at noon. A ticket costs 12 euros. [1]";
const LIFTS: &str = r"| Lift | Seats | Length | Note |
|-|-|-|-|
| Fjell | 4 | 900 | |
| Topp | 6 | 1\,200 | Red \| blue |";

type Chunks = Vec<Result<Value, Failure>>;

/// The last reply is given again and again.
struct Scripted {
    replies: Vec<Chunks>,
    bodies: RefCell<Vec<Value>>,
}

impl Engine for Scripted {
    fn complete(&self, body: Value) -> LocalBoxStream<'_, Result<Value, Failure>> {
        let turn = self.bodies.borrow().len().min(self.replies.len() - 1);
        self.bodies.borrow_mut().push(body);
        Box::pin(stream::iter(self.replies[turn].clone()))
    }
}

fn chunk(delta: Value, reason: Option<&str>) -> Result<Value, Failure> {
    Ok(json!({"choices": [{"delta": delta, "finish_reason": reason}]}))
}

fn saying(text: &str) -> Chunks {
    vec![chunk(json!({"content": text}), Some("stop"))]
}

/// Returns the run, and the body of each request.
fn ask(
    question: &str,
    strategy: Strategy,
    has_tools: bool,
    replies: Vec<Chunks>,
    history: &[Arc<Run>],
) -> (Run, Vec<Value>) {
    let model = PageModel {
        name: "tiny".into(),
        traits: Some(Traits {
            has_tools,
            context_tokens: 4096,
        }),
        engine: Scripted {
            replies,
            bodies: RefCell::default(),
        },
    };
    let world = World::over(library_of_records(json!([
        {"id": "ferry", "text": "The ferry leaves at noon. A ticket costs 12 euros."},
        {"id": "bus", "text": "The bus runs every hour from the market square."},
        {"id": "museum", "text": "The museum is closed on Mondays."},
        {"id": "year", "title": "Runde", "text": "## When to go\n\nStorms come to Runde in March. Puffins nest in May."},
        {"id": "tide", "title": "Harbour", "text": "## Spring tides\n\nSpring tides are at six. Stay some time."},
        {"id": "lifts", "title": "Lifts", "text": LIFTS},
        {"id": "tram", "text": format!("{}The tram has a [blue\\-green](https://a.example/) roof.", "Snow fell. ".repeat(80))},
    ])));
    let setup = Setup {
        strategy,
        capabilities: block_on(model.capabilities()),
        ..world.setup(question).with_model(&model.choice())
    };
    let driver = Driver {
        model: &model,
        tools: &world.tools,
        clock: &StillClock,
        observer: &world,
        history,
    };
    let run = block_on(driver.drive(start(setup), pending::<()>())).unwrap();
    assert_eq!(world.stored.borrow().last().unwrap().setup(), run.setup());
    (run, model.engine.bodies.take())
}

#[test]
fn it_reads_only_what_answers_and_the_quotation_is_there_before_it_does() {
    let replies = || vec![saying("It leaves at noon.")];
    let (first, _) = ask(
        "When is the museum closed?",
        Strategy::Retrieve,
        false,
        replies(),
        &[],
    );
    let history = [Arc::new(first)];
    let (run, bodies) = ask(FERRY, Strategy::Retrieve, false, replies(), &[]);
    assert_eq!(run.answer(), "It leaves at noon [1].");
    assert_eq!(warnings(&run), []);
    assert_eq!(run.after(4).quotations(), QUOTED);
    assert!(
        run.after(4)
            .steps()
            .iter()
            .all(|step| step.reply().is_none())
    );
    assert!(!bodies[0].to_string().contains("bus") && bodies[0]["tools"].is_null());

    let turns = |question| {
        let (_, bodies) = ask(question, Strategy::Retrieve, false, replies(), &history);
        bodies[0]["messages"].as_array().unwrap().len()
    };
    assert_eq!([turns(FERRY), turns("Why is that?")], [2, 4]);
}

#[test]
fn whatever_fails_the_documents_are_quoted_and_the_cause_is_named() {
    let engine = faults::of_engine;
    let failures = [
        (
            engine(
                "RangeError: WebAssembly.Memory(): could not allocate memory",
                "",
            ),
            "too little memory",
        ),
        (
            engine(
                "Error: The model was not loaded",
                "ggml_backend_cpu_buffer_type_alloc_buffer: failed to allocate buffer",
            ),
            "too little memory",
        ),
        (
            engine(
                "Error",
                "llama_model_load: error loading model: unknown model architecture: 'x'",
            ),
            "this kind of model",
        ),
        (
            engine(
                "Error",
                "llama_model_load: error loading model: missing tensor 'output'",
            ),
            "damaged",
        ),
        (
            engine(
                "(ABORT) CompileError: WebAssembly.instantiate(): invalid value type",
                "",
            ),
            "This browser cannot",
        ),
        (engine("RuntimeError: unreachable", ""), "The model stopped"),
        (
            engine(
                "request (5000 tokens) exceeds the available context size",
                "",
            ),
            "too long",
        ),
        (faults::no_room().into(), "no room"),
        (faults::not_here().into(), "not yet all"),
    ];
    for (failure, cause) in failures {
        for strategy in [
            Strategy::Retrieve,
            Strategy::React,
            Strategy::Plan,
            Strategy::Check,
        ] {
            let broken = vec![chunk(json!({"content": "The"}), None), Err(failure.clone())];
            let (run, _) = ask(FERRY, strategy, true, vec![broken], &[]);
            assert_eq!(
                (run.ending(), run.answer()),
                (Some(&Ending::Answered), QUOTED)
            );
            let findings = run.findings(&[]);
            assert!(
                findings
                    .iter()
                    .any(|finding| finding.to_string().contains(cause)),
                "{findings:?}"
            );
        }
    }
    let (hello, _) = ask(
        "Hello",
        Strategy::Retrieve,
        false,
        vec![vec![Err(faults::not_here().into())]],
        &[],
    );
    assert!(matches!(hello.ending(), Some(Ending::Failed { .. })));
}

#[test]
fn an_echo_or_a_loop_is_cut_short_and_a_table_is_not() {
    let (_, bodies) = ask(FERRY, Strategy::Retrieve, false, vec![saying("Noon.")], &[]);
    let given = bodies[0]["messages"][1]["content"].as_str().unwrap();
    let label = given.lines().next().unwrap();
    let looping: String = (1..9).map(|at| format!("[{at}] 渡轮中午开。\n")).collect();
    let counting: String = (8..12)
        .map(|at| format!("{at}. Go to the pier at noon.\n"))
        .collect();
    let table = "| At noon |\n|------------------------------------------|\n| Pier 1 |\n| Pier 2 |\n| Pier 3 |";
    let cases = [
        (given, true),
        (label, true),
        (&looping, true),
        (&counting, true),
        (
            "At noon:\n1. Go to pier 1.\n2. Go to pier 2.\n3. Go to pier 3.\n",
            false,
        ),
        (&"It leaves and it leaves, ".repeat(4), true),
        (&format!("It is this: {label}"), true),
        (&format!("It leaves at noon. Source: {label}"), false),
        (table, false),
        ("[1] The ferry leaves at noon.\nThat is all.", false),
    ];
    for (text, is_cut) in cases {
        let letters = text
            .chars()
            .map(|letter| chunk(json!({"content": letter}), None));
        let reply = letters.chain(saying("")).collect();
        let (run, _) = ask(FERRY, Strategy::Retrieve, false, vec![reply], &[]);
        assert_eq!(run.answer() == QUOTED, is_cut, "{text}");
        assert_eq!(warnings(&run).contains(&Code::BadReply), is_cut, "{text}");
        assert!(
            !is_cut || run.claims(&[]).is_empty(),
            "a quotation is no claim"
        );
    }
    let path = vec![saying("Runde › When to go")];
    let (run, _) = ask(
        "When do puffins nest?",
        Strategy::Retrieve,
        false,
        path,
        &[],
    );
    assert_eq!(warnings(&run), [Code::BadReply]);
}

#[test]
fn tools_are_sent_only_where_the_template_has_them() {
    let function = json!({"name": "search_knowledge", "arguments": r#"{"query": "ferry"}"#});
    let call = json!({"tool_calls": [{"index": 0, "id": "a", "function": function}]});
    let replies = vec![
        vec![chunk(call, Some("tool_calls"))],
        saying("At noon [1]."),
    ];
    let (run, bodies) = ask(FERRY, Strategy::React, true, replies, &[]);
    assert!(bodies[0]["tools"].is_array() && !run.searches_first());
    assert_eq!((run.answer(), warnings(&run)), ("At noon [1].", vec![]));

    for strategy in [Strategy::React, Strategy::Plan, Strategy::Check] {
        let (run, bodies) = ask(FERRY, strategy, false, vec![saying("At noon [1].")], &[]);
        assert!(bodies.len() == 1 && bodies[0]["tools"].is_null());
        assert_eq!(warnings(&run), [Code::ToolsUnsupported]);
    }
}

#[test]
fn it_starts_reading_at_the_subject_and_a_word_that_it_only_borrows_is_named() {
    let replies = |text| vec![saying(text)];
    let (run, bodies) = ask(
        "What does a ferry ticket cost?",
        Strategy::Retrieve,
        false,
        replies("It costs 12 euros."),
        &[],
    );
    assert_eq!(warnings(&run), []);
    assert!(bodies[0].to_string().contains("12 euros"));
    let (run, bodies) = ask(
        "When do puffins nest on Runde?",
        Strategy::Retrieve,
        false,
        replies("In May."),
        &[],
    );
    assert!(
        run.quotations().contains("Storms") && !bodies[0].to_string().contains("Storms"),
        "{}",
        run.quotations()
    );

    let question = "What does a ferry ticket for dogs cost in euros?";
    let (run, _) = ask(
        question,
        Strategy::Retrieve,
        false,
        replies("A ticket for dogs costs 12 euros."),
        &[],
    );
    assert!(
        run.findings(&[])[0]
            .to_string()
            .contains("speaks of “dogs”"),
        "{:?}",
        run.findings(&[])
    );
}

#[test]
fn its_yes_or_no_is_never_passed_as_checked() {
    let is_warned = |question, reply| {
        let (run, _) = ask(question, Strategy::Retrieve, false, vec![reply], &[]);
        let findings = run.findings(&[]);
        findings
            .iter()
            .any(|finding| finding.to_string().contains("often says yes"))
    };
    let unchecked = [
        ("Is the museum closed on Mondays?", "Yes, it is closed [1]."),
        ("Do puffins nest in March?", "Puffins nest in March."),
        ("Does the bus run every hour?", "No."),
        ("So the ferry leaves at noon, right?", "Yes, at noon."),
        ("ferry 是中午开吗？", "是的。"),
    ];
    for (question, answer) in unchecked {
        assert!(is_warned(question, saying(answer)), "{question}");
    }
    let others = [
        ("When does the ferry leave?", "It leaves at noon."),
        ("Can you tell me when the ferry leaves?", "At noon."),
        ("Is the museum closed on Fridays?", "I don't know."),
    ];
    for (question, answer) in others {
        assert!(!is_warned(question, saying(answer)), "{question}");
    }
    // The quotation that stands in for a failed model says neither.
    let echo = saying(&"The museum is the museum. ".repeat(4));
    assert!(!is_warned("Is the museum closed on Mondays?", echo));
}

#[test]
fn it_reads_no_number_from_another_column_and_only_the_nearest_part_of_a_long_passage() {
    let given = |question| {
        let (run, bodies) = ask(
            question,
            Strategy::Retrieve,
            false,
            vec![saying("So.")],
            &[],
        );
        let text = bodies[0]["messages"][1]["content"].as_str().unwrap();
        (text.to_owned(), warnings(&run))
    };
    for (question, row) in [
        (
            "How many seats has the Topp lift?",
            "| Lift | Seats | Note |\n|-|-|-|\n| Topp | 6 | Red \\| blue |\n",
        ),
        (
            "What is the length of the Topp lift?",
            "| Topp | 1,200 | Red",
        ),
        ("Is there a lift to Topp?", "| Topp | 6 | 1,200 | Red"),
    ] {
        let (text, _) = given(question);
        assert!(text.contains(row) && !text.contains("Fjell"), "{text}");
    }
    let (tides, _) = given("At what time are spring tides?");
    assert!(tides.contains("are at six"), "{tides}");
    let (part, warnings) = given("Who painted the roof of the tram?");
    assert!(warnings.contains(&Code::NoAnswer));
    assert!(
        part.contains("a blue-green roof") && part.len() < 600,
        "{part}"
    );
}

#[test]
fn its_own_citation_does_not_lift_the_doubt_about_a_passage() {
    let replies = vec![saying("The ferry leaves at noon [1].")];
    let (run, _) = ask(
        "Who built the ferry?",
        Strategy::Retrieve,
        false,
        replies,
        &[],
    );
    assert_eq!(warnings(&run), [Code::NoAnswer]);
}

#[test]
fn a_server_goes_before_it_and_the_built_in_model_switches_it_off() {
    let servers = Servers(KeyStore(Rc::new(MemoryPreferences::default())));
    let page = ModelChoice::Page("tiny".into());
    let server = ModelChoice::Server(Endpoint {
        base_url: "https://a.example/v1".into(),
        model: "large".into(),
        ..Endpoint::default()
    });
    servers.replace_chosen(&server);
    servers.choose_page_model(Some("tiny"));
    assert_eq!(servers.chosen(), server);
    servers.replace_chosen(&ModelChoice::Simulated);
    assert_eq!(servers.chosen(), page);
    for choice in [ModelChoice::Simulated, page.clone(), server, page] {
        servers.switch_to(&choice);
        assert_eq!(servers.chosen(), choice);
    }
    servers.forget_page_model("tiny");
    assert_eq!(servers.chosen(), ModelChoice::Simulated);
}

#[test]
fn the_wait_follows_from_the_timings_of_a_reply_that_was_long_enough() {
    let processor = Processor {
        threads: 1,
        is_gpu: false,
    };
    let timed = |read| {
        let timings =
            json!({"prompt_n": read, "prompt_ms": 5000, "predicted_n": 10, "predicted_ms": 2000});
        Pace::of(&json!({"timings": timings}), processor)
    };
    assert_eq!(timed(1), None);
    let pace = timed(50).unwrap();
    let progress = json!({"prompt_progress": {"total": 150, "processed": 50}});
    assert_eq!(pace.seconds_left(&progress), Some(15));
    assert_eq!(pace.seconds_left(&json!({})), None);
}

#[test]
fn threads_are_held_up_when_one_alone_would_be_much_faster() {
    let pace = |threads, writing| Pace {
        processor: Processor {
            threads,
            is_gpu: false,
        },
        reading: 30.0,
        writing,
    };
    for (before, now, is_held_up) in [
        (pace(1, 26.0), pace(2, 0.8), true),
        (pace(2, 10.0), pace(2, 1.0), true),
        (pace(8, 40.0), pace(8, 8.0), false),
        (pace(1, 10.0), pace(2, 8.0), false),
        (pace(1, 10.0), pace(1, 1.0), false),
    ] {
        assert_eq!(now.is_held_up(before), is_held_up, "{before:?} {now:?}");
    }
}
