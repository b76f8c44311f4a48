//! Word documents, as they read with every tracked change accepted.

use super::{
    Relations, alternative, by, chart, drawing, is_on,
    numbering::Numbering,
    relations,
    runs::{self, Look, Styles},
    symbol, target, value,
};
use crate::{
    base::finding::Result,
    ingest::convert::{
        Converted,
        archive::Package,
        blocks::{self, Block},
        html,
        inline::{self, Runs, Style},
        losses::Losses,
        mail, math, numerals, symbols,
        tables::{self, Slot, WIDEST_SPAN},
        tree::Node,
    },
};
use foldhash::{HashMap, HashSet};
use std::mem::{replace, take};

const NOTES: [(&str, &str); 2] = [
    ("word/footnotes.xml", "footnote"),
    ("word/endnotes.xml", "endnote"),
];

pub fn read(path: &str, package: &mut Package) -> Result<Converted> {
    let mut name = "word/document.xml";
    let mut document = package.part(name)?;
    if document.name.is_empty() {
        name = "word/document2.xml";
        document = package.part(name)?;
    }
    let styles = package.part("word/styles.xml")?;
    let numbering = package.part("word/numbering.xml")?;
    let notes = [package.part(NOTES[0].0)?, package.part(NOTES[1].0)?];
    let mut reader = Reader {
        styles: Styles(by(&styles, "style", "styleId")),
        numbering: Numbering::new(&numbering),
        notes: [0, 1].map(|kind| by(&notes[kind], NOTES[kind].1, "id")),
        relations: relations(package, name)?,
        relations_of_notes: [
            relations(package, NOTES[0].0)?,
            relations(package, NOTES[1].0)?,
        ],
        ..Reader::default()
    };
    let mut read = HashSet::default();
    for (id, relation) in &reader.relations {
        let content = match &*relation.kind {
            _ if !read.insert(&relation.target) => continue,
            "diagramData" | "chart" | "chartEx" => {
                chart::read(&package.part(&relation.target)?, &mut reader.losses)
            }
            "aFChunk" => inserted(&package.bytes(&relation.target)?, &mut reader.losses),
            _ => continue,
        };
        reader.parts.insert(id.clone(), content);
    }
    let mut blocks = Vec::new();
    reader.blocks(&document, &mut blocks);
    reader.losses.document(path, reader.title, &blocks)
}

/// Programs that export to Word often put in a web page, for Word to convert when it opens the file.
fn inserted(bytes: &[u8], losses: &mut Losses) -> Vec<Block> {
    let page = if mail::is_message(bytes) {
        mail::saved_page(bytes)
    } else {
        super::super::encoding::decode(bytes, "")
            .map(|(text, _)| text)
            .filter(|text| text.contains("</"))
    };
    let content = page.and_then(|page| html::fragment(&page).ok());
    losses.objects += usize::from(content.is_none());
    content.unwrap_or_default()
}

#[derive(Default)]
struct Reader<'a> {
    styles: Styles<'a>,
    numbering: Numbering<'a>,
    relations: Relations,
    /// The footnotes and endnotes that have not been shown yet.
    notes: [HashMap<&'a str, &'a Node>; 2],
    relations_of_notes: [Relations; 2],
    notes_shown: usize,
    /// The content of charts and other parts that have not been shown yet.
    parts: HashMap<String, Vec<Block>>,
    title: Option<String>,
    losses: Losses,
}

/// A paragraph so far.
#[derive(Default)]
struct Paragraph {
    runs: Runs,
    /// Its text boxes, charts and notes.
    after: Vec<Block>,
    /// The instruction of each field that has begun.
    fields: Vec<String>,
}

impl Paragraph {
    fn push(&mut self, text: &str, style: &Style) {
        let link = self
            .fields
            .iter()
            .rev()
            .take(4)
            .find_map(|field| runs::link_in(field));
        let link = link.or_else(|| style.link.clone());
        self.runs.push(text, &Style { link, ..*style });
    }
}

