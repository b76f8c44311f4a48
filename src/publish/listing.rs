//! A search as the widget shows it to a visitor: pages, each with its sections that match.

use super::results::Link;
use crate::{
    base::finding::{Finding, Result},
    library::Knowledge,
    search::{Filter, SearchRequest, SearchResults, Stage, query::is_lookup},
    workspace::search::with_likely_spelling,
};
use serde::{Deserialize, Serialize};

const SECTIONS_PER_PAGE: usize = 3;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Wanted {
    pub query: String,
    /// In sections.
    pub limit: usize,
    pub filter: Filter,
    /// Whether the visitor has turned down the likely spelling.
    pub as_typed: bool,
    /// Whether it has been asked, and so is not being typed any more.
    pub is_finished: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    /// The best page first, and in each the best section.
    pub pages: Vec<Vec<Link>>,
    pub has_more: bool,
    /// What was searched for, if that is not what was typed.
    pub respelled: Option<String>,
    /// Whether Enter should ask it, and not open the first page.
    pub is_question: bool,
    pub findings: Vec<Finding>,
}

impl Wanted {
    pub fn request(&self) -> SearchRequest {
        SearchRequest {
            limit: self.limit,
            prefix: !self.is_finished,
            filter: self.filter.clone(),
            per_document: Some(SECTIONS_PER_PAGE),
            stage: if self.is_finished {
                Stage::Reranking
            } else {
                Stage::Ranking
            },
            ..SearchRequest::new(&self.query)
        }
    }
}

pub async fn list(knowledge: &impl Knowledge, wanted: Wanted) -> Result<Listing> {
    let found = match wanted.as_typed {
        true => knowledge.search(wanted.request()).await?,
        false => with_likely_spelling(knowledge, wanted.request()).await?,
    };
    Ok(listing(found, &wanted))
}

pub fn listing(found: SearchResults, wanted: &Wanted) -> Listing {
    let SearchResults {
        hits,
        findings,
        suggestion,
        ..
    } = found;
    let mut pages: Vec<Vec<Link>> = Vec::new();
    for link in hits.iter().map(Link::of) {
        match pages
            .iter_mut()
            .find(|page| page[0].document == link.document)
        {
            // A long section is several passages.
            Some(page)
                if page.iter().any(|known| {
                    known.path == link.path || (link.url.is_some() && known.url == link.url)
                }) => {}
            Some(page) => page.push(link),
            None => pages.push(vec![link]),
        }
    }
    let is_named = hits.first().is_some_and(|hit| hit.explanation.is_named());
    Listing {
        pages,
        has_more: hits.len() >= wanted.limit,
        respelled: suggestion.filter(|_| !wanted.as_typed),
        is_question: !is_lookup(&wanted.query) && !is_named,
        findings,
    }
}
