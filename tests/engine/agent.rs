use crate::{support::*, world::*};
use futures::{executor::block_on, future::pending};
use limpid::{
    Tool,
    base::finding::Code,
    http::{Failure, Retry},
    llm::{Endpoint, message::Reply},
    phrase,
    tools::{Performed, ToolResult, ToolSpec},
    trace::{self, Decision, Ending, Event, Run, Setup},
};
use proptest::prelude::*;
use serde_json::json;
use std::sync::Arc;

const TEXTS: [&str; 11] = [
    "",
    "Prose [1].",
    r#"{"n": 1}"#,
    r#"{"n": "one"}"#,
    r#"{"steps": []}"#,
    r#"{"steps": [{"tool": "book", "arguments": {}}, {"tool": "book", "seats": 2}, {"tool": "absent"}, "ferry"]}"#,
    r#"{"sufficient": false, "steps": [{"tool": "book", "arguments": {"seats": 3}}, {"tool": "fail"}]}"#,
    r#"{"sufficient": true}"#,
    r#"{"claims": [{"claim": "a", "tool": "book", "arguments": {}}, {"claim": "b", "query": "ferry"}]}"#,
    r#"{"verdicts": [{"claim": 1, "verdict": "supported"}, {"claim": 0, "verdict": "?"}, {"claim": 99}]}"#,
    r#"{"steps": [{"tool": "#,
];

fn any_reply() -> impl Strategy<Value = Result<Reply, Failure>> {
    let one_of = |options: &'static [&'static str]| prop::sample::select(options);
    let call = (
        one_of(&["", "a", "call00002"]),
        one_of(&["book", "fail", "absent"]),
        one_of(&["", "{}", "[", "7"]),
    );
    let failure = |retry| {
        Err(Failure {
            finding: Code::ServerError.because(phrase!("The request failed")),
            retry,
        })
    };
    let retries = vec![
        Retry::Soon,
        Retry::Soon,
        Retry::Without("response_format".into()),
        Retry::No,
    ];
    prop_oneof![
        3 => prop::collection::vec(call, 0..4).prop_map(|calls| Ok(calling(&calls))),
        8 => one_of(&TEXTS).prop_map(|text| Ok(Reply::saying(text))),
        1 => prop::sample::select(retries).prop_map(failure),
    ]
}

fn any_verdict() -> impl Strategy<Value = Decision> {
    let edit = |arguments| Decision::Edit { arguments };
    let refuse = Decision::Refuse {
        reason: String::new(),
    };
    prop::sample::select(vec![
        Decision::Allow,
        refuse,
        edit(json!({"seats": 9})),
        edit(json!({"seats": "x"})),
    ])
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_run_ends_in_budget_with_a_result_for_each_call_and_nothing_unapproved(
        replies in prop::collection::vec(any_reply(), 0..14),
        verdicts in prop::collection::vec(any_verdict(), 8),
        (strategy, more_steps) in prop::sample::select(vec![
            (trace::Strategy::React, 1), (trace::Strategy::Plan, 2), (trace::Strategy::Check, 4),
        ]),
        has_schema: bool,
        token_budget in prop::sample::select(vec![0, 1, 600]),
        max_steps in 0..5_usize,
        stop_after in 0..120_usize,
    ) {
        let world = World { replies: replies.into(), verdicts: verdicts.into(), ..World::new() };
        let schema = json!({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]});
        let setup = Setup { strategy, token_budget, max_steps, response_schema: has_schema.then_some(schema), ..world.setup("Go") };
        let run = world.drive(start(setup.clone()), &[], after_polls(stop_after)).unwrap();

        prop_assert!(run.ending().is_some());
        let most_replies = max_steps + more_steps + if has_schema { 2 } else { 0 };
        prop_assert!(world.requests.borrow().len() <= 3 * most_replies);
        prop_assert!(run.steps().iter().filter(|step| step.reply().is_some()).count() <= most_replies);
        let calls: Vec<_> = run.steps().into_iter().flat_map(|step| step.calls).collect();
        let results = run.events.iter().filter(|logged| matches!(logged.event, Event::ToolFinished { .. })).count();
        prop_assert!(calls.len() == results && calls.iter().all(|state| state.finished.is_some()));
        let mut allowed = world.allowed.take().into_iter();
        prop_assert!(world.bookings.borrow().iter().all(|booked| allowed.any(|seats| seats == *booked)));
        prop_assert_eq!(run.output().is_some(), has_schema && run.ending() == Some(&Ending::Answered));
        prop_assert_eq!(world.stored.borrow().last().cloned(), Some(run.clone()));

        world.run(setup, &[Arc::new(run)]);
        world.requests.borrow().iter().for_each(assert_well_formed);
    }
}

