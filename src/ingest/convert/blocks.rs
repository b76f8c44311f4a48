//! Writes Markdown in which a document's own words stay words.
//!
//! The Markdown is also what is searched and quoted, so only what would be taken for markup is escaped: `C#`,
//! `snake_case` and `a * b` stay as they are.

use std::fmt::Write;

/// All strings but those of `Code` are inline Markdown, as made by [`escaped`].
pub enum Block {
    Heading {
        level: usize,
        text: String,
        anchor: Option<String>,
    },
    Paragraph(String),
    Item {
        depth: usize,
        number: Option<usize>,
        text: String,
    },
    Code {
        language: String,
        text: String,
    },
    /// The first row is the header.
    Table(Vec<Vec<String>>),
}

/// A cell that spans rows is repeated in each only if it is this short.
pub const REPEATED_CELL: usize = 200;

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn escaped(text: &str) -> String {
    let has_link = text.contains("](") || text.contains("]:");
    let has_tildes = text.matches('~').nth(1).is_some();
    let mut out = String::with_capacity(text.len());
    let mut before = None;
    for (at, character) in text.char_indices() {
        let rest = &text[at + character.len_utf8()..];
        let after = rest.chars().next();
        let between = |test: fn(char) -> bool| before.is_some_and(test) && after.is_some_and(test);
        let is_markup = match character {
            '\\' => after.is_none_or(|next| next.is_ascii_punctuation() || next == '\n'),
            '`' => true,
            '*' => !between(char::is_whitespace),
            '_' => !between(char::is_alphanumeric),
            '~' => has_tildes,
            '[' | ']' => has_link,
            '<' => after.is_some_and(|next| next.is_ascii_alphabetic() || "/!?".contains(next)),
            '&' => rest
                .trim_start_matches(|next: char| next.is_ascii_alphanumeric() || next == '#')
                .starts_with(';'),
            _ => false,
        };
        if is_markup {
            out.push('\\');
        }
        match character {
            '\u{ad}' | '\u{200b}' | '\u{feff}' => {}
            _ if character.is_control() && character != '\n' => out.push(' '),
            _ => out.push(character),
        }
        before = Some(character);
    }
    out
}

/// Inline Markdown as the lines of one paragraph, none of which can start a block of another kind.
pub fn lines(text: &str) -> String {
    let lines = text
        .lines()
        .map(one_line)
        .filter(|line| !line.is_empty())
        .map(|mut line| {
            let rest = line.trim_start_matches(|character: char| character.is_ascii_digit());
            let is_numbered = rest.len() < line.len()
                && (matches!(rest, "." | ")") || rest.starts_with(". ") || rest.starts_with(") "));
            let is_rule = line.chars().all(|character| "-=|: ".contains(character));
            if is_numbered {
                line.insert(line.len() - rest.len(), '\\');
            } else if is_rule
                || line == "+"
                || ["#", ">", "- ", "+ ", "* "]
                    .iter()
                    .any(|marker| line.starts_with(marker))
            {
                line.insert(0, '\\');
            }
            line
        });
    lines.collect::<Vec<_>>().join("  \n")
}

pub fn cell(text: &str) -> String {
    one_line(text).replace('|', "\\|")
}

/// Blocks as the content of one table cell.
pub fn flattened(blocks: &[Block]) -> String {
    let parts = blocks.iter().map(|block| match block {
        Block::Heading { text, .. } | Block::Paragraph(text) => one_line(text),
        Block::Item { text, .. } => format!("• {}", one_line(text)),
        Block::Code { text, .. } => one_line(&escaped(text)),
        Block::Table(rows) => rows
            .iter()
            .map(|row| row.join(", "))
            .collect::<Vec<_>>()
            .join("; "),
    });
    one_line(&parts.collect::<Vec<_>>().join(" "))
}

