//! How nearly a passage words a short query as it was typed. The index has no positions, so this reads the text.

use super::{
    analyzer::{Folded, Kind, Language},
    marks::{matches, sort},
    query::{Query, words},
};
use crate::text::words::is_unspaced;

/// Words that are close, but not in the query's order, get this much of what a phrase gets.
const OUT_OF_ORDER: f32 = 0.7;

/// Each from 0 to 1.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Wording {
    /// The share of the query's words that stand in the passage as they were typed.
    pub exact: f32,
    pub near: f32,
}

impl Wording {
    pub fn of(text: &str, language: Language, typed: &str, query: &Query) -> Self {
        let text = text.replace('\\', "");
        let folded = Folded::new(&text).text;
        let pieces: Vec<_> = typed
            .split_whitespace()
            .map(|piece| piece.trim_matches(['"', '`', '“', '”']))
            .collect();
        let is_there =
            |piece: &&&str| match piece.contains(char::is_uppercase) || piece.starts_with('-') {
                true => has_whole(&text, piece),
                false => has_whole(&folded, &Folded::new(piece).text),
            };
        let near = match pieces.len() {
            0 | 1 => 0.0,
            _ if has_phrase(&words(&text), &words(typed)) => 1.0,
            _ => OUT_OF_ORDER * closeness(&text, language, query),
        };
        Self {
            exact: pieces.iter().filter(is_there).count() as f32 / pieces.len().max(1) as f32,
            near,
        }
    }
}

fn has_whole(text: &str, piece: &str) -> bool {
    let is_of_word = |character: char| {
        (character.is_alphanumeric() && !is_unspaced(character)) || character == '_'
    };
    text.match_indices(piece).any(|(at, _)| {
        let runs_in =
            piece.starts_with(|first| !is_unspaced(first)) && text[..at].ends_with(is_of_word);
        let runs_on =
            piece.ends_with(is_of_word) && text[at + piece.len()..].starts_with(is_of_word);
        !runs_in && !runs_on
    })
}

/// The last word may have an ending, or be unfinished.
fn has_phrase(text: &[String], phrase: &[String]) -> bool {
    phrase.split_last().is_some_and(|(last, first)| {
        let is_it =
            |window: &[String]| window.starts_with(first) && window[first.len()].starts_with(last);
        text.windows(phrase.len()).any(is_it)
    })
}

/// How much of the shortest stretch that has all the query's words is taken by them.
fn closeness(text: &str, language: Language, query: &Query) -> f32 {
    let is_word = |kind| matches!(kind, Kind::Word | Kind::Single);
    let wanted = query.terms.iter().filter(|term| is_word(term.kind)).count();
    let mut found = matches(text, language, query);
    found.retain(|found| is_word(query.terms[found.term].kind));
    sort(&mut found);
    let mut latest = vec![None; query.terms.len()];
    let mut best = 0.0_f32;
    for found in found {
        latest[found.term] = Some(found.range.clone());
        let places = || latest.iter().flatten();
        if wanted > 1 && places().count() == wanted {
            let start = places().map(|place| place.start).min().unwrap_or(0);
            let taken = places().map(|place| place.len() + 1).sum::<usize>();
            best = best.max(taken as f32 / (found.range.end + 1 - start) as f32);
        }
    }
    best.min(1.0)
}
