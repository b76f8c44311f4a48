//! The dates, numbers, codes and names that a text mentions.

use crate::text::words::{
    is_among, is_stop_word, is_unspaced, runs, shared, terms, without_function_words,
};
use serde_json::Value;
use std::ops::Range;

const MONTHS: &str =
    "january february march april may june july august september october november december";
const NUMBERS: &str = "one two three four five six seven eight nine ten";
const UNSPACED_NUMBERS: &str = "一二三四五六七八九十";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Url,
    Date,
    Month,
    Code,
    Number,
    Name,
    /// A word in lower case after "in", "to" or the like, which may be a name.
    Word,
}

#[derive(Clone)]
pub struct Mention {
    pub kind: Kind,
    pub range: Range<usize>,
    pub value: Value,
}

/// The words of `text` with their places. A number keeps its point, and a code its hyphens.
fn tokens(text: &str) -> Vec<(usize, &str)> {
    let is_part = |character: char| {
        (character.is_alphanumeric() && !is_unspaced(character)) || "-_.,@/".contains(character)
    };
    let parts = text.split(|character| !is_part(character));
    let parts = parts.flat_map(|part| {
        part.split(move |character| character == ',' && part.contains(char::is_alphabetic))
    });
    let words = parts.map(|part| {
        part.trim_end_matches(['.', ',', '-', '/'])
            .trim_start_matches(['.', ','])
    });
    words
        .filter(|word| !word.is_empty())
        .map(|word| (word.as_ptr() as usize - text.as_ptr() as usize, word))
        .collect()
}

pub fn blank(text: &mut String, range: Range<usize>) {
    text.replace_range(range.clone(), &" ".repeat(range.len()));
}

fn month(word: &str) -> Option<u32> {
    let is_month =
        |name: &str| name.eq_ignore_ascii_case(word) || name[..3].eq_ignore_ascii_case(word);
    MONTHS.split(' ').position(is_month).map(|at| at as u32 + 1)
}

/// The date that these tokens begin with, and how many it takes.
fn date(text: &str, tokens: &[(usize, &str)]) -> Option<(String, usize)> {
    let number = |word: &str| {
        word.trim_end_matches(char::is_alphabetic)
            .parse::<u32>()
            .ok()
    };
    let (parts, length) = match (
        tokens,
        tokens[0].1.split(['-', '/']).collect::<Vec<_>>().as_slice(),
    ) {
        (_, [year, month, day]) => ([number(year), number(month), number(day)], 1),
        ([(at, a), (_, b), (_, c), ..], _)
            if text[at + a.len()..].trim_start().starts_with('年') =>
        {
            ([number(a), number(b), number(c)], 3)
        }
        ([(_, a), (_, b), (_, c), ..], _) => (
            [number(c), month(a).or(month(b)), number(a).or(number(b))],
            3,
        ),
        _ => return None,
    };
    let [
        Some(year @ 1000..=9999),
        Some(month @ 1..=12),
        Some(day @ 1..=31),
    ] = parts
    else {
        return None;
    };
    Some((format!("{year}-{month:02}-{day:02}"), length))
}

/// Everything mentioned, in order. The words of `about`, a tool's description, are not names.
pub fn mentions(text: &str, about: &str) -> Vec<Mention> {
    let rest = text[..text.floor_char_boundary(2_000)].to_owned();
    let mut scanner = Scanner {
        text,
        rest,
        known: terms(about),
        found: Vec::new(),
    };
    scanner.url();
    scanner.quotations();
    scanner.spaced_words();
    scanner.unspaced_numbers();
    scanner.unspaced_names();
    scanner.found
}

/// Each pass takes its mentions out of `rest`, so that no later pass reads them again.
struct Scanner<'a> {
    text: &'a str,
    rest: String,
    known: Vec<String>,
    found: Vec<Mention>,
}

