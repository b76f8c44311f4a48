//! The numbers, months and weekdays of a text, and when two of them are the same.

use super::{
    hours::hour_of_day,
    numerals::{self, Numeral, first_word, is_digit},
};
use crate::text::{
    cues::Cues,
    fold_han,
    words::{is_stop_word, is_unspaced},
};
use std::ops::Range;

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october",
    "november", "december",
];
#[rustfmt::skip]
const WEEKDAYS: [&str; 7] = [
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday",
];
const SPANS: [&str; 10] = [
    "-", "–", "—", "~", "to", "until", "through", "and", "到", "至",
];
#[rustfmt::skip]
const ROUNDED_BEFORE: Cues = Cues(&[
    "about", "around", "roughly", "approximately", "approx", "nearly", "almost", "some", "close to",
    "circa", "estimated", "over", "above", "more than", "under", "below", "less than", "fewer than",
    "up to", "at least", "rounded", "rounds to", "~", "≈", "约", "近", "大概", "差不多", "超", "逾", "不到",
    "不足", "至少", "etwa", "rund", "ungefähr", "knapp", "environ", "près de", "unos", "casi", "cerca de",
    "aproximadamente",
]);
const ROUNDED_AFTER: Cues = Cues(&[
    "or so", "ish", "rounded", "roughly", "左右", "上下", "多", "余", "以上", "+",
]);
/// Units that a model converts without saying so: their names, what they measure, and their size.
const UNITS: &[(&[&str], char, f64)] = &[
    (&["second", "秒"], 't', 1.0 / 60.0),
    (&["minute", "min", "分钟"], 't', 1.0),
    (&["hour", "h", "小时", "个小时"], 't', 60.0),
    (&["day", "天"], 't', 1440.0),
    (&["week", "周"], 't', 10_080.0),
    (&["month", "个月"], 'y', 1.0),
    (&["year", "年"], 'y', 12.0),
    (&["decade"], 'y', 120.0),
    (&["centimetre", "centimeter", "cm", "厘米"], 'l', 0.01),
    (&["metre", "meter", "m", "米"], 'l', 1.0),
    (
        &["kilometre", "kilometer", "km", "公里", "千米"],
        'l',
        1000.0,
    ),
    (&["gram", "g", "克"], 'w', 1.0),
    (&["kilogram", "kg", "公斤", "千克"], 'w', 1000.0),
    (&["tonne", "吨"], 'w', 1e6),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Digits,
    Words,
    Month,
    Weekday,
}

#[derive(Clone, Debug)]
pub(super) struct Number {
    pub range: Range<usize>,
    pub kind: Kind,
    /// What it may stand for, the likeliest first.
    pub values: Vec<f64>,
    /// The word or character that follows it, without a plural's ending.
    pub unit: String,
    /// In the smallest unit of what it measures.
    measure: Option<(char, f64)>,
    /// Whether it is a piece of a date such as 2022-01-03, and so may be a month.
    is_in_date: bool,
    /// Whether a currency's sign stands before it.
    has_sign: bool,
    /// Of 24, if it is an hour and says of which half of the day.
    hour: Option<f64>,
}

pub(super) fn is_same(a: f64, b: f64) -> bool {
    (a - b).abs() <= a.abs().max(b.abs()) * 1e-9
}

impl Number {
    pub fn value(&self) -> f64 {
        self.values[0]
    }

    pub fn is_amount(&self) -> bool {
        matches!(self.kind, Kind::Digits | Kind::Words)
    }

    pub fn is_like(&self, other: &Self) -> bool {
        let is_month = |number: &Self| number.kind == Kind::Month || number.is_in_date;
        (self.is_amount() && other.is_amount())
            || self.kind == other.kind
            || (is_month(self) && is_month(other))
    }

    pub fn equals(&self, other: &Self) -> bool {
        let is_converted = matches!((self.measure, other.measure), (Some((a, own)), Some((b, theirs))) if a == b && is_same(own, theirs));
        let shares_value = self
            .values
            .iter()
            .any(|&own| other.values.iter().any(|&theirs| is_same(own, theirs)));
        let is_other_time = |a: &Self, b: &Self| {
            a.hour.is_some_and(|own| {
                b.hour.is_some_and(|theirs| own != theirs) || MONTHS.contains(&b.unit.as_str())
            })
        };
        self.is_like(other)
            && (shares_value || is_converted)
            && !is_other_time(self, other)
            && !is_other_time(other, self)
    }

