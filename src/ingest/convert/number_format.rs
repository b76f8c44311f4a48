//! A spreadsheet's number as its cell shows it.

use super::blocks::one_line;
use calamine::{ExcelDateTime, ExcelDateTimeType};
use ssfmt::{FormatOptions, NumberFormat};

/// Excel allows no longer one.
const LONGEST_CODE: usize = 255;

#[derive(Default)]
pub struct Format(Option<NumberFormat>);

impl Format {
    /// `code` is such as `0.0%` or `"£"#,##0.00`. One that is not understood shows the number in full.
    pub fn new(code: &str) -> Self {
        let is_plain =
            code.eq_ignore_ascii_case("general") || code == "@" || code.len() > LONGEST_CODE;
        Self(NumberFormat::parse(code).ok().filter(|_| !is_plain))
    }

    pub fn show_text(&self, text: &str) -> String {
        let shown = self
            .0
            .as_ref()
            .map(|format| format.format_text(text, &FormatOptions::default()));
        shown
            .filter(|shown| shown.contains(text))
            .unwrap_or_else(|| text.to_owned())
    }

    pub fn show(&self, number: f64) -> String {
        let format = self.0.as_ref().filter(|_| number.abs() < 1e15);
        if format.is_some_and(NumberFormat::is_date_format) {
            return date(&ExcelDateTime::new(
                number,
                ExcelDateTimeType::DateTime,
                false,
            ));
        }
        let shown =
            format.and_then(|format| format.try_format(number, &FormatOptions::default()).ok());
        let shown = shown
            .map(|shown| one_line(&shown))
            .filter(|shown| !shown.is_empty());
        // Excel keeps fifteen digits, which hides the noise of binary fractions.
        shown.unwrap_or_else(|| {
            format!("{number:.14e}")
                .parse()
                .unwrap_or(number)
                .to_string()
        })
    }
}

/// In ISO form, since 01/02/2024 means another day to another reader.
pub fn date(time: &ExcelDateTime) -> String {
    const YEAR_10000: f64 = 2_958_466.0;
    let days = time.as_f64();
    if !(0.0..YEAR_10000).contains(&days) {
        return days.to_string();
    }
    if time.is_duration() || days < 1.0 {
        let seconds = (days * 86_400.0).round() as u64;
        return format!(
            "{:02}:{:02}:{:02}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        );
    }
    match time.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}
