//! OpenDocument texts, presentations and spreadsheets, as LibreOffice saves them: zipped, or flat in one XML file.
//!
//! calamine reads only a sheet's values, whereas the file also holds each cell as it is shown.

mod sheets;
mod styles;
mod text;

use super::{
    Choices, Converted,
    archive::{Package, resolved},
    blocks::Block,
    inline,
    paged::{self, Slide},
    records, refusal,
    tree::Node,
};
use crate::base::finding::Result;
use foldhash::HashMap;
use styles::Styles;
use text::Reader;

pub fn read(path: &str, package: &mut Package, choices: &Choices) -> Result<Converted> {
    if package
        .part("META-INF/manifest.xml")?
        .find("encryption-data")
        .is_some()
    {
        return Err(refusal::encrypted());
    }
    let content = package.part("content.xml")?;
    // Formulas and charts are documents of their own.
    let mut objects = HashMap::default();
    let mut read = foldhash::HashSet::default();
    for object in content.descendants().filter(|node| node.is("object")) {
        let Some(folder) = object.attribute("href") else {
            continue;
        };
        let name = resolved("", &format!("{folder}/content.xml"));
        if read.insert(name.clone()) {
            objects.insert(folder, package.part(&name)?);
        }
    }
    let shared = package.part("styles.xml")?;
    let objects = objects
        .iter()
        .map(|(&name, object)| (name, object))
        .collect();
    from_body(
        path,
        &content,
        Reader::new(Styles::new(&[&shared, &content]), objects),
        choices,
    )
}

pub fn is_flat(root: &Node) -> bool {
    root.attribute("mimetype")
        .is_some_and(|kind| kind.contains("opendocument"))
}

pub fn read_flat(path: &str, root: &Node, choices: &Choices) -> Result<Converted> {
    from_body(
        path,
        root,
        Reader::new(Styles::new(&[root]), HashMap::default()),
        choices,
    )
}

fn from_body<'a>(
    path: &str,
    root: &'a Node,
    mut reader: Reader<'a>,
    choices: &Choices,
) -> Result<Converted> {
    let body = root
        .at(&["body"])
        .ok_or_else(|| refusal::damaged("content.xml"))?;
    if let Some(workbook) = body.at(&["spreadsheet"]) {
        return records::lay_out(path, sheets::read(workbook, &mut reader)?, choices);
    }
    if let Some(pages) = body.at(&["presentation"]).or(body.at(&["drawing"])) {
        let slides = pages
            .named("page")
            .zip(1..)
            .map(|(page, number)| slide(page, number, &mut reader))
            .collect();
        refusal::check_text_size(reader.repeated)?;
        return paged::presentation(path, slides, &reader.losses);
    }
    let blocks = reader.blocks_of(body);
    refusal::check_text_size(reader.repeated)?;
    reader
        .losses
        .document(path, reader.title.as_deref().map(inline::plain), &blocks)
}

fn slide<'a>(page: &'a Node, number: u32, reader: &mut Reader<'a>) -> Slide {
    let mut slide = Slide {
        number,
        ..Slide::default()
    };
    let mut after: Vec<Block> = Vec::new();
    for shape in &page.children {
        match shape.attribute("class") {
            Some("title") if slide.title.is_none() => {
                let lines = shape.descendants().filter(|node| node.is("p"));
                let lines: Vec<_> = lines
                    .map(|line| reader.words(line, None, &mut after))
                    .collect();
                slide.title = Some(lines.join(" ")).filter(|title| !title.trim().is_empty());
            }
            _ => reader.block(shape, &mut slide.blocks),
        }
    }
    slide.blocks.append(&mut after);
    slide
}
