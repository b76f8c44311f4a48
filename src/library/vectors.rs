//! The vectors of a library. They are known by the fingerprint of their text and not by their place, so rewriting a
//! segment or changing one paragraph of a document leaves them valid.

use super::{
    Library,
    draft::Draft,
    manifest::{VectorBatch, Vectors},
    parts::{PartSet, decode},
    snapshot::Snapshot,
};
use crate::search::vectors::wrong_length;
use crate::{
    base::{
        finding::{Finding, Result},
        store::Bytes,
    },
    search::vectors::{Embedder, Probe, fingerprint_of, row_bytes, write_row},
};
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// Batches are merged up to this size.
const BATCH_BYTES: usize = 2_000_000;
const MOST_SMALL_BATCHES: usize = 8;
/// Below any cosine.
pub(super) const NO_VECTOR: f32 = -2.0;

/// A passage that has no vector yet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unembedded {
    pub fingerprint: u64,
    pub text: String,
}

/// Vectors to be stored: rows as [`crate::search::vectors`] lays them out.
pub struct NewVectors {
    pub dimensions: usize,
    pub rows: Vec<u8>,
}

impl NewVectors {
    /// `windows` holds the vectors of each passage. One of another length than the first is left out.
    pub fn of(passages: &[Unembedded], windows: &[Vec<Vec<f32>>]) -> Self {
        let mut new = Self {
            dimensions: windows.iter().flatten().next().map_or(0, Vec::len),
            rows: Vec::new(),
        };
        for (passage, vectors) in passages.iter().zip(windows) {
            for vector in vectors
                .iter()
                .filter(|vector| vector.len() == new.dimensions)
            {
                write_row(&mut new.rows, passage.fingerprint, vector);
            }
        }
        new
    }
}

/// Where each passage's rows are.
#[derive(Default)]
pub(super) struct VectorIndex {
    batches: Vec<Bytes>,
    row_bytes: usize,
    /// For each passage, removed ones included.
    fingerprints: Vec<u64>,
    places: Vec<Rows>,
}

#[derive(Clone, Copy, Default)]
struct Rows {
    batch: u32,
    first: u32,
    count: u32,
}

impl VectorIndex {
    /// The rows of a passage. It has none until it is embedded.
    pub fn rows(&self, passage: usize) -> std::slice::Chunks<'_, u8> {
        let Rows {
            batch,
            first,
            count,
        } = self.places[passage];
        let rows = self
            .batches
            .get(batch as usize)
            .map_or(&[][..], |batch| &batch[first as usize * self.row_bytes..]);
        rows[..count as usize * self.row_bytes].chunks(self.row_bytes)
    }

    /// Each passage's cosine with the query: that of its best window.
    pub fn cosines(&self, query: &[f32]) -> Vec<f32> {
        let probe = Probe::new(query);
        let mut by_row = Vec::with_capacity(self.places.len() + 4);
        let mut starts = Vec::new();
        for batch in &self.batches {
            starts.push(by_row.len());
            probe.scan(batch, &mut by_row);
        }
        let best = |&Rows {
                        batch,
                        first,
                        count,
                    }: &Rows| match count {
            0 => NO_VECTOR,
            1 => by_row[starts[batch as usize] + first as usize],
            _ => by_row[starts[batch as usize] + first as usize..][..count as usize]
                .iter()
                .copied()
                .fold(-1.0, f32::max),
        };
        self.places.iter().map(best).collect()
    }

    pub fn embedded(&self) -> usize {
        self.places.iter().filter(|rows| rows.count > 0).count()
    }

    fn fingerprints_in_use(&self) -> HashSet<u64> {
        self.fingerprints
            .iter()
            .zip(&self.places)
            .filter(|(_, rows)| rows.count > 0)
            .map(|(&known, _)| known)
            .collect()
    }
}

impl Library {
    pub(super) async fn vector_index(&self, snapshot: &Snapshot) -> Result<Rc<VectorIndex>> {
        if let Some(index) = snapshot.vector_index.get() {
            return Ok(index.clone());
        }
        let vectors = snapshot.manifest.vectors.as_ref();
        let batches = || {
            vectors
                .into_iter()
                .flat_map(|vectors| &vectors.batches)
                .map(|batch| batch.part)
        };
        let lists = || {
            snapshot
                .segments
                .iter()
                .map(|placed| placed.segment.catalogue.fingerprints)
        };
        let parts = self.parts.load(batches().chain(lists())).await?;
        let mut index = VectorIndex {
            row_bytes: row_bytes(vectors.map_or(0, |vectors| vectors.dimensions)),
            ..Default::default()
        };
        for list in lists() {
            index.fingerprints.extend(
                decode::<Vec<[u8; 8]>>(parts.get(list))?
                    .into_iter()
                    .map(u64::from_le_bytes),
            );
        }
        if index.fingerprints.len() != snapshot.length_norms.len() {
            return Err(Finding::damaged("fingerprints"));
        }
        let mut stored = HashMap::<u64, Rows>::default();
        for (batch, part) in (0..).zip(batches()) {
            for (row, bytes) in (0..).zip(parts.get(part).chunks_exact(index.row_bytes)) {
                let rows = stored.entry(fingerprint_of(bytes)).or_insert(Rows {
                    batch,
                    first: row,
                    count: 0,
                });
                rows.count += u32::from(rows.batch == batch && rows.first + rows.count == row);
            }
            index.batches.extend(parts.0.get(&part).cloned());
        }
        let place = |(passage, known)| {
            stored
                .get(known)
                .filter(|_| snapshot.is_live(passage))
                .copied()
                .unwrap_or_default()
        };
        index.places = (0..).zip(&index.fingerprints).map(place).collect();
        Ok(snapshot.vector_index.get_or_init(|| Rc::new(index)).clone())
    }