impl<'a> Reader<'a> {
    fn blocks(&mut self, node: &'a Node, out: &mut Vec<Block>) {
        for child in &node.children {
            match &*child.name {
                "p" => self.paragraph(child, out),
                "tbl" => self.table(child, out),
                "altChunk" => out.extend(self.part(child)),
                "del" | "moveFrom" => {}
                "AlternateContent" => alternative(child)
                    .into_iter()
                    .for_each(|form| self.blocks(form, out)),
                _ => self.blocks(child, out),
            }
        }
    }

    fn part(&mut self, reference: &Node) -> Vec<Block> {
        let id = reference.attribute("dm").or(reference.attribute("r:id"));
        id.and_then(|id| self.parts.remove(id)).unwrap_or_default()
    }

    fn paragraph(&mut self, paragraph: &'a Node, out: &mut Vec<Block>) {
        // A style's id is in the author's language, but the name of a built-in style is always English.
        let id = value(paragraph, &["pPr", "pStyle"]).unwrap_or_default();
        let styles = self.styles.chain(Some(id));
        let name = styles
            .first()
            .and_then(|style| value(style, &["name"]))
            .unwrap_or(id)
            .to_ascii_lowercase();
        let setting = |path: &[&str]| {
            [paragraph]
                .iter()
                .chain(&styles)
                .find_map(|node| value(node, path))
        };
        if name.starts_with("toc ") {
            return;
        }
        let mut content = Paragraph::default();
        self.runs(paragraph, &Look::default().with(&styles), &mut content);
        let words = content.runs.marked();
        let text = blocks::escaped(&words);
        let level = match setting(&["pPr", "outlineLvl"]).and_then(|level| level.parse::<u8>().ok())
        {
            Some(level) => (level < 9).then(|| usize::from(level) + 1),
            None => name
                .strip_prefix("heading")
                .and_then(|level| level.trim().parse().ok()),
        };
        let is_deleted = paragraph.at(&["pPr", "rPr", "del"]).is_some() && words.is_empty();
        let list = setting(&["pPr", "numPr", "numId"]).filter(|&list| list != "0" && !is_deleted);
        let depth = setting(&["pPr", "numPr", "ilvl"]).and_then(|depth| depth.parse().ok());
        let depth = depth
            .or_else(|| self.numbering.depth_of(list?, id))
            .unwrap_or(0)
            .min(8);
        let label = list.and_then(|list| self.numbering.next(list, depth));
        out.push(match (level, list) {
            _ if name == "title" => {
                self.title.get_or_insert(inline::plain(&words));
                Block::heading(1, text)
            }
            (Some(level), _) => Block::heading(
                level.min(6) + usize::from(self.title.is_some()),
                numerals::labelled(label.as_deref(), text),
            ),
            (None, Some(_)) => numerals::item(depth, label.as_deref(), text),
            (None, None) => Block::Paragraph(text),
        });
        out.append(&mut content.after);
    }

    fn runs(&mut self, node: &'a Node, look: &Look<'a>, out: &mut Paragraph) {
        let level = Style {
            position: Default::default(),
            ..look.style.clone()
        };
        for child in &node.children {
            match &*child.name {
                "t" => out.push(&symbols::in_font(look.font, &child.all_text()), &look.style),
                "sym" => out.push(&symbol(child), &look.style),
                "tab" | "ptab" => out.push(" ", &level),
                "br" | "cr" => out.push("\n", &Style::default()),
                "noBreakHyphen" => out.push("-", &look.style),
                "oMath" | "oMathPara" => out.push(&math::from_office(child), &level),
                "pPr" | "rPr" | "sdtPr" | "del" | "moveFrom" | "rt" => {}
                "r" => {
                    let mut holders = self.styles.chain(value(child, &["rPr", "rStyle"]));
                    holders.insert(0, child);
                    let look = look.with(&holders);
                    if !look.is_hidden {
                        self.runs(child, &look, out);
                    }
                }
                "hyperlink" | "fldSimple" => {
                    let mut look = look.clone();
                    look.style.link = target(child, &self.relations)
                        .or_else(|| runs::link_in(child.attribute("instr")?));
                    self.runs(child, &look, out);
                }
                "fldChar" => match child.attribute("fldCharType") {
                    Some("begin") => {
                        let shown = child.at(&["ffData"]).and_then(runs::form_value);
                        out.push(&shown.unwrap_or_default(), &level);
                        out.fields.push(String::new());
                    }
                    Some("end") => drop(out.fields.pop()),
                    _ => {}
                },
                "instrText" => out
                    .fields
                    .last_mut()
                    .into_iter()
                    .for_each(|field| field.push_str(&child.all_text())),
                "txbxContent" => self.blocks(child, &mut out.after),
                "AlternateContent" => alternative(child)
                    .into_iter()
                    .for_each(|form| self.runs(form, look, out)),
                "footnoteReference" | "endnoteReference" => self.note(child, out),
                "relIds" | "chart" => out.after.extend(self.part(child)),
                "object" => self.losses.objects += 1,
                "drawing" => {
                    let said =
                        drawing::description(child, child.find("pic").is_some(), &mut self.losses);
                    out.push(
                        &said.map(|said| format!(" {said} ")).unwrap_or_default(),
                        &Style::default(),
                    );
                    self.runs(child, look, out);
                }
                _ => self.runs(child, look, out),
            }
        }
    }

