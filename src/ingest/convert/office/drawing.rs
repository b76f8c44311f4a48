//! DrawingML: the text of slides, shapes and charts, and the pictures of all Office files.

use super::{Relations, alternative};
use crate::ingest::convert::{
    blocks::{Block, escaped},
    inline::{Position, Runs, Style},
    losses::Losses,
    math,
    numerals::{self, Numerals},
    symbols::{self, SymbolFont},
    tree::Node,
};

const UNITS_PER_CENTIMETRE: f64 = 360_000.0;

pub fn paragraphs(body: &Node, has_bullets: bool, relations: &Relations) -> Vec<Block> {
    let mut counts = [0; 9];
    let block = |paragraph: &Node| {
        let text = escaped(&words(paragraph, relations));
        let has = |name| paragraph.at(&["pPr", name]).is_some();
        let depth = paragraph
            .at(&["pPr"])
            .and_then(|style| style.number("lvl"))
            .unwrap_or(0)
            .min(8);
        let numbering = paragraph.at(&["pPr", "buAutoNum"]);
        if !text.trim().is_empty() {
            counts[depth] = numbering.map_or(0, |_| counts[depth] + 1);
            counts[depth + 1..].fill(0);
        }
        match numbering {
            Some(numbering) => numerals::item(depth, Some(&label(numbering, counts[depth])), text),
            None if has("buChar") || (has_bullets && !has("buNone")) => {
                numerals::item(depth, None, text)
            }
            None => Block::Paragraph(text),
        }
    };
    body.named("p").map(block).collect()
}

/// A scheme is named by its numerals and then its punctuation, as in `alphaLcParenBoth`.
fn label(numbering: &Node, count: usize) -> String {
    const SCHEMES: [(&str, Numerals); 6] = [
        ("alphaLc", Numerals::Letters),
        ("alphaUc", Numerals::CapitalLetters),
        ("romanLc", Numerals::Roman),
        ("romanUc", Numerals::CapitalRoman),
        ("circleNum", Numerals::Circled),
        ("ea1", Numerals::Chinese),
    ];
    let scheme = numbering.attribute("type").unwrap_or_default();
    let known = SCHEMES.iter().find(|(name, _)| scheme.starts_with(name));
    let start = numbering.number::<u16>("startAt").map_or(1, usize::from);
    let number = known
        .map_or(Numerals::Decimal, |&(_, numerals)| numerals)
        .write((start + count).saturating_sub(1));
    match scheme {
        _ if scheme.ends_with("ParenBoth") => format!("({number})"),
        _ if scheme.ends_with("ParenR") => format!("{number})"),
        _ if scheme.ends_with("Plain") => number,
        _ => format!("{number}."),
    }
}

/// Marked text.
pub fn words(paragraph: &Node, relations: &Relations) -> String {
    let mut runs = Runs::default();
    gather(paragraph, relations, &mut runs);
    runs.marked()
}

fn gather(node: &Node, relations: &Relations, runs: &mut Runs) {
    for child in &node.children {
        match &*child.name {
            "r" | "fld" => run(child, relations, runs),
            "br" => runs.push("\n", &Style::default()),
            "oMath" | "oMathPara" => runs.push(&math::from_office(child), &Style::default()),
            "AlternateContent" => alternative(child)
                .into_iter()
                .for_each(|form| gather(form, relations, runs)),
            _ => gather(child, relations, runs),
        }
    }
}

fn run(run: &Node, relations: &Relations, runs: &mut Runs) {
    let none = Node::default();
    let properties = run.at(&["rPr"]).unwrap_or(&none);
    let font = |name| properties.at(&[name])?.attribute("typeface");
    let text = run.at(&["t"]).map(Node::all_text).unwrap_or_default();
    // The font for symbols is used only for private characters.
    let text = match (
        font("latin").and_then(SymbolFont::named),
        font("sym").and_then(SymbolFont::named),
    ) {
        (None, Some(font)) => font.read_private(&text),
        _ => symbols::in_font(font("latin"), &text),
    };
    let shift = properties
        .attribute("baseline")
        .unwrap_or_default()
        .trim_end_matches('%');
    let style = Style {
        position: match shift.parse::<i32>() {
            Ok(1..) => Position::Raised,
            Ok(..=-1) => Position::Lowered,
            _ => Position::Level,
        },
        is_struck: matches!(
            properties.attribute("strike"),
            Some("sngStrike" | "dblStrike")
        ),
        link: properties
            .at(&["hlinkClick"])
            .and_then(|link| super::target(link, relations)),
    };
    runs.push(&text, &style);
}

/// What the author says of a picture or a shape. `frame` holds its properties and its size.
pub fn description(frame: &Node, is_picture: bool, losses: &mut Losses) -> Option<String> {
    let properties = frame.find("docPr").or(frame.find("cNvPr"))?;
    let said = ["title", "descr"]
        .into_iter()
        .filter_map(|name| properties.attribute(name));
    // Some programs put the picture's file name there.
    let is_file_name = |text: &&str| {
        let extension = crate::ingest::sniff::extension(text);
        matches!(
            &*extension,
            "png" | "jpg" | "jpeg" | "gif" | "bmp" | "emf" | "wmf" | "svg" | "tif" | "tiff"
        )
    };
    let said = said.filter(|text| !text.trim().is_empty() && !is_file_name(text));
    let said = said.collect::<Vec<_>>().join("\n");
    let mut sizes = frame
        .descendants()
        .filter_map(|node| node.number::<f64>("cx").zip(node.number::<f64>("cy")));
    let is_large = sizes.next().is_some_and(|(width, height)| {
        Losses::is_large(width / UNITS_PER_CENTIMETRE, height / UNITS_PER_CENTIMETRE)
    });
    if said.is_empty() && is_picture && is_large && properties.find("decorative").is_none() {
        losses.pictures += 1;
    }
    Some(said).filter(|said| !said.is_empty())
}
