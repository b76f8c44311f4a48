//! Tables whose columns are parted only by white space.

use super::{
    lines::{Kind, Line, Piece},
    table::{Cell, Table},
};

/// The stretches that the pieces cover, from left to right.
pub fn columns<'a>(pieces: impl IntoIterator<Item = &'a Piece>) -> Vec<(f32, f32)> {
    let mut columns: Vec<_> = pieces
        .into_iter()
        .map(|piece| (piece.left, piece.right))
        .collect();
    columns.sort_by(|a, b| a.0.total_cmp(&b.0));
    columns.dedup_by(|next, column| {
        let overlaps = next.0 < column.1;
        if overlaps {
            column.1 = column.1.max(next.1);
        }
        overlaps
    });
    columns
}

/// How many of the first lines could be the rows of a table.
pub fn length(lines: &[Line]) -> usize {
    let Some(second_column) = lines[0].get(1).map(|piece| piece.left) else {
        // Where cells stand at the foot of their row, a wrapped one starts above the others.
        let first = &lines[0][0];
        let goes_on = |next: &Piece| {
            (next.left - first.left).abs() < 1.0 && next.baseline - first.baseline < 1.5 * next.size
        };
        let starts_cell = lines
            .get(1)
            .is_some_and(|next| next[1..].iter().any(goes_on));
        return if starts_cell {
            1 + length(&lines[1..])
        } else {
            0
        };
    };
    let belongs = |pair: &&[Line]| {
        let line = &pair[1];
        let step = (pair[1][0].baseline - pair[0][0].baseline) / pair[1][0].size;
        let is_in_cell =
            line[0].left > lines[0][0].right || (line[0].right < second_column && step < 1.5);
        step < 3.5
            && !matches!(line[0].kind, Kind::Table(_))
            && (line.len() > 1 || (is_in_cell && step < 2.2))
    };
    1 + lines.windows(2).take_while(belongs).count()
}

/// The lines as a table, if gaps run through them all and at least `fewest` have several cells.
pub fn table(lines: &[Line], fewest: usize) -> Option<Table> {
    let columns = columns(lines.iter().flatten());
    let has_table = lines
        .iter()
        .flatten()
        .any(|piece| matches!(piece.kind, Kind::Table(_)));
    if lines.iter().filter(|line| line.len() > 1).count() < fewest
        || !(2..=64).contains(&columns.len())
        || has_table
    {
        return None;
    }
    let steps: Vec<_> = lines
        .windows(2)
        .map(|pair| pair[1][0].baseline - pair[0][0].baseline)
        .collect();
    let widest = steps.iter().copied().fold(0.0, f32::max);
    let column_of = |piece: &Piece| {
        columns
            .partition_point(|column| column.0 <= piece.left)
            .saturating_sub(1)
    };
    let is_spaced = is_spaced_out(&steps);
    let mut rows: Vec<Vec<Vec<Piece>>> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let is_close = index > 0 && steps[index - 1] < 1.5 * line[0].size;
        let is_closer = is_close && steps[index - 1] < 0.85 * widest;
        let is_partial = line.len() < columns.len();
        let is_words = line.len() == 1
            || line
                .iter()
                .all(|piece| piece.text.contains(char::is_alphabetic));
        let goes_on = line.iter().all(|piece| {
            piece.text.starts_with(char::is_lowercase) && piece.kind != Kind::Monospace
        });
        let filled = |row: &Vec<Vec<Piece>>| {
            line.iter()
                .filter(|piece| !row[column_of(piece)].is_empty())
                .count()
        };
        let fits_beside = rows
            .last()
            .is_some_and(|row| filled(row) <= 1 && row.iter().any(Vec::is_empty));
        // The second line of a cell is closer than the next row, or has nothing in the first column.
        let is_wrapped = (is_closer && is_partial && is_words)
            || (is_closer && is_spaced && (fits_beside || (goes_on && index > 1)))
            || (is_close
                && column_of(&line[0]) > 0
                && (line.len() == 1 || goes_on)
                && !(is_spaced && steps[index - 1] > 0.95 * widest));
        if !is_wrapped {
            rows.push(vec![Vec::new(); columns.len()]);
        }
        let row = rows.last_mut()?;
        line.iter()
            .for_each(|piece| row[column_of(piece)].push(piece.clone()));
    }
    let rows = rows
        .into_iter()
        .map(|row| row.into_iter().map(Cell::Own).collect())
        .collect();
    Some(Table {
        columns,
        rows,
        ..Table::default()
    })
}

/// Whether rows stand further apart than the lines of a cell, and not only the header does.
fn is_spaced_out(steps: &[f32]) -> bool {
    let closest = steps.iter().copied().fold(f32::MAX, f32::min);
    steps.iter().skip(1).any(|&step| step > 1.2 * closest)
}
