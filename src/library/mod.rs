//! The knowledge base of one workspace: a small manifest that leads to immutable, content-hashed parts.
//!
//! Documents are added in batches called segments. Removing one only notes it in the manifest, until its segment is
//! rewritten. Parts are read when a search needs them, so opening costs little however large the library is.

mod browse;
mod chunked;
mod diagnose;
mod draft;
mod files;
mod hosted;
mod indexing;
mod keeper;
mod knowledge;
mod lookup;
mod manifest;
mod matching;
pub mod pack;
mod pages;
mod parts;
mod portable;
mod ranking;
mod read;
mod readers;
mod respell;
mod search;
mod segment;
mod site;
mod snapshot;
#[doc(hidden)]
pub mod sync;
mod vectors;
mod why_not;
mod write;

pub use browse::{Contents, Folder, Heading, Outline};
pub use chunked::{Chunked, DocumentInfo};
pub use files::{FileImport, Removed, Source};
pub use hosted::Publication;
pub use knowledge::Knowledge;
pub use manifest::Manifest;
pub use pages::Facet;
pub use parts::PartId;
pub use portable::Portable;
pub use read::{Listing, Stats};
#[doc(hidden)]
pub use readers::Outdated;
pub use vectors::{NewVectors, Unembedded};
pub use why_not::Standing;
pub use write::{ImportStatus, Imported};

use crate::base::{
    finding::{Code, Result},
    store::{Host, Store},
};
use futures::future::{LocalBoxFuture, ready};
use keeper::{Keeper, Stored};
use parts::Parts;
use segment::Segment;
use snapshot::Snapshot;
use std::{cell::RefCell, rc::Rc};

/// Says whether a word is a real one. Its list is large, so a worker fetches it on first use.
pub type RealWords = fn(String) -> LocalBoxFuture<'static, bool>;

pub struct Library {
    is_real_word: RealWords,
    keeper: Box<dyn Keeper>,
    store: Rc<dyn Store>,
    manifest_key: String,
    parts: Parts,
    current: RefCell<Option<Rc<Snapshot>>>,
    /// Held while writing, so that this tab's writes do not race each other.
    writing: futures::lock::Mutex<()>,
}

impl Library {
    /// The library stored under `prefix`. Nothing is read until it is used.
    pub fn new(store: Rc<dyn Store>, prefix: &str) -> Self {
        Self::kept_by(Box::new(Stored::default()), store, prefix)
    }

    fn kept_by(keeper: Box<dyn Keeper>, store: Rc<dyn Store>, prefix: &str) -> Self {
        Self {
            keeper,
            parts: Parts::new(store.clone(), format!("{prefix}parts/")),
            manifest_key: format!("{prefix}manifest"),
            store,
            is_real_word: cfg_select! {
                // Until it is given the list, it makes no guess.
                target_arch = "wasm32" => |_| Box::pin(ready(true)),
                _ => |word| Box::pin(ready(crate::search::real_words::is_real_word(&word))),
            },
            current: RefCell::default(),
            writing: futures::lock::Mutex::new(()),
        }
    }

    /// Lets the library follow a publication.
    pub fn with_host(mut self, host: Rc<dyn Host>) -> Self {
        self.parts.host = Some(host);
        self
    }

    pub fn with_real_words(self, is_real_word: RealWords) -> Self {
        Self {
            is_real_word,
            ..self
        }
    }

    /// Takes in what another tab has written.
    pub async fn refresh(&self) -> Result<()> {
        self.latest().await.map(drop)
    }

    /// The snapshot of the manifest as it is stored now.
    async fn latest(&self) -> Result<Rc<Snapshot>> {
        let mut stored = self.store.get_one(self.manifest_key.clone()).await?;
        loop {
            let known = self.current.borrow().clone();
            if let Some(known) = known.as_ref().filter(|known| known.stored == stored) {
                return Ok(known.clone());
            }
            let manifest = Manifest::read(stored.as_deref())?;
            self.parts
                .published_at
                .replace(manifest.hosted.as_ref().map(|hosted| hosted.url.clone()));
            let segments = self.open_segments(&manifest, known.as_deref()).await;
            // Someone may have written meanwhile, and taken away the parts that were being read.
            let opened = std::mem::replace(
                &mut stored,
                self.store.get_one(self.manifest_key.clone()).await?,
            );
            if opened == stored {
                let snapshot = Rc::new(Snapshot::new(stored, manifest, segments?));
                self.current.replace(Some(snapshot.clone()));
                return Ok(snapshot);
            }
        }
    }

    async fn open_segments(
        &self,
        manifest: &Manifest,
        known: Option<&Snapshot>,
    ) -> Result<Vec<Rc<Segment>>> {
        let already_open = |id| {
            known?
                .segments
                .iter()
                .map(|placed| &placed.segment)
                .find(|open| open.id == id)
                .cloned()
        };
        let ids = || manifest.segments.iter().map(|entry| entry.catalogue);
        let loaded = self
            .parts
            .load(ids().filter(|&id| already_open(id).is_none()))
            .await?;
        ids()
            .map(|id| {
                already_open(id).map_or_else(|| Segment::read(id, loaded.get(id)).map(Rc::new), Ok)
            })
            .collect()
    }

    /// Runs `read` on the current snapshot, and again on a newer one if a write took its parts away meanwhile.
    async fn reading<T>(&self, read: impl AsyncFn(&Snapshot) -> Result<T>) -> Result<T> {
        let mut snapshot = self.keeper.current(self).await?;
        loop {
            match read(&snapshot).await {
                Err(error) if error.code == Code::Damaged => {
                    let read_from =
                        std::mem::replace(&mut snapshot, self.keeper.caught_up(self).await?);
                    if Rc::ptr_eq(&read_from, &snapshot) {
                        return Err(error);
                    }
                }
                result => return result,
            }
        }
    }
}
