//! A search as the widget and the command list it: each hit a link with a snippet.

use crate::{
    base::finding::Finding,
    ingest::Format,
    search::{Hit, SearchResults, snippet::snippet},
    text::markdown_options,
};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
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

/// A heading inside a passage.
struct Section {
    start: usize,
    heading_end: usize,
    heading: String,
    anchor: Option<String>,
}

impl Link {
    /// Short sections share a passage, so the link goes to the one that has most of the match.
    pub fn of(hit: &Hit) -> Self {
        let passage = &hit.passage;
        let mut path = passage.path();
        let mut url = passage.url.clone();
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
            let strength = strength(
                hit,
                section.start,
                section.heading_end,
                start_of(position + 1),
            );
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
                path = format!(
                    "{} › {heading}",
                    if passage.title.is_empty() {
                        &passage.document_id
                    } else {
                        &passage.title
                    }
                );
            }
            if let (Some(url), Some(anchor)) = (&mut url, anchor) {
                *url = format!("{}#{anchor}", url.split('#').next().unwrap_or_default());
            }
        }
        Self {
            document: passage.document_id.clone(),
            passage: passage.index,
            path,
            url,
            snippet: snippet(hit),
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

fn sections(text: &str) -> Vec<Section> {
    let mut sections = Vec::<Section>::new();
    let mut in_heading = false;
    for (event, range) in Parser::new_ext(text, markdown_options()).into_offset_iter() {
        match (event, sections.last_mut()) {
            (Event::Start(Tag::Heading { id, .. }), _) => {
                let anchor = id.map(|id| id.into_string());
                sections.push(Section {
                    start: range.start,
                    heading_end: range.end,
                    heading: String::new(),
                    anchor,
                });
                in_heading = true;
            }
            (Event::End(TagEnd::Heading(_)), _) => in_heading = false,
            (Event::Text(words) | Event::Code(words), Some(section)) if in_heading => {
                section.heading.push_str(&words)
            }
            _ => {}
        }
    }
    sections
}
