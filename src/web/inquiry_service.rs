//! What tools, lessons and explanations ask of the search worker.

use super::serve::Answer;
use crate::{
    finding::{Finding, Result},
    ingest::Document,
    json,
    library::{Chunked, Library},
    search::{Found, Hit, SearchRequest},
    store::MemoryStore,
};
use serde::{Deserialize, Serialize};
use std::rc::Rc;
use wasm_bindgen::JsValue;

const PASSAGES_PER_PAGE: usize = 5;

#[derive(Serialize, Deserialize)]
pub enum Inquiry {
    Standing {
        request: SearchRequest,
        document: String,
        index: usize,
    },
    /// Returns every document, as JSON in the payload.
    Documents,
    /// Takes a web page's documents as JSON, and returns its beginning or its best passages. Nothing is stored.
    SearchWithin(Option<String>),
}

pub async fn answer(library: &Library, inquiry: Inquiry, payload: &JsValue) -> Result<Answer> {
    Ok(match inquiry {
        Inquiry::Standing { request, document, index } => {
            Answer::of(library.standing(&request, &document, index).await?)
        }
        Inquiry::Documents => Answer::of(()).with(json::write(&library.documents().await?)),
        Inquiry::SearchWithin(query) => {
            let documents: Vec<Document> =
                json::parse(&payload.as_string().unwrap_or_default()).map_err(Finding::damaged)?;
            Answer::of(search_within(documents.into_iter().map(Chunked::new).collect(), query).await?)
        }
    })
}

async fn search_within(page: Vec<Chunked>, query: Option<String>) -> Result<Found> {
    let Some(query) = query.filter(|query| !query.trim().is_empty()) else {
        let hits = page
            .iter()
            .flat_map(Chunked::passages)
            .take(PASSAGES_PER_PAGE)
            .map(|passage| Hit { passage, ..Hit::default() });
        return Ok(Found { hits: hits.collect(), ..Found::default() });
    };
    let library = Library::new(Rc::new(MemoryStore::default()), "");
    library.add(&page).await?;
    library.search(&SearchRequest { limit: PASSAGES_PER_PAGE, ..SearchRequest::new(&query) }).await
}
