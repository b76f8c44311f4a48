//! Lays out the positioned text that `src/site/pdf-text.js` reads from a PDF, or `ocr_worker.js` from a picture.
//!
//! pdf.js gives scraps of text and where they stand; order, paragraphs and tables are worked out here.

mod code;
mod columns;
mod contents;
mod direction;
mod flow;
mod gaps;
mod lines;
mod margins;
mod mend;
mod overprint;
mod raised;
mod reading;
mod ruled;
mod rules;
mod scraps;
mod table;
mod tagged;
mod tex;
mod warnings;

use super::{
    Converted,
    blocks::{self, Block},
    losses, refusal, written,
};
use crate::base::{
    finding::{Code, Result},
    json,
};
use lines::{Kind, Piece};
use reading::Reading;
use table::Table;
use warnings::Faults;

/// A page that is a picture, and has no more text than this, is taken for a scan.
const STAMP: usize = 200;

/// A page's text, in which a piece stands for each table.
#[derive(Default)]
struct Page {
    height: f32,
    pieces: Vec<Piece>,
    tables: Vec<Table>,
}

pub fn document(path: &str, json: &str) -> Result<Converted> {
    with_recognised(path, json, &[])
}

/// `recognised` has the numbers of pages, each with what was recognised on it.
#[doc(hidden)]
pub fn with_recognised(
    path: &str,
    json: &str,
    recognised: &[(usize, String)],
) -> Result<Converted> {
    let mut reading = parse(json)?;
    for (number, json) in recognised {
        let page: reading::Page = json::parse(json).map_err(refusal::damaged)?;
        let length =
            |page: &reading::Page| page.items.iter().map(|item| item.4.len()).sum::<usize>();
        match reading.pages.get_mut(number.wrapping_sub(1)) {
            // The words of a cover are surer as they were set.
            Some(own) if own.is_pictured && length(own) > 0 && length(&page) < 2 * length(own) => {
                own.is_pictured = false
            }
            Some(own) => {
                *own = reading::Page {
                    notes: std::mem::take(&mut own.notes),
                    ..page
                }
            }
            None => {}
        }
    }
    let (text, starts, contents, faults) = lay_out(&reading);
    if text.is_empty() {
        return Err(faults.refusal());
    }
    let mut warnings = faults.warnings();
    warnings.extend(losses::unknown_signs(&text));
    if reading.has_dynamic_form {
        let cause =
            phrase!("It is a dynamic (XFA) form, and what was filled in could not be read.");
        warnings.push(Code::Unreadable.because(cause).fix(phrase!(
            "Open it in Adobe Reader, print it to PDF, and add that."
        )));
    }
    // The title in a PDF's properties is often a file name or a placeholder, so it counts only if the text has it too.
    let title = mend::characters(reading.title.trim());
    let title =
        Some(title).filter(|title| text[..text.floor_char_boundary(2000)].contains(title.as_str()));
    let mut document = written(path, title, text)?;
    let is_recognised = |&number: &u32| reading.pages[number as usize - 1].confidence.is_some();
    document.details.recognised_pages = starts
        .iter()
        .map(|&(_, number)| number)
        .filter(is_recognised)
        .collect();
    document.details.contents_pages = contents;
    document.pages = starts;
    Ok(Converted::one(document, warnings))
}

/// The numbers of the pages that text recognition should read.
#[doc(hidden)]
pub fn pages_to_recognise(json: &str) -> Result<Vec<usize>> {
    let (.., faults) = lay_out(&parse(json)?);
    let mut pages = [faults.broken, faults.blank, faults.pictured].concat();
    pages.sort_unstable();
    Ok(pages)
}

fn parse(json: &str) -> Result<Reading> {
    let reading: Reading = json::parse(json).map_err(refusal::damaged)?;
    match reading.error.as_deref() {
        None => Ok(reading),
        Some("encrypted") => Err(refusal::encrypted()),
        Some("assets") => Err(Code::Unreachable
            .because(phrase!(
                "The character tables that this PDF needs could not be loaded."
            ))
            .fix(phrase!("Go online and add it again."))),
        Some(_) => Err(refusal::damaged("PDF")),
    }
}

