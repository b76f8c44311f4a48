//! The passages of one web page, which is searched without being stored.

use crate::{
    base::{finding::Result, store::MemoryStore},
    library::{Chunked, Library},
    search::{Hit, SearchRequest, SearchResults},
};
use std::rc::Rc;

const PASSAGES_PER_PAGE: usize = 5;

/// The passages that best match `query`, or without one the first few.
pub async fn search_within(page: Vec<Chunked>, query: Option<String>) -> Result<SearchResults> {
    let Some(query) = query.filter(|query| !query.trim().is_empty()) else {
        let hits = page
            .iter()
            .flat_map(Chunked::passages)
            .take(PASSAGES_PER_PAGE)
            .map(|passage| Hit {
                passage,
                ..Hit::default()
            });
        return Ok(SearchResults {
            hits: hits.collect(),
            ..SearchResults::default()
        });
    };
    let library = Library::new(Rc::new(MemoryStore::default()), "");
    library.add(&page).await?;
    library
        .search(&SearchRequest {
            limit: PASSAGES_PER_PAGE,
            ..SearchRequest::new(&query)
        })
        .await
}
