//! The owner's rules for files and pages by their paths: what is left out, and each page's weight and facets.

use crate::output::failure;
use globset::{GlobBuilder, GlobMatcher};
use limpid::{
    base::finding::{Code, Finding, Result},
    ingest::{Details, Document},
};
use serde::Deserialize;
use std::{
    collections::HashMap,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

/// A glob that remembers whether it has matched.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern {
    written: String,
    matcher: GlobMatcher,
    has_matched: AtomicBool,
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let path = written.trim_start_matches("./").trim_matches('/');
        // A plain name is that of a file at the top, and `*.tmp` is anywhere.
        let is_anywhere = path.contains(['*', '?']) && !written.trim_end_matches('/').contains('/');
        let glob = format!("{}{path}", if is_anywhere { "**/" } else { "" });
        let build = |glob: &str| GlobBuilder::new(glob).literal_separator(true).build();
        let glob =
            build(&glob).map_err(|error| format!("“{written}” is not a glob: {}", error.kind()))?;
        Ok(Self {
            matcher: glob.compile_matcher(),
            has_matched: AtomicBool::new(false),
            written,
        })
    }
}

impl Pattern {
    /// Whether it matches the path or a folder above it. A name with brackets in it also matches itself.
    pub fn matches(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        let as_written = self.written.trim_start_matches("./").trim_matches('/');
        let matches = folders
            .chain([path])
            .any(|path| path == as_written || self.matcher.is_match(path));
        self.has_matched.fetch_or(matches, Relaxed);
        matches
    }

    pub fn unused(&self) -> Option<Finding> {
        (!self.has_matched.load(Relaxed)).then(|| {
            failure(
                Code::InvalidInput,
                format!("“{}” matches no file.", self.written),
                "Write a path from the input folder or a glob, such as drafts, *.tmp or api/**/old-*.",
            )
        })
    }
}

/// One of the `[[pages]]` of `limpid.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    #[serde(rename = "match")]
    pub pattern: Pattern,
    weight: Option<Weight>,
    section: Option<String>,
    version: Option<String>,
    language: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f32")]
struct Weight(f32);

impl TryFrom<f32> for Weight {
    type Error = &'static str;

    fn try_from(weight: f32) -> Result<Self, Self::Error> {
        Details::WEIGHTS
            .contains(&weight)
            .then_some(Self(weight))
            .ok_or("a weight is a number from 0.01 to 100")
    }
}

/// A later rule overrides an earlier one, and a page's own attributes override both.
pub fn apply(rules: &[Rule], documents: &mut [Document]) {
    for Document { id, details, .. } in documents.iter_mut() {
        for rule in rules.iter().rev().filter(|rule| rule.pattern.matches(id)) {
            details.weight = details.weight.or(rule.weight.map(|Weight(weight)| weight));
            for (name, value) in [
                ("section", &rule.section),
                ("version", &rule.version),
                ("language", &rule.language),
            ] {
                if let (None, Some(value)) = (details.facet(name), value) {
                    details.set_facet(name, value);
                }
            }
        }
    }
    name_sections(documents);
}

/// A page's top folder, below those of its language and version.
fn folder_of(Document { id, details, .. }: &Document) -> Option<&str> {
    let is_facet = |name: &str| {
        let mut values = ["language", "version"]
            .into_iter()
            .filter_map(|facet| details.facet(facet));
        values.any(|value| {
            [value, value.split('-').next().unwrap_or(value)]
                .iter()
                .any(|value| value.eq_ignore_ascii_case(name))
        })
    };
    let mut ends = id.match_indices('/').map(|(at, _)| &id[..at]);
    ends.find(|folder| !is_facet(folder.rsplit('/').next().unwrap_or(folder)))
}

/// Where the owner names no section, each top folder with several pages is one, called by its index page's title.
fn name_sections(documents: &mut [Document]) {
    if documents
        .iter()
        .any(|document| document.details.facet("section").is_some())
    {
        return;
    }
    let mut folders = HashMap::<String, (usize, String)>::new();
    for document in documents.iter() {
        let Some(folder) = folder_of(document) else {
            continue;
        };
        let name = folder.rsplit('/').next().unwrap_or(folder);
        let (pages, title) = folders
            .entry(folder.to_owned())
            .or_insert((0, name.to_owned()));
        *pages += 1;
        if ["/index.html", "/index.md", "/README.md"].contains(&&document.id[folder.len()..]) {
            title.clone_from(&document.title);
        }
    }
    for document in documents {
        if let Some((2.., title)) = folder_of(document).and_then(|folder| folders.get(folder)) {
            document.details.set_facet("section", title);
        }
    }
}
