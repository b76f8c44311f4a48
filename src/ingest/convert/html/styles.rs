//! The rules of a style sheet that change what text means. Books and Google Docs raise and strike text by class.

use crate::ingest::convert::{symbols::SymbolFont, tree::Node};
use foldhash::HashMap;
use simplecss::{Declaration, StyleSheet};

/// Declarations as in a `style` attribute, by class.
#[derive(Clone, Default)]
pub struct Classes(HashMap<String, String>);

impl Classes {
    /// Only a rule for one class counts, such as `.c3` or `span.c3`.
    pub fn add(&mut self, css: &str) {
        for rule in StyleSheet::parse(css).rules {
            let selector = rule.selector.to_string();
            let class = selector
                .split_once("[class~='")
                .and_then(|(_, rest)| rest.strip_suffix("']"));
            let Some(class) = class.filter(|_| !selector.contains([' ', ':'])) else {
                continue;
            };
            for Declaration { name, value, .. } in rule
                .declarations
                .iter()
                .filter(|declaration| matters(declaration))
            {
                let known = self.0.entry(class.to_owned()).or_default();
                if known.len() < 200 && value.len() < 100 {
                    known.extend([*name, ":", *value, ";"]);
                }
            }
        }
    }

    /// With the page's own sheets, copies each class's declarations into the elements that have it.
    pub fn apply(mut self, page: &mut Node) {
        for sheet in page.descendants().filter(|node| node.is("style")) {
            self.add(&sheet.all_text());
        }
        if !self.0.is_empty() {
            self.copy_into(page);
        }
    }

    fn copy_into(&self, node: &mut Node) {
        let classes = node
            .attribute("class")
            .unwrap_or_default()
            .split_whitespace()
            .take(8);
        let declared: String = classes
            .filter_map(|class| self.0.get(class))
            .map(String::as_str)
            .collect();
        if !declared.is_empty() {
            node.add_attributes([(FROM_CLASSES.into(), declared.into())]);
        }
        node.children
            .iter_mut()
            .for_each(|child| self.copy_into(child));
    }
}

const FROM_CLASSES: &str = "#style";

fn matters(Declaration { name, value, .. }: &Declaration) -> bool {
    match *name {
        "vertical-align" | "top" | "position" | "font-size" | "list-style-type" => true,
        "text-decoration" | "text-decoration-line" => value.contains("line-through"),
        "display" => *value == "none",
        "font-family" => SymbolFont::named(value).is_some(),
        _ => false,
    }
}

/// The value of a property, from an element's `style` or else from its classes.
pub fn property<'a>(node: &'a Node, name: &str) -> Option<&'a str> {
    let styles = [FROM_CLASSES, "style"]
        .into_iter()
        .filter_map(|attribute| node.attribute(attribute));
    let mut declarations = styles
        .flat_map(|style| style.split(';'))
        .filter_map(|declaration| declaration.split_once(':'));
    Some(
        declarations
            .rfind(|(own, _)| own.trim().eq_ignore_ascii_case(name))?
            .1
            .trim(),
    )
}
