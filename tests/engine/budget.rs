use crate::{support::*, world::*};
use futures::executor::block_on;
use limpid::{
    agent::{budget::size, request::left_out},
    base::{json::write, phrase::Catalog},
    diagnosis::to_markdown,
    tools::ToolResult,
    trace::Setup,
};
use serde_json::{Value, json};
use std::sync::Arc;

fn long_documents() -> World {
    let text = |word: &str| {
        format!(
            "The {word} is kept here. {}",
            "Plain filler goes on. ".repeat(40)
        )
    };
    World::over(library_of(
        ["anchor", "buoy", "compass", "dinghy"].map(|word| document(word, &text(word))),
    ))
}

/// A setup whose budget leaves `room` for the conversation.
fn with_room(world: &World, question: &str, room: usize) -> Setup {
    let setup = Setup {
        instructions: String::new(),
        ..world.setup(question)
    };
    let tools: usize = setup
        .tools
        .iter()
        .map(|spec| limpid::agent::budget::tokens(&write(spec)))
        .sum();
    Setup {
        token_budget: tools + room,
        ..setup
    }
}

#[test]
fn a_long_conversation_loses_its_oldest_turns_whole() {
    let (mut world, mut history) = (long_documents(), Vec::new());
    for turn in 0..200 {
        world = world.then([searching("anchor"), says("Here [1].")]);
        history.push(Arc::new(world.run(
            with_room(&world, &format!("Question {turn}."), 1500),
            &history,
        )));
    }
    for request in world.requests.borrow().iter() {
        assert_well_formed(request);
        assert!(size(&request.messages) <= 1500);
    }
    let (last, sent) = (
        history.pop().unwrap(),
        write(world.requests.borrow().last().unwrap()),
    );
    let turns = left_out(&history, &last, 1).turns;
    assert!(
        turns < 199
            && sent.contains(&format!("Question {turns}."))
            && !sent.contains(&format!("Question {}.", turns - 1))
    );
}

#[test]
fn a_long_run_loses_old_results_and_a_lost_passage_is_sent_again() {
    let world = long_documents().then(["anchor", "buoy", "compass", "anchor"].map(searching));
    let run = world.run(with_room(&world, "Where?", 700), &[]);
    let last = world.requests.take().pop().unwrap();
    assert_well_formed(&last);
    assert!(size(&last.messages) <= 700);
    assert_eq!(left_out(&[], &run, 4).results, ["call00001", "call00002"]);
    assert!(
        results(&last)[0].contains("left_out")
            && results(&last)[3].contains("The anchor is kept here")
    );
}

#[test]
fn a_result_too_large_by_itself_is_shortened_visibly() {
    for (room, note) in [(700, "left_out_to_save_room"), (220, "[Trimmed")] {
        let world = long_documents().then([searching("filler")]);
        let run = world.run(with_room(&world, "Where?", room), &[]);
        let last = world.requests.take().pop().unwrap();
        assert!(size(&last.messages) <= room && results(&last)[0].contains(note));
        assert_eq!(left_out(&[], &run, 1).shortened, ["call00001"]);
    }
}

#[test]
fn notes_are_kept_once_and_recalled_in_either_language() {
    let world = World::new();
    let call = |name: &str, arguments: Value| match block_on(
        world
            .tools
            .iter()
            .find(|tool| tool.spec().name == name)
            .unwrap()
            .run(arguments),
    )
    .result
    {
        ToolResult::Value(value) => value,
        other => json!(other.findings()[0].code),
    };
    assert_eq!(
        [
            call("recall", json!({})),
            call("remember", json!({"text": " "}))
        ],
        ["no_match", "bad_arguments"]
    );
    for text in [
        "I prefer window seats.",
        "我对花生过敏",
        "家里养了一只猫",
        "我对花生过敏",
    ] {
        call("remember", json!({"text": text}));
    }
    for (query, note) in [
        ("Which seat?", "I prefer window seats."),
        ("我对什么过敏？", "我对花生过敏"),
        ("猫", "家里养了一只猫"),
    ] {
        assert_eq!(
            call("recall", json!({"query": query})),
            json!({"notes": [note], "total": 3})
        );
    }
    assert!(call("recall", json!({"query": "diet"}))["unmatched"].is_string());
}

#[test]
fn a_conversation_exports_as_markdown() {
    let run = World::replying([searching("ferry"), says("At **noon** [1].\n```\nopen")])
        .ask("When is the\n<b>ferry</b>?");
    assert_eq!(
        to_markdown("Boats", &[Arc::new(run)], &Catalog::new()),
        "# Boats\n\n## When is the \\<b\\>ferry\\</b\\>?\n\nAt **noon** [1].\n```\nopen\n```\n\n**Cited sources**\n\n- \\[1\\] ferry\n"
    );
}
