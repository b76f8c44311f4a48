//! The one request of a run that searches first, in plain words that a small model can follow.

use super::{
    DEFAULT_INSTRUCTIONS,
    budget::{self, LeftOut},
    prompts, retrieve,
};
use crate::{
    base::json,
    llm::{
        message::{Message, ModelRequest, Reply},
        tokens::{size, tokens},
    },
    text::citations,
    tools::ToolResult,
    trace::{CallState, Ending, Purpose, Run, Step},
};
use std::sync::Arc;

const MOST_TURNS: usize = 2;
/// Of an earlier answer, and of the best passage whatever the budget.
const SHORT_TEXT: usize = 100;

/// For measuring a model. It starts as a real request does, so the first question need not read that part again.
#[doc(hidden)]
pub fn trial_request() -> ModelRequest {
    let system = Message::System(prompts::READ.trim_end().to_owned());
    ModelRequest {
        messages: vec![system, Message::User("[1]".to_owned())],
        ..ModelRequest::default()
    }
}

/// `before` are the run's earlier steps, and `prompt` closes the request.
pub(super) fn messages(
    history: &[Arc<Run>],
    run: &Run,
    before: &[Step],
    prompt: Option<&str>,
    budget: usize,
) -> (Vec<Message>, LeftOut) {
    let setup = run.setup();
    let search = before
        .iter()
        .find(|step| step.purpose == Purpose::Search)
        .and_then(|step| step.calls.first());
    let mut system = if search.is_some() {
        prompts::READ
    } else {
        prompts::CHAT
    }
    .trim_end()
    .to_owned();
    // Ours are about tools, but a user's own may say who the assistant is and how it speaks.
    if setup.instructions != DEFAULT_INSTRUCTIONS {
        system = format!("{}\n\n{system}", setup.instructions.trim())
            .trim()
            .to_owned();
    }
    if let Some(schema) = &setup.response_schema {
        system.extend([
            "\n\n",
            prompts::OUTPUT
                .replace("{schema}", &schema.to_string())
                .trim_end(),
        ]);
    }
    let mut repair = Vec::new();
    if let (Some(prompt), Some(reply)) = (prompt, before.iter().rev().find_map(Step::reply)) {
        repair = vec![
            Message::Assistant(Reply::saying(&reply.text)),
            Message::User(prompt.to_owned()),
        ];
    }

    let mut left_out = LeftOut {
        turns: history.len(),
        ..LeftOut::default()
    };
    let mut question = setup.question.clone();
    if let Some(state) = search {
        let is_doubtful = state
            .finished
            .is_none_or(|finished| !finished.result.findings().is_empty());
        question = prompts::READ_CLOSING
            .trim_end()
            .replace("{question}", &setup.question);
        if is_doubtful {
            question = format!("{}\n{question}", prompts::READ_DOUBTFUL);
        }
        let room = budget.saturating_sub(tokens(&system) + tokens(&question) + size(&repair));
        let (passages, are_whole) = passages(run, state, room);
        question = format!("{passages}{question}");
        if !are_whole {
            left_out.shortened.push(state.call.id.clone());
        }
    }

    let mut messages = vec![Message::System(system), Message::User(question)];
    messages.extend(repair);
    // A model in the page takes seconds over each turn, so it gets them only for a question that leans on them.
    let stands_alone = setup.model().is_in_page()
        && search.is_some()
        && retrieve::query(history, &setup.question) == setup.question;
    let turns = if stands_alone { 0 } else { MOST_TURNS };
    for earlier in history.iter().rev().take(turns) {
        let turn = recall(earlier);
        if size(&messages) + size(&turn) > budget {
            break;
        }
        messages.splice(1..1, turn);
        left_out.turns -= 1;
    }
    left_out.tokens = size(&messages);
    (messages, left_out)
}

/// The part of the passage at this place that is to be read. Only a run with the model in the page logs one.
fn excerpt<'a>(search: &CallState<'a>, place: usize) -> Option<&'a String> {
    let ToolResult::Found(found) = search.finished?.result else {
        return None;
    };
    found.excerpts.get(place).filter(|text| !text.is_empty())
}

/// As many as fit in `room`, and whether that is all of them.
fn passages(run: &Run, search: &CallState, room: usize) -> (String, bool) {
    let mut all = String::new();
    for (place, (number, hit)) in run.passages().into_iter().enumerate() {
        let read = excerpt(search, place).unwrap_or(&hit.passage.text);
        let mut text = format!("[{number}] {}\n{}", hit.passage.path(), read.trim());
        for (name, value) in &hit.passage.fields {
            let value = json::plain(value);
            if !text.contains(&*value) && tokens(&value) <= SHORT_TEXT {
                text.push_str(&format!("\n{name}: {value}"));
            }
        }
        if tokens(&all) + tokens(&text) > room {
            if all.is_empty() {
                budget::cut(&mut text, room.max(SHORT_TEXT));
                all = text + "\n\n";
            }
            return (all, false);
        }
        all.extend([&text, "\n\n"]);
    }
    (all, true)
}

/// An earlier question and its answer, without citations of passages that the model does not have now.
fn recall(run: &Run) -> Vec<Message> {
    if run.ending() != Some(&Ending::Answered) {
        return Vec::new();
    }
    let mut answer = run.answer().to_owned();
    for (range, _) in citations::find(run.answer()).into_iter().rev() {
        answer.replace_range(range, "");
    }
    budget::cut(&mut answer, SHORT_TEXT);
    vec![
        Message::User(run.setup().question.clone()),
        Message::Assistant(Reply::saying(answer)),
    ]
}
