//! Parts reasoning in `<think>` tags from the answer, while both are still arriving.

use crate::llm::message::{Delta, Reply};

const TAGS: [(&str, &str); 3] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("[THINK]", "[/THINK]"),
];

#[derive(Default)]
pub struct ThinkSplitter {
    state: State,
    /// Text that may yet turn out to be part of a tag.
    held: String,
    /// The tag that will end the reasoning.
    close: &'static str,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Start,
    Thinking,
    AfterThinking,
    Answering,
}

impl ThinkSplitter {
    pub fn feed(&mut self, text: &str, deltas: &mut Vec<Delta>) {
        self.held.push_str(text);
        if self.state == State::Start {
            let start = self.held.trim_start();
            let may_open = TAGS.iter().any(|(open, _)| open.starts_with(start));
            match TAGS.iter().find(|(open, _)| start.starts_with(open)) {
                Some((open, close)) => {
                    self.held = start[open.len()..].to_owned();
                    self.close = close;
                    self.state = State::Thinking;
                }
                None if may_open && self.held.len() < 64 => return,
                None => self.state = State::Answering,
            }
        }
        if self.state == State::Thinking {
            let close = self.held.find(self.close);
            let partial_tag = (1..self.close.len())
                .rev()
                .find(|&length| self.held.ends_with(&self.close[..length]));
            let end = close.unwrap_or(self.held.len() - partial_tag.unwrap_or(0));
            deltas.push(Delta::Reasoning(self.held.drain(..end).collect()));
            if close.is_none() {
                return;
            }
            self.held.drain(..self.close.len());
            self.state = State::AfterThinking;
        }
        if self.state == State::AfterThinking {
            self.held = self.held.trim_start().to_owned();
        }
        if !self.held.is_empty() {
            self.state = State::Answering;
            deltas.push(Delta::Text(std::mem::take(&mut self.held)));
        }
    }

    /// What was held back, now that nothing more will come.
    pub fn finish(self) -> Delta {
        if self.state == State::Thinking {
            Delta::Reasoning(self.held)
        } else {
            Delta::Text(self.held)
        }
    }
}

/// Some chat templates write the opening tag themselves, so that the reply has only the closing one. That shows only
/// when it comes, so until then the reasoning streams as text.
pub fn part_unopened(reply: &mut Reply) {
    for (open, close) in TAGS {
        let Some((before, after)) = reply.text.split_once(close) else {
            continue;
        };
        // An answer may speak of the tag, in code or with its partner.
        let is_shown = before.contains(open)
            || before.matches('`').count() % 2 == 1
            || before.ends_with(['"', '“']);
        if !is_shown {
            reply.reasoning.push_str(before.trim());
            reply.text = after.trim_start().to_owned();
        }
    }
}
