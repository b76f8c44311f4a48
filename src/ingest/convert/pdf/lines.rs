//! Joins scraps of text into pieces, and pieces into lines.

use super::mend::{self, Joiner};
use crate::ingest::convert::{blocks::escaped, inline};

/// Text on one line with no wide gap in it: a scrap as it was printed, a line of a column, or a cell of a table.
#[derive(Clone)]
pub struct Piece {
    pub left: f32,
    pub right: f32,
    pub baseline: f32,
    pub size: f32,
    /// Marked text.
    pub text: String,
    pub kind: Kind,
    pub is_bold: bool,
    /// The position of its block in the structure tree.
    pub element: Option<usize>,
    /// Words of the text, each with the address behind them.
    pub links: Vec<(String, String)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    /// It starts in the font of code.
    Monospace,
    /// A whole line of code, with the width of its letters.
    Code(f32),
    /// It is or ends in a value of a form.
    Field,
    /// It stands for one of its page's tables.
    Table(usize),
}

/// Pieces at one height, from left to right. Never empty.
pub type Line = Vec<Piece>;

impl Piece {
    /// The height of the middle of its small letters.
    pub fn middle(&self) -> f32 {
        self.baseline - 0.3 * self.size
    }

    /// pdf.js does not say where each letter stands, so that is estimated from their usual widths.
    pub fn width_of(&self, letter: char) -> f32 {
        match letter {
            _ if self.kind == Kind::Monospace => 1.0,
            ' ' | 'i' | 'j' | 'l' | 'f' | 't' | 'r' | 'I' | '.' | ',' | ':' | ';' | '(' | ')'
            | '/' | '-' => 0.55,
            'm' | 'w' | 'A'..='Z' => 1.35,
            _ if mend::is_unspaced(letter) => 1.9,
            _ => 1.0,
        }
    }

    pub fn share_before(&self, at: usize) -> f32 {
        let width = |text: &str| {
            text.chars()
                .map(|letter| self.width_of(letter))
                .sum::<f32>()
        };
        width(&self.text[..at]) / width(&self.text)
    }

    /// Adds the next line of a paragraph or a cell.
    pub fn append(&mut self, next: &Self, joiner: &Joiner) {
        joiner.append(&mut self.text, next.text.trim());
        self.links.extend_from_slice(&next.links);
    }

    pub fn markdown(&self) -> String {
        let text = mend::spaces(&self.text);
        let mut marked = String::new();
        let mut rest = text.as_str();
        for same in self.links.chunk_by(|a, b| a.1 == b.1) {
            let [first, last] = [&same[0], &same[same.len() - 1]]
                .map(|(words, _)| mend::spaces(words.trim_end_matches(mend::HYPHENS)));
            let url = &same[0].1;
            let Some(start) = rest.find(&first).filter(|_| !first.is_empty()) else {
                continue;
            };
            let end = start
                + rest[start..]
                    .find(&last)
                    .map_or(0, |at| at + last.len())
                    .max(first.len());
            // An address that is printed needs no link.
            if !url.contains(rest[start..end].trim_end_matches(['.', ',']))
                || !rest[start..end].contains(['/', '@'])
            {
                marked.extend([&rest[..start], &inline::linked(&rest[start..end], url)]);
                rest = &rest[end..];
            }
        }
        escaped(&(marked + rest))
    }

    pub fn is_level_with(&self, other: &Self) -> bool {
        (self.baseline - other.baseline).abs() < 0.5 * self.size.max(other.size)
    }

    /// Takes in the next piece if it follows closely.
    fn absorb(&mut self, next: &Self) -> bool {
        let gap = next.left - self.right;
        let size = self.size.max(next.size);
        let is_table = |piece: &Self| matches!(piece.kind, Kind::Table(_));
        let is_field = self.kind == Kind::Field || next.kind == Kind::Field;
        let widest = match () {
            _ if next.kind == Kind::Field => f32::MAX,
            _ if is_field || mend::is_bullet(&self.text) => 3.0,
            _ => 0.9,
        };
        // A value is typed over the line that is printed for it.
        let is_apart = gap / size > widest || (gap < -size && next.kind != Kind::Field);
        if !self.is_level_with(next) || is_apart || is_table(self) || is_table(next) {
            return false;
        }
        if next.kind == Kind::Field {
            self.text
                .truncate(self.text.trim_end_matches(['_', ' ']).len());
            self.kind = Kind::Field;
        }
        self.is_bold &= next.is_bold;
        self.links.extend_from_slice(&next.links);
        if next.text.len() > self.text.len() {
            (self.baseline, self.size) = (next.baseline, next.size);
        }
        self.text.extend([
            if gap > 0.15 * size || is_field {
                " "
            } else {
                ""
            },
            &next.text,
        ]);
        self.right = self.right.max(next.right);
        true
    }
}

pub fn pieces(mut pieces: Vec<Piece>) -> Vec<Piece> {
    close_gaps(&mut pieces);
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
    let are_cells = run
        .iter()
        .filter(|piece| piece.text.trim().contains(' '))
        .count()
        * 2
        > run.len();
    if !is_even || !is_words || are_cells || gap(run) > 4.0 * run[0].size {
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
        links: run.iter().flat_map(|piece| piece.links.clone()).collect(),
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

/// Joins neighbours. For those that were not printed one after the other, that is only safe once columns are apart.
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