    /// Whether both say what they count, and it is not the same.
    pub fn counts_other_than(&self, other: &Self) -> bool {
        let has_unit = |number: &Self| {
            number.unit.starts_with(char::is_alphabetic)
                && !is_stop_word(&number.unit)
                && !number.has_sign
        };
        let is_convertible = self.measure.is_some() && other.measure.is_some();
        self.is_amount()
            && has_unit(self)
            && has_unit(other)
            && self.unit != other.unit
            && !is_convertible
    }

    /// Whether the words around it in `text` say that it is not exact.
    pub fn is_hedged(&self, text: &str) -> bool {
        let before =
            &text[text.floor_char_boundary(self.range.start.saturating_sub(24))..self.range.start];
        let after = &text[self.range.start..text.floor_char_boundary(self.range.end + 20)];
        let has_no_number = |between: &str| {
            !between.contains(is_digit) || between.contains(['-', '–']) || between.contains(" to ")
        };
        ROUNDED_BEFORE
            .find(before)
            .iter()
            .any(|cue| has_no_number(&before[cue.end..]))
            || ROUNDED_AFTER.are_in(after)
    }

    /// Whether it is `exact` to fewer places, rounded either way.
    pub fn rounds(&self, exact: &Self) -> bool {
        // Only the last reading of "1.2k" has its thousand.
        let scaled = self
            .values
            .last()
            .filter(|_| Cues(&["k", "m", "b"]).has(&self.unit));
        // Among a passage's other numbers, one is often within a quarter.
        let is_near_enough = |value: f64| {
            self.unit == exact.unit || (value - exact.value()).abs() <= exact.value() * 0.1
        };
        let is_converted = match (self.measure, exact.measure) {
            (Some((a, own)), Some((b, theirs))) => {
                a == b && self.unit != exact.unit && (own - theirs).abs() <= theirs * 0.1
            }
            _ => false,
        };
        let mut values = [self.value()].into_iter().chain(scaled.copied());
        is_converted || values.any(|value| Self::is_rounded(value, exact) && is_near_enough(value))
    }

    fn is_rounded(value: f64, exact: &Self) -> bool {
        let exact_value = exact.value();
        let divides = |step: &f64| is_same((value / step).round() * step, value);
        let Some(step) = (-3..13).rev().map(|power| 10f64.powi(power)).find(divides) else {
            return false;
        };
        let gap = (value - exact_value).abs();
        // "About 45" and "about 1,500" are rounded to fives, and so must be nearer.
        let is_to_fives = divides(&(step * 5.0)) && gap < step * 5.0 && gap <= exact_value * 0.1;
        exact.is_amount() && (is_to_fives || (gap < step && gap <= exact_value * 0.25))
    }
}

/// Whether two numbers of a text are the ends of a span, as in "June to September".
pub(super) fn is_span(text: &str, first: &Number, last: &Number) -> bool {
    text.get(first.range.end..last.range.start)
        .is_some_and(|between| {
            SPANS.contains(&between.trim()) && (last.is_amount() || between.trim() != "and")
        })
}

pub(super) fn read(text: &str) -> Vec<Number> {
    let mut numbers: Vec<Number> = Vec::new();
    let mut end = 0;
    let mut previous = ' ';
    for (at, character) in text.char_indices() {
        let is_inside_word =
            character.is_ascii_alphabetic() && previous.is_alphabetic() && !is_unspaced(previous);
        previous = character;
        if at < end || is_inside_word || !character.is_alphanumeric() {
            continue;
        }
        let Some((kind, numeral)) = named(text, at).or_else(|| amount(&text[at..])) else {
            continue;
        };
        let (mut number, scale) = in_context(text, at, kind, numeral);
        end = number.range.end;
        if let Some(first) = numbers.last_mut() {
            if is_span(text, first, &number) {
                share_ends(first, &mut number, scale);
            } else if first.range.end == at
                && first.value() >= 1e4
                && number.value() < first.value()
            {
                // 1万2000
                first.values[0] += number.value();
                first.range.end = end;
                continue;
            } else {
                add_up(&text[first.range.end.min(at)..at], first, &mut number);
            }
        }
        numbers.push(number);
    }
    numbers
}

