//! The front of both wire formats' readers: from the bytes of a response to its JSON events, or to its one JSON body.

use super::{
    Endpoint,
    message::{Delta, Reply},
    think::{ThinkSplitter, part_unopened},
};
use crate::{
    base::{finding::Finding, json, phrase::shortened},
    http::{Failure, sse::EventReader},
};
use serde_json::Value;

/// What a wire format makes of the JSON.
pub trait Format: Default {
    /// Takes in one event of a stream. `false` if it is not in this format.
    fn event(&mut self, event: &Value, draft: &mut Draft) -> bool;

    /// Takes in a body that was not streamed. `false` if it is not in this format.
    fn whole(&mut self, body: &Value, draft: &mut Draft) -> bool;

    /// Takes in `[DONE]`.
    fn end_marker(&mut self, _draft: &mut Draft) {}

    /// Whether the model has said that it is done, so that only the token counts can still follow.
    fn is_complete(&self) -> bool {
        false
    }

    /// Called when the response has ended with no error.
    fn finish(self, draft: Draft) -> Result<Reply, Failure>;

    fn not_understood(start: &str) -> Finding;
}

/// A reply while it is being read.
pub struct Draft<'a> {
    pub(super) endpoint: &'a Endpoint,
    pub(super) reply: Reply,
    /// Once this is set, nothing more is read.
    pub(super) ending: Option<Result<(), Failure>>,
    think: ThinkSplitter,
    /// What has been added since the caller was last told.
    deltas: Vec<Delta>,
}

impl Draft<'_> {
    pub(super) fn add_text(&mut self, text: &str) {
        let known = self.deltas.len();
        self.think.feed(text, &mut self.deltas);
        for delta in &self.deltas[known..] {
            self.reply.append(delta);
        }
    }

    pub(super) fn add_reasoning(&mut self, text: &str) {
        self.reply.reasoning.push_str(text);
        self.deltas.push(Delta::Reasoning(text.to_owned()));
    }

    pub(super) fn fail(&mut self, failure: impl Into<Failure>) {
        self.ending = Some(Err(failure.into()));
    }

    pub(super) fn into_reply(mut self) -> Reply {
        self.reply.append(&self.think.finish());
        part_unopened(&mut self.reply);
        self.reply
    }
}

pub struct StreamReader<'a, F> {
    events: EventReader,
    /// The body so far, kept until an event shows that it is a stream.
    unstreamed: Option<Vec<u8>>,
    format: F,
    draft: Draft<'a>,
}

impl<'a, F: Format> StreamReader<'a, F> {
    pub fn new(endpoint: &'a Endpoint) -> Self {
        let draft = Draft {
            endpoint,
            reply: Reply::default(),
            ending: None,
            think: ThinkSplitter::default(),
            deltas: Vec::new(),
        };
        Self {
            events: EventReader::default(),
            unstreamed: Some(Vec::new()),
            format: F::default(),
            draft,
        }
    }

    /// Whether there is no need to read on.
    pub fn is_over(&self) -> bool {
        self.draft.ending.is_some()
    }

    pub fn is_complete(&self) -> bool {
        self.format.is_complete()
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Delta> {
        if let Some(body) = &mut self.unstreamed {
            body.extend_from_slice(bytes);
        }
        for data in self.events.feed(bytes) {
            if let Err(garbled) = self.take_data(&data) {
                self.refuse(garbled);
            }
        }
        std::mem::take(&mut self.draft.deltas)
    }

    pub fn finish(mut self) -> Result<Reply, Failure> {
        if let Some(data) = self.events.finish() {
            // Half an event is a cut stream, which the format reports.
            let _ = self.take_data(&data);
        }
        if let Some(body) = self.unstreamed.take() {
            self.take_body(&String::from_utf8_lossy(&body));
        }
        match self.draft.ending {
            Some(Err(failure)) => Err(failure),
            _ => self.format.finish(self.draft),
        }
    }

    /// The error is the text that was not understood.
    fn take_data<'d>(&mut self, data: &'d str) -> Result<(), &'d str> {
        self.unstreamed = None;
        let data = data.trim();
        if self.is_over() || data.is_empty() {
            return Ok(());
        }
        if data == "[DONE]" {
            self.format.end_marker(&mut self.draft);
            return Ok(());
        }
        match json::parse(data) {
            Ok(event) if self.format.event(&event, &mut self.draft) => Ok(()),
            // Some servers leave out the blank line between events.
            Err(_) if data.contains('\n') => data.lines().try_for_each(|line| self.take_data(line)),
            _ => Err(data),
        }
    }

    fn take_body(&mut self, body: &str) {
        let began_as_stream =
            body.starts_with(':') || "event:".contains(body.get(..6).unwrap_or(body));
        match json::parse(body.trim_start_matches('\u{feff}')) {
            Ok(whole) if self.format.whole(&whole, &mut self.draft) => {}
            Err(error) if error.is_eof() || began_as_stream => {}
            _ => self.refuse(body),
        }
    }

    fn refuse(&mut self, text: &str) {
        let start = shortened(&self.draft.endpoint.redact(text.trim()), 120);
        self.draft.fail(F::not_understood(&start));
    }
}
