//! Charts and SmartArt, which are kept in parts of their own.

use super::drawing;
use crate::ingest::convert::{
    blocks::{Block, escaped},
    losses::Losses,
    number_format::Format,
    tree::Node,
};
use foldhash::HashSet;
use std::collections::BTreeMap;

const MOST_SERIES: usize = 64;

/// Its titles and labels, and then a table with a column for each series.
pub fn read(part: &Node, losses: &mut Losses) -> Vec<Block> {
    let mut seen = HashSet::default();
    let paragraphs = part
        .descendants()
        .filter(|node| node.is("p"))
        .map(|paragraph| drawing::words(paragraph, &Default::default()));
    let titles = part
        .descendants()
        .filter(|node| node.is("title"))
        .flat_map(|title| points(title.at(&["tx"])).into_values());
    let texts = paragraphs
        .chain(titles)
        .filter(|text| seen.insert(text.clone()));
    let mut blocks: Vec<_> = texts.map(|text| Block::Paragraph(escaped(&text))).collect();
    let series: Vec<_> = part.descendants().filter(|node| node.is("ser")).collect();
    if series.len() > MOST_SERIES || (series.is_empty() && part.is("chartSpace")) {
        losses.objects += 1;
        return blocks;
    }
    let series: Vec<_> = series.into_iter().map(Series::read).collect();
    blocks.extend(
        series
            .chunk_by(|a, b| a.categories == b.categories)
            .map(table),
    );
    blocks
}

struct Series {
    name: String,
    categories: BTreeMap<usize, String>,
    values: BTreeMap<usize, String>,
}

impl Series {
    fn read(series: &Node) -> Self {
        let literal = series.at(&["tx", "v"]).map(Node::all_text);
        Self {
            name: literal.unwrap_or_else(|| {
                Vec::from_iter(points(series.at(&["tx"])).into_values()).join(" ")
            }),
            categories: points(series.at(&["cat"]).or(series.at(&["xVal"]))),
            values: points(series.at(&["val"]).or(series.at(&["yVal"]))),
        }
    }
}

/// The values that were last shown, by position. Categories in several levels are joined, the outer first.
fn points(data: Option<&Node>) -> BTreeMap<usize, String> {
    let mut points = BTreeMap::<usize, String>::new();
    let Some(data) = data else { return points };
    let format = data
        .find("formatCode")
        .map(|code| Format::new(&code.all_text()));
    for point in data.descendants().filter(|node| node.is("pt")) {
        let Some(index) = point.attribute("idx").and_then(|index| index.parse().ok()) else {
            continue;
        };
        let mut text = point.all_text().trim().to_owned();
        if let (Some(format), Ok(number)) = (&format, text.parse()) {
            text = format.show(number);
        }
        let inner = points.entry(index).or_default();
        if inner.len() < 200 {
            *inner = format!("{text} {inner}").trim().to_owned();
        }
    }
    points
}

fn table(series: &[Series]) -> Block {
    let names = series.iter().map(|series| escaped(&series.name));
    let mut rows = vec![Vec::from_iter([String::new()].into_iter().chain(names))];
    let mut positions: Vec<_> = series
        .iter()
        .flat_map(|series| series.values.keys().copied())
        .collect();
    positions.sort_unstable();
    positions.dedup();
    for position in positions {
        let columns = [&series[0].categories]
            .into_iter()
            .chain(series.iter().map(|series| &series.values));
        rows.push(
            columns
                .map(|column| {
                    column
                        .get(&position)
                        .map(|text| escaped(text))
                        .unwrap_or_default()
                })
                .collect(),
        );
    }
    Block::Table(rows)
}
