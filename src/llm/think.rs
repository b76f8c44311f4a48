//! Parts reasoning in `<think>` tags from the answer, while both are still arriving.

use crate::llm::message::Delta;

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Default)]
pub struct ThinkSplitter {
    state: State,
    /// Text that may yet turn out to be part of a tag.
    held: String,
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
            match self.held.trim_start().strip_prefix(OPEN) {
                Some(rest) => (self.held, self.state) = (rest.to_owned(), State::Thinking),
                None if OPEN.starts_with(self.held.trim_start()) && self.held.len() < 64 => return,
                None => self.state = State::Answering,
            }
        }
        if self.state == State::Thinking {
            let close = self.held.find(CLOSE);
            let partial_tag = (1..CLOSE.len())
                .rev()
                .find(|&length| self.held.ends_with(&CLOSE[..length]));
            let end = close.unwrap_or(self.held.len() - partial_tag.unwrap_or(0));
            deltas.push(Delta::Reasoning(self.held.drain(..end).collect()));
            if close.is_none() {
                return;
            }
            self.held.drain(..CLOSE.len());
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
