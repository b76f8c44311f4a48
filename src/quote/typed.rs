//! Plain text that was laid out by hand. Read as Markdown, its indented prose would be code, and a box of stars a list
//! with a piece of a sentence in each item.

use super::prose::width;
use crate::text::sentences::starts_block;
use std::ops::RangeInclusive;

/// A line of this [`width`] that stops within a sentence was wrapped.
const FULL_LINE: RangeInclusive<usize> = 50..=100;
const NARROWEST_BOX: usize = 30;
const SHORTEST_PROSE: usize = 50;
/// Of the characters that are not spaces. Code and tables have fewer.
const LEAST_PERCENT_OF_LETTERS: usize = 85;

/// The text without its boxes, and with its prose neither indented nor wrapped.
pub fn unwrapped(text: &str) -> String {
    let lines: Vec<_> = text.lines().collect();
    let lines: Vec<_> = (0..lines.len()).map(|at| out_of_box(&lines, at)).collect();
    let mut plain = String::new();
    let mut in_code = false;
    for paragraph in lines.split(|line| line.is_empty()) {
        let is_prose = !in_code && is_prose(&paragraph.concat());
        let mut goes_on = false;
        for line in paragraph {
            let bare = line.trim_start();
            in_code ^= bare.starts_with("```");
            let is_prose = is_prose && !in_code;
            let is_joined = goes_on && !starts_block(bare) && !bare.starts_with(['-', '=']);
            plain.push(if is_joined { ' ' } else { '\n' });
            plain.push_str(if is_prose { bare } else { line });
            goes_on = is_prose
                && FULL_LINE.contains(&width(line))
                && !bare.starts_with(['#', '|'])
                && !line.ends_with(['.', ':', ';']);
        }
        plain.push('\n');
    }
    plain
}

/// A line with a star at each end is in a box if it lines up with another.
fn out_of_box<'a>(lines: &[&'a str], at: usize) -> &'a str {
    let line = lines[at].trim_end();
    let lines_up = |other: &&str| other.len() == line.len() && other.ends_with('*');
    let around = &lines[at.saturating_sub(1)..lines.len().min(at + 2)];
    let is_boxed =
        line.len() >= NARROWEST_BOX && around.iter().copied().filter(lines_up).count() > 1;
    let inside = line.trim_start().strip_prefix("* ");
    match inside.and_then(|inside| inside.strip_suffix(" *")) {
        Some(inside) if is_boxed => inside.trim(),
        _ => line,
    }
}

fn is_prose(text: &str) -> bool {
    let (mut letters, mut all) = (0, 0);
    let mut before = ' ';
    for character in text.chars() {
        // Code with long names is mostly letters too, and its indent matters.
        if matches!(character, '=' | '{') || (character == '(' && before.is_alphanumeric()) {
            return false;
        }
        all += usize::from(!character.is_whitespace());
        letters += usize::from(character.is_alphabetic());
        before = character;
    }
    let is_punctuated = text.ends_with(['.', ':']) || text.contains(", ");
    is_punctuated && all >= SHORTEST_PROSE && 100 * letters >= LEAST_PERCENT_OF_LETTERS * all
}
