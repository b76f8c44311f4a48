//! Reading passages for an answer: what could be quoted, how well each would answer, and whether any does.
//!
//! [`read`] needs the analyzer, and so runs in the search worker. [`Reading`] then decides without it.

mod blocks;
mod choose;
mod excerpt;
mod kinds;
mod line;
mod prose;
mod question;
mod read;
mod signs;
mod typed;
mod units;
mod wants;
mod write;

pub use choose::{Candidate, Judged, Reading};
pub use read::read;
pub(crate) use wants::is_yes_or_no;
pub use write::{as_text, cited};
