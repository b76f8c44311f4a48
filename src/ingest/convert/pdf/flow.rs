//! Makes headings, paragraphs, list items and tables of lines in reading order.

use super::{
    lines::{self, Line, Piece},
    mend::{self, Joiner},
};
use crate::ingest::{
    chunk::size,
    convert::blocks::{Block, escaped},
};

/// What holds for the whole document.
struct Style {
    body: f32,
    /// The distance between the lines of a paragraph, in font sizes.
    leading: f32,
    /// The font sizes of headings, largest first.
    headings: Vec<f32>,
    joiner: Joiner,
}

/// The blocks of each page, given its regions.
pub fn blocks(mut pages: Vec<Vec<Vec<Line>>>) -> Vec<Vec<Block>> {
    let style = Style::of(&pages);
    for index in 1..pages.len() {
        let (before, after) = pages.split_at_mut(index);
        let last = before[index - 1].iter_mut().flatten().flatten().last();
        if let (Some(last), Some(first)) = (last, after[0].iter_mut().flatten().flatten().next()) {
            style.joiner.finish_word(&mut last.text, &mut first.text);
        }
    }
    pages.iter().map(|regions| style.page(regions)).collect()
}

/// A paragraph so far.
struct Open {
    text: String,
    last: Piece,
    /// Whether its last line stops well short of the column's edge.
    is_short: bool,
}

impl Style {
    fn of(pages: &[Vec<Vec<Line>>]) -> Self {
        let pieces = || pages.iter().flatten().flatten().flatten();
        let body = lines::body_size(pieces());
        let pairs = pages.iter().flatten().flat_map(|region| region.windows(2));
        let mut steps: Vec<_> = pairs
            .filter(|pair| pair[0].len() == 1)
            .map(|pair| (pair[1][0].baseline - pair[0][0].baseline) / pair[1][0].size)
            .collect();
        steps.sort_by(f32::total_cmp);
        let mut headings: Vec<_> = pieces()
            .map(|piece| piece.size.round())
            .filter(|&size| size >= body * 1.15)
            .collect();
        headings.sort_by(|a, b| b.total_cmp(a));
        headings.dedup();
        let leading = steps
            .get(steps.len() / 4)
            .map_or(1.2, |step| step.clamp(1.1, 2.4));
        Self {
            body,
            leading,
            headings,
            joiner: Joiner::new(pieces().map(|piece| piece.text.as_str())),
        }
    }

    fn page(&self, regions: &[Vec<Line>]) -> Vec<Block> {
        let mut blocks = Vec::new();
        let mut open = None::<Open>;
        for region in regions {
            let left = region
                .iter()
                .map(|line| line[0].left)
                .fold(f32::MAX, f32::min);
            let right = region
                .iter()
                .flatten()
                .map(|piece| piece.right)
                .fold(f32::MIN, f32::max);
            let mut at = 0;
            let mut prose_until = 0;
            while let Some(line) = region.get(at) {
                if at >= prose_until {
                    let rows = &region[at..at + table_length(&region[at..])];
                    prose_until = at + rows.len();
                    if let Some(table) = self.table(rows) {
                        blocks.extend(open.take().map(|open| self.block(open)));
                        blocks.push(table);
                        at = prose_until;
                        continue;
                    }
                }
                let text = line
                    .iter()
                    .map(|piece| piece.text.trim())
                    .collect::<Vec<_>>()
                    .join(" ");
                let last = Piece {
                    right: line[line.len() - 1].right,
                    text,
                    ..line[0].clone()
                };
                let is_short = right - last.right > 0.25 * (right - left);
                match &mut open {
                    Some(open) if self.continues(open, &last) => {
                        self.joiner.append(&mut open.text, &last.text);
                        (open.last, open.is_short) = (last, is_short);
                    }
                    _ => blocks.extend(
                        open.replace(Open {
                            text: last.text.clone(),
                            last,
                            is_short,
                        })
                        .map(|open| self.block(open)),
                    ),
                }
                at += 1;
            }
        }
        blocks.extend(open.map(|open| self.block(open)));
        blocks
    }

