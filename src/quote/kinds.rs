//! Whether a text holds the kind of thing that a question asks for.

use super::{question::Presence, wants::Wants};
use crate::text::{cues::Cues, script::Script};
use std::ops::Range;

const NUMBERS: Cues = Cues(&[
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "fifteen",
    "twenty",
    "thirty",
    "forty",
    "fifty",
    "sixty",
    "seventy",
    "eighty",
    "ninety",
    "hundred",
    "thousand",
    "million",
    "billion",
    "half",
    "once",
    "twice",
    "every",
    "daily",
    "weekly",
    "monthly",
    "free",
    "unlimited",
    "一",
    "二",
    "两",
    "三",
    "四",
    "五",
    "六",
    "七",
    "八",
    "九",
    "十",
    "百",
    "千",
    "万",
    "半",
    "每",
    "免费",
]);
const TIMES: Cues = Cues(&[
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
    "mondays",
    "tuesdays",
    "wednesdays",
    "thursdays",
    "fridays",
    "saturdays",
    "sundays",
    "noon",
    "midnight",
    "morning",
    "afternoon",
    "evening",
    "night",
    "spring",
    "summer",
    "autumn",
    "winter",
    "when",
    "after",
    "before",
    "until",
    "if",
    "周",
    "晚",
    "早",
]);
/// Unlike single characters, these are seldom part of another word.
const CHINESE_TIMES: Cues = Cues(&[
    "周一",
    "周二",
    "周三",
    "周四",
    "周五",
    "周六",
    "周日",
    "周末",
    "星期",
    "工作日",
    "每天",
    "每周",
    "每月",
    "早上",
    "上午",
    "中午",
    "下午",
    "傍晚",
    "晚上",
    "夜间",
    "凌晨",
]);
const DATE_UNITS: [char; 5] = ['月', '日', '号', '点', '时'];

/// A number is beside a word if at most this many bytes are between them.
const BESIDE: usize = 18;

/// Where a text has numbers in digits that are neither the question's nor part of a name.
fn figures(text: &str, presence: &Presence) -> Vec<Range<usize>> {
    let mut figures = Vec::new();
    let mut end = 0;
    for (start, _) in text.match_indices(|character: char| character.is_ascii_digit()) {
        if start < end {
            continue;
        }
        let after =
            text[start..].trim_start_matches(|next: char| next.is_ascii_digit() || next == '.');
        end = text.len() - after.len();
        let is_in_name = text[..start].ends_with(|before: char| before.is_ascii_alphabetic());
        if !is_in_name && !presence.covers(start) {
            figures.push(start..end);
        }
    }
    figures
}

/// From 0 to 1. What the question itself says does not count.
pub fn holds(wants: Wants, text: &str, presence: &Presence) -> f32 {
    if !matches!(wants, Wants::Number | Wants::Time) {
        return 1.0;
    }
    let mut has_date = false;
    let mut has_year = false;
    let mut has_amount = false;
    for figure in figures(text, presence) {
        let unit = text[figure.end..].trim_start();
        if unit.starts_with('年') && figure.len() == 4 {
            has_year = true;
        } else if unit.starts_with(DATE_UNITS) {
            has_date = true;
        } else {
            has_amount = true;
        }
    }
    let has = |cues: Cues| {
        cues.find(text)
            .iter()
            .any(|cue| !presence.covers(cue.start))
    };
    // Chinese numerals are part of many words that are no numbers, and its dates have units that amounts lack.
    let is_chinese = Script::dominant(text) == Some(Script::Han);
    match (wants, is_chinese) {
        (Wants::Number, _) if has_amount => 1.0,
        (Wants::Number, false) if has(NUMBERS) => 0.8,
        (Wants::Number, true) if has(NUMBERS) => 0.5,
        (Wants::Time, _) if has_date => 1.0,
        (Wants::Time, true) if has(CHINESE_TIMES) => 0.8,
        (Wants::Time, _) if has_year => 0.6,
        (Wants::Time, false) if has(TIMES) => 1.0,
        (Wants::Time, true) if has(TIMES) => 0.5,
        (Wants::Time, false) if has_amount || has(NUMBERS) => 0.8,
        (Wants::Time, true) if has_amount || has(NUMBERS) => 0.2,
        _ => 0.0,
    }
}

/// Whether some number stands beside a word of the question.
pub fn has_number_beside(text: &str, presence: &Presence) -> bool {
    let mut numbers = figures(text, presence);
    numbers.extend(
        NUMBERS
            .find(text)
            .into_iter()
            .filter(|cue| !presence.covers(cue.start)),
    );
    let is_beside = |number: &Range<usize>| {
        let mut words = presence.places.iter();
        words
            .any(|(word, _)| word.start <= number.end + BESIDE && number.start <= word.end + BESIDE)
    };
    numbers.iter().any(is_beside)
}
