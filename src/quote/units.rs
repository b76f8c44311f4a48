//! The parts of a passage that can be quoted: each is whole, and holds what a reader needs to understand it.

use super::{
    blocks::Block,
    line::Line,
    prose::{self, leans_back, width},
    write::plain,
};
use crate::text::cues::Cues;

/// A quotation takes in neighbouring sentences only up to this [`width`].
const BRIEF: usize = 400;
/// Beyond this, a list is given by the first sentence of each item.
const LONGEST_WHOLE_LIST: usize = 900;
/// What a lead-in brings is cut here, between items, rows or lines.
const LONGEST_BROUGHT: usize = 2000;
/// A term, such as a parameter's name above its description, is no wider.
const LONGEST_TERM: usize = 80;
const ASIDES: Cues = Cues(&[
    "note",
    "important",
    "warning",
    "tip",
    "caution",
    "注意",
    "提示",
    "警告",
]);
const ANNOUNCING: Cues = Cues(&["the following", "as follows", "以下", "如下", "下列"]);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Sentence,
    TwoSentences,
    /// The start of a section, which answers a question that its heading matches.
    Opening,
    /// A lead-in with its list or table.
    List,
    /// Code, with its lead-in if it has one.
    Code,
    Row,
}

#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub kind: Kind,
    pub blocks: Vec<Block>,
    /// What it states.
    pub core: String,
    /// What is shown so that the core can be understood: a lead-in, a term, a header or the sentence before.
    pub frame: String,
    /// The text around it, which is not shown.
    pub near: String,
    /// Whether it promises something that the passage ends without.
    pub is_cut_off: bool,
    is_in_list: bool,
}

/// The units under each of a passage's headings. The first group may have no heading of its own.
pub fn by_section(blocks: &[Block]) -> Vec<(Option<&Line>, Vec<Unit>)> {
    let mut sections = Vec::new();
    for section in blocks.chunk_by(|_, next| !matches!(next, Block::Heading(_))) {
        let (heading, body) = match section {
            [Block::Heading(heading), body @ ..] => (Some(heading), body),
            body => (None, body),
        };
        let mut units = units(body);
        units.extend(opening(body));
        sections.push((heading, units));
    }
    sections
}

fn units(blocks: &[Block]) -> Vec<Unit> {
    let mut units = Vec::new();
    for (at, block) in blocks.iter().enumerate() {
        let before = at.checked_sub(1).map(|before| &blocks[before]);
        let lead_in = before.and_then(|before| lead_in(before, block));
        match block {
            Block::Paragraph(line) => {
                units.extend(of_paragraph(line, before.and_then(term), &blocks[at + 1..]))
            }
            Block::List { first, items } => {
                let lead_in = lead_in
                    .clone()
                    .filter(|line| announces(&line.text))
                    .or_else(|| announcement(&blocks[..at]))
                    .or(lead_in);
                units.extend(of_items(*first, items, lead_in.as_ref()));
            }
            Block::Table(rows) => units.extend(of_rows(rows, lead_in.as_ref())),
            Block::Code { text, .. } if lead_in.is_none() => units.push(Unit {
                kind: Kind::Code,
                blocks: abridged(block),
                core: text.clone(),
                ..Unit::default()
            }),
            _ => {}
        }
    }
    units
}

/// A paragraph that only names what the next describes.
fn term(block: &Block) -> Option<&Line> {
    match block {
        Block::Paragraph(line) if is_term(&line.text) => Some(line),
        _ => None,
    }
}

fn is_term(text: &str) -> bool {
    let is_statement = text.ends_with(['.', '。', '!', '！', '|']) || text.contains([':', '：']);
    width(text) <= LONGEST_TERM && !is_statement
}

fn ends_with_colon(text: &str) -> bool {
    text.trim_end().ends_with([':', '：'])
}

fn announces(sentence: &str) -> bool {
    ends_with_colon(sentence) || ANNOUNCING.are_in(sentence)
}

/// The sentence that announces a list from farther up, above only labels and other lists.
fn announcement(before: &[Block]) -> Option<Line> {
    let is_passed = |block: &&Block| matches!(block, Block::List { .. }) || term(block).is_some();
    let Block::Paragraph(line) = before.iter().rev().find(|block| !is_passed(block))? else {
        return None;
    };
    let mut sentences = prose::sentences(line)
        .into_iter()
        .rev()
        .map(|range| line.slice(range));
    sentences.find(|sentence| ANNOUNCING.are_in(&sentence.text))
}

/// The last sentence of `before`, if it introduces `next`.
fn lead_in(before: &Block, next: &Block) -> Option<Line> {
    let Block::Paragraph(line) = before else {
        return None;
    };
    let last = line.slice(prose::sentences(line).pop()?);
    (ends_with_colon(&last.text) || !matches!(next, Block::Paragraph(_))).then_some(last)
}