/// "2 to 3 million", "6到9月" and "2019–20".
fn share_ends(first: &mut Number, last: &mut Number, scale: f64) {
    first.values.push(first.value() * scale);
    if first.is_amount() {
        first.unit.clone_from(&last.unit);
    }
    first.is_in_date |= last.kind == Kind::Month;
    if (1000.0..3000.0).contains(&first.value()) && last.value() < 100.0 {
        last.values
            .push(first.value() - first.value() % 100.0 + last.value());
    }
}

/// Each part of "1 hour and 35 minutes" measures the whole.
fn add_up(between: &str, first: &mut Number, last: &mut Number) {
    let words = between
        .split([' ', '又', '零'])
        .filter(|word| !matches!(*word, "" | "and"));
    if let (Some((a, large)), Some((b, small))) = (first.measure, last.measure)
        && a == b
        && small < large / first.value()
        && words.count() == 1
        && !between.contains([',', '，', '、', ';', '/', '('])
    {
        first.measure = Some((a, large + small));
        last.measure = first.measure;
    }
}

/// A month or a weekday by its name.
fn named(text: &str, at: usize) -> Option<(Kind, Numeral)> {
    let here = &text[at..];
    let found = |kind, length, index: usize| {
        let values = vec![index as f64 + 1.0];
        Some((kind, Numeral { length, values }))
    };
    if let Some(day) = ["星期", "礼拜", "周", "週"]
        .iter()
        .find_map(|word| here.strip_prefix(word))
    {
        let index = "一二三四五六日天"
            .chars()
            .position(|name| day.starts_with(name))?;
        // 每周三次 is three times a week.
        let counts = day[3..].starts_with(['次', '天', '个']);
        return found(Kind::Weekday, here.len() - day.len() + 3, index.min(6)).filter(|_| !counts);
    }
    if !here.starts_with(|first: char| first.is_ascii_uppercase()) {
        return None;
    }
    let (word, rest) = first_word(here);
    let is_by_digit = rest.trim_start_matches([' ', '.']).starts_with(is_digit)
        || text[..at].trim_end().ends_with(is_digit);
    // "May I" is no month, and "Sun" and "Mar" may be names.
    if word == "may" && !is_by_digit && !text[..at].trim_end().ends_with(char::is_alphabetic) {
        return None;
    }
    let is_short = (3..=4).contains(&word.len())
        && (is_by_digit || rest.starts_with(['–', '-']) || text[..at].ends_with(['–', '-']));
    let is_called =
        |name: &&str| word.trim_end_matches('s') == *name || (is_short && name.starts_with(&word));
    match MONTHS.iter().position(is_called) {
        Some(index) => found(Kind::Month, word.len(), index),
        None => found(
            Kind::Weekday,
            word.len(),
            WEEKDAYS.iter().position(is_called)?,
        ),
    }
}

fn amount(text: &str) -> Option<(Kind, Numeral)> {
    match numerals::digits(text) {
        Some(numeral) => Some((Kind::Digits, numeral)),
        None => Some((
            Kind::Words,
            numerals::english(text).or_else(|| numerals::chinese(text))?,
        )),
    }
}

