//! Tables whose cells are drawn.

use super::{
    lines::{self, Line, Piece},
    mend,
    reading::Area,
    rules::{self, Grid, NEAR, Rule},
    table::{Cell, Table},
};
use crate::ingest::convert::tables::is_number;

const MOST_COLUMNS: usize = 64;

/// Takes the text of each table out of the scraps.
pub fn take(scraps: &mut Vec<Piece>, drawn: &[Area]) -> Vec<Table> {
    let mut tables = Vec::new();
    for grid in rules::grids(drawn, scraps) {
        let (columns, rows) = grid.edges();
        let place = |scrap: &Piece| {
            let index = |edges: &[f32], place| {
                edges
                    .partition_point(|&edge| edge <= place)
                    .checked_sub(1)
                    .filter(|at| at + 1 < edges.len())
            };
            // A long word may run on into the next column.
            index(&rows, scrap.middle()).zip(index(
                &columns,
                (scrap.left + 0.3 * scrap.size).min(scrap.right),
            ))
        };
        if columns.len() > MOST_COLUMNS {
            continue;
        }
        let mut table = empty_table(&grid, &columns, &rows);
        // What is written on without a gap stays in the cell where it began.
        let touches =
            |a: &Piece, b: &Piece| a.is_level_with(b) && (b.left - a.right).abs() < 0.05 * a.size;
        for word in scraps.chunk_by(touches) {
            let mut first = None;
            for scrap in word {
                if let Some(own) = place(scrap) {
                    put(&mut table, *first.get_or_insert(own), scrap);
                }
            }
        }
        table.drop_empty();
        let bands = std::mem::take(&mut table.rows);
        table.rows = bands
            .into_iter()
            .flat_map(|band| rows_of(band, &table.columns))
            .collect();
        if table.is_plausible() {
            scraps.retain(|scrap| place(scrap).is_none());
            tables.push(table);
        }
    }
    tables
}

/// Where no line parts two cells, they are one.
fn empty_table(grid: &Grid, columns: &[f32], rows: &[f32]) -> Table {
    let is_drawn = |rules: &[Rule], at: f32, span: &[f32]| {
        let middle = (span[0] + span[1]) / 2.0;
        rules
            .iter()
            .any(|rule| (rule.at - at).abs() <= NEAR && (rule.from..rule.to).contains(&middle))
    };
    let cell = |row: &[f32], column: &[f32]| match () {
        _ if column[0] > columns[0] && !is_drawn(&grid.upright, column[0], row) => Cell::Left,
        _ if row[0] > rows[0] && !is_drawn(&grid.level, row[0], column) => Cell::Above,
        _ => Cell::Own(Vec::new()),
    };
    Table {
        columns: columns
            .windows(2)
            .map(|edges| (edges[0], edges[1]))
            .collect(),
        rows: rows
            .windows(2)
            .map(|row| columns.windows(2).map(|column| cell(row, column)).collect())
            .collect(),
        ..Table::default()
    }
}

fn put(table: &mut Table, (mut row, mut column): (usize, usize), scrap: &Piece) {
    loop {
        match &mut table.rows[row][column] {
            Cell::Own(pieces) => return pieces.push(scrap.clone()),
            Cell::Left => column -= 1,
            Cell::Above => row -= 1,
        }
    }
}

/// The rows between two rules. Many tables have a rule only under the header, and then each line of the first column starts a row.
fn rows_of(band: Vec<Cell>, columns: &[(f32, f32)]) -> Vec<Vec<Cell>> {
    let cells: Vec<_> = band
        .iter()
        .map(|cell| lines::lines(lines::pieces(cell.pieces().to_vec())))
        .collect();
    let has_partner = |line: &&Line| {
        cells[1..]
            .iter()
            .flatten()
            .any(|other| other[0].is_level_with(&line[0]))
    };
    let starts: Vec<_> = cells[0]
        .iter()
        .filter(has_partner)
        .map(|line| line[0].baseline - 0.9 * line[0].size)
        .collect();
    let listing = cells
        .iter()
        .zip(columns)
        .filter(|(lines, (left, right))| is_list(lines, right - left))
        .count();
    let has_numbers = cells.iter().any(|lines| {
        lines.len() >= starts.len() && lines.iter().all(|line| is_number(&line[0].text))
    });
    let is_long = starts.len() >= 6 && is_list(&cells[0], columns[0].1 - columns[0].0);
    let has_rows = is_long || (listing >= 2 && starts.len() >= if has_numbers { 2 } else { 3 });
    if !has_rows
        || starts.len() * 2 < cells[0].len()
        || band.iter().any(|cell| matches!(cell, Cell::Above))
    {
        return vec![band];
    }
    let row_of = |piece: &Piece| {
        starts
            .partition_point(|&start| start <= piece.middle())
            .saturating_sub(1)
    };
    let cell = |row: usize, cell: &Cell| match cell {
        Cell::Own(pieces) => Cell::Own(
            pieces
                .iter()
                .filter(|piece| row_of(piece) == row)
                .cloned()
                .collect(),
        ),
        merged => merged.clone(),
    };
    (0..starts.len())
        .map(|row| band.iter().map(|own| cell(row, own)).collect())
        .collect()
}

/// Whether most lines of a cell end by choice, and not because the next word would not fit.
fn is_list(lines: &[Line], width: f32) -> bool {
    let is_break = |pair: &&[Line]| {
        let (line, next) = (&pair[0], &pair[1][0]);
        let letters = next.text.chars().count().max(1) as f32;
        let word = next
            .text
            .chars()
            .take_while(|&letter| letter != ' ' && !mend::is_unspaced(letter))
            .count() as f32;
        let needed = line[line.len() - 1].right - line[0].left
            + (next.right - next.left) * (word + 1.0) / letters;
        let is_single = |text: &str| {
            !text
                .trim()
                .contains(|letter| letter == ' ' || mend::is_unspaced(letter))
        };
        needed < width - 1.5 * next.size
            || (is_single(&line[0].text)
                && is_single(&next.text)
                && !line[0].text.ends_with(mend::HYPHENS))
    };
    lines.len() > 1 && lines.windows(2).filter(is_break).count() * 3 >= (lines.len() - 1) * 2
}
