//! Joins scraps of text into pieces, and pieces into lines.

use super::mend;

/// Text on one line with no wide gap in it: a line of a column, or a cell of a table.
#[derive(Clone)]
pub struct Piece {
    pub left: f32,
    pub right: f32,
    pub baseline: f32,
    pub size: f32,
    pub text: String,
}

/// Pieces at one height, from left to right. Never empty.
pub type Line = Vec<Piece>;

impl Piece {
    fn is_level_with(&self, other: &Self) -> bool {
        (self.baseline - other.baseline).abs() < 0.5 * self.size.max(other.size)
    }

    /// Takes in the next piece if it follows closely.
    fn absorb(&mut self, next: &Self) -> bool {
        let gap = next.left - self.right;
        let size = self.size.max(next.size);
        // Some programs make bold by printing twice.
        if self.is_level_with(next)
            && next.text.chars().count() > 1
            && self.text.ends_with(&next.text)
            && (self.right - next.right).abs() < 0.1 * size
        {
            return true;
        }
        let widest = if mend::is_bullet(&self.text) {
            3.0
        } else {
            0.9
        };
        if !self.is_level_with(next) || gap > widest * size || gap < -size {
            return false;
        }
        if next.text.len() > self.text.len() {
            (self.baseline, self.size) = (next.baseline, next.size);
        }
        self.text
            .extend([if gap > 0.15 * size { " " } else { "" }, &next.text]);
        self.right = self.right.max(next.right);
        true
    }
}

pub fn pieces(items: &[(f32, f32, f32, f32, String)]) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    for (left, baseline, width, size, text) in items {
        let text = mend::characters(text);
        let piece = Piece {
            left: *left,
            right: left + width,
            baseline: *baseline,
            size: size.max(1.0),
            text,
        };
        if !piece.text.trim().is_empty()
            && !pieces.last_mut().is_some_and(|last| last.absorb(&piece))
        {
            pieces.push(piece);
        }
    }
    pieces
        .chunk_by(|a, b| a.is_level_with(b) && b.left > a.left)
        .flat_map(unjustified)
        .collect()
}

/// Joins the words of a justified line, whose spaces can be as wide as a table's gaps but are all the same.
fn unjustified(run: &[Piece]) -> Vec<Piece> {
    let gap = |pair: &[Piece]| pair[1].left - pair[0].right;
    let is_even = run.len() >= 3
        && run
            .windows(2)
            .all(|pair| (gap(pair) - gap(run)).abs() < 0.35);
    let is_words = run
        .iter()
        .any(|piece| piece.text.starts_with(char::is_lowercase));
    if !is_even || !is_words || gap(run) > 4.0 * run[0].size {
        return run.to_vec();
    }
    let text = run
        .iter()
        .map(|piece| piece.text.trim())
        .collect::<Vec<_>>()
        .join(" ");
    vec![Piece {
        right: run[run.len() - 1].right,
        text,
        ..run[0].clone()
    }]
}

/// From top to bottom.
pub fn lines(mut pieces: Vec<Piece>) -> Vec<Line> {
    pieces.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let mut lines: Vec<Line> = Vec::new();
    for piece in pieces {
        match lines.last_mut() {
            Some(line) if line[0].is_level_with(&piece) => line.push(piece),
            _ => lines.push(vec![piece]),
        }
    }
    for line in lines.iter_mut() {
        line.sort_by(|a, b| a.left.total_cmp(&b.left));
    }
    lines
}

/// Joins neighbours that were not printed one after the other. Only safe once columns are apart.
pub fn close_gaps(line: &mut Line) {
    line.dedup_by(|next, piece| piece.absorb(next));
}

/// The font size of most of the text.
pub fn body_size<'a>(pieces: impl Iterator<Item = &'a Piece>) -> f32 {
    let mut weights = [0; 200];
    for piece in pieces {
        weights[((piece.size * 2.0).round() as usize).min(199)] += piece.text.len();
    }
    (0..200)
        .rev()
        .max_by_key(|&half_points| weights[half_points])
        .unwrap_or(0) as f32
        / 2.0
}
