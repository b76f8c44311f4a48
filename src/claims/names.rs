//! The names of a sentence that its sources lack.

use super::{
    Fault, Lack, Sentence,
    codes::{is_code, tokens},
    han_names, numbers,
    source::{Source, fold, share, squeeze, stems},
};
use crate::text::{
    cues::Cues,
    words::{is_stop_word, is_unspaced},
};
use std::ops::Range;

/// A sentence with this share of its other words from the source restates it, and should add no name. A looser one
/// often brings in what everyone knows, such as a city's country.
const RESTATING_SHARE: f32 = 0.6;

/// Runs of capitalised words. One that opens the sentence may be any word, and is left out.
fn names(text: &str) -> Vec<Range<usize>> {
    let months = numbers::read(text);
    let mut names: Vec<Range<usize>> = Vec::new();
    for range in tokens(text) {
        let word = &text[range.clone()];
        let before = text[..range.start].trim_end();
        let is_after_label = before.ends_with(':')
            && text[range.end..]
                .trim_start_matches(' ')
                .starts_with(char::is_uppercase);
        let opens = !is_after_label
            && !before.ends_with(|last: char| {
                last.is_alphanumeric() || matches!(last, ',' | '，' | '、')
            });
        let is_compound = word
            .split_once('-')
            .is_some_and(|(_, rest)| rest.starts_with(char::is_lowercase));
        // "Figure 3" is a label, whose number is checked.
        let is_label = Cues(&["passage", "source", "document"]).has(word)
            || text[range.end..]
                .trim_start()
                .starts_with(|next: char| next.is_ascii_digit());
        let is_month = months.iter().any(|month| month.range.start == range.start);
        let is_name = word.starts_with(char::is_uppercase)
            && word.chars().nth(1).is_some_and(char::is_lowercase)
            && !(is_stop_word(word) || is_code(word) || is_compound || is_label || is_month);
        match names.last_mut() {
            _ if !is_name || opens => {}
            Some(last) if &text[last.end..range.start] == " " => last.end = range.end,
            _ => names.push(range),
        }
    }
    names
}

fn has_word(source: &Source, word: &str) -> bool {
    // "Japanese" for "Japan", and "Italian" for "Italy".
    let word = squeeze(word.split(['\'', '’', '-']).next().unwrap_or(word));
    let count = word.chars().count();
    let stem: String = word.chars().take(count.saturating_sub(3).max(4)).collect();
    let folded = fold(&source.text);
    folded
        .match_indices(&stem)
        .any(|(at, _)| !folded[..at].ends_with(|last: char| last.is_ascii_alphabetic()))
}

/// Whether the sentence has a name that is in `source` and not in the question.
pub(super) fn takes_one(sentence: &Sentence, source: &Source) -> bool {
    names(sentence.text).into_iter().any(|range| {
        let mut words = sentence.text[range].split(' ');
        words.all(|word| has_word(source, word) && !has_word(sentence.question, word))
    })
}

pub(super) fn faults(sentence: &Sentence, sources: &[&Source], given: &[&Source]) -> Vec<Fault> {
    let text = sentence.text;
    let mut faults = han_names::faults(sentence, sources, given);
    let words = tokens(text);
    let capitals = words
        .iter()
        .filter(|range| text[range.start..].starts_with(char::is_uppercase))
        .count();
    let is_title = capitals == words.len() && !text.contains(is_unspaced) && !text.contains(": ");
    if is_title || sentence.language.capitalises_nouns() {
        return faults;
    }
    let is_known = |word: &str| {
        sources
            .iter()
            .chain(given)
            .any(|source| has_word(source, word))
    };
    let mut candidates = names(text);
    // The first word is a name if another name stands in its place.
    if let Some(first) = words.first()
        && text.starts_with(char::is_uppercase)
        && text[first.end..].starts_with(' ')
        && !is_stop_word(&text[..first.end])
    {
        match candidates.first_mut() {
            Some(name) if name.start == first.end + 1 && !is_known(&text[name.clone()]) => {
                name.start = 0
            }
            _ => candidates.insert(0, first.clone()),
        }
    }
    for range in candidates {
        let name = &text[range.clone()];
        let initials: String = name
            .split(' ')
            .filter_map(|word| word.chars().next())
            .collect();
        let is_abbreviated = initials.len() > 1
            && sources
                .iter()
                .chain(given)
                .any(|source| source.text.contains(&initials));
        if name.split(' ').all(is_known) || is_abbreviated {
            continue;
        }
        let instead = sources
            .iter()
            .find_map(|source| in_its_place(text, &range, source));
        let is_unknown = !name.split(' ').any(is_known);
        let is_surely_name = range.start > 0 || name.contains(' ');
        let others = &sentence.stems - &stems(name);
        let is_added = is_unknown
            && is_surely_name
            && (others.len() < 3 || share(&others, sources) >= RESTATING_SHARE);
        if is_added || instead.is_some() {
            faults.push(sentence.fault(range, Lack::Name, instead));
        }
    }
    faults
}

/// A name of the source that the sentence lacks, and that has the same two words before it or after it.
fn in_its_place(text: &str, name: &Range<usize>, source: &Source) -> Option<String> {
    let two = |words: &mut dyn Iterator<Item = &str>| {
        let words: Vec<_> = words.take(2).map(squeeze).collect();
        (words.len() == 2 && !words.iter().all(|word| is_stop_word(word))).then_some(words)
    };
    let around = |text: &str, range: &Range<usize>| {
        [
            two(&mut text[..range.start].split_whitespace().rev()),
            two(&mut text[range.end..].split_whitespace()),
        ]
    };
    let own = around(text, name);
    let stands_there = |other: &Range<usize>| {
        let theirs = around(&source.text, other);
        !text.contains(&source.text[other.clone()])
            && own.iter().zip(&theirs).any(|(a, b)| a.is_some() && a == b)
    };
    let other = names(&source.text).into_iter().find(stands_there)?;
    Some(source.text[other].to_owned())
}
