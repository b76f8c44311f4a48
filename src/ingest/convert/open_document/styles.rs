//! The styles of an OpenDocument file: how text looks, and how lists and headings are numbered.

use crate::ingest::convert::{
    inline::{Position, Style},
    numerals::Numerals,
    tree::Node,
};
use foldhash::HashMap;

pub const LEVELS: usize = 10;

#[derive(Default)]
pub struct Styles<'a> {
    named: HashMap<&'a str, &'a Node>,
    lists: HashMap<&'a str, &'a Node>,
    /// The family of each font that the file has named.
    fonts: HashMap<&'a str, &'a str>,
    /// The numbering of headings.
    pub outline: Option<&'a Node>,
}

#[derive(Clone, Default)]
pub struct Look<'a> {
    pub style: Style,
    pub font: Option<&'a str>,
    pub is_hidden: bool,
    pub is_bold: bool,
}

impl<'a> Styles<'a> {
    pub fn new(parts: &[&'a Node]) -> Self {
        let mut styles = Self::default();
        let groups = parts
            .iter()
            .flat_map(|part| part.named("styles").chain(part.named("automatic-styles")));
        for style in groups.flat_map(|group| &group.children) {
            let name = style.attribute("name").unwrap_or_default();
            match &*style.name {
                "style" => drop(styles.named.insert(name, style)),
                "list-style" => drop(styles.lists.insert(name, style)),
                "outline-style" => styles.outline = Some(style),
                _ => {}
            }
        }
        let faces = parts
            .iter()
            .flat_map(|part| part.named("font-face-decls"))
            .flat_map(|list| &list.children);
        styles.fonts.extend(
            faces.filter_map(|face| face.attribute("name").zip(face.attribute("font-family"))),
        );
        styles
    }

    /// A style, and those that it inherits from.
    pub fn chain(&self, name: Option<&str>) -> impl Iterator<Item = &'a Node> + Clone {
        let parent = |style: &&'a Node| {
            self.named
                .get(style.attribute("parent-style-name")?)
                .copied()
        };
        std::iter::successors(name.and_then(|name| self.named.get(name)).copied(), parent).take(16)
    }

    pub fn list(&self, name: Option<&str>) -> Option<&'a Node> {
        self.lists.get(name?).copied()
    }

    pub fn look(&self, name: Option<&str>, outer: &Look<'a>) -> Look<'a> {
        let setting = |key| {
            self.chain(name)
                .find_map(|style| style.at(&["text-properties"])?.attribute(key))
        };
        let mut look = outer.clone();
        if let Some(position) = setting("text-position") {
            look.style.position = match position {
                _ if position.starts_with('0') => Position::Level,
                _ if position.starts_with("sub") || position.starts_with('-') => Position::Lowered,
                _ => Position::Raised,
            };
        }
        look.style.is_struck = setting("text-line-through-style")
            .or(setting("text-line-through-type"))
            .map_or(outer.style.is_struck, |line| line != "none");
        look.is_hidden = setting("display").map_or(outer.is_hidden, |display| display == "none");
        look.is_bold = setting("font-weight").map_or(outer.is_bold, |weight| weight == "bold");
        let named = setting("font-name").map(|name| self.fonts.get(name).copied().unwrap_or(name));
        look.font = named.or(setting("font-family")).or(outer.font);
        look
    }
}

/// The last number at each level of a list.
#[derive(Clone, Copy, Default)]
pub struct Counter([Option<usize>; LEVELS]);

impl Counter {
    /// Counts an item, and gives its label, or `None` for a bullet.
    pub fn next(
        &mut self,
        style: Option<&Node>,
        depth: usize,
        start: Option<u16>,
    ) -> Option<String> {
        let level = |depth: usize| {
            style?
                .children
                .iter()
                .take(4 * LEVELS)
                .find(|level| level.number("level") == Some(depth + 1))
        };
        let first = |depth| {
            level(depth)
                .and_then(|level| level.number::<u16>("start-value"))
                .map_or(1, usize::from)
        };
        self.0[depth] = Some(
            start
                .map(usize::from)
                .or(self.0[depth].map(|last| last + 1))
                .unwrap_or(first(depth)),
        );
        self.0[depth + 1..].fill(None);
        let format = |depth| {
            level(depth)?
                .attribute("num-format")
                .filter(|format| !format.is_empty())
        };
        format(depth)?;
        let own = level(depth)?;
        let shown = own
            .number("display-levels")
            .unwrap_or(1_usize)
            .clamp(1, depth + 1);
        let number = |depth: usize| {
            Some(
                Numerals::starting_with(format(depth)?)
                    .write(self.0[depth].unwrap_or(first(depth))),
            )
        };
        let numbers: Vec<_> = (depth + 1 - shown..=depth).filter_map(number).collect();
        let around = |name| {
            own.attribute(name)
                .filter(|text| text.len() < 100)
                .unwrap_or_default()
        };
        Some(format!(
            "{}{}{}",
            around("num-prefix"),
            numbers.join("."),
            around("num-suffix")
        ))
    }
}
