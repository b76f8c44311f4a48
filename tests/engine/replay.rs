//! Step mode, replay and question sets: the ways of going over a run again.

use crate::{simulated::travel, support::*, world::*};
use limpid::{
    agent::request,
    base::finding::Code,
    llm::Endpoint,
    trace::{Ending, Replay, Setup, Strategy},
    workspace::questions::{Change, Question, QuestionSet, Summary, Target},
};
use std::sync::Arc;

#[test]
fn step_mode_holds_the_run_before_the_effect_that_it_names() {
    let world = World {
        holds_at: Some(2),
        ..World::replying([searching("ferry")])
    };
    let run = world
        .drive(start(world.setup("Go")), &[], after_polls(50))
        .unwrap();
    assert_eq!(
        *world.announced.borrow(),
        [
            "Ask the model to call a tool or answer",
            "Run “search_knowledge”"
        ]
    );
    assert!(
        run.steps()[0].calls[0].started.is_none()
            && matches!(run.ending(), Some(Ending::Cancelled { .. }))
    );
}

#[test]
fn an_exported_run_replays_to_the_same_steps_and_findings_without_its_key() {
    let world = travel(harbour());
    let history = [Arc::new(world.ask("When does the ferry leave?"))];
    let endpoint = Endpoint {
        base_url: "http://127.0.0.1:9/v1?key=SECRET".into(),
        api_key: Some("SECRET".into()),
        ..Endpoint::default()
    };
    world.requests.take();
    world.stored.take();
    let run = world.run(
        Setup {
            strategy: Strategy::Plan,
            endpoint: Some(endpoint),
            ..world.setup("Who is Holm?")
        },
        &history,
    );
    let file = Replay::new(&run, &history).write();
    assert!(!file.contains("SECRET"));

    let replay = Replay::read(file.as_bytes()).unwrap();
    assert_eq!(warnings(&replay.run), [Code::FieldNotSearchable]);
    for (live, events) in world.stored.take().iter().zip(1..) {
        let then = replay.run.after(events);
        assert_eq!(
            (then.plan(), then.diagnosis(&replay.history)),
            (live.plan(), live.diagnosis(&history))
        );
        assert_eq!(then.events[1..], live.events[1..]);
    }
    for (step, sent) in world.requests.take().into_iter().enumerate() {
        assert_eq!(request::at_step(&replay.history, &replay.run, step), sent);
    }
}

#[test]
fn a_file_that_is_not_a_whole_run_is_refused_with_its_cause() {
    let file = Replay::new(&travel(harbour()).ask("ferry"), &[]).write();
    for (text, code) in [
        ("# Notes".to_owned(), Code::InvalidInput),
        (
            r#"{"format": "other", "version": 1}"#.to_owned(),
            Code::InvalidInput,
        ),
        (file[..file.len() / 2].to_owned(), Code::Damaged),
        (file.replace("\"end\":9", "\"end\":999"), Code::Damaged),
        (file.replace("run_started", "begun"), Code::Damaged),
        (
            file.replacen("\"version\":1", "\"version\":2", 1),
            Code::NewerVersion,
        ),
    ] {
        assert_eq!(Replay::read(text.as_bytes()).unwrap_err().code, code);
    }
}

#[test]
fn a_question_set_shows_what_got_better_and_worse() {
    let mut set = QuestionSet::default();
    for question in [
        "When does the ferry leave?",
        "When does the ferry leave?",
        "Weather in Oslo?",
    ] {
        set.add(Question::from_run(&travel(harbour()).ask(question), &[]).unwrap());
    }
    assert_eq!(set.questions[1].target, Target::Tool("get_weather".into()));
    set.add(Question {
        text: "Where is the zeppelin?".into(),
        target: Target::Document("air".into()),
    });
    set.add(Question {
        text: "Book flight A1 for Bo".into(),
        target: Target::Tool("book_flight".into()),
    });
    for library in [
        harbour(),
        library_of([document("air", "The zeppelin is in the hangar.")]),
    ] {
        let world = travel(library);
        set.record(
            set.questions
                .iter()
                .map(|question| question.judge(&world.ask(&question.text)))
                .collect(),
        );
    }
    let set = QuestionSet::read(limpid::base::json::write(&set).as_bytes()).unwrap();
    let rows: Vec<_> = set
        .latest
        .iter()
        .map(|outcome| (outcome.hit, outcome.rank, set.change(outcome)))
        .collect();
    assert_eq!(
        rows,
        [
            (false, None, Change::Worse),
            (true, Some(1), Change::Same),
            (true, Some(1), Change::Better),
            (true, Some(1), Change::Same)
        ]
    );
    assert_eq!(
        Summary::of(&set.latest),
        Summary {
            questions: 4,
            hits: 3,
            hit_rate: 0.75,
            mean_reciprocal_rank: 0.75,
            with_findings: 1
        }
    );
}
