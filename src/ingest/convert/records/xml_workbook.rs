//! Excel's XML Spreadsheet 2003, which many programs export under the name `.xls`.

use super::{
    Records,
    sheet::{Sheet, Workbook},
    xlsx::CellStyle,
};
use crate::{
    base::finding::Result,
    ingest::convert::{
        inline::{self, Position, Runs, Style},
        losses::Losses,
        number_format::Format,
        tree::Node,
    },
};
use calamine::{DataRef, Dimensions};
use foldhash::HashMap;

pub fn is_workbook(root: &Node) -> bool {
    root.is("Workbook") && root.at(&["Worksheet", "Table"]).is_some()
}

pub fn read(root: &Node) -> Result<Records> {
    let styles = root
        .named("Styles")
        .flat_map(|styles| styles.named("Style"));
    let styles: HashMap<_, _> = styles
        .map(|style| (style.attribute("ID"), cell_style(style)))
        .collect();
    let general = CellStyle::default();
    let mut workbook = Workbook::default();
    for worksheet in root.named("Worksheet") {
        let mut sheet = Sheet::named(worksheet.attribute("Name").unwrap_or_default());
        // An index counts from 1, and is written only after a gap.
        let index = |node: &Node, next: u32| {
            node.number::<u32>("Index")
                .map_or(next, |index| index.saturating_sub(1))
        };
        let mut row_index = 0;
        for row in worksheet
            .named("Table")
            .flat_map(|table| table.named("Row"))
        {
            row_index = index(row, row_index);
            let mut column = 0;
            for cell in row.named("Cell") {
                let start = (row_index, index(cell, column));
                let span = |name| cell.number::<u32>(name).unwrap_or(0);
                let end = (
                    start.0.saturating_add(span("MergeDown")),
                    start.1.saturating_add(span("MergeAcross")),
                );
                let style = styles.get(&cell.attribute("StyleID")).unwrap_or(&general);
                let text = cell
                    .at(&["Data"])
                    .map(|data| shown(data, style))
                    .unwrap_or_default();
                let text = inline::linked(&text, cell.attribute("HRef").unwrap_or_default());
                workbook.put(&mut sheet, start, &text, style.is_bold)?;
                if end != start {
                    sheet.merged.push(Dimensions::new(start, end));
                }
                column = end.1.saturating_add(1);
            }
            row_index = row_index.saturating_add(1);
        }
        workbook.add(sheet)?;
    }
    Ok(workbook.finish(&Losses::default()))
}

fn cell_style(style: &Node) -> CellStyle {
    let font = |name| style.at(&["Font"])?.attribute(name);
    let code = match style
        .at(&["NumberFormat"])
        .and_then(|format| format.attribute("Format"))
    {
        Some("Percent") => "0.00%",
        Some("Fixed") => "0.00",
        Some("Standard" | "Currency") => "#,##0.00",
        Some("Euro Currency") => "[$€]#,##0.00",
        Some("Scientific") => "0.00E+00",
        Some(code) if code.contains(['0', '#', '?']) => code,
        _ => "General",
    };
    CellStyle {
        format: Format::new(code),
        font: font("FontName").map(str::to_owned),
        is_bold: font("Bold") == Some("1"),
        is_struck: font("StrikeThrough") == Some("1"),
    }
}

fn shown(data: &Node, style: &CellStyle) -> String {
    let mut runs = Runs::default();
    gather(data, &Style::default(), &mut runs);
    let text = runs.marked();
    style.show(&match (data.attribute("Type"), text.parse()) {
        (Some("Number"), Ok(number)) => DataRef::Float(number),
        (Some("Boolean"), _) => DataRef::Bool(text == "1"),
        (Some("DateTime"), _) => DataRef::DateTimeIso(
            text.trim_end_matches(".000")
                .trim_end_matches("T00:00:00")
                .replace('T', " "),
        ),
        _ => DataRef::String(text),
    })
}

fn gather(node: &Node, outer: &Style, runs: &mut Runs) {
    let mut style = outer.clone();
    match &*node.name {
        "Sup" => style.position = Position::Raised,
        "Sub" => style.position = Position::Lowered,
        "S" => style.is_struck = true,
        _ => {}
    }
    runs.push(&node.text, &style);
    node.children
        .iter()
        .for_each(|child| gather(child, &style, runs));
}
