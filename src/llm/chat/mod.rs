//! The chat completions wire format.

mod calls;
mod stream;

pub(super) use calls::MOST_CALLS;
pub use stream::ReplyReader;

use super::{
    history,
    refusal::{EMPTY_REASONING, NO_REASONING},
    wire::{past_arguments, schema_format},
};
use crate::{
    llm::message::{Call, Message, ModelRequest, Reply},
    tools::{ToolSpec, schema::portable},
};
use serde_json::{Value, json};

pub const ROUTE: &str = "chat/completions";

pub fn body(model: &str, request: &ModelRequest) -> Value {
    let mut messages: Vec<_> = history::messages(request).iter().map(message).collect();
    if request.must_send(EMPTY_REASONING) {
        for message in &mut messages {
            if message["role"] == "assistant" && message[EMPTY_REASONING].is_null() {
                message[EMPTY_REASONING] = "".into();
            }
        }
    }
    let mut body = json!({"model": model.trim(), "messages": messages, "stream": true});
    if request.may_send("stream_options") {
        body["stream_options"] = json!({"include_usage": true});
    }
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(tool).collect();
        if request.must_send(NO_REASONING) {
            body[NO_REASONING] = "none".into();
        }
    }
    if let Some(format) = schema_format(request) {
        body["response_format"] = json!({"type": "json_schema", "json_schema": format});
    }
    body
}

fn message(message: &Message) -> Value {
    match message {
        Message::System(text) => json!({"role": "system", "content": text}),
        Message::User(text) => json!({"role": "user", "content": text}),
        Message::Assistant(reply) => assistant(reply),
        Message::Tool { call_id, content } => {
            json!({"role": "tool", "tool_call_id": call_id, "content": content})
        }
    }
}

fn assistant(reply: &Reply) -> Value {
    let mut message = json!({"role": "assistant", "content": reply.text});
    if !reply.calls.is_empty() {
        message["tool_calls"] = reply.calls.iter().map(call).collect();
    }
    if let Some(member) = &reply.reasoning_member {
        message[member] = reply.reasoning.as_str().into();
    }
    if !reply.reasoning_details.is_empty() {
        message["reasoning_details"] = reply.reasoning_details.clone().into();
    }
    message
}

fn call(call: &Call) -> Value {
    let function = json!({"name": call.name, "arguments": past_arguments(call)});
    let mut written = json!({"id": call.id, "type": "function", "function": function});
    if let Some(extra) = &call.extra_content {
        written["extra_content"] = extra.clone();
    }
    written
}

fn tool(spec: &ToolSpec) -> Value {
    json!({"type": "function", "function": {"name": spec.name, "description": spec.description, "parameters": portable(&spec.parameters)}})
}