fn booking(verdict: Decision) -> World {
    World {
        verdicts: vec![verdict].into(),
        ..World::replying([calling(&[("a", "book", r#"{"seats": 1}"#)])])
    }
}

#[test]
fn a_run_resumes_from_any_stored_log_and_never_starts_a_tool_twice() {
    let first = booking(Decision::Allow);
    first.ask("Go");
    assert_eq!(
        first
            .stored
            .borrow()
            .iter()
            .filter(|run| run.is_awaiting_approval())
            .count(),
        1
    );
    for stored in first.stored.take().into_iter().skip(2) {
        let had_started = stored.steps()[0].calls[0].started.is_some();
        let resumed = World {
            verdicts: vec![Decision::Allow].into(),
            ..World::new()
        };
        assert_eq!(
            resumed
                .drive(stored, &[], pending::<()>())
                .unwrap()
                .ending(),
            Some(&Ending::Answered)
        );
        assert_eq!(resumed.bookings.borrow().len(), usize::from(!had_started));
    }
}

#[test]
fn nothing_happens_after_an_event_that_could_not_be_stored() {
    // The sixth event is the start of the tool.
    for room in 0..9 {
        let world = World {
            room: Some(room),
            ..booking(Decision::Allow)
        };
        let halted = world
            .drive(start(world.setup("Go")), &[], pending::<()>())
            .unwrap_err();
        assert_eq!(
            (halted.code, world.bookings.borrow().len()),
            (Code::StorageFull, usize::from(room >= 6))
        );
    }
}

#[test]
fn edited_arguments_are_checked_again_and_the_model_is_told() {
    for (seats, booked, told) in [
        (json!(4), vec![Some(4)], "booked"),
        (json!("four"), vec![], "bad_arguments"),
    ] {
        let world = booking(Decision::Edit {
            arguments: json!({"seats": seats}),
        });
        world.ask("Go");
        let result = &results(&world.requests.borrow()[1])[0];
        assert_eq!(*world.bookings.borrow(), booked);
        assert!(
            result.contains(&format!(r#""edited_arguments":{{"seats":{seats}}}"#))
                && result.contains(told),
            "{result}"
        );
    }
}

#[test]
fn raw_messages_and_deep_values_are_logged_within_bounds() {
    let deep = (0..127).fold(json!(1), |inner, _| json!([inner]));
    let raw: Vec<_> = [json!("x".repeat(99_000)), deep.clone()]
        .into_iter()
        .chain((0..99).map(|n| json!(n)))
        .collect();
    let spec = ToolSpec {
        name: "server".into(),
        description: String::new(),
        parameters: json!({}),
        approval: Default::default(),
    };
    let performed = Performed {
        result: ToolResult::Value(deep),
        raw,
    };
    let tool = Tool::exchanging(spec, async move |_| performed.clone()).unwrap();
    assert_eq!(block_on(tool.run(json!({}))).raw.len(), 101);
    let run = World {
        tools: vec![tool],
        ..World::replying([calling(&[("a", "server", "")])])
    }
    .ask("Go");
    let raw = run.results()[0].raw;
    assert_eq!(
        (raw.len(), &raw[10], &raw[19]),
        (20, &json!({"left_out": 82}), &json!(98))
    );
    assert!(raw[0].to_string().len() < 17_000);
}

#[test]
fn a_signature_goes_back_only_to_the_model_that_wrote_it() {
    let signed = Reply {
        reasoning_member: Some("reasoning_content".into()),
        ..Reply::saying("Hello.")
    };
    let world = World::replying([signed]);
    let history = [Arc::new(world.ask("Go"))];
    for endpoint in [None, Some(Endpoint::default())] {
        let is_same = endpoint == history[0].setup().endpoint;
        let next = Run::start(
            "next".into(),
            0,
            Setup {
                endpoint,
                ..Setup::default()
            },
        );
        world.drive(next, &history, pending::<()>()).unwrap();
        let body = limpid::llm::chat::body("m", world.requests.borrow().last().unwrap());
        assert_eq!(body.to_string().contains("reasoning_content"), is_same);
    }
}
