//! The strategy that searches first.

use crate::{
    support::{document, library_of},
    world::*,
};
use limpid::{
    base::finding::Code,
    diagnosis::Remedy,
    ingest::{Document, Format},
    llm::message::Message,
    trace::{Ending, Run, Setup, Strategy},
    workspace::run::RunOptions,
};
use std::sync::Arc;

fn ask(world: &World, question: &str, history: &[Arc<Run>]) -> Run {
    world.run(
        Setup {
            strategy: Strategy::Retrieve,
            ..world.setup(question)
        },
        history,
    )
}

fn last_words(world: &World) -> String {
    match world.requests.borrow().last().unwrap().messages.last() {
        Some(Message::User(text)) => text.clone(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn one_short_request_carries_the_passages_and_no_tools() {
    let world = World::replying([says("At noon [1].")]);
    let run = ask(&world, "When does the ferry leave?", &[]);
    assert_eq!(
        (run.answer(), warnings(&run), run.has_attached_citations()),
        ("At noon [1].", vec![], false)
    );
    assert_eq!(run.citations(&[])[0].1.passage.document_id, "ferry");
    assert!(last_words(&world).contains("The ferry leaves at noon."));
    let requests = world.requests.borrow();
    assert!(requests.len() == 1 && requests[0].tools.is_empty() && requests[0].size() < 200);
}

fn over(text: &str, said: &str) -> World {
    let document = Document {
        format: Format::Markdown,
        ..document("guide", text)
    };
    World::over(library_of([document])).then([says(said)])
}

#[test]
fn a_bare_yes_or_no_is_given_a_citation_only_if_the_passage_agrees() {
    let text = "Bicycles travel on the ferry. Dogs can't travel on the ferry. No horses, please.";
    for (subject, is_allowed) in [("bicycles", true), ("dogs", false), ("horses", false)] {
        let question = format!("Can {subject} travel on the ferry?");
        for (said, allows) in [
            (format!("Yes, {subject} can travel on the ferry."), true),
            (format!("No, {subject} cannot travel on the ferry."), false),
        ] {
            let run = ask(&over(text, &said), &question, &[]);
            assert_eq!(run.has_attached_citations(), allows == is_allowed, "{said}");
            assert_eq!(warnings(&run).is_empty(), allows == is_allowed, "{said}");
        }
    }
}

#[test]
fn a_number_with_escapes_is_the_number_that_a_reader_sees() {
    let text = r"The gateway speaks TLS 1\.2 and holds 10\,000 keys at \-5 degrees\.";
    for (said, is_flagged) in [
        ("It speaks TLS 1.2 and holds 10,000 keys [1].", false),
        ("It speaks TLS 1.3 [1].", true),
    ] {
        let run = ask(&over(text, said), "Which TLS does the gateway speak?", &[]);
        let is_found = warnings(&run).contains(&Code::UnsupportedClaim);
        assert_eq!(is_found, is_flagged, "{said}");
    }
}

#[test]
fn only_sentences_that_a_passage_supports_are_given_its_number() {
    for (said, written) in [
        (
            "A ticket costs 12 euros. Dogs ride free.",
            "A ticket costs 12 euros [1]. Dogs ride free.",
        ),
        ("A ticket costs 15 euros.", "A ticket costs 15 euros."),
        (
            "```\nticket costs 12 euros\n```",
            "```\nticket costs 12 euros\n```",
        ),
    ] {
        let run = ask(
            &World::replying([says(said)]),
            "How much is a ferry ticket?",
            &[],
        );
        assert_eq!(
            (run.answer(), run.has_attached_citations()),
            (written, said != written)
        );
        assert_eq!(warnings(&run).is_empty(), said != written, "{said}");
    }
}

#[test]
fn no_guess_is_invited_or_passed_in_silence() {
    let world = World::new();
    let run = ask(&world, "Who painted Guernica?", &[]);
    assert!(world.requests.borrow().is_empty() && run.answer().contains("found nothing"));
    assert_eq!(
        (run.ending(), warnings(&run)),
        (Some(&Ending::Answered), vec![Code::NoMatch])
    );

    for said in ["It carries 400 cars.", "It carries 400 cars [1]."] {
        let world = World::replying([says(said)]);
        let run = ask(&world, "How many cars does the ferry carry?", &[]);
        assert!(!warnings(&run).is_empty(), "{said}");
    }
}

#[test]
fn a_follow_up_is_searched_with_its_subject_and_a_greeting_is_not_searched() {
    let world = World::replying([
        says("At noon [1]."),
        says("12 euros."),
        says("You are welcome."),
    ]);
    let history = [Arc::new(ask(&world, "When does the ferry leave?", &[]))];
    let run = ask(&world, "How much does it cost?", &history);
    assert!(run.steps()[0].calls[0].call.arguments.contains("ferry"));
    assert_eq!(run.citations(&history)[0].1.passage.document_id, "ferry");

    let run = ask(&world, "Thank you!", &history);
    assert!(run.steps().iter().all(|step| step.calls.is_empty()) && warnings(&run).is_empty());
}

#[test]
fn an_answer_made_without_searching_is_one_click_from_searching_first() {
    let run = World::replying([says("At dawn.")]).ask("When does the ferry leave?");
    let remedy = run.diagnosis(&[]).remove(0).remedy.unwrap();
    assert_eq!(remedy, Remedy::SearchFirst);
    assert_eq!(
        RunOptions::mended(&run, &remedy).strategy,
        Strategy::Retrieve
    );
}

#[test]
fn the_simulated_model_quotes_in_this_way_too() {
    let world = World {
        is_simulated: true,
        ..World::new()
    };
    let run = ask(&world, "When does the ferry leave?", &[]);
    assert!(
        run.answer().contains("The ferry leaves at noon.") && warnings(&run).is_empty(),
        "{}",
        run.answer()
    );
}
