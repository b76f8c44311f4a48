//! Following a pack on a static host: its parts are fetched as they are needed, and a new publication takes the place
//! of the last while the visitor's own documents stay.

use super::{
    Library, Manifest, PartId, Portable,
    draft::Draft,
    manifest::{Hosted, Vectors},
    parts::{PartSet, Parts},
    segment::{Catalogue, Segment},
    snapshot::Snapshot,
};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        store::{Bytes, Commit},
    },
    library::pack::{PARTS_FOLDER, Pack},
};
use futures::{StreamExt, TryStreamExt, future::LocalBoxFuture, stream};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::rc::Rc;

/// Browsers fail requests when thousands are waiting.
const FETCHED_AT_ONCE: usize = 32;

#[derive(Serialize, Deserialize)]
pub struct Publication {
    /// Changes whenever anything that is published does.
    pub id: PartId,
    /// Its settings, as a pack has them.
    pub workspace: Value,
}

fn incomplete(url: &str) -> Finding {
    Code::Damaged
        .because(phrase!(
            "A part of the published knowledge base is missing or damaged ({url}).",
            url = url
        ))
        .fix(phrase!(
            "Try again in a moment. If it lasts, the site’s owner must upload the whole site again."
        ))
}

impl Parts {
    pub(super) async fn download(&self, url: &str, fresh: bool) -> Result<Bytes> {
        self.host
            .as_ref()
            .ok_or_else(|| incomplete(url))?
            .fetch(url, fresh)
            .await
    }

    async fn fetch_one(&self, pack: &str, id: PartId) -> Result<Bytes> {
        let path = pack.split(['?', '#']).next().unwrap_or(pack);
        let url = format!(
            "{}{PARTS_FOLDER}/{id}",
            path.trim_end_matches(|last| last != '/')
        );
        // A cache may have kept a wrong answer from halfway through an upload.
        for fresh in [false, true] {
            match self.download(&url, fresh).await {
                Ok(bytes) if PartId::of(&bytes) == id => return Ok(bytes),
                Err(error) if error.code != Code::NotFound => return Err(error),
                _ => {}
            }
        }
        Err(incomplete(&url))
    }

    /// Downloads parts of the pack at this URL, and checks them.
    pub(super) async fn fetch(&self, pack: &str, ids: &[PartId]) -> Result<PartSet> {
        let download = async |id: PartId| self.fetch_one(pack, id).await.map(|bytes| (id, bytes));
        let downloads = stream::iter(ids.iter().copied())
            .map(&download)
            .buffer_unordered(FETCHED_AT_ONCE);
        downloads.try_collect().await.map(PartSet)
    }

    pub(super) async fn put(&self, parts: &PartSet) -> Result<()> {
        let put = parts
            .0
            .iter()
            .map(|(&id, bytes)| (self.key(id), bytes.clone()))
            .collect();
        self.store
            .commit(&Commit {
                put,
                ..Commit::default()
            })
            .await
            .map(drop)
    }
}

impl Library {
    /// Takes in what is published at `url` now: a pack's manifest or a whole pack. On an error nothing has changed.
    pub async fn follow(&self, url: &str) -> Result<Publication> {
        let bytes = self.parts.download(url, true).await?;
        let Pack {
            workspace,
            library: Portable { manifest, parts },
            ..
        } = Pack::read_hosted(&bytes).await?;
        let id = PartId::of(&bytes);
        let mut published = manifest.checked()?;
        published.set_hosted(Some(Hosted {
            url: url.to_owned(),
            publication: id,
        }));
        self.commit(async |old, draft| {
            if old.manifest.hosted == published.hosted {
                return Ok(());
            }
            let catalogues: Vec<_> = published
                .segments
                .iter()
                .map(|entry| entry.catalogue)
                .collect();
            if parts.is_empty() {
                draft.parts = self.parts.fetch(url, &catalogues).await?;
            }
            draft
                .parts
                .0
                .extend(parts.iter().map(|(&id, bytes)| (id, bytes.clone())));
            let mut segments = Vec::new();
            for id in catalogues {
                segments.push(Rc::new(Segment::read(id, draft.parts.get(id))?));
            }
            draft.republish(old, published.clone(), segments);
            Ok(())
        })
        .await?;
        Ok(Publication { id, workspace })
    }

