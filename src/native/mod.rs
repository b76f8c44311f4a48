//! The engine's transport and clock outside a browser.

mod clock;
mod http;

pub use clock::SystemClock;
pub use http::agent;

use crate::http::Net;
use futures::channel::oneshot;
use std::{rc::Rc, thread};

pub fn net() -> Net {
    Net {
        transport: Rc::new(http::Http(agent())),
        clock: Rc::new(SystemClock),
    }
}

/// Blocking work on a thread of its own, so that a deadline can pass meanwhile.
fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> oneshot::Receiver<T> {
    let (sender, receiver) = oneshot::channel();
    thread::spawn(move || sender.send(work()));
    receiver
}
