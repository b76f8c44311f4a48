//! A page's scraps of text as they are seen: in their fonts' signs, read once, and with what is drawn through them.

use super::{
    lines::{Kind, Piece},
    mend, overprint, raised,
    reading::{Area, Item, Page, Reading},
    tex,
};
use crate::ingest::convert::{inline, symbols::SymbolFont};

/// More would make each scrap cost too much.
const MOST_MARKS: usize = 2000;

#[derive(Clone, Copy, Default)]
pub struct Font {
    symbols: Option<SymbolFont>,
    is_code: bool,
    is_bold: bool,
    has_large_signs: bool,
    /// LibreOffice prints it for Symbol, and leaves each sign the code of its key.
    stands_for_symbol: bool,
}

/// A font of even width is for code, unless nearly everything is set in it or it also sets Chinese.
pub fn fonts(reading: &Reading) -> Vec<Font> {
    let font = |font: &super::reading::Font| {
        let name = font.name.to_ascii_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let symbols = SymbolFont::named(&name);
        Font {
            symbols,
            is_code: symbols.is_none()
                && (font.is_monospace
                    || has(&[
                        "mono", "courier", "consolas", "cmtt", "sltt", "sftt", "menlo",
                    ]))
                && !has(&["monotype", "dingbats"]),
            has_large_signs: has(&["cmex", "mathextension"]),
            stands_for_symbol: has(&["opensymbol"]),
            is_bold: has(&["bold", "cmbx", "sfbx", "-medi", "black", "heavy"]),
        }
    };
    let mut fonts: Vec<_> = reading.fonts.iter().map(font).collect();
    let items = || reading.pages.iter().flat_map(|page| &page.items);
    for item in items().filter(|item| item.4.contains(mend::is_unspaced)) {
        if let Some(font) = item.5.and_then(|at| fonts.get_mut(at)) {
            font.is_code = false;
        }
    }
    let is_code = |item: &&Item| {
        item.5
            .and_then(|at| fonts.get(at))
            .is_some_and(|font| font.is_code)
    };
    let in_code: usize = items().filter(is_code).map(|item| item.4.len()).sum();
    if in_code * 20 > items().map(|item| item.4.len()).sum::<usize>() * 19 {
        fonts.iter_mut().for_each(|font| font.is_code = false);
    }
    fonts
}

fn scrap(Item(left, baseline, width, size, text, font, element): &Item, fonts: &[Font]) -> Piece {
    let font = font
        .and_then(|at| fonts.get(at))
        .copied()
        .unwrap_or_default();
    // pdf.js knows Symbol's own encoding, but no picture font's.
    let text = match font.symbols {
        Some(SymbolFont::Symbol) => &SymbolFont::Symbol.read_private(text),
        Some(pictures) => &pictures.read(text),
        None if font.has_large_signs => &tex::large_signs(text),
        None if font.stands_for_symbol
            && text
                .chars()
                .all(|key| key.is_ascii_alphabetic() || "£³ ".contains(key)) =>
        {
            &SymbolFont::Symbol.read(text)
        }
        None => text,
    };
    Piece {
        left: *left,
        right: left + width,
        baseline: *baseline,
        size: size.max(1.0),
        text: mend::characters(text),
        kind: if font.is_code {
            Kind::Monospace
        } else {
            Kind::Text
        },
        is_bold: font.is_bold,
        element: *element,
        links: Vec::new(),
    }
}

/// In the order in which they are printed. `None` if the page's text cannot be decoded.
pub fn of(page: &Page, fonts: &[Font]) -> Option<Vec<Piece>> {
    let is_known = |item: &&Item| item.5.and_then(|at| fonts.get(at)?.symbols).is_some();
    if page.unreadable
        || mend::is_garbled(
            page.items
                .iter()
                .filter(|item| !is_known(item))
                .map(|item| item.4.as_str()),
        )
    {
        return None;
    }
    let mut scraps: Vec<_> = page.items.iter().map(|item| scrap(item, fonts)).collect();
    scraps.retain(|scrap| !scrap.text.trim().is_empty());
    let level: Vec<_> = page
        .rules
        .iter()
        .filter(|[_, top, _, bottom]| top == bottom)
        .take(MOST_MARKS)
        .copied()
        .collect();
    let mut scraps = overprint::read_once(scraps);
    tex::mend(&mut scraps, &level);
    for scrap in &mut scraps {
        link(scrap, &page.links[..page.links.len().min(MOST_MARKS)]);
        strike(scrap, &level);
    }
    let mut scraps = raised::join_fractions(scraps, &level);
    raised::mark_scripts(&mut scraps);
    for field in page.fields.iter().take(MOST_MARKS) {
        insert_field(
            &mut scraps,
            Piece {
                kind: Kind::Field,
                ..scrap(field, &[])
            },
        );
    }
    Some(scraps)
}

