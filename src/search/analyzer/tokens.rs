//! Cuts folded text into tokens.

use crate::text::script::Script;
use std::ops::Range;
use unicode_normalization::char::is_combining_mark;

/// Longer runs of letters are data, not words, and are known by their start.
const LONGEST_TOKEN: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Letters and digits between spaces or punctuation, with the signs of `C++` and `C#`.
    Word,
    /// Words tied by `-`, `_` or `.`, without the ties: `ERR-2170` is also `err2170`.
    Joined,
    /// The letters or the digits of a word such as `px750`, or the `3.7` of `3.7.0`. Only documents have these.
    Half,
    /// One character of a script without spaces.
    Single,
    /// Two neighbouring characters of such a script.
    Pair,
}

pub struct Token<'a> {
    pub text: &'a str,
    /// Where it stands in the folded text.
    pub range: Range<usize>,
    pub kind: Kind,
}

pub fn tokenize(text: &str, emit: &mut dyn FnMut(Token)) {
    let mut joined = String::new();
    let mut at = 0;
    while let Some(&byte) = text.as_bytes().get(at) {
        at = if let Some(end) = plain_word_end(text.as_bytes(), at) {
            emit(Token {
                text: &text[at..end],
                range: at..end,
                kind: Kind::Word,
            });
            end + 1
        } else if byte.is_ascii_alphanumeric() {
            compound(text, at, &mut joined, emit)
        } else if byte.is_ascii() {
            at + 1
        } else {
            match character_at(text, at) {
                character if is_unspaced(character) => unspaced(text, at, emit),
                character if character.is_alphanumeric() => compound(text, at, &mut joined, emit),
                character => at + character.len_utf8(),
            }
        };
    }
}

/// The commonest case, found eight bytes at a time: up to 15 letters from a to z, and then a space.
#[inline(always)]
fn plain_word_end(bytes: &[u8], start: usize) -> Option<usize> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let letters = |eight: &[u8; 8]| {
        let all = u64::from_le_bytes(*eight);
        let low = u64::from_le_bytes(*eight) & (0x7F * EACH);
        // The top bit of a byte ends up set if it is below `a`, above `z` or not ASCII.
        let others =
            (!(low + (0x80 - b'a' as u64) * EACH) | (low + (0x7F - b'z' as u64) * EACH) | all)
                & (0x80 * EACH);
        others.trailing_zeros() as usize / 8
    };
    let [first, second, ..] = bytes.get(start..)?.as_chunks().0 else {
        return None;
    };
    let length = if letters(first) < 8 {
        letters(first)
    } else {
        8 + letters(second)
    };
    (length > 0 && length < 16 && bytes[start + length] == b' ').then_some(start + length)
}

fn character_at(text: &str, at: usize) -> char {
    text.get(at..)
        .and_then(|rest| rest.chars().next())
        .unwrap_or(' ')
}

fn is_unspaced(character: char) -> bool {
    Script::of(character).is_some_and(Script::is_unspaced)
}

fn token(text: &str, range: Range<usize>, kind: Kind) -> Token<'_> {
    let text = if text.len() > LONGEST_TOKEN {
        &text[..text.floor_char_boundary(LONGEST_TOKEN)]
    } else {
        text
    };
    Token { text, range, kind }
}

/// Emits the words tied together at `start`, and returns where they end.
fn compound(text: &str, start: usize, joined: &mut String, emit: &mut dyn FnMut(Token)) -> usize {
    joined.clear();
    let mut at = start;
    loop {
        let (end, has_digit) = word_end(text, at);
        let word = &text[at..end];
        if has_digit {
            number_or_code(word, at, emit);
        } else {
            emit(token(word, at..end, Kind::Word));
        }
        let is_tied = matches!(text.as_bytes().get(end), Some(b'-' | b'_' | b'.')) && {
            let next = character_at(text, end + 1);
            next.is_alphanumeric() && !is_unspaced(next)
        };
        if is_tied || at > start {
            joined.push_str(word);
        }
        if !is_tied {
            if at > start {
                emit(token(joined, start..end, Kind::Joined));
            }
            return end;
        }
        at = end + 1;
    }
}

/// Where the word at `start` ends, and whether it has a digit.
fn word_end(text: &str, start: usize) -> (usize, bool) {
    let bytes = text.as_bytes();
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let mut has_digit = false;
    let mut at = start;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'a'..=b'z' | b'A'..=b'Z' => at += 1,
            b'0'..=b'9' => (at, has_digit) = (at + 1, true),
            // 3.5 and 1,000 are each one number.
            b'.' if is_digit(at - 1) && is_digit(at + 1) => at += 1,
            b',' if is_digit(at - 1)
                && (1..=3).all(|ahead| is_digit(at + ahead))
                && !is_digit(at + 4) =>
            {
                at += 1
            }
            b'+' if bytes.get(at + 1) == Some(&b'+') => return (at + 2, has_digit),
            b'#' if at == start + 1 && !has_digit && !is_digit(at + 1) => return (at + 1, false),
            0x80.. => match character_at(text, at) {
                letter
                    if (letter.is_alphanumeric() || is_combining_mark(letter))
                        && !is_unspaced(letter) =>
                {
                    at += letter.len_utf8();
                }
                _ => break,
            },
            _ => break,
        }
    }
    (at, has_digit)
}

/// The numbers of `3.7.0` or `v3.7`.
pub fn version(word: &str) -> Option<&str> {
    let numbers = word.strip_prefix('v').unwrap_or(word);
    let is_dotted = numbers.contains('.')
        && numbers
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'.');
    is_dotted.then_some(numbers)
}

fn number_or_code(word: &str, start: usize, emit: &mut dyn FnMut(Token)) {
    let end = start + word.len();
    if word.contains(',') {
        emit(token(&word.replace(',', ""), start..end, Kind::Word));
    } else {
        emit(token(word, start..end, Kind::Word));
    }
    if let Some(version) = version(word)
        && let Some((second_dot, _)) = version.match_indices('.').nth(1)
    {
        let from = end - version.len();
        emit(token(
            &version[..second_dot],
            from..from + second_dot,
            Kind::Half,
        ));
    }
    let bytes = word.as_bytes();
    let mut turns = (1..bytes.len())
        .filter(|&at| bytes[at].is_ascii_lowercase() != bytes[at - 1].is_ascii_lowercase());
    if let (Some(turn), None) = (turns.next(), turns.next()) {
        for (half, range) in [
            (&word[..turn], start..start + turn),
            (&word[turn..], start + turn..end),
        ] {
            if half.len() > 1 && half.is_ascii() {
                emit(token(half, range, Kind::Half));
            }
        }
    }
}

/// Emits each character and each pair of the unspaced run at `start`, and returns where it ends.
fn unspaced(text: &str, start: usize, emit: &mut dyn FnMut(Token)) -> usize {
    let mut previous = None;
    let mut at = start;
    loop {
        let character = character_at(text, at);
        if !is_unspaced(character) {
            return at;
        }
        let mut end = at + character.len_utf8();
        if Script::of(character) == Some(Script::Thai) {
            end = text.len() - text[end..].trim_start_matches(is_combining_mark).len();
        }
        emit(token(&text[at..end], at..end, Kind::Single));
        if let Some(previous) = previous {
            emit(token(&text[previous..end], previous..end, Kind::Pair));
        }
        (previous, at) = (Some(at), end);
    }
}
