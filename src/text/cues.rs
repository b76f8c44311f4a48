//! Lists of words and phrases that signal something about a sentence.

use std::ops::Range;

/// In lower case. One in Latin letters must stand as whole words, and one in Chinese may stand anywhere.
#[derive(Clone, Copy)]
pub struct Cues(pub &'static [&'static str]);

impl Cues {
    /// Whether the word is one of them.
    pub fn has(self, word: &str) -> bool {
        self.0.iter().any(|cue| cue.eq_ignore_ascii_case(word))
    }

    /// Where they stand in a text.
    pub fn find(self, text: &str) -> Vec<Range<usize>> {
        let lower = text.to_ascii_lowercase();
        let is_letter = |character: char| character.is_ascii_alphanumeric() || character == '_';
        let mut found = Vec::new();
        for cue in self.0 {
            for (start, _) in lower.match_indices(cue) {
                let end = start + cue.len();
                if !cue.is_ascii()
                    || !(lower[..start].ends_with(is_letter) || lower[end..].starts_with(is_letter))
                {
                    found.push(start..end);
                }
            }
        }
        found
    }

    pub fn are_in(self, text: &str) -> bool {
        !self.find(text).is_empty()
    }

    pub fn begins(self, text: &str) -> bool {
        let text = text.trim_start();
        let start = &text[..text.floor_char_boundary(24)];
        self.find(start).iter().any(|cue| cue.start == 0)
    }
}
