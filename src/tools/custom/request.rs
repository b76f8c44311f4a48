//! A tool that sends an HTTP request. Each value is encoded for where it stands, so it can only ever be a value.

use super::{
    Field, Parameter, Problem,
    template::{SECRET, fill, slots, unknown_slot},
};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        json,
        limits::TOOL_RESULT_BYTES,
        phrase::shortened,
    },
    http::{
        Fetched, Method, Net, Request, Secrets, check_header, check_key,
        credentials::is_surely_key_name, encode, origin_of,
    },
    tools::{Performed, ToolResult},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(60);
const LONGEST_LOGGED: usize = 20_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Http {
    pub method: Method,
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// JSON, or a form if the Content-Type header says so.
    pub body: String,
}

/// A key, and the origin that the user typed it for.
#[derive(Clone)]
pub struct Secret {
    pub origin: String,
    pub value: String,
}

impl Http {
    /// `None` unless it is fixed: no value may choose the scheme, the host or the port.
    pub(crate) fn origin(&self) -> Option<String> {
        origin_of(&self.url).filter(|origin| !origin.contains(['{', '}']))
    }

    fn templates(&self) -> impl Iterator<Item = (Field, &String)> {
        let headers = self
            .headers
            .iter()
            .enumerate()
            .map(|(index, (_, value))| (Field::Header(index), value));
        [(Field::Url, &self.url), (Field::Body, &self.body)]
            .into_iter()
            .chain(headers)
    }

    fn uses(&self, name: &str) -> bool {
        self.templates()
            .any(|(_, template)| slots(template).iter().any(|slot| slot == name))
    }

    pub(super) fn uses_secret(&self) -> bool {
        self.uses(SECRET)
    }

    pub(super) fn is_form(&self) -> bool {
        self.headers.iter().any(|(name, value)| {
            name.trim().eq_ignore_ascii_case("content-type") && value.contains("urlencoded")
        })
    }

    pub(super) fn problems(&self, parameters: &[Parameter]) -> Vec<Problem> {
        let mut problems: Vec<_> = self
            .templates()
            .filter_map(|(field, template)| unknown_slot(field, template, parameters, true))
            .collect();
        if self.origin().is_none() {
            problems.push(Field::Url.problem(
                phrase!("The address must begin with https:// or http:// and a fixed host."),
                phrase!("Put parameters only in the path or the query."),
            ));
        }
        for (index, (name, value)) in self.headers.iter().enumerate() {
            let field = Field::Header(index);
            let checked = check_header(name.trim(), &fill(value.trim(), &mut |_, _| String::new()));
            problems.extend(checked.err().map(|finding| Problem { field, finding }));
            if is_surely_key_name(name) && slots(value).is_empty() {
                problems.push(written_key(field, name));
            }
        }
        let query = self
            .url
            .split_once('?')
            .into_iter()
            .flat_map(|(_, query)| query.split('&'));
        let written = query
            .filter_map(|pair| pair.split_once('='))
            .find(|(name, value)| is_surely_key_name(name) && slots(value).is_empty());
        problems.extend(written.map(|(name, _)| written_key(Field::Url, name)));

        let sample = fill_json(&self.body, &|_| true.into());
        match json::parse::<Value>(&sample) {
            _ if self.body.trim().is_empty() => {}
            _ if self.method == Method::Get => problems.push(
                Field::Body
                    .problem(phrase!("A GET request cannot have a body."), phrase!("Choose POST, or empty the body.")),
            ),
            Err(error) if !self.is_form() => problems.push(Field::Body.problem(
                phrase!("The body is not valid JSON ({error}).", error = error),
                phrase!("Correct it, or for a form add the header Content-Type: application/x-www-form-urlencoded."),
            )),
            _ => {}
        }
        for (index, Parameter { name, .. }) in parameters
            .iter()
            .enumerate()
            .filter(|(_, parameter)| !self.uses(&parameter.name))
        {
            problems.push(Field::Parameter(index).problem(
                phrase!("The request never uses “{name}”.", name = name),
                phrase!(
                    "Write {slot} in the address, a header or the body.",
                    slot = format!("{{{name}}}")
                ),
            ));
        }
        problems
    }

    fn request(&self, arguments: &Value, secret: &str) -> Result<Request> {
        let value = |name: &str| {
            if name == SECRET {
                secret.into()
            } else {
                arguments[name].clone()
            }
        };
        let url = self.url.trim().split('#').next().unwrap_or_default();
        let (path, query) = url.split_once('?').unwrap_or((url, ""));
        let path = fill_path(path, &value)?;
        let query = fill_pairs(query, &value);
        let mut request = Request::new(
            self.method,
            if query.is_empty() {
                path
            } else {
                format!("{path}?{query}")
            },
        );
        // A redirect would take the model's values, or the secret, where the user never agreed to send them.
        request.follow_redirects = false;
        if self.is_form() && self.method != Method::Get {
            request.body = Some(fill_pairs(self.body.trim(), &value));
        } else if !self.body.trim().is_empty() {
            request = request.header("Content-Type", "application/json");
            request.body = Some(fill_json(&self.body, &value));
        }
        for (name, template) in self
            .headers
            .iter()
            .filter(|(_, template)| !is_left_out(template, &value))
        {
            let filled = fill(template.trim(), &mut |_, name| {
                encode::header_value(&json::plain(&value(name)))
            });
            request = request.header(name.trim(), &filled);
        }
        Ok(request)
    }

