//! A simulated model, clock, store and user in one, around a real library and the real tools.

use crate::support::*;
use futures::{
    executor::block_on,
    future::{LocalBoxFuture, pending, poll_fn, ready},
};
use limpid::{
    Tool,
    agent::{DEFAULT_INSTRUCTIONS, Driver, Observer},
    base::{
        clock::{Clock, LocalTime},
        finding::{Code, Result},
        phrase::Phrase,
    },
    http::Failure,
    library::Library,
    llm::{
        Endpoint, Model, ModelChoice,
        message::{Call, Delta, Message, ModelRequest, Reply},
    },
    simulated,
    tools::{
        builtin,
        notes::{self, MemoryNotes},
    },
    trace::{Decision, Run, Setup},
    workspace::search::Pipeline,
};
use serde_json::{Value, json};
use std::{cell::RefCell, rc::Rc, sync::Arc, task::Poll, time::Duration};

#[derive(Default)]
pub struct World {
    pub tools: Vec<Tool>,
    /// In order. When they run out the model says "Done.", unless it is the built-in one.
    pub replies: RefCell<Vec<Result<Reply, Failure>>>,
    pub is_simulated: bool,
    pub requests: RefCell<Vec<ModelRequest>>,
    pub streamed: RefCell<String>,
    pub verdicts: RefCell<Vec<Decision>>,
    /// The seats of each booking that the user allowed, and of each that was made.
    pub allowed: RefCell<Vec<Option<u64>>>,
    pub bookings: Rc<RefCell<Vec<Option<u64>>>>,
    /// The log as it stood after each event.
    pub stored: RefCell<Vec<Run>>,
    /// How many events can be stored.
    pub room: Option<usize>,
    /// What the driver said would come next, and after how many of those the user holds it.
    pub announced: RefCell<Vec<String>>,
    pub holds_at: Option<usize>,
}

impl Model for World {
    fn reply<'a>(
        &'a self,
        request: &'a ModelRequest,
        on_delta: &'a dyn Fn(Delta),
    ) -> LocalBoxFuture<'a, Result<Reply, Failure>> {
        self.requests.borrow_mut().push(request.clone());
        let mut replies = self.replies.borrow_mut();
        let reply = match replies.is_empty() {
            false => replies.remove(0),
            true if self.is_simulated => Ok(simulated::reply(request)),
            true => Ok(Reply::saying("Done.")),
        };
        reply
            .iter()
            .for_each(|reply| on_delta(Delta::Text(reply.text.clone())));
        Box::pin(ready(reply))
    }
}

pub struct StillClock;

impl Clock for StillClock {
    fn now(&self) -> u64 {
        0
    }

    /// Long enough for anything that is ready to win a race with it.
    fn sleep(&self, _: Duration) -> LocalBoxFuture<'static, ()> {
        Box::pin(after_polls(2))
    }

    fn local_time(&self, zone: Option<&str>) -> Option<LocalTime> {
        let time_zone = zone.unwrap_or("UTC").into();
        Some(LocalTime {
            time_zone,
            time: "2027-01-04T09:30:00+00:00".into(),
            weekday: "Monday".into(),
        })
    }
}

impl Observer for World {
    /// Yields once, as storage does, which gives Stop its chance.
    fn logged(&self, run: &Run) -> LocalBoxFuture<'_, Result<()>> {
        if self.room.is_some_and(|room| run.events.len() > room) {
            return Box::pin(ready(Err(
                Code::StorageFull.because(Phrase::verbatim("Full"))
            )));
        }
        let copy = if self.is_simulated {
            run.clone()
        } else {
            Run::read(limpid::base::json::write(run).as_bytes()).unwrap()
        };
        self.stored.borrow_mut().push(copy);
        Box::pin(async {
            after_polls(1).await;
            Ok(())
        })
    }

    fn before(&self, next: Phrase) -> LocalBoxFuture<'_, ()> {
        self.announced.borrow_mut().push(next.to_string());
        if self.holds_at == Some(self.announced.borrow().len()) {
            Box::pin(pending())
        } else {
            Box::pin(ready(()))
        }
    }

    fn delta(&self, delta: &Delta) {
        if let Delta::Text(text) = delta {
            self.streamed.borrow_mut().push_str(text);
        }
    }

    fn approve<'a>(&'a self, _: &'a Call, arguments: &'a Value) -> LocalBoxFuture<'a, Decision> {
        let verdict = self
            .verdicts
            .borrow_mut()
            .pop()
            .unwrap_or(Decision::Refuse {
                reason: "Too dear".into(),
            });
        match &verdict {
            Decision::Allow => self.allowed.borrow_mut().push(arguments["seats"].as_u64()),
            Decision::Edit { arguments } => self
                .allowed
                .borrow_mut()
                .extend(arguments["seats"].as_u64().map(Some)),
            Decision::Refuse { .. } => {}
        }
        Box::pin(ready(verdict))
    }
}

