//! Changing the library. Each change is one commit, so it happens whole or not at all.

use super::{
    Chunked, Library,
    manifest::{Manifest, SegmentEntry},
    parts::{PartId, PartSet},
    segment::Segment,
    snapshot::{Place, Snapshot},
};
use crate::{
    finding::{Code, Finding, Result},
    ingest::record::{self, Field},
    json,
    limits::WORKSPACE_PASSAGES,
    search::analyzer,
    store::{Bytes, Commit},
};
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use std::{ops::Range, rc::Rc};

/// A segment is closed at about this many passages, which bounds the work of rewriting it.
const SEGMENT_PASSAGES: u32 = 20_000;
/// With more segments than this, the smallest few neighbours are made one.
const MOST_SEGMENTS: usize = 16;
const MERGED_AT_ONCE: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Imported {
    pub id: String,
    pub status: ImportStatus,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ImportStatus {
    Added,
    Updated,
    Unchanged,
    Refused,
}

impl Imported {
    pub fn refused(id: String, finding: Finding) -> Self {
        Self { id, status: ImportStatus::Refused, findings: vec![finding] }
    }
}

/// The next state of the library, being put together.
pub(super) struct Draft {
    pub manifest: Manifest,
    /// One for each of the manifest's entries.
    segments: Vec<Rc<Segment>>,
    pub parts: PartSet,
}

impl Draft {
    fn remove(&mut self, place: Place) {
        self.manifest.segments[place.segment].removed.insert(place.document);
    }

    /// Puts segments of these documents in the place of the segments in `range`.
    fn splice(&mut self, range: Range<usize>, documents: &[&Chunked]) {
        let mut passages = 0;
        let batches = documents.split_inclusive(|document| {
            passages += document.info.passages;
            passages >= SEGMENT_PASSAGES && std::mem::take(&mut passages) > 0
        });
        let built: Vec<_> = batches.map(|batch| Rc::new(Segment::build(batch, &mut self.parts))).collect();
        let entries = built.iter().map(|segment| SegmentEntry { catalogue: segment.id, removed: Default::default() });
        self.manifest.segments.splice(range.clone(), entries);
        self.segments.splice(range, built);
    }

    fn append(&mut self, documents: &[&Chunked]) {
        self.splice(self.segments.len()..self.segments.len(), documents);
    }

    fn into_snapshot(mut self) -> (Snapshot, PartSet) {
        let entries = std::mem::take(&mut self.manifest.segments).into_iter().zip(self.segments);
        let in_use = entries.filter(|(entry, segment)| entry.removed.len() < segment.catalogue.documents.len());
        let segments;
        (self.manifest.segments, segments) = in_use.unzip();
        let stored = Bytes::from(json::write(&self.manifest).into_bytes());
        (Snapshot::new(Some(stored), self.manifest, segments), self.parts)
    }
}

impl Snapshot {
    pub(super) fn parts(&self) -> HashSet<PartId> {
        let vectors = self.manifest.vectors.iter().flat_map(|vectors| &vectors.batches).map(|batch| batch.part);
        self.segments.iter().flat_map(|placed| placed.segment.parts()).chain(vectors).collect()
    }

    /// Segments worth rewriting as one: any that is largely removed, or the smallest few of too many.
    fn untidy_segments(&self) -> Option<Range<usize>> {
        let live = |segment| self.places_in(segment).map(|place| self.info(place).passages as usize).sum::<usize>();
        let sizes: Vec<_> = (0..self.segments.len()).map(live).collect();
        let is_wasteful =
            |&segment: &usize| sizes[segment] * 3 < self.segments[segment].segment.catalogue.lengths.len() * 2;
        if let Some(segment) = (0..sizes.len()).find(is_wasteful) {
            return Some(segment..segment + 1);
        }
        let (passages, first) =
            sizes.windows(MERGED_AT_ONCE).map(|window| window.iter().sum::<usize>()).zip(0..).min()?;
        (sizes.len() > MOST_SEGMENTS && passages <= 2 * SEGMENT_PASSAGES as usize)
            .then(|| first..first + MERGED_AT_ONCE)
    }
}

impl Library {
    /// Adds documents, replacing any with the same id. Of several with one id, the last is kept.
    pub async fn add(&self, documents: &[Chunked]) -> Result<Vec<ImportStatus>> {
        self.change(async |snapshot, draft| {
            let mut newest = HashMap::<&str, usize>::default();
            let mut statuses = Vec::with_capacity(documents.len());
            for (position, Chunked { info, .. }) in documents.iter().enumerate() {
                let earlier = newest.get(info.id.as_str()).map(|&earlier| &documents[earlier].info);
                let status = match earlier.or_else(|| snapshot.find(&info.id).map(|place| snapshot.info(place))) {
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
            let changed: Vec<_> = changed.into_iter().map(|position| &documents[position]).collect();
            let mut passages = snapshot.passages;
            for document in &changed {
                passages += document.chunks.len();
                if let Some(place) = snapshot.find(&document.info.id) {
                    passages -= snapshot.info(place).passages as usize;
                    draft.remove(place);
                }
            }
            if passages > WORKSPACE_PASSAGES {
                return Err(Code::LimitExceeded
                    .because(phrase!("A workspace holds at most {limit} passages.", limit = WORKSPACE_PASSAGES))
                    .fix(phrase!("Remove some documents, or put these in another workspace.")));
            }
            draft.append(&changed);
            Ok(statuses)
        })
        .await
    }

    /// Removes documents. An id that is not there is passed over.
    pub async fn remove(&self, ids: &[String]) -> Result<()> {
        self.change(async |snapshot, draft| {
            ids.iter().filter_map(|id| snapshot.find(id)).for_each(|place| draft.remove(place));
            Ok(())
        })
        .await
    }

    /// Removes every document, even from a library too damaged to open.
    pub async fn clear(&self) -> Result<()> {
        let _turn = self.writing.lock().await;
        let mut empty = Manifest::default();
        match Manifest::read(self.store.get_one(self.manifest_key.clone()).await?.as_deref()) {
            Ok(manifest) => empty.fields = manifest.fields,
            Err(error) if error.code == Code::Damaged => {}
            Err(error) => return Err(error),
        }
        let put = vec![(self.manifest_key.clone(), json::write(&empty).into_bytes().into())];
        self.store
            .commit(&Commit { delete_prefixes: vec![self.parts.prefix.clone()], put, ..Commit::default() })
            .await?;
        self.parts.forget_all();
        self.refresh().await
    }

    /// Declares which fields of records are searchable, for those already here too.
    pub async fn declare_fields(&self, fields: &[Field]) -> Result<()> {
        self.change(async |snapshot, draft| {
            if snapshot.manifest.fields == fields {
                return Ok(());
            }
            draft.manifest.fields = fields.to_vec();
            let places: Vec<_> = snapshot.places().collect();
            let mut changed = Vec::new();
            for (old, place) in self.load_documents(snapshot, &places).await?.into_iter().zip(places) {
                let old = old.into_document();
                if let Some(new) = record::redeclare(&old, fields).filter(|new| *new != old) {
                    draft.remove(place);
                    changed.push(Chunked::new(new));
                }
            }
            draft.append(&changed.iter().collect::<Vec<_>>());
            Ok(())
        })
        .await
    }

    /// Rebuilds the index if another version of the analyzer made it.
    pub(super) async fn analyse_again(&self) -> Result<()> {
        self.commit(async |snapshot, draft| {
            if std::mem::replace(&mut draft.manifest.analyzer, analyzer::VERSION) != analyzer::VERSION {
                self.rewrite(snapshot, draft, 0..snapshot.segments.len()).await?;
            }
            Ok(())
        })
        .await
    }

    async fn rewrite(&self, snapshot: &Snapshot, draft: &mut Draft, segments: Range<usize>) -> Result<()> {
        let places: Vec<_> = segments.clone().flat_map(|segment| snapshot.places_in(segment)).collect();
        let documents = self.load_documents(snapshot, &places).await?;
        draft.splice(segments, &documents.iter().collect::<Vec<_>>());
        Ok(())
    }

    /// Commits an edit, then tidies up.
    async fn change<T>(&self, edit: impl AsyncFn(&Snapshot, &mut Draft) -> Result<T>) -> Result<T> {
        let outcome = self.commit(edit).await?;
        self.tidy().await;
        Ok(outcome)
    }

    /// Tidying needs spare room. If it fails nothing is lost, and the next change tries again.
    pub(super) async fn tidy(&self) {
        let tidy = async |snapshot: &Snapshot, draft: &mut Draft| match snapshot.untidy_segments() {
            Some(segments) => self.rewrite(snapshot, draft, segments).await,
            None => self.tidy_vectors(snapshot, draft, false).await,
        };
        let _ = self.commit(tidy).await;
    }

    /// Applies `edit` to the latest state and stores the result. If another tab wrote first, it starts again.
    pub(super) async fn commit<T>(&self, edit: impl AsyncFn(&Snapshot, &mut Draft) -> Result<T>) -> Result<T> {
        let _turn = self.writing.lock().await;
        loop {
            let old = self.latest().await?;
            let segments = old.segments.iter().map(|placed| placed.segment.clone()).collect();
            let mut draft = Draft { manifest: old.manifest.clone(), segments, parts: PartSet::default() };
            let result = edit(&old, &mut draft).await;
            let is_settled = match &result {
                Ok(_) => draft.manifest == old.manifest || self.store_draft(&old, draft).await?,
                Err(error) => error.code != Code::Damaged || self.latest().await?.stored == old.stored,
            };
            if is_settled {
                return result;
            }
        }
    }

    /// Stores the draft in place of `old`, unless the stored manifest is no longer that of `old`.
    async fn store_draft(&self, old: &Snapshot, draft: Draft) -> Result<bool> {
        let (new, parts) = draft.into_snapshot();
        let unused = &old.parts() - &new.parts();
        let manifest = new.stored.clone().map(|bytes| (self.manifest_key.clone(), bytes));
        let commit = Commit {
            expect: Some((self.manifest_key.clone(), old.stored.clone())),
            delete: unused.iter().map(|&id| self.parts.key(id)).collect(),
            put: parts.0.iter().map(|(&id, bytes)| (self.parts.key(id), bytes.clone())).chain(manifest).collect(),
            ..Commit::default()
        };
        let is_stored = self.store.commit(&commit).await?;
        if is_stored {
            unused.into_iter().for_each(|id| self.parts.forget(id));
            self.parts.keep(&parts);
            self.current.replace(Some(Rc::new(new)));
        }
        Ok(is_stored)
    }
}
