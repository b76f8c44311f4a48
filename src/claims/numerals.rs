//! The value of a number as it is written: in digits, in English words or in Chinese numerals.

use crate::text::{fold_han, script::half_width};

#[rustfmt::skip]
const SMALL: [&str; 20] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
];
const TENS: [&str; 8] = [
    "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
];
const ORDINALS: [&str; 12] = [
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
    "eleventh", "twelfth",
];
/// Where one begins with another, the longer comes first.
#[rustfmt::skip]
const SCALES: &[(&str, f64)] = &[
    ("hundred", 1e2), ("thousand", 1e3), ("millionen", 1e6), ("millions", 1e6), ("million", 1e6),
    ("millones", 1e6), ("milliarden", 1e9), ("milliards", 1e9), ("billion", 1e9), ("bn", 1e9),
    ("trillion", 1e12), ("dozen", 12.0), ("万亿", 1e12), ("千亿", 1e11), ("百亿", 1e10), ("千万", 1e7),
    ("百万", 1e6), ("亿", 1e8), ("億", 1e8), ("万", 1e4), ("萬", 1e4), ("千", 1e3),
];
/// 千 begins these units, and then multiplies nothing.
const KILO_UNITS: [char; 7] = ['米', '克', '瓦', '卡', '帕', '伏', '焦'];

/// A number at the start of a text.
pub(super) struct Numeral {
    /// In bytes.
    pub length: usize,
    /// What it may stand for, the likeliest first: "1.280" is one number in London and another in Berlin.
    pub values: Vec<f64>,
}

impl Numeral {
    fn new(text: &str, rest: &str, values: Vec<f64>) -> Self {
        Self {
            length: text.len() - rest.len(),
            values,
        }
    }
}

pub(super) fn is_digit(character: char) -> bool {
    half_width(character).is_ascii_digit()
}

/// "1,280", "1 280", "2.6" or "2,6".
pub(super) fn digits(text: &str) -> Option<Numeral> {
    let mut rest = text.strip_prefix(is_digit)?.trim_start_matches(is_digit);
    while let Some(next) = rest.strip_prefix([',', '.', ' ', '\u{a0}', '\u{202f}', '\'']) {
        let after = next.trim_start_matches(is_digit);
        let count = next.len() - after.len();
        let so_far = &text[..text.len() - rest.len()];
        let is_first_mark = so_far.chars().all(is_digit);
        let is_group = count == 3 && (!is_first_mark || so_far.len() <= 3);
        // Not in a list such as 3,5,8.
        let is_decimal_comma =
            rest.starts_with(',') && !after.starts_with(',') && !so_far.contains(',');
        let is_fraction = count > 0 && (rest.starts_with('.') || is_decimal_comma);
        if !is_group && !is_fraction {
            break;
        }
        rest = after;
    }
    let written: String = text[..text.len() - rest.len()]
        .chars()
        .map(half_width)
        .collect();
    let read_with = |point: char| {
        let kept = written
            .chars()
            .filter(|&next| next.is_ascii_digit() || next == point);
        kept.collect::<String>()
            .replace(',', ".")
            .parse::<f64>()
            .ok()
    };
    // A mark that is followed by other than three digits can only be the decimal one.
    let last = written
        .rfind([',', '.'])
        .filter(|at| written.len() - at != 4);
    let mut values: Vec<f64> = match last {
        Some(at) if written[at..].starts_with(',') => read_with(',').into_iter().collect(),
        Some(_) => read_with('.').into_iter().collect(),
        None => [read_with('.'), read_with(',')]
            .into_iter()
            .flatten()
            .collect(),
    };
    // "3,5" may be two numbers, as may "tram 28 100 metres on" and the date "3.1.2022".
    if values.is_empty()
        || written.contains(' ')
        || last.is_some_and(|at| written[at..].starts_with(','))
    {
        values.extend(written.split([',', '.', ' ']).flat_map(str::parse::<f64>));
    }
    (!values.is_empty()).then(|| Numeral::new(text, rest, values))
}

/// "million" or "万", after a number.
pub(super) fn scale(text: &str) -> Option<Numeral> {
    let start = text.strip_prefix([' ', '-', '多', '余']).unwrap_or(text);
    SCALES.iter().find_map(|&(word, factor)| {
        let rest = start.get(word.len()..)?;
        let goes_on = if word.is_ascii() {
            rest.starts_with(|next: char| next.is_ascii_alphabetic())
        } else {
            word == "千" && rest.starts_with(KILO_UNITS)
        };
        (start[..word.len()].eq_ignore_ascii_case(word) && !goes_on)
            .then(|| Numeral::new(text, rest, vec![factor]))
    })
}

/// The word that a text begins with, in lower case, and what follows it.
pub(super) fn first_word(text: &str) -> (String, &str) {
    let rest = text.trim_start_matches(|next: char| next.is_ascii_alphabetic());
    (text[..text.len() - rest.len()].to_ascii_lowercase(), rest)
}

fn small(word: &str) -> Option<f64> {
    let place = |list: &[&str]| list.iter().position(|known| *known == word);
    let cardinal = place(&SMALL).or(place(&TENS).map(|at| at * 10 + 20));
    let as_cardinal = word.strip_suffix("ieth").map(|stem| format!("{stem}y"));
    let as_cardinal = as_cardinal.or(word
        .strip_suffix("teenth")
        .map(|stem| format!("{stem}teen")));
    match cardinal.or(place(&ORDINALS).map(|at| at + 1)) {
        Some(value) => Some(value as f64),
        None => small(&as_cardinal?),
    }
}

