//! The dates, numbers, codes and names that a text mentions.

use crate::agent::words::{glossed, is_among, is_stop_word, is_unspaced, runs, shared, terms};
use serde_json::Value;
use std::ops::Range;

const MONTHS: &str = "january february march april may june july august september october november december";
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
    let is_part =
        |character: char| (character.is_alphanumeric() && !is_unspaced(character)) || "-_.,@/".contains(character);
    let parts = text.split(|character| !is_part(character));
    let parts =
        parts.flat_map(|part| part.split(move |character| character == ',' && part.contains(char::is_alphabetic)));
    let words = parts.map(|part| part.trim_end_matches(['.', ',', '-', '/']).trim_start_matches(['.', ',']));
    words.filter(|word| !word.is_empty()).map(|word| (word.as_ptr() as usize - text.as_ptr() as usize, word)).collect()
}

pub fn blank(text: &mut String, range: Range<usize>) {
    text.replace_range(range.clone(), &" ".repeat(range.len()));
}

fn month(word: &str) -> Option<u32> {
    let is_month = |name: &str| name.eq_ignore_ascii_case(word) || name[..3].eq_ignore_ascii_case(word);
    MONTHS.split(' ').position(is_month).map(|at| at as u32 + 1)
}

/// The date that these tokens begin with, and how many it takes.
fn date(text: &str, tokens: &[(usize, &str)]) -> Option<(String, usize)> {
    let number = |word: &str| word.trim_end_matches(char::is_alphabetic).parse::<u32>().ok();
    let (parts, length) = match (tokens, tokens[0].1.split(['-', '/']).collect::<Vec<_>>().as_slice()) {
        (_, [year, month, day]) => ([number(year), number(month), number(day)], 1),
        ([(at, a), (_, b), (_, c), ..], _) if text[at + a.len()..].trim_start().starts_with('年') => {
            ([number(a), number(b), number(c)], 3)
        }
        ([(_, a), (_, b), (_, c), ..], _) => ([number(c), month(a).or(month(b)), number(a).or(number(b))], 3),
        _ => return None,
    };
    let [Some(year @ 1000..=9999), Some(month @ 1..=12), Some(day @ 1..=31)] = parts else { return None };
    Some((format!("{year}-{month:02}-{day:02}"), length))
}

/// Everything mentioned, in order. The words of `about`, a tool's description, are not names.
pub fn mentions(text: &str, about: &str) -> Vec<Mention> {
    let mut found: Vec<Mention> = Vec::new();
    let mut rest = text[..text.floor_char_boundary(2_000)].to_owned();
    let mut add = |rest: &mut String, kind, range: Range<usize>, value: Value| {
        blank(rest, range.clone());
        found.insert(found.partition_point(|other| other.range.start < range.start), Mention { kind, range, value });
    };
    if let Some(start) = rest.find("https://").or(rest.find("http://")) {
        let url = rest[start..].split(|character: char| !character.is_ascii_graphic()).next().unwrap_or_default();
        let url = url.trim_end_matches(['.', ',', '?', ')', '"']).to_owned();
        add(&mut rest, Kind::Url, start..start + url.len(), url.into());
    }
    let marks: Vec<_> = rest.match_indices(['"', '“', '”', '「', '」']).map(|(at, mark)| at..at + mark.len()).collect();
    for pair in marks.chunks_exact(2) {
        add(&mut rest, Kind::Name, pair[0].end..pair[1].start, text[pair[0].end..pair[1].start].into());
    }

    let (known, unquoted) = (terms(about), rest.clone());
    let tokens = tokens(&unquoted);
    let is_plain = |word: &str| is_stop_word(word) || !word.starts_with(char::is_alphabetic);
    let is_known = |word: &str| shared(&terms(word), &known) > 0;
    let mut at = 0;
    while let Some(&(start, word)) = tokens.get(at) {
        let is_name = |&(_, word): &(usize, &str)| {
            word.starts_with(char::is_uppercase)
                && !is_plain(word)
                && month(word).is_none()
                && !word.contains(char::is_numeric)
        };
        let spelled = NUMBERS.split(' ').position(|number| number.eq_ignore_ascii_case(word));
        let written = word.replace(',', "").parse::<serde_json::Number>().ok();
        let (kind, length, value) = if let Some((date, length)) = date(&unquoted, &tokens[at..]) {
            (Kind::Date, length, date.into())
        } else if let Some(number) = written.or(spelled.map(|at| (at + 1).into())) {
            (
                if unquoted[start + word.len()..].starts_with('月') { Kind::Month } else { Kind::Number },
                1,
                number.into(),
            )
        } else if let Some(month) =
            month(word).filter(|_| start > 0 && (word.len() > 3 || word.starts_with(char::is_uppercase)))
        {
            (Kind::Month, 1, month.into())
        } else if word.contains(|character: char| character.is_ascii_digit() || character == '@') {
            (Kind::Code, 1, word.into())
        } else if is_name(&tokens[at]) && !(start == 0 && is_known(word)) {
            let follows = |pair: &&[(usize, &str)]| {
                start > 0 && is_name(&pair[1]) && &unquoted[pair[0].0 + pair[0].1.len()..pair[1].0] == " "
            };
            let more = tokens[at..].windows(2).take_while(follows).count();
            let (last, word) = tokens[at + more];
            // Any word has a capital at the start of a sentence.
            (if start == 0 { Kind::Word } else { Kind::Name }, more + 1, unquoted[start..last + word.len()].into())
        } else if at > 0
            && is_among(tokens[at - 1].1, "in to from for of at about")
            && !is_plain(word)
            && !is_known(word)
        {
            (Kind::Word, 1, word.into())
        } else {
            at += 1;
            continue;
        };
        at += length;
        add(&mut rest, kind, start..tokens[at - 1].0 + tokens[at - 1].1.len(), value);
    }

    let characters: Vec<_> = rest.char_indices().collect();
    for pair in characters.windows(2).filter(|pair| is_unspaced(pair[1].1)) {
        let ((start, first), (next, second)) = (pair[0], pair[1]);
        let range = start..next + second.len_utf8();
        let number = UNSPACED_NUMBERS.chars().position(|digit| digit == if first == '两' { '二' } else { first });
        let is_part_of_larger =
            text.get(..start).is_some_and(|text| text.ends_with(|last| UNSPACED_NUMBERS.contains(last)));
        match number.filter(|_| "个位人张晚天间名月".contains(second) && !is_part_of_larger) {
            Some(number) => {
                add(&mut rest, if second == '月' { Kind::Month } else { Kind::Number }, range, (number + 1).into())
            }
            None if known.iter().any(|term| term.chars().eq([first, second]))
                || "年月日号".contains(second) && first == ' ' =>
            {
                blank(&mut rest, range)
            }
            None => {}
        }
    }
    // What is left of Chinese once the tool's words and the function words are gone.
    for run in runs(&glossed(&rest)) {
        let is_name = run.starts_with(is_unspaced) && (2..=5).contains(&run.chars().count());
        if let Some(start) = rest.find(run).filter(|_| is_name) {
            add(&mut rest, Kind::Name, start..start + run.len(), run.into());
        }
    }
    found
}
