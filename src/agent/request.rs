//! The request to the model, derived from the log. The driver sends it and the trace shows it.

use super::{
    budget::{self, LeftOut},
    prompts, report, short_request,
};
use crate::{
    http::Retry,
    llm::{
        ServerKind,
        capabilities::budget_for,
        message::{Message, ModelRequest, Reply},
        tokens,
    },
    tools::MOST_TOOLS,
    trace::{Ending, Purpose, Run, Step, Strategy},
};
use std::sync::Arc;

/// Ollama's own is 1 on this route, at which a small model strays from its passages.
const READING_TEMPERATURE: f64 = 0.2;

/// The request of the run's step at `index`, in a conversation whose earlier runs are `history`.
pub fn at_step(history: &[Arc<Run>], run: &Run, index: usize) -> ModelRequest {
    build(history, run, index).0
}

/// What that request lacks because of the budget of tokens.
pub fn left_out(history: &[Arc<Run>], run: &Run, index: usize) -> LeftOut {
    build(history, run, index).1
}

fn build(history: &[Arc<Run>], run: &Run, index: usize) -> (ModelRequest, LeftOut) {
    let setup = run.setup();
    let steps = run.steps();
    let before = &steps[..index.min(steps.len())];
    let step = steps.get(index);
    let is_final = step.is_some_and(|step| match step.purpose {
        Purpose::Draft => false,
        Purpose::StepLimit => setup.strategy != Strategy::Check,
        purpose => purpose.speaks(),
    });
    let mut request = ModelRequest {
        refused: setup.capabilities.refused.clone(),
        required: setup.capabilities.required.clone(),
        response_schema: setup.response_schema.clone().filter(|_| is_final),
        ..ModelRequest::default()
    };
    if step.is_some_and(|step| step.with_tools) {
        request.tools = setup.tools.iter().take(MOST_TOOLS).cloned().collect();
    }
    for failure in before.iter().filter_map(Step::failure) {
        match &failure.retry {
            Retry::Without(member) => request.refused.push(member.clone()),
            Retry::With(member) => request.required.push(member.clone()),
            Retry::WithoutTool(name) => request.tools.retain(|spec| spec.name != *name),
            _ => {}
        }
    }

    let budget = budget_after(run, before);
    let prompt = step.and_then(|step| step.prompt);
    let is_reading = before
        .iter()
        .chain(step)
        .any(|step| step.purpose == Purpose::Read);
    let (messages, left_out) = if is_reading {
        if setup.capabilities.kind == Some(ServerKind::Ollama) {
            request.temperature = Some(READING_TEMPERATURE);
        }
        short_request::messages(history, run, before, prompt, budget)
    } else {
        conversation(history, run, before, prompt, &request, budget)
    };
    request.messages = messages;
    (request, LeftOut { budget, ..left_out })
}

/// The smallest of the workspace's budget, the server's, and what each overflow or cut prompt has shown.
fn budget_after(run: &Run, steps: &[Step]) -> usize {
    let setup = run.setup();
    let shown = |step: &Step| match step.outcome? {
        Ok(reply) => reply.cut.map(|cut| budget_for(cut.context)),
        Err(failure) if let Retry::Smaller { budget, .. } = failure.retry => budget,
        Err(_) => None,
    };
    let own = Some(setup.token_budget).filter(|&budget| budget > 0);
    let budgets = steps
        .iter()
        .map(shown)
        .chain([own, setup.capabilities.budget()]);
    budgets.flatten().min().unwrap_or(usize::MAX)
}

