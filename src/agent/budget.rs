//! Keeping a request within its budget of tokens. A call is never parted from its result: a result only gets shorter.

use super::report;
pub use crate::llm::tokens::{size, tokens};
use crate::{
    llm::{message::Message, tokens::quarters},
    trace::CallState,
};

/// The newest results keep this much each whatever the budget, since the model has not seen them yet.
const SMALLEST_RESULT: usize = 150;
const LEFT_OUT: &str =
    r#"{"status":"left_out","note":"Left out to save room. Call again if you need it."}"#;

/// What a request lacks because of the budget.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LeftOut {
    /// How many of the conversation's oldest runs.
    pub turns: usize,
    /// The ids of this run's calls whose results were replaced by a note.
    pub results: Vec<String>,
    /// The ids of those whose results were cut short.
    pub shortened: Vec<String>,
    /// The estimated size of what was sent. It is over the budget only if nothing more could go.
    pub tokens: usize,
    /// The workspace's budget, or the server's if that is smaller.
    pub budget: usize,
}

/// Shrinks the results in a run's `messages`, oldest first, until the messages fit in `room`.
///
/// `calls` are those of the results, in order, and the last `unseen` of them are new to the model.
pub(super) fn shrink(
    messages: &mut [Message],
    calls: &[&CallState],
    unseen: usize,
    room: usize,
    left_out: &mut LeftOut,
) {
    let total = size(messages);
    let mut contents = Vec::new();
    for message in messages {
        if let Message::Tool { content, .. } = message {
            contents.push(content);
        }
    }
    let frame = total
        - contents
            .iter()
            .map(|content| tokens(content))
            .sum::<usize>();
    let seen = calls.len() - unseen;
    let mut room = room.saturating_sub(frame + seen * tokens(LEFT_OUT));
    let first_kept = first_that_fits(calls, seen, room);

    let mut sent = Vec::new();
    for (at, (state, content)) in calls.iter().zip(contents).enumerate() {
        if at < first_kept {
            *content = LEFT_OUT.to_owned();
            left_out.results.push(state.call.id.clone());
            continue;
        }
        // Written anew, since a passage that was "given above" may have gone with an older result.
        let known = sent.len();
        *content = report::again(state, &mut sent, usize::MAX);
        // If an old result is kept, there is room for all the new ones whole.
        let share = if first_kept < seen {
            usize::MAX
        } else {
            (room / (calls.len() - at)).max(SMALLEST_RESULT)
        };
        if tokens(content) > share {
            left_out.shortened.push(state.call.id.clone());
            shorten(content, state, &mut sent, known, share);
        }
        room = room.saturating_sub(tokens(content));
    }
}

/// The position of the oldest result that is kept. Those from `seen` on always are.
fn first_that_fits(calls: &[&CallState], seen: usize, room: usize) -> usize {
    let mut sent = Vec::new();
    let mut needed = 0;
    for (at, state) in calls.iter().enumerate().rev() {
        needed += tokens(&report::again(state, &mut sent, usize::MAX));
        if at < seen && needed > room {
            return at + 1;
        }
    }
    0
}

/// Drops a result's last passages, which are those of `sent` after `known`, and then cuts its text.
fn shorten(
    content: &mut String,
    state: &CallState,
    sent: &mut Vec<usize>,
    known: usize,
    room: usize,
) {
    for passages in (1..sent.len() - known).rev() {
        sent.truncate(known);
        *content = report::again(state, sent, passages);
        if tokens(content) <= room {
            break;
        }
    }
    cut(content, room);
}

pub(super) fn cut(content: &mut String, room: usize) {
    const NOTE: &str = "\n[Trimmed: the rest did not fit the budget of tokens.]";
    if tokens(content) > room {
        let mut used = NOTE.len();
        let end = content.find(|character| {
            used += quarters(character);
            used > room * 4
        });
        content.truncate(end.unwrap_or(content.len()));
        content.push_str(NOTE);
    }
}
