//! The place to add tools written in Rust. `docs/tools.md` has an example.

use super::Tool;

/// Every workspace has these, in the page and in `limpid check`. Limpid itself ships none.
pub(crate) fn extra_tools() -> Vec<Tool> {
    vec![]
}
