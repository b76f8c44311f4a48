//! Reads the pages that the web tools fetch.

use crate::state::{import, library::LibraryClient};
use futures::future::LocalBoxFuture;
use limpid::{
    base::finding::Result,
    browser::{js, library_service::LazyCall},
    search::SearchResults,
    tools::web::{PageReader, WebPage},
};

pub struct InWorkers(pub LibraryClient);

impl PageReader for InWorkers {
    fn read(
        &self,
        page: WebPage,
        query: Option<String>,
    ) -> LocalBoxFuture<'_, Result<SearchResults>> {
        Box::pin(async move {
            // The converters go by content first, and take an extension as a hint.
            let extension = ["html", "json", "csv"]
                .into_iter()
                .find(|kind| page.content_type.contains(kind))
                .unwrap_or("md");
            let path = format!("{}.{extension}", page.url.trim_end_matches('/'));
            let documents = import::documents_in(path, js::blob_of([page.bytes]))
                .await?
                .await?;
            Ok(self
                .0
                .exchange(LazyCall::SearchWithin(query), &documents)
                .await?
                .0)
        })
    }
}
