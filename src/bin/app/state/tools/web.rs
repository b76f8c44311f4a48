//! The web tools, with their keys and a reader for the pages that they fetch.

use crate::state::{endpoint::net, import, library::LibraryClient, secrets::SecretName};
use futures::future::LocalBoxFuture;
use limpid::{
    Tool,
    finding::Result,
    search::Found,
    tools::web::{self, PageReader, WebPage, WebSettings},
    web::{inquiry_service::Inquiry, js},
};
use std::rc::Rc;

/// The names of the search provider's key and of the reader's.
pub fn keys_of(settings: &WebSettings) -> [SecretName; 2] {
    let provider = settings.search.map_or("", |provider| provider.name());
    [
        SecretName::new(&format!("web search {provider}"), settings.base_url.as_deref().unwrap_or_default()),
        SecretName::new("web reader", settings.reader_url.as_deref().unwrap_or_default()),
    ]
}

pub async fn choose(settings: WebSettings, keep_keys: bool) -> Result<()> {
    let [search, reader] = keys_of(&settings);
    search.set(settings.api_key.as_deref(), keep_keys);
    reader.set(settings.reader_key.as_deref(), keep_keys);
    super::edit(|toolbox| toolbox.web = settings).await
}

pub fn tools(settings: WebSettings, library: LibraryClient) -> Vec<Tool> {
    let [api_key, reader_key] = keys_of(&settings).map(|name| name.get());
    web::tools(&WebSettings { api_key, reader_key, ..settings }, &net(), Rc::new(library))
}

impl PageReader for LibraryClient {
    fn read(&self, page: WebPage, query: Option<String>) -> LocalBoxFuture<'_, Result<Found>> {
        Box::pin(async move {
            // The converters go by content first, and take an extension as a hint.
            let extension =
                ["html", "json", "csv"].into_iter().find(|kind| page.content_type.contains(kind)).unwrap_or("md");
            let path = format!("{}.{extension}", page.url.trim_end_matches('/'));
            let documents = import::documents_in(path, js::blob_of([page.bytes])).await?.await?;
            Ok(self.inquire(Inquiry::SearchWithin(query), &documents).await?.0)
        })
    }
}
