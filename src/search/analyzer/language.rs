//! The languages whose words are stemmed, and how a text's language is told.

use super::{Folded, Kind, tokenize};
use crate::search::token_table::TokenTable;
use frostem::{Algorithm, Stemmer};
use serde::{Deserialize, Serialize};
use std::{borrow::Cow, sync::LazyLock};

/// One line for each of [`STEMMERS`], then Chinese. The words are in folded form.
const STOP_WORDS: &str = include_str!("stop_words.txt");

const STEMMERS: [Algorithm; 12] = {
    use Algorithm::*;
    [
        English, German, French, Spanish, Italian, Portuguese, Dutch, Swedish, Danish, Norwegian,
        Finnish, Russian,
    ]
};

/// For each stop word, a bit for each language that has it.
static STOPS: LazyLock<TokenTable> = LazyLock::new(|| {
    let mut stops = TokenTable::default();
    for (language, line) in STOP_WORDS.lines().enumerate() {
        for word in line.split(' ').skip(1) {
            stops.insert(word, stops.get(word).unwrap_or(0) | 1 << language);
        }
    }
    stops
});

/// A position in [`STEMMERS`]. Text in any other language is treated as English, which suits the Latin words in it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Language(pub(crate) u8);

impl Language {
    pub const ENGLISH: Self = Self(0);

    /// The language whose stop words are commonest at the start of the text.
    pub fn of(text: &str) -> Self {
        let vote =
            |length| Self::votes(&Folded::new(&text[..text.floor_char_boundary(length)]).text);
        // Most texts are plainly English within a line, and a full count would slow indexing by a tenth.
        let [english, others @ ..] = vote(160);
        if english >= 6 && others.iter().all(|&other| other * 2 <= english) {
            return Self::ENGLISH;
        }
        Self::winner(vote(600), (0..STEMMERS.len() as u8).map(Self))
    }

    /// The likeliest of `candidates` for a folded text. English wins a tie.
    pub fn among(folded: &str, candidates: impl Iterator<Item = Self>) -> Self {
        Self::winner(Self::votes(folded), candidates)
    }

    fn votes(folded: &str) -> [usize; u16::BITS as usize] {
        let mut votes = [0; _];
        let stops = &*STOPS;
        tokenize(folded, &mut |token| {
            let is_piece = folded[..token.range.start].ends_with(['-', '_', '.', '°']);
            let mut languages = if token.kind == Kind::Word && !is_piece {
                stops.get(token.text).unwrap_or(0)
            } else {
                0
            };
            while languages != 0 {
                // A lone letter is as often an initial or a unit.
                votes[languages.trailing_zeros() as usize] += token.text.len().min(2);
                languages &= languages - 1;
            }
        });
        votes
    }

    fn winner(votes: [usize; u16::BITS as usize], candidates: impl Iterator<Item = Self>) -> Self {
        let votes_of = |language: Self| votes.get(usize::from(language.0)).copied().unwrap_or(0);
        candidates.fold(Self::ENGLISH, |best, next| {
            if votes_of(next) > votes_of(best).max(1) {
                next
            } else {
                best
            }
        })
    }

    pub fn is_stop_word(self, word: &str) -> bool {
        let own = 1_u32.checked_shl(self.0.into()).unwrap_or(0);
        STOPS
            .get(word)
            .is_some_and(|languages| languages & (own | 1 << STEMMERS.len()) != 0)
    }

    pub fn stem(self, word: &str) -> Cow<'_, str> {
        STEMMERS
            .get(usize::from(self.0))
            .map_or(word.into(), |&algorithm| Stemmer::new(algorithm).stem(word))
    }
}