    /// Up to `limit` passages with distinct texts that have no vector from this embedder.
    pub async fn unembedded(&self, embedder: &str, limit: usize) -> Result<Vec<Unembedded>> {
        self.reading(async |snapshot| {
            let index = self.vector_index(snapshot).await?;
            let is_same = snapshot.manifest.vectors_by(embedder).is_some();
            let mut seen = HashSet::default();
            let is_wanted = |&passage: &u32| {
                snapshot.is_live(passage)
                    && !(is_same && index.places[passage as usize].count > 0)
                    && seen.insert(index.fingerprints[passage as usize])
            };
            let wanted: Vec<_> = (0..index.places.len() as u32)
                .filter(is_wanted)
                .take(limit)
                .collect();
            let loaded = self
                .load_passages(snapshot, &wanted)
                .await?
                .into_iter()
                .zip(wanted);
            let unembedded = loaded.map(|(loaded, passage)| Unembedded {
                fingerprint: index.fingerprints[passage as usize],
                text: loaded.info.text_to_embed(&loaded.chunk, &loaded.details),
            });
            Ok(unembedded.collect())
        })
        .await
    }

    /// Stores vectors. The first from another embedder replace all the old ones, which are safe until then.
    pub async fn add_vectors(&self, embedder: &Embedder, new: &NewVectors) -> Result<()> {
        self.commit(async |snapshot, draft| {
            let kept = snapshot
                .manifest
                .vectors_by(&embedder.id)
                .filter(|old| !old.batches.is_empty());
            if let Some(old) = kept.filter(|old| old.dimensions != new.dimensions) {
                return Err(wrong_length(&embedder.name, new.dimensions, old.dimensions));
            }
            let mut batches = kept.map(|old| old.batches.clone()).unwrap_or_default();
            batches.push(VectorBatch {
                part: draft.parts.add(&new.rows),
                bytes: new.rows.len(),
                published: false,
            });
            draft.manifest.vectors = Some(Vectors {
                embedder: embedder.clone(),
                dimensions: new.dimensions,
                batches,
            });
            Ok(())
        })
        .await?;
        self.tidy(true).await;
        Ok(())
    }

    /// Merges small batches when there are many. With `all`, or when most rows are stale, it rewrites every batch.
    pub(super) async fn tidy_vectors(
        &self,
        snapshot: &Snapshot,
        draft: &mut Draft,
        all: bool,
    ) -> Result<()> {
        let Some(vectors) = &mut draft.manifest.vectors else {
            return Ok(());
        };
        let index = self.vector_index(snapshot).await?;
        let used: usize = index
            .places
            .iter()
            .map(|rows| rows.count as usize * index.row_bytes)
            .sum();
        let stale = vectors
            .batches
            .iter()
            .map(|batch| batch.bytes)
            .sum::<usize>()
            .saturating_sub(used);
        let small = vectors
            .batches
            .iter()
            .rev()
            .take_while(|batch| batch.bytes < BATCH_BYTES)
            .count();
        let first = if all || stale > used.max(BATCH_BYTES) {
            0
        } else if small > MOST_SMALL_BATCHES {
            vectors.batches.len() - small
        } else {
            return Ok(());
        };
        vectors.batches.truncate(first);
        vectors
            .batches
            .extend(rewritten(&index, first, &mut draft.parts));
        Ok(())
    }
}

/// The rows in use from the batch `first` on, in the order of their passages, so that a scan reads straight through.
fn rewritten(index: &VectorIndex, first: usize, parts: &mut PartSet) -> Vec<VectorBatch> {
    let mut batches = Vec::new();
    let mut open = Vec::new();
    let mut unwritten = index.fingerprints_in_use();
    let mut close = |open: &mut Vec<u8>| {
        if !open.is_empty() {
            batches.push(VectorBatch {
                part: parts.add(open),
                bytes: open.len(),
                published: false,
            });
        }
        open.clear();
    };
    for (passage, rows) in index.places.iter().enumerate() {
        if rows.count > 0
            && rows.batch as usize >= first
            && unwritten.remove(&index.fingerprints[passage])
        {
            for row in index.rows(passage) {
                open.extend_from_slice(row);
            }
        }
        if open.len() >= BATCH_BYTES {
            close(&mut open);
        }
    }
    close(&mut open);
    batches
}
