//! Undoes what typesetting did to words.

use crate::text::{fold_han, script::Script};
use foldhash::HashSet;
use unicode_normalization::UnicodeNormalization;

pub const HYPHENS: [char; 4] = ['-', '\u{2010}', '\u{2011}', '\u{ad}'];

/// Spells out ligatures, and replaces radicals with the characters that they look like.
pub fn characters(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            // Arabic letters are printed in a form for each place in a word.
            '\u{fb00}'..='\u{fdcf}'
            | '\u{fdf0}'..='\u{fdff}'
            | '\u{fe70}'..='\u{fefc}'
            | '\u{2f00}'..='\u{2fd5}'
            | '\u{f900}'..='\u{faff}' => {
                out.extend(std::iter::once(character).nfkc());
            }
            // The index's table would make these four Simplified.
            '⺯' => out.push('糹'),
            '⻑' => out.push('長'),
            '⻟' => out.push('飠'),
            '⻱' => out.push('龜'),
            '\u{2e80}'..='\u{2eff}' => out.push(fold_han(character)),
            // Word's bullets, from the Symbol and Wingdings fonts.
            '\u{f0b7}' | '\u{f0a7}' | '\u{f0d8}' | '\u{f06c}' => out.push('•'),
            '\u{f020}'..='\u{f0ff}' => out.push(char::REPLACEMENT_CHARACTER),
            _ if character.is_control() => out.push(' '),
            _ => out.push(character),
        }
    }
    out
}

/// Whether a page's fonts give mostly glyph numbers in place of characters.
pub fn is_garbled<'a>(texts: impl Iterator<Item = &'a str>) -> bool {
    let mut all = 0;
    let mut odd = 0;
    for character in texts
        .flat_map(str::chars)
        .filter(|character| !character.is_whitespace())
    {
        all += 1;
        odd += usize::from(
            character.is_control() || matches!(character, '\u{e000}'..='\u{f8ff}' | '\u{fffd}'),
        );
    }
    odd * 3 > all
}

pub fn is_unspaced(character: char) -> bool {
    matches!(Script::of(character), Some(Script::Han | Script::Kana))
        || matches!(character, '\u{3001}'..='\u{301f}' | '\u{ff01}'..='\u{ff0f}' | '\u{ff1a}'..='\u{ff1f}')
}

/// Removes the spaces between Chinese or Japanese characters.
pub fn spaces(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !(out.is_empty() || (out.ends_with(is_unspaced) && word.starts_with(is_unspaced))) {
            out.push(' ');
        }
        out.push_str(word);
    }
    out
}

const BULLETS: [char; 7] = ['•', '◦', '▪', '●', '■', '○', '‣'];

fn number(marker: &str) -> Option<usize> {
    marker
        .strip_suffix(['.', ')'])?
        .parse::<u8>()
        .ok()
        .map(usize::from)
}

pub fn is_bullet(text: &str) -> bool {
    let text = text.trim();
    matches!(text, "-" | "–") || text.strip_prefix(BULLETS) == Some("") || number(text).is_some()
}

/// The number of a list item, if it has one, and its text.
pub fn list_item(line: &str) -> Option<(Option<usize>, &str)> {
    if let Some(rest) = line.strip_prefix(BULLETS) {
        return Some((None, rest));
    }
    line.split_once(' ')
        .filter(|(marker, _)| is_bullet(marker))
        .map(|(marker, rest)| (number(marker), rest))
}

/// Whether a line starts as a clause does: `b.`, `(iv)`, `第三条` or `甲、`.
pub fn has_label(line: &str) -> bool {
    let first = line.split(' ').next().unwrap_or_default();
    let counter = first.trim_start_matches('(').strip_suffix(['.', ')']);
    let is_counter = |counter: &str| {
        counter.chars().count() == 1 || counter.chars().all(|letter| "ivx".contains(letter))
    };
    let mut start = line.chars().take(7);
    counter.is_some_and(is_counter)
        || line.chars().nth(1) == Some('、')
        || (start.next() == Some('第') && start.any(|sign| "条章节款".contains(sign)))
}

fn is_in_word(character: char) -> bool {
    (character.is_alphanumeric() && !is_unspaced(character)) || character == '-'
}

/// Joins lines. A hyphen at the end of one stays in a code, and in a word that the document hyphenates elsewhere.
pub struct Joiner {
    compounds: HashSet<String>,
}

impl Joiner {
    pub fn new<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let words = texts.flat_map(|text| text.split(|character| !is_in_word(character)));
        Self {
            compounds: words
                .filter(|word| word.contains('-'))
                .map(str::to_lowercase)
                .collect(),
        }
    }

    pub fn append(&self, text: &mut String, next: &str) {
        let Some(stem) = broken_word(text) else {
            text.extend([if text.is_empty() { "" } else { " " }, next]);
            return;
        };
        let ending = next
            .split(|character| !is_in_word(character))
            .next()
            .unwrap_or_default();
        let is_lower = |part: &str| part.chars().all(char::is_lowercase);
        let is_upper = |part: &str| part.chars().all(char::is_uppercase);
        // "Pre- and post-war" keeps its hyphen and its space.
        let is_suspended = matches!(ending, "and" | "und" | "oder");
        let is_one_word = !ending.is_empty()
            && stem.chars().count() > 1
            && stem.starts_with(char::is_alphabetic)
            && is_lower(stem.trim_start_matches(char::is_uppercase))
            && !is_upper(stem)
            && is_lower(ending)
            && !self
                .compounds
                .contains(&format!("{stem}-{ending}").to_lowercase());
        let is_soft = text.pop() == Some('\u{ad}');
        if !is_soft && is_suspended {
            text.push_str("- ");
        } else if !is_soft && !is_one_word {
            text.push('-');
        }
        text.push_str(next);
    }

    /// Moves the end of a word that a page break cut back to its start.
    pub fn finish_word(&self, last: &mut String, first: &mut String) {
        if broken_word(last).is_some()
            && first.starts_with(|next: char| next.is_lowercase() || next.is_ascii_digit())
        {
            let ending: String = first
                .drain(..first.find(' ').unwrap_or(first.len()))
                .collect();
            self.append(last, &ending);
        }
    }
}

/// The word before the hyphen that ends a text.
fn broken_word(text: &str) -> Option<&str> {
    let before = text.strip_suffix(HYPHENS)?;
    let length: usize = before
        .chars()
        .rev()
        .take(64)
        .take_while(|&last| is_in_word(last))
        .map(char::len_utf8)
        .sum();
    Some(&before[before.len() - length..]).filter(|stem| stem.ends_with(char::is_alphanumeric))
}
