//! A table with merged cells and any number of header rows, as one whose every row can be read by itself.

use super::blocks::{Block, flattened};
use crate::base::limits::FILE_BYTES;

/// A cell that spans rows is repeated in each only if it is this short.
pub const REPEATED_CELL: usize = 200;
/// The same for one that spans columns, and how often.
const REPEATED_ACROSS: (usize, usize) = (60, 8);
pub const WIDEST_SPAN: usize = 32;
pub const MOST_HEADER_ROWS: usize = 4;

/// A place in a table's grid.
pub enum Slot {
    Cell(Vec<Block>),
    /// It is covered by the cell to its left.
    Left,
    Above,
}

/// A cell as HTML and OpenDocument write it.
pub struct Spanning {
    pub content: Vec<Block>,
    pub rows: usize,
    pub columns: usize,
}

/// Gives each cell its slots. `repeated` counts the bytes that spans add, and past the limit no more are placed.
pub fn placed(rows: Vec<Vec<Spanning>>, repeated: &mut usize) -> Vec<Vec<Slot>> {
    // For each column, how many more rows are covered from above, and at what cost.
    let mut hanging: Vec<(usize, usize)> = Vec::new();
    let mut grid = Vec::new();
    for row in rows {
        let mut slots = Vec::new();
        let mut waiting = row.into_iter();
        while *repeated <= FILE_BYTES {
            if let Some((left @ 1.., cost)) = hanging.get_mut(slots.len()) {
                *left -= 1;
                *repeated += *cost;
                slots.push(Slot::Above);
                continue;
            }
            let Some(cell) = waiting.next() else { break };
            let columns = slots.len()..slots.len() + cell.columns.clamp(1, WIDEST_SPAN);
            if cell.rows > 1 || columns.len() > 1 {
                let cost = flattened(&cell.content).len().min(REPEATED_CELL) + size_of::<Block>();
                hanging.resize(hanging.len().max(columns.end), (0, 0));
                hanging[columns.clone()].fill((cell.rows.saturating_sub(1), cost));
                *repeated += (columns.len() - 1) * cost;
            }
            slots.push(Slot::Cell(cell.content));
            slots.resize_with(columns.end, || Slot::Left);
        }
        grid.push(slots);
    }
    grid
}

impl Slot {
    fn content(&self) -> &[Block] {
        match self {
            Self::Cell(content) => content,
            _ => &[],
        }
    }

    pub fn text(&self) -> String {
        flattened(self.content())
    }
}

/// `declared` is how many rows the file calls its header, or 0. A table that only arranges the page gives its content.
pub fn blocks(mut rows: Vec<Vec<Slot>>, declared: usize) -> Vec<Block> {
    if is_layout(&rows) {
        let content = |slot| match slot {
            Slot::Cell(content) => content,
            _ => Vec::new(),
        };
        return rows.into_iter().flatten().flat_map(content).collect();
    }
    rows.retain(|row| row.iter().any(|slot| !slot.text().is_empty()));
    // A title across the table's top is not its header.
    let is_title = |row: &&Vec<Slot>| match &row[1..] {
        [] | [Slot::Cell(_) | Slot::Above] => false,
        rest => rest.iter().all(|slot| slot.text().is_empty()),
    };
    let titles = rows
        .iter()
        .take(rows.len().saturating_sub(2).min(3))
        .take_while(is_title)
        .count();
    let mut blocks: Vec<_> = rows
        .drain(..titles)
        .map(|row| Block::Paragraph(row[0].text()))
        .collect();
    let header = header_rows(&rows, declared.saturating_sub(titles));
    let mut texts = texts(&rows, header);
    if header > 1 {
        let names = joined(&texts[..header]);
        texts.splice(..header, [names]);
    }
    blocks.push(Block::Table(texts));
    blocks
}

fn is_layout(rows: &[Vec<Slot>]) -> bool {
    let is_large = |block: &Block| match block {
        Block::Table(rows) => rows.len() > 10,
        Block::Heading { .. } => true,
        _ => false,
    };
    let cells = || rows.iter().flatten().map(Slot::content);
    // An icon beside a title and a text, as DocBook sets a tip.
    let is_admonition = matches!(rows, [first, second] if first.len() == 2 && matches!(second[..], [Slot::Above, _]));
    rows.iter().all(|row| row.len() < 2)
        || is_admonition
        || (rows.len() == 1
            && cells()
                .flatten()
                .any(|block| !matches!(block, Block::Paragraph(_))))
        || (rows.len() <= 4 && cells().any(|cell| cell.len() > 1 && cell.iter().any(is_large)))
        || cells()
            .flatten()
            .any(|block| matches!(block, Block::Table(_)) && is_large(block))
}

pub fn is_number(text: &str) -> bool {
    text.contains(|character: char| character.is_ascii_digit())
        && !text.contains(char::is_alphabetic)
}

/// Whether a cell can name a column. Years and dates do.
pub fn is_name(text: &str) -> bool {
    let is_year = |part: &str| matches!(part.parse(), Ok(1900..=2100));
    !is_number(text) || text.split(['-', '–', '/', '.']).any(is_year)
}

/// Under a name that spans several columns stands another row of names.
fn header_rows(rows: &[Vec<Slot>], declared: usize) -> usize {
    let most = rows.len().saturating_sub(1).clamp(1, MOST_HEADER_ROWS);
    let goes_on = |count: usize| {
        let (upper, lower) = (&rows[count - 1], &rows[count]);
        let is_divided = upper
            .iter()
            .zip(lower)
            .any(|(above, below)| matches!(above, Slot::Left) && !below.text().is_empty());
        let has_corner =
            lower[0].text().is_empty() || lower.iter().any(|slot| matches!(slot, Slot::Above));
        let are_names = |row: &[Slot]| row.iter().all(|slot| is_name(&slot.text()));
        is_divided && (has_corner || (are_names(lower) && !are_names(&rows[count + 1])))
    };
    let mut count = declared.clamp(1, most);
    while count < most && goes_on(count) {
        count += 1;
    }
    count
}

/// The text of each slot, with a merged cell repeated in all that it covers.
fn texts(rows: &[Vec<Slot>], header: usize) -> Vec<Vec<String>> {
    let mut texts: Vec<Vec<String>> = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        // A heading inside the table is said once.
        let is_one_cell = row[1..].iter().all(|slot| matches!(slot, Slot::Left));
        let mut line: Vec<String> = Vec::new();
        let mut span = 0;
        for slot in row {
            span = if matches!(slot, Slot::Left) {
                span + 1
            } else {
                0
            };
            let covering = match slot {
                Slot::Cell(_) => None,
                Slot::Above => texts.last().and_then(|above| above.get(line.len())),
                Slot::Left if index < header => line.last(),
                Slot::Left => line.last().filter(|text| {
                    !is_one_cell && text.len() <= REPEATED_ACROSS.0 && span < REPEATED_ACROSS.1
                }),
            };
            let covering = covering.filter(|text| text.len() <= REPEATED_CELL).cloned();
            line.push(covering.unwrap_or_else(|| slot.text()));
        }
        texts.push(line);
    }
    texts
}

fn joined(header: &[Vec<String>]) -> Vec<String> {
    let name = |column: usize| {
        let cells = header.iter().filter_map(|row| row.get(column));
        let mut names: Vec<_> = cells
            .map(String::as_str)
            .filter(|name| !name.is_empty())
            .collect();
        names.dedup();
        names.join(" ")
    };
    (0..header.iter().map(Vec::len).max().unwrap_or(0))
        .map(name)
        .collect()
}
