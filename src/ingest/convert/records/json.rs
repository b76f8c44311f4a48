//! JSON and JSON Lines: finds the records, however they are wrapped.

use super::{Budget, Cell, Records, Row, Table, grid};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        json,
        limits::NESTING,
        phrase::shortened,
    },
    ingest::convert::{blocks::one_line, numbers},
};
use foldhash::HashMap;
use serde_json::{Deserializer, Map, Value};

/// The values in a text, and a warning if some of its lines had to be left out.
pub fn parse(text: &str) -> Result<(Vec<Value>, Vec<Finding>)> {
    let text = &with_long_numbers_quoted(text);
    let error = match json::parse(text) {
        Ok(value) => return Ok((vec![unescaped(value)], Vec::new())),
        Err(error) => error,
    };
    if error.to_string().starts_with("recursion limit") {
        return Err(Code::LimitExceeded
            .because(phrase!(
                "It is nested more deeply than the limit of {limit} levels.",
                limit = NESTING
            ))
            .fix(phrase!("Save its records as a flat list.")));
    }
    let text = strict(text);
    if let Ok(values) = Deserializer::from_str(&text)
        .into_iter()
        .map(|value| value.map(unescaped))
        .collect()
    {
        return Ok((values, Vec::new()));
    }
    let mut values = Vec::new();
    let mut broken = Vec::new();
    for (line, number) in text
        .lines()
        .zip(1..)
        .filter(|(line, _)| !matches!(line.trim(), "" | "[" | "]"))
    {
        match json::parse(line.trim_end().trim_end_matches(',')).map(unescaped) {
            Ok(value @ (Value::Object(_) | Value::Array(_))) => values.push(value),
            _ => broken.push(number),
        }
    }
    let fix = phrase!("Correct it and add the file again.");
    if values.is_empty() || values.len() < broken.len() {
        return Err(Code::Unreadable
            .because(phrase!("It is not valid JSON ({detail}).", detail = error))
            .fix(fix));
    }
    let cause = phrase!(
        "These lines are not valid JSON and were left out: {lines}.",
        lines = numbers(&broken)
    );
    Ok((
        values,
        (!broken.is_empty())
            .then(|| Code::Unreadable.because(cause).fix(fix))
            .into_iter()
            .collect(),
    ))
}

/// JSON without the comments and last commas that people type, and the `NaN` that Python writes.
fn strict(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    let mut quoted = false;
    while let Some(character) = rest.chars().next() {
        let mut length = character.len_utf8();
        match character {
            '\\' if quoted => {
                length += rest[1..].chars().next().map_or(0, char::len_utf8);
                out.push_str(&rest[..length]);
            }
            '\t' if quoted => out.push(' '),
            '/' if !quoted && rest.starts_with("//") => {
                length = rest.find('\n').unwrap_or(rest.len())
            }
            '/' if !quoted && rest.starts_with("/*") => {
                length = rest.find("*/").map_or(rest.len(), |end| end + 2);
                out.extend(rest[..length].matches('\n'));
            }
            'N' | 'I' | '-'
                if !quoted
                    && let Some(word) = ["NaN", "Infinity", "-Infinity"]
                        .iter()
                        .find(|word| rest.starts_with(**word)) =>
            {
                length = word.len();
                out.extend(if character == 'N' {
                    ["null", "", ""]
                } else {
                    ["\"", word, "\""]
                });
            }
            _ => {
                if !quoted && matches!(character, ']' | '}') && out.trim_end().ends_with(',') {
                    out.remove(out.trim_end().len() - 1);
                }
                quoted = character != '\n' && quoted != (character == '"');
                out.push(character);
            }
        }
        rest = &rest[length..];
    }
    out
}

/// The JSON that a string holds, if it was encoded twice.
fn unescaped(value: Value) -> Value {
    match &value {
        Value::String(text)
            if text.starts_with("{\"")
                || text.starts_with("[{")
                || text.starts_with("[\"")
                || text.starts_with("[\n")
                || text.starts_with("{\n") =>
        {
            json::parse(text).unwrap_or(value)
        }
        _ => value,
    }
}

/// A whole number beyond 64 bits is an id, which would lose its last digits as a float.
fn with_long_numbers_quoted(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len());
    let (mut in_string, mut is_escaped) = (false, false);
    for piece in text.split_inclusive(|character: char| {
        !character.is_ascii_alphanumeric() && !"+-.".contains(character)
    }) {
        let word = piece.trim_end_matches(|character: char| !character.is_ascii_alphanumeric());
        let is_whole = word.len() > 19
            && word
                .trim_start_matches('-')
                .bytes()
                .all(|byte| byte.is_ascii_digit());
        if !in_string && is_whole && word.parse::<u64>().is_err() {
            quoted.extend(["\"", word, "\"", &piece[word.len()..]]);
        } else {
            quoted.push_str(piece);
        }
        let is_end_escaped = is_escaped && piece.len() == 1;
        in_string ^= piece.ends_with('"') && !is_end_escaped;
        is_escaped = piece.ends_with('\\') && !is_end_escaped;
    }
    quoted
}

