//! The request to the model, derived from the log. The driver sends it and the trace shows it.

use super::{policy::interrupted, report};
use crate::{
    http::Retry,
    message::{Message, ModelRequest, Reply},
    trace::{Ending, Run, Step},
};
use std::sync::Arc;

/// The request of the run's step at `index`, in a conversation whose earlier runs are `history`.
pub fn at_step(history: &[Arc<Run>], run: &Run, index: usize) -> ModelRequest {
    let setup = run.setup();
    let steps = run.steps();
    let (before, step) = (&steps[..index.min(steps.len())], steps.get(index));

    let mut messages = Vec::new();
    if !setup.instructions.trim().is_empty() {
        messages.push(Message::System(setup.instructions.clone()));
    }
    for earlier in history {
        recall(&mut messages, earlier, earlier.setup().endpoint == setup.endpoint);
    }
    messages.push(Message::User(setup.question.clone()));
    add_steps(&mut messages, before, true);
    messages.extend(step.and_then(|step| step.prompt).map(|prompt| Message::User(prompt.to_owned())));

    let refusal = |step: &Step| match &step.failure()?.retry {
        Retry::Without(member) => Some(member.clone()),
        _ => None,
    };
    let tools = if step.is_some_and(|step| step.with_tools) { setup.tools.clone() } else { Vec::new() };
    ModelRequest { messages, tools, refused: before.iter().filter_map(refusal).collect(), response_schema: None }
}

/// Adds an earlier run so that roles still alternate, which some chat templates insist on.
fn recall(messages: &mut Vec<Message>, run: &Run, is_same_model: bool) {
    let steps = run.steps();
    let is_answered = run.ending() == Some(&Ending::Answered);
    if !is_answered && run.answer().is_empty() && steps.iter().all(|step| step.calls.is_empty()) {
        return;
    }
    messages.push(Message::User(run.setup().question.clone()));
    add_steps(messages, &steps, is_same_model);
    if !matches!(messages.last(), Some(Message::Assistant(_))) {
        messages.push(Message::Assistant(Reply::saying(
            format!("{} (Stopped before the end.)", run.answer()).trim_start(),
        )));
    }
}

fn add_steps(messages: &mut Vec<Message>, steps: &[Step], is_same_model: bool) {
    for step in steps {
        let Some(reply) = step.reply().filter(|reply| !reply.calls.is_empty() || !reply.text.trim().is_empty()) else {
            continue;
        };
        messages.push(Message::Assistant(if is_same_model { reply.clone() } else { reply.clone().portable() }));
        for state in &step.calls {
            let content = match state.finished {
                Some(finished) => finished.content.to_owned(),
                None => report::causes("error", &[interrupted(&state.call.name)]).to_string(),
            };
            messages.push(Message::Tool { call_id: state.call.id.clone(), content });
        }
    }
}
