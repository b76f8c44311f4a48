//! Writes Markdown in which a document's own words stay words.
//!
//! The Markdown is also what is searched and quoted, so only what would be taken for markup is escaped: `C#`,
//! `snake_case` and `a * b` stay as they are.

use super::inline::{self, ADDRESS, BREAK, END_LINK, END_STRIKE, LINK, STRIKE};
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

impl Block {
    pub fn heading(level: usize, text: String) -> Self {
        Self::Heading {
            level,
            text,
            anchor: None,
        }
    }
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Marked text as inline Markdown.
pub fn escaped(text: &str) -> String {
    let joined =
        || inline::with_fractions(text).replace(&String::from_iter([END_STRIKE, STRIKE]), "");
    let joined = text.contains(inline::is_mark).then(joined);
    let text = joined.as_deref().unwrap_or(text);
    let has_link = text.contains("](") || text.contains("]:") || text.contains(LINK);
    let has_tildes = text.matches(['~', STRIKE]).nth(1).is_some();
    let mut in_address = false;
    let mut out = String::with_capacity(text.len());
    let mut before = None;
    for (at, character) in text.char_indices() {
        let rest = &text[at + character.len_utf8()..];
        let after = rest.chars().next();
        let between = |test: fn(char) -> bool| before.is_some_and(test) && after.is_some_and(test);
        let is_markup = match character {
            _ if in_address => false,
            '\\' => after.is_none_or(|next| {
                next.is_ascii_punctuation() || next == '\n' || inline::is_mark(next)
            }),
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
            _ if inline::is_mark(character) => {
                in_address = character == ADDRESS;
                write_mark(character, rest, &mut out);
            }
            _ if character.is_control() && character != '\n' => out.push(' '),
            _ => out.push(character),
        }
        before = Some(character);
    }
    out
}

/// Spaces keep a struck value from joining its neighbours, wherever the markup is taken away.
fn write_mark(mark: char, rest: &str, out: &mut String) {
    let touches = |other: char| !other.is_whitespace() && !"([".contains(other);
    let next = rest.trim_start_matches([BREAK, LINK]);
    match mark {
        STRIKE if out.ends_with(touches) => out.push_str(" ~~"),
        END_STRIKE
            if next.starts_with(|next: char| {
                !next.is_whitespace() && !".,;:)".contains(next) && !inline::is_mark(next)
            }) =>
        {
            out.push_str("~~ ")
        }
        STRIKE | END_STRIKE => out.push_str("~~"),
        // After an exclamation mark it would be a picture.
        LINK if out.ends_with('!') => out.push_str(" ["),
        LINK => out.push('['),
        ADDRESS => out.push_str("]("),
        END_LINK => out.push(')'),
        _ if out.ends_with(|last: char| last.is_ascii_alphanumeric())
            && next.starts_with(|next: char| next.is_ascii_alphanumeric()) =>
        {
            out.push(' ')
        }
        _ => {}
    }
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
        Block::Item {
            number: Some(number),
            text,
            ..
        } => format!("{number}. {}", one_line(text)),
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