/// A table whose cells hold blocks. One that only arranges the page gives its content instead.
pub fn table(rows: Vec<Vec<Vec<Block>>>) -> Vec<Block> {
    let is_large = |block: &Block| match block {
        Block::Table(rows) => rows.len() > 10,
        Block::Heading { .. } => true,
        _ => false,
    };
    let is_layout = rows.iter().all(|row| row.len() < 2)
        || (rows.len() == 1
            && rows[0]
                .iter()
                .flatten()
                .any(|block| !matches!(block, Block::Paragraph(_))))
        || (rows.len() <= 4
            && rows
                .iter()
                .flatten()
                .any(|cell| cell.len() > 1 && cell.iter().any(is_large)))
        || rows
            .iter()
            .flatten()
            .flatten()
            .any(|block| matches!(block, Block::Table(_)) && is_large(block));
    if is_layout {
        return rows.into_iter().flatten().flatten().collect();
    }
    let mut rows: Vec<Vec<String>> = rows
        .iter()
        .map(|row| row.iter().map(|cell| flattened(cell)).collect())
        .collect();
    rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    // A title across the table's top is not its header.
    let is_title = |row: &&Vec<String>| row.len() > 2 && row[1..].iter().all(String::is_empty);
    let titles = rows
        .iter()
        .take(rows.len().saturating_sub(2).min(3))
        .take_while(is_title)
        .count();
    let mut blocks: Vec<_> = rows
        .drain(..titles)
        .map(|row| Block::Paragraph(row.concat()))
        .collect();
    blocks.push(Block::Table(rows));
    blocks
}

/// Appends the blocks, each followed by an empty line.
pub fn write(blocks: &[Block], out: &mut String) {
    let mut list_depth = None;
    for block in blocks {
        let start = out.len();
        match block {
            Block::Heading {
                level,
                text,
                anchor,
            } => heading(*level, text, anchor.as_deref(), out),
            Block::Paragraph(text) => out.push_str(&lines(text)),
            Block::Item { text, .. } if text.trim().is_empty() => {}
            Block::Item {
                depth,
                number,
                text,
            } => {
                // An item set in further than one step would be read as code.
                let depth = list_depth.map_or(0, |last: usize| (last + 1).min(*depth));
                if list_depth.replace(depth).is_some()
                    && (depth == 0 || number.is_none_or(|number| number == 1))
                {
                    out.pop();
                }
                let marker = number.map_or("-".into(), |number| format!("{number}."));
                _ = write!(out, "{}{marker} {}\n\n", "    ".repeat(depth), lines(text));
                continue;
            }
            Block::Code { text, .. } if text.trim().is_empty() => {}
            Block::Code { language, text } => {
                let longest = text
                    .split(|character| character != '`')
                    .map(str::len)
                    .max()
                    .unwrap_or(0);
                let fence = "`".repeat(longest.max(2) + 1);
                let language = language.replace(
                    |character: char| !character.is_alphanumeric() && !"+#-".contains(character),
                    "",
                );
                let text = text.trim_start_matches('\n').trim_end().replace('\r', "");
                _ = write!(out, "{fence}{language}\n{text}\n{fence}");
            }
            Block::Table(rows) => write_table(rows, out),
        }
        if out.len() > start {
            out.push_str("\n\n");
            list_depth = None;
        }
    }
}

fn heading(level: usize, text: &str, anchor: Option<&str>, out: &mut String) {
    let mut text = one_line(text);
    if text.is_empty() {
        return;
    }
    let unclosed = text.trim_end_matches('#');
    if text.ends_with('}')
        || (unclosed.len() < text.len() && (unclosed.is_empty() || unclosed.ends_with(' ')))
    {
        text.insert(text.len() - 1, '\\');
    }
    _ = write!(out, "{} {text}", "#".repeat(level.clamp(1, 6)));
    if let Some(anchor) = anchor.filter(|anchor| !anchor.is_empty()) {
        _ = write!(out, " {{#{}}}", address(anchor));
    }
}

/// An address or a part of one, with what would end it in Markdown percent-encoded.
pub fn address(text: &str) -> String {
    let mut out = String::new();
    for character in text.chars() {
        match character {
            '\0'..=' ' | '{' | '}' | '<' | '>' | '\\' | '(' | ')' | '|' | '`' => {
                _ = write!(out, "%{:02X}", character as u8)
            }
            _ => out.push(character),
        }
    }
    out
}

fn write_table(rows: &[Vec<String>], out: &mut String) {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    for (index, row) in rows.iter().enumerate() {
        out.push_str(if index == 0 { "|" } else { "\n|" });
        for text in row.iter() {
            _ = write!(out, " {} |", cell(text));
        }
        if index == 0 {
            _ = write!(
                out,
                "{}\n|{}",
                "  |".repeat(width - row.len()),
                " --- |".repeat(width)
            );
        }
    }
}
