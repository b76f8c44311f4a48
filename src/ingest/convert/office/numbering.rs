//! The labels that Word works out for numbered headings and clauses: 2.3, (b), Article IV, 第三条.

use super::{by, value};
use crate::ingest::convert::{numerals::Numerals, tree::Node};
use foldhash::{HashMap, HashSet};

const LEVELS: usize = 9;

#[derive(Default)]
pub struct Numbering<'a> {
    lists: HashMap<&'a str, &'a Node>,
    definitions: HashMap<&'a str, &'a Node>,
    /// The definitions that stand for a list style, by its name.
    of_styles: HashMap<&'a str, &'a Node>,
    /// The last number at each level. Lists with one definition count on from each other.
    counts: HashMap<&'a str, [Option<usize>; LEVELS]>,
    /// The levels of lists whose own start has been used.
    started: HashSet<(&'a str, usize)>,
}

impl<'a> Numbering<'a> {
    pub fn new(part: &'a Node) -> Self {
        let styled = |node| Some((value(node, &["styleLink"])?, node));
        Self {
            lists: by(part, "num", "numId"),
            definitions: by(part, "abstractNum", "abstractNumId"),
            of_styles: part.named("abstractNum").filter_map(styled).collect(),
            ..Self::default()
        }
    }

    fn definition(&self, list: &str) -> Option<&'a Node> {
        let own = *self
            .definitions
            .get(value(self.lists.get(list)?, &["abstractNumId"])?)?;
        let linked = value(own, &["numStyleLink"]).and_then(|style| self.of_styles.get(style));
        Some(linked.copied().unwrap_or(own))
    }

    fn changes(&self, list: &str, depth: usize) -> Option<&'a Node> {
        at_depth(self.lists.get(list)?, "lvlOverride", depth)
    }

    fn level(&self, list: &str, depth: usize) -> Option<&'a Node> {
        let own = self
            .changes(list, depth)
            .and_then(|changes| changes.at(&["lvl"]));
        own.or_else(|| at_depth(self.definition(list)?, "lvl", depth))
    }

    /// The level that a paragraph style is tied to.
    pub fn depth_of(&self, list: &str, style: &str) -> Option<usize> {
        let is_tied = |&depth: &usize| {
            self.level(list, depth)
                .and_then(|level| value(level, &["pStyle"]))
                == Some(style)
        };
        (0..LEVELS).find(is_tied)
    }

    /// Counts a paragraph, and gives its label, or `None` for a bullet.
    pub fn next(&mut self, list: &'a str, depth: usize) -> Option<String> {
        let levels: [_; LEVELS] = std::array::from_fn(|depth| self.level(list, depth));
        let number = |node: Option<&Node>, name| {
            Some(usize::from(value(node?, &[name])?.parse::<u16>().ok()?))
        };
        let start = |depth: usize| number(levels[depth], "start").unwrap_or(1);
        let restart = number(self.changes(list, depth), "startOverride")
            .filter(|_| self.started.insert((list, depth)));
        let counts = self
            .counts
            .entry(self.definition(list)?.attribute("abstractNumId")?)
            .or_default();
        counts[depth] = Some(
            restart
                .or(counts[depth].map(|last| last + 1))
                .unwrap_or(start(depth)),
        );
        for (other, count) in counts.iter_mut().enumerate() {
            // Articles may count on through chapters: a level says after which others it starts again.
            if other > depth && depth < number(levels[other], "lvlRestart").unwrap_or(other) {
                *count = None;
            } else if other < depth {
                count.get_or_insert(start(other));
            }
        }
        let level = levels[depth]?;
        if value(level, &["numFmt"]) == Some("bullet") {
            return None;
        }
        let pattern = value(level, &["lvlText"]).filter(|pattern| pattern.len() < 200);
        let mut label = pattern.map_or_else(|| format!("%{}.", depth + 1), str::to_owned);
        for (other, count) in counts.iter().enumerate() {
            let format = levels[other].and_then(|level| level.find("numFmt")?.attribute("val"));
            let written = match format {
                Some("none") => String::new(),
                _ => numerals(format.filter(|_| level.at(&["isLgl"]).is_none()))
                    .write(count.unwrap_or(0)),
            };
            label = label.replace(&format!("%{}", other + 1), &written);
        }
        Some(label)
    }
}

fn at_depth<'a>(parent: &'a Node, name: &'a str, depth: usize) -> Option<&'a Node> {
    let mut levels = parent.named(name).take(LEVELS).enumerate();
    let found = levels.find(|(position, level)| level.number("ilvl").unwrap_or(*position) == depth);
    found.map(|(_, level)| level)
}

fn numerals(format: Option<&str>) -> Numerals {
    match format.unwrap_or_default() {
        "decimalZero" => Numerals::TwoDigits,
        "ordinal" => Numerals::Ordinal,
        "lowerLetter" => Numerals::Letters,
        "upperLetter" => Numerals::CapitalLetters,
        "lowerRoman" => Numerals::Roman,
        "upperRoman" => Numerals::CapitalRoman,
        "ideographTraditional" => Numerals::Stems,
        "chineseLegalSimplified" | "ideographLegalTraditional" => Numerals::ChineseFormal,
        name if name.starts_with("decimalEnclosedCircle") => Numerals::Circled,
        name if name.contains("Counting") || name == "ideographDigital" => Numerals::Chinese,
        _ => Numerals::Decimal,
    }
}
