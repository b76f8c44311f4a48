//! What a run's log holds when things go wrong, and what storing it costs.

use crate::{support::in_project, world::*};
use futures::{executor::block_on, future::pending};
use limpid::{
    Tool,
    base::{finding::Code, store::MemoryStore},
    tools::{ToolResult, ToolSpec, ToolStatus},
    trace::{Decision, Ending, Run, Setup, Strategy, Support},
    workspace::{
        Records, Workspace,
        journal::{Journal, join},
    },
};
use serde_json::json;
use std::rc::Rc;

fn records() -> (Rc<MemoryStore>, Records) {
    let store = Rc::<MemoryStore>::default();
    let records = Records(store.clone());
    block_on(records.save_workspace(&Workspace::new("w".into(), String::new()))).unwrap();
    (store, records)
}

fn stored(records: &Records) -> Vec<Run> {
    join(&block_on(records.pieces("w", "c")).unwrap()).unwrap()
}

fn spec(name: &str) -> ToolSpec {
    ToolSpec {
        name: name.into(),
        ..crate::workspace::reply(name).spec()
    }
}

fn checking(world: &World) -> Setup {
    Setup {
        strategy: Strategy::Check,
        ..world.setup("When does the ferry leave?")
    }
}

#[test]
fn a_log_is_only_appended_to_and_reads_back_as_it_stood_after_every_event() {
    let world = World::replying([searching("ferry"), says("Noon [1].")]);
    world.ask("When does the ferry leave?");
    let (store, records) = records();
    let mut journal = Journal::new(&records, "w", "c", Some("Ferry".into()));
    for run in world.stored.take() {
        let before = store.entries.borrow().clone();
        block_on(journal.append(&run, "", 0)).unwrap().unwrap();
        for (key, value) in before.iter().filter(|(key, _)| key.contains("/runs/")) {
            assert_eq!(store.entries.borrow().get(key), Some(value));
        }
        assert_eq!(stored(&records), std::slice::from_ref(&run));
        assert_eq!(
            Run::read(&block_on(records.runs("w", "c")).unwrap()[0]).unwrap(),
            run
        );
    }
}

#[test]
fn one_tab_goes_on_with_a_run_under_the_title_that_is_stored_until_it_is_deleted() {
    let run = World::new().ask("Hello");
    let (_, records) = records();
    let mut first = Journal::new(&records, "w", "c", Some("Hello".into()));
    block_on(first.append(&run.after(1), "", 0))
        .unwrap()
        .unwrap();
    let mut second = Journal::new(&records, "w", "c", None);
    assert_eq!(block_on(second.take_up("run")).unwrap(), Some(run.after(1)));
    block_on(records.rename_conversation("w", "c", "Mine")).unwrap();

    assert_eq!(
        block_on(second.append(&run.after(2), "", 0))
            .unwrap()
            .unwrap()
            .title,
        "Mine"
    );
    assert_eq!(block_on(first.append(&run.after(2), "", 0)).unwrap(), None);
    block_on(records.delete_conversation("w", "c")).unwrap();
    assert_eq!(block_on(second.append(&run, "", 0)).unwrap(), None);
    assert_eq!(block_on(records.conversations("w")).unwrap(), []);
}

#[test]
fn text_that_was_being_written_is_there_after_a_crash_and_not_after_the_reply() {
    let run = World::new().ask("Hello");
    let (_, records) = records();
    let mut journal = Journal::new(&records, "w", "c", Some(String::new()));
    block_on(journal.append(&run.after(2), "", 0)).unwrap();
    for text in ["渡轮", "渡轮中午开", "The ferry"] {
        block_on(journal.append(&run.after(2), text, 0)).unwrap();
        assert_eq!(stored(&records)[0].shown_text(), text);
    }
    block_on(journal.append(&run, "", 0)).unwrap();
    assert_eq!(stored(&records), [run]);
}

#[test]
fn the_logs_of_version_2_are_read_whole() {
    let sample = std::fs::read_to_string(in_project("tests/logs/v2.json")).unwrap();
    let pieces: Vec<serde_json::Value> = serde_json::from_str(&sample).unwrap();
    let pieces: Vec<_> = pieces
        .iter()
        .map(|piece| piece.to_string().into_bytes().into())
        .collect();
    let runs = join(&pieces).unwrap();
    let read: Vec<_> = runs
        .iter()
        .map(|run| (run.ending().is_some(), run.shown_text()))
        .collect();
    assert_eq!(
        read,
        [
            (true, "At noon [1]."),
            (true, "The stream br"),
            (false, "Cut off by a rel")
        ]
    );
    assert_eq!(runs[0].citations(&[])[0].1.passage.document_id, "ferry");
}

#[test]
fn a_result_is_logged_when_it_arrives_though_an_earlier_call_never_ends() {
    let mut world = World::replying([calling(&[
        ("a", "slow", "{}"),
        ("b", "book", r#"{"seats": 2}"#),
    ])]);
    world.tools.push(
        Tool::untyped(spec("slow"), async |_| {
            pending::<limpid::base::finding::Result<ToolResult>>().await
        })
        .unwrap(),
    );
    world.verdicts.borrow_mut().push(Decision::Allow);
    let run = world
        .drive(start(world.setup("Book it")), &[], after_polls(100))
        .unwrap();
    let statuses: Vec<_> = run
        .results()
        .iter()
        .map(|finished| finished.result.status())
        .collect();
    assert_eq!(statuses, [ToolStatus::Error, ToolStatus::Ok]);
}

#[test]
fn a_finished_draft_outlasts_stop_and_a_failure() {
    let world = World {
        holds_at: Some(2),
        ..World::replying([says("At noon.")])
    };
    let stopped = world
        .drive(start(checking(&world)), &[], after_polls(100))
        .unwrap();
    assert_eq!(
        stopped.ending(),
        Some(&Ending::Cancelled {
            partial: "At noon.".into()
        })
    );

    let world = World::replying([says("At noon.")]);
    let refusal = Code::AuthFailed.because(limpid::base::phrase::Phrase::verbatim("No"));
    world.replies.borrow_mut().push(Err(refusal.into()));
    assert_eq!(world.run(checking(&world), &[]).shown_text(), "At noon.");
}

#[test]
fn a_verdict_needs_a_real_passage_and_claims_past_the_limit_are_named() {
    let claims: Vec<_> = (0..10)
        .map(|number| json!({"claim": "It leaves at noon", "query": format!("ferry {number}")}))
        .collect();
    let verdicts: Vec<_> = (1..=8)
        .map(|number| json!({"id": number, "verdict": "supported", "cites": [99]}))
        .collect();
    let world = World::replying([
        says("At noon."),
        says(json!(claims)),
        says(json!(verdicts)),
        says("At noon [1]."),
    ]);
    let run = world.run(checking(&world), &[]);
    assert!(
        run.verdicts(&[])
            .iter()
            .all(|verdict| verdict.support == Support::Overruled)
    );
    let findings = run.findings(&[]);
    assert!(
        findings.iter().any(|finding| finding
            .message
            .to_string()
            .contains("2 claims went unchecked")),
        "{findings:?}"
    );
}
