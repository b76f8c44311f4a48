//! Word and PowerPoint files, and what they share with Excel's.
//!
//! These readers are our own. anydoc would bring a PDF reader and some 125 crates with it, about 2.9 MB gzipped,
//! whereas zip and quick-xml are already here for calamine.

mod chart;
pub mod drawing;
mod numbering;
mod runs;
pub mod slides;
pub mod word;

use super::{
    archive::{Package, resolved},
    symbols,
    tree::Node,
};
use crate::base::finding::Result;
use foldhash::HashMap;

pub struct Relation {
    /// The last word of its type, such as `slide`.
    pub kind: String,
    /// The name of a part, or an address outside the file.
    pub target: String,
}

/// What a part refers to, by id.
pub type Relations = HashMap<String, Relation>;

pub fn relations(package: &mut Package, part: &str) -> Result<Relations> {
    let (folder, name) = part.rsplit_once('/').unwrap_or(("", part));
    let relation = |node: &Node| {
        let kind = node.attribute("Type")?.rsplit('/').next()?.into();
        let target = match (node.attribute("Target")?, node.attribute("TargetMode")) {
            (address, Some("External")) => address.to_owned(),
            (path, _) => resolved(part, path),
        };
        Some((node.attribute("Id")?.into(), Relation { kind, target }))
    };
    let list = package.part(&format!("{folder}/_rels/{name}.rels"))?;
    Ok(list.children.iter().filter_map(relation).collect())
}

/// What an element's `r:id` leads to.
pub fn target(node: &Node, relations: &Relations) -> Option<String> {
    Some(relations.get(node.attribute("r:id")?)?.target.clone())
}

/// Of the forms in which a drawing is stored for different versions of Office, the first.
fn alternative(node: &Node) -> Option<&Node> {
    node.at(&["Choice"]).or(node.at(&["Fallback"]))
}

fn by<'a>(part: &'a Node, name: &'a str, key: &str) -> HashMap<&'a str, &'a Node> {
    part.named(name)
        .filter_map(|node| Some((node.attribute(key)?, node)))
        .collect()
}

pub fn value<'a>(node: &'a Node, path: &[&str]) -> Option<&'a str> {
    node.at(path)?.attribute("val")
}

/// A setting such as `<strike/>` is on unless it says otherwise.
pub fn is_on(setting: &Node) -> bool {
    !matches!(setting.attribute("val"), Some("0" | "false" | "off"))
}

/// What Insert > Symbol put in.
pub fn symbol(node: &Node) -> String {
    let code = node
        .attribute("char")
        .and_then(|code| u32::from_str_radix(code, 16).ok());
    let character = code
        .and_then(char::from_u32)
        .unwrap_or(char::REPLACEMENT_CHARACTER);
    symbols::in_font(node.attribute("font"), &character.to_string())
}
