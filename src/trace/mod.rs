//! The log of a run: its events, the steps that they fold into, and its export.

mod claims;
mod event;
mod progress;
mod replay;
mod run;
mod steps;

#[doc(hidden)]
pub use crate::compat::trace::*;
pub use event::{
    Checked, Decision, Ending, Event, Logged, ParsedReply, Purpose, Setup, Strategy, Support, Task,
    Written,
};
pub use progress::{Plan, PlanItem, Progress};
pub use replay::Replay;
pub use run::{Cited, Run};
pub use steps::{CallState, Finished, Step};
