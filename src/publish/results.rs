//! A search as the widget and the command list it: each hit a link with a snippet.

use crate::{
    base::finding::Finding,
    ingest::Format,
    search::{
        Hit, SearchResults,
        lines::{Section, sections},
        snippet::snippet_and_row,
    },
};
use serde::Serialize;

#[derive(Serialize)]
pub struct Results {
    pub links: Vec<Link>,
    pub findings: Vec<Finding>,
    pub suggestion: Option<String>,
}

#[derive(Serialize)]
pub struct Link {
    pub document: String,
    pub passage: usize,
    /// The title and the headings down to the match.
    pub path: String,
    pub url: Option<String>,
    /// Pieces of text, each with whether it matched.
    pub snippet: Vec<(String, bool)>,
    pub(crate) title: String,
    /// The last heading of `path`, unless that is the title.
    pub(crate) section: Option<String>,
    version: Option<String>,
    /// What to mark on its page.
    words: Vec<String>,
    /// The cells of the table's row that matched.
    row: Vec<String>,
}

impl Results {
    pub fn of(
        SearchResults {
            hits,
            findings,
            suggestion,
            ..
        }: SearchResults,
    ) -> Self {
        Self {
            links: hits.iter().map(Link::of).collect(),
            findings,
            suggestion,
        }
    }
}

impl Link {
    /// Short sections share a passage, so the link goes to the one that has most of the match.
    pub fn of(hit: &Hit) -> Self {
        let passage = &hit.passage;
        let mut path = passage.path();
        let mut url = passage.url.clone();
        let title = passage.name();
        let sections = if passage.format == Format::Markdown {
            sections(&passage.text)
        } else {
            Vec::new()
        };
        let start_of = |position: usize| {
            sections
                .get(position)
                .map_or(usize::MAX, |section| section.start)
        };
        let mut best = (strength(hit, 0, 0, start_of(0)), None);
        for (position, section) in sections.iter().enumerate() {
            // What was found by its name is the section of that heading, whatever the text under another says.
            let end = if hit.explanation.is_named() {
                section.heading_end
            } else {
                start_of(position + 1)
            };
            let strength = strength(hit, section.start, section.heading_end, end);
            if strength > best.0 {
                best = (strength, Some(section));
            }
        }
        if let Some(Section {
            heading, anchor, ..
        }) = best.1
        {
            if *heading == passage.title {
                path.clone_from(heading);
            } else if !path.ends_with(heading) {
                path = format!("{title} › {heading}");
            }
            if let (Some(url), Some(anchor)) = (&mut url, anchor) {
                *url = format!("{}#{anchor}", url.split('#').next().unwrap_or_default());
            }
        }
        let section = best
            .1
            .map(|section| &section.heading)
            .or(passage.headings.last());
        let (snippet, row) = snippet_and_row(hit);
        let mut words = Vec::new();
        for mark in &hit.marks {
            let word = passage
                .text
                .get(mark.clone())
                .unwrap_or_default()
                .replace('\\', "");
            if !words.contains(&word) {
                words.push(word);
            }
        }
        Self {
            section: section.filter(|&heading| heading != title).cloned(),
            title: title.clone(),
            version: passage
                .fields
                .get("version")
                .and_then(|version| version.as_str())
                .map(str::to_owned),
            words,
            row,
            document: passage.document_id.clone(),
            passage: passage.index,
            path,
            url,
            snippet,
        }
    }
}

/// How many different words match in a stretch. One in its heading counts half as much again.
fn strength(
    Hit { passage, marks, .. }: &Hit,
    start: usize,
    heading_end: usize,
    end: usize,
) -> usize {
    let mut seen = Vec::<&str>::new();
    let mut strength = 0;
    for mark in marks
        .iter()
        .filter(|mark| (start..end).contains(&mark.start))
    {
        let word = passage.text.get(mark.clone()).unwrap_or_default();
        if !seen.iter().any(|known| known.eq_ignore_ascii_case(word)) {
            seen.push(word);
            strength += 2 + usize::from(mark.start < heading_end);
        }
    }
    strength
}
