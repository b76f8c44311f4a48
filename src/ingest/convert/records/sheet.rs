//! The sheets of a workbook in any format, from their cells to their tables.

use super::{
    Budget, Cell, Records, Row, Table,
    grid::{self, Layout},
};
use crate::{
    base::finding::Result,
    ingest::convert::{blocks::Block, losses::Losses, tables::REPEATED_CELL},
};
use calamine::Dimensions;

/// A cell's row and column, from 0.
pub type Position = (u32, u32);

#[derive(Default)]
pub struct Sheet {
    name: String,
    cells: Vec<(Position, String)>,
    layout: Layout,
    pub merged: Vec<Dimensions>,
    /// Its text boxes, and what is said of its pictures.
    pub drawings: Vec<Block>,
}

impl Sheet {
    pub fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            ..Self::default()
        }
    }
}

#[derive(Default)]
pub struct Workbook {
    tables: Vec<Table>,
    budget: Budget,
    /// The signs that could not be read.
    unknown: String,
}

fn number(row: u32) -> usize {
    row.saturating_add(1) as usize
}

impl Workbook {
    /// `text` is marked text.
    pub fn put(
        &mut self,
        sheet: &mut Sheet,
        position: Position,
        text: &str,
        is_bold: bool,
    ) -> Result<()> {
        let text = text.trim();
        if text.is_empty() {
            return Ok(());
        }
        self.budget.spend(text.len())?;
        self.unknown
            .extend(text.matches(char::REPLACEMENT_CHARACTER));
        let is_first = sheet
            .cells
            .last()
            .is_none_or(|((row, _), _)| *row != position.0);
        if is_bold && is_first {
            sheet.layout.bold_rows.insert(number(position.0));
        } else if !is_bold {
            sheet.layout.bold_rows.remove(&number(position.0));
        }
        sheet.cells.push((position, text.to_owned()));
        Ok(())
    }

    pub fn add(&mut self, mut sheet: Sheet) -> Result<()> {
        let rows = rows(sheet.cells, &sheet.merged, &mut self.budget)?;
        for area in sheet.merged.iter().filter(|area| area.end.1 > area.start.1) {
            let columns = area.start.1 as usize..=area.end.1 as usize;
            sheet
                .layout
                .merges
                .entry(number(area.start.0))
                .or_default()
                .push(columns);
        }
        let mut tables = grid::tables(rows, &sheet.layout);
        if tables.is_empty() && !sheet.drawings.is_empty() {
            tables.push(Table::default());
        }
        if let Some(first) = tables.first_mut() {
            first.name = Some(sheet.name);
            first.drawings = sheet.drawings;
        }
        self.tables.append(&mut tables);
        Ok(())
    }

    pub fn finish(self, losses: &Losses) -> Records {
        Records {
            tables: self.tables,
            warnings: losses.warnings(&self.unknown),
        }
    }
}

/// Gathers cells into rows. A cell that is merged downwards is repeated in each row, which may be read by itself.
fn rows(
    mut cells: Vec<(Position, String)>,
    merged: &[Dimensions],
    budget: &mut Budget,
) -> Result<Vec<Row>> {
    cells.sort_by_key(|cell| cell.0);
    let mut used: Vec<_> = cells.iter().map(|((row, _), _)| *row).collect();
    used.dedup();
    let own = cells.len();
    for area in merged {
        let Ok(first) = cells[..own].binary_search_by_key(&area.start, |cell| cell.0) else {
            continue;
        };
        if cells[first].1.len() <= REPEATED_CELL {
            let below = &used[used.partition_point(|&row| row <= area.start.0)..];
            for &row in below.iter().take_while(|&&row| row <= area.end.0) {
                budget.spend(cells[first].1.len())?;
                cells.push(((row, area.start.1), cells[first].1.clone()));
            }
        }
    }
    cells.sort_by_key(|cell| cell.0);
    cells.dedup_by_key(|cell| cell.0);
    let mut rows: Vec<Row> = Vec::new();
    for ((row, column), text) in cells {
        let cell = (column as usize, Cell::Text(text));
        match rows.last_mut() {
            Some(last) if last.number == number(row) => last.cells.push(cell),
            _ => rows.push(Row {
                number: number(row),
                cells: vec![cell],
            }),
        }
    }
    Ok(rows)
}
