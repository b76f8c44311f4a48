//! Stored JSON values that carry the version of their format.

use crate::{
    finding::{Finding, Result},
    json,
};
use serde::{Deserialize, de::DeserializeOwned};

/// Reads a value whose `version` member is at most `newest`.
pub fn read<T: DeserializeOwned>(bytes: &[u8], newest: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let text = str::from_utf8(bytes).map_err(Finding::damaged)?;
    if json::parse::<Header>(text).map_err(Finding::damaged)?.version > newest {
        return Err(Finding::newer_version());
    }
    json::parse(text).map_err(Finding::damaged)
}
