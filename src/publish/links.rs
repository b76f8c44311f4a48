//! Where a document's page is on its own site, and what its headings are called there.

use crate::{
    http::encode,
    ingest::{Document, text::file_stem},
    text::markdown_options,
};
use foldhash::HashSet;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use serde::Deserialize;

/// What a site's generator makes of `guide/setup.md`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "command", derive(clap::ValueEnum))]
pub enum PageUrls {
    /// guide/setup.html, as mdBook, Jekyll and VitePress do
    #[default]
    Html,
    /// guide/setup/, as MkDocs, Hugo and Docusaurus do
    Folder,
    /// guide/setup.md, as a code host does
    Source,
}

pub fn is_markdown(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    ["md", "markdown", "mdx"]
        .iter()
        .any(|known| known.eq_ignore_ascii_case(extension))
}

/// The URL of the page that the file at `path` becomes, below `base`.
pub fn page_url(base: &str, path: &str, document: &Document, style: PageUrls) -> String {
    let encoded = |path: &str| {
        path.split('/')
            .map(encode::percent)
            .collect::<Vec<_>>()
            .join("/")
    };
    let base = format!(
        "{}/",
        if base.is_empty() {
            "."
        } else {
            base.trim_end_matches('/')
        }
    );
    if !is_markdown(path) || style == PageUrls::Source {
        return base + &encoded(path);
    }
    let field = |name: &str| {
        document
            .details
            .fields
            .get(name)?
            .as_str()
            .filter(|value| !value.is_empty())
    };
    match field("permalink").or(field("url")) {
        Some(url) if crate::http::origin_of(url).is_some() => return url.to_owned(),
        Some(url) => return base + url.trim_start_matches('/'),
        None => {}
    }
    let (folder, name) = match field("slug") {
        Some(slug) if slug.starts_with('/') => ("", slug.trim_matches('/')),
        slug => (
            path.trim_end_matches(|last| last != '/'),
            slug.map_or(file_stem(path), |slug| slug.trim_end_matches('/')),
        ),
    };
    let is_index = ["", "index", "_index", "readme"]
        .iter()
        .any(|index| index.eq_ignore_ascii_case(name));
    base + &encoded(&match style {
        _ if is_index => folder.to_owned(),
        PageUrls::Folder => format!("{folder}{name}/"),
        _ => format!("{folder}{name}.html"),
    })
}

/// A heading's anchor by GitHub's rule, which mdBook, Hugo and Docusaurus share.
fn slug(heading: &str) -> String {
    let is_kept = |character: &char| {
        character.is_alphanumeric()
            || " -_".contains(*character)
            || unicode_normalization::char::is_combining_mark(*character)
    };
    heading
        .trim()
        .to_lowercase()
        .chars()
        .filter(is_kept)
        .collect::<String>()
        .replace(' ', "-")
}

/// The Markdown with `{#anchor}` on each heading that lacks one.
pub fn with_anchors(text: &str) -> String {
    let mut anchored = String::new();
    let mut copied = 0;
    let mut taken = HashSet::default();
    let mut repeats = foldhash::HashMap::<String, usize>::default();
    let mut events = Parser::new_ext(text, markdown_options()).into_offset_iter();
    while let Some((event, range)) = events.next() {
        let Event::Start(Tag::Heading { id, classes, .. }) = event else {
            continue;
        };
        let mut words = String::new();
        let mut last = range.start;
        for (event, inner) in events
            .by_ref()
            .take_while(|(event, _)| !matches!(event, Event::End(TagEnd::Heading(_))))
        {
            last = last.max(inner.end);
            match event {
                Event::Text(more) | Event::Code(more) => words.push_str(&more),
                Event::SoftBreak => words.push(' '),
                _ => {}
            }
        }
        let plain = slug(&words);
        if id.is_some() || plain.is_empty() {
            taken.extend(id.map(|id| id.to_string()));
            continue;
        }
        let mut anchor = plain.clone();
        let count = repeats.entry(plain.clone()).or_default();
        while !taken.insert(anchor.clone()) {
            *count += 1;
            anchor = format!("{plain}-{count}");
        }
        let rest = text[last..]
            .split('\n')
            .next()
            .unwrap_or_default()
            .trim_end();
        let (at, addition) = match rest.strip_suffix('}').filter(|_| !classes.is_empty()) {
            Some(attributes) => (last + attributes.len(), format!(" #{anchor}")),
            None => (last + rest.len(), format!(" {{#{anchor}}}")),
        };
        anchored.extend([&text[copied..at], &addition]);
        copied = at;
    }
    anchored + &text[copied..]
}
