//! Excel workbooks. Cells are read one at a time, since calamine's ranges are as large as a sheet's far corner.

use super::{
    Records,
    sheet::{Position, Sheet, Workbook},
};
use crate::{
    base::finding::Result,
    ingest::convert::{
        archive::Package,
        blocks::{Block, escaped},
        inline::{self, Runs, Style},
        losses::Losses,
        number_format::{Format, date},
        office::{self, Relations, drawing, is_on, value},
        refusal::damaged,
        symbols,
        tree::Node,
    },
};
use calamine::{DataRef, Hyperlink, Reader, Xlsx, XlsxError};
use foldhash::{HashMap, HashSet};
use std::io::Cursor;

const WORKBOOK: &str = "xl/workbook.xml";
/// What calamine does not give: parts of a cell in a style of their own, and links made by a formula.
const SIGNS_OF_RUNS: [&str; 6] = [
    "vertAlign",
    "strike",
    "\"Symbol\"",
    "dings",
    "HYPERLINK(",
    "hyperlink(",
];

/// How a whole cell is shown.
#[derive(Default)]
pub struct CellStyle {
    pub format: Format,
    pub font: Option<String>,
    pub is_bold: bool,
    pub is_struck: bool,
}

impl CellStyle {
    fn of(style: &calamine::Style) -> Self {
        let font = style.font.clone().unwrap_or_default();
        Self {
            format: style
                .number_format
                .as_ref()
                .map(|format| Format::new(&format.format_code))
                .unwrap_or_default(),
            is_bold: font.is_bold(),
            is_struck: font.strikethrough,
            font: font
                .name
                .filter(|name| symbols::SymbolFont::named(name).is_some()),
        }
    }

    /// Marked text.
    pub fn show(&self, value: &DataRef) -> String {
        let as_text = |text: &str| {
            self.format
                .show_text(&symbols::in_font(self.font.as_deref(), text))
        };
        let text = match value {
            DataRef::Int(number) => self.format.show(*number as f64),
            DataRef::Float(number) => self.format.show(*number),
            DataRef::String(text) => as_text(text),
            DataRef::SharedString(text) => as_text(text),
            DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
            DataRef::Bool(value) => if *value { "TRUE" } else { "FALSE" }.into(),
            DataRef::DateTime(time) => date(time),
            DataRef::Error(error) => error.to_string(),
            DataRef::Empty => String::new(),
        };
        if self.is_struck {
            inline::struck(&text)
        } else {
            text
        }
    }
}

pub fn read(bytes: &[u8], package: &mut Package) -> Result<Records> {
    let mut file = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut parts = sheet_parts(package)?;
    let shared = shared_runs(package)?;
    let mut workbook = Workbook::default();
    let mut losses = Losses::default();
    let mut styles = Vec::new();
    let mut drawn = HashSet::default();
    for name in file.sheet_names() {
        let mut sheet = Sheet::named(&name);
        let mut reader = match file.worksheet_cells_reader(&name) {
            Err(XlsxError::NotAWorksheet(_)) => continue,
            reader => reader.map_err(damaged)?,
        };
        if styles.is_empty() {
            styles.extend(reader.styles().iter().map(CellStyle::of));
        }
        drop(reader);
        let part = parts.remove(&name).unwrap_or_default();
        let mut extras = extras(package, &part, &shared)?;
        add_links(
            &file.hyperlinks_by_sheet_name(&name).unwrap_or_default(),
            &mut extras,
        );
        reader = file.worksheet_cells_reader(&name).map_err(damaged)?;
        let general = CellStyle::default();
        while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
            let style = styles.get(style).unwrap_or(&general);
            let Extra { runs, link } = extras.remove(&cell.get_position()).unwrap_or_default();
            let text = runs.map_or_else(|| style.show(cell.get_value()), Into::into);
            let text = link
                .map(|link| inline::linked(&text, &link))
                .unwrap_or(text);
            workbook.put(&mut sheet, cell.get_position(), &text, style.is_bold)?;
        }
        drop(reader);
        sheet.merged = file.merge_cells_by_sheet_name(&name).map_err(damaged)?;
        for relation in office::relations(package, &part)?.into_values() {
            if relation.kind == "drawing" && drawn.insert(relation.target.clone()) {
                sheet
                    .drawings
                    .extend(drawings(&package.part(&relation.target)?, &mut losses));
            }
        }
        workbook.add(sheet)?;
    }
    Ok(workbook.finish(&losses))
}

/// The part of each sheet, by the sheet's name.
fn sheet_parts(package: &mut Package) -> Result<HashMap<String, String>> {
    let relations = office::relations(package, WORKBOOK)?;
    let part = |sheet: &Node| {
        Some((
            sheet.attribute("name")?.to_owned(),
            office::target(sheet, &relations)?,
        ))
    };
    Ok(package
        .part(WORKBOOK)?
        .descendants()
        .filter_map(part)
        .collect())
}

