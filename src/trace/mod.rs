//! The log of a run, and what can be read from it.

pub mod citations;
mod diagnosis;
mod event;
mod findings;
mod markdown;
mod path;
mod progress;
mod replay;
mod run;
mod steps;
mod tool_use;

pub use diagnosis::{Diagnosis, Layer, Remedy};
pub use event::{Checked, Ending, Event, Logged, Purpose, Reading, Setup, Strategy, Support, Task, Verdict};
pub use markdown::to_markdown;
pub use path::{Link, LinkState};
pub use progress::{Plan, PlanItem, Progress};
pub use replay::Replay;
pub use run::{Cited, Run};
pub use steps::{CallState, Finished, Step};