pub fn after_polls(mut polls: usize) -> impl Future<Output = ()> {
    poll_fn(move |context| {
        context.waker().wake_by_ref();
        polls = polls.wrapping_sub(1);
        if polls == usize::MAX {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
}

/// Books seats on a boat.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Book {
    /// How many seats.
    seats: Option<u64>,
}

/// Always breaks.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Fail {}

pub fn harbour() -> Library {
    library_of_records(json!([
        {"id": "ferry", "text": "The ferry leaves at noon. A ticket costs 12 euros.", "captain": "Ingrid Holm"},
        {"id": "bus", "text": "The bus runs every hour from the market square.", "depot": "Nordkai"},
        {"id": "museum", "text": "The museum is closed on Mondays."},
    ]))
}

impl World {
    /// The built-in tools, the notes, `book` and `fail`.
    pub fn over(library: Library) -> Self {
        let bookings = Rc::<RefCell<Vec<_>>>::default();
        let made = bookings.clone();
        let book = Tool::new("book", async move |Book { seats }| {
            made.borrow_mut().push(seats);
            Ok::<_, String>("booked")
        });
        let mut tools = builtin::all(&(Rc::new(Pipeline(library)) as _), Rc::new(StillClock));
        tools.extend(notes::tools(&(Rc::new(MemoryNotes::default()) as _)));
        tools.extend([
            book.requiring_approval(),
            Tool::new("fail", async |Fail {}| Err::<(), _>("broken")),
        ]);
        Self {
            tools,
            bookings,
            ..Self::default()
        }
    }

    pub fn new() -> Self {
        Self::over(harbour())
    }

    pub fn replying(replies: impl IntoIterator<Item = Reply>) -> Self {
        Self::new().then(replies)
    }

    pub fn then(self, replies: impl IntoIterator<Item = Reply>) -> Self {
        self.replies
            .borrow_mut()
            .extend(replies.into_iter().map(Ok));
        self
    }

    pub fn setup(&self, question: &str) -> Setup {
        let tools = self.tools.iter().map(|tool| tool.spec().clone()).collect();
        let setup = Setup {
            question: question.into(),
            instructions: DEFAULT_INSTRUCTIONS.into(),
            tools,
            max_steps: 6,
            ..Setup::default()
        };
        match self.is_simulated {
            true => setup,
            false => setup.with_model(&ModelChoice::Server(Endpoint::default())),
        }
    }

    pub fn drive(&self, run: Run, history: &[Arc<Run>], stop: impl Future) -> Result<Run> {
        block_on(
            Driver {
                model: self,
                tools: &self.tools,
                clock: &StillClock,
                observer: self,
                history,
            }
            .drive(run, stop),
        )
    }

    pub fn run(&self, setup: Setup, history: &[Arc<Run>]) -> Run {
        self.drive(start(setup), history, pending::<()>()).unwrap()
    }

    pub fn ask(&self, question: &str) -> Run {
        self.run(self.setup(question), &[])
    }
}

pub fn start(setup: Setup) -> Run {
    Run::start("run".into(), 0, setup)
}

pub fn calling(calls: &[(&str, &str, &str)]) -> Reply {
    let call = |&(id, name, arguments): &(&str, &str, &str)| Call {
        id: id.into(),
        name: name.into(),
        arguments: arguments.into(),
        ..Call::default()
    };
    Reply {
        calls: calls.iter().map(call).collect(),
        ..Reply::default()
    }
}

pub fn searching(query: &str) -> Reply {
    calling(&[("", "search_knowledge", &json!({"query": query}).to_string())])
}

pub fn says(text: impl ToString) -> Reply {
    Reply::saying(text.to_string())
}

pub fn results(request: &ModelRequest) -> Vec<String> {
    let content = |message: &Message| {
        if let Message::Tool { content, .. } = message {
            Some(content.clone())
        } else {
            None
        }
    };
    request.messages.iter().filter_map(content).collect()
}

pub fn warnings(run: &Run) -> Vec<Code> {
    run.findings(&[])
        .iter()
        .map(|finding| finding.code)
        .collect()
}

/// Every call is followed by its one result, under an id of its own, and nobody speaks twice in a row.
pub fn assert_well_formed(request: &ModelRequest) {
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
    for pair in request.messages.windows(2) {
        assert!(!matches!(
            pair,
            [Message::User(_), Message::User(_)] | [Message::Assistant(_), Message::Assistant(_)]
        ));
    }
}
