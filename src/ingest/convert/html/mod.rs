//! Web pages: the main content, with its headings and their anchors, lists, code and tables.
//!
//! The tree and the Markdown are our own. htmd and dom_smoothie stand on a tree of unbounded depth, and neither keeps
//! a heading's anchor; a readability score also drops short sections of reference pages.

mod content;
mod look;
mod owner;
pub mod parse;
#[cfg(feature = "command")]
pub mod select;
pub mod styles;
mod tabs;

use super::{
    Converted,
    blocks::{self, Block},
    inline,
    numerals::{self, Numerals},
    refusal,
    tables::{self, Spanning},
    tree::Node,
    written,
};
use crate::base::finding::{Code, Result};
use content::{has_class, is_furniture};
use look::Look;
use std::mem::take;
use styles::Classes;

pub fn read(path: &str, html: &str) -> Result<Converted> {
    read_page(path, parse::parse(html)?)
}

/// All of a page that is part of something else, such as a chapter or the body of an email.
pub fn fragment(html: &str) -> Result<Vec<Block>> {
    content_of(parse::parse(html)?, Classes::default())
}

/// `classes` are those of the style sheets that the page links to.
pub fn content_of(mut page: Node, classes: Classes) -> Result<Vec<Block>> {
    classes.apply(&mut page);
    tabs::rearrange(&mut page);
    let mut reader = Reader::default();
    let blocks = reader.body(&page);
    refusal::check_text_size(reader.repeated).map(|()| blocks)
}

/// The marked text of some HTML that follows `before` in a line.
pub fn marked_after(before: &str, html: &str) -> Option<String> {
    Some(look::marked(
        before,
        &parse::parse(html).ok()?,
        Look::default(),
    ))
}

fn read_page(path: &str, mut page: Node) -> Result<Converted> {
    Classes::default().apply(&mut page);
    tabs::rearrange(&mut page);
    let mut bodies = owner::bodies(&page);
    if bodies.is_empty() {
        bodies.push(content::main(&page).unwrap_or(&page));
    }
    let mut reader = Reader {
        is_whole_page: std::ptr::eq(bodies[0], &page),
        ..Reader::default()
    };
    let blocks: Vec<_> = bodies.iter().flat_map(|body| reader.body(body)).collect();
    refusal::check_text_size(reader.repeated)?;
    let mut text = String::new();
    blocks::write(&blocks, &mut text);
    let is_refresh = |node: &Node| {
        node.attribute("http-equiv")
            .is_some_and(|name| name.eq_ignore_ascii_case("refresh"))
            && node
                .attribute("content")
                .is_some_and(|content| content.starts_with("0;"))
    };
    if text.len() < 400 && page.descendants().any(is_refresh) {
        return Err(Code::Unreadable
            .because(phrase!("The page only leads to another page."))
            .fix(phrase!("Add that page instead.")));
    }
    if text.is_empty() && page.find("script").is_some() {
        return Err(Code::Unreadable
            .because(phrase!("The page has no text until its scripts run."))
            .fix(phrase!(
                "Open it in a browser and save it as a complete page or as a PDF."
            )));
    }
    let is_titled = matches!(
        blocks
            .iter()
            .find(|block| matches!(block, Block::Heading { .. })),
        Some(Block::Heading { level: 1, .. })
    );
    let title = page
        .find("title")
        .filter(|_| !is_titled)
        .map(Node::all_text);
    let mut document = written(path, title, text)?;
    document.details.is_contents = content::is_list_of_links(&bodies);
    let warning = owner::describe(&page, &mut document.details);
    Ok(Converted::one(document, Vec::from_iter(warning)))
}

#[derive(Default)]
struct Reader<'a> {
    is_whole_page: bool,
    blocks: Vec<Block>,
    /// The open paragraph: its Markdown so far, and the text after that, which is escaped in one piece.
    inline: String,
    words: String,
    look: Look,
    /// The numerals of each open list that has some, the number of its next item, and the step to the one after.
    lists: Vec<Option<(Numerals, usize, isize)>>,
    /// Set while the open paragraph is the first of a list item, to its label.
    item: Option<Option<String>>,
    /// How many cells are open.
    cells: usize,
    /// The id of an element that has begun and shown no text yet, which a heading may take as its anchor.
    anchor: Option<&'a str>,
    in_heading: bool,
    /// The bytes added by cells that span rows or columns.
    repeated: usize,
}

impl<'a> Reader<'a> {
    /// An owner may mark a heading or a table as a body, and it is then still that.
    fn body(&mut self, node: &'a Node) -> Vec<Block> {
        self.block(node);
        self.end_paragraph();
        take(&mut self.blocks)
    }