    fn continues(&self, open: &Open, next: &Piece) -> bool {
        let last = &open.last;
        let step = (next.baseline - open.last.baseline) / next.size;
        let is_finished = last
            .text
            .ends_with(['.', '!', '?', ':', '。', '！', '？', '：']);
        let is_broken_word =
            last.text.ends_with(mend::HYPHENS) && next.text.starts_with(char::is_alphanumeric);
        let runs_on = next
            .text
            .starts_with(|first: char| first.is_lowercase() || mend::is_unspaced(first));
        match () {
            _ if (last.size - next.size).abs() > 0.08 * last.size => false,
            _ if is_broken_word && step < 3.0 => true,
            _ if mend::list_item(&next.text)
                .is_some_and(|(number, _)| number.is_none() || is_finished || open.is_short) =>
            {
                false
            }
            // The top of the next column.
            _ if step <= 0.0 => !is_finished && !open.is_short,
            _ if step > self.leading * 1.25 => false,
            _ if self.is_large(last) => true,
            _ if open.is_short => !is_finished && runs_on,
            _ => {
                !(is_finished
                    && next.left - last.left > 0.8 * next.size
                    && mend::list_item(&open.text).is_none())
            }
        }
    }

    fn is_large(&self, piece: &Piece) -> bool {
        piece.size.round() >= self.body * 1.15
    }

    fn block(&self, open: Open) -> Block {
        let text = mend::spaces(&open.text);
        if self.is_large(&open.last) && size(&text) <= 30 && text.contains(char::is_alphabetic) {
            let level = 1 + self
                .headings
                .partition_point(|&size| size > open.last.size.round());
            return Block::Heading {
                level,
                text: escaped(&text),
                anchor: None,
            };
        }
        match mend::list_item(&text) {
            Some((number, rest)) => Block::Item {
                depth: 0,
                number,
                text: escaped(rest),
            },
            None => Block::Paragraph(escaped(&text)),
        }
    }

    /// The lines as a table, if gaps run through them all.
    fn table(&self, lines: &[Line]) -> Option<Block> {
        let mut columns: Vec<_> = lines
            .iter()
            .flatten()
            .map(|piece| (piece.left, piece.right))
            .collect();
        columns.sort_by(|a, b| a.0.total_cmp(&b.0));
        columns.dedup_by(|next, column| {
            let overlaps = next.0 < column.1;
            column.1 = if overlaps {
                column.1.max(next.1)
            } else {
                column.1
            };
            overlaps
        });
        if lines.iter().filter(|line| line.len() > 1).count() < 2
            || !(2..=64).contains(&columns.len())
        {
            return None;
        }
        let steps: Vec<_> = lines
            .windows(2)
            .map(|pair| pair[1][0].baseline - pair[0][0].baseline)
            .collect();
        let widest = steps.iter().copied().fold(0.0, f32::max);
        let column_of = |piece: &Piece| {
            columns
                .partition_point(|column| column.0 <= piece.left)
                .saturating_sub(1)
        };
        let mut rows: Vec<Vec<String>> = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            // The second line of a cell is closer than the next row, or is all that its line holds.
            let is_wrapped = index > 0
                && line.len() < columns.len()
                && (line.len() == 1
                    || line
                        .iter()
                        .all(|piece| piece.text.contains(char::is_alphabetic)))
                && steps[index - 1] < 1.5 * line[0].size
                && (steps[index - 1] < 0.85 * widest
                    || (line.len() == 1 && column_of(&line[0]) > 0));
            if !is_wrapped {
                rows.push(vec![String::new(); columns.len()]);
            }
            let row = rows.last_mut()?;
            for piece in line.iter() {
                self.joiner
                    .append(&mut row[column_of(piece)], piece.text.trim());
            }
        }
        Some(Block::Table(
            rows.iter()
                .map(|row| {
                    row.iter()
                        .map(|cell| escaped(&mend::spaces(cell)))
                        .collect()
                })
                .collect(),
        ))
    }
}

/// How many of the first lines could be the rows of a table.
fn table_length(lines: &[Line]) -> usize {
    let Some(second_column) = lines[0].get(1).map(|piece| piece.left) else {
        return 0;
    };
    let belongs = |pair: &&[Line]| {
        let line = &pair[1];
        let step = (pair[1][0].baseline - pair[0][0].baseline) / pair[1][0].size;
        let is_in_cell =
            line[0].left > lines[0][0].right || (line[0].right < second_column && step < 1.5);
        step < 3.5 && (line.len() > 1 || (is_in_cell && step < 2.2))
    };
    1 + lines.windows(2).take_while(belongs).count()
}
