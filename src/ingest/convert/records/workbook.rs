//! Excel workbooks. Cells are read one at a time, since calamine's ranges are as large as a sheet's far corner.

use super::{Budget, Cell, Records, Row, grid};
use crate::{
    base::finding::Result,
    ingest::convert::{blocks::REPEATED_CELL, refusal::damaged},
};
use calamine::{DataRef, Dimensions, ExcelDateTime, Reader, Xlsx, XlsxError};
use std::io::Cursor;

pub fn read(bytes: &[u8]) -> Result<Records> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut tables = Vec::new();
    let mut budget = Budget::default();
    for name in workbook.sheet_names() {
        let mut reader = match workbook.worksheet_cells_reader(&name) {
            Err(XlsxError::NotAWorksheet(_)) => continue,
            reader => reader.map_err(damaged)?,
        };
        let mut cells = Vec::new();
        while let Some(cell) = reader.next_cell().map_err(damaged)? {
            let text = text(cell.get_value());
            if !text.is_empty() {
                budget.spend(text.len())?;
                cells.push((cell.get_position(), text));
            }
        }
        drop(reader);
        let merged = workbook.merge_cells_by_sheet_name(&name).map_err(damaged)?;
        let rows = rows(cells, &merged, &mut budget)?;
        let across = merged.iter().filter(|area| area.end.1 > area.start.1);
        let across: Vec<_> = across
            .map(|area| {
                (
                    number(area.start.0),
                    area.start.1 as usize..=area.end.1 as usize,
                )
            })
            .collect();
        if !rows.is_empty() {
            tables.push(super::Table {
                name: Some(name),
                ..grid::table(rows, &across)
            });
        }
    }
    Ok(Records {
        tables,
        warnings: Vec::new(),
    })
}

fn number(row: u32) -> usize {
    row.saturating_add(1) as usize
}

/// Gathers cells into rows. A cell that is merged downwards is repeated in each row, which may be read by itself.
fn rows(
    mut cells: Vec<((u32, u32), String)>,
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

fn text(value: &DataRef) -> String {
    match value {
        DataRef::Int(number) => number.to_string(),
        // Excel shows fifteen digits, which hides the noise of binary fractions.
        DataRef::Float(number) => format!("{number:.14e}")
            .parse()
            .unwrap_or(*number)
            .to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.trim().into()
        }
        DataRef::SharedString(text) => text.trim().into(),
        DataRef::Bool(value) => if *value { "TRUE" } else { "FALSE" }.into(),
        DataRef::DateTime(time) => date(time),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

fn date(time: &ExcelDateTime) -> String {
    const YEAR_10000: f64 = 2_958_466.0;
    let days = time.as_f64();
    if !(0.0..YEAR_10000).contains(&days) {
        return days.to_string();
    }
    if time.is_duration() || days < 1.0 {
        let seconds = (days * 86_400.0).round() as u64;
        return format!(
            "{:02}:{:02}:{:02}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        );
    }
    match time.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}
