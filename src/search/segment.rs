//! Which of a query's terms are its words.
//!
//! Chinese is looked up by every character and every pair, and half of those pairs straddle two words. That does a
//! ranking no harm, but such a pair must not count as something that a passage lacks.

use super::{analyzer::Kind, query::Term};

/// Characters that are words by themselves, and seldom begin or end an unknown one.
const FUNCTION_CHARACTERS: &str = "这那在有会将要能和与为到从被把对个几多就都也还";
/// A pair that holds together less than this is no word, if one that overlaps it does.
const LOOSE: f32 = 0.01;

/// The positions of the terms that spell the query without overlapping, in order. `count` gives the number of passages
/// that have the term at a position.
pub fn words_among(terms: &[Term], count: impl Fn(usize) -> usize) -> Vec<usize> {
    let is_part =
        |part: &Term, pair: &Term| part.kind == Kind::Single && pair.folded.contains(&part.folded);
    let overlap = |a: &Term, b: &Term| a.range.start < b.range.end && b.range.start < a.range.end;
    let mut pairs = Vec::new();
    for (at, pair) in terms
        .iter()
        .enumerate()
        .filter(|(_, term)| term.kind == Kind::Pair)
    {
        let parts: Vec<_> = (0..terms.len())
            .filter(|&part| is_part(&terms[part], pair))
            .collect();
        let has_stop_word = pair
            .folded
            .chars()
            .any(|own| parts.iter().all(|&part| !terms[part].folded.contains(own)));
        let is_chance = count(at) == 0
            && pair
                .folded
                .contains(|own| FUNCTION_CHARACTERS.contains(own));
        if !has_stop_word && !is_chance {
            // Characters that are seldom seen apart hold together.
            let share = |&part: &usize| count(at) as f32 / count(part).max(1) as f32;
            pairs.push((parts.iter().map(share).product::<f32>(), at));
        }
    }
    let close: Vec<_> = pairs
        .iter()
        .filter(|(hold, _)| *hold >= LOOSE)
        .map(|&(_, at)| at)
        .collect();
    pairs.retain(|&(hold, at)| {
        hold >= LOOSE
            || !close
                .iter()
                .any(|&other| overlap(&terms[at], &terms[other]))
    });

    let mut chosen: Vec<usize> = Vec::new();
    let mut take = |at: usize| {
        let is_taken = |other: &Term| {
            other.kind == Kind::Pair && (overlap(other, &terms[at]) || is_part(&terms[at], other))
        };
        if !chosen.iter().any(|&other| is_taken(&terms[other])) {
            let place = chosen.partition_point(|&other| other < at);
            chosen.insert(place, at);
        }
    };
    while let Some(best) = (0..pairs.len())
        .rev()
        .max_by(|&a, &b| pairs[a].0.total_cmp(&pairs[b].0))
    {
        take(pairs.remove(best).1);
    }
    (0..terms.len())
        .filter(|&at| terms[at].kind != Kind::Pair)
        .for_each(take);
    chosen
}
