//! A tool that looks rows up in a table, by the parameters that are named like its columns.
//!
//! The few lines that split the text are our own, since the csv crate is loaded only with the converters.

use super::{Field, Parameter, Problem};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        json,
        phrase::{quoted, shortened},
    },
    tools::ToolResult,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const MOST_ROWS_RETURNED: usize = 50;
const MOST_VALUES_NAMED: usize = 20;
/// In bytes. A longer cell is a text, and not a name to be asked for.
const LONGEST_VALUE_NAMED: usize = 60;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// Reads CSV, or cells pasted from a spreadsheet. The first line names the columns.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches(['\u{feff}', '\r', '\n']);
        let header: String = text
            .lines()
            .next()
            .unwrap_or_default()
            .split('"')
            .step_by(2)
            .collect();
        let commonest = ['，', ';', ',']
            .into_iter()
            .max_by_key(|&mark| header.matches(mark).count());
        let delimiter = commonest.filter(|_| !header.contains('\t')).unwrap_or('\t');

        let mut rows = Vec::new();
        let mut row = Vec::new();
        let mut cell = String::new();
        let mut is_quoted = false;
        let mut characters = text.chars().chain(['\n']).peekable();
        while let Some(character) = characters.next() {
            match character {
                '"' if is_quoted && characters.next_if_eq(&'"').is_some() => cell.push('"'),
                '"' if is_quoted || cell.trim_start().is_empty() => is_quoted = !is_quoted,
                _ if is_quoted || ![delimiter, '\r', '\n'].contains(&character) => {
                    cell.push(character)
                }
                _ => {
                    row.push(std::mem::take(&mut cell).trim().to_owned());
                    if character != delimiter {
                        rows.extend(
                            Some(std::mem::take(&mut row))
                                .filter(|row| row.iter().any(|cell| !cell.is_empty())),
                        );
                    }
                }
            }
        }
        if is_quoted {
            let open = phrase!(
                "A quotation mark in line {line} of the table is never closed.",
                line = rows.len() + 1
            );
            return Err(Code::InvalidInput
                .because(open)
                .fix(phrase!("Close it, or write it twice.")));
        }
        let mut rows = rows.into_iter();
        let mut columns = rows.next().unwrap_or_default();
        while columns.pop_if(|name| name.is_empty()).is_some() {}
        Ok(Self {
            columns,
            rows: rows.collect(),
        })
    }

    /// CSV that [`Table::parse`] reads back, for editing.
    pub fn to_csv(&self) -> String {
        let cell = |cell: &String| {
            let needs_quotes = cell.contains([',', '，', ';', '\t', '"', '\r', '\n']);
            if needs_quotes {
                format!("\"{}\"", cell.replace('"', "\"\""))
            } else {
                cell.clone()
            }
        };
        let lines = [&self.columns]
            .into_iter()
            .chain(&self.rows)
            .map(|row| row.iter().map(cell).collect::<Vec<_>>().join(","));
        lines.collect::<Vec<_>>().join("\n")
    }

    fn column(&self, name: &str) -> Option<usize> {
        let bare =
            |name: &str| folded(name).replace(|character: char| !character.is_alphanumeric(), "");
        let exact = self.columns.iter().position(|column| column == name);
        exact.or_else(|| {
            self.columns
                .iter()
                .position(|column| bare(column) == bare(name))
        })
    }

    /// The distinct values of a column, if they are few and short.
    pub(super) fn few_values(&self, name: &str) -> Option<Vec<&str>> {
        let column = self.column(name)?;
        let mut values = Vec::new();
        for value in self.rows.iter().map(|row| cell(row, column)) {
            if !value.is_empty() && !values.contains(&value) {
                values.push(value);
            }
            if values.len() > MOST_VALUES_NAMED
                || value.len() > LONGEST_VALUE_NAMED
                || value.contains('"')
            {
                return None;
            }
        }
        (!values.is_empty()).then_some(values)
    }

    pub(super) fn problems(&self, parameters: &[Parameter]) -> Vec<Problem> {
        let shape = phrase!("Give one line of distinct column names, then one line for each row.");
        if self.columns.is_empty() || self.rows.is_empty() {
            return vec![Field::Table.problem(phrase!("The table has no rows."), shape)];
        }
        let mut problems = Vec::new();
        let mut seen = std::collections::BTreeSet::new();
        if let Some(index) = self
            .columns
            .iter()
            .position(|name| name.is_empty() || !seen.insert(name))
        {
            problems.push(Field::Table.problem(
                phrase!(
                    "Column {number} has no name of its own.",
                    number = index + 1
                ),
                shape,
            ));
        }
        if let Some(index) = self.rows.iter().position(|row| {
            row.iter()
                .skip(self.columns.len())
                .any(|cell| !cell.is_empty())
        }) {
            problems.push(Field::Table.problem(
                phrase!(
                    "Row {number} has more cells than there are columns.",
                    number = index + 1
                ),
                phrase!("Put quotation marks around a cell that holds a comma."),
            ));
        }
        for (index, Parameter { name, .. }) in parameters
            .iter()
            .enumerate()
            .filter(|(_, parameter)| self.column(&parameter.name).is_none())
        {
            problems.push(Field::Parameter(index).problem(
                phrase!("The table has no column named “{name}”.", name = name),
                phrase!(
                    "Name the parameter after one of {columns}.",
                    columns = quoted(self.columns.iter().take(MOST_VALUES_NAMED))
                ),
            ));
        }
        problems
    }

    pub(super) fn look_up(
        &self,
        parameters: &[Parameter],
        arguments: &Value,
    ) -> Result<ToolResult> {
        let mut rows: Vec<_> = self.rows.iter().collect();
        let mut conditions = Vec::new();
        for parameter in parameters {
            let wanted = &arguments[&parameter.name];
            // Models write an empty string for an optional argument that they mean to leave out.
            let is_given = parameter.required || !json::plain(wanted).trim().is_empty();
            let Some(column) = self.column(&parameter.name).filter(|_| is_given) else {
                continue;
            };
            conditions.push(format!(
                "{} = “{}”",
                parameter.name,
                shortened(&json::plain(wanted), 100)
            ));
            let text = folded(&json::plain(wanted));
            let matching: Vec<_> = rows
                .iter()
                .copied()
                .filter(|row| is_match(cell(row, column), wanted, &text))
                .collect();
            if matching.is_empty() {
                return Ok(ToolResult::Empty(no_row(
                    &conditions,
                    &parameter.name,
                    &rows,
                    column,
                )));
            }
            rows = matching;
        }
        let record = |row: &&Vec<String>| -> Value {
            self.columns
                .iter()
                .enumerate()
                .map(|(column, name)| (name.as_str(), typed(cell(row, column))))
                .collect()
        };
        let mut result = json!({"matches": rows.len(), "rows": rows.iter().take(MOST_ROWS_RETURNED).map(record).collect::<Value>()});
        if rows.len() > MOST_ROWS_RETURNED {
            result["note"] = format!("Only the first {MOST_ROWS_RETURNED} rows are shown.").into();
        }
        Ok(ToolResult::Value(result))
    }
}

