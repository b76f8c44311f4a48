//! PowerPoint presentations, with each slide's title first and the speaker's notes last.

use super::{Relations, alternative, chart, drawing, relations, target};
use crate::{
    base::finding::Result,
    ingest::convert::{
        Converted,
        archive::Package,
        blocks::{Block, escaped},
        losses::Losses,
        paged::{self, Slide},
        refusal,
        tables::{self, Slot},
        tree::Node,
    },
};
use foldhash::HashSet;

pub fn read(path: &str, package: &mut Package) -> Result<Converted> {
    const PRESENTATION: &str = "ppt/presentation.xml";
    let presentation = package.part(PRESENTATION)?;
    let parts = relations(package, PRESENTATION)?;
    let mut slides = Vec::new();
    let mut losses = Losses::default();
    // No part is read twice, however often it is referred to.
    let mut read = HashSet::default();
    let entries = presentation
        .named("sldIdLst")
        .flat_map(|list| list.named("sldId"));
    for (entry, number) in entries.zip(1..) {
        let name = target(entry, &parts).ok_or_else(|| refusal::damaged(PRESENTATION))?;
        if !read.insert(name.clone()) {
            continue;
        }
        let mut slide = Slide {
            number,
            ..Slide::default()
        };
        let add_shapes =
            |package: &mut Package, slide: &mut Slide, losses: &mut Losses, part: &str| {
                let relations = relations(package, part)?;
                let in_notes = part != name;
                Reader {
                    slide,
                    losses,
                    relations: &relations,
                    in_notes,
                }
                .shapes(&package.part(part)?);
                Result::<_>::Ok(relations)
            };
        let mut related: Vec<_> = add_shapes(package, &mut slide, &mut losses, &name)?
            .into_values()
            .collect();
        related.sort_by(|a, b| (&a.kind, &a.target).cmp(&(&b.kind, &b.target)));
        for part in related {
            match &*part.kind {
                "chart" | "chartEx" | "diagramData" if read.insert(part.target.clone()) => {
                    slide
                        .blocks
                        .extend(chart::read(&package.part(&part.target)?, &mut losses));
                }
                "notesSlide" if read.insert(part.target.clone()) => {
                    add_shapes(package, &mut slide, &mut losses, &part.target)?;
                }
                _ => {}
            }
        }
        slides.push(slide);
    }
    paged::presentation(path, slides, &losses)
}

struct Reader<'a> {
    slide: &'a mut Slide,
    losses: &'a mut Losses,
    relations: &'a Relations,
    in_notes: bool,
}

impl Reader<'_> {
    fn shapes(&mut self, node: &Node) {
        for child in &node.children {
            if matches!(&*child.name, "pic" | "sp" | "graphicFrame") {
                let said = drawing::description(child, child.is("pic"), self.losses);
                self.slide
                    .blocks
                    .extend(said.map(|said| Block::Paragraph(escaped(&said))));
            }
            match &*child.name {
                "sp" => self.shape(child),
                "tbl" => self.table(child),
                "oleObj" => self.losses.objects += 1,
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
        let placeholder = shape.at(&["nvSpPr", "nvPr", "ph"]);
        match placeholder.map(|placeholder| placeholder.attribute("type").unwrap_or("body")) {
            Some("sldNum" | "dt" | "ftr" | "hdr") => {}
            Some("title" | "ctrTitle") if self.slide.title.is_none() => {
                let lines: Vec<_> = body
                    .named("p")
                    .map(|line| drawing::words(line, self.relations))
                    .collect();
                self.slide.title = Some(lines.join(" ")).filter(|title| !title.trim().is_empty());
            }
            kind => {
                let has_bullets = kind == Some("body") && !self.in_notes;
                self.slide
                    .blocks
                    .extend(drawing::paragraphs(body, has_bullets, self.relations));
            }
        }
    }

    fn table(&mut self, table: &Node) {
        let slot = |cell: &Node| {
            let is_set = |name| matches!(cell.attribute(name), Some("1" | "true"));
            match cell.at(&["txBody"]) {
                _ if is_set("vMerge") => Slot::Above,
                _ if is_set("hMerge") => Slot::Left,
                body => Slot::Cell(
                    body.map(|body| drawing::paragraphs(body, false, self.relations))
                        .unwrap_or_default(),
                ),
            }
        };
        let rows = table
            .named("tr")
            .map(|row| row.named("tc").map(slot).collect());
        self.slide.blocks.extend(tables::blocks(rows.collect(), 0));
    }
}
