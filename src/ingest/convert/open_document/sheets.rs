//! OpenDocument spreadsheets.

use super::{
    styles::Look,
    text::{Reader, rows},
};
use crate::{
    base::finding::Result,
    ingest::convert::{
        records::{
            Records,
            sheet::{Sheet, Workbook},
        },
        tree::Node,
    },
};
use calamine::Dimensions;

pub fn read<'a>(spreadsheet: &'a Node, reader: &mut Reader<'a>) -> Result<Records> {
    let mut workbook = Workbook::default();
    for table in spreadsheet.named("table") {
        let mut sheet = Sheet::named(table.attribute("name").unwrap_or_default());
        table
            .named("shapes")
            .for_each(|shapes| reader.block(shapes, &mut sheet.drawings));
        let mut row_index = 0_u32;
        for row in rows(table) {
            let end_row = row_index.saturating_add(row.number("number-rows-repeated").unwrap_or(1));
            let mut column = 0_u32;
            for cell in row.children.iter().filter(|child| !child.name.is_empty()) {
                let count = |name| cell.number::<u32>(name).unwrap_or(1).max(1);
                let end_column = column.saturating_add(count("number-columns-repeated"));
                let look = reader
                    .styles
                    .look(cell.attribute("style-name"), &Look::default());
                let text = shown(cell, &look, reader, &mut sheet);
                if cell.is("table-cell") && !text.trim().is_empty() {
                    for position in (row_index..end_row)
                        .flat_map(|row| (column..end_column).map(move |column| (row, column)))
                    {
                        workbook.put(&mut sheet, position, &text, look.is_bold)?;
                    }
                    let end = (
                        row_index.saturating_add(count("number-rows-spanned") - 1),
                        column.saturating_add(count("number-columns-spanned") - 1),
                    );
                    if end != (row_index, column) {
                        sheet.merged.push(Dimensions::new((row_index, column), end));
                    }
                }
                column = end_column;
            }
            row_index = end_row;
        }
        workbook.add(sheet)?;
    }
    Ok(workbook.finish(&reader.losses))
}

fn shown<'a>(
    cell: &'a Node,
    look: &Look<'a>,
    reader: &mut Reader<'a>,
    sheet: &mut Sheet,
) -> String {
    let mut lines = Vec::new();
    for child in &cell.children {
        match child.is("p") {
            true => lines.push(reader.words(child, Some(look), &mut sheet.drawings)),
            false => reader.block(child, &mut sheet.drawings),
        }
    }
    match cell.attribute("date-value") {
        Some(date) => date.trim_end_matches("T00:00:00").replace('T', " "),
        // A program other than an office suite may write only the value.
        None if lines.is_empty() => ["string-value", "value"]
            .iter()
            .find_map(|name| cell.attribute(name))
            .unwrap_or_default()
            .to_owned(),
        None => lines.join("\n"),
    }
}