/// The instructions, the earlier runs that there is room for, and this run so far.
fn conversation(
    history: &[Arc<Run>],
    run: &Run,
    before: &[Step],
    prompt: Option<&str>,
    request: &ModelRequest,
    budget: usize,
) -> (Vec<Message>, LeftOut) {
    let setup = run.setup();
    let mut system = setup.instructions.clone();
    if let Some(schema) = &request.response_schema {
        // Some servers refuse `response_format`, and others ignore it.
        system = format!(
            "{system}\n\n{}",
            prompts::OUTPUT.replace("{schema}", &schema.to_string())
        )
        .trim()
        .to_owned();
    }
    let mut messages: Vec<_> = (!system.trim().is_empty())
        .then_some(Message::System(system))
        .into_iter()
        .collect();
    let fixed = budget::size(&messages) + tokens::size_of_tools(&request.tools);
    let room = budget.saturating_sub(fixed);

    let mut own = vec![Message::User(setup.question.clone())];
    for step in before.iter() {
        add_own(&mut own, step);
    }
    add_prompt(&mut own, prompt);
    let mut left_out = LeftOut {
        turns: history.len(),
        ..LeftOut::default()
    };
    let is_too_long = budget::size(&own) > room;
    if is_too_long {
        let calls: Vec<_> = before.iter().flat_map(|step| &step.calls).collect();
        let newest = before
            .iter()
            .map(|step| step.calls.len())
            .rfind(|&calls| calls > 0)
            .unwrap_or(0);
        budget::shrink(&mut own, &calls, newest, room, &mut left_out);
    }

    let mut used = budget::size(&own);
    let mut turns = vec![own];
    for earlier in history.iter().rev().filter(|_| !is_too_long) {
        let turn = recall(
            earlier,
            earlier.setup().model().is_same_model(&setup.model()),
        );
        let size = budget::size(&turn);
        if used + size > room {
            break;
        }
        used += size;
        turns.push(turn);
        left_out.turns -= 1;
    }
    messages.extend(turns.into_iter().rev().flatten());
    left_out.tokens = fixed + used;
    (messages, left_out)
}

/// An earlier run as a question, its evidence and its answer. Roles still alternate, which some templates insist on.
fn recall(run: &Run, is_same_model: bool) -> Vec<Message> {
    let mut messages = vec![Message::User(run.setup().question.clone())];
    let steps = run.steps();
    for step in steps.iter().filter(|step| !step.calls.is_empty()) {
        add_reply(&mut messages, step, is_same_model);
    }
    match steps.iter().rfind(|step| step.purpose.speaks()) {
        _ if let Some(written) = run.written() => {
            messages.push(Message::Assistant(Reply::saying(&written.text)))
        }
        Some(step) if run.ending() == Some(&Ending::Answered) => {
            add_reply(&mut messages, step, is_same_model)
        }
        _ if messages.len() == 1 && run.answer().is_empty() => messages.clear(),
        _ => messages.push(Message::Assistant(Reply::saying(
            format!("{} (Stopped before the end.)", run.answer()).trim_start(),
        ))),
    }
    messages
}

/// Adds a step of the run itself. Of plans and judgements only the calls remain, so that none anchors the next.
fn add_own(messages: &mut Vec<Message>, step: &Step) {
    let is_planning = matches!(step.purpose, Purpose::Plan | Purpose::Judge);
    let has_text = step
        .reply()
        .is_some_and(|reply| !reply.text.trim().is_empty());
    if !step.calls.is_empty() || (has_text && !is_planning) {
        add_prompt(messages, step.prompt.filter(|_| !is_planning));
        add_reply(messages, step, true);
    }
}

fn add_prompt(messages: &mut Vec<Message>, prompt: Option<&str>) {
    match (messages.last_mut(), prompt) {
        (Some(Message::User(question)), Some(prompt)) => question.extend(["\n\n", prompt]),
        _ => messages.extend(prompt.map(|prompt| Message::User(prompt.to_owned()))),
    }
}

fn add_reply(messages: &mut Vec<Message>, step: &Step, is_same_model: bool) {
    // The engine's own search is told as a call of the model's.
    let mut reply = step.reply().cloned().unwrap_or_default();
    if !step.tasks().is_empty() {
        reply.text.clear();
    }
    reply.calls = step.calls.iter().map(|state| state.call.clone()).collect();
    // A signature covers the reply as it was written, not the calls that were read from it.
    messages.push(Message::Assistant(match is_same_model {
        true if step.tasks().is_empty() => reply,
        true => Reply {
            reasoning_member: reply.reasoning_member.clone(),
            ..reply.portable()
        },
        false => reply.portable(),
    }));
    for state in &step.calls {
        let content = match state.finished {
            Some(finished) => finished.content.to_owned(),
            None => report::again(state, &mut Vec::new(), 0),
        };
        messages.push(Message::Tool {
            call_id: state.call.id.clone(),
            content,
        });
    }
}
