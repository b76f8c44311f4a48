//! What a site's owner says about a page in its attributes. Pagefind's are honoured too.

use crate::{
    base::finding::{Code, Finding},
    ingest::{Details, convert::tree::Node},
};

pub const BODY: &str = "data-limpid-body";
pub const IGNORE: &str = "data-limpid-ignore";
const MOST_FACETS: usize = 8;

pub fn is_ignored(node: &Node) -> bool {
    node.attribute(IGNORE)
        .or(node.attribute("data-pagefind-ignore"))
        .is_some()
}

/// The outermost elements that are marked as what to index.
pub fn bodies(node: &Node) -> Vec<&Node> {
    match node
        .attribute(BODY)
        .or(node.attribute("data-pagefind-body"))
    {
        _ if is_ignored(node) => Vec::new(),
        Some(_) => vec![node],
        None => node.children.iter().flat_map(bodies).collect(),
    }
}

/// Reads the page's weight, synonyms and facets. Returns a warning for an attribute that cannot be used.
pub fn describe(page: &Node, details: &mut Details) -> Option<Finding> {
    let mut warning = None;
    details.set_facet("language", page.attribute("lang").unwrap_or_default());
    for node in page.descendants() {
        for (name, value) in &node.attributes {
            match &**name {
                "data-limpid-weight" => {
                    details.weight = value
                        .trim()
                        .parse()
                        .ok()
                        .filter(|weight| Details::WEIGHTS.contains(weight));
                    warning = warning.or(details.weight.is_none().then(|| bad_weight(value)));
                }
                "data-limpid-synonyms" => {
                    let names = value
                        .split([',', '，'])
                        .map(str::trim)
                        .filter(|name| !name.is_empty());
                    details.synonyms.extend(names.map(str::to_owned));
                }
                "data-limpid-section" => details.set_facet("section", value),
                "data-limpid-version" => details.set_facet("version", value),
                "data-pagefind-filter" if details.facets.len() < MOST_FACETS => {
                    let (name, value) = pagefind_filter(node, value);
                    details.set_facet(name.trim(), &value);
                }
                name if name.starts_with("data-limpid-")
                    && ![BODY, IGNORE, "data-limpid-open"].contains(&name) =>
                {
                    warning = Some(unknown(name));
                }
                _ => {}
            }
        }
    }
    warning
}

/// Pagefind writes `name:value`, `name[attribute]`, or the name alone for the element's text.
fn pagefind_filter<'a>(node: &Node, written: &'a str) -> (&'a str, String) {
    if let Some((name, value)) = written.split_once(':') {
        return (name, value.to_owned());
    }
    match written
        .strip_suffix(']')
        .and_then(|rest| rest.split_once('['))
    {
        Some((name, attribute)) => (
            name,
            node.attribute(attribute).unwrap_or_default().to_owned(),
        ),
        None => (written, node.all_text()),
    }
}

fn bad_weight(written: &str) -> Finding {
    let weight = crate::base::phrase::shortened(written, 40);
    Code::InvalidInput
        .because(phrase!(
            "Its data-limpid-weight, “{weight}”, was not used.",
            weight = weight
        ))
        .fix(phrase!("Write a number from 0.01 to 100."))
}

fn unknown(name: &str) -> Finding {
    let name = crate::base::phrase::shortened(name, 40);
    Code::InvalidInput
        .because(phrase!("Limpid has no attribute “{name}”.", name = name))
        .fix(phrase!("Check its spelling."))
}
