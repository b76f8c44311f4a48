//! BM25, its fusion with the cosine, and picking the best.

use super::{Weights, names::Rank};

const K1: f32 = 1.2;
const B: f32 = 0.75;

/// How many times the words of a title or heading count in each passage under it.
pub const HEADING_WEIGHT: u32 = 1;

// What a short query adds to a passage's keyword points, as a share of them.
pub(crate) const WORDS_IN_TITLE: f32 = 1.0;
pub(crate) const WORDS_IN_HEADING: f32 = 0.6;
pub(crate) const EXACT_FORM: f32 = 1.0;
pub(crate) const NEAR_WORDS: f32 = 1.0;
/// And to a name's, which tells `is_fifo` from `isfifo`.
pub(crate) const EXACT_NAME: f32 = 0.4;

/// What any query adds for a name in it that the passage defines, in the same way.
pub(crate) const DEFINES_WORD: f32 = 1.5;

/// A page of links matches everything that it leads to, and is never the page that was wanted.
pub(crate) const CONTENTS_WEIGHT: f32 = 0.02;

/// What it adds that the query is a passage's name. Its words alone give at most 9.7 times the weight.
pub(crate) fn name_part(weights: Weights, rank: Rank) -> f32 {
    let points = match rank {
        Rank::Heading => 12.0,
        Rank::Member => 20.0,
        Rank::TitlePart => 30.0,
        Rank::Defined => 36.0,
        Rank::Title => 48.0,
    };
    weights.keyword as f32 * points
}

/// How telling a term is that stands in `matching` of `total` passages.
pub fn idf(matching: usize, total: usize) -> f32 {
    (1.0 + (total.saturating_sub(matching) as f32 + 0.5) / (matching as f32 + 0.5)).ln()
}

/// The part of BM25 that depends only on a passage's length.
pub fn length_norm(length: u32, average: f32) -> f32 {
    K1 * (1.0 - B + B * length as f32 / average.max(1.0))
}

/// One term's part of a passage's BM25 score. It equals `idf` for one mention in a passage of average length.
#[inline(always)]
pub fn bm25(idf: f32, frequency: u32, length_norm: f32) -> f32 {
    idf * (K1 + 1.0) * frequency as f32 / (frequency as f32 + length_norm)
}

/// The keyword part of a score. `coverage` is BM25 over the IDF of all the query's terms, absent ones included.
///
/// Squaring lets a passage that has most of the query decide the ranking, while one that shares a stray word with a
/// question in another language barely moves.
#[inline(always)]
pub fn keyword_part(weights: Weights, coverage: f32) -> f32 {
    weights.keyword as f32 * 2.0 * coverage * coverage
}

/// An unrelated passage gains nothing, but never loses what its keywords have earned.
#[inline(always)]
pub fn semantic_part(weights: Weights, cosine: f32) -> f32 {
    weights.semantic as f32 * if cosine > 0.0 { cosine } else { 0.0 }
}

/// The positions of the `limit` highest scores above `floor`, best first. Of equals, the earlier wins.
pub fn best(scores: &[f32], floor: f32, limit: usize) -> Vec<u32> {
    let keep_best = |kept: &mut Vec<u32>| {
        kept.sort_by(|&a, &b| scores[b as usize].total_cmp(&scores[a as usize]));
        kept.truncate(limit);
    };
    let mut kept = Vec::new();
    let mut to_beat = floor;
    let mut position = 0;
    while let Some(ahead) = first_above(&scores[position..], to_beat) {
        kept.push((position + ahead) as u32);
        position += ahead + 1;
        if kept.len() > limit.saturating_mul(2) {
            keep_best(&mut kept);
            to_beat = kept
                .last()
                .map_or(f32::INFINITY, |&last| scores[last as usize]);
        }
    }
    keep_best(&mut kept);
    kept
}

/// Nearly all scores are passed over, so they are looked at four to a branch.
#[inline(never)]
fn first_above(scores: &[f32], floor: f32) -> Option<usize> {
    let is_below =
        |&&[a, b, c, d]: &&[f32; 4]| !((a > floor) | (b > floor) | (c > floor) | (d > floor));
    let passed = 4 * scores.as_chunks().0.iter().take_while(is_below).count();
    Some(passed + scores[passed..].iter().position(|&score| score > floor)?)
}
