//! How a library comes by its snapshots.

use super::{Library, Manifest, snapshot::Snapshot};
use crate::{base::finding::Result, search::analyzer};
use futures::future::LocalBoxFuture;
use std::{cell::Cell, rc::Rc};

/// A program carries only the code of the kind that it makes.
pub(super) trait Keeper {
    /// The one to read from, which need not be the latest.
    fn current<'a>(&'a self, library: &'a Library) -> LocalBoxFuture<'a, Result<Rc<Snapshot>>>;
    /// The latest, after a part was missed.
    fn caught_up<'a>(&'a self, library: &'a Library) -> LocalBoxFuture<'a, Result<Rc<Snapshot>>>;
}

/// That of a library in a store.
#[derive(Default)]
pub(super) struct Stored {
    could_not_rebuild: Cell<bool>,
}

impl Keeper for Stored {
    fn current<'a>(&'a self, library: &'a Library) -> LocalBoxFuture<'a, Result<Rc<Snapshot>>> {
        Box::pin(async {
            let known = library.current.borrow().clone();
            let snapshot = match known {
                Some(snapshot) => snapshot,
                None => library.latest().await?,
            };
            // A publication would have to be downloaded whole. An old index is still sound, so it also serves where
            // there is no room for a new one.
            let Manifest {
                analyzer, hosted, ..
            } = &snapshot.manifest;
            if *analyzer == analyzer::VERSION || hosted.is_some() || self.could_not_rebuild.get() {
                return Ok(snapshot);
            }
            self.could_not_rebuild
                .set(library.analyse_again().await.is_err());
            library.latest().await
        })
    }

    fn caught_up<'a>(&'a self, library: &'a Library) -> LocalBoxFuture<'a, Result<Rc<Snapshot>>> {
        library.caught_up()
    }
}
