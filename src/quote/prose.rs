//! The sentences of a paragraph, and how they hang together.

use super::line::Line;
use crate::text::{self, cues::Cues, words::is_unspaced};
use std::ops::Range;

/// A wider sentence is cut at its semicolons or line ends, and one of five times this wherever it can be.
const LONGEST_SENTENCE: usize = 420;

const LEANING: Cues = Cues(&[
    "it",
    "its",
    "they",
    "their",
    "these",
    "those",
    "this",
    "that",
    "such",
    "he",
    "she",
    "his",
    "her",
    "both",
    "however",
    "but",
    "otherwise",
    "instead",
    "then",
    "therefore",
    "for example",
    "for instance",
    "if so",
    "if not",
    "它",
    "他",
    "她",
    "该",
    "这",
    "其中",
    "否则",
    "但",
    "不过",
    "然后",
    "因此",
    "例如",
    "比如",
]);

/// Length in Latin letters. A Chinese character says about as much as three.
pub fn width(text: &str) -> usize {
    text.chars()
        .map(|character| if is_unspaced(character) { 3 } else { 1 })
        .sum()
}

/// Whether a sentence needs the one before it.
pub fn leans_back(sentence: &str) -> bool {
    LEANING.begins(sentence)
}

/// Ranges that together cover the line. None ends inside code.
pub fn sentences(line: &Line) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for range in text::sentences::sentences(&line.text) {
        let goes_on = |last: &Range<usize>| {
            let has_words =
                |range: &Range<usize>| line.text[range.clone()].contains(char::is_alphanumeric);
            (line.is_code_at(last.end - 1) && line.is_code_at(last.end)) || !has_words(&range)
        };
        match ranges.last_mut() {
            Some(last) if goes_on(last) => last.end = range.end,
            _ => ranges.push(range),
        }
    }
    let clauses = ranges
        .into_iter()
        .flat_map(|range| cut(&line.text, range, LONGEST_SENTENCE, &['；', ';', '\n']));
    clauses
        .flat_map(|range| cut(&line.text, range, 5 * LONGEST_SENTENCE, &['，', ',', ' ']))
        .collect()
}

/// Parts of at most that width, as far as cutting after `marks` allows.
fn cut(text: &str, range: Range<usize>, longest: usize, marks: &[char]) -> Vec<Range<usize>> {
    let mut parts: Vec<Range<usize>> = Vec::new();
    let mut start = range.start;
    let mut used = 0;
    for piece in text[range].split_inclusive(marks) {
        let end = start + piece.len();
        used += width(piece);
        match parts.last_mut() {
            Some(last) if used <= longest => last.end = end,
            _ => {
                parts.push(start..end);
                used = width(piece);
            }
        }
        start = end;
    }
    parts
}
