//! Reads the chunks of a chat completion, or a whole one, which has the same shape.

use super::calls::CallCollector;
use crate::{
    base::finding::{Code, Finding},
    http::{Failure, message_in},
    llm::{
        message::{Reply, Usage},
        refusal,
        stream::{Draft, Format, StreamReader},
        wire,
    },
    text::cues::Cues,
};
use serde_json::Value;

/// The finish reasons of a whole reply, and of one that ran into a limit on output. Any other is a failure.
const DONE: Cues = Cues(&[
    "stop",
    "tool_calls",
    "function_call",
    "eos",
    "eos_token",
    "end_turn",
    "stop_sequence",
    "tool_use",
]);
const TOO_LONG: Cues = Cues(&["length", "max_tokens", "model_length"]);

pub type ReplyReader<'a> = StreamReader<'a, Chat>;

#[derive(Default)]
pub struct Chat {
    calls: CallCollector,
    finish_reason: Option<String>,
}

impl Format for Chat {
    fn event(&mut self, chunk: &Value, draft: &mut Draft) -> bool {
        if let Some(report) = report_in(chunk) {
            draft.fail(refusal::reported(draft.endpoint, report));
            return true;
        }
        let usage = &chunk["usage"];
        if let (Some(input), Some(output)) = (
            usage["prompt_tokens"].as_u64(),
            usage["completion_tokens"].as_u64(),
        ) {
            draft.reply.usage = Some(Usage { input, output });
        }
        let choice = &chunk["choices"][0];
        // Groq gives the cause of an early stop beside an ordinary reason.
        let reason = chunk["x_groq"]["error"]
            .as_str()
            .or(choice["finish_reason"].as_str());
        if let Some(reason) = reason.filter(|reason| !matches!(*reason, "" | "null")) {
            self.finish_reason = Some(reason.to_owned());
        }
        self.message(
            if choice["delta"].is_object() {
                &choice["delta"]
            } else {
                &choice["message"]
            },
            draft,
        );
        true
    }

    fn whole(&mut self, body: &Value, draft: &mut Draft) -> bool {
        if !body["choices"].is_array() && message_in(body).is_none() {
            return false;
        }
        self.end_marker(draft);
        self.event(body, draft)
    }

    fn end_marker(&mut self, draft: &mut Draft) {
        draft.ending = Some(Ok(()));
    }

    fn is_complete(&self) -> bool {
        self.finish_reason.is_some()
    }

    fn finish(self, draft: Draft) -> Result<Reply, Failure> {
        let truncated = match self.finish_reason.as_deref() {
            None if draft.ending.is_none() => return Err(wire::broke_off(draft.endpoint)),
            None => false,
            Some(reason) if DONE.has(reason) => false,
            Some(reason) if TOO_LONG.has(reason) => true,
            Some(reason) => return Err(wire::stopped(draft.endpoint, reason)),
        };
        Ok(Reply {
            calls: self.calls.finish(),
            truncated,
            ..draft.into_reply()
        })
    }

    fn not_understood(start: &str) -> Finding {
        Code::BadReply
            .because(phrase!(
                "The server’s reply is not a chat completion. It begins: {start}",
                start = start
            ))
            .fix(phrase!(
                "Check the model’s name and the base URL, which usually ends in /v1."
            ))
    }
}

impl Chat {
    fn message(&mut self, message: &Value, draft: &mut Draft) {
        let text_of = |member: &str| message[member].as_str().filter(|text| !text.is_empty());
        let list = |member: &str| message[member].as_array().into_iter().flatten();
        let reasoning = ["reasoning_content", "reasoning"]
            .into_iter()
            .find_map(|member| Some((member, text_of(member)?)));
        if let Some((member, text)) = reasoning {
            draft.reply.reasoning_member = Some(member.to_owned());
            draft.add_reasoning(text);
        }
        for detail in list("reasoning_details") {
            add_detail(&mut draft.reply.reasoning_details, detail);
        }
        // Mistral's reasoning is a part of the content, with parts of its own.
        for part in list("content").filter(|part| part["type"] == "thinking") {
            let inner = part["thinking"].as_array().into_iter().flatten();
            for text in inner
                .filter_map(|inner| inner["text"].as_str())
                .chain(part["thinking"].as_str())
            {
                draft.add_reasoning(text);
            }
        }
        let parts = list("content").filter_map(|part| part["text"].as_str());
        for text in parts.chain(text_of("content")).chain(text_of("refusal")) {
            draft.add_text(text);
        }
        if !list("tool_calls").all(|fragment| self.calls.feed(fragment)) {
            draft.fail(wire::endless_calls());
        }
    }
}

/// The part of a chunk that reports an error.
fn report_in(chunk: &Value) -> Option<&Value> {
    let holder = [chunk, &chunk["choices"][0]]
        .into_iter()
        .find(|holder| !holder["error"].is_null());
    // A bare message is an error only where there is nothing else.
    let is_bare = !chunk["choices"].is_array() && chunk["usage"].is_null();
    holder.or_else(|| (is_bare && message_in(chunk).is_some()).then_some(chunk))
}

/// Adds a fragment of a reasoning block. The signature covers the whole block, so its text must be joined again.
fn add_detail(details: &mut Vec<Value>, fragment: &Value) {
    let continues = |last: &&mut Value| {
        last["index"] == fragment["index"]
            && last["type"] == fragment["type"]
            && last["data"].is_null()
    };
    let (Some(Value::Object(last)), Value::Object(members)) =
        (details.last_mut().filter(continues), fragment)
    else {
        details.push(fragment.clone());
        return;
    };
    for (name, value) in members
        .iter()
        .filter(|(_, value)| !value.is_null() && *value != "")
    {
        match (last.get_mut(name), value) {
            (Some(Value::String(text)), Value::String(more))
                if name == "text" || name == "summary" =>
            {
                text.push_str(more)
            }
            _ => drop(last.insert(name.clone(), value.clone())),
        }
    }
}
