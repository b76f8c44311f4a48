//! A table found on a page, however it was found, and its header on the pages that it runs on to.

use super::{
    direction,
    lines::{self, Piece},
    mend::Joiner,
};
use crate::ingest::convert::{
    blocks::Block,
    tables::{self, Slot},
};

/// A cell with more is a column of the page, or a box around a section.
pub const LONGEST_CELL: usize = 2500;

#[derive(Clone)]
pub enum Cell {
    Own(Vec<Piece>),
    Left,
    Above,
}

impl Cell {
    pub fn pieces(&self) -> &[Piece] {
        match self {
            Self::Own(pieces) => pieces,
            _ => &[],
        }
    }

    fn slot(&self, joiner: &Joiner) -> Slot {
        let scraps = match self {
            Self::Own(scraps) => direction::join_lines(scraps.clone()),
            Self::Left => return Slot::Left,
            Self::Above => return Slot::Above,
        };
        let mut pieces = lines::lines(lines::pieces(scraps)).into_iter().flatten();
        let Some(mut whole) = pieces.next() else {
            return Slot::Cell(Vec::new());
        };
        pieces.for_each(|piece| whole.append(&piece, joiner));
        Slot::Cell(vec![Block::Paragraph(whole.markdown())])
    }
}

#[derive(Clone, Default)]
pub struct Table {
    /// The left and right edge of each column.
    pub columns: Vec<(f32, f32)>,
    /// Each with a cell for every column.
    pub rows: Vec<Vec<Cell>>,
    /// How many rows the structure tree calls the header.
    pub declared_header: usize,
    /// The names of its columns, if they stand on an earlier page.
    pub carried: Option<Vec<String>>,
}

impl Table {
    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.rows.iter().flatten().flat_map(Cell::pieces)
    }

    /// Whether it holds what a table does, and is no diagram or frame.
    pub fn is_plausible(&self) -> bool {
        let filled = |row: &Vec<Cell>| row.iter().filter(|cell| !cell.pieces().is_empty()).count();
        let own = self
            .rows
            .iter()
            .flatten()
            .filter(|cell| matches!(cell, Cell::Own(_)))
            .count();
        let length = |cell: &Cell| {
            cell.pieces()
                .iter()
                .map(|piece| piece.text.len())
                .sum::<usize>()
        };
        self.rows.iter().any(|row| filled(row) > 1)
            && self.rows.iter().map(filled).sum::<usize>() * 4 >= own
            && self
                .rows
                .iter()
                .flatten()
                .all(|cell| length(cell) <= LONGEST_CELL)
    }

    /// Double rules and margins leave rows and columns with no text.
    pub fn drop_empty(&mut self) {
        self.rows
            .retain(|row| row.iter().any(|cell| !cell.pieces().is_empty()));
        for column in (0..self.columns.len()).rev() {
            if self.rows.iter().all(|row| row[column].pieces().is_empty()) {
                self.columns.remove(column);
                self.rows
                    .iter_mut()
                    .for_each(|row| drop(row.remove(column)));
            }
        }
    }

    pub fn mirror(&mut self) {
        self.columns.reverse();
        for row in &mut self.rows {
            row.reverse();
            // A merged cell must again start its span.
            row.split_inclusive_mut(|cell| !matches!(cell, Cell::Left))
                .for_each(<[Cell]>::reverse);
        }
    }

    fn is_bold(row: &[Cell]) -> bool {
        row.iter().flat_map(Cell::pieces).all(|piece| piece.is_bold)
    }

    /// Takes the header of the table that ended the page before, if this is more of that one.
    pub fn carry_header(&mut self, before: &Self, joiner: &Joiner) {
        let column_of = |&(left, right): &(f32, f32)| {
            let mut overlapping = before
                .columns
                .iter()
                .enumerate()
                .filter(|(_, column)| column.1.min(right) - column.0.max(left) > 2.0);
            overlapping
                .next()
                .filter(|_| overlapping.next().is_none())
                .map(|(at, _)| at)
        };
        let Some(places) = self
            .columns
            .iter()
            .map(column_of)
            .collect::<Option<Vec<_>>>()
        else {
            return;
        };
        let has_own = self.declared_header > 0
            || (Self::is_bold(&self.rows[0]) && !self.rows.iter().all(|row| Self::is_bold(row)));
        if has_own || !places.is_sorted_by(|a, b| a < b) || places.len() * 2 <= before.columns.len()
        {
            return;
        }
        let Some(Block::Table(earlier)) = before.blocks(joiner).pop() else {
            return;
        };
        let mut names = earlier.into_iter().next().unwrap_or_default();
        let starts: Vec<_> = self
            .rows
            .iter()
            .take(3)
            .map(|row| row[row.len() - 1].slot(joiner).text())
            .collect();
        let repeats = |name: &String| {
            starts.iter().any(|own| {
                !own.is_empty() && name.ends_with(own) && own.contains(char::is_alphabetic)
            })
        };
        if names.last().is_some_and(repeats) {
            return;
        }
        names.resize(before.columns.len(), String::new());
        for row in &mut self.rows {
            let own = std::mem::replace(row, vec![Cell::Own(Vec::new()); names.len()]);
            own.into_iter()
                .zip(&places)
                .for_each(|(cell, &at)| row[at] = cell);
        }
        self.columns.clone_from(&before.columns);
        self.carried = Some(names);
    }

    pub fn blocks(&self, joiner: &Joiner) -> Vec<Block> {
        let name = |name: &String| Slot::Cell(vec![Block::Paragraph(name.clone())]);
        let carried = self
            .carried
            .iter()
            .map(|names| names.iter().map(name).collect());
        let rows: Vec<Vec<Slot>> = carried
            .chain(
                self.rows
                    .iter()
                    .map(|row| row.iter().map(|cell| cell.slot(joiner)).collect()),
            )
            .collect();
        match &rows[..] {
            [only] => vec![Block::Paragraph(
                only.iter().map(Slot::text).collect::<Vec<_>>().join(" "),
            )],
            _ => tables::blocks(rows, self.declared_header),
        }
    }
}
