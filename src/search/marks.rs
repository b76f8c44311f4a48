//! Where a query's terms stand in a text.

use super::{
    analyzer::{Folded, Form, Kind, Language, forms, tokenize},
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
    let term_with = |key: String| query.terms.iter().position(|term| term.keys.contains(&key));
    let term_of = |token: &str| {
        may_match[usize::from(head(token))]
            .then(|| term_with(key::for_token(token, language, Space::Searchable)))?
    };
    let folded = Folded::new(text);
    let mut matches = Vec::new();
    tokenize(&folded.text, &mut |token| {
        matches.extend(term_of(token.text).map(|term| Match {
            term,
            range: folded.original(token.range),
            kind: token.kind,
        }));
    });
    let of_tokens = matches.len();
    forms(text, language, false, &mut |form, range| {
        let (term, kind) = match form {
            Form::Part(part) => (term_of(&part.to_ascii_lowercase()), Kind::Half),
            Form::Literal(literal) => (term_with(key::for_literal(&literal)), Kind::Joined),
        };
        matches.extend(term.map(|term| Match { term, range, kind }));
    });
    if matches.len() > of_tokens {
        sort(&mut matches);
    }
    matches
}

pub(super) fn sort(matches: &mut [Match]) {
    matches.sort_by_key(|found| found.range.start);
}

/// The ranges to highlight: sorted, with those that touch made one.
pub fn marks(text: &str, language: Language, query: &Query) -> Vec<Range<usize>> {
    let mut matches = matches(text, language, query);
    // Lone Chinese characters match all over a passage, and would bury the words that matched.
    if matches.iter().any(|found| found.kind == Kind::Pair) {
        matches.retain(|found| found.kind != Kind::Single);
    }
    // So would the pieces of `HX-4417-C` in a table of its like.
    for (position, whole) in query.terms.iter().enumerate() {
        let is_piece = |found: &Match| {
            let piece = &query.terms[found.term].range;
            whole.range.contains(&piece.start) && piece.len() < whole.range.len()
        };
        if whole.kind == Kind::Joined && matches.iter().any(|found| found.term == position) {
            matches.retain(|found| !is_piece(found));
        }
    }
    sort(&mut matches);
    let mut marks: Vec<_> = matches.into_iter().map(|found| found.range).collect();
    marks.dedup_by(|later, earlier| {
        let touches = later.start <= earlier.end;
        if touches {
            earlier.end = earlier.end.max(later.end);
        }
        touches
    });
    marks
}
