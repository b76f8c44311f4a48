use crate::support::*;
use futures::{
    executor::block_on,
    future::{LocalBoxFuture, pending, poll_fn, ready},
};
use limpid::{
    Tool,
    agent::{Driver, Observer},
    clock::{Clock, LocalTime},
    finding::Code,
    http::{Failure, Retry},
    llm::{Endpoint, Model},
    message::{Call, Delta, Message, ModelRequest, Reply},
    phrase,
    trace::{Ending, Event, Run, Setup, Verdict},
};
use proptest::prelude::*;
use serde_json::Value;
use std::{cell::RefCell, rc::Rc, sync::Arc, task::Poll, time::Duration};

/// A simulated model, clock and user in one, which records what it is asked.
#[derive(Default)]
struct World {
    replies: RefCell<Vec<Result<Reply, Failure>>>,
    requests: RefCell<Vec<ModelRequest>>,
    verdicts: RefCell<Vec<bool>>,
    allowed: RefCell<usize>,
    bookings: Rc<RefCell<usize>>,
    /// The log as it stood after each event.
    stored: RefCell<Vec<Run>>,
}

impl Model for World {
    fn endpoint(&self) -> Option<Endpoint> {
        None
    }

    fn reply<'a>(
        &'a self,
        request: &'a ModelRequest,
        _: &'a dyn Fn(Delta),
    ) -> LocalBoxFuture<'a, Result<Reply, Failure>> {
        self.requests.borrow_mut().push(request.clone());
        Box::pin(ready(self.replies.borrow_mut().pop().unwrap_or(Ok(Reply::saying("Done.")))))
    }
}

impl Clock for World {
    fn now(&self) -> u64 {
        0
    }

    fn sleep(&self, _: Duration) -> LocalBoxFuture<'static, ()> {
        Box::pin(ready(()))
    }

    fn local_time(&self, _: Option<&str>) -> Option<LocalTime> {
        None
    }
}

impl Observer for World {
    /// Yields once, as storage does, which gives Stop its chance.
    fn logged(&self, run: &Run) -> LocalBoxFuture<'_, ()> {
        self.stored.borrow_mut().push(Run::read(limpid::json::write(run).as_bytes()).unwrap());
        Box::pin(after_polls(1))
    }

    fn delta(&self, _: &Delta) {}

    fn approve<'a>(&'a self, _: &'a Call, _: &'a Value) -> LocalBoxFuture<'a, Verdict> {
        let allows = self.verdicts.borrow_mut().pop().unwrap_or(false);
        *self.allowed.borrow_mut() += usize::from(allows);
        Box::pin(ready(if allows { Verdict::Allow } else { Verdict::Refuse { reason: String::new() } }))
    }
}

fn after_polls(mut polls: usize) -> impl Future<Output = ()> {
    poll_fn(move |context| {
        context.waker().wake_by_ref();
        polls = polls.wrapping_sub(1);
        if polls == usize::MAX { Poll::Ready(()) } else { Poll::Pending }
    })
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Nothing {}

impl World {
    fn tools(&self) -> Vec<Tool> {
        let bookings = self.bookings.clone();
        let book =
            Tool::new("book", async move |Nothing {}| Ok::<_, String>(bookings.replace_with(|count| *count + 1)));
        vec![book.requiring_approval(), Tool::new("fail", async |Nothing {}| Err::<(), _>("broken"))]
    }

    fn start(&self, max_steps: usize) -> Run {
        let tools = self.tools().iter().map(|tool| tool.spec().clone()).collect();
        Run::start("run".into(), 0, Setup { question: "Go".into(), tools, max_steps, ..Setup::default() })
    }

    fn drive(&self, run: Run, history: &[Arc<Run>], stop: impl Future) -> Run {
        block_on(Driver { model: self, tools: &self.tools(), clock: self, observer: self, history }.drive(run, stop))
    }
}

fn calling(calls: &[(&str, &str, &str)]) -> Reply {
    let call = |&(id, name, arguments): &(&str, &str, &str)| Call {
        id: id.into(),
        name: name.into(),
        arguments: arguments.into(),
        ..Call::default()
    };
    Reply { calls: calls.iter().map(call).collect(), ..Reply::default() }
}

fn any_reply() -> impl Strategy<Value = Result<Reply, Failure>> {
    let one_of = |options: &'static [&'static str]| prop::sample::select(options);
    let call = (one_of(&["", "a", "call00002"]), one_of(&["book", "fail", "absent"]), one_of(&["", "{}", "[", "7"]));
    let failure = |retry| Err(Failure { finding: Code::ServerError.because(phrase!("The request failed")), retry });
    prop_oneof![
        6 => prop::collection::vec(call, 0..4).prop_map(|calls| Ok(calling(&calls))),
        2 => prop::sample::select(vec![Retry::Soon, Retry::Soon, Retry::No]).prop_map(failure),
    ]
}

