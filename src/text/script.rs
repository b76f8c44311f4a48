//! Which writing system a character or a text belongs to.

use serde::{Deserialize, Serialize};

/// Libraries store this by position, so adding to it or reordering it is a change of format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Script {
    Latin,
    Cyrillic,
    Han,
    Kana,
    Hangul,
    /// Thai and its neighbours, which also write no spaces between words.
    Thai,
    Other,
}

impl Script {
    const ALL: [Self; 7] = [
        Self::Latin,
        Self::Cyrillic,
        Self::Han,
        Self::Kana,
        Self::Hangul,
        Self::Thai,
        Self::Other,
    ];

    /// `None` for digits, punctuation and symbols.
    #[inline]
    pub fn of(character: char) -> Option<Self> {
        Some(match character as u32 {
            0..=0x7F => return character.is_ascii_alphabetic().then_some(Self::Latin),
            0x4E00..=0x9FFF
            | 0x3400..=0x4DBF
            | 0x3005
            | 0x3007
            | 0xF900..=0xFAFF
            | 0x20000..=0x323AF => Self::Han,
            0x3041..=0x309F | 0x30A1..=0x30FA | 0x30FC..=0x30FF | 0xFF66..=0xFF9F => Self::Kana,
            0xAC00..=0xD7A3 | 0x1100..=0x11FF => Self::Hangul,
            0x0E01..=0x0E3A
            | 0x0E40..=0x0E4E
            | 0x0E81..=0x0ECE
            | 0x1000..=0x103F
            | 0x1780..=0x17D3 => Self::Thai,
            _ if !character.is_alphabetic() => return None,
            0x80..=0x24F | 0x1E00..=0x1EFF | 0xFF21..=0xFF5A => Self::Latin,
            0x400..=0x52F => Self::Cyrillic,
            _ => Self::Other,
        })
    }

    /// Whether words must be found without the help of spaces. Korean has spaces, but joins particles to its words.
    pub fn is_unspaced(self) -> bool {
        matches!(self, Self::Han | Self::Kana | Self::Hangul | Self::Thai)
    }

    /// The script that carries most of the text's words.
    pub fn dominant(text: &str) -> Option<Self> {
        if text.is_ascii() {
            return text
                .bytes()
                .any(|byte| byte.is_ascii_alphabetic())
                .then_some(Self::Latin);
        }
        let mut weights = [0; Self::ALL.len()];
        let start = &text[..text.floor_char_boundary(3000)];
        weights[Self::Latin as usize] = start.bytes().filter(u8::is_ascii_alphabetic).count();
        for script in start
            .chars()
            .filter(|character| !character.is_ascii())
            .filter_map(Self::of)
        {
            weights[script as usize] += if script.is_unspaced() { 4 } else { 1 };
        }
        Self::ALL
            .into_iter()
            .filter(|&script| weights[script as usize] > 0)
            .max_by_key(|&script| weights[script as usize])
    }
}

/// The ASCII character for its full-width form.
pub fn half_width(character: char) -> char {
    match character {
        '！'..='～' => char::from((character as u32 - 0xFEE0) as u8),
        _ => character,
    }
}
