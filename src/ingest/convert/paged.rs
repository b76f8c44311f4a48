//! A presentation's text: each slide is a page under its title.

use super::{
    Converted,
    blocks::{self, Block},
    inline,
    losses::Losses,
    numbers, written,
};
use crate::base::finding::{Code, Result};

#[derive(Default)]
pub struct Slide {
    pub number: u32,
    /// Marked text.
    pub title: Option<String>,
    pub blocks: Vec<Block>,
}

pub fn presentation(path: &str, slides: Vec<Slide>, losses: &Losses) -> Result<Converted> {
    let mut text = String::new();
    let mut pages = Vec::new();
    let mut empty = Vec::new();
    for slide in &slides {
        let mut body = String::new();
        blocks::write(&slide.blocks, &mut body);
        if body.is_empty() && slide.title.is_none() {
            empty.push(slide.number as usize);
            continue;
        }
        pages.push((text.len(), slide.number));
        // A slide with no title is headed by its number, or it would stand under the title before it.
        let heading = slide
            .title
            .as_deref()
            .map_or_else(|| slide.number.to_string(), blocks::escaped);
        blocks::write(&[Block::heading(2, heading)], &mut text);
        text.push_str(&body);
    }
    let mut warnings = losses.warnings(&text);
    if !empty.is_empty() {
        let cause = phrase!(
            "These slides have no text: {slides}.",
            slides = numbers(&empty)
        );
        let fix = phrase!("If their words are in pictures, type them into the notes.");
        warnings.insert(0, Code::Unreadable.because(cause).fix(fix));
    }
    let title = slides
        .first()
        .and_then(|first| first.title.as_deref())
        .map(inline::plain);
    let mut document = written(path, title, text)?;
    document.pages = pages;
    Ok(Converted::one(document, warnings))
}
