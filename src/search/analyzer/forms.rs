//! What folding and stop words would lose: the parts of a camelCase name, and short forms that mean something as written.

use super::Language;
use std::ops::Range;

/// Shorter parts, such as the `m` of `mRNA`, are no words.
const SHORTEST_PART: usize = 3;
const LONGEST_LITERAL: usize = 64;

pub enum Form<'a> {
    /// `Firing` in `beginFiringCycle`.
    Part(&'a str),
    /// A flag, a name that opens with an underscore, or a stop word used as a name: `-S`, `__slots__`, "a for loop".
    Literal(String),
}

/// Emits the forms of an unfolded text. In a heading or a short query, the first word too may be a name.
pub fn forms(
    text: &str,
    language: Language,
    opens_with_name: bool,
    emit: &mut dyn FnMut(Form, Range<usize>),
) {
    let mut before = "";
    let mut before_end = 0;
    let mut may_open = opens_with_name;
    for range in runs(text.as_bytes()) {
        let run = &text[range.clone()];
        let is_plain = run.bytes().all(|byte| byte.is_ascii_lowercase());
        if !is_plain {
            for part in camel_parts(run.as_bytes()) {
                let start = range.start + part.start;
                emit(Form::Part(&run[part.clone()]), start..start + part.len());
            }
        }
        let is_named = may_open
            || (is_article(before) && before_end + 1 == range.start)
            || (is_in_capitals(run) && !is_in_capitals(before))
            || (text[..range.start].ends_with('`') && text[range.end..].starts_with('`'));
        if let Some(literal) = signed(run).or_else(|| is_named.then(|| stop_word(run, language))?) {
            emit(Form::Literal(literal), range.clone());
        }
        // A section's number does not open it.
        may_open &= run.starts_with(|first: char| first.is_ascii_digit());
        (before, before_end) = (run, range.end);
    }
}

/// The stretches of ASCII letters, digits and ties. A backslash is Markdown's escape of an underscore.
fn runs(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_inside = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'\\');
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(is_inside)?;
        end = start
            + bytes[start..]
                .iter()
                .take_while(|byte| is_inside(byte))
                .count();
        Some(start..end)
    })
}

fn is_article(word: &str) -> bool {
    matches!(word, "a" | "an" | "the" | "A" | "An" | "The")
}

fn is_in_capitals(word: &str) -> bool {
    word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase())
}

fn stop_word(run: &str, language: Language) -> Option<String> {
    let word = run.to_ascii_lowercase();
    (word.len() > 1 && !is_article(&word) && language.is_stop_word(&word)).then_some(word)
}

/// Its signs go last, so that it is stored beside its word. Only a short flag keeps its case.
fn signed(run: &str) -> Option<String> {
    if !run.starts_with(['-', '_', '\\']) || run.len() > LONGEST_LITERAL {
        return None;
    }
    let run = run.replace('\\', "");
    let word = run.trim_start_matches(['-', '_']);
    let signs = &run[..run.len() - word.len()];
    match signs {
        _ if !word.starts_with(|first: char| first.is_ascii_alphabetic()) => None,
        "-" => Some([word, signs].concat()),
        "--" | "_" | "__" => Some(word.to_ascii_lowercase() + signs),
        _ => None,
    }
}

fn camel_parts(run: &[u8]) -> Vec<Range<usize>> {
    let is_lower = |at: usize| run.get(at).is_some_and(u8::is_ascii_lowercase);
    // The capital that ends `HTTP` in `HTTPServer`, but not the `I` of `APIs`.
    let is_hump = |at: usize| {
        at > 0
            && run.get(at).is_some_and(u8::is_ascii_uppercase)
            && (is_lower(at - 1)
                || (run[at - 1].is_ascii_uppercase() && is_lower(at + 1) && is_lower(at + 2)))
    };
    let mut parts = Vec::new();
    let mut start = 0;
    for at in 0..=run.len() {
        let is_letter = run.get(at).is_some_and(u8::is_ascii_alphabetic);
        if is_letter && !is_hump(at) {
            continue;
        }
        if at - start >= SHORTEST_PART && (is_hump(start) || is_hump(at)) {
            parts.push(start..at);
        }
        start = at + usize::from(!is_letter);
    }
    parts
}
