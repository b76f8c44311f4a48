//! Makes headings, paragraphs, list items and tables of lines in reading order.

use super::{
    Page, code, columns, contents, gaps,
    lines::{self, Kind, Line, Piece},
    mend::{self, Joiner},
    reading::{self, Reading},
    table::Table,
    tagged,
};
use crate::ingest::{chunk::size, convert::blocks::Block};

/// A table that ends above this share of its page's height was not cut off.
const LOWER_PART: f32 = 0.6;

#[derive(Default)]
pub struct LaidOut {
    pub blocks: Vec<Block>,
    pub is_contents: bool,
}

enum Part {
    Block(Block),
    Table(Table),
}

/// What holds for the whole document.
struct Style {
    body: f32,
    /// The distance between the lines of a paragraph, in font sizes.
    leading: f32,
    /// The font sizes of headings, largest first.
    headings: Vec<f32>,
    joiner: Joiner,
}

pub fn pages(pages: Vec<Page>, reading: &Reading) -> Vec<LaidOut> {
    let entries = |page: &Page| {
        contents::entries(&page.pieces, pages.len()).filter(|_| page.tables.is_empty())
    };
    let mut entries = pages.iter().map(entries).collect::<Vec<_>>().into_iter();
    let regions = |page: Page| {
        (
            tagged::in_order(page.pieces)
                .into_iter()
                .flat_map(columns::regions)
                .collect(),
            page.tables,
        )
    };
    let (mut pages, tables): (Vec<Vec<Vec<Line>>>, Vec<_>) = pages.into_iter().map(regions).unzip();
    let style = Style::of(&pages);
    for index in 1..pages.len() {
        let (before, after) = pages.split_at_mut(index);
        let last = before[index - 1].iter_mut().flatten().flatten().last();
        if let (Some(last), Some(first)) = (last, after[0].iter_mut().flatten().flatten().next())
            && last.kind == Kind::Text
            && first.kind == Kind::Text
        {
            style.joiner.finish_word(&mut last.text, &mut first.text);
        }
    }
    let mut laid_out = Vec::new();
    let mut cut_off = None::<Table>;
    for ((regions, tables), read) in pages.iter().zip(tables).zip(&reading.pages) {
        if let Some(blocks) = entries.next().flatten() {
            laid_out.push(LaidOut {
                blocks,
                is_contents: true,
            });
            continue;
        }
        let mut parts = style.page(regions, &tables, read, cut_off.is_some());
        if let (Some(before), Some(Part::Table(first))) = (cut_off, parts.first_mut()) {
            first.carry_header(&before, &style.joiner);
        }
        cut_off = last_table(&parts, regions, read.height).cloned();
        let blocks = parts.into_iter().flat_map(|part| match part {
            Part::Block(block) => vec![block],
            Part::Table(table) => table.blocks(&style.joiner),
        });
        laid_out.push(LaidOut {
            blocks: blocks.collect(),
            is_contents: false,
        });
    }
    laid_out
}

/// The table that a page ends with, if nothing follows it but smaller print or a few words such as "continued".
fn last_table<'a>(parts: &'a [Part], regions: &[Vec<Line>], height: f32) -> Option<&'a Table> {
    let table = parts.iter().rev().find_map(|part| match part {
        Part::Table(table) => Some(table),
        Part::Block(_) => None,
    })?;
    let lowest = table
        .pieces()
        .max_by(|a, b| a.baseline.total_cmp(&b.baseline))?;
    let below = regions
        .iter()
        .flatten()
        .flatten()
        .filter(|piece| piece.baseline > lowest.baseline + 1.0);
    let words: usize = below
        .filter(|piece| piece.size > 0.9 * lowest.size)
        .map(|piece| size(&piece.text))
        .sum();
    (lowest.baseline > LOWER_PART * height && words <= 4).then_some(table)
}

/// A paragraph so far.
struct Open {
    whole: Piece,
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

