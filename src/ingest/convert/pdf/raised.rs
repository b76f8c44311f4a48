//! Exponents, indices and stacked fractions, which a PDF holds only as smaller text at another height.

use super::{lines::Piece, reading::Area};
use crate::ingest::convert::{
    inline::{self, Position},
    math,
};

/// Moves each raised or lowered scrap to its line, written as such.
pub fn mark_scripts(scraps: &mut Vec<Piece>) {
    let mut out: Vec<Piece> = Vec::with_capacity(scraps.len());
    let mut waiting = std::mem::take(scraps).into_iter().peekable();
    while let Some(mut scrap) = waiting.next() {
        let position = out
            .last()
            .map_or(Position::Level, |base| position(base, &scrap));
        if let Some(base) = out.last().filter(|_| position != Position::Level) {
            let goes_on = |script: &Piece, next: &Piece| {
                (next.baseline - script.baseline).abs() < 0.5
                    && next.size < script.size * 1.1
                    && (next.left - script.right).abs() < 0.4 * script.size
            };
            while let Some(next) = waiting.next_if(|next| goes_on(&scrap, next)) {
                scrap.text.push_str(&next.text);
                scrap.right = next.right;
            }
            scrap.text = inline::shifted(&base.text, &scrap.text, position);
            (scrap.left, scrap.baseline, scrap.size) = (base.right, base.baseline, base.size);
            scrap.right = scrap.right.max(base.right);
        } else if let Some(next) = waiting.peek().filter(|next| is_before(&scrap, next)) {
            // The number of a footnote, or the mass of an isotope.
            scrap.text = inline::shifted("", &scrap.text, Position::Raised);
            (scrap.baseline, scrap.size) = (next.baseline, next.size);
            scrap.right = scrap.right.max(next.left - 0.3 * next.size);
        }
        out.push(scrap);
    }
    *scraps = out;
}

fn position(base: &Piece, scrap: &Piece) -> Position {
    let rise = (base.baseline - scrap.baseline) / base.size;
    let gap = (scrap.left - base.right) / base.size;
    let is_small = scrap.size < 0.87 * base.size;
    let is_short = scrap.text.chars().count() <= 3 && scrap.size <= base.size;
    match rise {
        _ if !(-1.0..0.3).contains(&gap) || scrap.left < base.left => Position::Level,
        0.2..0.75 if is_small || is_short => Position::Raised,
        -0.55..-0.07 if is_small => Position::Lowered,
        _ => Position::Level,
    }
}

fn is_before(scrap: &Piece, next: &Piece) -> bool {
    let rise = (next.baseline - scrap.baseline) / next.size;
    let gap = (next.left - scrap.right) / next.size;
    scrap.size < 0.87 * next.size
        && scrap.text.chars().count() <= 3
        && (0.2..0.75).contains(&rise)
        && (-0.1..1.0).contains(&gap)
}

/// Joins the text above and below each short rule that is just as wide as the wider of them.
pub fn join_fractions(mut scraps: Vec<Piece>, rules: &[Area]) -> Vec<Piece> {
    for &[left, height, right, _] in rules
        .iter()
        .filter(|[left, _, right, _]| right - left < 150.0)
    {
        let is_part = |scrap: &Piece| {
            scrap.left > left - 1.0
                && scrap.right < right + 1.0
                && (-1.0..1.35).contains(&((scrap.baseline - height) / scrap.size.max(7.0)))
        };
        let Some(first) = scraps.iter().position(is_part) else {
            continue;
        };
        let parts = first
            ..first
                + scraps[first..]
                    .iter()
                    .take_while(|scrap| is_part(scrap))
                    .count();
        let (above, below): (Vec<_>, Vec<_>) = scraps[parts.clone()]
            .iter()
            .cloned()
            .partition(|scrap| scrap.baseline < height);
        let margins =
            |side: &[Piece]| Some((side.first()?.left - left, right - side.last()?.right));
        let (Some(upper), Some(lower)) = (margins(&above), margins(&below)) else {
            continue;
        };
        let is_centred = |(before, after): (f32, f32)| (before - after).abs() < 2.0;
        if !is_centred(upper) || !is_centred(lower) || upper.0.min(lower.0) > 2.0 {
            continue;
        }
        // The bar stands a quarter of the size above the line.
        let neighbours = [first.wrapping_sub(1), parts.end]
            .into_iter()
            .filter_map(|at| scraps.get(at));
        let line = neighbours
            .into_iter()
            .find(|scrap| (0.1..0.5).contains(&((scrap.baseline - height) / scrap.size)));
        let Some(line) = line.cloned() else { continue };
        let text = |mut side: Vec<Piece>| {
            mark_scripts(&mut side);
            side.into_iter().map(|scrap| scrap.text).collect::<String>()
        };
        let text = math::fraction(&text(above), &text(below));
        scraps.splice(
            parts,
            [Piece {
                left,
                right,
                text,
                ..line
            }],
        );
    }
    scraps
}
