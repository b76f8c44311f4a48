//! A remote index in the place of a library.

use super::Remote;
use crate::{
    base::finding::{Code, Result},
    library::{Knowledge, Listing},
    search::{Passage, SearchRequest, SearchResults},
};
use futures::future::{LocalBoxFuture, ready};
use std::ops::Range;

impl Knowledge for Remote {
    fn search(&self, request: SearchRequest) -> LocalBoxFuture<'_, Result<SearchResults>> {
        Box::pin(async move {
            let vector = request.vector.as_ref().map(|vector| &vector.values[..]);
            Remote::search(self, &request, vector).await
        })
    }

    fn passages(
        &self,
        document: String,
        range: Range<usize>,
    ) -> LocalBoxFuture<'_, Result<Vec<Passage>>> {
        Box::pin(async move { Remote::passages(self, &document, range).await })
    }

    fn list(&self, _: String, _: Range<usize>) -> LocalBoxFuture<'_, Result<Listing>> {
        let message = phrase!("The documents are in a remote index, which cannot be listed.");
        Box::pin(ready(Err(Code::NotFound
            .because(message)
            .fix(phrase!("Search it instead.")))))
    }
}
