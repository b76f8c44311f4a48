//! Stored JSON values that carry the version of their format.

use crate::base::{
    finding::{Finding, Result},
    json,
};
use serde::{Deserialize, de::DeserializeOwned};
use std::fmt::Display;

/// Reads a value whose `version` member is at most `newest`.
pub fn read<T: DeserializeOwned>(bytes: &[u8], newest: u32) -> Result<T> {
    read_or(bytes, newest, &|detail| Finding::damaged(detail))
}

/// Like [`read`], with the caller's own finding for bytes that are no such value.
pub fn read_or<T: DeserializeOwned>(
    bytes: &[u8],
    newest: u32,
    unreadable: &dyn Fn(&dyn Display) -> Finding,
) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let text = str::from_utf8(bytes).map_err(|error| unreadable(&error))?;
    let header: Header = json::parse(text).map_err(|error| unreadable(&error))?;
    if header.version > newest {
        return Err(Finding::newer_version());
    }
    json::parse(text).map_err(|error| unreadable(&error))
}
