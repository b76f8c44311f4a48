//! Word and PowerPoint files.
//!
//! These readers are our own. anydoc would bring a PDF reader and some 125 crates with it, about 2.9 MB gzipped,
//! whereas zip and quick-xml are already here for calamine.

pub mod slides;
pub mod word;

use super::{archive::Package, tree::Node};
use crate::base::finding::Result;
use foldhash::HashMap;

struct Relation {
    /// The last word of its type, such as `slide`.
    kind: String,
    /// The name of a part, or an address outside the file.
    target: String,
}

/// What a part refers to, by id.
fn relations(package: &mut Package, part: &str) -> Result<HashMap<String, Relation>> {
    let (folder, name) = part.rsplit_once('/').unwrap_or(("", part));
    let relation = |node: &Node| {
        let kind = node.attribute("Type")?.rsplit('/').next()?.into();
        let mut target = node.attribute("Target")?.to_owned();
        if node.attribute("TargetMode") != Some("External") {
            let mut path: Vec<_> = folder
                .split('/')
                .filter(|_| !target.starts_with('/'))
                .collect();
            for step in target.split('/') {
                match step {
                    ".." => _ = path.pop(),
                    "" | "." => {}
                    _ => path.push(step),
                }
            }
            target = path.join("/");
        }
        Some((node.attribute("Id")?.into(), Relation { kind, target }))
    };
    Ok(package
        .part(&format!("{folder}/_rels/{name}.rels"))?
        .children
        .iter()
        .filter_map(relation)
        .collect())
}

/// Of the forms in which a drawing is stored for different versions of Office, the first.
fn alternative(node: &Node) -> Option<&Node> {
    node.at(&["Choice"]).or(node.at(&["Fallback"]))
}

/// The labels in a SmartArt diagram or a chart, which are kept in parts of their own.
fn labels(part: &Node) -> Vec<String> {
    let texts = part.descendants().filter_map(|node| match &*node.name {
        "p" => Some(
            node.descendants()
                .filter(|node| node.is("t"))
                .map(Node::all_text)
                .collect(),
        ),
        "strCache" => Some(
            node.named("pt")
                .map(Node::all_text)
                .collect::<Vec<_>>()
                .join(", "),
        ),
        _ => None,
    });
    let mut seen = foldhash::HashSet::default();
    texts
        .filter(|text: &String| seen.insert(text.clone()))
        .map(|text| super::blocks::escaped(&text))
        .collect()
}