    /// After a table that was cut off, even one row is a table.
    fn page(
        &self,
        regions: &[Vec<Line>],
        tables: &[Table],
        read: &reading::Page,
        follows_table: bool,
    ) -> Vec<Part> {
        let mut parts = Vec::new();
        let mut open = None::<Open>;
        let close = |open: Option<Open>| open.map(|open| Part::Block(self.block(open, read)));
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
                    let rows = &region[at..at + gaps::length(&region[at..])];
                    prose_until = at + rows.len();
                    let is_first = parts.is_empty() && open.is_none();
                    if let Some(table) =
                        gaps::table(rows, if follows_table && is_first { 1 } else { 2 })
                    {
                        parts.extend(close(open.take()));
                        parts.push(Part::Table(table));
                        at = prose_until;
                        continue;
                    }
                }
                let table = |piece: &Piece| match piece.kind {
                    Kind::Table(index) => tables.get(index),
                    _ => None,
                };
                let mut words = line.iter().filter(|piece| table(piece).is_none());
                if let Some(mut last) = words.next().cloned() {
                    for piece in words {
                        last.text.extend([" ", piece.text.trim()]);
                        last.links.extend_from_slice(&piece.links);
                        last.right = piece.right;
                    }
                    last.text = last.text.trim().to_owned();
                    let is_short = right - last.right > 0.25 * (right - left);
                    match &mut open {
                        Some(open) if self.continues(open, &last, read) => {
                            open.whole.append(&last, &self.joiner);
                            (open.last, open.is_short) = (last, is_short);
                        }
                        _ if let Some((block, count)) =
                            code::block(&region[at..]).filter(|_| line.len() == 1) =>
                        {
                            parts.extend(close(open.take()));
                            parts.push(Part::Block(block));
                            at += count - 1;
                        }
                        _ => parts.extend(close(open.replace(Open {
                            whole: last.clone(),
                            last,
                            is_short,
                        }))),
                    }
                }
                for table in line.iter().filter_map(table) {
                    parts.extend(close(open.take()));
                    parts.push(Part::Table(table.clone()));
                }
                at += 1;
            }
        }
        parts.extend(close(open));
        parts
    }

    fn continues(&self, open: &Open, next: &Piece, read: &reading::Page) -> bool {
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
        let heading = |piece| tagged::heading_level(piece, read).and(piece.element);
        match () {
            _ if heading(last).is_some() || heading(next).is_some() => {
                heading(last) == heading(next)
            }
            _ if last.kind == Kind::Field || next.kind == Kind::Field => {
                last.kind == next.kind && last.left == next.left && step < 1.3
            }
            // The last words of a sentence may be all code.
            _ if matches!(next.kind, Kind::Code(_))
                && (is_finished || open.is_short || next.left > last.left + 1.0) =>
            {
                false
            }
            _ if (last.size - next.size).abs() > 0.08 * last.size => false,
            _ if is_broken_word && step < 3.0 => true,
            _ if mend::list_item(&next.text)
                .is_some_and(|(number, _)| number.is_none() || is_finished || open.is_short) =>
            {
                false
            }
            _ if mend::has_label(&next.text) && (is_finished || open.is_short) => false,
            // The top of the next column.
            _ if step <= 0.0 => !is_finished && !open.is_short,
            _ if step > self.leading * 1.25 => false,
            _ if self.is_large(last) => true,
            _ if open.is_short => !is_finished && runs_on,
            _ => {
                !(is_finished
                    && next.left - last.left > 0.8 * next.size
                    && mend::list_item(&open.whole.text).is_none())
            }
        }
    }

    fn is_large(&self, piece: &Piece) -> bool {
        piece.size.round() >= self.body * 1.15
    }

    fn block(
        &self,
        Open {
            mut whole, last, ..
        }: Open,
        read: &reading::Page,
    ) -> Block {
        let is_large = self.is_large(&last)
            && size(&whole.text) <= 30
            && whole.text.contains(char::is_alphabetic);
        let by_size = is_large.then(|| {
            1 + self
                .headings
                .partition_point(|&size| size > last.size.round())
        });
        if let Some(level) = tagged::heading_level(&whole, read).or(by_size) {
            whole.links.clear();
            return Block::heading(level, whole.markdown());
        }
        let Some((number, rest)) = mend::list_item(&whole.text) else {
            return Block::Paragraph(whole.markdown());
        };
        whole.text = rest.to_owned();
        Block::Item {
            depth: 0,
            number,
            text: whole.markdown(),
        }
    }
}
