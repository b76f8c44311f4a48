//! Estimates of a request's size, since every model counts in its own way.

use super::message::{Message, ModelRequest};
use crate::{base::json, text::words::is_unspaced, tools::ToolSpec};

/// What the frame of a message costs.
const PER_MESSAGE: usize = 4;

/// Four ASCII characters to a token, or one of any other kind.
pub fn tokens(text: &str) -> usize {
    if text.is_ascii() {
        text.len().div_ceil(4)
    } else {
        text.chars().map(quarters).sum::<usize>().div_ceil(4)
    }
}

pub(crate) fn quarters(character: char) -> usize {
    if character.is_ascii() { 1 } else { 4 }
}

/// What even the thriftiest tokenizer needs: six letters to a token, or two and a half Chinese characters.
pub(crate) fn fewest(text: &str) -> usize {
    let thirtieths = |character: char| match character {
        _ if is_unspaced(character) => 12,
        _ if character.is_alphanumeric() => 5,
        _ => 0,
    };
    text.chars().map(thirtieths).sum::<usize>() / 30
}

/// The sum of `count` over all that a chat template must show of the messages.
pub(super) fn in_messages(messages: &[Message], count: fn(&str) -> usize) -> usize {
    let of = |message: &Message| match message {
        Message::System(text) | Message::User(text) | Message::Tool { content: text, .. } => {
            count(text)
        }
        Message::Assistant(reply) => {
            let calls = reply
                .calls
                .iter()
                .map(|call| count(&call.name) + count(&call.arguments));
            count(&reply.text) + calls.sum::<usize>()
        }
    };
    messages
        .iter()
        .map(|message| of(message) + PER_MESSAGE)
        .sum()
}

pub fn size(messages: &[Message]) -> usize {
    let mut size = in_messages(messages, tokens);
    for message in messages {
        let Message::Assistant(reply) = message else {
            continue;
        };
        if !reply.reasoning_details.is_empty() {
            size += tokens(&json::write(&reply.reasoning_details));
        }
        if reply.reasoning_member.is_some() {
            size += tokens(&reply.reasoning);
        }
    }
    size
}

pub fn size_of_tools(tools: &[ToolSpec]) -> usize {
    tools.iter().map(|spec| tokens(&json::write(spec))).sum()
}

impl ModelRequest {
    pub fn size(&self) -> usize {
        size(&self.messages) + size_of_tools(&self.tools)
    }
}
