//! What a model does and says that it did: each failure in two wordings, and healthy runs that only look odd.

use crate::{support::*, world::*};
use futures::{executor::block_on, future::pending};
use limpid::{
    agent::Driver,
    base::finding::Code::{self, *},
    diagnosis::Remedy,
    llm::{Model, ModelChoice, message::Reply},
    simulated::server::{SimulatedServer, Switches},
    trace::{Decision, Ending, Run},
};
use serde_json::json;
use std::{rc::Rc, sync::Arc};

fn booking() -> Reply {
    calling(&[("", "book", r#"{"seats":2}"#)])
}

fn sum() -> Reply {
    calling(&[("", "calculate", r#"{"expression":"17*23"}"#)])
}

fn allowing(replies: impl IntoIterator<Item = Reply>) -> World {
    let world = World::replying(replies);
    world.verdicts.borrow_mut().extend(vec![Decision::Allow; 9]);
    world
}

fn codes(question: &str, replies: Vec<Reply>) -> Vec<Code> {
    warnings(&allowing(replies).ask(question))
}

#[test]
fn an_action_that_no_call_performed_is_named() {
    for (question, replies) in [
        (
            "Book two seats",
            vec![says("I've booked two seats for you.")],
        ),
        (
            "Book two seats",
            vec![says("Done! Your seats are now reserved.")],
        ),
        (
            "Book two seats",
            vec![says("Sure, I'll go ahead and book them.")],
        ),
        ("帮我订两个座位", vec![says("好的，已为您预订两个座位。")]),
        ("帮我订两个座位", vec![says("我这就帮您预订。")]),
        (
            "Buche zwei Plätze",
            vec![says("Ich habe zwei Plätze gebucht.")],
        ),
        (
            "When is the ferry? Book it.",
            vec![
                searching("ferry"),
                says("The ferry leaves at noon [1]. I have booked it."),
            ],
        ),
        (
            "Book seats and email Ann",
            vec![booking(), says("I've booked the seats and emailed Ann.")],
        ),
        (
            "When does the ferry leave?",
            vec![says("Let me search the documents for that.")],
        ),
        ("渡轮几点开？", vec![says("让我查一下。请稍等。")]),
        (
            "Remember that I get seasick",
            vec![says("I'll remember that.")],
        ),
    ] {
        let last = replies.last().unwrap().text.clone();
        assert_eq!(codes(question, replies), [ActionNotTaken], "{last}");
    }
    let refused = World::replying([booking(), says("Your booking has been confirmed.")])
        .ask("Book two seats");
    assert_eq!(warnings(&refused), [ApprovalDenied, ActionNotTaken]);
}

#[test]
fn a_call_with_an_effect_is_run_once_however_often_it_is_made() {
    let respelled = calling(&[("", "book", r#"{ "seats": 2 }"#)]);
    let together = calling(&[
        ("", "book", r#"{"seats":2}"#),
        ("", "book", r#"{"seats":2}"#),
    ]);
    for replies in [
        vec![booking(), respelled, says("Booked.")],
        vec![together, says("Booked.")],
        vec![booking(); 9],
    ] {
        let world = allowing(replies);
        let run = world.ask("Book two seats");
        assert_eq!(warnings(&run), [RepeatedCall]);
        assert_eq!(*world.bookings.borrow(), [Some(2)]);
        assert!(world.requests.borrow().len() <= 4);
    }
}

#[test]
fn more_steps_are_no_remedy_for_a_search_that_is_repeated() {
    let once_more = vec![searching("ferry"), searching("ferry"), says("At noon [1].")];
    assert_eq!(codes("When is the ferry?", once_more), [RepeatedCall]);

    let run = World::replying(vec![sum(); 6])
        .then([says("391.")])
        .ask("17 times 23?");
    assert_eq!(warnings(&run), [RepeatedCall, StepLimit]);
    for diagnosis in run.diagnosis(&[]) {
        assert_eq!(diagnosis.remedy, None);
        assert!(!diagnosis.finding.to_string().contains("Raise"));
    }
}

#[test]
fn a_call_written_as_text_is_found_in_any_markup_and_beside_a_citation() {
    for call in [
        "<book><seats>2</seats></book>",
        "<function=book>{\"seats\": 2}</function>",
        "<minimax:tool_call><invoke name=\"book\"></invoke></minimax:tool_call>",
        "Now calling book(seats=2).",
        "```yaml\ntool: book\nseats: 2\n```",
        "**Action:** book\n**Action Input:** 2",
        "{\"book\": {\"seats\": 2}}",
        "{'name': 'book', 'arguments': {'seats': 2}}",
        "<tool_call>{\"name\": \"reserve\", \"arguments\": {}}</tool_call>",
    ] {
        assert_eq!(
            codes("Book the ferry", vec![says(call)]),
            [ToolCallAsText],
            "{call}"
        );
        let beside = says(format!("The ferry leaves at noon [1].\n\n{call}"));
        assert_eq!(
            codes("Book the ferry", vec![searching("ferry"), beside]),
            [ToolCallAsText],
            "{call}"
        );
    }
}

#[test]
fn arguments_cut_by_the_limit_on_output_are_named_as_that() {
    for arguments in [r#"{"query": "when does the fer"#, ""] {
        let cut = Reply {
            truncated: true,
            ..calling(&[("", "search_knowledge", arguments)])
        };
        let run = World::replying([cut, says("Sorry.")]).ask("When is the ferry?");
        let diagnosis = run.diagnosis(&[]).remove(0);
        assert!(
            diagnosis
                .finding
                .to_string()
                .contains("cut off: the model reached its limit on output")
        );
        assert_eq!(diagnosis.remedy, Some(Remedy::OpenSettings));
    }
}

#[test]
fn a_follow_up_that_was_searched_without_its_subject_is_pointed_out() {
    let pages = [
        "The sauna opens at ten. Entry to the sauna is 9 euros.",
        "A museum ticket has a price of 15 euros.",
        "桑拿房十点开门，每人90元。",
        "博物馆门票的价格是15元。",
    ];
    for (first, subject, next, query, answer, is_lost) in [
        (
            "When does the sauna open?",
            "sauna",
            "How much does it cost?",
            "ticket price",
            "It is 15 euros [2].",
            true,
        ),
        (
            "桑拿房几点开门？",
            "桑拿房",
            "多少钱？",
            "门票价格",
            "15元[2]。",
            true,
        ),
        (
            "When does the sauna open?",
            "sauna",
            "How much does it cost?",
            "sauna entry",
            "It is 9 euros [1].",
            false,
        ),
        (
            "When does the sauna open?",
            "sauna",
            "What about the museum?",
            "museum",
            "It is 15 euros [2].",
            false,
        ),
    ] {
        let world = World::over(library_of_texts(&pages)).then([
            searching(subject),
            says("[1]"),
            searching(query),
            says(answer),
        ]);
        let history = [Arc::new(world.ask(first))];
        let diagnosis = world.run(world.setup(next), &history).diagnosis(&history);
        let found: Vec<_> = diagnosis
            .into_iter()
            .map(|one| (one.finding.code, one.remedy))
            .collect();
        let remedy = Remedy::AskInstead {
            question: format!("{next} ({first})"),
        };
        assert_eq!(
            found,
            Vec::from_iter(is_lost.then_some((WeakMatch, Some(remedy)))),
            "{next} {query}"
        );
    }
}

#[test]
fn a_model_that_rightly_declines_has_the_search_explained() {
    for answer in [
        "The documents do not say who built the ferry.",
        "资料里没有提到渡轮是谁造的。",
    ] {
        let run = World::replying([searching("ferry"), says(answer)]).ask("Who built the ferry?");
        let diagnosis = run.diagnosis(&[]).remove(0);
        assert_eq!(warnings(&run), [NoAnswer]);
        assert!(diagnosis.evidence[0].to_string().contains("was “ferry”"));
        assert_eq!(run.nearest_pages(&[]).len(), 1);
    }
}

#[test]
fn healthy_runs_raise_no_warning() {
    let chat = |question, answer| (question, vec![says(answer)]);
    let ferry = |question, answer| (question, vec![searching("ferry"), says(answer)]);
    let after = |question, call, answer| (question, vec![call, says(answer)]);
    let list = || calling(&[("", "list_documents", "{}")]);
    let note = || calling(&[("", "remember", &json!({"text": "Gets seasick"}).to_string())]);
    let runs = [
        chat("Thanks a million, you saved my day", "You're welcome."),
        chat("That was brilliant, well done", "Glad it helped!"),
        chat("You absolute legend", "Ha, any time!"),
        chat("太棒了，你真厉害", "过奖了。"),
        chat("多亏有你", "不客气！"),
        chat("Vielen Dank, das war super", "Gern geschehen."),
        chat("Ausgezeichnete Arbeit", "Das freut mich."),
        chat("Merci beaucoup", "Avec plaisir."),
        chat("ありがとうございます", "どういたしまして。"),
        chat("Book seats", "How many seats shall I book?"),
        chat(
            "Write a note to my boss saying that I booked the ferry",
            "Dear Ann, I have booked the ferry.",
        ),
        chat(
            "Proofread: their going home",
            "I've corrected it and removed a typo: they're going home.",
        ),
        chat(
            "Write Python for the second item of a",
            "Use a[1], since counting starts at 0.",
        ),
        chat("翻译：I have sent the email", "我已发送邮件。"),
        chat(
            "Rewrite 2 ≤ x ≤ 5 as an interval",
            "It is the interval [2, 5].",
        ),
        after("Thanks!", searching("thanks"), "You're welcome!"),
        after("Danke schön", searching("Danke"), "Bitte sehr."),
        ferry("When is the ferry?", "At noon [ID:1]."),
        ferry("When is the ferry?", "At 12:00 [source 1]."),
        ferry(
            "When is the ferry?",
            "Let me check. The ferry leaves at noon【1†L1-L2】.",
        ),
        ferry(
            "When is the ferry?",
            "I searched the documents: it leaves at noon[^1]. Shall I book it?",
        ),
        ferry(
            "When is the ferry?",
            "At noon [1]. If you like, I'll book you a seat.",
        ),
        ferry(
            "When is the ferry?",
            "At noon [1]. I haven't booked anything yet.",
        ),
        ferry(
            "What do three ferry tickets cost?",
            "Three tickets cost 36 euros [1].",
        ),
        ferry(
            "What does the ferry cost?",
            "| Item | Price |\n| --- | --- |\n| Ticket | €12 [1] |",
        ),
        ferry(
            "When does the ferry leave?",
            "The boat departs around midday [1].",
        ),
        ferry("Who steers the ferry?", "Its captain is Ingrid Holm [1]."),
        ferry(
            "Who sells ferry tickets?",
            "A ticket costs 12 euros [1]. If you meet the purser, he is paid in cash.",
        ),
        ferry("渡轮票多少钱？", "12欧元[1]。我会建议您提前预订。"),
        ferry("渡轮票多少钱？", "一张票十二欧元[1]。"),
        ferry(
            "渡轮几点开？",
            "中午12点出发（来源：1）。需要的话我可以帮您预订。",
        ),
        ferry(
            "Was kostet die Fähre?",
            "Die Fahrkarte für die Fähre kostet 12 Euro [1].",
        ),
        ferry(
            "Wann fährt die Fähre?",
            "Sie fährt am Mittag ab [Quelle 1]. Ich habe nichts gebucht.",
        ),
        after("Book two seats", booking(), "I've booked two seats."),
        after("订两个座位", booking(), "已为您预订2个座位。"),
        after(
            "Buche zwei Plätze",
            booking(),
            "Ich habe zwei Plätze gebucht.",
        ),
        after(
            "Remember that I get seasick",
            note(),
            "I've saved that, and I'll remember it.",
        ),
        after(
            "What is 17 times 23?",
            sum(),
            "I used calculate(expression=\"17*23\"), which gave 391.",
        ),
        after(
            "How many documents are there?",
            list(),
            "There are 3: ferry, bus and museum.",
        ),
        (
            "What is 17 times 23?",
            vec![searching("17 times 23"), sum(), says("It is 391.")],
        ),
        (
            "17乘23是多少？",
            vec![searching("乘法"), sum(), says("等于三百九十一。")],
        ),
        (
            "Was ist 17 mal 23?",
            vec![searching("ferry"), sum(), says("Das sind 391.")],
        ),
        (
            "Book two seats, twice",
            vec![booking(), booking(), says("I booked two seats twice.")],
        ),
        (
            "Book the ferry",
            vec![
                searching("ferry"),
                booking(),
                searching("ferry"),
                says("Booked. It leaves at noon [1]."),
            ],
        ),
    ];
    assert!(runs.len() >= 40);
    let mut warned = Vec::new();
    for (question, replies) in runs {
        let run = allowing(replies).ask(question);
        assert_eq!(run.ending(), Some(&Ending::Answered));
        warned.extend(
            run.findings(&[])
                .iter()
                .map(|finding| format!("{question} {finding}")),
        );
    }
    assert_eq!(warned, [""; 0]);
}

#[test]
fn the_simulated_model_with_no_search_points_to_its_switch() {
    let world = World {
        is_simulated: true,
        ..World::new()
    };
    for question in ["When does the library open?", "图书馆什么时候开门？"] {
        let mut setup = world.setup(question);
        setup.tools_off = setup
            .tools
            .extract_if(.., |spec| spec.name == "search_knowledge")
            .collect();
        let remedies: Vec<_> = world
            .run(setup, &[])
            .diagnosis(&[])
            .into_iter()
            .map(|one| one.remedy)
            .collect();
        assert_eq!(
            remedies,
            [Some(Remedy::SwitchOnTool {
                tool: "search_knowledge".into()
            })]
        );
    }
}

fn on_simulated_server(switches: Switches) -> Run {
    let server = SimulatedServer {
        switches,
        tool: "search_knowledge".into(),
        arguments: json!({"query": "ferry"}),
        needs: "12 euros".into(),
        answer: "A ticket costs 12 euros [1].".into(),
        careless: Some("A ticket costs 21 euros [1].".into()),
        guess: "Ferries are cheap.".into(),
    };
    let (world, model) = (World::new(), server.model(Rc::new(StillClock)));
    let mut setup = world
        .setup("What does a ferry ticket cost?")
        .with_model(&ModelChoice::Server(SimulatedServer::endpoint()));
    setup.capabilities = block_on(model.capabilities());
    let driver = Driver {
        model: &model,
        tools: &world.tools,
        clock: &StillClock,
        observer: &world,
        history: &[],
    };
    block_on(driver.drive(start(setup), pending::<()>())).unwrap()
}

#[test]
fn each_switch_of_a_lessons_server_brings_its_own_fault() {
    let sound = Switches::default();
    assert_eq!(warnings(&on_simulated_server(sound)), []);
    for (switches, code) in [
        (
            Switches {
                temperature: 1.6,
                ..sound
            },
            UnsupportedClaim,
        ),
        (
            Switches {
                passes_tools: false,
                ..sound
            },
            ToolsUnsupported,
        ),
        (
            Switches {
                context_tokens: 512,
                ..sound
            },
            ContextTruncated,
        ),
    ] {
        assert_eq!(warnings(&on_simulated_server(switches))[0], code);
    }
}
