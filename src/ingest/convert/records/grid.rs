//! Finds the header among the rows of a sheet.

use super::{Cell, Row, Table};
use crate::{base::phrase::shortened, ingest::convert::blocks::one_line};
use foldhash::{HashMap, HashSet};
use std::ops::RangeInclusive;

/// The header is looked for this far down.
const TITLE_ROWS: usize = 20;

/// Cells that are merged side by side: their row's number and their columns.
pub type Merge = (usize, RangeInclusive<usize>);

/// Makes a table of rows that are not empty, leaving out the columns that are.
pub fn table(mut rows: Vec<Row>, merges: &[Merge]) -> Table {
    let start = header_index(&rows);
    let line = |row: Row| {
        row.cells
            .iter()
            .map(|(_, cell)| cell.text())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let notes = rows.drain(..start).map(line).collect();
    let mut names: HashMap<usize, String> = HashMap::default();
    if !rows.is_empty() && !is_data(&rows) {
        let header = rows.remove(0);
        names.extend(
            header
                .cells
                .iter()
                .map(|(column, cell)| (*column, cell.text().into_owned())),
        );
        // Under a cell that spans several columns stands a second row of names.
        let groups: Vec<_> = merges
            .iter()
            .filter(|(row, _)| *row == header.number)
            .take(1000)
            .collect();
        if !groups.is_empty()
            && rows
                .first()
                .is_some_and(|next| next.number == header.number + 1 && is_words(next))
        {
            for (column, cell) in rows.remove(0).cells {
                let group = groups.iter().find(|(_, columns)| columns.contains(&column));
                let above = header
                    .get(group.map_or(column, |(_, columns)| *columns.start()))
                    .map(Cell::text);
                let above = above
                    .filter(|above| *above != cell.text())
                    .unwrap_or_default();
                names.insert(
                    column,
                    format!("{} {}", shortened(&above, 200), cell.text()),
                );
            }
        }
    }
    let used: HashSet<_> = rows
        .iter()
        .flat_map(|row| &row.cells)
        .map(|(column, _)| column)
        .chain(names.keys())
        .copied()
        .collect();
    let mut used: Vec<_> = used.into_iter().collect();
    used.sort_unstable();
    for (column, _) in rows.iter_mut().flat_map(|row| &mut row.cells) {
        *column = used.partition_point(|other| other < column);
    }
    let mut taken = HashSet::default();
    let name = |&column: &usize| {
        let mut name = names
            .get(&column)
            .map_or_else(|| letters(column), |name| one_line(name));
        while !taken.insert(name.clone()) {
            name = format!("{name} ({})", letters(column));
        }
        name
    };
    Table {
        name: None,
        notes,
        columns: used.iter().map(name).collect(),
        rows,
        is_grid: true,
    }
}

/// A column's name in a spreadsheet: A, B, … AA.
fn letters(column: usize) -> String {
    let letter = char::from(b'A' + (column % 26) as u8);
    if column < 26 {
        letter.into()
    } else {
        format!("{}{letter}", letters(column / 26 - 1))
    }
}

fn is_number(cell: &Cell) -> bool {
    let text = cell.text();
    text.contains(|character: char| character.is_ascii_digit())
        && !text.contains(char::is_alphabetic)
}

fn is_words(row: &Row) -> bool {
    !row.cells.iter().any(|(_, cell)| is_number(cell))
}

/// Whether the first row has its numbers where the second has, and so is no header. Years and dates do head columns.
fn is_data(rows: &[Row]) -> bool {
    let [first, second, ..] = rows else {
        return false;
    };
    let numbers = |row: &Row| {
        row.cells
            .iter()
            .filter(|(_, cell)| is_number(cell))
            .map(|(column, _)| *column)
            .collect::<Vec<_>>()
    };
    let is_period = |text: &str| {
        text.split(['-', '/', '.'])
            .any(|part| matches!(part.parse(), Ok(1900..=2100)))
    };
    numbers(first) == numbers(second)
        && first
            .cells
            .iter()
            .any(|(_, cell)| is_number(cell) && !is_period(&cell.text()))
}

/// The first row that is about as wide as the table and is not a remark.
fn header_index(rows: &[Row]) -> usize {
    let mut widths: Vec<_> = rows.iter().take(200).map(|row| row.cells.len()).collect();
    widths.sort_unstable();
    let Some(&usual) = widths.get(widths.len() * 3 / 4) else {
        return 0;
    };
    let is_header = |(index, row): (usize, &Row)| {
        let width = row.cells.len();
        let first = row.cells[0].1.text();
        let next = rows.get(index + 1);
        let is_remark = width <= 2 && (first.ends_with([':', '：']) || first.starts_with("# "));
        // A data frame is saved with no name over its index.
        let lacks_corner = width + 1 == usual
            && next.is_some_and(|next| {
                next.number == row.number + 1
                    && next.cells[0].0 + 1 == row.cells[0].0
                    && !is_words(next)
            });
        let heads_data =
            width >= 2 && next.is_some_and(|next| next.cells.len() > width && !is_words(next));
        !is_remark
            && (width >= usual
                || lacks_corner
                || (is_words(row) && (width * 3 > usual * 2 || heads_data)))
    };
    rows.iter()
        .enumerate()
        .take(TITLE_ROWS)
        .position(is_header)
        .unwrap_or(0)
}
