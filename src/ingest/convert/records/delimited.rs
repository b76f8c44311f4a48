//! CSV and its relatives, whatever separates their cells.

use super::{Budget, Cell, Records, Row, grid};
use crate::{
    base::finding::{Code, Result},
    ingest::convert::{numbers, refusal},
};
use csv::{Reader, ReaderBuilder};

pub fn read(text: &str, extension: &str) -> Result<Records> {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let (separator, body, skipped) = match first.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] if separator.is_ascii() => {
            (*separator, rest, 1)
        }
        _ => (sniff(text, extension), text, 0),
    };
    let body = unpadded(body, separator);
    let mut warnings = Vec::new();
    let quoting = quotes_close(&body, separator);
    if !quoting && separator != b'\t' {
        let cause = phrase!(
            "A quotation mark in it is never closed, so all of them were read as ordinary text."
        );
        warnings.push(
            Code::Unreadable
                .because(cause)
                .fix(phrase!("Correct it and add the file again.")),
        );
    }
    let mut rows = Vec::new();
    let mut widths = Vec::new();
    let mut budget = Budget::default();
    let mut number = skipped;
    let mut record = csv::StringRecord::new();
    let mut reader = reader(&body, separator, quoting);
    while reader.read_record(&mut record).map_err(refusal::damaged)? {
        // The reader passes over empty lines, which a spreadsheet counts as rows.
        let start = record
            .position()
            .map_or(0, |position| position.byte() as usize);
        number += 1 + body
            .bytes()
            .skip(start)
            .take_while(|&byte| byte == b'\n')
            .count();
        let mut cells = Vec::new();
        for (column, text) in record
            .iter()
            .map(str::trim)
            .enumerate()
            .filter(|(_, text)| !text.is_empty())
        {
            budget.spend(text.len())?;
            // This is how exports keep a spreadsheet from dropping leading zeros.
            let text = text
                .strip_prefix("=\"")
                .and_then(|text| text.strip_suffix('"'))
                .filter(|text| !text.is_empty())
                .unwrap_or(text);
            cells.push((column, Cell::Text(text.into())));
        }
        if let Some(&(last, _)) = cells.last() {
            widths.push((number, record.len(), last));
            rows.push(Row { number, cells });
        }
    }
    let tables = grid::tables(rows, &Default::default());
    for table in &tables {
        let position = |row: &Row| widths.partition_point(|&(number, ..)| number < row.number);
        let (Some(first), Some(last)) = (table.rows.first(), table.rows.last()) else {
            continue;
        };
        let rows = &widths[position(first).saturating_sub(1)..=position(last)];
        let long: Vec<_> = rows
            .iter()
            .filter(|row| row.2 >= rows[0].1)
            .map(|row| row.0)
            .collect();
        if !long.is_empty() {
            let cause = phrase!(
                "These rows have more cells than the header, so some may be in the wrong column: {rows}.",
                rows = numbers(&long)
            );
            warnings.push(Code::FieldMismatch.because(cause).fix(phrase!(
                "Put quotation marks around cells that hold the separator."
            )));
        }
    }
    Ok(Records { tables, warnings })
}

fn reader(text: &str, separator: u8, quoting: bool) -> Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .quoting(quoting)
        .from_reader(text.as_bytes())
}

/// The separator that cuts the most rows alike. A decimal comma does not cut the header, so it loses to the semicolon.
fn sniff(text: &str, extension: &str) -> u8 {
    let sample = &text[..text.floor_char_boundary(1 << 16)];
    let score = |separator: u8| {
        let sample = unpadded(sample, separator);
        let records: Vec<_> = reader(&sample, separator, true)
            .into_records()
            .take(100)
            .flatten()
            .collect();
        let mut widths: Vec<_> = records
            .iter()
            .map(|record| record.len())
            .filter(|&width| width > 1)
            .collect();
        widths.sort_unstable();
        let alike = widths
            .chunk_by(|a, b| a == b)
            .map(<[usize]>::len)
            .max()
            .unwrap_or(0);
        // In a file of one column, a comma in some of the cells separates nothing.
        let is_separator = widths.len() * 2 > records.len()
            || (alike > 1 && records.len() <= 10 && records[0].len() > 1);
        let has_header = records
            .iter()
            .find(|record| record.len() > 1)
            .is_some_and(|first| first.iter().any(|cell| cell.contains(char::is_alphabetic)));
        if is_separator && (has_header || records[0].len() > 1) {
            alike + widths.len()
        } else {
            0
        }
    };
    // The last of equals wins, and a tab or a semicolon is less often there by chance.
    let best = [b'|', b',', b';', b'\t']
        .map(|separator| (score(separator), separator))
        .into_iter()
        .max_by_key(|&(score, _)| score);
    match best {
        Some((1.., separator)) => separator,
        _ if extension == "csv"
            && text
                .lines()
                .next()
                .is_some_and(|header| header.contains(',')) =>
        {
            b','
        }
        _ => b'\t',
    }
}

/// Removes the spaces that people type between a separator and an opening quotation mark.
fn unpadded(text: &str, separator: u8) -> String {
    let mut out = String::with_capacity(text.len());
    for (index, part) in text.split_inclusive('"').enumerate() {
        let before = part
            .strip_suffix('"')
            .map(|before| before.trim_end_matches(' '));
        match before.filter(|before| index % 2 == 0 && before.ends_with(char::from(separator))) {
            Some(before) => out.extend([before, "\""]),
            None => out.push_str(part),
        }
    }
    out
}

/// Whether every quoted cell ends. One that does not would swallow all the rows after it.
fn quotes_close(text: &str, separator: u8) -> bool {
    let mut quoted = false;
    let mut may_open = true;
    for byte in text.bytes() {
        if byte == b'"' && (quoted || may_open) {
            (quoted, may_open) = (!quoted, true);
        } else {
            may_open = byte == separator || byte == b'\n';
        }
    }
    !quoted
}
