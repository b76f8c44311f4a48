//! Which files were read by an older release's converters, and would gain from being read again.

use super::{Library, PartId, manifest::Manifest};
use crate::{base::finding::Result, ingest::Document};
use serde::{Deserialize, Serialize};

/// Raise it when a converter improves. The first release recorded none.
pub(super) const VERSION: u32 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outdated {
    pub path: String,
    /// Whether the library holds the file itself.
    pub is_kept: bool,
}

impl Manifest {
    /// Call it before the file's source is recorded.
    pub(super) fn note_read(&mut self, path: &str) {
        if self.readers < VERSION {
            self.readers = VERSION;
            for path in self.sources.keys() {
                self.outdated.push(path.clone());
            }
        }
        self.outdated.retain(|other| other != path);
    }
}

impl Library {
    /// A publication is its owner's to read again, and pasted text has no file.
    #[doc(hidden)]
    pub async fn outdated(&self) -> Result<Vec<Outdated>> {
        self.reading(async |snapshot| {
            let manifest = &snapshot.manifest;
            let listed: foldhash::HashSet<_> = manifest.outdated.iter().collect();
            let mut outdated = Vec::new();
            for (path, source) in manifest
                .sources
                .iter()
                .filter(|_| manifest.hosted.is_none())
            {
                let is_kept = !source.original.is_empty();
                if (manifest.readers < VERSION || listed.contains(path))
                    && (is_kept || source.hash.is_some())
                {
                    outdated.push(Outdated {
                        path: path.clone(),
                        is_kept,
                    });
                }
            }
            Ok(outdated)
        })
        .await
    }

    /// Gives the documents of a file that has not changed the titles that they have now, which the user may have chosen.
    #[doc(hidden)]
    pub async fn keep_titles(&self, documents: &mut [Document]) -> Result<()> {
        self.reading(async |snapshot| {
            let title = |new: &Document| {
                snapshot
                    .find(&new.id)
                    .map(|place| snapshot.info(place).title.clone())
            };
            Ok(documents.iter().map(title).collect::<Vec<_>>())
        })
        .await?
        .into_iter()
        .zip(documents)
        .for_each(|(title, new)| new.title = title.unwrap_or(std::mem::take(&mut new.title)));
        Ok(())
    }

    /// Whether a file was read before and, as far as is known, has not changed since.
    #[doc(hidden)]
    pub async fn has_read(&self, path: &str, hash: Option<PartId>) -> Result<bool> {
        let known = self.source(path).await?;
        Ok(known.is_some_and(|known| known.hash.is_none() || known.hash == hash))
    }
}
