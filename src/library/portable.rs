//! A library on its way into or out of a pack.

use super::{
    Library, Manifest, PartId,
    draft::Draft,
    parts::PartSet,
    segment::{BLOCK_BYTES, Segment},
    snapshot::Snapshot,
};
use crate::{
    base::{
        finding::{Finding, Result},
        json,
        store::{Bytes, Commit},
    },
    search::analyzer,
};
use std::{collections::BTreeMap, rc::Rc};

pub struct Portable {
    pub manifest: Manifest,
    pub parts: BTreeMap<PartId, Bytes>,
}

/// Smaller blocks compress too badly.
const SMALLEST_BLOCK: usize = 3 * 1024;

impl Portable {
    /// The same library for a static host, where a visitor downloads the list of all blocks and one for each hit. The
    /// sum is least where a block's size goes with the root of the text's.
    pub(crate) fn in_small_parts(self) -> Result<Self> {
        let Self {
            mut manifest,
            parts,
        } = self;
        let mut parts = PartSet(parts.into_iter().collect());
        let open = |manifest: &Manifest, parts: &PartSet| -> Result<Vec<Segment>> {
            let catalogues = manifest.segments.iter().map(|entry| entry.catalogue);
            catalogues
                .map(|id| Segment::read(id, parts.get(id)))
                .collect()
        };
        let segments = open(&manifest, &parts)?;
        let documents = segments
            .iter()
            .flat_map(|segment| &segment.catalogue.documents);
        let text: u64 = documents.map(|info| u64::from(info.bytes)).sum();
        let block_bytes = ((4 * text).isqrt() as usize).clamp(SMALLEST_BLOCK, BLOCK_BYTES);
        for (entry, segment) in manifest.segments.iter_mut().zip(segments) {
            entry.catalogue = segment.recut(block_bytes, &mut parts)?;
        }
        let segments = open(&manifest, &parts)?.into_iter().map(Rc::new).collect();
        let in_use = Snapshot::new(None, manifest.clone(), segments).parts();
        let parts = parts
            .0
            .into_iter()
            .filter(|(id, _)| in_use.contains(id))
            .collect();
        Ok(Self { manifest, parts })
    }
}

impl Library {
    /// Everything that is in the library, and nothing that was removed from it.
    pub async fn export(&self, with_originals: bool) -> Result<Portable> {
        self.reading(async |snapshot| {
            let mut draft = Draft::of(snapshot);
            let is_old = std::mem::replace(&mut draft.manifest.analyzer, analyzer::VERSION)
                != analyzer::VERSION;
            for (segment, entry) in snapshot.manifest.segments.iter().enumerate().rev() {
                if is_old || !entry.removed.is_empty() {
                    self.rewrite(snapshot, &mut draft, segment..segment + 1)
                        .await?;
                }
            }
            self.tidy_vectors(snapshot, &mut draft, true).await?;
            // A file whose original stays behind must be read again when it is next imported, and a table by the same key.
            draft.manifest.sources.retain(|_, source| {
                if source.original.is_empty() || (with_originals && !source.has_lost_rows()) {
                    return true;
                }
                (source.hash, source.original, source.columns) = Default::default();
                source.is_split()
            });
            draft.manifest.set_hosted(None);
            let (exported, PartSet(mut parts)) = draft.into_snapshot();
            let stored = self
                .parts
                .load(
                    exported
                        .parts()
                        .into_iter()
                        .filter(|id| !parts.contains_key(id)),
                )
                .await?;
            parts.extend(stored.0);
            let mut sorted = BTreeMap::new();
            for (id, bytes) in parts.into_iter() {
                drop(sorted.insert(id, bytes));
            }
            Ok(Portable {
                manifest: exported.manifest,
                parts: sorted,
            })
        })
        .await
    }

    /// Makes this library the one given, whose parts have been checked against their ids. All of it is stored or none.
    pub async fn import(&self, Portable { manifest, parts }: &Portable) -> Result<()> {
        let mut manifest = manifest.checked()?;
        // A file must not be able to send the library to a host.
        manifest.set_hosted(None);
        let stored = Bytes::from(json::write(&manifest).into_bytes());
        let part = |id: PartId| parts.get(&id).ok_or_else(|| Finding::damaged(id));
        let segments = manifest
            .segments
            .iter()
            .map(|entry| Segment::read(entry.catalogue, part(entry.catalogue)?).map(Rc::new));
        let segments = segments.collect::<Result<_>>()?;
        let mut put = vec![(self.manifest_key.clone(), stored)];
        for id in Snapshot::new(None, manifest, segments).parts() {
            put.push((self.parts.key(id), part(id)?.clone()));
        }
        self.store
            .commit(&Commit {
                delete_prefixes: vec![self.parts.prefix.clone()],
                put,
                ..Commit::default()
            })
            .await?;
        self.refresh().await
    }
}
