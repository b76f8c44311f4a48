//! Finds the header among the rows of a sheet.

use super::{Cell, Row, Table, split};
use crate::{
    base::phrase::shortened,
    ingest::convert::{
        blocks::one_line,
        tables::{self, MOST_HEADER_ROWS},
    },
};
use foldhash::{HashMap, HashSet};
use std::ops::RangeInclusive;

/// The header is looked for this far down.
const TITLE_ROWS: usize = 20;
const MOST_GROUPS: usize = 1000;

/// What a sheet shows of its rows besides their text, by their numbers.
#[derive(Default)]
pub struct Layout {
    /// The columns of cells that are merged side by side.
    pub merges: HashMap<usize, Vec<RangeInclusive<usize>>>,
    pub bold_rows: HashSet<usize>,
}

/// The tables among rows that are not empty.
pub fn tables(rows: Vec<Row>, layout: &Layout) -> Vec<Table> {
    split::tables(rows, layout)
        .into_iter()
        .map(|rows| table(rows, layout))
        .collect()
}

/// The columns that each name of a row stands over, if there is a row of names under it.
fn groups(upper: &Row, below: &[Row], layout: &Layout) -> Option<Vec<RangeInclusive<usize>>> {
    let [lower, data, ..] = below else {
        return None;
    };
    let has_corner = lower.cells[0].0 > data.cells[0].0
        || lower
            .get(upper.cells[0].0)
            .is_some_and(|cell| cell.text() == upper.cells[0].1.text());
    if lower.number != upper.number + 1
        || lower.cells.len() < 2
        || !(is_words(lower) || (is_names(lower) && (has_corner || !is_names(data))))
    {
        return None;
    }
    if let Some(merges) = layout.merges.get(&upper.number) {
        return Some(merges.iter().take(MOST_GROUPS).cloned().collect());
    }
    // CSV has no merged cells: a name is followed by empty cells, under which stand names that each group repeats.
    let end = lower.cells[lower.cells.len() - 1].0 + 1;
    let starts: Vec<_> = upper
        .cells
        .iter()
        .take(MOST_GROUPS)
        .map(|(column, _)| *column)
        .chain([end])
        .collect();
    let mut groups: Vec<_> = starts
        .windows(2)
        .filter(|pair| pair[1] > pair[0] + 1)
        .map(|pair| pair[0]..=pair[1] - 1)
        .collect();
    groups.retain(|group| {
        lower.get(*group.start()).is_some() && lower.get(group.start() + 1).is_some()
    });
    let names: HashSet<_> = lower.cells.iter().map(|(_, cell)| cell.text()).collect();
    let repeats = names.len() < lower.cells.len();
    let is_beside_empty =
        has_corner && upper.cells.len() > 1 && data.cells.len() > lower.cells.len();
    (!groups.is_empty()
        && ((repeats && upper.cells.len() > 1 && !is_words(data)) || is_beside_empty))
        .then_some(groups)
}

/// Takes the header's rows, and gives each column's name.
fn take_names(rows: &mut Vec<Row>, layout: &Layout) -> HashMap<usize, String> {
    let mut upper = rows.remove(0);
    let mut names: HashMap<_, _> = upper
        .cells
        .iter()
        .map(|(column, cell)| (*column, cell.text().into_owned()))
        .collect();
    for _ in 1..MOST_HEADER_ROWS {
        let Some(groups) = groups(&upper, rows, layout) else {
            break;
        };
        upper = rows.remove(0);
        let outer = names.clone();
        for (column, cell) in &upper.cells {
            let group = groups.iter().find(|columns| columns.contains(column));
            let above = outer
                .get(group.map_or(column, RangeInclusive::start))
                .map_or("", String::as_str);
            let own = cell.text();
            let name = if above.ends_with(&*own) {
                above.to_owned()
            } else {
                format!("{} {own}", shortened(above, 200))
            };
            names.insert(*column, name);
        }
    }
    names
}

/// Makes a table of rows that are not empty, leaving out the columns that are.
pub fn table(mut rows: Vec<Row>, layout: &Layout) -> Table {
    let mut start = header_index(&rows);
    // A row of groups has fewer cells than the names under it, and one that is a title has only one.
    while start > 0
        && rows[start - 1].cells.len() > 1
        && groups(&rows[start - 1], &rows[start..], layout).is_some()
    {
        start -= 1;
    }
    let line = |row: Row| {
        row.cells
            .iter()
            .map(|(_, cell)| cell.marked())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let notes = rows.drain(..start).map(line).collect();
    let has_header = !rows.is_empty() && !is_data(&rows);
    let names = if has_header {
        take_names(&mut rows, layout)
    } else {
        HashMap::default()
    };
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
        drawings: Vec::new(),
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

pub fn is_number(cell: &Cell) -> bool {
    tables::is_number(&cell.text())
}

pub fn is_names(row: &Row) -> bool {
    row.cells
        .iter()
        .all(|(_, cell)| tables::is_name(&cell.text()))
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
    numbers(first) == numbers(second) && !is_names(first)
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