impl Scanner<'_> {
    fn add(&mut self, kind: Kind, range: Range<usize>, value: Value) {
        blank(&mut self.rest, range.clone());
        let place = self
            .found
            .partition_point(|other| other.range.start < range.start);
        self.found.insert(place, Mention { kind, range, value });
    }

    fn url(&mut self) {
        let Some(start) = self.rest.find("https://").or(self.rest.find("http://")) else {
            return;
        };
        let url = self.rest[start..]
            .split(|character: char| !character.is_ascii_graphic())
            .next()
            .unwrap_or_default();
        let url = url.trim_end_matches(['.', ',', '?', ')', '"']).to_owned();
        self.add(Kind::Url, start..start + url.len(), url.into());
    }

    fn quotations(&mut self) {
        let marks: Vec<_> = self
            .rest
            .match_indices(['"', '“', '”', '「', '」'])
            .map(|(at, mark)| at..at + mark.len())
            .collect();
        for pair in marks.chunks_exact(2) {
            let inside = pair[0].end..pair[1].start;
            self.add(Kind::Name, inside.clone(), self.text[inside].into());
        }
    }

    fn spaced_words(&mut self) {
        let text = self.rest.clone();
        let tokens = tokens(&text);
        let mut at = 0;
        while at < tokens.len() {
            let Some((kind, length, value)) = self.mention_at(&text, &tokens, at) else {
                at += 1;
                continue;
            };
            let (last_start, last_word) = tokens[at + length - 1];
            self.add(kind, tokens[at].0..last_start + last_word.len(), value);
            at += length;
        }
    }

    /// The mention that begins with the token at this position, and how many tokens it takes.
    fn mention_at(
        &self,
        text: &str,
        tokens: &[(usize, &str)],
        at: usize,
    ) -> Option<(Kind, usize, Value)> {
        let (start, word) = tokens[at];
        if let Some((date, length)) = date(text, &tokens[at..]) {
            return Some((Kind::Date, length, date.into()));
        }
        if let Some(number) = number(word) {
            let kind = if text[start + word.len()..].starts_with('月') {
                Kind::Month
            } else {
                Kind::Number
            };
            return Some((kind, 1, number.into()));
        }
        // "May I" and "you may" name no month.
        let may_be_month = start > 0 && (word.len() > 3 || word.starts_with(char::is_uppercase));
        if let Some(month) = month(word).filter(|_| may_be_month) {
            return Some((Kind::Month, 1, month.into()));
        }
        if word.contains(|character: char| character.is_ascii_digit() || character == '@') {
            return Some((Kind::Code, 1, word.into()));
        }
        let is_known = shared(&terms(word), &self.known) > 0;
        // Any word has a capital at the start of a sentence.
        if is_name(word) && start == 0 && !is_known {
            return Some((Kind::Word, 1, word.into()));
        }
        if is_name(word) && start > 0 {
            let goes_on = |pair: &&[(usize, &str)]| {
                is_name(pair[1].1) && &text[pair[0].0 + pair[0].1.len()..pair[1].0] == " "
            };
            let more = tokens[at..].windows(2).take_while(goes_on).count();
            let (last_start, last_word) = tokens[at + more];
            return Some((
                Kind::Name,
                more + 1,
                text[start..last_start + last_word.len()].into(),
            ));
        }
        let follows_preposition =
            at > 0 && is_among(tokens[at - 1].1, "in to from for of at about");
        (follows_preposition && !is_plain(word) && !is_known).then(|| (Kind::Word, 1, word.into()))
    }

    /// A Chinese numeral with its measure word. The tool's own words are taken out on the way.
    fn unspaced_numbers(&mut self) {
        let characters: Vec<_> = self.rest.char_indices().collect();
        for pair in characters.windows(2).filter(|pair| is_unspaced(pair[1].1)) {
            let (start, first) = pair[0];
            let (next, second) = pair[1];
            let range = start..next + second.len_utf8();
            let numeral = if first == '两' { '二' } else { first };
            let is_part_of_larger = self
                .text
                .get(..start)
                .is_some_and(|text| text.ends_with(|last| UNSPACED_NUMBERS.contains(last)));
            let is_counted = "个位人张晚天间名月".contains(second) && !is_part_of_larger;
            let is_known = self
                .known
                .iter()
                .any(|term| term.chars().eq([first, second]));
            let is_left_of_date = first == ' ' && "年月日号".contains(second);
            if is_counted
                && let Some(position) = UNSPACED_NUMBERS.chars().position(|digit| digit == numeral)
            {
                self.add(
                    if second == '月' {
                        Kind::Month
                    } else {
                        Kind::Number
                    },
                    range,
                    (position + 1).into(),
                );
            } else if is_known || is_left_of_date {
                blank(&mut self.rest, range);
            }
        }
    }

    /// What is left of Chinese once the tool's words and the function words are gone.
    fn unspaced_names(&mut self) {
        for run in runs(&without_function_words(&self.rest)) {
            let is_name = run.starts_with(is_unspaced) && (2..=5).contains(&run.chars().count());
            if is_name && let Some(start) = self.rest.find(run) {
                self.add(Kind::Name, start..start + run.len(), run.into());
            }
        }
    }
}

fn number(word: &str) -> Option<serde_json::Number> {
    let spelled = NUMBERS
        .split(' ')
        .position(|number| number.eq_ignore_ascii_case(word));
    word.replace(',', "")
        .parse()
        .ok()
        .or(spelled.map(|position| (position + 1).into()))
}

fn is_plain(word: &str) -> bool {
    is_stop_word(word) || !word.starts_with(char::is_alphabetic)
}

fn is_name(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
        && !is_plain(word)
        && month(word).is_none()
        && !word.contains(char::is_numeric)
}
