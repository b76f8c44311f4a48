//! The agent loop. [`policy`] reads a run's log and names the next effect; [`Driver`] performs it and logs the result.

mod driver;
pub mod policy;
mod report;
pub mod request;

pub use driver::{Driver, Observer};

pub const DEFAULT_INSTRUCTIONS: &str = include_str!("prompts/instructions.md");
pub const DEFAULT_MAX_STEPS: usize = 6;
