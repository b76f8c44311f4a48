//! Workbooks of Excel 97 to 2003. calamine gives their values but no styles, so those are read from the records here.

use super::{
    Records,
    sheet::{Position, Sheet, Workbook},
    xlsx::CellStyle,
};
use crate::{
    base::{
        finding::{Code, Result},
        limits::{FILE_BYTES, FILE_CELLS},
    },
    ingest::convert::{losses::Losses, number_format::Format, refusal, symbols::SymbolFont},
};
use calamine::{Data, DataRef, Reader, Xls, XlsError, XlsOptions};
use foldhash::HashMap;
use std::io::{Cursor, Read};

// The kinds of record, as [MS-XLS] numbers them.
const FORMULA: u16 = 0x0006;
const FONT: u16 = 0x0031;
const SHEET: u16 = 0x0085;
const MANY_NUMBERS: u16 = 0x00BD;
const STYLE: u16 = 0x00E0;
const STRING: u16 = 0x00FD;
const LINK: u16 = 0x01B8;
const NUMBER: u16 = 0x0203;
const SHORT_NUMBER: u16 = 0x027E;
const FORMAT: u16 = 0x041E;
const START: u16 = 0x0809;

/// The workbook's stream, if this compound file holds one.
pub fn stream(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).ok()?;
    let name = ["/Workbook", "/Book"]
        .into_iter()
        .find(|name| file.exists(name))?;
    let mut stream = Vec::new();
    file.open_stream(name)
        .ok()?
        .take(FILE_BYTES as u64)
        .read_to_end(&mut stream)
        .ok()?;
    Some(stream)
}

pub fn read(bytes: &[u8], stream: &[u8]) -> Result<Records> {
    let mut options = XlsOptions::default();
    options.max_cells = FILE_CELLS;
    let mut file =
        Xls::new_with_options(Cursor::new(bytes), options).map_err(|error| match error {
            XlsError::Password => refusal::encrypted(),
            XlsError::CellLimitExceeded { .. } => refusal::too_many_cells(),
            error => refusal::damaged(error),
        })?;
    let styles = Styles::read(stream);
    let mut workbook = Workbook::default();
    let general = CellStyle::default();
    for (index, name) in file.sheet_names().iter().enumerate() {
        let mut sheet = Sheet::named(name);
        let range = file.worksheet_range(name).map_err(refusal::damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            let position = (top + row as u32, left + column as u32);
            let style = styles
                .of_cells
                .get(&(index, position))
                .and_then(|&style| styles.all.get(style))
                .unwrap_or(&general);
            workbook.put(
                &mut sheet,
                position,
                &style.show(&borrowed(value)),
                style.is_bold,
            )?;
        }
        sheet.merged = file.merge_cells_by_sheet_name(name).unwrap_or_default();
        workbook.add(sheet)?;
    }
    let mut records = workbook.finish(&Losses::default());
    if styles.has_unread {
        let cause = phrase!(
            "It has links, or cells that are partly raised, lowered, struck out or in a symbol font. In XLS those are read as plain text."
        );
        records.warnings.push(
            Code::Unreadable
                .because(cause)
                .fix(phrase!("Open it and save it as XLSX.")),
        );
    }
    Ok(records)
}

fn borrowed(value: &Data) -> DataRef<'_> {
    match value {
        Data::Int(number) => DataRef::Int(*number),
        Data::Float(number) => DataRef::Float(*number),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
            DataRef::SharedString(text)
        }
        Data::Bool(value) => DataRef::Bool(*value),
        Data::DateTime(time) => DataRef::DateTime(*time),
        Data::Error(error) => DataRef::Error(error.clone()),
        Data::Empty => DataRef::Empty,
    }
}

#[derive(Default)]
struct Styles {
    all: Vec<CellStyle>,
    /// By sheet and position.
    of_cells: HashMap<(usize, Position), usize>,
    has_unread: bool,
}

struct Font {
    symbols: Option<String>,
    is_bold: bool,
    is_struck: bool,
    is_shifted: bool,
    /// Whether whole cells have it. Otherwise it is there for parts of cells.
    is_of_cells: bool,
}

impl Styles {
    fn read(stream: &[u8]) -> Self {
        let mut styles = Self::default();
        let mut codes = HashMap::default();
        let mut fonts = Vec::new();
        let mut sheets = HashMap::default();
        let mut sheet = 0;
        let mut at = 0;
        while let Some(body) =
            word(stream, at + 2).and_then(|length| stream.get(at + 4..at + 4 + length))
        {
            let field = |offset| word(body, offset).unwrap_or(0);
            let cell = |column: usize| (sheet, (field(0) as u32, column as u32));
            match word(stream, at).unwrap_or(0) as u16 {
                SHEET => drop(sheets.insert(field(0) | field(2) << 16, sheets.len())),
                START => sheet = sheets.get(&at).copied().unwrap_or(sheet),
                FORMAT => drop(codes.insert(field(0), string(body.get(4..), field(2)))),
                FONT => fonts.push(Font {
                    symbols: Some(string(body.get(15..), field(14) & 0xFF))
                        .filter(|name| SymbolFont::named(name).is_some()),
                    is_bold: field(6) >= 700,
                    is_struck: field(2) & 8 != 0,
                    is_shifted: field(8) != 0,
                    is_of_cells: false,
                }),
                STYLE => {
                    let code = codes
                        .get(&field(2))
                        .map(String::as_str)
                        .or(ssfmt::format_code_from_id(field(2) as u32));
                    let mut style = CellStyle {
                        format: code.map(Format::new).unwrap_or_default(),
                        ..CellStyle::default()
                    };
                    // No font has the number 4.
                    if let Some(font) = fonts.get_mut(field(0) - usize::from(field(0) > 4)) {
                        font.is_of_cells = true;
                        style = CellStyle {
                            font: font.symbols.clone(),
                            is_bold: font.is_bold,
                            is_struck: font.is_struck,
                            ..style
                        };
                    }
                    styles.all.push(style);
                }
                NUMBER | SHORT_NUMBER | FORMULA | STRING => {
                    _ = styles.of_cells.insert(cell(field(2)), field(4))
                }
                MANY_NUMBERS => styles.of_cells.extend(
                    (0..body.len().saturating_sub(6) / 6)
                        .map(|nth| (cell(field(2) + nth), field(4 + 6 * nth))),
                ),
                LINK => styles.has_unread = true,
                _ => {}
            }
            at += 4 + body.len();
        }
        styles.has_unread |= fonts.iter().any(|font| {
            font.is_shifted || (!font.is_of_cells && (font.is_struck || font.symbols.is_some()))
        });
        styles
    }
}

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?).into())
}

/// Its first byte says whether each character takes two.
fn string(bytes: Option<&[u8]>, length: usize) -> String {
    match bytes.unwrap_or_default() {
        [flags, rest @ ..] if flags & 1 == 1 => encoding_rs::UTF_16LE
            .decode_without_bom_handling(&rest[..rest.len().min(2 * length)])
            .0
            .into_owned(),
        [_, rest @ ..] => rest
            .iter()
            .take(length)
            .map(|&byte| char::from(byte))
            .collect(),
        [] => String::new(),
    }
}
