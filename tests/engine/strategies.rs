use crate::world::*;
use limpid::{
    base::{finding::Code, json::write, phrase::Phrase},
    http::{Failure, Retry},
    llm::message::Message,
    trace::{
        Decision, Ending, Progress,
        Purpose::{self, *},
        Run, Setup, Strategy, Support,
    },
};
use serde_json::{Value, json};
use std::sync::Arc;

fn purposes(run: &Run) -> Vec<Purpose> {
    run.steps().iter().map(|step| step.purpose).collect()
}

fn ask(world: &World, strategy: Strategy) -> Run {
    world.run(
        Setup {
            strategy,
            ..world.setup("Ferry or bus?")
        },
        &[],
    )
}

#[test]
fn a_plan_is_run_judged_extended_and_answered_without_tools() {
    let world = World::replying([
        says(json!({"steps": [
            {"goal": "Ferry", "tool": "search_knowledge", "arguments": {"query": "ferry"}},
            {"goal": "Seats", "tool": "book", "arguments": {"seats": 2}},
        ]})),
        says(
            json!({"sufficient": false, "missing": "The bus", "queries": ["ferry", "bus", "ticket", "noon", "museum"]}),
        ),
        says(json!({"sufficient": true})),
        says("Noon [1], or hourly [2]."),
    ]);
    world.verdicts.borrow_mut().push(Decision::Allow);
    let run = ask(&world, Strategy::Plan);
    assert_eq!(
        (purposes(&run), warnings(&run)),
        // The search for the museum is one too many.
        (
            vec![Plan, Judge, Judge, Answer],
            vec![Code::StrategyDegraded]
        )
    );
    let plan = run.plan().unwrap();
    let items: Vec<_> = plan
        .items
        .iter()
        .map(|item| (item.goal.as_str(), item.round))
        .collect();
    assert_eq!(
        items,
        [
            ("Ferry", 1),
            ("Seats", 1),
            ("bus", 2),
            ("ticket", 2),
            ("noon", 2)
        ]
    );
    assert_eq!(plan.judgements, [Some("The bus".into()), None]);
    let mut states: Vec<_> = world
        .stored
        .borrow()
        .iter()
        .filter_map(|run| Some(run.plan()?.items[1].state))
        .collect();
    states.dedup();
    assert_eq!(
        states,
        [
            Progress::Waiting,
            Progress::AwaitingApproval,
            Progress::Waiting,
            Progress::Running,
            Progress::Done
        ]
    );
    assert_eq!(*world.streamed.borrow(), run.answer());
    let last = world.requests.borrow()[3].clone();
    assert!(last.tools.is_empty());
    assert_eq!(write(&last).matches("leaves at noon").count(), 1);
}

#[test]
fn plans_are_read_however_they_are_written() {
    for text in [
        "Sure [1]!\n```json\n{\"steps\": [{\"tool\": \"search_knowledge\", \"arguments\": {\"query\": \"ferry\"}},]}\n```",
        "{'Plan': {'steps': [{'name': 'Search_Knowledge', 'args': 'ferry'}]}}",
        r#"[{"step": 1, "action": "search_knowledge", "query": "ferry"}, {"step": 2, "tool": "none"}]"#,
        r#"{"steps": [{"function": {"name": "search_knowledge", "arguments": "{\"query\": \"ferry\"}"}}]}"#,
        r#"{"tool": "search_knowledge", "goal": "ferry"}"#,
    ] {
        let run = ask(&World::replying([says(text)]), Strategy::Plan);
        let started: Vec<_> = run.steps()[0]
            .calls
            .iter()
            .map(|state| state.started.cloned())
            .collect();
        assert_eq!(started, [Some(json!({"query": "ferry"}))], "{text}");
    }
    assert_eq!(
        ask(&World::replying([searching("ferry")]), Strategy::Plan)
            .passages()
            .len(),
        1
    );
}

#[test]
fn rounds_are_bounded() {
    let more = |query| says(json!({"sufficient": false, "steps": [query]}));
    let run = ask(
        &World::replying(["ferry", "bus", "museum", "noon"].map(more)),
        Strategy::Plan,
    );
    assert_eq!(purposes(&run), [Plan, Judge, Judge, Answer]);
}