/// Every call is followed by its one result, under an id of its own.
fn assert_calls_are_answered(request: &ModelRequest) {
    let (mut open, mut seen) = (Vec::new(), Vec::new());
    for message in &request.messages {
        if let Message::Tool { call_id, .. } = message {
            assert_eq!(open.remove(0), call_id);
            assert!(!call_id.is_empty() && !seen.contains(&call_id));
            seen.push(call_id);
        } else {
            assert!(open.is_empty());
        }
        if let Message::Assistant(reply) = message {
            open = reply.calls.iter().map(|call| &call.id).collect();
        }
    }
    assert!(open.is_empty());
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_run_ends_in_budget_with_a_result_for_each_call_and_nothing_unapproved(
        replies in prop::collection::vec(any_reply(), 0..12),
        verdicts in prop::collection::vec(any::<bool>(), 8),
        max_steps in 0..5_usize,
        stop_after in 0..60_usize,
    ) {
        let world = World { replies: replies.into(), verdicts: verdicts.into(), ..World::default() };
        let run = world.drive(world.start(max_steps), &[], after_polls(stop_after));

        prop_assert!(run.ending().is_some());
        prop_assert!(world.requests.borrow().len() <= 3 * (max_steps + 1));
        prop_assert!(run.steps().iter().filter(|step| step.reply().is_some()).count() <= max_steps + 1);
        let results = run.events.iter().filter(|logged| matches!(logged.event, Event::ToolFinished { .. })).count();
        prop_assert_eq!(run.steps().iter().map(|step| step.calls.len()).sum::<usize>(), results);
        prop_assert!(*world.bookings.borrow() <= *world.allowed.borrow());
        prop_assert_eq!(world.stored.borrow().last().cloned(), Some(run.clone()));

        world.drive(world.start(max_steps), &[Arc::new(run)], pending::<()>());
        world.requests.borrow().iter().for_each(assert_calls_are_answered);
    }
}

#[test]
fn a_run_resumes_from_any_stored_log_and_never_starts_a_tool_twice() {
    let first = World {
        replies: vec![Ok(calling(&[("a", "book", "{}")]))].into(),
        verdicts: vec![true].into(),
        ..World::default()
    };
    first.drive(first.start(3), &[], pending::<()>());
    for stored in first.stored.take().into_iter().skip(2) {
        let had_started = stored.steps()[0].calls[0].started.is_some();
        let resumed = World { verdicts: vec![true].into(), ..World::default() };
        assert_eq!(resumed.drive(stored, &[], pending::<()>()).ending(), Some(&Ending::Answered));
        assert_eq!(*resumed.bookings.borrow(), usize::from(!had_started));
    }
}

#[test]
fn a_signature_goes_back_only_to_the_model_that_wrote_it() {
    let signed = Reply { reasoning_member: Some("reasoning_content".into()), ..Reply::saying("Hello.") };
    let world = World { replies: vec![Ok(signed)].into(), ..World::default() };
    let history = [Arc::new(world.drive(world.start(1), &[], pending::<()>()))];
    for endpoint in [None, Some(Endpoint::default())] {
        let is_same = endpoint.is_none();
        world.drive(Run::start("next".into(), 0, Setup { endpoint, ..Setup::default() }), &history, pending::<()>());
        let body = limpid::llm::chat::body("m", world.requests.borrow().last().unwrap());
        assert_eq!(body.to_string().contains("reasoning_content"), is_same);
    }
}