/// The part of a scrap's text between two places.
fn part(scrap: &Piece, left: f32, right: f32) -> Option<std::ops::Range<usize>> {
    let width = |letter| scrap.width_of(letter);
    let scale = (scrap.right - scrap.left) / scrap.text.chars().map(width).sum::<f32>();
    let mut edge = scrap.left;
    let mut covered = scrap.text.char_indices().filter(|&(_, letter)| {
        edge += width(letter) * scale;
        (left..right).contains(&(edge - width(letter) * scale / 2.0))
    });
    let first = covered.next()?;
    let (last, letter) = covered.last().unwrap_or(first);
    Some(first.0..last + letter.len_utf8())
}

/// The same, as the words that are mostly there.
fn words_in(scrap: &Piece, left: f32, right: f32) -> Option<std::ops::Range<usize>> {
    let part = part(scrap, left, right)?;
    let mut end = 0;
    let words = scrap.text.split(' ').map(|word| {
        end += word.len() + 1;
        end - word.len() - 1..end - 1
    });
    let mut covered = words.filter(|word| {
        word.end
            .min(part.end)
            .saturating_sub(word.start.max(part.start))
            * 2
            > word.len()
    });
    let Some(first) = covered.next() else {
        return Some(part);
    };
    let words = first.start..covered.last().unwrap_or(first).end;
    // Nothing parts an old price from the new one, or the words of Chinese.
    let is_near = words
        .start
        .abs_diff(part.start)
        .max(words.end.abs_diff(part.end))
        <= 2;
    Some(if is_near { words } else { part })
}

fn link(scrap: &mut Piece, links: &[(Area, String)]) {
    let middle = scrap.baseline - 0.3 * scrap.size;
    for ([left, top, right, bottom], url) in links {
        if (*top..*bottom).contains(&middle)
            && let Some(words) = words_in(scrap, *left, *right)
        {
            scrap
                .links
                .push((scrap.text[words].trim().to_owned(), url.clone()));
        }
    }
}

fn strike(scrap: &mut Piece, rules: &[Area]) {
    // A line that runs far past the text is part of a drawing, or an overprinted form.
    let is_through = |[left, height, right, _]: &&Area| {
        (0.17..0.45).contains(&((scrap.baseline - height) / scrap.size))
            && *left < scrap.right - 1.0
            && *right > scrap.left + 1.0
    };
    let parts = rules
        .iter()
        .filter(is_through)
        .filter_map(|[left, _, right, _]| words_in(scrap, *left, *right));
    let mut parts: Vec<_> = parts.collect();
    parts.sort_by_key(|part| part.start);
    parts.dedup_by(|later, earlier| later.start < earlier.end);
    for part in parts.into_iter().rev() {
        let struck = inline::struck(&scrap.text[part.clone()]);
        scrap.text.replace_range(part, &struck);
    }
}

/// A value follows the label on its left, and a tick box goes before the one on its right.
fn insert_field(scraps: &mut Vec<Piece>, mut field: Piece) {
    let beside = || {
        scraps.iter().enumerate().filter(|(_, scrap)| {
            (scrap.baseline - field.baseline).abs() < 0.7 * scrap.size.max(field.size)
        })
    };
    let before = beside()
        .filter(|(_, scrap)| scrap.left < field.left)
        .max_by(|a, b| a.1.left.total_cmp(&b.1.left));
    let after = beside()
        .filter(|(_, scrap)| scrap.left >= field.left)
        .min_by(|a, b| a.1.left.total_cmp(&b.1.left));
    let Some((at, label)) = before.map(|(at, label)| (at + 1, label)).or(after) else {
        return scraps.push(field);
    };
    (field.baseline, field.size, field.element) = (label.baseline, label.size, label.element);
    scraps.insert(at, field);
}
