//! Lays out the positioned text that `src/site/pdf-text.js` reads from a PDF.
//!
//! pdf.js gives scraps of text and where they stand; order, paragraphs and tables are worked out here.

mod columns;
mod flow;
mod lines;
mod margins;
mod mend;

use super::{Converted, blocks, numbers, refusal, written};
use crate::base::{
    finding::{Code, Result},
    json,
};
use lines::Piece;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
struct ParsedReply {
    error: Option<String>,
    title: String,
    pages: Vec<ReadPage>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ReadPage {
    height: f32,
    /// Left edge, baseline from the top, width, font size and text.
    items: Vec<(f32, f32, f32, f32, String)>,
    /// Text that runs in another direction than the rest.
    turned: Vec<String>,
    unreadable: bool,
}

struct Page {
    height: f32,
    pieces: Vec<Piece>,
}

pub fn document(path: &str, json: &str) -> Result<Converted> {
    let reading: ParsedReply = json::parse(json).map_err(refusal::damaged)?;
    match reading.error.as_deref() {
        None => {}
        Some("encrypted") => return Err(refusal::encrypted()),
        Some("assets") => {
            return Err(Code::Unreachable
                .because(phrase!(
                    "The character tables that this PDF needs could not be loaded."
                ))
                .fix(phrase!("Go online and add it again.")));
        }
        Some(_) => return Err(refusal::damaged("PDF")),
    }
    let mut pages = Vec::new();
    let mut blank = Vec::new();
    let mut broken = Vec::new();
    for (page, number) in reading.pages.iter().zip(1..) {
        let is_broken =
            page.unreadable || mend::is_garbled(page.items.iter().map(|item| item.4.as_str()));
        if is_broken {
            broken.push(number);
        }
        pages.push(Page {
            height: page.height,
            pieces: if is_broken {
                Vec::new()
            } else {
                lines::pieces(&page.items)
            },
        });
    }
    margins::drop_running_text(&mut pages);
    let laid_out = flow::blocks(
        pages
            .into_iter()
            .map(|page| columns::regions(page.pieces))
            .collect(),
    );
    let mut text = String::new();
    let mut starts = Vec::new();
    for ((mut blocks, page), number) in laid_out.into_iter().zip(&reading.pages).zip(1..) {
        let start = text.len();
        if broken.binary_search(&number).is_ok() {
            continue;
        }
        // A stamp across a scan does not make it readable.
        if !blocks.is_empty() {
            blocks.extend(
                page.turned
                    .iter()
                    .map(|text| blocks::Block::Paragraph(blocks::escaped(&mend::characters(text)))),
            );
        }
        blocks::write(&blocks, &mut text);
        if text.len() > start {
            starts.push((start, number as u32))
        } else {
            blank.push(number)
        }
    }
    let recognise = || phrase!("Run it through text recognition (OCR) and add the result.");
    let mut warnings = Vec::new();
    if !broken.is_empty() {
        let cause = phrase!(
            "The text of these pages is damaged or in a font that cannot be decoded: {pages}.",
            pages = numbers(&broken)
        );
        warnings.push(Code::Unreadable.because(cause).fix(recognise()));
    }
    if text.is_empty() {
        let scanned = Code::Unreadable
            .because(phrase!("No page has any text. It is probably a scan."))
            .fix(recognise());
        return Err(warnings.pop().unwrap_or(scanned));
    }
    if !blank.is_empty() {
        let cause = phrase!(
            "These pages have no text, and may be scans or blank: {pages}.",
            pages = numbers(&blank)
        );
        warnings.push(Code::Unreadable.because(cause).fix(recognise()));
    }
    // The title in a PDF's properties is often a file name or a placeholder, so it counts only if the text has it too.
    let title = mend::characters(reading.title.trim());
    let title =
        Some(title).filter(|title| text[..text.floor_char_boundary(2000)].contains(title.as_str()));
    let mut document = written(path, title, text)?;
    document.pages = starts;
    Ok(Converted::one(document, warnings))
}
