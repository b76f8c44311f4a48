//! Where a query's terms stand in a text.

use super::{
    analyzer::{Folded, Kind, Language, tokenize},
    key::{self, Space},
    query::Query,
};
use std::ops::Range;

pub struct Match {
    /// Its position among the query's terms.
    pub term: usize,
    pub range: Range<usize>,
    pub kind: Kind,
}

pub fn matches(text: &str, language: Language, query: &Query) -> Vec<Match> {
    // Stemming is the costly part, and a stem begins as its word does.
    let mut may_match = [false; 256];
    let head = |text: &str| {
        text.bytes()
            .take(2)
            .fold(0_u8, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte))
    };
    for term in &query.terms {
        for spelling in term.keys.iter().chain([&term.folded]) {
            may_match[usize::from(head(spelling))] = true;
        }
    }
    let folded = Folded::new(text);
    let mut matches = Vec::new();
    tokenize(&folded.text, &mut |token| {
        if may_match[usize::from(head(token.text))] {
            let key = key::for_token(token.text, language, Space::Searchable);
            let term = query.terms.iter().position(|term| term.keys.contains(&key));
            matches.extend(term.map(|term| Match {
                term,
                range: folded.original(token.range),
                kind: token.kind,
            }));
        }
    });
    matches
}

/// The ranges to highlight: sorted, with those that touch made one.
pub fn marks(text: &str, language: Language, query: &Query) -> Vec<Range<usize>> {
    let mut matches = matches(text, language, query);
    // Lone Chinese characters match all over a passage, and would bury the words that matched.
    if matches.iter().any(|found| found.kind == Kind::Pair) {
        matches.retain(|found| found.kind != Kind::Single);
    }
    let mut marks: Vec<_> = matches.into_iter().map(|found| found.range).collect();
    marks.sort_by_key(|mark| mark.start);
    marks.dedup_by(|later, earlier| {
        let touches = later.start <= earlier.end;
        if touches {
            earlier.end = earlier.end.max(later.end);
        }
        touches
    });
    marks
}
