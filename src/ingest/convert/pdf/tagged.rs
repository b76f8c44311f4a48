//! What the structure tree of a tagged PDF says: its tables, its headings and its reading order.

use super::{
    gaps,
    lines::{Kind, Piece},
    reading::Page,
    table::{Cell, Table},
};

/// Takes the text of each table out of the scraps.
pub fn take_tables(scraps: &mut Vec<Piece>, page: &Page) -> Vec<Table> {
    let mut by_element: Vec<_> = scraps
        .iter()
        .filter(|scrap| scrap.element.is_some())
        .cloned()
        .collect();
    by_element.sort_by_key(|scrap| scrap.element);
    let position = |element| by_element.partition_point(|scrap| scrap.element < Some(element));
    let mut tables = Vec::new();
    let mut taken = vec![false; page.elements.len()];
    let mut next = 0;
    for rows in &page.tables {
        let first = next;
        let mut cell = |&(from, to, _): &(usize, usize, bool)| {
            let from = from.max(next);
            next = to.max(from);
            by_element[position(from)..position(next)].to_vec()
        };
        let cells = rows
            .iter()
            .map(|row| row.iter().map(&mut cell).collect())
            .collect();
        let mut table = placed(cells);
        let header = rows
            .iter()
            .take_while(|row| row.iter().all(|cell| cell.2))
            .count();
        table.declared_header = if header < rows.len() { header } else { 0 };
        table.drop_empty();
        // A web page that is laid out as a table is tagged as one.
        let has_heading = table
            .pieces()
            .any(|piece| heading_level(piece, page).is_some());
        if table.is_plausible() && !has_heading {
            let elements = table
                .pieces()
                .filter_map(|piece| piece.element)
                .filter(|&element| element >= first);
            elements.for_each(|element| {
                taken
                    .get_mut(element)
                    .into_iter()
                    .for_each(|is_taken| *is_taken = true)
            });
            tables.push(table);
        }
    }
    scraps.retain(|scrap| scrap.element.and_then(|element| taken.get(element)) != Some(&true));
    tables
}

/// pdf.js gives no spans, so the cells of a short row are placed under the columns of the full ones.
fn placed(rows: Vec<Vec<Vec<Piece>>>) -> Table {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let extent = |pieces: &mut dyn Iterator<Item = &Piece>| {
        let covered = gaps::columns(pieces);
        Some((covered.first()?.0, covered.last()?.1))
    };
    if width > 64 {
        return Table::default();
    }
    let full = || rows.iter().filter(|row| row.len() == width);
    let columns: Vec<_> = (0..width)
        .map(|at| extent(&mut full().flat_map(|row| &row[at])).unwrap_or_default())
        .collect();
    let place = |(index, row): (usize, &Vec<Vec<Piece>>)| {
        let mut cells = Vec::new();
        for (at, pieces) in row.iter().enumerate() {
            let last = width - (row.len() - at);
            let left = extent(&mut pieces.iter()).map_or(f32::MIN, |(left, _)| left);
            // A name over several columns is centred on them or starts with the first.
            let is_passed = |column: usize| {
                columns[column].1 < left && (index > 0 || columns[column + 1].0 < left + 1.0)
            };
            while cells.len() < last && is_passed(cells.len()) {
                let is_own = cells.iter().any(|cell| matches!(cell, Cell::Own(_)));
                cells.push(if index == 0 && is_own {
                    Cell::Left
                } else {
                    Cell::Above
                });
            }
            cells.push(Cell::Own(pieces.clone()));
        }
        cells.resize(
            width,
            if index == 0 || row.len() == 1 {
                Cell::Left
            } else {
                Cell::Above
            },
        );
        cells
    };
    Table {
        rows: rows.iter().enumerate().map(place).collect(),
        columns,
        ..Table::default()
    }
}

pub fn heading_level(piece: &Piece, page: &Page) -> Option<usize> {
    match page.elements.get(piece.element?)?.as_str() {
        "Title" => Some(1),
        role => role
            .strip_prefix('H')?
            .parse()
            .ok()
            .filter(|level| (1..=6).contains(level)),
    }
}

/// The pieces in groups that are read one after another. Without a tree, or with one that leaves much out, there is one.
pub fn in_order(mut pieces: Vec<Piece>) -> Vec<Vec<Piece>> {
    let is_untagged =
        |piece: &&Piece| piece.element.is_none() && !matches!(piece.kind, Kind::Table(_));
    if pieces.iter().filter(is_untagged).count() * 5 > pieces.len() {
        return vec![pieces];
    }
    let mut element = None;
    for piece in &mut pieces {
        element = piece.element.or(element);
        piece.element = element;
    }
    pieces.sort_by_key(|piece| piece.element);
    // The next block is in another column or box if it starts above where the last one ended.
    let goes_on = |last: &Piece, next: &Piece| {
        last.element == next.element || next.baseline > last.baseline - 0.5 * last.size
    };
    pieces.chunk_by(goes_on).map(<[Piece]>::to_vec).collect()
}
