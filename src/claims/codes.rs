//! The codes, addresses and inline code of a sentence that its sources lack.

use super::{
    Fault, Lack, Sentence,
    source::{Source, squeeze},
};
use crate::text::{cues::Cues, words::is_unspaced};
use std::ops::Range;

const CURRENCIES: Cues = Cues(&[
    "usd", "eur", "gbp", "rmb", "cny", "jpy", "nok", "chf", "us", "no",
]);

/// The places of the words of a text, with the marks inside them: "ERR-3302", "O'Neill", "a@b.org".
pub(super) fn tokens(text: &str) -> Vec<Range<usize>> {
    let is_part =
        |next: char| (next.is_alphanumeric() && !is_unspaced(next)) || "-_./:@'’".contains(next);
    let place = |piece: &str| {
        let word = piece.trim_matches(|next: char| !next.is_alphanumeric());
        let start = word.as_ptr() as usize - text.as_ptr() as usize;
        start..start + word.len()
    };
    text.split(|next| !is_part(next))
        .map(place)
        .filter(|range| !range.is_empty())
        .collect()
}

pub(super) fn is_code(word: &str) -> bool {
    let is_digit = |next: char| next.is_ascii_digit();
    let letters = word
        .split(|next: char| !next.is_alphabetic())
        .next()
        .unwrap_or_default();
    // "mid-2020" and "USD100" are numbers.
    let is_amount = CURRENCIES.has(letters)
        || (word[letters.len()..].starts_with(['-', ':', '.', '/'])
            && letters.contains(char::is_lowercase));
    let is_version = word.matches('.').count() >= 2
        && word
            .split('.')
            .all(|part| part.len() < 3 && part.starts_with(is_digit));
    let is_path = word
        .rsplit_once('/')
        .is_some_and(|(_, file)| file.contains('.') && file.ends_with(char::is_lowercase));
    is_path
        || word.contains("://")
        || word.contains('@')
        || is_version
        || (!letters.is_empty() && word.contains(is_digit) && !is_amount)
}

/// The places of a sentence's codes, addresses and inline code.
pub(super) fn find(sentence: &Sentence) -> Vec<Range<usize>> {
    let mut codes = sentence.inline_code.clone();
    for range in tokens(sentence.text) {
        if is_code(&sentence.text[range.clone()])
            && !codes.iter().any(|code| code.contains(&range.start))
        {
            codes.push(range);
        }
    }
    codes
}

pub(super) fn faults(
    sentence: &Sentence,
    codes: &[Range<usize>],
    sources: &[&Source],
    given: &[&Source],
) -> Vec<Fault> {
    let mut faults = Vec::new();
    for range in codes {
        let code = &sentence.text[range.clone()];
        // An expression is the model's own example, and so are a command's arguments.
        let is_example = code.contains([' ', '(', '[', '=']);
        if let Some(word) = invented_option(code, sources) {
            let start = range.start + word.start;
            faults.push(sentence.fault(start..start + word.len(), Lack::Code, None));
        }
        let code = without_suffix(code);
        if is_example
            || sources
                .iter()
                .chain(given)
                .any(|source| has_code(source, code))
        {
            continue;
        }
        let is_alike = |other: &&str| {
            let shape = |word: &str| word.replace(|next: char| next.is_ascii_digit(), "");
            is_code(other) && shape(other) == shape(code) && !sentence.text.contains(other)
        };
        let others = sources.iter().flat_map(|source| {
            tokens(&source.text)
                .into_iter()
                .map(|range| &source.text[range])
        });
        let same_places = |other: &&str| {
            other
                .chars()
                .zip(code.chars())
                .filter(|(a, b)| a == b)
                .count()
        };
        let instead = others
            .filter(is_alike)
            .max_by_key(same_places)
            .map(str::to_owned);
        // With one digit it is as often a word of the trade: CO2, MP3, Q4.
        if instead.is_some() || code.matches(|next: char| next.is_ascii_digit()).count() != 1 {
            faults.push(sentence.fault(range.clone(), Lack::Code, instead));
        }
    }
    faults
}

/// In a command that the sources know, the first subcommand or long option that they do not.
fn invented_option(command: &str, sources: &[&Source]) -> Option<Range<usize>> {
    let is_known = |word: &str| sources.iter().any(|source| source.text.contains(word));
    let (program, rest) = command.split_once(' ')?;
    // Only a program that the sources show with a word after it has subcommands.
    if !is_known(&format!("`{program} ")) && !is_known(&format!("\n{program} ")) {
        return None;
    }
    let mut start = program.len() + 1;
    for (at, word) in rest.split(' ').enumerate() {
        let name = word.split('=').next().unwrap_or(word);
        let is_subcommand = at == 0 && name.chars().all(|next| next.is_ascii_lowercase());
        if (is_subcommand || name.starts_with("--")) && !is_known(name) {
            return Some(start..start + name.len());
        }
        start += word.len() + 1;
    }
    None
}

/// "COVID-19-related" and "A320's" have their codes first.
fn without_suffix(code: &str) -> &str {
    let stem = code
        .trim_end_matches(char::is_lowercase)
        .strip_suffix(['-', '\'', '’']);
    stem.filter(|stem| stem.ends_with(|last: char| last.is_ascii_digit()))
        .unwrap_or(code)
}

/// "E-33" is not in "E-330".
fn has_code(source: &Source, code: &str) -> bool {
    let version = code
        .strip_prefix(['v', 'V'])
        .filter(|rest| rest.contains('.'));
    let wanted = squeeze(version.unwrap_or(code));
    let is_longer = |word: &str| {
        let word = squeeze(word);
        word.strip_prefix(&wanted)
            .is_some_and(|rest| rest.starts_with(|next: char| next.is_ascii_digit()))
    };
    let longer = tokens(&source.text)
        .into_iter()
        .filter(|range| is_longer(&source.text[range.clone()]));
    source.squeezed().matches(&wanted).count() > longer.count()
}