/// What a sentence at the end of its paragraph introduces among the blocks that follow.
fn brought(sentence: &str, following: &[Block]) -> Vec<Block> {
    match following.first() {
        Some(Block::Paragraph(_)) if ends_with_colon(sentence) => {
            let is_defined = |block: &&Block| matches!(block, Block::Paragraph(line) if own_term(line).is_some());
            let count = following.iter().take_while(is_defined).count().max(1);
            within(following[..count].to_vec(), LONGEST_WHOLE_LIST)
        }
        Some(Block::Paragraph(_)) | None => Vec::new(),
        Some(block) => abridged(block),
    }
}

/// As many of the blocks as fit, and at least one.
fn within(mut blocks: Vec<Block>, room: usize) -> Vec<Block> {
    let fitting = fitting(blocks.chunks(1).map(|block| width(&plain(block))), room);
    if fitting < blocks.len() {
        blocks.truncate(fitting);
        blocks.push(Block::Gap);
    }
    blocks
}

fn fitting(widths: impl Iterator<Item = usize>, room: usize) -> usize {
    let mut used = 0;
    let fits = |width: &usize| {
        used += width;
        used <= room
    };
    widths.take_while(fits).count().max(1)
}

/// The block whole, or as much of it as a quotation can hold and then a gap.
pub fn abridged(block: &Block) -> Vec<Block> {
    let mut block = block.clone();
    let is_long = width(&plain(std::slice::from_ref(&block))) > LONGEST_WHOLE_LIST;
    let is_cut = match &mut block {
        Block::List { items, .. } if is_long => {
            for item in items.iter_mut() {
                *item = first_sentence_of(item);
            }
            let kept = fitting(
                items.iter().map(|item| width(&plain(item))),
                LONGEST_BROUGHT,
            );
            items.drain(kept.min(items.len())..).len() > 0
        }
        Block::Table(rows) => {
            let widths = rows
                .iter()
                .map(|row| row.iter().map(|cell| width(&cell.text)).sum());
            let kept = fitting(widths, LONGEST_BROUGHT).max(2);
            rows.drain(kept.min(rows.len())..).len() > 0
        }
        Block::Code { text, .. } => {
            let lines: Vec<_> = text.split('\n').collect();
            let kept = fitting(lines.iter().map(|line| width(line) + 1), LONGEST_BROUGHT);
            let is_cut = kept < lines.len();
            *text = lines[..kept].join("\n");
            is_cut
        }
        _ => false,
    };
    if is_cut {
        vec![block, Block::Gap]
    } else {
        vec![block]
    }
}

fn first_sentence_of(item: &[Block]) -> Vec<Block> {
    let [Block::Paragraph(line), rest @ ..] = item else {
        return item.to_vec();
    };
    match &prose::sentences(line)[..] {
        [first, _, ..] => vec![Block::Paragraph(line.slice(first.clone()).trailing_off())],
        _ if ends_with_colon(&line.text) && matches!(rest.first(), Some(Block::Code { .. })) => {
            item[..2].to_vec()
        }
        _ if rest.is_empty() => item.to_vec(),
        _ => vec![Block::Paragraph(line.clone().trailing_off())],
    }
}

/// Where the term ends, if the paragraph's first line is one.
fn own_term(line: &Line) -> Option<usize> {
    let (first, rest) = line.text.split_once('\n')?;
    let is_wrapped = rest.starts_with(char::is_lowercase) || first.split(' ').count() > 6;
    (is_term(first) && !is_wrapped).then_some(first.len())
}

fn of_paragraph(line: &Line, term_above: Option<&Line>, following: &[Block]) -> Vec<Unit> {
    let term_end = own_term(line);
    let term = term_end
        .map(|end| line.slice(0..end))
        .or(term_above.cloned());
    let body = line.slice(term_end.unwrap_or(0)..line.text.len());
    let names_the_next =
        is_term(&line.text) && matches!(following.first(), Some(Block::Paragraph(_)));
    if names_the_next || body.is_link() {
        return Vec::new();
    }
    let sentences = prose::sentences(&body);
    let text = |first: usize, last: usize| &body.text[sentences[first].start..sentences[last].end];
    let unit = |kind: Kind, first: usize, last: usize| {
        let start = if first > 0 && leans_back(text(first, first)) {
            first - 1
        } else {
            first
        };
        let mut end = last;
        while end + 1 < sentences.len() {
            let is_needed = text(end, end).trim_end().ends_with(['?', '？', ':', '：']);
            let follows_on =
                leans_back(text(end + 1, end + 1)) && width(text(start, end + 1)) <= BRIEF;
            if !is_needed && !follows_on {
                break;
            }
            end += 1;
        }
        let mut unit = Unit {
            kind,
            blocks: term.iter().cloned().map(Block::Paragraph).collect(),
            core: text(first, last).to_owned(),
            frame: term
                .as_ref()
                .map_or(String::new(), |term| format!("{}\n", term.text)),
            near: text(first.saturating_sub(1), (last + 1).min(sentences.len() - 1)).to_owned(),
            ..Unit::default()
        };
        unit.frame
            .push_str(&body.text[sentences[start].start..sentences[first].start]);
        unit.blocks.push(Block::Paragraph(
            body.slice(sentences[start].start..sentences[end].end),
        ));
        if end + 1 == sentences.len() {
            unit.bring(text(end, end), following);
        }
        unit
    };
    let mut units = Vec::new();
    for at in 0..sentences.len() {
        units.push(unit(Kind::Sentence, at, at));
        if at + 1 < sentences.len() && width(text(at, at + 1)) <= BRIEF {
            units.push(unit(Kind::TwoSentences, at, at + 1));
        }
    }
    units
}

