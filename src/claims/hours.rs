//! Which half of the day an hour is in.

use super::numerals::is_digit;
use crate::text::cues::Cues;

const AM: Cues = Cues(&["am", "a.m", "in the morning"]);
const PM: Cues = Cues(&["pm", "p.m", "in the afternoon", "in the evening"]);

/// The hour of 24, if the number is an hour and its text says which. `written` starts at it, and `after` follows it.
pub(super) fn hour_of_day(before: &str, written: &str, value: f64, after: &str) -> Option<f64> {
    if before.ends_with(':') || value >= 24.0 {
        return None;
    }
    let has_minutes = after
        .strip_prefix(':')
        .is_some_and(|rest| rest.starts_with(is_digit));
    let rest = after.trim_start_matches(|next| has_minutes && (is_digit(next) || next == ':'));
    let follows = |words: &[&str]| {
        (has_minutes || after.starts_with(['点', '點']))
            && words.iter().any(|word| before.trim_end().ends_with(word))
    };
    if value > 12.0 {
        has_minutes.then_some(value)
    } else if AM.begins(rest) || (value < 12.0 && follows(&["上午", "早上", "凌晨"])) {
        Some(value % 12.0)
    } else if PM.begins(rest) || (value < 12.0 && follows(&["下午", "晚上", "傍晚"])) {
        Some(value % 12.0 + 12.0)
    } else {
        (has_minutes && written.starts_with('0')).then_some(value)
    }
}
