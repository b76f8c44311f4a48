//! JSON that people read and type.

use limpid::{
    base::{
        finding::{Code, Result},
        json,
    },
    phrase,
};
use serde_json::Value;

pub fn parse_json(text: &str) -> Result<Value> {
    json::parse(text).map_err(|error| {
        Code::InvalidInput
            .because(phrase!("This is not valid JSON ({error}).", error = error))
            .fix(phrase!("Check its quotation marks, commas and brackets."))
    })
}

/// JSON with line breaks, or any other text as it is.
pub fn readable(text: &str) -> String {
    json::parse(text).map_or_else(|_| text.to_owned(), |value| json::pretty(&value))
}