pub fn read(mut values: Vec<Value>, warnings: Vec<Finding>) -> Result<Records> {
    let mut reader = Reader::default();
    match if values.len() == 1 {
        values.remove(0)
    } else {
        values.into()
    } {
        Value::Array(items) => reader.list(None, items)?,
        Value::Object(map) if map.len() > 1 && map.values().all(is_flat_record) => {
            let keyed = |(key, record): (String, Value)| {
                let mut fields = Map::from_iter([("_key".into(), key.into())]);
                if let Value::Object(record) = record {
                    fields.extend(record);
                }
                fields.into()
            };
            reader.list(None, map.into_iter().map(keyed).collect())?;
        }
        Value::Object(mut wrapper) => {
            reader.take_lists(&mut wrapper, "", 0)?;
            match reader.tables.first_mut() {
                Some(first) => first
                    .notes
                    .insert(0, json::plain(&wrapper.into()).into_owned()),
                None => reader.list(None, vec![wrapper.into()])?,
            }
        }
        value => reader.list(None, vec![value])?,
    }
    if let [only] = &mut reader.tables[..] {
        only.name = None;
    }
    Ok(Records {
        tables: reader.tables,
        warnings,
    })
}

fn is_records(value: &Value) -> bool {
    value
        .as_array()
        .is_some_and(|items| items.iter().any(Value::is_object))
}

fn is_flat_record(value: &Value) -> bool {
    value
        .as_object()
        .is_some_and(|record| !record.values().any(is_records))
}

#[derive(Default)]
struct Reader {
    tables: Vec<Table>,
    budget: Budget,
    /// The position of each column of the table that is being read.
    columns: HashMap<String, usize>,
}

impl Reader {
    /// Takes the lists of records out of an object that wraps them.
    fn take_lists(
        &mut self,
        wrapper: &mut Map<String, Value>,
        prefix: &str,
        depth: usize,
    ) -> Result<()> {
        for (name, value) in wrapper.iter_mut() {
            *value = unescaped(value.take());
            let name = shortened(&format!("{prefix}{name}"), 200);
            let is_list = is_records(value);
            match value {
                Value::Array(items) if is_list => self.list(Some(name), std::mem::take(items))?,
                Value::Object(inner) if depth < 4 => {
                    self.take_lists(inner, &format!("{name}."), depth + 1)?
                }
                _ => {}
            }
        }
        wrapper.retain(|_, value| !json::plain(value).is_empty());
        Ok(())
    }

    fn list(&mut self, name: Option<String>, items: Vec<Value>) -> Result<()> {
        let is_grid = items.iter().all(Value::is_array) && !items.iter().any(is_records);
        let mut rows = Vec::new();
        for (item, number) in items.into_iter().zip(1..) {
            let mut cells = Vec::new();
            match unescaped(item) {
                Value::Array(values) if is_grid => {
                    for (column, value) in values.into_iter().enumerate() {
                        cells.extend(self.cell(value)?.map(|cell| (column, cell)));
                    }
                }
                value => self.flatten(String::new(), value, &mut cells, 0)?,
            }
            if !cells.is_empty() {
                rows.push(Row { number, cells });
            }
        }
        let mut columns = vec![String::new(); self.columns.len()];
        for (name, column) in std::mem::take(&mut self.columns).into_iter() {
            columns[column] = name;
        }
        if !rows.is_empty() {
            let table = if is_grid {
                grid::table(rows, &Default::default())
            } else {
                Table {
                    columns,
                    rows,
                    ..Table::default()
                }
            };
            self.tables.push(Table { name, ..table });
        }
        Ok(())
    }

    /// Gives each value in nested objects a column of its own, such as `author.name`.
    fn flatten(
        &mut self,
        name: String,
        value: Value,
        cells: &mut Vec<(usize, Cell)>,
        depth: usize,
    ) -> Result<()> {
        match if depth < 8 { unescaped(value) } else { value } {
            Value::Object(fields) if depth < 8 => {
                for (inner, value) in fields {
                    let name = if depth == 0 {
                        inner
                    } else {
                        format!("{}.{inner}", shortened(&name, 200))
                    };
                    self.flatten(name, value, cells, depth + 1)?;
                }
            }
            value => {
                let next = self.columns.len();
                let name = Some(one_line(&name))
                    .filter(|name| !name.is_empty())
                    .unwrap_or_else(|| "value".into());
                let column = *self.columns.entry(name).or_insert(next);
                cells.extend(self.cell(value)?.map(|cell| (column, cell)));
            }
        }
        Ok(())
    }

    fn cell(&mut self, value: Value) -> Result<Option<Cell>> {
        let text = json::plain(&value).trim().to_owned();
        self.budget.spend(text.len())?;
        let is_scalar = |value: &Value| !value.is_array() && !value.is_object();
        Ok(match &value {
            _ if text.is_empty() => None,
            Value::Number(_) | Value::Bool(_) => Some(Cell::Json(value.into())),
            Value::Array(items) if items.iter().all(is_scalar) => Some(Cell::Json(value.into())),
            _ => Some(Cell::Text(text)),
        })
    }
}
