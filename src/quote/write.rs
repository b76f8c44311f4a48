//! Blocks as Markdown again, and that as a cited quotation.

use super::{
    blocks::{self, Block},
    line::{Line, fence},
};

use crate::ingest::Format;

pub fn markdown(blocks: &[Block]) -> String {
    let written: Vec<_> = blocks.iter().map(block).collect();
    written.join("\n\n")
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(line) | Block::Paragraph(line) => line.markdown(),
        Block::Code { language, text } => {
            let fence = fence(text, 3);
            format!("{fence}{language}\n{text}\n{fence}")
        }
        Block::List { first, items } => {
            let item = |(at, blocks): (u64, &Vec<Block>)| {
                let marker = first.map_or("- ".to_owned(), |first| format!("{}. ", first + at));
                let indent = format!("\n{}", " ".repeat(marker.len()));
                marker + &markdown(blocks).replace('\n', &indent)
            };
            (0..).zip(items).map(item).collect::<Vec<_>>().join("\n")
        }
        Block::Table(rows) => {
            let mut lines: Vec<_> = rows.iter().map(|cells| row(cells)).collect();
            let columns = rows.first().map_or(0, Vec::len);
            lines.insert(lines.len().min(1), "|-".repeat(columns) + "|");
            lines.join("\n")
        }
        Block::Gap => "…".to_owned(),
    }
}

fn row(cells: &[Line]) -> String {
    let cell = |line: &Line| {
        let markdown = line.markdown().replace("  \n", "<br>");
        // A bar that begins a line has its backslash already.
        format!("| {} ", markdown.replace("\\|", "|").replace('|', "\\|"))
    };
    cells.iter().map(cell).collect::<String>() + "|"
}

/// The blocks' text, with nothing but white space between them.
pub fn plain(blocks: &[Block]) -> String {
    let text = |block: &Block| match block {
        Block::Heading(line) | Block::Paragraph(line) => line.text.clone(),
        Block::Code { text, .. } => text.clone(),
        Block::List { items, .. } => plain(&items.concat()),
        Block::Table(rows) => {
            let cells: Vec<_> = rows
                .iter()
                .flatten()
                .map(|cell| cell.text.as_str())
                .collect();
            cells.join(" ")
        }
        Block::Gap => String::new(),
    };
    blocks.iter().map(text).collect::<Vec<_>>().join("\n")
}

/// The blocks as statements. A table's row is a line, with each cell after its column's name.
pub fn labelled(blocks: &[Block]) -> String {
    let text = |block: &Block| match block {
        Block::List { items, .. } => labelled(&items.concat()),
        Block::Table(rows) if rows.len() > 1 => {
            let row = |cells: &Vec<Line>| {
                let filled = rows[0]
                    .iter()
                    .zip(cells)
                    .filter(|(_, cell)| !cell.text.is_empty());
                let cells: Vec<_> = filled
                    .map(|(column, cell)| format!("{}: {}", column.text, cell.text))
                    .collect();
                cells.join(" · ")
            };
            rows[1..].iter().map(row).collect::<Vec<_>>().join("\n")
        }
        other => plain(std::slice::from_ref(other)),
    };
    blocks.iter().map(text).collect::<Vec<_>>().join("\n")
}

/// What a Markdown text says, as [`labelled`] gives it.
pub fn as_text(markdown: &str) -> String {
    labelled(&blocks::read(markdown, Format::Markdown))
}

/// A quotation's Markdown as a block quote with its citation, such as `[1]`. It has no blank line.
pub fn cited(markdown: &str, citation: &str) -> String {
    // Anything else would take the citation in: as a cell, as code, or as if it were for the last item alone.
    let is_prose = !markdown.contains('\n') && !markdown.starts_with("- ");
    let gap = if is_prose { " " } else { "\n\n" };
    let lines: Vec<_> = [markdown, gap, citation]
        .concat()
        .split('\n')
        .map(|line| {
            if line.is_empty() {
                ">".to_owned()
            } else {
                format!("> {line}")
            }
        })
        .collect();
    lines.join("\n")
}
