//! The names that a passage goes by. A query that is one of them finds it first.

use super::analyzer::Folded;
use crate::text::words::is_stop_word;

/// In bytes, which a key has at most 255 of. A longer name is known by its start.
const LONGEST: usize = 160;
/// What parts a title: "json — JSON encoder and decoder", "Chapter 3. Joins".
const BREAKS: [&str; 8] = [" — ", " – ", " - ", " | ", ": ", "：", ". ", ".\u{a0}"];

/// How surely a name means its passage. Indexes store the number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    Heading = 1,
    /// The end of a defined name: the `open` of `os.open`.
    Member = 2,
    TitlePart = 3,
    Defined = 4,
    Title = 5,
}

impl Rank {
    pub fn stored_as(number: u32) -> Self {
        match number {
            2 => Self::Member,
            3 => Self::TitlePart,
            4 => Self::Defined,
            5 => Self::Title,
            _ => Self::Heading,
        }
    }
}

/// A name without its spaces and punctuation, so that `os.getcwd()` is "os getcwd". `_exit` and `3.11` stay apart from
/// `exit` and `31.1`.
pub(crate) fn plain(name: &str) -> String {
    let folded = Folded::new(name.trim()).text;
    let is_digit = |character: char| character.is_ascii_digit();
    let mut plain = String::new();
    for (at, character) in folded.char_indices() {
        let is_point =
            character == '.' && plain.ends_with(is_digit) && folded[at + 1..].starts_with(is_digit);
        if character.is_alphanumeric() || matches!(character, '+' | '#') || is_point {
            plain.push(character);
        }
    }
    plain.truncate(plain.floor_char_boundary(LONGEST));
    if folded.starts_with('_') && !plain.is_empty() {
        plain.push('_');
    }
    plain
}

pub(crate) fn of_title(title: &str) -> Vec<(&str, Rank)> {
    let mut names = vec![(title, Rank::Title), (unnumbered(title), Rank::Title)];
    names.extend(shorter(title));
    for (before, after) in BREAKS.iter().filter_map(|mark| title.split_once(mark)) {
        names.extend([(before, Rank::TitlePart), (after, Rank::TitlePart)]);
    }
    names
}

pub(crate) fn of_heading<'a>(heading: &'a str, anchor: Option<&'a str>) -> Vec<(&'a str, Rank)> {
    let Some(mut name) = defined(heading, anchor) else {
        return shorter(heading).collect();
    };
    let mut names = vec![(name, Rank::Defined)];
    while let Some((_, rest)) = name.split_once(['.', ':']) {
        name = rest.trim_start_matches(':');
        names.push((name, Rank::Member));
    }
    names
}

/// "8.5. The with statements (new)" is also asked for as "with statement".
fn shorter(heading: &str) -> impl Iterator<Item = (&str, Rank)> {
    let bare = unnumbered(heading).trim_start();
    let core = bare.split_once(" (").map_or(bare, |(before, _)| before);
    let core = ["The ", "A ", "An "]
        .iter()
        .find_map(|article| core.strip_prefix(article))
        .unwrap_or(core);
    let singular = core
        .strip_suffix('s')
        .filter(|rest| rest.len() > 3 && !rest.ends_with('s'));
    [heading, bare, core]
        .into_iter()
        .chain(singular)
        .map(|name| (name, Rank::Heading))
}

/// A signature without its parameters, which are not what it is about.
pub(crate) fn without_parameters(heading: &str) -> &str {
    match heading.split_once('(') {
        Some((before, _)) if before.ends_with(is_of_name) => before,
        _ => heading,
    }
}

fn is_of_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.' | ':' | '$')
}

/// What a heading defines. Its anchor has the whole name where the heading has only the end, as for a method.
fn defined<'a>(heading: &'a str, anchor: Option<&'a str>) -> Option<&'a str> {
    let head = without_parameters(heading);
    let is_shown = |anchor: &&str| {
        let last = anchor.rsplit('.').next().unwrap_or_default();
        let mut words =
            head.split(|character| !is_of_name(character) || matches!(character, '.' | ':'));
        // Any heading of one word has that word as its anchor.
        let is_slug = *anchor == heading
            && anchor
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
        anchor.chars().all(is_of_name)
            && last.contains(char::is_alphabetic)
            && !is_slug
            && words.any(|word| word == last)
    };
    // After a signature there is at most its type. "map() is slow" and "Arguments to map()" define nothing.
    let after = heading
        .rsplit_once(')')
        .map_or("", |(_, after)| after.trim_start());
    let is_prose =
        after.starts_with(char::is_alphabetic) || head.split(' ').rev().skip(1).any(is_stop_word);
    let is_signature = head.len() < heading.len() && !is_prose;
    let called = head.rsplit(|character| !is_of_name(character)).next();
    anchor.filter(is_shown).or(called.filter(|_| is_signature))
}

/// Without "4.2." or "第 2 章" before it.
fn unnumbered(heading: &str) -> &str {
    if let Some((number, rest)) = heading
        .strip_prefix('第')
        .and_then(|rest| rest.split_once(['章', '节']))
        && number.chars().count() <= 6
    {
        return rest;
    }
    match heading.split_once(char::is_whitespace) {
        Some((number, rest))
            if number.contains(['.', ')'])
                && !number.contains(char::is_lowercase)
                && number.contains(char::is_numeric) =>
        {
            rest
        }
        _ => heading,
    }
}
