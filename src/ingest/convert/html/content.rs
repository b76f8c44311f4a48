//! Tells a page's content from what surrounds it.

use super::owner::is_ignored;
use crate::ingest::convert::tree::Node;

/// Classes of what documentation generators put inside the content.
const FURNITURE: &[&str] = &[
    // Permalink marks and copy buttons.
    "headerlink",
    "hash-link",
    "header-anchor",
    "doc-anchor",
    "anchorjs-link",
    "copybtn",
    "copy-button",
    "md-clipboard",
    // Line numbers.
    "linenos",
    "lineno",
    "lnt",
    "ln",
    "line-numbers-rows",
    // Text meant only for screen readers.
    "sr-only",
    "visually-hidden",
    "screen-reader-text",
    "skip-link",
    // mdBook and rustdoc.
    "boring",
    "nav-chapters",
    "hideme",
    "out-of-band",
    "rustdoc-breadcrumbs",
    "sub-heading",
    "tooltip",
    // Sphinx and MkDocs.
    "sphinxsidebar",
    "viewcode-link",
    "rst-footer-buttons",
    "prev-next-area",
    "md-content__button",
    "md-source-file",
    "md-feedback",
    "md-sidebar",
    // Docusaurus and Hugo.
    "theme-doc-footer",
    "theme-doc-toc-mobile",
    "theme-doc-toc-desktop",
    "theme-doc-version-badge",
    "theme-edit-this-page",
    "td-page-meta",
    "td-toc",
    "book-toc",
    "book-footer",
    "paginav",
    // DocBook.
    "navheader",
    "navfooter",
    // Everyone.
    "breadcrumb",
    "breadcrumbs",
    "pagination",
    "toc",
    "table-of-contents",
    "cookie-banner",
    "mw-editsection",
];

/// Names that mean navigation where no main content is marked. Inside an article they may be its asides.
const SURROUNDINGS: &[&str] = &[
    "nav",
    "navbar",
    "navigation",
    "menu",
    "sidebar",
    "footer",
    "site-header",
    "site-footer",
    "related",
];

pub fn has_class(node: &Node, names: &[&str]) -> bool {
    node.attribute("class").is_some_and(|classes| {
        classes
            .split_whitespace()
            .any(|class| names.contains(&class))
    })
}

fn length(node: &Node) -> usize {
    let children = node.children.iter().filter(|child| !child.is("style"));
    node.text.trim().len() + children.map(length).sum::<usize>()
}

/// The element that the page marks as its content, if it marks one.
pub fn main(page: &Node) -> Option<&Node> {
    let largest = |test: &dyn Fn(&Node) -> bool| {
        let candidates = page
            .descendants()
            .filter(|node| test(node) && !is_furniture(node));
        candidates
            .take(50)
            .map(|node| (length(node), node))
            .filter(|&(length, _)| length > 0)
            .max_by_key(|&(length, _)| length)
    };
    if let Some((_, main)) =
        largest(&|node| node.is("main") || node.attribute("role") == Some("main"))
    {
        return Some(main);
    }
    let is_article = |node: &Node| {
        node.is("article")
            || matches!(
                node.attribute("id"),
                Some("content" | "main" | "main-content")
            )
    };
    let articles = page.descendants().filter(|node| node.is("article")).count();
    let (size, article) =
        largest(&|node| is_article(node) && (articles == 1 || !node.is("article")))?;
    (size * 2 > length(page)).then_some(article)
}

/// Whether the content is mostly links to other pages of its site, as a table of contents or an index is.
pub fn is_list_of_links(content: &[&Node]) -> bool {
    const FEWEST_LINKS: usize = 10;
    /// An index has a term beside each link, but no text has this many.
    const LINKS_OF_INDEX: usize = 200;
    let letters = |node: &Node| {
        node.text
            .chars()
            .filter(|letter| letter.is_alphanumeric())
            .count()
    };
    let is_to_page = |address: &str| !address.starts_with('#') && !address.contains("://");
    let (mut links, mut in_links, mut outside) = (0, 0, 0);
    let mut waiting = content.to_vec();
    while let Some(node) = waiting.pop() {
        if node.is("a") && node.attribute("href").is_some_and(is_to_page) {
            links += 1;
            in_links += node.descendants().map(letters).sum::<usize>();
        } else {
            outside += letters(node);
            waiting.extend(node.children.iter().filter(|child| !is_furniture(child)));
        }
    }
    (links >= FEWEST_LINKS && in_links > 2 * outside)
        || (links >= LINKS_OF_INDEX && in_links > outside)
}

pub fn is_surrounding(node: &Node) -> bool {
    let is_banner = node.is("header")
        && !node
            .descendants()
            .any(|node| node.is("h1") || node.is("h2"));
    is_banner
        || matches!(&*node.name, "footer" | "aside")
        || ((has_class(node, SURROUNDINGS)
            || node
                .attribute("id")
                .is_some_and(|id| SURROUNDINGS.contains(&id)))
            && node.find("h1").is_none())
}

pub fn is_furniture(node: &Node) -> bool {
    let attribute = |name| node.attribute(name).unwrap_or_default();
    match &*node.name {
        "" => return false,
        "nav" | "title" | "style" | "template" | "dialog" | "annotation" | "rt" | "rp" => {
            return true;
        }
        "svg" if super::look::label_of(node).is_none() => return true,
        // A larger part that a class hides is mostly one that a click shows.
        "span"
            if super::styles::property(node, "display") == Some("none")
                && node.find("math").is_none() =>
        {
            return true;
        }
        // The question of an accordion is a button.
        "button" if node.attribute("aria-expanded").is_none() => return true,
        "a" if has_class(node, &["src", "srclink"]) || is_permalink(node) => return true,
        _ => {}
    }
    // The other tabs and the folded answers of a page are content that a click shows.
    let is_folded =
        matches!(attribute("role"), "tabpanel" | "region") || attribute("hidden") == "until-found";
    let is_hidden = node.attribute("hidden").is_some()
        || attribute("aria-hidden") == "true"
        || attribute("style").replace(' ', "").contains("display:none");
    // Wikipedia hides an equation's markup, and shows a picture of it.
    let is_equation = || node.at(&["math"]).is_some();
    (is_hidden && !is_folded && !is_equation())
        || matches!(
            attribute("role"),
            "navigation" | "search" | "banner" | "contentinfo" | "menu" | "tablist"
        )
        || is_ignored(node)
        || has_class(node, FURNITURE)
}

/// A link within the page whose text is only a mark, such as ¶ or §.
fn is_permalink(link: &Node) -> bool {
    link.attribute("href")
        .is_some_and(|href| href.starts_with('#'))
        && !link.all_text().contains(char::is_alphanumeric)
}
