//! Enough of a guess at a text's language to tell a translation from a sentence about something else.

use crate::text::script::Script;

/// Frequent words that few of the other languages have.
const FUNCTION_WORDS: [&[&str]; 7] = [
    &[
        "the", "and", "of", "to", "is", "are", "that", "it", "with", "for", "can", "you", "from",
        "by", "be", "at", "on", "has",
    ],
    &[
        "der", "die", "das", "und", "ist", "nicht", "mit", "ein", "eine", "für", "von", "sind",
        "zu", "im", "bis", "bei", "den", "dem", "wird", "sie", "wie",
    ],
    &[
        "le", "les", "des", "est", "et", "une", "du", "pour", "dans", "sont", "pas", "au", "vous",
        "sur", "à", "il", "de", "la", "un",
    ],
    &[
        "el", "los", "las", "es", "y", "una", "del", "por", "para", "con", "se", "al", "que", "en",
        "de", "la", "un",
    ],
    &[
        "os", "é", "uma", "não", "da", "dos", "em", "com", "são", "ao", "que", "de", "o", "para",
    ],
    &[
        "il", "gli", "è", "di", "che", "della", "per", "sono", "non", "una", "la", "un",
    ],
    &[
        "het", "een", "van", "zijn", "niet", "voor", "op", "wordt", "de", "en",
    ],
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Language {
    script: Option<Script>,
    /// Its place in `FUNCTION_WORDS`, if any of them shows it.
    latin: Option<usize>,
}

impl Language {
    pub fn of(text: &str) -> Self {
        let start = text[..text.floor_char_boundary(1500)].to_lowercase();
        // Japanese has more kanji than kana in many sentences.
        let has_kana = start
            .chars()
            .filter(|&next| Script::of(next) == Some(Script::Kana))
            .count()
            > 2;
        let script = if has_kana {
            Some(Script::Kana)
        } else {
            Script::dominant(&start)
        };
        let mut counts = [0; FUNCTION_WORDS.len()];
        for word in start.split(|next: char| !next.is_alphabetic()) {
            for (count, words) in counts.iter_mut().zip(FUNCTION_WORDS) {
                *count += usize::from(words.contains(&word));
            }
        }
        let best = (0..counts.len()).rev().max_by_key(|&at| counts[at]);
        Self {
            script,
            latin: best.filter(|&at| counts[at] > 0 && script == Some(Script::Latin)),
        }
    }

    /// A short sentence may not show its language, and then has that of the text around it.
    pub fn or(self, around: Self) -> Self {
        if self.script == around.script && self.latin.is_none() {
            around
        } else {
            self
        }
    }

    pub fn differs_from(self, other: Self) -> bool {
        // A table or a list has no function words, and is taken for English.
        self.script != other.script || self.latin.unwrap_or(0) != other.latin.unwrap_or(0)
    }

    /// Whether `numerals` reads its numbers in words and its months.
    pub fn is_read(self) -> bool {
        match self.script {
            Some(Script::Latin) => self.latin.unwrap_or(0) == 0,
            script => matches!(script, Some(Script::Han | Script::Kana) | None),
        }
    }

    /// German gives every noun a capital.
    pub fn capitalises_nouns(self) -> bool {
        self.latin == Some(1)
    }
}
