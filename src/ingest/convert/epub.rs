//! EPUB books: the chapters in the order in which they are read.

use super::{
    Converted,
    archive::{Package, resolved},
    encoding, html,
    losses::Losses,
    refusal,
    tree::Node,
};
use crate::base::finding::{Code, Result};
use foldhash::HashMap;
use percent_encoding::percent_decode_str;

const MOST_SHEETS: usize = 16;

pub fn read(path: &str, package: &mut Package) -> Result<Converted> {
    let damaged = || refusal::damaged("EPUB");
    let container = package.part("META-INF/container.xml")?;
    let name = container
        .find("rootfile")
        .and_then(|root| root.attribute("full-path"))
        .ok_or_else(damaged)?;
    let book = package.part(name)?;
    let encryption = package.part("META-INF/encryption.xml")?;
    let path_of =
        |from: &str, url: &str| resolved(from, &percent_decode_str(url).decode_utf8_lossy());
    let locked: Vec<_> = encryption
        .descendants()
        .filter_map(|node| Some(path_of("", node.attribute("URI")?)))
        .collect();
    let items = book
        .named("manifest")
        .flat_map(|manifest| manifest.named("item"));
    let mut items: HashMap<_, _> = items
        .filter_map(|item| Some((item.attribute("id")?, item)))
        .collect();
    let mut classes = html::styles::Classes::default();
    let sheets = book
        .descendants()
        .filter(|item| item.attribute("media-type") == Some("text/css"));
    for url in sheets
        .filter_map(|item| item.attribute("href"))
        .take(MOST_SHEETS)
    {
        classes.add(&String::from_utf8_lossy(
            &package.bytes(&path_of(name, url))?,
        ));
    }
    let mut losses = Losses::default();
    let mut read = foldhash::HashSet::default();
    let mut blocks = Vec::new();
    for entry in book.named("spine").flat_map(|spine| spine.named("itemref")) {
        let Some(item) = entry.attribute("idref").and_then(|id| items.remove(id)) else {
            continue;
        };
        let chapter = path_of(name, item.attribute("href").ok_or_else(damaged)?);
        let is_contents = item
            .attribute("properties")
            .is_some_and(|list| list.split(' ').any(|word| word == "nav"));
        if locked.contains(&chapter) {
            return Err(Code::Unreadable
                .because(phrase!("The book is protected against copying (DRM)."))
                .fix(phrase!(
                    "Ask its publisher for a copy without that protection."
                )));
        }
        if is_contents || !read.insert(chapter.clone()) {
            continue;
        }
        let bytes = package.bytes(&chapter)?;
        if bytes.is_empty() {
            return Err(refusal::damaged(chapter));
        }
        match encoding::decode(&bytes, "") {
            Some((page, _)) => blocks.extend(html::content_of(
                html::parse::parse(&page)?,
                classes.clone(),
            )?),
            None => losses.pictures += 1,
        }
    }
    losses.document(path, book.find("title").map(Node::all_text), &blocks)
}
