//! The next state of the library, being put together.

use super::{
    Chunked, ImportStatus,
    manifest::{Manifest, SegmentEntry},
    parts::PartSet,
    segment::Segment,
    snapshot::{Place, Snapshot},
};
use crate::base::{
    finding::{Code, Result},
    json,
    limits::WORKSPACE_PASSAGES,
    store::Bytes,
};
use foldhash::HashMap;
use std::{ops::Range, rc::Rc};

/// A segment is closed at about this many passages, which bounds the work of rewriting it.
pub(super) const SEGMENT_PASSAGES: u32 = 20_000;

pub(super) struct Draft {
    pub manifest: Manifest,
    /// One for each of the manifest's entries.
    pub segments: Vec<Rc<Segment>>,
    pub parts: PartSet,
}

impl Draft {
    pub fn remove(&mut self, place: Place) {
        self.manifest.segments[place.segment]
            .removed
            .insert(place.document);
    }

    /// Puts segments of these documents in the place of the segments in `range`.
    pub fn splice(&mut self, range: Range<usize>, documents: &[&Chunked]) {
        let mut passages = 0;
        let batches = documents.split_inclusive(|document| {
            passages += document.info.passages;
            passages >= SEGMENT_PASSAGES && std::mem::take(&mut passages) > 0
        });
        let built: Vec<_> = batches
            .map(|batch| Rc::new(Segment::build(batch, &mut self.parts)))
            .collect();
        let published = self.manifest.segments[range.clone()]
            .iter()
            .any(|entry| entry.published);
        let entries = built.iter().map(|segment| SegmentEntry {
            catalogue: segment.id,
            removed: Default::default(),
            published,
        });
        self.manifest.segments.splice(range.clone(), entries);
        self.segments.splice(range, built);
    }

    pub fn append(&mut self, documents: &[&Chunked]) {
        self.splice(self.segments.len()..self.segments.len(), documents);
    }

    pub fn add(
        &mut self,
        snapshot: &Snapshot,
        documents: &[&Chunked],
    ) -> Result<Vec<ImportStatus>> {
        let mut newest = HashMap::<&str, usize>::default();
        let mut statuses = Vec::with_capacity(documents.len());
        for (position, Chunked { info, .. }) in documents.iter().copied().enumerate() {
            let earlier = newest
                .get(info.id.as_str())
                .map(|&earlier| &documents[earlier].info);
            let status = match earlier
                .or_else(|| snapshot.find(&info.id).map(|place| snapshot.info(place)))
            {
                None => ImportStatus::Added,
                Some(old) if old.hash == info.hash => ImportStatus::Unchanged,
                Some(_) => ImportStatus::Updated,
            };
            if status != ImportStatus::Unchanged {
                newest.insert(&info.id, position);
            }
            statuses.push(status);
        }
        let mut changed: Vec<_> = newest.into_values().collect();
        changed.sort_unstable();
        let changed: Vec<_> = changed
            .into_iter()
            .map(|position| documents[position])
            .collect();
        let mut passages = snapshot.passages;
        for document in &changed {
            passages += document.chunks.len();
            if let Some(place) = snapshot.find(&document.info.id) {
                passages -= snapshot.info(place).passages as usize;
                self.remove_from_file(snapshot, place);
            }
        }
        if passages > WORKSPACE_PASSAGES {
            return Err(Code::LimitExceeded
                .because(phrase!(
                    "A workspace holds at most {limit} passages.",
                    limit = WORKSPACE_PASSAGES
                ))
                .fix(phrase!(
                    "Remove some documents, or put these in another workspace."
                )));
        }
        self.append(&changed);
        Ok(statuses)
    }

    pub fn into_snapshot(mut self) -> (Snapshot, PartSet) {
        let entries = std::mem::take(&mut self.manifest.segments)
            .into_iter()
            .zip(self.segments);
        let in_use = entries
            .filter(|(entry, segment)| entry.removed.len() < segment.catalogue.documents.len());
        let segments;
        (self.manifest.segments, segments) = in_use.unzip();
        let mut snapshot = Snapshot::new(None, self.manifest, segments);
        snapshot.forget_unused_sources();
        snapshot.stored = Some(Bytes::from(json::write(&snapshot.manifest).into_bytes()));
        (snapshot, self.parts)
    }

    pub fn of(snapshot: &Snapshot) -> Self {
        let segments = snapshot
            .segments
            .iter()
            .map(|placed| placed.segment.clone())
            .collect();
        Self {
            manifest: snapshot.manifest.clone(),
            segments,
            parts: PartSet::default(),
        }
    }
}
