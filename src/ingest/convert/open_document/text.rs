//! Paragraphs, lists, tables and frames, which all kinds of OpenDocument file write alike.

use super::styles::{Counter, LEVELS, Look, Styles};
use crate::ingest::convert::{
    blocks::{Block, escaped, flattened},
    inline::{Runs, Style},
    losses::Losses,
    math, numerals, symbols,
    tables::{self, Spanning, WIDEST_SPAN},
    tree::Node,
};
use foldhash::HashMap;

#[derive(Default)]
pub struct Reader<'a> {
    pub styles: Styles<'a>,
    /// The formulas and charts that have not been shown yet.
    objects: HashMap<&'a str, &'a Node>,
    /// The controls of forms, by id.
    controls: HashMap<&'a str, &'a Node>,
    headings: Counter,
    /// Where the last list of each style stopped.
    counters: HashMap<&'a str, Counter>,
    /// The depth and label of a list item whose first paragraph is yet to come.
    item: Option<(usize, Option<String>)>,
    notes: usize,
    pub title: Option<String>,
    pub losses: Losses,
    /// The bytes added by cells that span rows or columns.
    pub repeated: usize,
}

impl<'a> Reader<'a> {
    pub fn new(styles: Styles<'a>, objects: HashMap<&'a str, &'a Node>) -> Self {
        Self {
            styles,
            objects,
            ..Self::default()
        }
    }

    pub fn blocks_of(&mut self, node: &'a Node) -> Vec<Block> {
        let mut blocks = Vec::new();
        node.children
            .iter()
            .for_each(|child| self.block(child, &mut blocks));
        blocks
    }

    pub fn block(&mut self, node: &'a Node, out: &mut Vec<Block>) {
        match &*node.name {
            _ if matches!(
                node.attribute("class"),
                Some("page-number" | "date-time" | "footer" | "header")
            ) => {}
            "p" | "h" => self.paragraph(node, out),
            "list" => self.list(node, None, 0, out),
            "table" => self.table(node, out),
            "frame" => self.frame(node, out),
            "forms" => self.controls.extend(
                node.descendants()
                    .filter_map(|control| Some((control.attribute("id")?, control))),
            ),
            "tracked-changes" | "table-of-content" | "alphabetical-index" | "annotation" => {}
            _ => out.extend(self.blocks_of(node)),
        }
    }

    fn paragraph(&mut self, node: &'a Node, out: &mut Vec<Block>) {
        let item = self.item.take();
        let mut after = Vec::new();
        let words = self.words(node, None, &mut after);
        let text = escaped(&words);
        let is_title = self
            .styles
            .chain(node.attribute("style-name"))
            .take(2)
            .any(|style| style.attribute("name") == Some("Title"));
        out.push(match item {
            _ if node.is("h") => {
                let level = node.number("outline-level").unwrap_or(1).clamp(1, LEVELS);
                let label = match item {
                    Some((_, label)) => label,
                    None if node.attribute("is-list-header") == Some("true") => None,
                    None => self.headings.next(
                        self.styles.outline,
                        level - 1,
                        node.number("start-value"),
                    ),
                };
                Block::heading(
                    level + usize::from(self.title.is_some()),
                    numerals::labelled(label.as_deref(), text),
                )
            }
            Some((depth, label)) => numerals::item(depth, label.as_deref(), text),
            None if is_title && self.title.is_none() => {
                self.title = Some(words);
                Block::heading(1, text)
            }
            None => Block::Paragraph(text),
        });
        out.append(&mut after);
    }

    /// A paragraph's marked text. Its notes and frames go to `after`.
    pub fn words(
        &mut self,
        paragraph: &'a Node,
        outer: Option<&Look<'a>>,
        after: &mut Vec<Block>,
    ) -> String {
        let look = self.styles.look(
            paragraph.attribute("style-name"),
            outer.unwrap_or(&Look::default()),
        );
        let mut runs = Runs::default();
        self.runs(paragraph, &look, &mut runs, after);
        runs.marked()
    }

    fn runs(&mut self, node: &'a Node, look: &Look<'a>, runs: &mut Runs, after: &mut Vec<Block>) {
        let plain = Style::default();
        for child in node.children.iter().filter(|_| !look.is_hidden) {
            match &*child.name {
                "" => runs.push(
                    &symbols::in_font(look.font, &child.text.replace('\n', " ")),
                    &look.style,
                ),
                "s" | "tab" => runs.push(" ", &look.style),
                "line-break" => runs.push("\n", &plain),
                "annotation" | "ruby-text" | "number" | "binary-data" => {}
                "note" => {
                    self.notes += 1;
                    let mark = format!("(†{})", self.notes);
                    runs.push(&mark, &plain);
                    after.push(Block::Paragraph(format!(
                        "{mark} {}",
                        flattened(&self.blocks_of(child))
                    )));
                }
                "control" => runs.push(&self.control(child).unwrap_or_default(), &plain),
                "frame" if let Some(formula) = self.formula(child) => runs.push(&formula, &plain),
                "frame" | "custom-shape" | "g" => self.block(child, after),
                _ => {
                    let mut look = self.styles.look(child.attribute("style-name"), look);
                    look.style.link = child
                        .attribute("href")
                        .map(str::to_owned)
                        .or(look.style.link);
                    self.runs(child, &look, runs, after);
                }
            }
        }
    }

