//! The sizes past which Limpid refuses quickly. `docs/formats.md` lists them for users.

use crate::base::finding::{Code, Finding, Result};

pub const MEGABYTE: usize = 1_000_000;
pub const FILE_BYTES: usize = 200 * MEGABYTE;
/// A pack is held in memory while it is stored, and wasm has 4 GB.
pub const PACK_BYTES: usize = 2000 * MEGABYTE;
pub const ARCHIVE_BYTES: usize = 500 * MEGABYTE;
pub const FILE_CELLS: usize = 10_000_000;
pub const FILE_ELEMENTS: usize = 5_000_000;
pub const LESSON_BYTES: usize = 2 * MEGABYTE;
pub const NESTING: usize = 128;
pub const WORKSPACE_PASSAGES: usize = 500_000;
/// The highest step limit that can be set.
pub const MOST_STEPS: usize = 100;
pub const QUERY_CHARS: usize = 10_000;
pub const REPLY_BYTES: usize = 20 * MEGABYTE;
pub const TOOL_RESULT_BYTES: usize = 5 * MEGABYTE;

pub fn check_query(query: &str) -> Result<()> {
    if query.chars().nth(QUERY_CHARS).is_none() {
        return Ok(());
    }
    Err(Code::LimitExceeded
        .because(phrase!(
            "A question or query may have at most {limit} characters.",
            limit = QUERY_CHARS
        ))
        .fix(phrase!(
            "Shorten it, or add the long text to the library and ask about it."
        )))
}

pub fn file_too_large() -> Finding {
    Code::LimitExceeded
        .because(phrase!(
            "The file is larger than the limit of {limit} MB.",
            limit = FILE_BYTES / MEGABYTE
        ))
        .fix(phrase!("Split it into smaller files."))
}
