//! Drops running headers, footers and page numbers.

use super::{
    Page,
    lines::{self, Line, Piece},
};
use foldhash::{HashMap, HashSet};

/// The share of a page's height, at its top and at its bottom, in which they are looked for.
const MARGIN: f32 = 0.13;

pub fn drop_running_text(pages: &mut [Page]) {
    let body = lines::body_size(pages.iter().flat_map(|page| &page.pieces));
    let candidates: Vec<_> = pages.iter().map(|page| in_margins(page, body)).collect();
    let mut counts: HashMap<String, usize> = HashMap::default();
    for (index, pieces) in candidates.iter().enumerate() {
        for key in pieces
            .iter()
            .flat_map(|(piece, _)| keys(piece, index))
            .collect::<HashSet<_>>()
        {
            *counts.entry(key).or_default() += 1;
        }
    }
    let enough = if pages.len() <= 4 { 2 } else { 3 };
    // The last line of the body is at one height on some pages, and may by chance be the same on a few.
    let mut at_height: HashMap<i32, usize> = HashMap::default();
    for (index, pieces) in candidates.iter().enumerate() {
        let repeated = pieces
            .iter()
            .filter(|(piece, _)| keys(piece, index).iter().any(|key| counts[key] >= enough));
        for height in repeated
            .map(|(piece, _)| height(piece))
            .collect::<HashSet<_>>()
        {
            *at_height.entry(height).or_default() += 1;
        }
    }
    let fewest = pages.len() / 20;
    for (index, (page, pieces)) in pages.iter_mut().zip(candidates).enumerate() {
        for (piece, is_alone) in pieces {
            if (is_alone && is_page_number(&piece.text))
                || (keys(&piece, index).iter().any(|key| counts[key] >= enough)
                    && at_height[&height(&piece)] >= fewest)
            {
                // The whole line goes: the name of a short chapter beside the page number is not repeated often.
                page.pieces
                    .retain(|other| (other.baseline - piece.baseline).abs() > 0.5);
            }
        }
    }
}

/// The pieces of the outermost lines that stand apart from the body, and whether each is alone on its line.
fn in_margins(page: &Page, body: f32) -> Vec<(Piece, bool)> {
    let lines = lines::lines(page.pieces.clone());
    let mut found = Vec::new();
    for outside_in in [
        lines.iter().take(4).collect::<Vec<&Line>>(),
        lines.iter().rev().take(4).collect(),
    ] {
        let is_marginal = |line: &&&Line| {
            let is_outside = !(MARGIN..1.0 - MARGIN).contains(&(line[0].baseline / page.height));
            is_outside && line.len() <= 4 && line[0].size <= body * 1.2
        };
        // The header of a long table also comes back on every page, but has rows like itself under it.
        let stands_apart = |count: &usize| {
            let last = outside_in[count - 1];
            outside_in.get(*count).is_none_or(|next| {
                let gap = (next[0].baseline - last[0].baseline).abs();
                gap > body
                    * if next.len() == last.len() && last.len() > 1 {
                        2.6
                    } else {
                        1.7
                    }
            })
        };
        let count = (1..=outside_in.iter().take(3).take_while(is_marginal).count())
            .rfind(stands_apart)
            .unwrap_or(0);
        for (index, line) in outside_in[..count].iter().enumerate() {
            found.extend(
                line.iter()
                    .map(|piece| (piece.clone(), index == 0 && line.len() == 1)),
            );
        }
    }
    found
}

fn height(piece: &Piece) -> i32 {
    (piece.baseline / 6.0).round() as i32
}

/// What stays the same from page to page: the height and the text, in which one number may count the pages.
fn keys(piece: &Piece, page: usize) -> Vec<String> {
    let height = height(piece);
    let text = piece.text.trim();
    let mut keys = vec![format!("{height} {text}")];
    let mut at = 0;
    for run in text
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
        .take(24)
    {
        let end = at + run.len();
        if let Ok(number) = text[at..end].parse::<u16>() {
            keys.push(format!(
                "{height} {}\0{}\0{}",
                &text[..at],
                i64::from(number) - page as i64,
                &text[end..]
            ));
        }
        at = end;
    }
    keys
}

fn is_page_number(text: &str) -> bool {
    let text = text.trim().to_lowercase();
    let mut words = text
        .split(|character: char| !character.is_alphabetic())
        .filter(|word| !word.is_empty());
    let numbers: Vec<_> = text
        .split(|character: char| !character.is_ascii_digit())
        .filter(|run| !run.is_empty())
        .collect();
    let is_roman = text.len() <= 5 && text.chars().all(|letter| "ivx".contains(letter));
    is_roman
        || (matches!(numbers.len(), 1 | 2)
            && numbers.iter().all(|number| number.len() <= 3)
            && text
                .chars()
                .all(|character| character.is_alphanumeric() || " -–—/，".contains(character))
            && words.all(|word| {
                ["page", "of", "seite", "von", "第", "页", "頁", "共", "页共"].contains(&word)
            }))
}
