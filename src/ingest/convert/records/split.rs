//! Finds the tables of a sheet that holds several, under or beside each other.

use super::{
    Cell, Row,
    grid::{Layout, is_names, is_number},
};

/// How many lines of title may stand between a gap and a header.
const MOST_TITLES: usize = 3;
/// How many rows show what a table's columns hold.
const SAMPLE: usize = 20;

pub fn tables(mut rows: Vec<Row>, layout: &Layout) -> Vec<Vec<Row>> {
    let mut starts = vec![0];
    for at in 1..rows.len() {
        let above = &rows[starts[starts.len() - 1]..at];
        if starts_table(above, &rows[at..], layout) {
            starts.push(at);
        }
    }
    let mut tables: Vec<_> = starts
        .into_iter()
        .rev()
        .map(|start| rows.split_off(start))
        .collect();
    tables.reverse();
    tables.retain(|rows| !rows.is_empty());
    tables.into_iter().flat_map(side_by_side).collect()
}

/// An empty row is not enough, since people leave them between groups of rows. What follows must look like a header.
fn starts_table(above: &[Row], rest: &[Row], layout: &Layout) -> bool {
    let Some(last) = above.last().filter(|last| rest[0].number > last.number + 1) else {
        return false;
    };
    let titles = rest
        .iter()
        .take(MOST_TITLES)
        .take_while(|row| row.cells.len() == 1)
        .count();
    let [header, next, ..] = &rest[titles..] else {
        return false;
    };
    let wide: Vec<_> = above
        .iter()
        .rev()
        .take(SAMPLE)
        .filter(|row| row.cells.len() > 1)
        .collect();
    let Some((_, data)) = wide.split_last().filter(|(_, data)| !data.is_empty()) else {
        return false;
    };
    if header.cells.len() < 2 || !is_names(header) || next.cells.len() < 2 {
        return false;
    }
    let is_bold = |row: &Row| layout.bold_rows.contains(&row.number);
    let columns = |row: &Row| (row.cells[0].0, row.cells[row.cells.len() - 1].0);
    let is_word = |column| {
        let text = header
            .get(column)
            .map(|cell| cell.text())
            .unwrap_or_default();
        text.chars()
            .filter(|letter| letter.is_alphabetic())
            .map(char::len_utf8)
            .sum::<usize>()
            >= 3
    };
    // Words where numbers were, and a new kind of column: a cell such as "unknown" in a column of numbers is neither.
    let numbered: Vec<_> = data[0]
        .cells
        .iter()
        .map(|(column, _)| *column)
        .filter(|&column| {
            data.iter()
                .all(|row| row.get(column).is_some_and(is_number))
        })
        .collect();
    let names_numbers = next
        .cells
        .iter()
        .any(|(column, cell)| is_number(cell) && is_word(*column));
    let ends_numbers = !numbered.is_empty()
        && !header.cells.iter().any(|(column, cell)| {
            numbered.contains(column) && (is_number(cell) || !is_word(*column))
        });
    let is_other_shape =
        data.iter().all(|row| columns(row) != columns(header)) && columns(next) == columns(header);
    // Whether a row has a value that its column has had before.
    let is_like_data = |row: &Row| {
        let is_known = |(column, own): &(usize, Cell)| {
            data.iter()
                .filter_map(|row| row.get(*column))
                .any(|cell| cell.text() == own.text())
        };
        row.cells.iter().take(SAMPLE).any(is_known)
    };
    let are_words_above = data.iter().all(|row| is_names(row));
    (is_bold(header) && !is_bold(next) && !is_bold(last) && !is_like_data(next))
        || (is_other_shape && (titles > 0 || names_numbers || (!are_words_above && is_names(next))))
        || (names_numbers
            && (ends_numbers || are_words_above)
            && (titles > 0 || !is_like_data(header)))
        || (titles > 0 && ends_numbers && is_names(next))
}

/// Parts a table at an empty column, if each side has its own length or a name that the other has too.
fn side_by_side(mut rows: Vec<Row>) -> Vec<Vec<Row>> {
    let mut used: Vec<_> = rows
        .iter()
        .take(200)
        .flat_map(|row| row.cells.iter().map(|(column, _)| *column))
        .collect();
    used.sort_unstable();
    used.dedup();
    let sides: Vec<_> = used.chunk_by(|a, b| a + 1 == *b).collect();
    if !(2..=16).contains(&sides.len()) || sides.iter().any(|side| side.len() < 2) {
        return vec![rows];
    }
    let side_of = |column: usize| {
        sides
            .partition_point(|side| side[0] <= column)
            .saturating_sub(1)
    };
    let extent = |side: usize| {
        let has = |row: &Row| {
            row.cells
                .iter()
                .filter(|(column, _)| side_of(*column) == side)
                .count()
                > 1
        };
        (rows.iter().position(has), rows.iter().rposition(has))
    };
    let has_own_length = (1..sides.len())
        .all(|side| extent(side) != extent(side - 1) && extent(side).0 < extent(side).1);
    let header = extent(0).0.map_or(&[][..], |at| &rows[at].cells);
    let is_repeated =
        |(column, name): &(usize, Cell)| side_of(*column) > 0 && header[0].1.text() == name.text();
    if !has_own_length && !header.iter().any(is_repeated) {
        return vec![rows];
    }
    let mut tables: Vec<Vec<Row>> = sides.iter().map(|_| Vec::new()).collect();
    for Row { number, cells } in rows.drain(..) {
        for cell in cells {
            let table = &mut tables[side_of(cell.0)];
            match table.last_mut() {
                Some(last) if last.number == number => last.cells.push(cell),
                _ => table.push(Row {
                    number,
                    cells: vec![cell],
                }),
            }
        }
    }
    tables
}
