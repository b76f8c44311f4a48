//! Writes records as Markdown, noting where the fields that are only stored stand.

use super::{Cell, Row, Table};
use crate::{
    base::{finding::Result, phrase::shortened},
    ingest::{
        Document, Span,
        chunk::size,
        convert::{
            Choices,
            blocks::{self, Block, escaped},
            refusal::check_text_size,
        },
    },
};

/// The chunker may cut a record of more words than this.
const LONG_RECORD: usize = 350;
const LABELS: [&str; 8] = [
    "title", "question", "name", "subject", "q", "标题", "问题", "名称",
];

pub struct Writer<'a> {
    choices: &'a Choices,
    text: String,
    unsearchable: Vec<Span>,
}

impl<'a> Writer<'a> {
    pub fn new(choices: &'a Choices) -> Self {
        Self {
            choices,
            text: String::new(),
            unsearchable: Vec::new(),
        }
    }

    pub fn finish(self, id: String, title: String) -> Document {
        Document {
            id,
            title,
            text: self.text,
            unsearchable: self.unsearchable,
            ..Document::default()
        }
    }

    fn heading(&mut self, level: usize, text: &str) {
        blocks::write(&[Block::heading(level, escaped(text))], &mut self.text);
    }

    fn value(&mut self, field: &String, markdown: &str) {
        if self.choices.stored_only.contains(field) && !markdown.is_empty() {
            let range = self.text.len()..self.text.len() + markdown.len();
            self.unsearchable.push(Span {
                field: field.clone(),
                range,
            });
        }
        self.text.push_str(markdown);
    }

    pub fn notes(&mut self, table: &Table) {
        let notes: Vec<_> = table
            .notes
            .iter()
            .map(|note| Block::Paragraph(escaped(note)))
            .collect();
        blocks::write(&table.drawings, &mut self.text);
        blocks::write(&notes, &mut self.text);
    }

    pub fn table(&mut self, table: &Table) -> Result<()> {
        if let Some(name) = &table.name {
            self.heading(2, name);
        }
        self.notes(table);
        let filled: usize = table.rows.iter().map(|row| row.cells.len()).sum();
        let is_sparse = table.rows.len().saturating_mul(table.columns.len()) > 10 * filled + 10_000;
        if table.is_grid && !is_sparse && !table.columns.is_empty() {
            return self.grid(table);
        }
        // Under a heading, every piece of a long answer still says what the question was.
        let is_long = |row: &Row| {
            row.cells
                .iter()
                .map(|(_, cell)| size(&cell.text()) + 1)
                .sum::<usize>()
                > LONG_RECORD
        };
        let has_headings = table.rows.len() > 1 && table.rows.iter().any(is_long);
        for row in &table.rows {
            if has_headings {
                self.heading(
                    3,
                    &self
                        .label(table, row)
                        .unwrap_or_else(|| row.number.to_string()),
                );
            }
            self.record(table, row);
            check_text_size(self.text.len())?;
        }
        Ok(())
    }

    fn grid(&mut self, table: &Table) -> Result<()> {
        let header = table.columns.iter().map(|name| escaped(name)).collect();
        blocks::write(&[Block::Table(vec![header])], &mut self.text);
        self.text.pop();
        for row in &table.rows {
            let mut cells = row.cells.iter().peekable();
            for (column, name) in table.columns.iter().enumerate() {
                self.text.push_str("| ");
                if let Some((_, cell)) = cells.next_if(|(at, _)| *at == column) {
                    self.value(name, &blocks::cell(&escaped(&cell.marked())));
                }
                self.text.push(' ');
            }
            self.text.push_str("|\n");
            check_text_size(self.text.len())?;
        }
        self.text.push('\n');
        Ok(())
    }

    /// One paragraph, which the chunker keeps whole.
    pub fn record(&mut self, table: &Table, row: &Row) {
        for (index, (column, cell)) in row.cells.iter().enumerate() {
            let name = &table.columns[*column];
            self.text.push_str(if index > 0 { "  \n" } else { "" });
            self.text
                .push_str(&blocks::lines(&escaped(&format!("{name}:"))));
            self.text.push(' ');
            self.value(name, &blocks::lines(&escaped(&cell.marked())));
        }
        self.text.push_str("\n\n");
    }

    /// What a record is called, if one of its searchable fields says.
    pub fn label(&self, table: &Table, row: &Row) -> Option<String> {
        let is_label = |name: &String| {
            LABELS.iter().any(|label| label.eq_ignore_ascii_case(name))
                && !self.choices.stored_only.contains(name)
        };
        let (_, cell) = row.cells.iter().find(|(column, cell)| {
            matches!(cell, Cell::Text(_)) && is_label(&table.columns[*column])
        })?;
        Some(shortened(&blocks::one_line(&cell.text()), 200))
    }
}