    pub(super) async fn call(
        &self,
        net: &Net,
        secret: Option<&Secret>,
        arguments: &Value,
    ) -> Performed {
        let mut raw = Vec::new();
        let exchange = async {
            let secret = self.secret(secret)?;
            let (keyless, written) = self.without_keys();
            let secrets = Secrets::new(written.iter().map(String::as_str).chain([secret]));
            let shown = keyless.request(arguments, Secrets::MASK)?;
            let headers: Value = shown.headers.into_iter().collect();
            raw.push(
                json!({"sent": {"method": shown.method, "url": shown.url, "headers": headers, "body": shown.body}}),
            );
            let fetched = net
                .fetch(
                    self.request(arguments, secret)?,
                    TOOL_RESULT_BYTES,
                    PATIENCE,
                )
                .await?;
            let text = fetched.declared_text();
            let body = json::parse(&text).unwrap_or_else(|_| text.into());
            let body = secrets.hide_in(&body);
            let logged = shortened(
                &body
                    .as_str()
                    .map_or_else(|| body.to_string(), str::to_owned),
                LONGEST_LOGGED,
            );
            raw.push(json!({"received": {"status": fetched.status, "body": logged}}));
            result(&fetched, body, &secrets)
        };
        let result: Result<ToolResult> = exchange.await;
        Performed {
            result: result.into(),
            raw,
        }
    }

    fn secret<'a>(&self, given: Option<&'a Secret>) -> Result<&'a str> {
        let origin = self.origin();
        match given
            .filter(|secret| origin_of(&secret.origin) == origin && !secret.value.trim().is_empty())
        {
            _ if !self.uses_secret() => Ok(""),
            Some(secret) => check_key(secret.value.trim()).map(|()| secret.value.trim()),
            None => Err(Code::ConfigMissing
                .because(phrase!(
                    "This tool needs a secret for {origin}, and none has been entered.",
                    origin = origin.unwrap_or_default()
                ))
                .fix(phrase!("Enter it in the tool’s settings."))),
        }
    }
}

fn result(fetched: &Fetched, body: Value, secrets: &Secrets) -> Result<ToolResult> {
    if !fetched.is_success() {
        return Err(fetched.refusal(secrets));
    }
    if fetched.bytes.contains(&0) {
        let binary = phrase!(
            "The reply is not text ({kind}).",
            kind = shortened(&fetched.content_type, 100)
        );
        return Err(Code::Unreadable
            .because(binary)
            .fix(phrase!("Check the address.")));
    }
    Ok(match body {
        Value::Array(items) if items.is_empty() => {
            ToolResult::Empty(Code::NoMatch.because(phrase!(
                "{origin} answered with an empty list.",
                origin = fetched.origin
            )))
        }
        Value::String(text) if text.trim().is_empty() => {
            ToolResult::Value(json!({"status": fetched.status}))
        }
        body => ToolResult::Value(body),
    })
}

/// A template is stored and exported, so a key must not be written into it.
fn written_key(field: Field, name: &str) -> Problem {
    field.problem(
        phrase!(
            "“{name}” seems to hold a key, which would be saved and exported with the tool.",
            name = name
        ),
        phrase!(
            "Write {slot} in its place, and enter the key as the tool’s secret.",
            slot = "{secret}"
        ),
    )
}

/// Whether a header or a pair of the query stands only for optional arguments that were not given.
fn is_left_out(template: &str, value: &dyn Fn(&str) -> Value) -> bool {
    let names = slots(template);
    !names.is_empty() && names.iter().all(|name| value(name).is_null())
}

fn fill_path(template: &str, value: &dyn Fn(&str) -> Value) -> Result<String> {
    let segment = |template: &str| {
        let filled = fill(template, &mut |_, name| {
            encode::percent(&json::plain(&value(name)))
        });
        // Browsers read %2e as a dot, and some servers read %2f as a slash, even when it is encoded twice.
        let read = filled
            .to_ascii_lowercase()
            .replace("%25", "%")
            .replace("%2e", ".")
            .replace("%2f", "/")
            .replace("%5c", "/");
        let climbs = read
            .split(['/', '\\'])
            .any(|part| [".", ".."].contains(&part.split("%3b").next().unwrap_or(part)));
        match slots(template).first() {
            Some(name) if climbs || filled.is_empty() => Err(Code::BadArguments
                .because(phrase!(
                    "“{name}” is part of a path, so it cannot be empty or step to another folder.",
                    name = name
                ))
                .fix(phrase!("Give a plain name or number."))),
            _ => Ok(filled),
        }
    };
    Ok(template
        .split('/')
        .map(segment)
        .collect::<Result<Vec<_>, Finding>>()?
        .join("/"))
}

fn fill_pairs(template: &str, value: &dyn Fn(&str) -> Value) -> String {
    let pairs = template
        .split('&')
        .filter(|pair| !pair.is_empty() && !is_left_out(pair, value));
    pairs
        .map(|pair| {
            fill(pair, &mut |_, name| {
                encode::percent(&json::plain(&value(name)))
            })
        })
        .collect::<Vec<_>>()
        .join("&")
}

/// Inside a string a slot becomes escaped text, and outside one a JSON value of its own type.
fn fill_json(template: &str, value: &dyn Fn(&str) -> Value) -> String {
    let mut in_string = false;
    let mut escaping = false;
    fill(template, &mut |before, name| {
        for character in before.chars() {
            in_string ^= character == '"' && !escaping;
            escaping = character == '\\' && !escaping;
        }
        let value = value(name);
        if !in_string {
            return value.to_string();
        }
        let quoted = Value::from(json::plain(&value)).to_string();
        // A backslash left open before the slot is closed, or it would undo the value's first escape.
        format!(
            "{}{}",
            if std::mem::take(&mut escaping) {
                "\\"
            } else {
                ""
            },
            &quoted[1..quoted.len() - 1]
        )
    })
}