/// "twelve hundred and eighty", "a dozen" or "two and a half".
pub(super) fn english(text: &str) -> Option<Numeral> {
    let (word, mut rest) = first_word(text);
    let alone = |values: &[f64]| Some(Numeral::new(text, rest, values.to_vec()));
    let mut group = match word.as_str() {
        "half" => return alone(&[0.5, 50.0, 30.0]),
        "quarter" => return alone(&[0.25, 25.0, 15.0]),
        "once" | "single" => return alone(&[1.0]),
        "twice" | "double" | "both" | "pair" => return alone(&[2.0]),
        "noon" | "midday" => return alone(&[12.0]),
        "midnight" => return alone(&[12.0, 0.0, 24.0]),
        "a" if scale(rest).is_some() => 1.0,
        word => small(word)?,
    };
    let mut total = 0.0;
    let mut room = if group >= 20.0 { 10.0 } else { 0.0 };
    loop {
        if let Some(after) = rest.strip_prefix(" and a half") {
            group += 0.5;
            rest = after;
        }
        if let Some(Numeral { length, values }) = scale(rest) {
            group *= values[0];
            room = values[0];
            rest = &rest[length..];
            if room > 100.0 {
                total += std::mem::take(&mut group);
            }
            continue;
        }
        let joined = rest.strip_prefix(" and ").filter(|_| room >= 100.0);
        let (word, after) =
            first_word(joined.or(rest.strip_prefix([' ', '-'])).unwrap_or_default());
        match small(&word).filter(|&value| value < room && word != "second") {
            Some(value) => {
                group += value;
                room = if value >= 20.0 { 10.0 } else { 0.0 };
                rest = after;
            }
            None => return Some(Numeral::new(text, rest, vec![total + group])),
        }
    }
}

fn han_digit(character: char) -> Option<f64> {
    match fold_han(character) {
        '〇' => Some(0.0),
        '两' => Some(2.0),
        other => Some(
            "零一二三四五六七八九"
                .chars()
                .position(|digit| digit == other)? as f64,
        ),
    }
}

fn han_place(character: char) -> Option<f64> {
    let places = [
        ('十', 1e1),
        ('百', 1e2),
        ('千', 1e3),
        ('万', 1e4),
        ('亿', 1e8),
    ];
    let (_, value) = places
        .into_iter()
        .find(|&(place, _)| place == fold_han(character))?;
    Some(value)
}

/// "一千二百八十", "二〇二二", "二点六", "两个半" or "四分之一".
pub(super) fn chinese(text: &str) -> Option<Numeral> {
    if let Some(rest) = text.strip_prefix('半') {
        return Some(Numeral::new(text, rest, vec![0.5, 50.0, 30.0]));
    }
    if let Some(after) = text.strip_prefix("百分之") {
        let (values, rest) = han_number(after)?;
        return Some(Numeral::new(text, rest, values));
    }
    let (mut values, mut rest) = han_number(text)?;
    if let Some((above, after)) = rest.strip_prefix("分之").and_then(han_number) {
        let share = above[0] / values[0];
        values = vec![share, share * 100.0, above[0], values[0]];
        rest = after;
    } else if let Some(after) = rest.strip_prefix("个半") {
        values[0] += 0.5;
        rest = after;
    } else if rest.starts_with('成') {
        values.push(values[0] * 10.0);
    }
    Some(Numeral::new(text, rest, values))
}

fn han_number(text: &str) -> Option<(Vec<f64>, &str)> {
    // 千万 and 万一 are words.
    text.strip_prefix(|first| han_digit(first).is_some() || first == '十')?;
    let rest = text.trim_start_matches(|next| han_digit(next).or(han_place(next)).is_some());
    let mut written = &text[..text.len() - rest.len()];
    if rest.starts_with(KILO_UNITS) {
        written = written.strip_suffix('千').unwrap_or(written);
    }
    let rest = &text[written.len()..];
    let spelled: Option<Vec<f64>> = written.chars().map(han_digit).collect();
    let whole = match spelled {
        // 三四天 is three or four days.
        Some(digits) if digits.len() == 2 => return Some((digits, rest)),
        Some(digits) => digits.iter().fold(0.0, |sum, digit| sum * 10.0 + digit),
        None => by_places(written),
    };
    let Some(decimals) = rest.strip_prefix('点') else {
        return Some((vec![whole], rest));
    };
    let after = decimals.trim_start_matches(|next| han_digit(next).is_some());
    // 九点三十分 is a time of day.
    if after.len() == decimals.len() || after.starts_with(['十', '刻']) {
        return Some((vec![whole], rest));
    }
    let digits = decimals[..decimals.len() - after.len()]
        .chars()
        .filter_map(han_digit);
    let fraction = digits.rfold(0.0, |sum, digit| (sum + digit) / 10.0);
    Some((vec![whole + fraction], after))
}

fn by_places(written: &str) -> f64 {
    let mut total = 0.0;
    let mut group = 0.0;
    let mut digit = 0.0;
    // In 一千二 the last digit has the next place down; in 一千零二 it does not.
    let mut implied = 1.0;
    for character in written.chars() {
        match (han_digit(character), han_place(character)) {
            (Some(0.0), _) => implied = 1.0,
            (Some(value), _) => digit = value,
            (_, Some(place)) => {
                if place == 1e8 {
                    total = (total + group + digit) * place;
                    group = 0.0;
                } else if place == 1e4 {
                    total += (group + digit) * place;
                    group = 0.0;
                } else {
                    group += f64::max(digit, 1.0) * place;
                }
                digit = 0.0;
                implied = place / 10.0;
            }
            _ => {}
        }
    }
    total + group + digit * implied
}
