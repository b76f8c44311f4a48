//! The Responses wire format. Every request carries the whole conversation, so the server need keep nothing.

mod items;
mod stream;

pub use stream::ReplyReader;

use super::{
    history,
    refusal::OUTPUT_TEXT,
    wire::{past_arguments, schema_format},
};
use crate::{
    llm::message::{Message, ModelRequest, Reply},
    tools::{ToolSpec, schema::portable},
};
use serde_json::{Value, json};

pub const ROUTE: &str = "responses";

pub fn body(model: &str, request: &ModelRequest) -> Value {
    let mut input = Vec::new();
    for message in history::messages(request).iter() {
        match message {
            Message::System(text) => input.push(json!({"role": "system", "content": text})),
            Message::User(text) => input.push(json!({"role": "user", "content": text})),
            Message::Assistant(reply) => add_reply(&mut input, reply, request),
            Message::Tool { call_id, content } => input.push(
                json!({"type": "function_call_output", "call_id": call_id, "output": content}),
            ),
        }
    }
    let mut body = json!({"model": model.trim(), "input": input, "stream": true, "store": false});
    if request.may_send("include") {
        body["include"] = json!(["reasoning.encrypted_content"]);
    }
    if request.may_send("reasoning") {
        body["reasoning"] = json!({"summary": "auto"});
    }
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    if let Some(mut format) = schema_format(request) {
        format["type"] = "json_schema".into();
        body["text"] = json!({"format": format});
    }
    body
}

/// Messages and calls go back without their item ids, which a server would try to look up.
fn add_reply(input: &mut Vec<Value>, reply: &Reply, request: &ModelRequest) {
    input.extend(
        reply
            .reasoning_details
            .iter()
            .filter(|item| item["type"] == "reasoning")
            .cloned(),
    );
    for phase in &reply.phases {
        let mut message = said(&phase.text, request);
        message["phase"] = phase.name.as_str().into();
        input.push(message);
    }
    if reply.phases.is_empty() && (!reply.text.is_empty() || reply.calls.is_empty()) {
        input.push(said(&reply.text, request));
    }
    for call in &reply.calls {
        let arguments = past_arguments(call);
        input.push(json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments}));
    }
}

/// llama-server takes an assistant's message only in the long form, of which vLLM and Azure want every member.
fn said(text: &str, request: &ModelRequest) -> Value {
    if !request.may_send(OUTPUT_TEXT) {
        return json!({"role": "assistant", "content": text});
    }
    let content = json!([{"type": OUTPUT_TEXT, "text": text, "annotations": []}]);
    json!({"type": "message", "role": "assistant", "status": "completed", "content": content})
}

/// In this format a tool is strict unless it says otherwise, which would make every optional parameter required.
fn tool(spec: &ToolSpec) -> Value {
    let ToolSpec {
        name,
        description,
        parameters,
        ..
    } = spec;
    json!({"type": "function", "name": name, "description": description, "parameters": portable(parameters), "strict": false})
}