    fn control(&mut self, shape: &Node) -> Option<String> {
        let control = self.controls.remove(shape.attribute("control")?)?;
        if !control.is("checkbox") && !control.is("radio") {
            return control
                .attribute("current-value")
                .map(|value| format!(" {value} "));
        }
        let is_ticked = control.attribute("current-state") == Some("checked")
            || control.attribute("current-selected") == Some("true");
        Some(format!(
            " {} {} ",
            symbols::tick_box(is_ticked),
            control.attribute("label").unwrap_or_default()
        ))
    }

    /// The document that a frame embeds, if `is_wanted`. In a flat file it stands in the frame.
    fn object(&mut self, frame: &'a Node, is_wanted: fn(&Node) -> bool) -> Option<&'a Node> {
        let object = frame.at(&["object"])?;
        match object.attribute("href") {
            Some(name) if is_wanted(self.objects.get(name)?) => self.objects.remove(name),
            Some(_) => None,
            None => object.children.iter().find(|inner| is_wanted(inner)),
        }
    }

    fn formula(&mut self, frame: &'a Node) -> Option<String> {
        self.object(frame, |object| object.is("math"))
            .map(math::from_mathml)
    }

    fn frame(&mut self, frame: &'a Node, out: &mut Vec<Block>) {
        let said = frame
            .named("title")
            .chain(frame.named("desc"))
            .map(Node::all_text);
        let said: Vec<_> = said.map(|text| Block::Paragraph(escaped(&text))).collect();
        let size = |name| frame.attribute(name).and_then(centimetres).unwrap_or(0.0);
        let first = frame.children.iter().find(|child| !child.name.is_empty());
        let is_picture = first.is_some_and(|first| first.is("image"));
        if let Some(formula) = self.formula(frame) {
            out.push(Block::Paragraph(escaped(&formula)));
        } else if let Some(embedded) = self.object(frame, |object| object.at(&["body"]).is_some()) {
            // A chart holds its titles, and a table of its values. That says nothing of which are x, or are dates.
            let is_unclear =
                |node: &Node| node.is("domain") || node.attribute("axis-type") == Some("date");
            if embedded.descendants().any(is_unclear) {
                self.losses.objects += 1;
                return out.extend(said);
            }
            embedded
                .named("body")
                .for_each(|body| self.block(body, out));
        } else if frame
            .at(&["object"])
            .or(frame.at(&["object-ole"]))
            .is_some()
        {
            self.losses.objects += 1;
        } else if is_picture && said.is_empty() && Losses::is_large(size("width"), size("height")) {
            self.losses.pictures += 1;
        } else {
            out.extend(self.blocks_of(frame));
        }
        out.extend(said);
    }

    fn list(&mut self, list: &'a Node, outer: Option<&'a str>, depth: usize, out: &mut Vec<Block>) {
        let name = outer.or(list.attribute("style-name")).unwrap_or_default();
        let goes_on = list.attribute("continue-numbering") == Some("true")
            || list.attribute("continue-list").is_some();
        if outer.is_none() && !goes_on {
            self.counters.remove(name);
        }
        for item in &list.children {
            // An item that only holds a deeper list shows no label, and is not counted.
            let first = item.children.iter().find(|child| !child.name.is_empty());
            if item.is("list-item") && !first.is_some_and(|first| first.is("list")) {
                let counter = self.counters.entry(name).or_default();
                self.item = Some((
                    depth,
                    counter.next(
                        self.styles.list(Some(name)),
                        depth,
                        item.number("start-value"),
                    ),
                ));
            }
            for child in &item.children {
                match child.is("list") {
                    true => self.list(child, Some(name), (depth + 1).min(LEVELS - 1), out),
                    false => self.block(child, out),
                }
            }
            self.item = None;
        }
    }

    fn table(&mut self, table: &'a Node, out: &mut Vec<Block>) {
        let mut grid = Vec::new();
        for row in rows(table) {
            let mut cells = Vec::new();
            for cell in row.named("table-cell") {
                let span = |name| cell.number(name).unwrap_or(1);
                let content = self.blocks_of(cell);
                let copies = span("number-columns-repeated").clamp(1, WIDEST_SPAN) - 1;
                let copy = if copies > 0 {
                    flattened(&content)
                } else {
                    String::new()
                };
                cells.push(Spanning {
                    content,
                    rows: span("number-rows-spanned"),
                    columns: span("number-columns-spanned"),
                });
                self.repeated += copies * (copy.len() + size_of::<Block>());
                if self.repeated <= crate::base::limits::FILE_BYTES {
                    cells.extend((0..copies).map(|_| Spanning {
                        content: vec![Block::Paragraph(copy.clone())],
                        rows: 1,
                        columns: 1,
                    }));
                }
            }
            grid.push(cells);
        }
        let header = table
            .at(&["table-header-rows"])
            .map_or(0, |header| rows(header).len());
        out.extend(tables::blocks(
            tables::placed(grid, &mut self.repeated),
            header,
        ));
    }
}

/// A table's rows, which may stand in groups.
pub fn rows(table: &Node) -> Vec<&Node> {
    let own = |child| match child {
        _ if Node::is(child, "table-row") => vec![child],
        _ if matches!(
            &*child.name,
            "table-header-rows" | "table-rows" | "table-row-group"
        ) =>
        {
            rows(child)
        }
        _ => Vec::new(),
    };
    table.children.iter().flat_map(own).collect()
}

fn centimetres(length: &str) -> Option<f64> {
    let units = [("cm", 1.0), ("mm", 0.1), ("in", 2.54), ("pt", 2.54 / 72.0)];
    units
        .iter()
        .find_map(|(unit, factor)| Some(length.strip_suffix(unit)?.parse::<f64>().ok()? * factor))
}
