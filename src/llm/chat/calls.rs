//! Puts tool calls together from their fragments. Servers disagree on how a new call is told from more of the last.

use crate::{base::json, llm::message::Call};
use serde::de::IgnoredAny;
use serde_json::Value;

/// No model means to make more calls than this in one turn.
pub const MOST_CALLS: usize = 256;

#[derive(Default)]
pub struct CallCollector {
    calls: Vec<(Option<u64>, Call)>,
}

impl CallCollector {
    /// Returns `false` if there are too many calls to go on.
    pub fn feed(&mut self, fragment: &Value) -> bool {
        let index = fragment["index"].as_u64();
        let id = fragment["id"].as_str().unwrap_or_default();
        let name = fragment["function"]["name"].as_str().unwrap_or_default();
        let arguments = match &fragment["function"]["arguments"] {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            parsed => parsed.to_string(),
        };

        let position = self
            .continued_by(index, id, name, &arguments)
            .unwrap_or_else(|| {
                self.calls.push((index, Call::default()));
                self.calls.len() - 1
            });

        let call = &mut self.calls[position].1;
        if call.id.is_empty() {
            call.id = id.to_owned();
        }
        if call.name != name && (call.name.is_empty() || call.arguments.is_empty()) {
            call.name.push_str(name);
        }
        call.arguments.push_str(&arguments);
        if let Some(extra) = fragment
            .get("extra_content")
            .filter(|extra| !extra.is_null())
        {
            call.extra_content = Some(extra.clone());
        }
        self.calls.len() <= MOST_CALLS
    }

    /// The position of the call that a fragment adds to, unless it begins another.
    fn continued_by(
        &self,
        index: Option<u64>,
        id: &str,
        name: &str,
        arguments: &str,
    ) -> Option<usize> {
        let is_at_index = |known: &Option<u64>| index.is_none() || *known == index;
        let with_id = self
            .calls
            .iter()
            .rposition(|(known, call)| is_at_index(known) && !id.is_empty() && call.id == id);
        let position =
            with_id.or_else(|| self.calls.iter().rposition(|(known, _)| is_at_index(known)))?;
        // Only a fragment with a name can begin a call.
        if name.is_empty() {
            return Some(position);
        }
        let open = &self.calls[position].1;
        if !id.is_empty() && !open.id.is_empty() && id != open.id {
            return None;
        }
        // Some servers close a call by repeating its id and name.
        if with_id.is_some() && arguments.is_empty() {
            return Some(position);
        }
        let is_whole =
            open.arguments.ends_with('}') && json::parse::<IgnoredAny>(&open.arguments).is_ok();
        if is_whole { None } else { Some(position) }
    }

    pub fn finish(self) -> Vec<Call> {
        let calls = self.calls.into_iter().map(|(_, call)| call);
        calls
            .filter(|call| !call.name.is_empty() || !call.arguments.is_empty())
            .collect()
    }
}
