//! Word documents, as they read with every tracked change accepted.

use super::{alternative, labels, relations};
use crate::{
    base::finding::Result,
    ingest::convert::{
        Converted,
        archive::Package,
        blocks::{self, Block, REPEATED_CELL},
        tree::Node,
        written,
    },
};
use foldhash::HashMap;

pub fn read(path: &str, package: &mut Package) -> Result<Converted> {
    let mut name = "word/document.xml";
    let mut document = package.part(name)?;
    if document.name.is_empty() {
        name = "word/document2.xml";
        document = package.part(name)?;
    }
    let styles = package.part("word/styles.xml")?;
    let numbering = package.part("word/numbering.xml")?;
    let footnotes = package.part("word/footnotes.xml")?;
    let endnotes = package.part("word/endnotes.xml")?;
    let mut reader = Reader {
        styles: by(&styles, "style", "styleId"),
        lists: by(&numbering, "num", "numId"),
        list_formats: by(&numbering, "abstractNum", "abstractNumId"),
        notes: [
            by(&footnotes, "footnote", "id"),
            by(&endnotes, "endnote", "id"),
        ],
        ..Reader::default()
    };
    let mut read = foldhash::HashSet::default();
    for (id, relation) in relations(package, name)? {
        if matches!(&*relation.kind, "diagramData" | "chart")
            && read.insert(relation.target.clone())
        {
            reader
                .drawings
                .insert(id, labels(&package.part(&relation.target)?));
        }
    }
    let mut blocks = Vec::new();
    reader.blocks(&document, &mut blocks);
    let mut text = String::new();
    blocks::write(&blocks, &mut text);
    Ok(Converted::one(
        written(path, reader.title, text)?,
        Vec::new(),
    ))
}

fn by<'a>(part: &'a Node, name: &'a str, key: &str) -> HashMap<&'a str, &'a Node> {
    part.named(name)
        .filter_map(|node| Some((node.attribute(key)?, node)))
        .collect()
}

fn value<'a>(node: &'a Node, path: &[&str]) -> Option<&'a str> {
    node.at(path)?.attribute("val")
}

#[derive(Default)]
struct Reader<'a> {
    styles: HashMap<&'a str, &'a Node>,
    lists: HashMap<&'a str, &'a Node>,
    list_formats: HashMap<&'a str, &'a Node>,
    /// The footnotes and endnotes that have not been shown yet.
    notes: [HashMap<&'a str, &'a Node>; 2],
    notes_shown: usize,
    drawings: HashMap<String, Vec<String>>,
    /// How many items each list has had so far at each level.
    counts: HashMap<&'a str, [usize; 9]>,
    title: Option<String>,
}

impl<'a> Reader<'a> {
    fn blocks(&mut self, node: &'a Node, out: &mut Vec<Block>) {
        for child in &node.children {
            match &*child.name {
                "p" => self.paragraph(child, out),
                "tbl" => self.table(child, out),
                "del" | "moveFrom" => {}
                "AlternateContent" => alternative(child)
                    .into_iter()
                    .for_each(|form| self.blocks(form, out)),
                _ => self.blocks(child, out),
            }
        }
    }

    fn paragraph(&mut self, paragraph: &'a Node, out: &mut Vec<Block>) {
        // A style's id is in the author's language, but the name of a built-in style is always English.
        let id = value(paragraph, &["pPr", "pStyle"]).unwrap_or_default();
        let base = |style: &&'a Node| self.styles.get(value(style, &["basedOn"])?).copied();
        let styles: Vec<_> = std::iter::successors(self.styles.get(id).copied(), base)
            .take(16)
            .collect();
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
        let mut words = String::new();
        let mut after = Vec::new();
        self.runs(paragraph, &mut words, &mut after);
        let text = blocks::escaped(&words);
        let outline = setting(&["pPr", "outlineLvl"]).and_then(|level| level.parse::<u8>().ok());
        let level = match outline {
            Some(level) => (level < 9).then(|| usize::from(level) + 1),
            None => name
                .strip_prefix("heading")
                .and_then(|level| level.trim().parse().ok()),
        };
        let list = setting(&["pPr", "numPr", "numId"]).filter(|&list| list != "0");
        out.push(match (level, list) {
            _ if name == "title" => {
                self.title.get_or_insert(words);
                Block::Heading {
                    level: 1,
                    text,
                    anchor: None,
                }
            }
            (Some(level), _) => Block::Heading {
                level: level.min(6) + usize::from(self.title.is_some()),
                text,
                anchor: None,
            },
            (None, Some(list)) => {
                let depth = setting(&["pPr", "numPr", "ilvl"])
                    .and_then(|depth| depth.parse().ok())
                    .unwrap_or(0)
                    .min(8);
                Block::Item {
                    depth,
                    number: self.number(list, depth),
                    text,
                }
            }
            (None, None) => Block::Paragraph(text),
        });
        out.append(&mut after);
    }

