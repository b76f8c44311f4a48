//! Files of records: CSV, workbooks and JSON, as one document or as a document for each record.

pub mod delimited;
mod grid;
pub mod json;
pub mod sheet;
mod split;
mod write;
pub mod xls;
pub mod xlsx;
pub mod xml_workbook;

use super::{Choices, Converted, blocks::Block, inline, numbers, refusal};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        limits::FILE_CELLS,
        phrase::{quoted, shortened},
    },
    ingest::{
        Document,
        record::SHORT_VALUE,
        text::{file_stem, no_text},
    },
};
use foldhash::HashSet;
use serde_json::Value;
use std::borrow::Cow;
use write::Writer;

pub struct Records {
    tables: Vec<Table>,
    warnings: Vec<Finding>,
}

#[derive(Default)]
struct Table {
    /// The name of a sheet, or of an array in JSON.
    name: Option<String>,
    /// The lines above the header.
    notes: Vec<String>,
    drawings: Vec<Block>,
    columns: Vec<String>,
    rows: Vec<Row>,
    /// Whether it is shown as a table, and not as a paragraph for each record.
    is_grid: bool,
}

struct Row {
    /// As the user's editor counts it, from 1.
    number: usize,
    /// The cells that are not empty, each with its column.
    cells: Vec<(usize, Cell)>,
}

/// Text, or JSON whose type matters to filters. A bare `Value` would triple the memory of a large table.
#[derive(Clone)]
enum Cell {
    Text(String),
    Json(Box<Value>),
}

impl Cell {
    fn text(&self) -> Cow<'_, str> {
        match self.marked() {
            marked if marked.contains(inline::is_mark) => inline::plain(&marked).into(),
            plain => plain,
        }
    }

    fn marked(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => text.into(),
            Self::Json(value) => crate::base::json::plain(value),
        }
    }
}

impl Row {
    fn get(&self, column: usize) -> Option<&Cell> {
        self.cells
            .iter()
            .find(|(at, _)| *at == column)
            .map(|(_, cell)| cell)
    }
}

/// Counts what a file has given so far.
#[derive(Default)]
struct Budget {
    cells: usize,
    bytes: usize,
}

impl Budget {
    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.cells += 1;
        self.bytes += bytes;
        if self.cells > FILE_CELLS {
            return Err(refusal::too_many_cells());
        }
        refusal::check_text_size(self.bytes)
    }
}

pub fn lay_out(path: &str, records: Records, choices: &Choices) -> Result<Converted> {
    let Records {
        tables,
        mut warnings,
    } = records;
    let mut known = HashSet::default();
    let columns: Vec<String> = tables
        .iter()
        .flat_map(|table| &table.columns)
        .filter(|name| known.insert(*name))
        .cloned()
        .collect();
    let missing = |name: &String| {
        let found = shortened(&quoted(&columns), 1000);
        Code::FieldMismatch
            .because(phrase!(
                "It has no field “{name}”. Its fields are {found}.",
                name = name,
                found = found
            ))
            .fix(phrase!("Choose among those fields."))
    };
    if let Some(key) = choices.key.as_ref().filter(|key| !known.contains(key)) {
        return Err(missing(key));
    }
    warnings.extend(
        choices
            .stored_only
            .iter()
            .filter(|name| !known.contains(name))
            .map(missing),
    );
    if !columns.is_empty()
        && columns
            .iter()
            .all(|name| choices.stored_only.contains(name))
    {
        let cause = Code::FieldNotSearchable.because(phrase!("None of its fields is searchable."));
        warnings.push(cause.fix(phrase!("Make at least one field searchable.")));
    }
    let documents = match &choices.key {
        Some(key) => by_key(path, &tables, key, choices, &mut warnings)?,
        None => {
            let mut writer = Writer::new(choices);
            tables.iter().try_for_each(|table| writer.table(table))?;
            vec![writer.finish(path.into(), file_stem(path).into())]
        }
    };
    if documents
        .iter()
        .all(|document| document.text.trim().is_empty())
    {
        return Err(no_text());
    }
    Ok(Converted::Documents {
        documents,
        warnings,
        columns,
    })
}

fn by_key(
    path: &str,
    tables: &[Table],
    key: &str,
    choices: &Choices,
    warnings: &mut Vec<Finding>,
) -> Result<Vec<Document>> {
    let key_of = |row: &Row, column| {
        row.get(column?)
            .map(|cell| shortened(cell.text().trim(), SHORT_VALUE))
    };
    let key_column = |table: &Table| table.columns.iter().position(|name| name == key);
    // A made-up id must not take the id that a later row has by right.
    let mut taken: HashSet<_> = HashSet::default();
    for table in tables {
        let column = key_column(table);
        taken.extend(table.rows.iter().filter_map(|row| key_of(row, column)));
    }
    let mut documents = Vec::new();
    let mut seen = HashSet::default();
    let mut budget = Budget::default();
    let mut keyless = Vec::new();
    let mut repeated = Vec::new();
    let mut notes = Writer::new(choices);
    for (index, table) in tables.iter().enumerate() {
        notes.notes(table);
        let column = key_column(table);
        for row in &table.rows {
            let own = key_of(row, column);
            let name = match &own {
                Some(own) if seen.insert(own.clone()) => own.clone(),
                _ => {
                    if own.is_some() {
                        &mut repeated
                    } else {
                        &mut keyless
                    }
                    .push(row.number);
                    let sheet = if index > 0 {
                        format!("{}.", index + 1)
                    } else {
                        String::new()
                    };
                    let mut name = format!(
                        "{}~{sheet}{}",
                        own.as_deref().unwrap_or_default(),
                        row.number
                    );
                    while !taken.insert(name.clone()) {
                        name.push('~');
                    }
                    name
                }
            };
            let mut writer = Writer::new(choices);
            writer.record(table, row);
            let label = writer.label(table, row);
            let title_unsearchable =
                label.is_none() && choices.stored_only.iter().any(|name| name == key);
            let mut document = writer.finish(format!("{path}/{name}"), label.unwrap_or(name));
            budget.spend(document.text.len())?;
            document.details.title_unsearchable = title_unsearchable;
            // The index searches these fields, so a column that is only stored must stay out.
            for (column, cell) in row
                .cells
                .iter()
                .filter(|(column, _)| !choices.stored_only.contains(&table.columns[*column]))
            {
                let value = match cell {
                    Cell::Text(text) if text.len() > SHORT_VALUE => continue,
                    Cell::Text(_) => cell.text().into(),
                    Cell::Json(value) => (**value).clone(),
                };
                document
                    .details
                    .fields
                    .insert(table.columns[*column].clone(), value);
            }
            documents.push(document);
        }
    }
    documents.extend(
        Some(notes.finish(path.into(), file_stem(path).into()))
            .filter(|notes| !notes.text.is_empty()),
    );
    let fix = || phrase!("Give each row a key of its own, or choose another field as the key.");
    if !keyless.is_empty() {
        let cause = phrase!(
            "These rows have no “{key}” and were named by their numbers: {rows}.",
            key = key,
            rows = numbers(&keyless)
        );
        warnings.push(Code::FieldMismatch.because(cause).fix(fix()));
    }
    if !repeated.is_empty() {
        let cause = phrase!(
            "These rows repeat an earlier “{key}”, so their numbers were added to it: {rows}.",
            key = key,
            rows = numbers(&repeated)
        );
        warnings.push(Code::FieldMismatch.because(cause).fix(fix()));
    }
    Ok(documents)
}
