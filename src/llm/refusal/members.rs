//! Refusals that a small change to the request will mend. The names of the changes are stored, so they never change.

use super::Refusal;
use crate::{
    base::finding::Code,
    http::{Failure, Retry, Status},
};
use serde_json::Value;

pub const RESPONSE_FORMAT: &str = "response_format";
/// The long form of an earlier answer in the Responses format.
pub const OUTPUT_TEXT: &str = "output_text";

/// Sent as "none". OpenAI's newest models take tools in chat completions only so.
pub const NO_REASONING: &str = "reasoning_effort";
/// Sent empty on each earlier turn that has none, as DeepSeek and Kimi want. Mistral refuses it.
pub const EMPTY_REASONING: &str = "reasoning_content";
/// Sent in place of `max_tokens`.
pub const MAX_COMPLETION_TOKENS: &str = "max_completion_tokens";

/// Members that are dropped when a server objects to them, and the words in which servers do.
const OPTIONAL: [(&str, &[&str]); 6] = [
    ("stream_options", &["stream_options", "include_usage"]),
    (
        "include",
        &["encrypted", "'include", "\"include", "`include"],
    ),
    (
        "reasoning",
        &[
            "reasoning.summary",
            "reasoning summar",
            "'reasoning'",
            "\"reasoning\"",
            "`reasoning`",
            ": reasoning",
        ],
    ),
    ("temperature", &["temperature"]),
    (
        RESPONSE_FORMAT,
        &[
            "response_format",
            "response format",
            "responseformat",
            "response_schema",
            "text.format",
            "json_schema",
            "json schema",
            "json mode",
            "structured output",
            "mime type",
            "grammar",
            "guided",
        ],
    ),
    (
        OUTPUT_TEXT,
        &["output_text", "outputtext", "responseoutputmessage"],
    ),
];

fn items<'a>(sent: &'a Value, member: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    sent[member].as_array().into_iter().flatten()
}

fn holds(sent: &Value, member: &str) -> bool {
    match member {
        // The Responses format has the schema under another name.
        RESPONSE_FORMAT => sent[member].is_object() || sent["text"].is_object(),
        OUTPUT_TEXT => items(sent, "input").any(|item| item["content"][0]["type"] == OUTPUT_TEXT),
        _ => !sent[member].is_null(),
    }
}

impl Refusal<'_> {
    /// llama.cpp refuses some requests with a 500.
    fn is_about_request(&self) -> bool {
        self.meaning() == Status::BadRequest || matches!(self.status, 500 | 501)
    }

    pub(super) fn member(&self) -> Option<Failure> {
        if !self.is_about_request() {
            return None;
        }
        if let Some(member) = self.wanted() {
            let fix = phrase!("This server wants “{member}”.", member = member);
            return Some(self.means(Code::ServerError, fix, Retry::With(member.to_owned())));
        }
        // The body may repeat the whole request, so the message comes first.
        let mut member = self.objected_to(&self.message);
        if member.is_none() && self.meaning() == Status::BadRequest {
            member = self.objected_to(&self.body);
        }
        let fix = phrase!("This server does not accept “{member}”.", member = member?);
        Some(self.means(Code::ServerError, fix, Retry::Without(member?.to_owned())))
    }

    fn objected_to(&self, words: &str) -> Option<&'static str> {
        let is_named = |names: &[&str]| names.iter().any(|name| words.contains(name));
        OPTIONAL
            .iter()
            .find(|(member, names)| holds(self.sent, member) && is_named(names))
            .map(|(member, _)| *member)
    }

    fn wanted(&self) -> Option<&'static str> {
        let sent = self.sent;
        let is_named = |member| self.mentions(&[member]) || self.error["param"] == member;
        let lacks_reasoning =
            |message: &Value| message["role"] == "assistant" && message[EMPTY_REASONING].is_null();
        let is_chat_with_tools = sent["messages"].is_array() && sent["tools"].is_array();
        if is_named(NO_REASONING) && is_chat_with_tools && !holds(sent, NO_REASONING) {
            Some(NO_REASONING)
        } else if is_named(MAX_COMPLETION_TOKENS) && holds(sent, "max_tokens") {
            Some(MAX_COMPLETION_TOKENS)
        } else if is_named(EMPTY_REASONING)
            && self.mentions(&["missing", "must", "required"])
            && items(sent, "messages").any(lacks_reasoning)
        {
            Some(EMPTY_REASONING)
        } else {
            None
        }
    }

    /// A server names a tool whose schema it cannot take, or gives its position.
    pub(super) fn one_tool(&self) -> Option<Failure> {
        if !self.is_about_request() {
            return None;
        }
        let name_of = |tool: &Value| {
            Some(
                tool.get("function").unwrap_or(tool)["name"]
                    .as_str()?
                    .to_owned(),
            )
        };
        let words = format!("{} {}", self.message, self.error["param"]);
        let position_after = |cue: &&str| {
            let rest = words.split_once(cue)?.1;
            rest.split(|next: char| !next.is_ascii_digit())
                .next()?
                .parse::<usize>()
                .ok()
        };
        let is_quoted = |name: &String| {
            let name = name.to_lowercase();
            ['\'', '"', '`']
                .iter()
                .any(|quote| words.contains(&format!("{quote}{name}{quote}")))
        };
        let name = match ["function_declarations[", "tools[", "tools."]
            .iter()
            .find_map(position_after)
        {
            Some(position) => name_of(&self.sent["tools"][position])?,
            None if self.mentions(&["schema"]) => items(self.sent, "tools")
                .filter_map(name_of)
                .find(is_quoted)?,
            None => return None,
        };
        let fix = phrase!(
            "The server refuses the schema of “{tool}”, so that tool was left out. Simplify its parameters, or switch it off.",
            tool = name
        );
        Some(Failure {
            finding: Code::ToolNotSent
                .because(self.said.clone())
                .fix(fix)
                .about_tool(&name),
            retry: Retry::WithoutTool(name),
        })
    }

    /// Servers that cannot follow a schema say so in too many ways to list.
    pub(super) fn unexplained_with_schema(&self) -> Option<Failure> {
        if self.meaning() != Status::BadRequest || !holds(self.sent, RESPONSE_FORMAT) {
            return None;
        }
        let fix = phrase!(
            "This server may not accept “{member}”.",
            member = RESPONSE_FORMAT
        );
        Some(self.means(
            Code::ServerError,
            fix,
            Retry::Without(RESPONSE_FORMAT.into()),
        ))
    }
}