/// A part as a tree, which is worth its memory only if the part has something that calamine leaves out.
fn part_with_runs(package: &mut Package, name: &str, is_needed: bool) -> Result<Node> {
    let bytes = package.bytes(name)?;
    let xml = String::from_utf8_lossy(&bytes);
    match is_needed || SIGNS_OF_RUNS.iter().any(|sign| xml.contains(sign)) {
        true => Node::from_xml(&xml),
        false => Ok(Node::default()),
    }
}

/// The marked text of those shared strings that have such runs, by position.
fn shared_runs(package: &mut Package) -> Result<HashMap<usize, String>> {
    let strings = part_with_runs(package, "xl/sharedStrings.xml", false)?;
    let styled = strings
        .named("si")
        .enumerate()
        .filter_map(|(index, string)| Some((index, runs(string)?)));
    Ok(styled.collect())
}

/// `None` if no run's style changes its meaning.
fn runs(string: &Node) -> Option<String> {
    let mut runs = Runs::default();
    let mut plain = String::new();
    for run in string.named("r") {
        let text = run.at(&["t"]).map(Node::all_text).unwrap_or_default();
        let style = Style {
            position: match value(run, &["rPr", "vertAlign"]) {
                Some("superscript") => inline::Position::Raised,
                Some("subscript") => inline::Position::Lowered,
                _ => inline::Position::Level,
            },
            is_struck: run.at(&["rPr", "strike"]).is_some_and(is_on),
            link: None,
        };
        runs.push(
            &symbols::in_font(value(run, &["rPr", "rFont"]), &text),
            &style,
        );
        plain.push_str(&text);
    }
    Some(runs.marked()).filter(|marked| *marked != plain)
}

#[derive(Default)]
struct Extra<'a> {
    runs: Option<std::borrow::Cow<'a, str>>,
    link: Option<std::rc::Rc<str>>,
}

fn extras<'a>(
    package: &mut Package,
    part: &str,
    shared: &'a HashMap<usize, String>,
) -> Result<HashMap<Position, Extra<'a>>> {
    let sheet = part_with_runs(package, part, !shared.is_empty())?;
    let extra = |cell: &Node| {
        let of_shared = || {
            shared
                .get(&cell.at(&["v"])?.all_text().parse().ok()?)
                .map(|text| text.as_str().into())
        };
        let runs = match cell.attribute("t") {
            Some("s") => of_shared(),
            _ => cell.at(&["is"]).and_then(runs).map(Into::into),
        };
        let formula = cell.at(&["f"]).map(Node::all_text).unwrap_or_default();
        // An address that is put together from other cells is not stored.
        let link = match formula.split('"').collect::<Vec<_>>()[..] {
            [call, address, next, ..]
                if call.eq_ignore_ascii_case("HYPERLINK(") && !next.contains('&') =>
            {
                Some(address.into())
            }
            _ => None,
        };
        (runs.is_some() || link.is_some())
            .then_some((position(cell.attribute("r")?)?, Extra { runs, link }))
    };
    Ok(sheet
        .descendants()
        .filter(|node| node.is("c"))
        .filter_map(extra)
        .collect())
}

fn add_links(links: &[Hyperlink], extras: &mut HashMap<Position, Extra>) {
    for link in links {
        let Some(target) = &link.target else { continue };
        let address = link
            .location
            .as_ref()
            .map_or(target.clone(), |fragment| format!("{target}#{fragment}"));
        extras.entry(link.range.start).or_default().link = Some(address.into());
    }
}

/// Reads a reference such as `AB12`.
fn position(reference: &str) -> Option<Position> {
    let (letters, digits) =
        reference.split_at(reference.find(|next: char| !next.is_ascii_uppercase())?);
    let column = letters.bytes().take(3).fold(0, |column, letter| {
        column * 26 + u32::from(letter - b'A') + 1
    });
    Some((
        digits.parse::<u32>().ok()?.checked_sub(1)?,
        column.checked_sub(1)?,
    ))
}

/// Text boxes and the descriptions of pictures. A chart's values are in the cells.
fn drawings(part: &Node, losses: &mut Losses) -> Vec<Block> {
    let mut blocks = Vec::new();
    for shape in part
        .descendants()
        .filter(|node| node.is("sp") || node.is("pic"))
    {
        let said = drawing::description(shape, shape.is("pic"), losses);
        blocks.extend(said.map(|said| Block::Paragraph(escaped(&said))));
        blocks.extend(
            shape
                .named("txBody")
                .flat_map(|body| drawing::paragraphs(body, false, &Relations::default())),
        );
    }
    blocks
}