/// The number with what the words around it add, and the factor by which they multiply it.
fn in_context(text: &str, at: usize, mut kind: Kind, numeral: Numeral) -> (Number, f64) {
    let Numeral {
        mut length,
        mut values,
    } = numeral;
    let mut scale = 1.0;
    if let Some(factor) =
        numerals::scale(&text[at + length..]).filter(|_| matches!(kind, Kind::Digits | Kind::Words))
    {
        scale = factor.values[0];
        length += factor.length;
        values.iter_mut().for_each(|value| *value *= scale);
    }
    let value = values[0];
    let before = &text[..at];
    let touching = &text[at + length..];
    let after = touching.trim_start_matches([' ', '-', '\u{a0}']);
    let word = first_word(after).0;
    let unit = match after.chars().next() {
        _ if word.len() > 2 => word.trim_end_matches('s').to_owned(),
        _ if !word.is_empty() => word,
        next => next.map(fold_han).into_iter().collect(),
    };
    match (unit.as_str(), touching.len() == after.len()) {
        ("月", _) if value <= 12.0 => {
            kind = Kind::Month;
            length = text.len() - after.len() + '月'.len_utf8() - at;
        }
        ("%" | "percent", _) => values.push(value / 100.0),
        // 打8.5折 is 15% off.
        ("折", _) if value < 10.0 => values.push(100.0 - value * 10.0),
        ("k", true) => values.push(value * 1e3),
        ("m", true) => values.push(value * 1e6),
        ("b", true) => values.push(value * 1e9),
        _ => {}
    }
    let is_hour = Cues(&[":", "pm", "p", "o", "点", "时", "uhr", "h"]).has(&unit)
        || Cues(&["in the evening", "in the afternoon", "at night"]).begins(after);
    if is_hour && value <= 12.0 {
        values.push(value + 12.0);
    }
    let hour = hour_of_day(before, &text[at..], value, after);
    let is_named = |name: &&str| {
        if name.is_ascii() {
            **name == unit
        } else {
            after.starts_with(name)
        }
    };
    let measure = UNITS.iter().find(|(names, ..)| names.iter().any(is_named));
    let joins = ['-', '/', '.'];
    let is_in_date = before
        .strip_suffix(joins)
        .is_some_and(|before| before.ends_with(is_digit))
        || touching
            .strip_prefix(joins)
            .is_some_and(|after| after.starts_with(is_digit))
        || text[at..at + length].matches('.').count() == 2;
    let number = Number {
        range: at..at + length,
        kind,
        values,
        unit,
        measure: measure.map(|&(_, what, size)| (what, value * size)),
        is_in_date,
        hour,
        has_sign: before.trim_end().ends_with(['$', '€', '£', '¥', '￥']),
    };
    (number, scale)
}

#[cfg(test)]
mod tests {
    use super::read;

    fn are_equal(a: &str, b: &str) -> bool {
        let (a, b) = (read(a), read(b));
        !a.is_empty() && a.iter().all(|own| b.iter().any(|other| own.equals(other)))
    }

    #[test]
    fn one_number_in_many_spellings() {
        for spellings in [
            &[
                "1,280",
                "1280",
                "一千二百八十",
                "1 280",
                "1.280",
                "１２８０",
                "twelve hundred and eighty",
            ][..],
            &[
                "2.5 million",
                "2,500,000",
                "250万",
                "两百五十万",
                "two and a half million",
                "2.5m",
            ],
            &["12000", "1万2000", "一万二", "1.2萬", "12k"],
            &["2.6", "2,6", "二点六", "2.60"],
            &[
                "3 January 2022",
                "2022年1月3日",
                "2022-01-03",
                "Jan 3, 2022",
                "二〇二二年一月三日",
            ],
            &["9 pm", "21 h", "nine in the evening", "晚上九点"],
            &["25%", "a quarter", "四分之一", "百分之二十五"],
            &["07:45", "7:45 a.m.", "早上7:45"],
            &["95 minutes", "1 hour and 35 minutes", "1小时35分钟"],
            &["150 minutes", "two and a half hours", "两个半小时"],
            &["Mondays", "周一", "星期一"],
            &["1005", "一千零五", "one thousand and five"],
        ] {
            for other in &spellings[1..] {
                assert!(are_equal(spellings[0], other), "{other}");
                assert!(are_equal(other, spellings[0]), "{other}");
            }
        }
    }

    #[test]
    fn near_misses_differ() {
        for (a, b) in [
            ("1820", "1,280"),
            ("3 billion", "3 million"),
            ("3", "3.5"),
            ("March", "3 rooms"),
            ("7:45 p.m.", "07:45"),
            ("10:15 am", "22:15"),
            ("上午5点", "下午5点"),
            ("nine in the morning", "9 pm"),
            ("5千米", "5000元"),
            ("10000000", "千万不要"),
        ] {
            assert!(!are_equal(a, b), "{a}");
        }
    }
}