fn cell(row: &[String], column: usize) -> &str {
    row.get(column).map_or("", |cell| cell.trim())
}

/// A number only where that loses nothing, so that "007" and "1.50" stay as they were written.
fn typed(cell: &str) -> Value {
    let is_exact =
        |number: &Value| number.is_number() && cell.len() < 16 && json::plain(number) == cell;
    serde_json::from_str(cell)
        .ok()
        .filter(is_exact)
        .unwrap_or_else(|| cell.into())
}

fn is_match(cell: &str, wanted: &Value, wanted_folded: &str) -> bool {
    let cell = folded(cell);
    match wanted {
        Value::Number(number) => cell.parse().ok() == number.as_f64(),
        Value::Bool(true) => ["true", "yes", "y", "1", "是"].contains(&cell.as_str()),
        Value::Bool(false) => ["false", "no", "n", "0", "否", ""].contains(&cell.as_str()),
        _ => cell == wanted_folded,
    }
}

/// Without case, width and common accents, so that "tromso" finds "Tromsø". The page does not carry the analyzer.
fn folded(text: &str) -> String {
    const ACCENTED: [(char, &str); 12] = [
        ('a', "àáâãäåāą"),
        ('c', "çćč"),
        ('e', "èéêëēęě"),
        ('i', "ìíîïīı"),
        ('l', "ł"),
        ('n', "ñńň"),
        ('o', "òóôõöøōő"),
        ('r', "ř"),
        ('s', "śşš"),
        ('u', "ùúûüūůű"),
        ('y', "ýÿ"),
        ('z', "źżž"),
    ];
    let fold = |character: char| match character {
        '\u{300}'..='\u{36f}' => None,
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(character as u32 - 0xFEE0),
        '\0'..='\u{7f}' => Some(character),
        _ => Some(
            ACCENTED
                .iter()
                .find(|(_, forms)| forms.contains(character))
                .map_or(character, |(plain, _)| *plain),
        ),
    };
    text.split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
        .chars()
        .filter_map(fold)
        .collect()
}

/// Names the values that the last condition could have had, given the ones before it.
fn no_row(conditions: &[String], name: &str, rows: &[&Vec<String>], column: usize) -> Finding {
    let mut values = Vec::new();
    for value in rows.iter().map(|row| shortened(cell(row, column), 60)) {
        if values.len() <= MOST_VALUES_NAMED && !values.contains(&value) {
            values.push(value);
        }
    }
    let more = if values.len() > MOST_VALUES_NAMED {
        ", …"
    } else {
        ""
    };
    let values = quoted(values.iter().take(MOST_VALUES_NAMED)) + more;
    Code::NoMatch
        .because(phrase!(
            "No row has {conditions}.",
            conditions = conditions.join(", ")
        ))
        .fix(phrase!(
            "For “{name}” there are: {values}",
            name = name,
            values = values
        ))
}