impl Unit {
    /// Adds what its last sentence introduces or asks.
    fn bring(&mut self, last_sentence: &str, following: &[Block]) {
        let mut brought = brought(last_sentence, following);
        if brought.is_empty() && last_sentence.ends_with(['?', '？']) {
            brought = opening(following)
                .map(|answer| answer.blocks)
                .unwrap_or_default();
        }
        self.is_cut_off = following.is_empty() && ends_with_colon(last_sentence);
        match brought.first() {
            Some(Block::Code { text, .. }) if self.kind == Kind::Sentence => {
                self.kind = Kind::Code;
                self.near.extend(["\n", text]);
            }
            Some(_) if self.kind == Kind::Sentence => self.kind = Kind::List,
            _ => {}
        }
        self.blocks.extend(brought);
    }
}

fn of_items(first: Option<u64>, items: &[Vec<Block>], lead_in: Option<&Line>) -> Vec<Unit> {
    let mut all = Vec::new();
    for (at, item) in (0..).zip(items) {
        let own = units(item);
        let label = own
            .first()
            .map(|first| first.core.clone())
            .unwrap_or_default();
        for mut unit in own {
            unit.near.extend(["\n", &label]);
            match lead_in {
                // The nearest lead-in is enough.
                Some(lead_in) if unit.is_in_list || !announces(&lead_in.text) => {
                    unit.near.extend(["\n", &lead_in.text])
                }
                Some(lead_in) => {
                    let list = Block::List {
                        first: first.map(|first| first + at),
                        items: vec![unit.blocks],
                    };
                    unit.blocks = vec![Block::Paragraph(lead_in.clone()), list];
                    unit.frame.insert_str(0, &format!("{}\n", lead_in.text));
                    unit.is_in_list = true;
                }
                None => {}
            }
            unit.is_cut_off = false;
            all.push(unit);
        }
    }
    all
}

fn of_rows(rows: &[Vec<Line>], lead_in: Option<&Line>) -> Vec<Unit> {
    let [header, body @ ..] = rows else {
        return Vec::new();
    };
    let text = |row: &Vec<Line>| {
        row.iter()
            .map(|cell| cell.text.as_str())
            .collect::<Vec<_>>()
            .join(" | ")
    };
    let unit = |row: &Vec<Line>| Unit {
        kind: Kind::Row,
        blocks: vec![Block::Table(vec![header.clone(), row.clone()])],
        core: text(row),
        frame: text(header),
        near: lead_in.map(|line| line.text.clone()).unwrap_or_default(),
        ..Unit::default()
    };
    body.iter().map(unit).collect()
}

fn opening(body: &[Block]) -> Option<Unit> {
    let mut unit = Unit {
        kind: Kind::Opening,
        ..Unit::default()
    };
    // A note above the text is an aside, and not what the section is about.
    let is_aside = |block: &Block| matches!(block, Block::Paragraph(line) if line.is_pointer() || own_term(line).is_some_and(|end| ASIDES.has(line.text[..end].trim())));
    let body = &body[body.iter().position(|block| !is_aside(block)).unwrap_or(0)..];
    for (at, block) in body.iter().enumerate() {
        let room = BRIEF.saturating_sub(width(&unit.core));
        let Block::Paragraph(line) = block else {
            unit.blocks.extend(abridged(block));
            break;
        };
        let sentences = prose::sentences(line);
        let count = fitting(
            sentences
                .iter()
                .map(|sentence| width(&line.text[sentence.clone()])),
            room,
        );
        let last = sentences.get(count - 1)?;
        unit.core.extend([&line.text[..last.end], "\n"]);
        unit.blocks.push(Block::Paragraph(line.slice(0..last.end)));
        if count < sentences.len() {
            break;
        }
        // A label or a line about the source says nothing by itself.
        let is_preamble = is_term(&line.text)
            || (width(&line.text) <= LONGEST_TERM && !line.text.ends_with(['.', '。']));
        if !is_preamble || ends_with_colon(&line.text) || at >= 2 {
            unit.bring(&line.text[last.clone()], &body[at + 1..]);
            break;
        }
    }
    if unit.core.is_empty() {
        unit.near = plain(&unit.blocks);
    }
    (!unit.blocks.is_empty()).then_some(unit)
}
