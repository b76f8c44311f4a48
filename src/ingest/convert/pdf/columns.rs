//! Puts a page's lines in reading order, by finding the gutters between columns of prose.

use super::lines::{self, Line, Piece};
use crate::ingest::chunk::size;
use std::ops::Range;

/// How many times a page may be divided.
const MOST_CUTS: usize = 12;

/// Runs of lines that are each read from top to bottom, in the order in which they are read.
pub fn regions(pieces: Vec<Piece>) -> Vec<Vec<Line>> {
    let mut regions = Vec::new();
    let mut waiting = vec![lines::lines(pieces)];
    let mut cuts = 0;
    while let Some(mut above) = waiting.pop() {
        let Some((gutter, rows)) = (cuts < MOST_CUTS).then(|| find_gutter(&above)).flatten() else {
            above.iter_mut().for_each(lines::close_gaps);
            if !above.is_empty() {
                regions.push(above);
            }
            continue;
        };
        cuts += 1;
        let below = above.split_off(rows.end);
        let (left, right) = above
            .split_off(rows.start)
            .into_iter()
            .flatten()
            .partition(|piece| piece.left < gutter);
        waiting.extend([below, lines::lines(right), lines::lines(left), above]);
    }
    regions
}

fn is_wordy(piece: &Piece) -> bool {
    size(&piece.text) >= 3 && piece.right - piece.left > 8.0 * piece.size
}

/// The leftmost gutter, and the lines that it runs through.
fn find_gutter(lines: &[Line]) -> Option<(f32, Range<usize>)> {
    let mut edges: Vec<_> = lines
        .iter()
        .flatten()
        .filter(|piece| is_wordy(piece))
        .map(|piece| piece.left)
        .collect();
    edges.sort_by(f32::total_cmp);
    let shared = edges
        .chunk_by(|a, b| b - a < 2.0)
        .filter(|edges| edges.len() >= 2);
    shared
        .take(40)
        .map(|edges| edges[0] - 1.0)
        .find_map(|gutter| {
            let is_open = |line: &Line| {
                let is_table_row = line.len() >= 3 && !line.iter().any(is_wordy);
                !is_table_row
                    && line
                        .iter()
                        .all(|piece| piece.left >= gutter || piece.right <= gutter)
            };
            let mut start = 0;
            lines
                .chunk_by(|a, b| is_open(a) == is_open(b))
                .find_map(|run| {
                    start += run.len();
                    (is_open(&run[0]) && is_prose(run, gutter))
                        .then(|| (gutter, start - run.len()..start))
                })
        })
}

/// Whether both sides are prose and not the cells of a table: many words a line, and lines that run up to the gutter.
fn is_prose(lines: &[Line], gutter: f32) -> bool {
    let left: Vec<_> = lines
        .iter()
        .filter_map(|line| line.iter().rfind(|piece| piece.left < gutter))
        .collect();
    let right: Vec<_> = lines
        .iter()
        .filter_map(|line| line.iter().find(|piece| piece.left >= gutter))
        .collect();
    let start = lines.iter().map(|line| line[0].left).fold(gutter, f32::min);
    let is_full =
        |piece: &Piece| is_wordy(piece) && piece.right - piece.left > 0.62 * (gutter - start);
    // Each row of a table starts afresh, while prose runs on from line to line.
    let runs_on = |piece: &Piece| {
        !piece
            .text
            .starts_with(|first: char| first.is_uppercase() || first.is_ascii_digit())
    };
    let share = |pieces: &[&Piece], test: &dyn Fn(&Piece) -> bool| {
        pieces.iter().filter(|piece| test(piece)).count() as f32 / pieces.len() as f32
    };
    left.len() >= 3
        && right.len() >= 2
        && share(&left, &is_full) >= 0.5
        && share(&right, &is_wordy) >= 0.5
        && (share(&left, &runs_on) >= 0.2 || left.len() >= 25)
}
