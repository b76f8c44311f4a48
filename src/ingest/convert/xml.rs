//! XML of any vocabulary: feeds, DocBook, DITA or plain data. It is rewritten as a web page, and read as one.

use super::{
    Converted,
    html::{self, parse},
    inline::is_full_address,
    losses::Losses,
    tree::Node,
};
use crate::base::finding::Result;

pub fn read(path: &str, root: Node) -> Result<Converted> {
    let page = rewritten(root, &Place::default());
    Losses::default().document(path, None, &html::content_of(page, Default::default())?)
}

#[derive(Clone, Copy, Default)]
struct Place {
    /// How many of the elements around it have a title.
    depth: usize,
    is_in_text: bool,
    is_in_row: bool,
}

/// HTML's name for an element of the vocabularies that documents are written in.
fn html_name(name: &str, place: &Place) -> Option<&'static str> {
    Some(match name {
        "title" => ["h1", "h1", "h2", "h3", "h4", "h5", "h6"][place.depth.min(6)],
        "p" | "para" | "simpara" | "term" | "cmd" | "shortdesc" => "p",
        "pre" | "programlisting" | "screen" | "codeblock" | "literallayout" | "synopsis" => "pre",
        "ul" | "itemizedlist" => "ul",
        "ol" | "orderedlist" | "procedure" | "steps" => "ol",
        "li" | "listitem" | "step" => "li",
        "tgroup" | "simpletable" => "table",
        "thead" => "thead",
        "tbody" => "tbody",
        "tr" | "strow" | "sthead" => "tr",
        "td" | "stentry" => "td",
        "th" => "th",
        "entry" if place.is_in_row => "td",
        "br" => "br",
        _ if !place.is_in_text => return None,
        "sup" | "superscript" => "sup",
        "sub" | "subscript" => "sub",
        "s" | "del" | "strike" => "del",
        "a" | "ulink" | "link" | "xref" => "a",
        "code" | "literal" | "command" | "filename" | "option" | "codeph" => "code",
        "footnote" | "note" | "indexterm" => "div",
        _ => "span",
    })
}

fn has_text(node: &Node) -> bool {
    node.children
        .iter()
        .any(|child| !child.text.trim().is_empty())
}

fn rewritten(mut node: Node, place: &Place) -> Node {
    if node.name.is_empty() || node.is("math") {
        return node;
    }
    let is_leaf = node.children.iter().all(|child| child.name.is_empty());
    // A feed carries its pages as text.
    if is_leaf
        && place.depth < 8
        && !place.is_in_text
        && html_name(&node.name, place) != Some("pre")
    {
        let text = node.all_text();
        if (text.contains("</") || text.contains("<br"))
            && let Ok(page) = parse::parse(&text)
        {
            return Node::element("div", page.children);
        }
    }
    let is_row = node.is("row") && node.at(&["entry"]).is_some();
    let name = match &*node.name {
        _ if is_row => Some("tr"),
        _ if matches!(
            node.attribute("role"),
            Some("strikethrough" | "line-through")
        ) =>
        {
            Some("del")
        }
        "table" if node.at(&["tgroup"]).is_none() && node.find("tr").is_some() => Some("table"),
        name => html_name(name, place),
    };
    let inner = Place {
        depth: place.depth + usize::from(node.at(&["title"]).is_some()),
        is_in_text: has_text(&node)
            || matches!(name, Some("p" | "pre" | "span" | "a" | "code" | "td"))
            || node.is("title"),
        is_in_row: is_row,
    };
    let separator = match &*node.name {
        "keycombo" => "+",
        "menuchoice" | "menucascade" => " → ",
        _ => "",
    };
    let mut children = Vec::new();
    for child in std::mem::take(&mut node.children)
        .into_iter()
        .filter(|child| separator.is_empty() || !child.name.is_empty())
    {
        if !separator.is_empty() && !children.is_empty() {
            children.push(Node::of_text(separator));
        }
        children.push(child);
    }
    let mut children: Vec<_> = children
        .into_iter()
        .map(|child| rewritten(child, &inner))
        .collect();
    let Some(name) = name else {
        return record(&node, children, is_leaf);
    };
    let address = ["href", "url"]
        .into_iter()
        .filter_map(|name| node.attribute(name))
        .find(|url| is_full_address(url));
    if children.is_empty() {
        children.extend(address.or(node.attribute("linkend")).map(Node::of_text));
    }
    let mut element = Node::element(name, children);
    let spans = ["colspan", "rowspan"]
        .into_iter()
        .filter_map(|name| Some((name, node.attribute(name)?.to_owned())));
    let more_rows = node
        .number::<u16>("morerows")
        .map(|more| ("rowspan", (u32::from(more) + 1).to_string()));
    let attributes = spans
        .chain(more_rows)
        .chain(address.map(|url| ("href", url.to_owned())));
    element.add_attributes(attributes.map(|(name, value)| (name.into(), value.into())));
    element
}

/// An element of data. Its values stand under their names, each on a line of one paragraph.
fn record(node: &Node, mut children: Vec<Node>, is_leaf: bool) -> Node {
    // Declarations of namespaces have lost their prefix, and are known by their addresses.
    let is_shown = |(name, value): &&(Box<str>, Box<str>)| {
        let is_namespace = value.starts_with("urn:")
            || (value.contains("://") && !matches!(&**name, "href" | "url" | "src" | "link"));
        !is_namespace
            && !value.trim().is_empty()
            && !matches!(&**name, "lang" | "space" | "class" | "style")
    };
    let is_section = children
        .iter()
        .any(|child| matches!(&*child.name, "p" | "pre" | "ul" | "ol" | "table" | "h1"));
    let attributes = node
        .attributes
        .iter()
        .filter(is_shown)
        .filter(|_| !is_section && !node.is("rss"));
    let attributes: Vec<_> = attributes
        .map(|(name, value)| format!("{name}: {value}"))
        .collect();
    let has_value = children.iter().any(|child| !child.text.trim().is_empty());
    if is_leaf && !has_value && attributes.is_empty() {
        return Node::default();
    }
    let label = match (&attributes[..], has_value) {
        ([], false) => String::new(),
        ([], true) => format!("{}: ", node.name),
        (_, _) => format!(
            "{} ({}){} ",
            node.name,
            attributes.join(", "),
            if has_value { ":" } else { "" }
        ),
    };
    if !is_leaf && !has_value && !label.is_empty() {
        children.insert(0, Node::element("br", Vec::new()));
    }
    children.insert(0, Node::of_text(&label));
    children.push(Node::element("br", Vec::new()));
    Node::element(if is_leaf { "span" } else { "div" }, children)
}
