//! Builds a tree from html5gum's tokens, closing the elements that HTML lets authors leave open.

use crate::{
    base::finding::Result,
    ingest::convert::{
        symbols::SymbolFont,
        tree::{Builder, Node},
    },
};
use html5gum::{DefaultEmitter, Token, Tokenizer};

pub fn is_block(name: &str) -> bool {
    matches!(
        name,
        "address"
            | "article"
            | "aside"
            | "blockquote"
            | "body"
            | "caption"
            | "center"
            | "dd"
            | "details"
            | "div"
            | "dl"
            | "dt"
            | "fieldset"
            | "figcaption"
            | "figure"
            | "footer"
            | "form"
            | "h1"
            | "h2"
            | "h3"
            | "h4"
            | "h5"
            | "h6"
            | "header"
            | "hr"
            | "legend"
            | "li"
            | "main"
            | "nav"
            | "ol"
            | "p"
            | "pre"
            | "section"
            | "summary"
            | "table"
            | "td"
            | "th"
            | "tr"
            | "ul"
    )
}

pub fn heading_level(name: &str) -> Option<usize> {
    name.strip_prefix('h')?
        .parse()
        .ok()
        .filter(|level| (1..=6).contains(level))
}

fn is_void(name: &str) -> bool {
    matches!(
        name,
        "area"
            | "base"
            | "br"
            | "col"
            | "embed"
            | "hr"
            | "img"
            | "input"
            | "link"
            | "meta"
            | "source"
            | "track"
            | "wbr"
    )
}

/// Tags that change nothing in the result, and that old pages open by the thousand and never close.
fn is_ignored(name: &str) -> bool {
    matches!(
        name,
        "html" | "head" | "body" | "b" | "u" | "em" | "strong" | "small" | "big"
    )
}

pub fn parse(html: &str) -> Result<Node> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut builder = Builder::new();
    let mut in_code = false;
    let mut roots = 0;
    for Ok(token) in Tokenizer::new_with_emitter(&*without_empty_scripts(html), emitter) {
        match token {
            Token::StartTag(tag) => {
                let name = String::from_utf8_lossy(&tag.name);
                // MathJax keeps an equation's TeX in a script.
                let is_equation = tag
                    .attributes
                    .get(b"type".as_slice())
                    .is_some_and(|kind| kind.starts_with(b"math/tex"));
                in_code = matches!(&*name, "script" | "noscript" | "iframe") && !is_equation;
                let text = |bytes: &[u8]| Box::<str>::from(String::from_utf8_lossy(bytes));
                let attributes = tag
                    .attributes
                    .iter()
                    .map(|(key, value)| (text(key), text(value)));
                // The root stands for both. Later copies of them say nothing of the page.
                if matches!(&*name, "html" | "body") && roots < 2 {
                    roots += 1;
                    builder.open[0].add_attributes(attributes);
                    continue;
                }
                let is_symbol_font = tag
                    .attributes
                    .get(b"face".as_slice())
                    .is_some_and(|face| SymbolFont::named(&text(face)).is_some());
                if is_ignored(&name) || (name == "font" && !is_symbol_font) {
                    continue;
                }
                close_implied(&mut builder, &name);
                builder.open(&name, attributes.collect())?;
                if builder.flattened > 0 && (is_block(&name) || name == "br") {
                    builder.text(" ");
                }
                if is_void(&name) || tag.self_closing {
                    builder.close();
                }
            }
            Token::EndTag(tag) => {
                let name = String::from_utf8_lossy(&tag.name);
                in_code = false;
                match &*name {
                    name if is_ignored(name) || is_void(name) => {}
                    "font" if builder.flattened > 0 => {}
                    name if builder.flattened > 0 => {
                        builder.text(if is_block(name) { " " } else { "" });
                        builder.close();
                    }
                    name if heading_level(name).is_some() => {
                        close(&mut builder, &HEADINGS, &["table"])
                    }
                    "table" => close(&mut builder, &["table"], &[]),
                    name => close(&mut builder, &[name], &["table"]),
                }
            }
            Token::String(text) if !in_code => builder.text(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    Ok(builder.finish())
}

/// In XHTML `<script/>` is complete, where in HTML it would swallow the page.
fn without_empty_scripts(html: &str) -> std::borrow::Cow<'_, str> {
    if !html.trim_start().starts_with("<?xml") {
        return html.into();
    }
    let is_empty = |tag: &str| {
        tag.ends_with("/>")
            && ["<script", "<title", "<style"]
                .iter()
                .any(|name| tag.trim_start().starts_with(name))
    };
    html.split_inclusive('>')
        .filter(|tag| !is_empty(tag))
        .collect::<String>()
        .into()
}

const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];

fn close_implied(builder: &mut Builder, name: &str) {
    if builder.flattened > 0 {
        return;
    }
    match name {
        "li" => close(builder, &["li"], &["ul", "ol", "table"]),
        "dt" | "dd" => close(builder, &["dt", "dd"], &["dl", "table"]),
        "td" | "th" => close(builder, &["td", "th", "caption"], &["table"]),
        "tr" | "tbody" | "thead" | "tfoot" => {
            close(builder, &["td", "th", "caption"], &["table"]);
            close(builder, &["tr"], &["table"]);
        }
        "a" | "option" => close(builder, &[name], &["table"]),
        _ => {}
    }
    if is_block(name) {
        close(builder, &["p"], &["table", "button"]);
    }
    if name == "p" || heading_level(name).is_some() {
        close(builder, &HEADINGS, &["table", "div", "a", "span", "button"]);
    }
}

/// Closes the innermost of `names`, unless one of `limits` is open inside it.
fn close(builder: &mut Builder, names: &[&str], limits: &[&str]) {
    let nearest = builder
        .open
        .iter()
        .rposition(|node| names.contains(&&*node.name) || limits.contains(&&*node.name));
    if let Some(depth) = nearest.filter(|&depth| names.contains(&&*builder.open[depth].name)) {
        builder.close_to(depth);
    }
}