    fn blocks_of(&mut self, node: &'a Node) -> Vec<Block> {
        let outer = (
            take(&mut self.blocks),
            take(&mut self.lists),
            self.item.take(),
        );
        self.children(node);
        self.end_paragraph();
        let blocks = take(&mut self.blocks);
        (self.blocks, self.lists, self.item) = outer;
        blocks
    }

    fn children(&mut self, node: &'a Node) {
        // A section's id belongs to its first heading, even if a label stands before that.
        let mut section = own_anchor(node).filter(|_| node.is("section"));
        for child in &node.children {
            self.anchor = section
                .take_if(|_| parse::heading_level(&child.name).is_some())
                .or(self.anchor);
            self.node(child);
        }
    }

    fn markup(&mut self, markdown: &str) {
        self.inline
            .push_str(&blocks::escaped(&take(&mut self.words)));
        self.inline.push_str(markdown);
    }

    fn end_paragraph(&mut self) {
        self.markup("");
        let text = take(&mut self.inline);
        // A box with no words is the switch of a menu, unless a table says what it is for.
        let is_unlabelled =
            |sign: char| sign.is_whitespace() || (self.cells == 0 && "☐☑".contains(sign));
        if !text.chars().all(is_unlabelled) {
            self.blocks.push(match self.item.take() {
                Some(label) => {
                    numerals::item(self.lists.len().saturating_sub(1), label.as_deref(), text)
                }
                None => Block::Paragraph(text),
            });
        }
    }

    fn node(&mut self, node: &'a Node) {
        if is_furniture(node) || (self.is_whole_page && content::is_surrounding(node)) {
            return;
        }
        self.anchor = own_anchor(node).or(self.anchor);
        let outer = self.look;
        self.look = outer.inside(node);
        let before = if self.words.is_empty() {
            &self.inline
        } else {
            &self.words
        };
        match &*node.name {
            "" => {
                self.anchor.take_if(|_| !node.text.trim().is_empty());
                self.words
                    .push_str(&self.look.show(&node.text.replace('\n', " ")));
            }
            "br" => self.words.push('\n'),
            "img" => self.words.extend(
                node.attribute("alt")
                    .into_iter()
                    .flat_map(|alt| [" ", alt, " "]),
            ),
            _ if let Some(words) = look::as_whole(before, node, self.look) => {
                self.words.push_str(&words)
            }
            "code" | "kbd" | "samp" if node.find("pre").is_none() => self.code(node),
            "a" if !self.in_heading => self.link(node),
            name if parse::is_block(name) => {
                self.end_paragraph();
                self.block(node);
                self.end_paragraph();
            }
            _ => self.children(node),
        }
        self.look = outer;
    }

    fn block(&mut self, node: &'a Node) {
        match &*node.name {
            name if let Some(level) = parse::heading_level(name) => self.heading(node, level),
            // Sphinx writes the signatures of an API as terms. The first of an entry has an id, or follows one.
            "dt" if has_class(node, &["sig"]) && self.anchor.is_some() => self.heading(node, 6),
            // So is any term that can be linked to, as in a glossary or a list of settings. A footnote's number is none.
            "dt" if node.attribute("id").is_some() && is_term(&node.all_text()) => {
                self.heading(node, 6)
            }
            "pre" => {
                let classes = node
                    .descendants()
                    .filter_map(|node| node.attribute("class"))
                    .flat_map(str::split_whitespace);
                let language = classes
                    .take(20)
                    .find_map(|class| class.strip_prefix("language-"))
                    .unwrap_or_default();
                self.blocks.push(Block::Code {
                    language: language.into(),
                    text: verbatim(node),
                });
            }
            "ul" | "ol" => {
                let (first, step) = if node.attribute("reversed").is_some() {
                    (node.named("li").count(), -1)
                } else {
                    (1, 1)
                };
                let start = node.number::<u16>("start").map_or(first, usize::from);
                self.lists
                    .push(node.is("ol").then(|| (numerals_of(node), start, step)));
                self.children(node);
                self.end_paragraph();
                self.lists.pop();
            }
            "li" => {
                self.item = Some(None);
                if let Some(Some((numerals, next, step))) = self.lists.last_mut() {
                    let number = node.number::<u16>("value").map_or(*next, usize::from);
                    self.item = Some(Some(numerals.write(number) + "."));
                    *next = number.saturating_add_signed(*step);
                }
                self.children(node);
                self.end_paragraph();
                self.item = None;
            }
            // What an email quotes is not its sender's word.
            "blockquote"
                if node.attribute("type") == Some("cite") || has_class(node, &["gmail_quote"]) =>
            {
                for mut block in self.blocks_of(node) {
                    if let Block::Paragraph(text) = &mut block {
                        text.insert_str(0, "> ");
                    }
                    self.blocks.push(block);
                }
            }
            "table" if node.attribute("role") != Some("presentation") => self.table(node),
            _ => self.children(node),
        }
    }

