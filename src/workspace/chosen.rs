//! A knowledge base narrowed to the documents and folders that a question is asked of.

use crate::{
    base::finding::{Code, Result},
    library::{Knowledge, Listing},
    search::{Passage, SearchRequest, SearchResults},
};
use futures::future::LocalBoxFuture;
use std::{ops::Range, rc::Rc};

pub struct Chosen {
    pub all: Rc<dyn Knowledge>,
    /// As in a filter: one that ends in `/` stands for a folder.
    pub ids: Vec<String>,
}

pub fn covers(chosen: &str, id: &str) -> bool {
    chosen == id || (chosen.ends_with('/') && id.starts_with(chosen))
}

impl Chosen {
    fn has(&self, id: &str) -> bool {
        self.ids.iter().any(|chosen| covers(chosen, id))
    }

    /// What both allow.
    fn within(&self, asked: Option<Vec<String>>) -> Vec<String> {
        let Some(asked) = asked else {
            return self.ids.clone();
        };
        let inner = self
            .ids
            .iter()
            .filter(|id| asked.iter().any(|folder| covers(folder, id)));
        inner
            .chain(asked.iter().filter(|id| self.has(id)))
            .cloned()
            .collect()
    }
}

impl Knowledge for Chosen {
    fn search(&self, mut request: SearchRequest) -> LocalBoxFuture<'_, Result<SearchResults>> {
        request.filter.documents = Some(self.within(request.filter.documents.take()));
        self.all.search(request)
    }

    fn passages(
        &self,
        document: String,
        range: Range<usize>,
    ) -> LocalBoxFuture<'_, Result<Vec<Passage>>> {
        if self.has(&document) {
            return self.all.passages(document, range);
        }
        let cause = phrase!(
            "“{name}” is not among the documents that were chosen.",
            name = document
        );
        let refusal = Code::NotFound
            .because(cause)
            .fix(phrase!("Choose it too, or ask of all documents."));
        Box::pin(async { Err(refusal) })
    }

    fn list(&self, containing: String, range: Range<usize>) -> LocalBoxFuture<'_, Result<Listing>> {
        Box::pin(async move {
            let mut listing = self.all.list(containing, 0..usize::MAX).await?;
            listing.documents.retain(|info| self.has(&info.id));
            listing.total = listing.documents.len();
            listing.documents.truncate(range.end);
            listing
                .documents
                .drain(..range.start.min(listing.documents.len()));
            Ok(listing)
        })
    }
}
