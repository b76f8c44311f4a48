//! How a run of a Word document looks, and the fields among runs: links, tick boxes and lists to choose from.

use super::{is_on, value};
use crate::ingest::convert::{
    inline::{Position, Style},
    symbols::tick_box,
    tree::Node,
};
use foldhash::HashMap;

#[derive(Default)]
pub struct Styles<'a>(pub HashMap<&'a str, &'a Node>);

impl<'a> Styles<'a> {
    /// A style, and those that it is based on.
    pub fn chain(&self, id: Option<&str>) -> Vec<&'a Node> {
        let base = |style: &&'a Node| self.0.get(value(style, &["basedOn"])?).copied();
        let own = id.and_then(|id| self.0.get(id)).copied();
        std::iter::successors(own, base).take(16).collect()
    }
}

#[derive(Clone, Default)]
pub struct Look<'a> {
    pub style: Style,
    pub font: Option<&'a str>,
    pub is_hidden: bool,
}

impl<'a> Look<'a> {
    /// With the settings of a run or a paragraph and of its styles, the first of which counts most.
    pub fn with(&self, holders: &[&'a Node]) -> Self {
        let setting = |name| holders.iter().find_map(|holder| holder.at(&["rPr", name]));
        let mut look = self.clone();
        // A position is in half points. Smaller shifts only line up a picture or another font.
        let shift = setting("position").and_then(|shift| shift.number::<i32>("val"));
        look.style.position = match (
            setting("vertAlign").and_then(|own| own.attribute("val")),
            shift,
        ) {
            (Some("superscript"), _) | (None, Some(6..)) => Position::Raised,
            (Some("subscript"), _) | (None, Some(..=-6)) => Position::Lowered,
            (Some(_), _) => Position::Level,
            (None, _) => self.style.position,
        };
        let strikes = [setting("strike"), setting("dstrike")];
        if strikes.iter().any(Option::is_some) {
            look.style.is_struck = strikes.into_iter().flatten().any(is_on);
        }
        look.is_hidden = setting("vanish").map_or(self.is_hidden, is_on);
        look.font = setting("rFonts")
            .and_then(|fonts| fonts.attribute("ascii").or(fonts.attribute("hAnsi")))
            .or(self.font);
        look
    }
}

/// The address in a field's instruction, such as `HYPERLINK "https://example.org"`.
pub fn link_in(instruction: &str) -> Option<String> {
    let rest = instruction.trim_start().strip_prefix("HYPERLINK")?;
    let address = rest.split('"').nth(1).or(rest.split_whitespace().next())?;
    Some(address.to_owned())
}

/// What a field of a form shows, if that is not among the runs.
pub fn form_value(field: &Node) -> Option<String> {
    if let Some(tick) = field.at(&["checkBox"]) {
        let state = tick.at(&["checked"]).or(tick.at(&["default"]));
        return Some(tick_box(state.is_some_and(is_on)).to_owned());
    }
    let list = field.at(&["ddList"])?;
    let chosen = list
        .at(&["result"])
        .or(list.at(&["default"]))
        .and_then(|chosen| chosen.number("val"));
    Some(
        list.named("listEntry")
            .nth(chosen.unwrap_or(0))?
            .attribute("val")?
            .to_owned(),
    )
}