    fn heading(&mut self, node: &'a Node, level: usize) {
        let permalink = |link: &'a Node| {
            link.attribute("href")?
                .strip_prefix('#')
                .filter(|_| is_furniture(link))
        };
        let anchor = own_anchor(node)
            .or_else(|| node.descendants().find_map(permalink))
            .or_else(|| {
                node.descendants()
                    .filter(|node| node.is("a") || node.is("span"))
                    .find_map(own_anchor)
            })
            .or(self.anchor.take());
        let outer = std::mem::replace(&mut self.in_heading, true);
        let text = blocks::flattened(&self.blocks_of(node));
        self.in_heading = outer;
        self.blocks.push(Block::Heading {
            level,
            text,
            anchor: anchor.map(str::to_owned),
        });
    }

    fn code(&mut self, node: &Node) {
        let code = verbatim(node).replace('\n', " ");
        if code.contains('`')
            || code.trim().is_empty()
            || (self.words.is_empty() && self.inline.ends_with('`'))
        {
            self.words.push_str(&code);
        } else {
            self.markup(&format!("`{code}`"));
        }
    }

    fn link(&mut self, node: &'a Node) {
        let is_simple =
            |node: &Node| !parse::is_block(&node.name) && !node.text.contains(['[', ']']);
        match node
            .attribute("href")
            .filter(|href| inline::is_full_address(href))
        {
            Some(href)
                if node.descendants().all(is_simple) && !node.all_text().trim().is_empty() =>
            {
                // After an exclamation mark it would be a picture.
                self.markup(if self.words.ends_with('!') { " [" } else { "[" });
                self.children(node);
                self.markup(&format!("]({})", blocks::address(href)));
            }
            _ => self.children(node),
        }
    }

    fn table(&mut self, table: &'a Node) {
        let mut rows = Vec::new();
        self.rows(table, &mut rows);
        let is_header = |row: &&Vec<&Node>| {
            row.iter()
                .all(|cell| cell.is("th") || cell.all_text().trim().is_empty())
        };
        let in_head = table.at(&["thead"]).map(|head| head.named("tr").count());
        let header = in_head.unwrap_or_else(|| rows.iter().take_while(is_header).count());
        let header = if header < rows.len() { header } else { 0 };
        self.cells += 1;
        let grid = rows
            .into_iter()
            .map(|row| row.into_iter().map(|cell| self.cell(cell)).collect())
            .collect();
        self.cells -= 1;
        self.blocks.extend(tables::blocks(
            tables::placed(grid, &mut self.repeated),
            header,
        ));
    }

    fn cell(&mut self, cell: &'a Node) -> Spanning {
        let outer = self.look;
        self.look = outer.inside(cell);
        let content = self.blocks_of(cell);
        self.look = outer;
        let span = |name| cell.number(name).unwrap_or(1);
        Spanning {
            content,
            rows: span("rowspan"),
            columns: span("colspan"),
        }
    }

    /// Collects the cells of each row. A caption, or anything else that strayed into the table, goes before it.
    fn rows(&mut self, node: &'a Node, rows: &mut Vec<Vec<&'a Node>>) {
        for child in node.children.iter().filter(|child| !is_furniture(child)) {
            match (&*child.name, rows.last_mut()) {
                ("td" | "th", Some(row)) => row.push(child),
                ("td" | "th", None) => rows.push(vec![child]),
                ("tr" | "thead" | "tbody" | "tfoot" | "form", _) => {
                    rows.extend(child.is("tr").then(Vec::new));
                    self.rows(child, rows);
                }
                _ => {
                    self.node(child);
                    self.end_paragraph();
                }
            }
        }
    }
}

fn numerals_of(list: &Node) -> Numerals {
    let style = styles::property(list, "list-style-type").or(styles::property(list, "list-style"));
    Numerals::starting_with(match style.unwrap_or_default() {
        "lower-alpha" | "lower-latin" => "a",
        "upper-alpha" | "upper-latin" => "A",
        "lower-roman" => "i",
        "upper-roman" => "I",
        "cjk-ideographic" | "simp-chinese-informal" | "trad-chinese-informal" => "一",
        _ => list.attribute("type").unwrap_or_default(),
    })
}

fn is_term(text: &str) -> bool {
    text.len() < 200 && text.contains(char::is_alphabetic) && !text.trim_start().starts_with('[')
}

fn own_anchor(node: &Node) -> Option<&str> {
    node.attribute("id")
        .or(node.attribute("name").filter(|_| node.is("a")))
}

/// The text of code, in which some highlighters end a line with an element and not with a character.
fn verbatim(node: &Node) -> String {
    let mut text = node.text.clone();
    for child in node.children.iter().filter(|child| !is_furniture(child)) {
        text.push_str(&verbatim(child));
        if child.is("br") || (child.is("div") && !text.ends_with('\n')) {
            text.push('\n');
        }
    }
    text
}
