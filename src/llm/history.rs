//! The messages of a request as a server will take them.

use super::message::{Call, Message, ModelRequest, Reply};
use std::borrow::Cow;

/// Without tools, calls and their results become part of what the user said.
///
/// Bedrock and OpenRouter refuse tool messages in such a request, and Mistral's templates refuse a user after a tool.
pub fn messages(request: &ModelRequest) -> Cow<'_, [Message]> {
    let is_result = |message: &Message| matches!(message, Message::Tool { .. });
    if !request.tools.is_empty() || !request.messages.iter().any(is_result) {
        return Cow::Borrowed(&request.messages);
    }
    let mut plain = Vec::new();
    let mut calls: &[Call] = &[];
    for message in &request.messages {
        match message {
            Message::System(_) => plain.push(message.clone()),
            Message::User(text) => add_user_text(&mut plain, text),
            Message::Assistant(reply) if reply.calls.is_empty() => plain.push(message.clone()),
            Message::Assistant(reply) => {
                calls = &reply.calls;
                if !reply.text.trim().is_empty() {
                    plain.push(Message::Assistant(Reply::saying(&reply.text)));
                }
            }
            Message::Tool { call_id, content } => {
                let call = calls.iter().find(|call| call.id == *call_id);
                let (name, arguments) =
                    call.map_or(("a tool", ""), |call| (&call.name, &call.arguments));
                // The tags keep a document's words apart from the user's.
                let content = content.replace("</tool_result", "<\\/tool_result");
                add_user_text(
                    &mut plain,
                    &format!("<tool_result>\n{name} {arguments}\n{content}\n</tool_result>"),
                );
            }
        }
    }
    Cow::Owned(plain)
}

fn add_user_text(messages: &mut Vec<Message>, text: &str) {
    match messages.last_mut() {
        Some(Message::User(before)) => before.extend(["\n\n", text]),
        _ => messages.push(Message::User(text.to_owned())),
    }
}