    /// The latest snapshot after a part was missed. The usual cause is a publication newer than the one being read.
    pub(super) fn caught_up(&self) -> LocalBoxFuture<'_, Result<Rc<Snapshot>>> {
        Box::pin(async {
            let url = self.parts.published_at.borrow().clone();
            if let Some(url) = url {
                // If this fails too, the missing part is still the thing to report.
                let _ = self.follow(&url).await;
            }
            self.latest().await
        })
    }

    /// Stores every part of the publication, so that nothing needs the network.
    pub async fn fetch_everything(&self) -> Result<()> {
        let snapshot = self.caught_up().await?;
        let Some(hosted) = &snapshot.manifest.hosted else {
            return Ok(());
        };
        for ids in snapshot
            .parts()
            .into_iter()
            .collect::<Vec<_>>()
            .chunks(4 * FETCHED_AT_ONCE)
        {
            let absent = self.parts.read_stored(ids, &mut PartSet::default()).await?;
            self.parts
                .put(&self.parts.fetch(&hosted.url, &absent).await?)
                .await?;
        }
        self.store
            .put(self.complete_key(), &hosted.publication.to_bytes())
            .await
    }

    /// About how large the publication is, and whether all of it has been stored. `None` if there is none.
    pub async fn availability(&self) -> Result<Option<(u64, bool)>> {
        let snapshot = self.latest().await?;
        let Some(hosted) = &snapshot.manifest.hosted else {
            return Ok(None);
        };
        let batches = snapshot
            .manifest
            .vectors
            .iter()
            .flat_map(|vectors| &vectors.batches);
        let mut bytes = batches.fold(0_u64, |sum, batch| sum.saturating_add(batch.bytes as u64));
        for placed in &snapshot.segments[..snapshot.manifest.first_own()] {
            let Catalogue {
                shards, documents, ..
            } = &placed.segment.catalogue;
            let sizes = shards
                .iter()
                .map(|shard| shard.bytes)
                .chain(documents.iter().map(|info| info.bytes));
            bytes = sizes.fold(bytes, |sum, size| sum.saturating_add(size.into()));
        }
        let complete = self.store.get_one(self.complete_key()).await?;
        Ok(Some((
            bytes,
            complete.is_some_and(|id| *id == hosted.publication.to_bytes()),
        )))
    }

    /// It is among the parts, so that it goes when they do.
    fn complete_key(&self) -> String {
        format!("{}complete", self.parts.prefix)
    }
}

impl Draft {
    /// Puts a publication in the place of the last one. Where two documents share an id, the visitor's is kept.
    fn republish(&mut self, old: &Snapshot, mut new: Manifest, mut segments: Vec<Rc<Segment>>) {
        let own = old.manifest.first_own();
        for place in old.places().filter(|place| place.segment >= own) {
            let info = old.info(place);
            // Undoing a deletion makes a copy, which is not the visitor's own work.
            let has_it = |segment: &Segment| {
                segment
                    .position_of(&info.id)
                    .is_some_and(|at| segment.catalogue.documents[at as usize].hash == info.hash)
            };
            if old.segments[..own]
                .iter()
                .any(|placed| has_it(&placed.segment))
            {
                self.remove(place);
                continue;
            }
            for (entry, segment) in new.segments.iter_mut().zip(&segments) {
                entry.removed.extend(segment.position_of(&info.id));
            }
            new.sources.extend(
                old.source_of(&info.id)
                    .map(|(path, source)| (path.to_owned(), source.clone())),
            );
        }
        if own < old.segments.len() {
            new.analyzer = new.analyzer.min(old.manifest.analyzer);
        }
        new.vectors = merged(new.vectors.take(), self.manifest.vectors.take());
        new.segments.extend(self.manifest.segments.drain(own..));
        segments.extend(self.segments.drain(own..));
        (self.manifest, self.segments) = (new, segments);
    }
}

/// The published vectors with those that the visitor made, which stay valid for any text that has not changed.
fn merged(published: Option<Vectors>, old: Option<Vectors>) -> Option<Vectors> {
    let Some(mut own) = old else { return published };
    let chose_another = own.batches.iter().all(|batch| !batch.published);
    own.batches.retain(|batch| !batch.published);
    match published {
        Some(mut published)
            if published.embedder == own.embedder && published.dimensions == own.dimensions =>
        {
            published.batches.append(&mut own.batches);
            Some(published)
        }
        Some(published) if !chose_another || own.batches.is_empty() => Some(published),
        _ => Some(own).filter(|own| !own.batches.is_empty()),
    }
}