fn page(read: &reading::Page, mut scraps: Vec<Piece>) -> Page {
    let is_mirrored = direction::is_mostly_right_to_left(&scraps);
    let mut tables = ruled::take(&mut scraps, &read.rules);
    if is_mirrored {
        tables.iter_mut().for_each(Table::mirror);
    }
    tables.extend(tagged::take_tables(&mut scraps, read));
    let mut pieces = lines::pieces(code::join_lines(direction::join_lines(scraps)));
    for (index, table) in tables.iter().enumerate() {
        let covered = gaps::columns(table.pieces());
        let top = table
            .pieces()
            .min_by(|a, b| a.baseline.total_cmp(&b.baseline));
        if let (Some(top), Some(first), Some(last)) = (top, covered.first(), covered.last()) {
            // Its text lets a table that heads every page be known as a running header.
            let text = table
                .pieces()
                .take(20)
                .map(|piece| piece.text.as_str())
                .collect::<Vec<_>>()
                .join(" ");
            pieces.push(Piece {
                left: first.0,
                right: last.1,
                text,
                kind: Kind::Table(index),
                ..top.clone()
            });
        }
    }
    if is_mirrored {
        direction::mirror(&mut pieces);
    }
    Page {
        height: read.height,
        pieces,
        tables,
    }
}

/// Whether several labels have a box before them that is a drawing, and no field of a form.
fn has_drawn_boxes(page: &reading::Page) -> bool {
    let is_beside = |[_, top, right, bottom]: &reading::Area, item: &reading::Item| {
        (0.0..item.3).contains(&(item.0 - right)) && (*top..bottom + 3.0).contains(&item.1)
    };
    let labelled = |item: &&reading::Item| {
        item.4.contains(char::is_alphabetic) && page.boxes.iter().any(|area| is_beside(area, item))
    };
    page.fields.is_empty() && page.items.iter().filter(labelled).count() > 1
}

/// The text, where each page starts in it, and the pages of contents.
fn lay_out(reading: &Reading) -> (String, Vec<(usize, u32)>, Vec<u32>, Faults) {
    let fonts = scraps::fonts(reading);
    let mut faults = Faults::default();
    let mut pages = Vec::new();
    for (read, number) in reading.pages.iter().zip(1..) {
        let scraps = scraps::of(read, &fonts);
        if scraps.is_none() && read.confidence.is_none() {
            faults.broken.push(number);
        }
        pages.push(page(read, scraps.unwrap_or_default()));
    }
    margins::drop_running_text(&mut pages);
    let mut text = String::new();
    let mut starts = Vec::new();
    let mut contents = Vec::new();
    for ((mut laid_out, read), number) in flow::pages(pages, reading)
        .into_iter()
        .zip(&reading.pages)
        .zip(1..)
    {
        if faults.broken.binary_search(&number).is_ok() {
            continue;
        }
        // A stamp across a scan does not make it readable.
        if !laid_out.blocks.is_empty() {
            let paragraph =
                |text: &String| Block::Paragraph(blocks::escaped(&mend::characters(text)));
            laid_out
                .blocks
                .extend(read.turned.iter().chain(&read.notes).map(paragraph));
        }
        let start = text.len();
        blocks::write(&laid_out.blocks, &mut text);
        match (text.len() - start, read.confidence) {
            (0, None) => faults.blank.push(number),
            (0, Some(_)) if read.unreadable => faults.undrawn.push(number),
            (0, Some(_)) => faults.unrecognised.push(number),
            (..STAMP, None) if read.is_pictured => faults.pictured.push(number),
            _ if has_drawn_boxes(read) => faults.boxed.push(number),
            (_, Some(..warnings::DOUBTFUL)) => faults.doubtful.push(number),
            _ => {}
        }
        if text.len() > start {
            starts.push((start, number as u32));
        }
        if laid_out.is_contents {
            contents.push(number as u32);
        }
    }
    (text, starts, contents, faults)
}
