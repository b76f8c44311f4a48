//! Reads a reply from the bytes of a response, whether it is a stream or one JSON completion.

use super::calls::CallCollector;
use crate::{
    finding::{Code, Finding},
    http::{Failure, message_in},
    json,
    llm::{Endpoint, sse::EventReader, think::ThinkSplitter, wire},
    message::{Delta, Reply, Usage},
    phrase::shortened,
};
use serde_json::Value;

pub struct ReplyReader<'a> {
    endpoint: &'a Endpoint,
    events: EventReader,
    /// The body so far, kept until an event shows that it is a stream.
    unstreamed: Option<Vec<u8>>,
    think: ThinkSplitter,
    calls: CallCollector,
    reply: Reply,
    finish_reason: Option<String>,
    saw_end_marker: bool,
    error: Option<Finding>,
}

impl<'a> ReplyReader<'a> {
    pub fn new(endpoint: &'a Endpoint) -> Self {
        let (events, think, calls, reply) = Default::default();
        let unstreamed = Some(Vec::new());
        Self {
            endpoint,
            events,
            unstreamed,
            think,
            calls,
            reply,
            finish_reason: None,
            saw_end_marker: false,
            error: None,
        }
    }

    /// Whether there is no need to read on.
    pub fn is_over(&self) -> bool {
        self.saw_end_marker || self.error.is_some()
    }

    /// Whether the model has said that it is done. Only the token counts can still follow.
    pub fn is_complete(&self) -> bool {
        self.finish_reason.is_some()
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Delta> {
        self.unstreamed.iter_mut().for_each(|body| body.extend_from_slice(bytes));
        let mut deltas = Vec::new();
        for data in self.events.feed(bytes) {
            if let Err(garbled) = self.event(&data, &mut deltas) {
                self.error = Some(self.not_understood(garbled));
            }
        }
        deltas
    }

    pub fn finish(mut self) -> Result<Reply, Failure> {
        let mut deltas = Vec::new();
        if let Some(data) = self.events.finish() {
            // Half an event is a cut stream, which is reported below.
            let _ = self.event(&data, &mut deltas);
        }
        if let Some(body) = self.unstreamed.take() {
            let body = String::from_utf8_lossy(&body);
            match json::parse::<Value>(body.trim_start_matches('\u{feff}')) {
                Ok(whole) if whole["choices"].is_array() || message_in(&whole).is_some() => {
                    self.saw_end_marker = true;
                    self.completion(&whole, &mut deltas);
                }
                Err(error) if error.is_eof() || body.starts_with(':') => {}
                _ => self.error = Some(self.not_understood(&body)),
            }
        }
        if let Some(error) = self.error {
            return Err(error.into());
        }
        if !self.saw_end_marker && self.finish_reason.is_none() {
            return Err(wire::broke_off());
        }
        let mut reply = Reply { calls: self.calls.finish(), ..self.reply };
        reply.append(&self.think.finish());
        match self.finish_reason.as_deref() {
            Some(reason @ ("content_filter" | "error")) => Err(wire::stopped(reason).into()),
            reason => Ok(Reply { truncated: reason == Some("length"), ..reply }),
        }
    }

    /// Returns the text that is not JSON, if there is any.
    fn event<'d>(&mut self, data: &'d str, deltas: &mut Vec<Delta>) -> Result<(), &'d str> {
        self.unstreamed = None;
        match data.trim() {
            _ if self.is_over() => {}
            "" => {}
            "[DONE]" => self.saw_end_marker = true,
            data => match json::parse(data) {
                Ok(chunk) => self.completion(&chunk, deltas),
                // Some servers leave out the blank line between events.
                Err(_) if data.contains('\n') => data.lines().try_for_each(|line| self.event(line, deltas))?,
                Err(_) => return Err(data),
            },
        }
        Ok(())
    }

    /// Takes in a chunk, or a whole completion, which has the same shape.
    fn completion(&mut self, chunk: &Value, deltas: &mut Vec<Delta>) {
        let choice = &chunk["choices"][0];
        let error = [&chunk["error"], &choice["error"]].into_iter().find(|error| !error.is_null());
        let bare_message = || message_in(chunk).filter(|_| !chunk["choices"].is_array() && chunk["usage"].is_null());
        if let Some(message) = error.map(|error| message_in(error).unwrap_or(error.to_string())).or_else(bare_message) {
            self.error = Some(wire::reported(self.endpoint, &message));
            return;
        }
        let usage = &chunk["usage"];
        if let (Some(input), Some(output)) = (usage["prompt_tokens"].as_u64(), usage["completion_tokens"].as_u64()) {
            self.reply.usage = Some(Usage { input, output });
        }
        if let Some(reason) = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()) {
            self.finish_reason = Some(reason.to_owned());
        }
        self.message(if choice["delta"].is_object() { &choice["delta"] } else { &choice["message"] }, deltas);
    }

    fn message(&mut self, message: &Value, deltas: &mut Vec<Delta>) {
        let known = deltas.len();
        let text_of = |member: &str| message[member].as_str().filter(|text| !text.is_empty());
        if let Some((member, text)) =
            ["reasoning_content", "reasoning"].iter().find_map(|member| Some((member, text_of(member)?)))
        {
            self.reply.reasoning_member = Some(member.to_string());
            deltas.push(Delta::Reasoning(text.to_owned()));
        }
        let list = |member: &str| message[member].as_array().into_iter().flatten();
        list("reasoning_details").for_each(|detail| add_detail(&mut self.reply.reasoning_details, detail));
        let parts = list("content").filter_map(|part| part["text"].as_str());
        parts.chain(text_of("content")).chain(text_of("refusal")).for_each(|text| self.think.feed(text, deltas));
        deltas[known..].iter().for_each(|delta| self.reply.append(delta));
        if !list("tool_calls").all(|fragment| self.calls.feed(fragment)) {
            self.error = Some(wire::endless_calls());
        }
    }

    fn not_understood(&self, text: &str) -> Finding {
        let start = shortened(&self.endpoint.redact(text.trim()), 120);
        Code::BadReply
            .because(phrase!("The server’s reply is not a chat completion. It begins: {start}", start = start))
            .fix(phrase!("Check the model’s name and the base URL, which usually ends in /v1."))
    }
}

/// Adds a fragment of a reasoning block. The signature covers the whole block, so its text must be joined again.
fn add_detail(details: &mut Vec<Value>, fragment: &Value) {
    let continues = |last: &&mut Value| {
        last["index"] == fragment["index"] && last["type"] == fragment["type"] && last["data"].is_null()
    };
    let (Some(Value::Object(last)), Value::Object(members)) = (details.last_mut().filter(continues), fragment) else {
        details.push(fragment.clone());
        return;
    };
    for (name, value) in members.iter().filter(|(_, value)| !value.is_null() && *value != "") {
        match (last.get_mut(name), value) {
            (Some(Value::String(text)), Value::String(more)) if name == "text" || name == "summary" => {
                text.push_str(more)
            }
            _ => drop(last.insert(name.clone(), value.clone())),
        }
    }
}
