//! Reads a reply from the bytes of a response, whether it is a stream of events or one JSON object.

use super::items::Items;
use crate::{
    finding::{Code, Finding},
    http::{Failure, message_in},
    json,
    llm::{Endpoint, chat::MOST_CALLS, sse::EventReader, think::ThinkSplitter, wire},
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
    items: Items,
    reply: Reply,
    has_streamed_text: bool,
    ending: Option<Result<(), Finding>>,
}

impl<'a> ReplyReader<'a> {
    pub fn new(endpoint: &'a Endpoint) -> Self {
        let (events, think, items, reply) = Default::default();
        Self {
            endpoint,
            events,
            unstreamed: Some(Vec::new()),
            think,
            items,
            reply,
            has_streamed_text: false,
            ending: None,
        }
    }

    pub fn is_over(&self) -> bool {
        self.ending.is_some()
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Delta> {
        self.unstreamed.iter_mut().for_each(|body| body.extend_from_slice(bytes));
        let mut deltas = Vec::new();
        for data in self.events.feed(bytes) {
            if let Err(garbled) = self.data(&data, &mut deltas) {
                self.ending = Some(Err(self.not_understood(garbled)));
            }
        }
        deltas
    }

    pub fn finish(mut self) -> Result<Reply, Failure> {
        if let Some(data) = self.events.finish() {
            // Half an event is a cut stream, which is reported below.
            let _ = self.data(&data, &mut Vec::new());
        }
        if let Some(body) = self.unstreamed.take() {
            let body = String::from_utf8_lossy(&body);
            match json::parse::<Value>(body.trim_start_matches('\u{feff}')) {
                Ok(whole) if whole["output"].is_array() => self.end(&whole),
                Ok(whole) if message_in(&whole).is_some() => self.fail(&whole),
                Err(error)
                    if error.is_eof() || body.starts_with(':') || "event:".contains(body.get(..6).unwrap_or(&body)) => {
                }
                _ => self.ending = Some(Err(self.not_understood(&body))),
            }
        }
        self.ending.ok_or_else(wire::broke_off)??;

        let mut deltas = Vec::new();
        if self.reply.reasoning.is_empty() {
            deltas.push(Delta::Reasoning(self.items.text_of("reasoning")));
        }
        if !self.has_streamed_text {
            self.think.feed(&self.items.text_of("message"), &mut deltas);
        }
        deltas.push(self.think.finish());
        let mut reply = Reply { calls: self.items.calls(), reasoning_details: self.items.reasoning(), ..self.reply };
        deltas.iter().for_each(|delta| reply.append(delta));
        Ok(reply)
    }

    /// Returns the text that is not JSON, if there is any.
    fn data<'d>(&mut self, data: &'d str, deltas: &mut Vec<Delta>) -> Result<(), &'d str> {
        self.unstreamed = None;
        match data.trim() {
            _ if self.is_over() => {}
            "" | "[DONE]" => {}
            data => match json::parse::<Value>(data) {
                Ok(event) if event["choices"].is_array() => return Err(data),
                Ok(event) => self.event(&event, deltas),
                // Some servers leave out the blank line between events.
                Err(_) if data.contains('\n') => data.lines().try_for_each(|line| self.data(line, deltas))?,
                Err(_) => return Err(data),
            },
        }
        Ok(())
    }

    fn event(&mut self, event: &Value, deltas: &mut Vec<Delta>) {
        let known = deltas.len();
        let delta = event["delta"].as_str().unwrap_or_default();
        let kind = event["type"].as_str().unwrap_or_default();
        match kind.strip_prefix("response.").unwrap_or(kind) {
            "output_text.delta" | "refusal.delta" if !delta.is_empty() => {
                self.has_streamed_text = true;
                self.think.feed(delta, deltas);
            }
            "reasoning_text.delta" | "reasoning_summary_text.delta" | "reasoning.delta" => {
                deltas.push(Delta::Reasoning(delta.to_owned()))
            }
            "reasoning_summary_part.added" if !self.reply.reasoning.is_empty() => {
                deltas.push(Delta::Reasoning("\n\n".into()))
            }
            "output_item.added" => self.items.add(event),
            "output_item.done" => self.items.complete(event),
            "function_call_arguments.delta" => {
                self.items.arguments(event).into_iter().for_each(|so_far| so_far.push_str(delta))
            }
            "function_call_arguments.done" => {
                if let (Some(so_far), Some(whole)) = (self.items.arguments(event), event["arguments"].as_str()) {
                    *so_far = whole.to_owned();
                }
            }
            "completed" | "incomplete" | "done" => self.end(&event["response"]),
            "failed" => self.fail(&event["response"]),
            "error" => self.fail(event),
            "" if message_in(event).is_some() => self.fail(event),
            _ => {}
        }
        deltas[known..].iter().for_each(|delta| self.reply.append(delta));
        self.check_count();
    }

    fn check_count(&mut self) {
        // Each call may come with a reasoning item.
        if self.items.count() > 2 * MOST_CALLS {
            self.ending = Some(Err(wire::endless_calls()));
        }
    }

    fn end(&mut self, response: &Value) {
        if response["error"].is_object() || response["status"] == "failed" {
            return self.fail(response);
        }
        self.items.replace(response["output"].as_array().map_or(&[], Vec::as_slice));
        let usage = &response["usage"];
        if let (Some(input), Some(output)) = (usage["input_tokens"].as_u64(), usage["output_tokens"].as_u64()) {
            self.reply.usage = Some(Usage { input, output });
        }
        let reason = response["incomplete_details"]["reason"].as_str();
        self.reply.truncated = reason.is_some() || response["status"] == "incomplete";
        let reason = reason.filter(|reason| !reason.starts_with("max_"));
        let reason = reason.or(response["status"].as_str().filter(|status| *status == "cancelled"));
        self.ending = Some(reason.map_or(Ok(()), |reason| Err(wire::stopped(reason))));
        self.check_count();
    }

    fn fail(&mut self, report: &Value) {
        let message = message_in(report).unwrap_or_else(|| report.to_string());
        self.ending = Some(Err(wire::reported(self.endpoint, &message)));
    }

    fn not_understood(&self, text: &str) -> Finding {
        let start = shortened(&self.endpoint.redact(text.trim()), 120);
        Code::BadReply
            .because(phrase!("The server’s reply is not in the Responses format. It begins: {start}", start = start))
            .fix(phrase!(
                "This server may lack the Responses API. Choose chat completions in Settings, or check the base URL."
            ))
    }
}
