//! A publication that is only searched, as the widget does. Nothing is stored, so none of the code that writes is needed.

use super::{
    Library, Manifest, PartId, keeper::Keeper, manifest::SegmentEntry, segment::Segment,
    snapshot::Snapshot,
};
use crate::{
    base::{
        finding::{Finding, Result},
        store::{Bytes, Commit, Host, Store},
        versioned,
    },
    search::analyzer,
};
use futures::future::{LocalBoxFuture, ready};
use serde::Deserialize;
use std::rc::Rc;

/// What a search by keywords needs of `pack.json`. A published library has no removed documents.
#[derive(Deserialize)]
struct Published {
    workspace: Settings,
    library: Index,
}

#[derive(Deserialize)]
struct Settings {
    #[serde(default)]
    suggestions: Vec<Suggestion>,
}

#[derive(Deserialize)]
struct Suggestion {
    question: String,
}

#[derive(Deserialize)]
struct Index {
    analyzer: u32,
    segments: Vec<Entry>,
    #[serde(default)]
    synonyms: Vec<Vec<String>>,
}

#[derive(Deserialize)]
struct Entry {
    catalogue: PartId,
}

impl Library {
    /// The library whose `pack.json` is at `url`, and the questions that its owner suggests.
    pub async fn of_site(host: Rc<dyn Host>, url: String) -> Result<(Self, Vec<String>)> {
        let library = Self::kept_by(Box::new(Site), Rc::new(Nowhere), "").with_host(host);
        library.parts.published_at.replace(Some(url));
        let questions = library.open_site().await?;
        Ok((library, questions))
    }

    async fn open_site(&self) -> Result<Vec<String>> {
        let url = self.parts.published_at.borrow().clone().unwrap_or_default();
        let bytes = self.parts.download(&url, true).await?;
        let Published { workspace, library } = versioned::read(&bytes, super::pack::VERSION)?;
        if library.analyzer > analyzer::VERSION {
            return Err(Finding::newer_version());
        }
        let mut manifest = Manifest::default();
        let mut segments = Vec::new();
        let parts = self
            .parts
            .load(library.segments.iter().map(|entry| entry.catalogue))
            .await?;
        for Entry { catalogue } in library.segments {
            segments.push(Rc::new(Segment::read(catalogue, parts.get(catalogue))?));
            manifest.segments.push(SegmentEntry {
                catalogue,
                removed: Default::default(),
                published: true,
            });
        }
        manifest.synonyms = library.synonyms;
        let is_known = self
            .current
            .borrow()
            .as_ref()
            .is_some_and(|known| known.stored.as_ref() == Some(&bytes));
        if !is_known {
            self.current.replace(Some(Rc::new(Snapshot::new(
                Some(bytes),
                manifest,
                segments,
            ))));
        }
        Ok(workspace
            .suggestions
            .into_iter()
            .map(|suggestion| suggestion.question)
            .collect())
    }
}

struct Site;

impl Keeper for Site {
    fn current<'a>(&'a self, library: &'a Library) -> LocalBoxFuture<'a, Result<Rc<Snapshot>>> {
        Box::pin(ready(
            library
                .current
                .borrow()
                .clone()
                .ok_or_else(|| Finding::damaged("pack.json")),
        ))
    }

    fn caught_up<'a>(&'a self, library: &'a Library) -> LocalBoxFuture<'a, Result<Rc<Snapshot>>> {
        Box::pin(async {
            // If this fails too, the missing part is still the thing to report.
            let _ = library.open_site().await;
            self.current(library).await
        })
    }
}

/// The parts stay in the library's own cache, and in the browser's.
struct Nowhere;

impl Store for Nowhere {
    fn get<'a>(&'a self, keys: &'a [String]) -> LocalBoxFuture<'a, Result<Vec<Option<Bytes>>>> {
        Box::pin(ready(Ok(vec![None; keys.len()])))
    }

    fn list<'a>(&'a self, _: &'a str) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        Box::pin(ready(Ok(Vec::new())))
    }

    fn commit<'a>(&'a self, _: &'a Commit) -> LocalBoxFuture<'a, Result<bool>> {
        Box::pin(ready(Ok(false)))
    }
}