    /// The number of a list's next item, or `None` for a bullet.
    fn number(&mut self, list: &'a str, depth: usize) -> Option<usize> {
        let counts = self.counts.entry(list).or_default();
        counts[depth] += 1;
        counts[depth + 1..].fill(0);
        let format = self
            .list_formats
            .get(value(self.lists.get(list)?, &["abstractNumId"])?)?;
        let level = format.named("lvl").nth(depth)?;
        let start = value(level, &["start"])
            .and_then(|start| start.parse::<u16>().ok())
            .unwrap_or(1);
        (!matches!(value(level, &["numFmt"])?, "bullet" | "none"))
            .then(|| usize::from(start) + counts[depth] - 1)
    }

    /// Adds a paragraph's words to `words`, and its text boxes and notes to `after`.
    fn runs(&mut self, node: &'a Node, words: &mut String, after: &mut Vec<Block>) {
        for child in &node.children {
            match &*child.name {
                "t" => words.push_str(&child.all_text()),
                "tab" | "ptab" => words.push(' '),
                "br" | "cr" => words.push('\n'),
                "noBreakHyphen" => words.push('-'),
                "pPr" | "del" | "moveFrom" | "rt" => {}
                "r" if child.at(&["rPr", "vanish"]).is_some_and(|hidden| {
                    !matches!(hidden.attribute("val"), Some("0" | "false"))
                }) => {}
                "txbxContent" => self.blocks(child, after),
                "AlternateContent" => alternative(child)
                    .into_iter()
                    .for_each(|form| self.runs(form, words, after)),
                "footnoteReference" | "endnoteReference" => self.note(child, words, after),
                "relIds" | "chart" => {
                    let id = child
                        .attribute("dm")
                        .or(child.attribute("r:id"))
                        .unwrap_or_default();
                    after.extend(
                        self.drawings
                            .remove(id)
                            .into_iter()
                            .flatten()
                            .map(Block::Paragraph),
                    );
                }
                _ => self.runs(child, words, after),
            }
        }
    }

    /// A note follows its paragraph, so that the two are found together.
    fn note(&mut self, reference: &Node, words: &mut String, after: &mut Vec<Block>) {
        let notes = &mut self.notes[usize::from(reference.is("endnoteReference"))];
        let Some(note) = reference.attribute("id").and_then(|id| notes.remove(id)) else {
            return;
        };
        self.notes_shown += 1;
        // In square brackets it would pass for one of the agent's citations.
        let mark = format!("(†{})", self.notes_shown);
        words.push_str(&mark);
        // Notes that refer to notes would recurse without bound.
        let others = std::mem::take(&mut self.notes);
        let mut content = Vec::new();
        self.blocks(note, &mut content);
        self.notes = others;
        after.push(Block::Paragraph(format!(
            "{mark} {}",
            blocks::flattened(&content)
        )));
    }

    fn table(&mut self, table: &'a Node, out: &mut Vec<Block>) {
        let mut rows: Vec<Vec<Vec<Block>>> = Vec::new();
        for row in inside(table, "tr")
            .into_iter()
            .filter(|row| row.at(&["trPr", "del"]).is_none())
        {
            let count = |node, path: &[&str]| {
                value(node, path)
                    .and_then(|count| count.parse::<usize>().ok())
                    .map(|count| count.min(32))
            };
            let mut cells = Vec::new();
            cells.resize_with(count(row, &["trPr", "gridBefore"]).unwrap_or(0), Vec::new);
            for cell in inside(row, "tc") {
                let mut content = Vec::new();
                self.blocks(cell, &mut content);
                if cell
                    .at(&["tcPr", "vMerge"])
                    .is_some_and(|merge| merge.attribute("val") != Some("restart"))
                {
                    let above = rows
                        .last()
                        .and_then(|row| row.get(cells.len()))
                        .map(|above| blocks::flattened(above));
                    content.extend(
                        above
                            .filter(|text| text.len() <= REPEATED_CELL)
                            .map(Block::Paragraph),
                    );
                }
                let end = cells.len() + count(cell, &["tcPr", "gridSpan"]).unwrap_or(1).max(1);
                cells.push(content);
                cells.resize_with(end, Vec::new);
            }
            rows.push(cells);
        }
        out.extend(blocks::table(rows));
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
