//! The log of a run, and what can be read from it.

pub mod citations;
mod event;
mod findings;
mod run;
mod steps;

pub use event::{Ending, Event, Logged, Setup, Verdict};
pub use run::{Cited, Run};
pub use steps::{CallState, Finished, Step};
