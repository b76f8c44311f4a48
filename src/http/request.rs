//! A request, and the checks that keep `fetch` from refusing it or quietly changing it.

use super::origin_of;
use crate::base::{
    finding::{Code, Result},
    phrase::shortened,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

/// A browser drops these without a word, and any that begin with `sec-` or `proxy-`.
const FORBIDDEN_HEADERS: &str = "accept-charset accept-encoding connection content-length cookie cookie2 date dnt expect \
    host keep-alive origin referer set-cookie te trailer transfer-encoding upgrade via";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Method {
    #[default]
    Get,
    Post,
    Put,
    Patch,
    Delete,
}

impl Method {
    pub fn name(self) -> &'static str {
        ["GET", "POST", "PUT", "PATCH", "DELETE"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Request {
    pub method: Method,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
    /// A redirect to another origin loses `Authorization`, but would carry a secret that stands anywhere else.
    pub follow_redirects: bool,
}

impl Request {
    pub fn new(method: Method, url: impl Into<String>) -> Self {
        Self {
            method,
            url: url.into(),
            headers: Vec::new(),
            body: None,
            follow_redirects: true,
        }
    }

    pub fn get(url: impl Into<String>) -> Self {
        Self::new(Method::Get, url)
    }

    /// Sets a header, in place of any of that name.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers
            .retain(|(known, _)| !known.eq_ignore_ascii_case(name));
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn json(self, body: &Value) -> Self {
        Self {
            body: Some(body.to_string()),
            ..self.header("Content-Type", "application/json")
        }
    }

    /// Adds the key, unless it is absent or blank.
    pub fn bearer(self, key: Option<&str>) -> Result<Self> {
        let Some(key) = key.map(str::trim).filter(|key| !key.is_empty()) else {
            return Ok(self);
        };
        check_key(key)?;
        Ok(self.header("Authorization", &format!("Bearer {key}")))
    }

    /// The origin that the request goes to, if it can be sent as it is.
    pub fn check(&self) -> Result<String> {
        self.headers
            .iter()
            .try_for_each(|(name, value)| check_header(name, value))?;
        origin_of(&self.url).ok_or_else(|| {
            Code::InvalidInput
                .because(phrase!(
                    "The address is missing or is not a plain http or https address."
                ))
                .fix(phrase!(
                    "Begin it with https:// or http://, and leave out any user name and password."
                ))
        })
    }
}

fn is_printable(text: &str) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_graphic() || byte == b' ')
}

pub fn check_key(key: &str) -> Result<()> {
    if is_printable(key) {
        return Ok(());
    }
    Err(Code::AuthFailed
        .because(phrase!("The API key holds a character that no key has, such as a line break or a full-width letter."))
        .fix(phrase!("Copy the key again and paste it into Settings.")))
}

/// The value is never quoted, since it may be a secret.
pub fn check_header(name: &str, value: &str) -> Result<()> {
    let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    let lower = name.to_ascii_lowercase();
    let shown = shortened(name, 60);
    let is_forbidden = FORBIDDEN_HEADERS.split(' ').any(|known| known == lower)
        || ["sec-", "proxy-", "access-control-request-"]
            .iter()
            .any(|start| lower.starts_with(start));
    if name.is_empty() || !name.bytes().all(is_token) || is_forbidden {
        return Err(Code::InvalidInput
            .because(phrase!(
                "A page cannot send a header named “{name}”.",
                name = shown
            ))
            .fix(phrase!("Remove it, or correct its name.")));
    }
    if !is_printable(value) {
        return Err(Code::InvalidInput
            .because(phrase!(
                "The header “{name}” holds a line break or a character outside ASCII.",
                name = shown
            ))
            .fix(phrase!("Type or paste its value again.")));
    }
    Ok(())
}

/// Reads lines of `Name: value`.
pub fn read_headers(text: &str) -> Result<BTreeMap<String, String>> {
    let mut headers = BTreeMap::new();
    for (at, line) in text
        .lines()
        .enumerate()
        .filter(|(_, line)| !line.trim().is_empty())
    {
        let (name, value) = line.split_once(':').ok_or_else(|| {
            Code::InvalidInput
                .because(phrase!(
                    "Line {line} of the headers has no colon.",
                    line = at + 1
                ))
                .fix(phrase!("Write each as Name: value."))
        })?;
        check_header(name.trim(), value.trim())?;
        headers.insert(name.trim().to_owned(), value.trim().to_owned());
    }
    Ok(headers)
}

pub fn write_headers(headers: &BTreeMap<String, String>) -> String {
    let lines: Vec<_> = headers
        .iter()
        .map(|(name, value)| format!("{name}: {value}"))
        .collect();
    lines.join("\n")
}
