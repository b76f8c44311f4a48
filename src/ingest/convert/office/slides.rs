//! PowerPoint presentations: each slide is a page, with its title first and the speaker's notes last.

use super::{alternative, labels, relations};
use crate::{
    base::finding::{Code, Result},
    ingest::convert::{
        Converted,
        archive::Package,
        blocks::{self, Block},
        numbers, refusal,
        tree::Node,
        written,
    },
};
use foldhash::HashSet;

pub fn read(path: &str, package: &mut Package) -> Result<Converted> {
    const PRESENTATION: &str = "ppt/presentation.xml";
    let presentation = package.part(PRESENTATION)?;
    let parts = relations(package, PRESENTATION)?;
    let mut text = String::new();
    let mut pages = Vec::new();
    let mut empty = Vec::new();
    let mut title = None;
    // No part is read twice, however often it is referred to.
    let mut read = HashSet::default();
    for (entry, number) in presentation
        .at(&["sldIdLst"])
        .iter()
        .flat_map(|list| list.named("sldId"))
        .zip(1..)
    {
        let name = &entry
            .attribute("r:id")
            .and_then(|id| parts.get(id))
            .ok_or_else(|| refusal::damaged(PRESENTATION))?
            .target;
        if !read.insert(name.clone()) {
            continue;
        }
        let mut slide = Slide::default();
        slide.shapes(&package.part(name)?);
        let mut related: Vec<_> = relations(package, name)?.into_values().collect();
        related.sort_by(|a, b| (&a.kind, &a.target).cmp(&(&b.kind, &b.target)));
        for part in related {
            match &*part.kind {
                "chart" | "diagramData" | "notesSlide" if !read.insert(part.target.clone()) => {}
                "chart" | "diagramData" => slide.blocks.extend(
                    labels(&package.part(&part.target)?)
                        .into_iter()
                        .map(Block::Paragraph),
                ),
                "notesSlide" => {
                    slide.in_notes = true;
                    slide.shapes(&package.part(&part.target)?);
                }
                _ => {}
            }
        }
        let start = text.len();
        let heading = slide
            .title
            .as_deref()
            .map_or_else(|| number.to_string(), blocks::escaped);
        let mut body = String::new();
        blocks::write(&slide.blocks, &mut body);
        if body.is_empty() && slide.title.is_none() {
            empty.push(number as usize);
            continue;
        }
        // A slide with no title is headed by its number, or it would stand under the title before it.
        blocks::write(
            &[Block::Heading {
                level: 2,
                text: heading,
                anchor: None,
            }],
            &mut text,
        );
        text.push_str(&body);
        pages.push((start, number));
        if number == 1 {
            title = slide.title;
        }
    }
    let mut document = written(path, title, text)?;
    document.pages = pages;
    let warning = (!empty.is_empty()).then(|| {
        Code::Unreadable
            .because(phrase!(
                "These slides have no text: {slides}.",
                slides = numbers(&empty)
            ))
            .fix(phrase!(
                "If their words are in pictures, type them into the notes."
            ))
    });
    Ok(Converted::one(document, warning.into_iter().collect()))
}

#[derive(Default)]
struct Slide {
    title: Option<String>,
    blocks: Vec<Block>,
    in_notes: bool,
}

impl Slide {
    fn shapes(&mut self, node: &Node) {
        for child in &node.children {
            match &*child.name {
                "sp" => self.shape(child),
                "tbl" => self.table(child),
                "AlternateContent" => alternative(child)
                    .into_iter()
                    .for_each(|form| self.shapes(form)),
                _ => self.shapes(child),
            }
        }
    }

    fn shape(&mut self, shape: &Node) {
        let Some(body) = shape.at(&["txBody"]) else {
            return;
        };
        match shape
            .at(&["nvSpPr", "nvPr", "ph"])
            .map(|placeholder| placeholder.attribute("type").unwrap_or("body"))
        {
            Some("sldNum" | "dt" | "ftr" | "hdr") => {}
            Some("title" | "ctrTitle") if self.title.is_none() => {
                let title = body.named("p").map(words).collect::<Vec<_>>().join(" ");
                self.title = Some(title).filter(|title| !title.trim().is_empty());
            }
            kind => self
                .blocks
                .extend(paragraphs(body, kind == Some("body") && !self.in_notes)),
        }
    }

    fn table(&mut self, table: &Node) {
        let mut rows: Vec<Vec<Vec<Block>>> = Vec::new();
        for row in table.named("tr") {
            let content = |(column, cell): (usize, &Node)| {
                let above = rows.last().and_then(|row| row.get(column));
                match above
                    .filter(|_| matches!(cell.attribute("vMerge"), Some("1" | "true")))
                    .map(|above| blocks::flattened(above))
                {
                    Some(text) if text.len() <= blocks::REPEATED_CELL => {
                        vec![Block::Paragraph(text)]
                    }
                    _ => cell
                        .at(&["txBody"])
                        .map(|body| paragraphs(body, false))
                        .unwrap_or_default(),
                }
            };
            rows.push(row.named("tc").enumerate().map(content).collect());
        }
        self.blocks.extend(blocks::table(rows));
    }
}

fn paragraphs(body: &Node, has_bullets: bool) -> Vec<Block> {
    let mut counts = [0; 9];
    let block = |paragraph: &Node| {
        let text = blocks::escaped(&words(paragraph));
        let has = |name| paragraph.at(&["pPr", name]).is_some();
        let depth = paragraph
            .at(&["pPr"])
            .and_then(|style| style.attribute("lvl")?.parse().ok())
            .unwrap_or(0)
            .min(8);
        counts[depth] = if has("buAutoNum") {
            counts[depth] + 1
        } else {
            0
        };
        counts[depth + 1..].fill(0);
        if has("buAutoNum") || has("buChar") || (has_bullets && !has("buNone")) {
            Block::Item {
                depth,
                number: Some(counts[depth]).filter(|&count| count > 0),
                text,
            }
        } else {
            Block::Paragraph(text)
        }
    };
    body.named("p").map(block).collect()
}

fn words(node: &Node) -> String {
    match &*node.name {
        "t" => node.all_text(),
        "br" => "\n".into(),
        "AlternateContent" => alternative(node).map(words).unwrap_or_default(),
        _ => node.children.iter().map(words).collect(),
    }
}