    /// A note follows its paragraph, so that the two are found together.
    fn note(&mut self, reference: &Node, out: &mut Paragraph) {
        let kind = usize::from(reference.is("endnoteReference"));
        let Some(note) = reference
            .attribute("id")
            .and_then(|id| self.notes[kind].remove(id))
        else {
            return;
        };
        self.notes_shown += 1;
        // In square brackets it would pass for one of the agent's citations.
        let mark = format!("(†{})", self.notes_shown);
        out.runs.push(&mark, &Style::default());
        // Notes that refer to notes would recurse without bound.
        let others = take(&mut self.notes);
        let of_document = replace(
            &mut self.relations,
            take(&mut self.relations_of_notes[kind]),
        );
        let mut content = Vec::new();
        self.blocks(note, &mut content);
        self.relations_of_notes[kind] = replace(&mut self.relations, of_document);
        self.notes = others;
        out.after.push(Block::Paragraph(format!(
            "{mark} {}",
            blocks::flattened(&content)
        )));
    }

    fn table(&mut self, table: &'a Node, out: &mut Vec<Block>) {
        let mut rows = inside(table, "tr");
        rows.retain(|row| row.at(&["trPr", "del"]).is_none());
        let is_header = |row: &&&Node| row.at(&["trPr", "tblHeader"]).is_some_and(is_on);
        let count = |node: &Node, path: &[&str]| {
            Some(node.at(path)?.number::<usize>("val")?.min(WIDEST_SPAN))
        };
        let mut grid = Vec::new();
        for row in &rows {
            let mut slots = Vec::new();
            slots.resize_with(count(row, &["trPr", "gridBefore"]).unwrap_or(0), || {
                Slot::Cell(Vec::new())
            });
            for cell in inside(row, "tc") {
                let mut content = Vec::new();
                self.blocks(cell, &mut content);
                let goes_on = |merge| {
                    let merge = cell.at(&["tcPr", merge]);
                    merge.is_some_and(|merge| merge.attribute("val") != Some("restart"))
                        && blocks::flattened(&content).is_empty()
                };
                let end = slots.len() + count(cell, &["tcPr", "gridSpan"]).unwrap_or(1).max(1);
                slots.push(match (goes_on("vMerge"), goes_on("hMerge")) {
                    (true, _) => Slot::Above,
                    (_, true) => Slot::Left,
                    _ => Slot::Cell(content),
                });
                slots.resize_with(end, || Slot::Left);
            }
            grid.push(slots);
        }
        // Some programs mark every row as one to repeat.
        let header = rows.iter().take_while(is_header).count();
        out.extend(tables::blocks(
            grid,
            if header < rows.len() { header } else { 0 },
        ));
    }
}

/// The outermost elements of a name, which content controls may wrap.
fn inside<'a>(node: &'a Node, name: &str) -> Vec<&'a Node> {
    node.children
        .iter()
        .flat_map(|child| {
            if child.is(name) {
                vec![child]
            } else {
                inside(child, name)
            }
        })
        .collect()
}
