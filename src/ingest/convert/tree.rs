//! A tree of HTML or XML elements whose depth and size are bounded, so that it is safe to walk by recursion.

use super::refusal;
use crate::base::{
    finding::{Code, Result},
    limits::{FILE_ELEMENTS, NESTING},
};
use quick_xml::{Reader, XmlVersion, escape::resolve_predefined_entity, events::Event};

/// An element or, if it has no name, a piece of text.
#[derive(Default)]
pub struct Node {
    pub name: Box<str>,
    pub attributes: Box<[(Box<str>, Box<str>)]>,
    pub children: Vec<Node>,
    pub text: String,
}

impl Node {
    /// The root element. Names lose their prefixes, but for `r:id`, which stands beside a plain `id`.
    pub fn from_xml(xml: &str) -> Result<Self> {
        let mut reader = Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let mut builder = Builder::new();
        loop {
            match reader.read_event().map_err(refusal::damaged)? {
                Event::Start(tag) => {
                    let mut attributes = tag.attributes();
                    let attributes = attributes
                        .with_checks(false)
                        .map_while(Result::ok)
                        .filter_map(|attribute| {
                            let key: &str = attribute.key.as_ref();
                            let name = if key == "r:id" {
                                key
                            } else {
                                key.rsplit(':').next()?
                            };
                            Some((
                                name.into(),
                                attribute
                                    .normalized_value(XmlVersion::Implicit1_0)
                                    .ok()?
                                    .into(),
                            ))
                        });
                    builder.open(tag.local_name().as_ref(), attributes.collect())?;
                }
                Event::End(_) => builder.close(),
                Event::Text(text) => builder.text(&text),
                Event::CData(text) => builder.text(&text),
                Event::GeneralRef(name) => match name.resolve_char_ref() {
                    Ok(Some(character)) => builder.text(character.encode_utf8(&mut [0; 4])),
                    // One that a DTD defines stays as it is written.
                    _ => builder
                        .text(resolve_predefined_entity(&name).unwrap_or(&format!("&{};", &*name))),
                },
                Event::Eof if builder.open.len() > 1 => return Err(refusal::damaged("XML")),
                Event::Eof => break,
                _ => {}
            }
        }
        Ok(builder
            .finish()
            .children
            .into_iter()
            .find(|node| !node.name.is_empty())
            .unwrap_or_default())
    }

    pub fn element(name: &str, children: Vec<Self>) -> Self {
        Self {
            name: name.into(),
            children,
            ..Self::default()
        }
    }

    pub fn of_text(text: &str) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    pub fn is(&self, name: &str) -> bool {
        *self.name == *name
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes
            .iter()
            .find(|(key, _)| **key == *name)
            .map(|(_, value)| &**value)
    }

    pub fn number<T: std::str::FromStr>(&self, attribute: &str) -> Option<T> {
        self.attribute(attribute)?.parse().ok()
    }

    pub fn add_attributes(&mut self, more: impl IntoIterator<Item = (Box<str>, Box<str>)>) {
        self.attributes = std::mem::take(&mut self.attributes)
            .into_iter()
            .chain(more)
            .collect();
    }

    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Node> {
        self.children.iter().filter(move |child| child.is(name))
    }

    /// The element at the end of a path of child names.
    pub fn at(&self, path: &[&str]) -> Option<&Node> {
        path.iter().try_fold(self, |node, name| {
            node.children.iter().find(|child| child.is(name))
        })
    }

    /// This node and all inside it, in the order written.
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let node = waiting.pop()?;
            waiting.extend(node.children.iter().rev());
            Some(node)
        })
    }

    pub fn find(&self, name: &str) -> Option<&Node> {
        self.descendants().find(|node| node.is(name))
    }

    pub fn all_text(&self) -> String {
        self.descendants().map(|node| node.text.as_str()).collect()
    }
}

pub struct Builder {
    /// The root and the elements that are open in it.
    pub open: Vec<Node>,
    /// How many more are open past the limit of nesting. Their text goes to the deepest that was kept.
    pub flattened: usize,
    count: usize,
}

impl Builder {
    pub fn new() -> Self {
        Self {
            open: vec![Node {
                name: "#root".into(),
                ..Node::default()
            }],
            flattened: 0,
            count: 0,
        }
    }

    pub fn open(&mut self, name: &str, attributes: Box<[(Box<str>, Box<str>)]>) -> Result<()> {
        self.count += 1;
        if self.count > FILE_ELEMENTS {
            return Err(Code::LimitExceeded
                .because(phrase!(
                    "It has more than the limit of {limit} elements of markup.",
                    limit = FILE_ELEMENTS
                ))
                .fix(phrase!("Split it into smaller files.")));
        }
        if self.open.len() > NESTING {
            self.flattened += 1;
        } else {
            self.open.push(Node {
                name: name.into(),
                attributes,
                ..Node::default()
            });
        }
        Ok(())
    }

    pub fn close(&mut self) {
        if self.flattened > 0 {
            self.flattened -= 1;
        } else if self.open.len() > 1
            && let (Some(mut node), Some(parent)) = (self.open.pop(), self.open.last_mut())
        {
            node.children.shrink_to_fit();
            parent.children.push(node);
        }
    }

    pub fn text(&mut self, text: &str) {
        let Some(parent) = self.open.last_mut() else {
            return;
        };
        match parent.children.last_mut() {
            Some(last) if last.name.is_empty() => last.text.push_str(text),
            _ => parent.children.push(Node::of_text(text)),
        }
    }

    pub fn close_to(&mut self, depth: usize) {
        self.flattened = 0;
        while self.open.len() > depth.max(1) {
            self.close();
        }
    }

    pub fn finish(mut self) -> Node {
        self.close_to(1);
        self.open.pop().unwrap_or_default()
    }
}
