//! A call that the model wrote into its answer, where no server reads it.

use crate::{
    base::{
        finding::{Code, Finding},
        phrase::shortened,
    },
    text::{cues::Cues, lenient},
    trace::Run,
};
use serde_json::Value;

/// What chat templates wrap a call in, in lower case.
#[rustfmt::skip]
const MARKS: [&str; 13] = [
    "<tool_call", "<tool_use", "<toolcall", ":tool_call", "<function", "invoke name=", "[tool_call",
    "[tool_request]", "<|python_tag|>", "<|tool_call", "tool▁call", "to=functions.", "```tool",
];
/// The members that hold a tool's name, and the labels that stand before one.
#[rustfmt::skip]
const LABELS: Cues = Cues(&[
    "name", "tool", "tool_name", "function", "action", "call", "tool_call", "recipient_name", "工具",
    "动作", "调用",
]);

impl Run {
    pub(super) fn call_as_text(&self) -> Option<Finding> {
        let answer = self.answer();
        let lower = answer.to_lowercase();
        // Documents about agents have such markup in them, and a user may ask about it.
        let passages = self.passages();
        let is_discussed = |text: &str| {
            self.setup().question.contains(text)
                || passages
                    .iter()
                    .any(|(_, hit)| hit.passage.text.contains(text))
        };
        let is_marked = MARKS
            .iter()
            .any(|mark| lower.contains(mark) && !is_discussed(mark));
        let values = if self.output().is_some() {
            Vec::new()
        } else {
            lenient::values(answer)
        };
        let named: Vec<_> = values.iter().flat_map(named_in).collect();
        let has_run = |name: &str| {
            self.steps()
                .iter()
                .flat_map(|step| &step.calls)
                .any(|state| state.call.name == name)
        };
        let is_called = |name: &&str| {
            let is_written = answer
                .match_indices(*name)
                .any(|(at, _)| is_call(&answer[..at], &answer[at + name.len()..], has_run(name)));
            let is_shown = passages
                .iter()
                .any(|(_, hit)| hit.passage.text.contains(*name) && name.contains('_'));
            (is_marked && answer.contains(*name))
                || (!is_shown && (named.contains(name) || is_written))
        };
        let known = self
            .setup()
            .tools
            .iter()
            .map(|spec| spec.name.as_str())
            .filter(is_called)
            .max_by_key(|name| name.len());
        let tool = shortened(known.or(named.first().copied().filter(|_| is_marked))?, 64);
        let finding = Code::ToolCallAsText
            .because(phrase!("The model wrote a call to “{tool}” as text, so nothing ran. The server is probably not parsing tool calls.", tool = tool))
            .fix(phrase!("Switch tool calls on in the server (llama.cpp: --jinja; vLLM: --enable-auto-tool-choice with the model’s --tool-call-parser)."));
        Some(finding.about_tool(&tool))
    }
}

/// The tools that a JSON value calls. One with a description is a definition.
fn named_in(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(named_in).collect(),
        Value::Object(members) if !members.contains_key("description") => {
            let mut names = Vec::new();
            for (key, inner) in members {
                match inner {
                    Value::String(name) if LABELS.has(key) => {
                        names.push(name.trim_start_matches("functions."))
                    }
                    Value::Object(_) if members.len() == 1 && !LABELS.has(key) => names.push(key),
                    _ => names.extend(named_in(inner)),
                }
            }
            names
        }
        _ => Vec::new(),
    }
}

/// Whether a tool's name is a call, by what stands `before` and `after` it.
fn is_call(before: &str, after: &str, has_run: bool) -> bool {
    let is_of_name = |next: char| next.is_ascii_alphanumeric() || next == '_';
    if before.ends_with(is_of_name) || after.starts_with(is_of_name) {
        return false;
    }
    let line = before
        .rsplit('\n')
        .next()
        .unwrap_or_default()
        .trim_matches([' ', '`', '*', '[', '-', '"', '\'']);
    let is_tag = before.ends_with('<') && after.starts_with(['>', ' ', '/']);
    let label = line
        .strip_suffix([':', '：', '='])
        .map(|label| label.trim_matches(['*', ' ']));
    let is_labelled = label
        .and_then(|label| label.rsplit([' ', '{', '\'']).find(|word| !word.is_empty()))
        .is_some_and(|word| LABELS.has(word));
    let has_named_argument = after.strip_prefix('(').is_some_and(|inside| {
        inside.starts_with(['"', '\'', '{'])
            || inside
                .trim_start_matches(is_of_name)
                .trim_start()
                .starts_with(['=', ':'])
    });
    let opens_line =
        line.is_empty() && (after.starts_with('(') || after.trim_start().starts_with('{'));
    // After a real call, a model may well recount it.
    is_tag
        || opens_line
        || (!has_run && has_named_argument)
        || (is_labelled && (!has_run || after.trim().contains('\n')))
}
