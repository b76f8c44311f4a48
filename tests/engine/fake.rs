//! A simulated network and clock. Time passes only when everything is waiting, so a time-out takes none.

use futures::{
    FutureExt, StreamExt,
    future::{LocalBoxFuture, poll_fn, ready},
    stream,
};
use limpid::{
    Tool,
    base::{
        clock::{Clock, LocalTime},
        finding::Code,
    },
    http::{Net, NetworkError, Request, Response, Transport},
    tools::{Performed, ToolResult, check_call},
};
use serde_json::Value;
use std::{
    cell::{Cell, RefCell},
    pin::pin,
    rc::Rc,
    task::Poll,
    time::Duration,
};

thread_local! {
    static NOW: Cell<u64> = const { Cell::new(0) };
}

/// Runs a future, moving the clock on whenever it waits.
pub fn run<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    for _ in 0..100_000 {
        if let Some(output) = work.as_mut().now_or_never() {
            return output;
        }
        NOW.set(NOW.get() + 100);
    }
    panic!("it hangs");
}

type Answer = Box<dyn Fn(&Request, Value) -> Option<Response>>;

pub struct Fake {
    answer: Answer,
    pub requests: RefCell<Vec<Request>>,
}

impl Fake {
    /// `answer` is given each request and its JSON. `None` is a failed fetch.
    pub fn new(answer: impl Fn(&Request, Value) -> Option<Response> + 'static) -> Rc<Self> {
        Rc::new(Self {
            answer: Box::new(answer),
            requests: RefCell::default(),
        })
    }

    pub fn always(status: u16, body: Value) -> Rc<Self> {
        Self::new(move |_, _| reply(status, body.clone()))
    }

    pub fn net(self: &Rc<Self>) -> Net {
        Net {
            transport: self.clone(),
            clock: self.clone(),
        }
    }

    pub fn last(&self) -> Request {
        self.requests.borrow().last().unwrap().clone()
    }

    pub fn bodies(&self) -> Vec<Value> {
        self.requests.borrow().iter().map(body_of).collect()
    }
}

impl Transport for Fake {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, NetworkError>> {
        request.check().expect("fetch would refuse this request");
        self.requests.borrow_mut().push(request.clone());
        Box::pin(ready(
            (self.answer)(&request, body_of(&request)).ok_or(NetworkError),
        ))
    }
}

impl Clock for Fake {
    fn now(&self) -> u64 {
        NOW.get()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        let end = NOW.get() + duration.as_millis() as u64;
        Box::pin(poll_fn(move |_| {
            if NOW.get() >= end {
                Poll::Ready(())
            } else {
                Poll::Pending
            }
        }))
    }

    fn local_time(&self, _: Option<&str>) -> Option<LocalTime> {
        None
    }
}

pub fn body_of(request: &Request) -> Value {
    serde_json::from_str(request.body.as_deref().unwrap_or_default()).unwrap_or_default()
}

pub fn header<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request
        .headers
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name))
        .map(|(_, value)| value.as_str())
}

pub fn reply(status: u16, body: Value) -> Option<Response> {
    Some(Response::whole(
        status,
        "application/json",
        body.to_string(),
    ))
}

pub fn event_text(events: &[Value]) -> String {
    events
        .iter()
        .map(|event| format!("event: message\ndata: {event}\n\n"))
        .collect()
}

pub fn events(events: &[Value]) -> Option<Response> {
    Some(Response::whole(
        200,
        "text/event-stream",
        event_text(events),
    ))
}

/// A stream that never ends.
pub fn hanging(first: &[Value]) -> Option<Response> {
    events(first).map(|response| Response {
        body: Box::pin(response.body.chain(stream::pending())),
        ..response
    })
}

/// Calls a tool as a run would, with its arguments checked first.
pub fn call(tool: &Tool, arguments: Value) -> Performed {
    match check_call(
        std::slice::from_ref(tool.spec()),
        &tool.spec().name,
        &arguments.to_string(),
    ) {
        Ok(arguments) => run(tool.run(arguments)),
        Err(findings) => Performed {
            result: ToolResult::Error(findings),
            raw: Vec::new(),
        },
    }
}

pub fn codes(result: &ToolResult) -> Vec<Code> {
    result
        .findings()
        .iter()
        .map(|finding| finding.code)
        .collect()
}
