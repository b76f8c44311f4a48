//! A short stretch of a hit as plain text, around its matching words.

use super::{
    Hit,
    lines::{Kind, lines},
};
use crate::ingest::Format;
use std::ops::Range;

/// In bytes, which makes it about two lines in any script.
const LENGTH: usize = 280;
const LEAD: usize = 50;
const CELL_BREAK: &str = " · ";

/// A passage on one line, without its markup.
#[derive(Default)]
struct Flat {
    text: String,
    /// For each byte, whether it matched.
    marked: Vec<bool>,
    /// The rows of its tables.
    rows: Vec<Range<usize>>,
}

impl Flat {
    fn marks(&self) -> Vec<Range<usize>> {
        let mut marks = Vec::new();
        let mut at = 0;
        for run in self.marked.chunk_by(|a, b| a == b) {
            if run[0] {
                marks.push(at..at + run.len());
            }
            at += run.len();
        }
        marks
    }

    fn row_at(&self, at: usize) -> Option<Range<usize>> {
        self.rows.iter().find(|row| row.contains(&at)).cloned()
    }

    /// The start of the mark that has most of the query after it, within its row if it is in one.
    fn focus(&self) -> Option<usize> {
        let marks = self.marks();
        let worth = |first: &usize| {
            let start = marks[*first].start;
            let end = self
                .row_at(start)
                .map_or(start + LENGTH - LEAD, |row| row.end);
            let near = marks[*first..].iter().take_while(|mark| mark.start < end);
            let mut different = Vec::<&str>::new();
            for word in near.clone().map(|mark| &self.text[mark.clone()]) {
                if !different
                    .iter()
                    .any(|known| known.eq_ignore_ascii_case(word))
                {
                    different.push(word);
                }
            }
            (different.concat().len(), near.count())
        };
        let best = (0..marks.len()).rev().max_by_key(worth)?;
        Some(marks[best].start)
    }

    /// Whole words around `focus`.
    fn stretch(&self, focus: usize) -> Range<usize> {
        let text = &self.text;
        let within = self.row_at(focus).unwrap_or(0..text.len());
        let lead = focus
            .saturating_sub(LEAD)
            .min(within.end.saturating_sub(LENGTH));
        let lead = text.floor_char_boundary(lead.max(within.start));
        let start = text[lead..focus]
            .find(' ')
            .filter(|_| lead > within.start)
            .map_or(lead, |space| lead + space + 1);
        let end = text.floor_char_boundary(within.end.min(start + LENGTH));
        let end = text[..end]
            .rfind(' ')
            .filter(|&space| end < within.end && space + 20 > end.max(start + 20))
            .unwrap_or(end);
        start..end
    }
}

/// Pieces of text, each with whether it matched.
pub fn snippet(hit: &Hit) -> Vec<(String, bool)> {
    snippet_and_row(hit).0
}

/// With the text of each cell of the table's row that it shows, if it shows one.
pub(crate) fn snippet_and_row(hit: &Hit) -> (Vec<(String, bool)>, Vec<String>) {
    let flat = flattened(hit);
    // What was asked for by name is best told by its opening.
    let focus = flat.focus().filter(|_| !hit.explanation.is_named());
    let row = focus.and_then(|focus| flat.row_at(focus)).into_iter();
    let cells = row.flat_map(|row| flat.text[row].split(CELL_BREAK.trim()));
    let cells = cells.map(|cell| cell.trim().to_owned()).collect();
    let Range { start, end } = flat.stretch(focus.unwrap_or(0));
    let Flat { text, marked, .. } = flat;

    let mut pieces = vec![(if start > 0 { "…" } else { "" }.to_owned(), false)];
    let shown = text[start..end]
        .trim_end()
        .char_indices()
        .map(|(at, character)| (character, marked[start + at]));
    for (character, is_marked) in
        shown.chain((end < text.trim_end_matches([' ', '|']).len()).then_some(('…', false)))
    {
        match pieces.last_mut() {
            Some((piece, was_marked)) if *was_marked == is_marked => piece.push(character),
            _ => pieces.push((character.into(), is_marked)),
        }
    }
    pieces.retain(|(piece, _)| !piece.is_empty());
    (pieces, cells)
}

fn flattened(Hit { passage, marks, .. }: &Hit) -> Flat {
    let mut flat = Flat::default();
    let Flat { text, marked, rows } = &mut flat;
    // It returns the length so far.
    let mut add = |more: &str, start: Option<usize>| {
        for (at, character) in more.char_indices() {
            if !character.is_whitespace() {
                text.push(character);
            } else if !text.is_empty() && !text.ends_with(' ') {
                text.push(' ');
            }
            marked.resize(
                text.len(),
                start.is_some_and(|start| marks.iter().any(|mark| mark.contains(&(start + at)))),
            );
        }
        text.len()
    };
    if passage.format == Format::Text {
        add(&passage.text, Some(0));
        return flat;
    }
    let lines = lines(&passage.text);
    // The headings that open a passage are shown above its snippet.
    let first = lines
        .iter()
        .position(|line| !matches!(line.kind, Kind::Heading { .. }));
    for line in &lines[first.unwrap_or(lines.len().saturating_sub(1))..] {
        let start = add(" ", None);
        for piece in line.pieces() {
            match piece {
                Some((words, start)) => add(words, Some(start)),
                None => add(CELL_BREAK, None),
            };
        }
        if line.kind == Kind::Row {
            rows.push(start..add("", None));
        }
        if matches!(line.kind, Kind::Row | Kind::TableHead) {
            add(" |", None);
        }
    }
    flat
}
