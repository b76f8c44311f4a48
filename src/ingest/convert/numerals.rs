//! The ways in which headings and the items of lists are counted.

use super::blocks::{Block, escaped};

#[derive(Clone, Copy, PartialEq)]
pub enum Numerals {
    Decimal,
    TwoDigits,
    Ordinal,
    Letters,
    CapitalLetters,
    Roman,
    CapitalRoman,
    Circled,
    Chinese,
    ChineseFormal,
    /// 甲, 乙, 丙.
    Stems,
}

impl Numerals {
    /// By how the first item is written, which is how HTML and OpenDocument name them.
    pub fn starting_with(first: &str) -> Self {
        match first.split(',').next().unwrap_or_default() {
            "01" => Self::TwoDigits,
            "1st" => Self::Ordinal,
            "a" => Self::Letters,
            "A" => Self::CapitalLetters,
            "i" => Self::Roman,
            "I" => Self::CapitalRoman,
            "①" => Self::Circled,
            "一" => Self::Chinese,
            "壹" => Self::ChineseFormal,
            "甲" => Self::Stems,
            _ => Self::Decimal,
        }
    }

    pub fn write(self, number: usize) -> String {
        match (self, number) {
            (Self::TwoDigits, _) => format!("{number:02}"),
            (Self::Ordinal, _) => format!("{number}{}", ordinal_ending(number)),
            // After z come aa and bb.
            (Self::Letters, 1..=260) => char::from(b'a' + ((number - 1) % 26) as u8)
                .to_string()
                .repeat(number.div_ceil(26)),
            (Self::CapitalLetters, _) => Self::Letters.write(number).to_uppercase(),
            (Self::Roman, 1..4000) => roman(number),
            (Self::CapitalRoman, _) => Self::Roman.write(number).to_uppercase(),
            (Self::Circled, 1..=20) => String::from_iter(char::from_u32(0x245F + number as u32)),
            (Self::Chinese, 10..20) => {
                chinese(number, "零一二三四五六七八九", "十百千").replacen('一', "", 1)
            }
            (Self::Chinese, 1..10_000) => chinese(number, "零一二三四五六七八九", "十百千"),
            (Self::ChineseFormal, 1..10_000) => chinese(number, "零壹贰叁肆伍陆柒捌玖", "拾佰仟"),
            (Self::Stems, 1..=10) => {
                String::from_iter("甲乙丙丁戊己庚辛壬癸".chars().nth(number - 1))
            }
            _ => number.to_string(),
        }
    }
}

fn ordinal_ending(number: usize) -> &'static str {
    match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    }
}

fn roman(mut number: usize) -> String {
    #[rustfmt::skip]
    const VALUES: [(usize, &str); 13] = [
        (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"),
        (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
    ];
    let mut out = String::new();
    for (value, letters) in VALUES {
        out.push_str(&letters.repeat(number / value));
        number %= value;
    }
    out
}

fn chinese(number: usize, digits: &str, units: &str) -> String {
    let mut out = String::new();
    for place in (0..4).rev() {
        let digit = number / 10_usize.pow(place) % 10;
        if digit > 0 || !(out.is_empty() || out.ends_with('零')) {
            out.extend(digits.chars().nth(digit));
        }
        if digit > 0 && place > 0 {
            out.extend(units.chars().nth(place as usize - 1));
        }
    }
    out.trim_end_matches('零').to_owned()
}

/// Inline Markdown after its label, if it has one.
pub fn labelled(label: Option<&str>, text: String) -> String {
    match label.map(str::trim) {
        Some(label) if !label.is_empty() && !text.trim().is_empty() => {
            format!("{} {}", escaped(label), text.trim_start())
        }
        _ => text,
    }
}

/// An item of a list. Markdown numbers only as `1.`, so any other label goes into the text.
pub fn item(depth: usize, label: Option<&str>, text: String) -> Block {
    let digits = label.and_then(|label| label.strip_suffix('.'));
    let number = digits
        .filter(|digits| !digits.starts_with('0'))
        .and_then(|digits| digits.parse().ok());
    Block::Item {
        depth,
        number,
        text: labelled(label.filter(|_| number.is_none()), text),
    }
}
