//! The log of a run, and what can be read from it.

pub mod citations;
mod event;
mod findings;
mod markdown;
mod progress;
mod run;
mod steps;

pub use event::{Checked, Ending, Event, Logged, Purpose, Reading, Setup, Strategy, Support, Task, Verdict};
pub use markdown::to_markdown;
pub use progress::{Plan, PlanItem, Progress};
pub use run::{Cited, Run};
pub use steps::{CallState, Finished, Step};
