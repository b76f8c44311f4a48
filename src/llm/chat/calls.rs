//! Puts tool calls together from their fragments. Servers disagree on how a new call is told from more of the last.

use crate::{json, message::Call};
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

        let at_index = |(known, _): &(Option<u64>, Call)| index.is_none() || *known == index;
        let by_id = self.calls.iter().rposition(|entry| at_index(entry) && !id.is_empty() && entry.1.id == id);
        let starts_another = |open: &Call| {
            let has_other_id = !id.is_empty() && !open.id.is_empty() && id != open.id;
            let is_whole = || open.arguments.ends_with('}') && json::parse::<IgnoredAny>(&open.arguments).is_ok();
            !name.is_empty() && (has_other_id || (by_id.is_none() || !arguments.is_empty()) && is_whole())
        };
        let open = by_id.or_else(|| self.calls.iter().rposition(at_index));
        let position = open.filter(|&open| !starts_another(&self.calls[open].1)).unwrap_or_else(|| {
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
        if let Some(extra) = fragment.get("extra_content").filter(|extra| !extra.is_null()) {
            call.extra_content = Some(extra.clone());
        }
        self.calls.len() <= MOST_CALLS
    }

    pub fn finish(self) -> Vec<Call> {
        let calls = self.calls.into_iter().map(|(_, call)| call);
        calls.filter(|call| !call.name.is_empty() || !call.arguments.is_empty()).collect()
    }
}
