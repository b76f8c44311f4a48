//! The ways in which a very small model goes wrong that show before it has finished, which could take minutes.

use crate::{
    base::finding::{Code, Finding},
    llm::message::{Message, ModelRequest},
    text::{citations, sentences::sentences},
};

/// In bytes, of what is said three times running.
const REPEATED: std::ops::RangeInclusive<usize> = 12..=400;

/// Why the reply is of no use, if `text` shows that. It may be only the start of the reply.
pub(super) fn fault(request: &ModelRequest, text: &str) -> Option<Finding> {
    let cause = if is_echo(request, text) {
        phrase!("The model copied what it was given, and did not answer.")
    } else if is_loop(text) {
        phrase!("The model began to repeat itself.")
    } else {
        return None;
    };
    Some(Code::BadReply.because(cause).fix(phrase!(
        "Ask in other words, or choose a larger model. Some small ones know only English."
    )))
}

/// Whether its first line says nothing but a passage's label, such as `[1] Ferries › Fares`, or only leads up to one.
fn is_echo(request: &ModelRequest, text: &str) -> bool {
    let (Some(Message::User(given)), Some((first, _))) =
        (request.messages.last(), text.trim_start().split_once('\n'))
    else {
        return false;
    };
    let first = first.trim_end();
    let is_copy = |label: &str| match first.strip_suffix(label) {
        Some(before) => before.is_empty() || is_lead_in(before.trim_end()),
        None => first.contains(" › ") && label.ends_with(first),
    };
    let openings = given.split("\n\n").filter_map(|part| part.lines().next());
    openings
        .filter(|line| citations::citation_at(line, 0).is_some())
        .any(is_copy)
}

fn is_lead_in(text: &str) -> bool {
    text.ends_with([':', '：']) && sentences(text).len() == 1
}

/// A model that loops often counts its citations or the items of a list up as it goes.
fn is_loop(text: &str) -> bool {
    let mut text: String = text.split_inclusive('\n').map(unnumbered).collect();
    for (range, _) in citations::find(&text).into_iter().rev() {
        text.replace_range(range, "");
    }
    REPEATED.into_iter().any(|length| {
        let last = text.len().checked_sub(length).and_then(|at| text.get(at..));
        last.is_some_and(|last| {
            text.ends_with(&last.repeat(3)) && last.contains(char::is_alphabetic)
        })
    })
}

fn unnumbered(line: &str) -> &str {
    let after_number = line.trim_start_matches(|next: char| next.is_ascii_digit() || next == ' ');
    after_number.strip_prefix(['.', ')', '、']).unwrap_or(line)
}