#[test]
fn an_unusable_reply_degrades_visibly() {
    let (answer, claims) = (
        || says("Noon [1]."),
        || says(json!({"claims": ["The ferry leaves at noon"]})),
    );
    for (strategy, replies, expected) in [
        (
            Strategy::Plan,
            vec![says("First I will look."), searching("ferry"), answer()],
            vec![Plan, Act, Act],
        ),
        (
            Strategy::Plan,
            vec![
                says(json!([{"tool": "google"}])),
                searching("ferry"),
                answer(),
            ],
            vec![Plan, Act, Act],
        ),
        (
            Strategy::Plan,
            vec![says(json!(["ferry"])), says("Hmm"), answer()],
            vec![Plan, Judge, Answer],
        ),
        (
            Strategy::Check,
            vec![searching("ferry"), answer(), says("Fine.")],
            vec![Draft, Draft, Check],
        ),
        (
            Strategy::Check,
            vec![says("Noon."), claims(), says(""), answer()],
            vec![Draft, Check, Verify, Revise],
        ),
    ] {
        let run = ask(&World::replying(replies), strategy);
        assert_eq!(
            (purposes(&run), warnings(&run), run.answer()),
            (expected, vec![Code::StrategyDegraded], "Noon [1].")
        );
    }
}

#[test]
fn a_draft_is_checked_and_later_turns_see_only_evidence_and_answer() {
    let world = World::replying([
        says("The ferry leaves at nine, the bus hourly, the zeppelin daily."),
        says(
            json!({"claims": [{"claim": "Nine", "query": "ferry"}, {"claim": "Hourly", "query": "bus"}, "zeppelin"]}),
        ),
        says(json!([
            {"claim": "Hourly", "status": "Supported", "citations": "[2] [7]"},
            {"claim": 1, "verdict": "contradicted", "cites": [1]},
            {"claim": "The airship", "verdict": "not found"},
        ])),
        says("Noon [1], hourly [2]."),
    ]);
    let run = ask(&world, Strategy::Check);
    let verdicts: Vec<_> = run
        .verdicts(&[])
        .into_iter()
        .map(|checked| (checked.support, checked.cites))
        .collect();
    assert_eq!(
        verdicts,
        [
            (Support::Contradicted, vec![1]),
            (Support::Supported, vec![2]),
            (Support::NotFound, vec![])
        ]
    );
    assert_eq!(warnings(&run), []);

    world.run(world.setup("Thanks"), &[Arc::new(run)]);
    let later = world.requests.take().pop().unwrap();
    assert_eq!((later.messages.len(), results(&later).len()), (8, 3));
    assert!(!write(&later).contains("# Next") && !write(&later).contains("at nine"));
}

fn schema() -> Option<Value> {
    Some(
        json!({"type": "object", "properties": {"when": {"type": "string"}}, "required": ["when"]}),
    )
}

#[test]
fn a_structured_answer_is_repaired_and_works_with_tools_where_the_field_is_refused() {
    let world = World::replying([
        searching("ferry"),
        says("[true]"),
        says("Here: {\"when\": \"noon [1]\", \"n\": [7]}"),
    ]);
    let finding = Code::ServerError.because(Phrase::verbatim("No"));
    world.replies.borrow_mut().insert(
        0,
        Err(Failure {
            finding,
            retry: Retry::Without("response_format".into()),
        }),
    );
    let run = world.run(
        Setup {
            response_schema: schema(),
            ..world.setup("When?")
        },
        &[],
    );
    assert_eq!(run.output(), Some(json!({"when": "noon [1]", "n": [7]})));
    assert_eq!(
        (purposes(&run), warnings(&run), run.citations(&[]).len()),
        (vec![Act, Act, Act, Repair], vec![], 1)
    );
    let repair = world.requests.take().pop().unwrap();
    assert_eq!(
        (&repair.response_schema, &repair.refused[..]),
        (&schema(), &["response_format".to_owned()][..])
    );
    assert!(matches!(&repair.messages[0], Message::System(text) if text.contains("\"when\"")));
    assert!(
        matches!(repair.messages.last(), Some(Message::User(text)) if text.contains("“answer” must be of type object"))
    );
}

#[test]
fn an_answer_that_never_fits_is_a_typed_failure() {
    let world = World::new();
    let run = world.run(
        Setup {
            response_schema: schema(),
            ..world.setup("When?")
        },
        &[],
    );
    assert_eq!(
        (purposes(&run), run.output()),
        (vec![Act, Repair, Repair], None)
    );
    assert!(
        matches!(run.ending(), Some(Ending::Failed { error }) if error.code == Code::BadOutput)
    );
}
