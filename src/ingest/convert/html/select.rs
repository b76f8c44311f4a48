//! A site's page, read by its owner's CSS selectors.

use super::{owner, parse, read_page};
use crate::{
    base::finding::Result,
    ingest::convert::{Converted, encoding, refusal, tree::Node},
};
use simplecss::{AttributeOperator, Element, PseudoClass, Selector};

#[derive(Default)]
pub struct Selection<'a> {
    include: Vec<(&'a str, Selector<'a>)>,
    ignore: Vec<(&'a str, Selector<'a>)>,
}

pub struct SelectedPage<'a> {
    /// `None` if all of it is ignored.
    pub converted: Option<Result<Converted>>,
    /// Whether a selector or an attribute says what to index in it.
    pub has_body: bool,
    pub matching: Vec<&'a str>,
}

impl<'a> Selection<'a> {
    /// An error is the selector that is not understood.
    pub fn new(include: &'a [String], ignore: &'a [String]) -> Result<Self, &'a str> {
        let read = |lists: &'a [String]| {
            let written = lists.iter().flat_map(|list| list.split(',')).map(str::trim);
            written
                .map(|text| {
                    Selector::parse(text)
                        .map(|selector| (text, selector))
                        .ok_or(text)
                })
                .collect::<Result<_, _>>()
        };
        Ok(Self {
            include: read(include)?,
            ignore: read(ignore)?,
        })
    }

    pub fn written(&self) -> impl Iterator<Item = &'a str> {
        self.include
            .iter()
            .chain(&self.ignore)
            .map(|&(text, _)| text)
    }

    pub fn read(&self, locale: &str, path: &str, bytes: &[u8]) -> Result<SelectedPage<'a>> {
        refusal::check_signature(bytes)?;
        let (html, warning) =
            encoding::decode(bytes, locale).ok_or_else(|| refusal::binary("html"))?;
        let mut page = parse::parse(&html)?;
        let mut matching = Vec::new();
        for (selectors, attribute) in [(&self.include, owner::BODY), (&self.ignore, owner::IGNORE)]
        {
            for (text, selector) in selectors {
                let mut paths = Vec::new();
                find(
                    &Place {
                        node: &page,
                        parent: None,
                    },
                    selector,
                    &mut Vec::new(),
                    &mut paths,
                );
                matching.extend(paths.first().map(|_| *text));
                for path in paths {
                    let node = path
                        .into_iter()
                        .fold(&mut page, |node, at| &mut node.children[at]);
                    node.add_attributes([(attribute.into(), "".into())]);
                }
            }
        }
        let has_body = !owner::bodies(&page).is_empty();
        let mut converted = (!owner::is_ignored(&page)).then(|| read_page(path, page));
        if let (Some(Ok(converted)), Some(warning)) = (&mut converted, warning) {
            converted.warn(warning);
        }
        Ok(SelectedPage {
            converted,
            has_body,
            matching,
        })
    }
}

/// Collects the way to each element that matches, as positions among children.
fn find(place: &Place, selector: &Selector, path: &mut Vec<usize>, paths: &mut Vec<Vec<usize>>) {
    if selector.matches(place) {
        paths.push(path.clone());
    }
    for (at, node) in place.node.children.iter().enumerate() {
        if !node.name.is_empty() {
            path.push(at);
            find(
                &Place {
                    node,
                    parent: Some((place, at)),
                },
                selector,
                path,
                paths,
            );
            path.pop();
        }
    }
}

#[derive(Clone, Copy)]
struct Place<'a> {
    node: &'a Node,
    /// With its position there.
    parent: Option<(&'a Place<'a>, usize)>,
}

impl Element for Place<'_> {
    fn parent_element(&self) -> Option<Self> {
        self.parent.map(|(parent, _)| *parent)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        let (parent, own) = self.parent?;
        let siblings = &parent.node.children;
        let at = siblings[..own]
            .iter()
            .rposition(|node| !node.name.is_empty())?;
        Some(Self {
            node: &siblings[at],
            parent: Some((parent, at)),
        })
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.node.is(name) || (self.parent.is_none() && matches!(name, "html" | "body"))
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator) -> bool {
        self.node
            .attribute(name)
            .is_some_and(|value| operator.matches(value))
    }

    fn pseudo_class_matches(&self, class: PseudoClass) -> bool {
        class == PseudoClass::FirstChild && self.prev_sibling_element().is_none()
    }
}
