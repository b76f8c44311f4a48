//! Removes the differences that a reader overlooks: case, width, accents, and Traditional against Simplified.

use super::normal_forms::{composed, decomposed};
use crate::text::fold_han;
use foldhash::HashMap;
use std::{cell::RefCell, ops::Range};
use unicode_normalization::char::is_combining_mark;

/// More distinct characters than any language has.
const MOST_KNOWN: usize = 20_000;

thread_local! {
    /// The folded form of each character met so far, since normalizing is slow.
    static KNOWN: RefCell<HashMap<Box<str>, String>> = RefCell::default();
}

/// A folded text that remembers where its bytes came from.
#[derive(Default)]
pub struct Folded {
    pub text: String,
    /// The folded and the original range of every character that is not ASCII.
    changes: Vec<(Range<usize>, Range<usize>)>,
}

impl Folded {
    pub fn new(original: &str) -> Self {
        let mut folded = Self::default();
        folded.set(original);
        folded
    }

    /// Folds another text, reusing the buffers.
    pub fn set(&mut self, original: &str) {
        self.text.clear();
        self.changes.clear();
        let mut at = 0;
        while at < original.len() {
            let rest = &original[at..];
            let mut ascii = if rest.is_ascii() {
                rest.len()
            } else {
                rest.bytes().take_while(u8::is_ascii).count()
            };
            if rest[ascii..].starts_with(continues_character) {
                ascii = ascii.saturating_sub(1);
            }
            let start = self.text.len();
            if ascii > 0 {
                self.text.push_str(&rest[..ascii]);
                self.text[start..].make_ascii_lowercase();
                at += ascii;
            } else {
                let next = rest
                    .char_indices()
                    .skip(1)
                    .find(|&(_, character)| !continues_character(character));
                let length = next.map_or(rest.len(), |(length, _)| length);
                fold_character(&rest[..length], &mut self.text);
                self.changes.push((start..self.text.len(), at..at + length));
                at += length;
            }
        }
    }

    /// The range of the original text that a range of the folded one came from.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let last_change = |count: usize| count.checked_sub(1).map(|index| &self.changes[index]);
        let start = match last_change(
            self.changes
                .partition_point(|(folded, _)| folded.start <= range.start),
        ) {
            Some((folded, original)) if range.start < folded.end => original.start,
            Some((folded, original)) => original.end + (range.start - folded.end),
            None => range.start,
        };
        let end = match last_change(
            self.changes
                .partition_point(|(folded, _)| folded.start < range.end),
        ) {
            Some((folded, original)) => original.end + range.end.saturating_sub(folded.end),
            None => range.end,
        };
        start..end
    }
}

/// Marks, half-width voicing signs and the later letters of a Korean syllable.
fn continues_character(character: char) -> bool {
    match character {
        '\0'..='\u{2ff}' | '\u{4e00}'..='\u{9fff}' => false,
        '\u{ff9e}' | '\u{ff9f}' | '\u{1160}'..='\u{11ff}' => true,
        _ => is_combining_mark(character),
    }
}

fn fold_character(character: &str, out: &mut String) {
    match character.chars().next() {
        Some(han @ '\u{4e00}'..='\u{9fff}') => out.push(fold_han(han)),
        // NFKC would glue these to the word before them as letters.
        Some('™' | '℠') => out.push(' '),
        _ => KNOWN.with_borrow_mut(|known| {
            if !known.contains_key(character) {
                let mut folded = String::new();
                for letter in composed(character).chars().flat_map(char::to_lowercase) {
                    fold_letter(letter, &mut folded);
                }
                if known.len() >= MOST_KNOWN {
                    known.clear();
                }
                known.insert(character.into(), folded);
            }
            out.push_str(&known[character]);
        }),
    }
}

fn fold_letter(letter: char, out: &mut String) {
    match letter {
        'ß' => out.push_str("ss"),
        'æ' => out.push_str("ae"),
        'œ' => out.push_str("oe"),
        'ø' => out.push('o'),
        'ł' => out.push('l'),
        'đ' => out.push('d'),
        'ı' => out.push('i'),
        'ς' => out.push('σ'),
        'ё' => out.push('е'),
        '\u{2010}'..='\u{2013}' | '−' => out.push('-'),
        '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{2060}' | '\u{feff}' | '\u{fe00}'..='\u{fe0f}' => {}
        // Only Latin and Greek lose their marks: elsewhere a mark makes another letter.
        '\u{80}'..='\u{3ff}' | '\u{1e00}'..='\u{1fff}' => {
            out.extend(
                decomposed(letter.encode_utf8(&mut [0; 4]))
                    .chars()
                    .filter(|&part| !is_combining_mark(part)),
            );
        }
        '\u{2e80}'..='\u{2eff}' | '\u{3400}'..='\u{9fff}' => out.push(fold_han(letter)),
        _ => out.push(letter),
    }
}
