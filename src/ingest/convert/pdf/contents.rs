//! Pages of contents and of an index, which have every term of a manual and say nothing of any.

use super::lines::Piece;
use crate::ingest::convert::blocks::{Block, escaped};

const FEWEST_PAGES: usize = 5;
const FEWEST_ENTRIES: usize = 4;

/// The page as a list, if most of its lines lead to page numbers.
pub fn entries(pieces: &[Piece], pages: usize) -> Option<Vec<Block>> {
    // An index is printed column by column, and its lines are too short to show a gutter.
    let line = |line: &[Piece]| {
        line.iter()
            .map(|piece| piece.text.trim())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let lines: Vec<_> = pieces
        .chunk_by(Piece::is_level_with)
        .map(line)
        .map(|line| without_leaders(&line))
        .collect();
    // A short extract of a book keeps the book's numbers, and a price list may have leaders too.
    let is_page = |word: &str| {
        word.split(['-', '–']).all(|number| {
            number
                .parse::<usize>()
                .is_ok_and(|number| number <= 2 * pages)
                || (!number.is_empty() && number.chars().all(|letter| "ivx".contains(letter)))
        })
    };
    let is_entry = |line: &&String| {
        line.rsplit_once(['…', ',']).is_some_and(|(term, number)| {
            is_page(number.trim()) && number.starts_with(' ') && !term.is_empty()
        })
    };
    // The letters that head an index count for neither side.
    // Nor does a line that ends in a number with no leaders, as a chapter's does.
    let is_other = |line: &&String| {
        line.chars().count() > 1
            && !line.ends_with(|last: char| last.is_ascii_digit())
            && !is_entry(line)
    };
    let others = lines.iter().filter(is_other).count();
    let count = lines.iter().filter(is_entry).count();
    let item = |line: &String| Block::Item {
        depth: 0,
        number: None,
        text: escaped(line),
    };
    (pages >= FEWEST_PAGES && count >= FEWEST_ENTRIES && count > others && count * 4 > lines.len())
        .then(|| lines.iter().map(item).collect())
}

/// Each row of dots becomes an ellipsis.
fn without_leaders(line: &str) -> String {
    let is_dot = |sign: char| matches!(sign, '.' | '·' | '…' | '．');
    let signs: Vec<_> = line.chars().collect();
    let runs = signs.chunk_by(|&a, &b| (is_dot(a) || a == ' ') == (is_dot(b) || b == ' '));
    let written = |run: &[char]| match run.iter().filter(|&&sign| is_dot(sign)).count() {
        0..3 => String::from_iter(run),
        _ => " … ".to_owned(),
    };
    runs.map(written).collect()
}
