//! A knowledge base as tools and views reach it, wherever it is.

use super::{Library, Listing};
use crate::{
    base::finding::Result,
    search::{Passage, SearchRequest, SearchResults},
};
use futures::future::LocalBoxFuture;
use std::ops::Range;

pub trait Knowledge {
    fn search(&self, request: SearchRequest) -> LocalBoxFuture<'_, Result<SearchResults>>;
    fn passages(
        &self,
        document: String,
        range: Range<usize>,
    ) -> LocalBoxFuture<'_, Result<Vec<Passage>>>;
    fn list(&self, containing: String, range: Range<usize>) -> LocalBoxFuture<'_, Result<Listing>>;
}

impl Knowledge for Library {
    fn search(&self, request: SearchRequest) -> LocalBoxFuture<'_, Result<SearchResults>> {
        Box::pin(async move { Library::search(self, &request).await })
    }

    fn passages(
        &self,
        document: String,
        range: Range<usize>,
    ) -> LocalBoxFuture<'_, Result<Vec<Passage>>> {
        Box::pin(async move { Library::passages(self, &document, range).await })
    }

    fn list(&self, containing: String, range: Range<usize>) -> LocalBoxFuture<'_, Result<Listing>> {
        Box::pin(async move { Library::list(self, &containing, range).await })
    }
}
