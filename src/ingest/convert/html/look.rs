//! What an element's tag or inline style does to its text, and what a form's controls show.

use super::{content::is_furniture, styles::property};
use crate::ingest::convert::{
    inline::{self, Position},
    math,
    symbols::{SymbolFont, tick_box},
    tree::Node,
};

#[derive(Clone, Copy, Default)]
pub struct Look {
    is_struck: bool,
    font: Option<SymbolFont>,
}

impl Look {
    pub fn inside(self, node: &Node) -> Self {
        let lines = property(node, "text-decoration").or(property(node, "text-decoration-line"));
        Self {
            is_struck: self.is_struck
                || matches!(&*node.name, "s" | "del" | "strike")
                || lines.is_some_and(|lines| lines.contains("line-through")),
            font: property(node, "font-family")
                .or(node.attribute("face"))
                .map_or(self.font, SymbolFont::named),
        }
    }

    /// Marked text.
    pub fn show(self, text: &str) -> String {
        // Word fills the gap after a bullet with no-break spaces.
        let text = self.font.map_or_else(
            || text.to_owned(),
            |font| font.read(&text.replace('\u{a0}', " ")),
        );
        if self.is_struck {
            inline::struck(&text)
        } else {
            text
        }
    }
}

/// The marked text of an element that is read in one piece: an exponent, an equation or a control.
pub fn as_whole(before: &str, node: &Node, look: Look) -> Option<String> {
    let position = match (&*node.name, shift(node)) {
        ("sup", _) => Position::Raised,
        ("sub", _) => Position::Lowered,
        ("span", Some(position)) => position,
        ("math" | "mml:math" | "m:math", _) => return Some(look.show(&math::from_mathml(node))),
        ("svg", _) => {
            return Some(
                label_of(node)
                    .map(|label| format!(" {label} "))
                    .unwrap_or_default(),
            );
        }
        ("input" | "select" | "textarea", _) => {
            return Some(
                shown_by(node)
                    .map(|value| format!(" {value} "))
                    .unwrap_or_default(),
            );
        }
        _ => return None,
    };
    // Some pages set a whole paragraph small in this way.
    let has_blocks = node
        .descendants()
        .any(|inner| super::parse::is_block(&inner.name));
    (!has_blocks).then(|| inline::shifted(before, &marked("", node, look), position))
}

/// Where a style puts text. Small text may also be moved by a length.
fn shift(node: &Node) -> Option<Position> {
    let number = |name, unit| {
        property(node, name)?
            .strip_suffix(unit)?
            .parse::<f32>()
            .ok()
    };
    let in_sizes = |name| number(name, "em").or(number(name, "%").map(|percent| percent / 100.0));
    let is_small = in_sizes("font-size")
        .or(number("font-size", "pt").map(|points| points / 11.0))
        .is_some_and(|size| size < 0.85);
    let top = in_sizes("top").filter(|_| property(node, "position") == Some("relative"));
    match (
        property(node, "vertical-align"),
        top.map(|top| -top).or(in_sizes("vertical-align")),
    ) {
        (Some("super"), _) => Some(Position::Raised),
        (Some("sub"), _) => Some(Position::Lowered),
        _ if !is_small => None,
        (Some("top" | "text-top"), _) | (_, Some(0.2..)) => Some(Position::Raised),
        (_, Some(..=-0.15)) => Some(Position::Lowered),
        _ => None,
    }
}

/// The marked text inside an element, which follows `before`.
pub fn marked(before: &str, node: &Node, look: Look) -> String {
    let mut text = before.to_owned() + &look.show(&node.text.replace('\n', " "));
    for child in node.children.iter().filter(|child| !is_furniture(child)) {
        let look = look.inside(child);
        let more = as_whole(&text, child, look).unwrap_or_else(|| marked("", child, look));
        text.push_str(&more);
    }
    text.split_off(before.len())
}

/// What an icon stands for, such as a tick in a table.
pub fn label_of(icon: &Node) -> Option<&str> {
    icon.attribute("aria-label")
        .filter(|_| icon.attribute("role") == Some("img"))
}

fn shown_by(control: &Node) -> Option<String> {
    let kind = control
        .attribute("type")
        .unwrap_or("text")
        .to_ascii_lowercase();
    match (&*control.name, &*kind) {
        ("select", _) => {
            let mut options = control.descendants().filter(|option| option.is("option"));
            options
                .find(|option| option.attribute("selected").is_some())
                .map(Node::all_text)
        }
        ("textarea", _) => Some(control.all_text()),
        (_, "checkbox" | "radio") => {
            Some(tick_box(control.attribute("checked").is_some()).to_owned())
        }
        (
            _,
            "hidden" | "password" | "submit" | "button" | "reset" | "image" | "search" | "file"
            | "range",
        ) => None,
        _ => control.attribute("value").map(str::to_owned),
    }
}
