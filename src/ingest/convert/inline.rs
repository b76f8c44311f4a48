//! What the look of a run of text means: raised, lowered, struck out or linked.
//!
//! Readers gather plain strings, which are escaped as Markdown only at the end. Until then a style is held by marks:
//! Unicode's noncharacters, which are set aside for such use inside a program.

use super::blocks::address;

pub const STRIKE: char = '\u{fdd0}';
pub const END_STRIKE: char = '\u{fdd1}';
pub const LINK: char = '\u{fdd2}';
pub const ADDRESS: char = '\u{fdd3}';
pub const END_LINK: char = '\u{fdd4}';
/// Becomes a space between letters or digits, which would otherwise join an exponent or a fraction.
pub const BREAK: char = '\u{fdd5}';

pub fn is_mark(character: char) -> bool {
    (STRIKE..=BREAK).contains(&character)
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Position {
    #[default]
    Level,
    Raised,
    Lowered,
}

#[derive(Clone, Default, PartialEq)]
pub struct Style {
    pub position: Position,
    pub is_struck: bool,
    pub link: Option<String>,
}

/// The runs of a paragraph. Editors cut them anywhere, so neighbours of one style are joined.
#[derive(Default)]
pub struct Runs(Vec<(Style, String)>);

impl Runs {
    pub fn push(&mut self, text: &str, style: &Style) {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            Some((last, words)) if last == style => words.push_str(text),
            _ => self.0.push((style.clone(), text.to_owned())),
        }
    }

    pub fn marked(&self) -> String {
        let mut out = String::new();
        for stretch in self.0.chunk_by(|a, b| a.0.link == b.0.link) {
            let start = out.len();
            for (style, words) in stretch {
                let words = shifted(&out, words, style.position);
                out.push_str(&if style.is_struck {
                    struck(&words)
                } else {
                    words
                });
            }
            if let Some(link) = &stretch[0].0.link {
                let words = out.split_off(start);
                out.push_str(&linked(&words, link));
            }
        }
        out
    }
}

/// Puts marks around the words of a text, inside any spaces at its ends.
fn between(open: char, text: &str, close: &str) -> String {
    let words = text.trim();
    match text.split_once(words).filter(|_| !words.is_empty()) {
        Some((before, after)) => format!("{before}{open}{words}{close}{after}"),
        None => text.to_owned(),
    }
}

pub fn struck(text: &str) -> String {
    between(STRIKE, text, &END_STRIKE.to_string())
}

/// Only a full address still leads somewhere once a document is in the library.
pub fn is_full_address(url: &str) -> bool {
    let starts = |scheme: &&str| {
        url.get(..scheme.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(scheme))
    };
    ["http://", "https://", "mailto:"].iter().any(starts)
}

pub fn linked(text: &str, url: &str) -> String {
    /// One address can stand behind a great many cells.
    const LONGEST: usize = 2000;
    if !is_full_address(url) || url.len() > LONGEST {
        return text.to_owned();
    }
    between(LINK, text, &format!("{ADDRESS}{}{END_LINK}", address(url)))
}

/// Raised or lowered text as it is written after `before`: `10^6`, `V_max`, and `m²` or `H₂O` where a search for
/// `m2` or `H2O` should find it.
pub fn shifted(before: &str, text: &str, position: Position) -> String {
    let words = text.trim();
    let before = before.trim_end_matches(is_mark);
    let is_ordinal = before.ends_with(|last: char| last.is_ascii_digit())
        && matches!(
            words,
            "st" | "nd" | "rd" | "th" | "er" | "re" | "ème" | "º" | "ª"
        );
    // Such as ®, * and [3], and whole sentences that are only set small.
    let is_plain = !words.contains(char::is_alphanumeric)
        || words.starts_with('[')
        || words.split(' ').nth(5).is_some();
    if position == Position::Level || is_ordinal || is_plain {
        return text.to_owned();
    }
    if position == Position::Lowered && before.ends_with(['/', '⁄']) {
        return format!("{BREAK}{text}");
    }
    let letters = before.chars().rev().take_while(char::is_ascii_alphabetic);
    let (sign, small, longest_name) = match position {
        Position::Raised => ('^', "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻", 2),
        _ => ('_', "₀₁₂₃₄₅₆₇₈₉₊₋₋", 8),
    };
    let as_small = |character| {
        let at = "0123456789+-−".chars().position(|own| own == character)?;
        small.chars().nth(at)
    };
    let follows_name = (1..=longest_name).contains(&letters.take(9).count());
    let after = &text[text.trim_end().len()..];
    match words.chars().map(as_small).collect::<Option<String>>() {
        Some(small) if follows_name => format!("{small}{after}"),
        _ => format!("{sign}{}{BREAK}{after}", grouped(words)),
    }
}

/// What was taken for an exponent is a numerator if a slash and lowered text follow it, as in 1¹/₂.
pub fn with_fractions(marked: &str) -> String {
    let mut text = marked.to_owned();
    for slash in ['/', '⁄'] {
        let mut parts: Vec<_> = text
            .split(&String::from_iter([BREAK, slash, BREAK]))
            .map(str::to_owned)
            .collect();
        for part in parts.iter_mut().rev().skip(1) {
            let before = part.trim_end_matches(|last: char| last.is_ascii_digit());
            if before.ends_with('^') {
                part.replace_range(before.len() - 1..before.len(), &BREAK.to_string());
            }
        }
        text = parts.join("/");
    }
    text
}

/// A part of a formula, in brackets unless it is one number or name.
pub fn grouped(text: &str) -> String {
    let text = text.trim().trim_matches(BREAK);
    let unsigned = text.trim_start_matches(['-', '−', '+']);
    let is_single = unsigned.chars().count() <= 1
        || unsigned.chars().all(char::is_alphabetic)
        || unsigned
            .chars()
            .all(|digit| digit.is_ascii_digit() || ".,".contains(digit));
    let is_bracketed = text
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'))
        .is_some_and(|inside| !inside.contains(['(', ')']));
    if is_single || is_bracketed {
        text.to_owned()
    } else {
        format!("({text})")
    }
}

/// The words alone, for a title or the value of a field.
pub fn plain(marked: &str) -> String {
    let mut out = String::with_capacity(marked.len());
    let mut in_address = false;
    let mut characters = marked.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            ADDRESS | END_LINK => in_address = character == ADDRESS,
            END_STRIKE | BREAK if characters.peek().is_some_and(char::is_ascii_alphanumeric) => {
                out.push(' ')
            }
            _ if in_address || is_mark(character) => {}
            _ => out.push(character),
        }
    }
    out
}
