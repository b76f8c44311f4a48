//! Changing the library. Each change is one commit, so it happens whole or not at all.

use super::{
    Chunked, Library,
    draft::{Draft, SEGMENT_PASSAGES},
    manifest::Manifest,
    parts::PartId,
    snapshot::Snapshot,
};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        json,
        store::Commit,
    },
    ingest::record::{self, Field},
    search::analyzer,
};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use std::{ops::Range, rc::Rc};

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
        Self {
            id,
            status: ImportStatus::Refused,
            findings: vec![finding],
        }
    }
}

impl Snapshot {
    pub(super) fn parts(&self) -> HashSet<PartId> {
        let vectors = self
            .manifest
            .vectors
            .iter()
            .flat_map(|vectors| &vectors.batches)
            .map(|batch| batch.part);
        self.segments
            .iter()
            .flat_map(|placed| placed.segment.parts())
            .chain(vectors)
            .chain(
                self.manifest
                    .sources
                    .values()
                    .flat_map(|source| source.original.iter().copied()),
            )
            .collect()
    }

    /// Segments worth rewriting as one: any that is largely removed, or the smallest few of too many.
    fn untidy_segments(&self) -> Option<Range<usize>> {
        let live = |segment| {
            self.places_in(segment)
                .map(|place| self.info(place).passages as usize)
                .sum::<usize>()
        };
        let sizes = (0..self.segments.len()).map(live).collect::<Vec<_>>();
        let own = self.manifest.first_own();
        let is_wasteful = |&segment: &usize| {
            sizes[segment] * 3 < self.segments[segment].segment.catalogue.lengths.len() * 2
        };
        if let Some(segment) = (own..sizes.len()).find(is_wasteful) {
            return Some(segment..segment + 1);
        }
        let (passages, first) = sizes
            .windows(MERGED_AT_ONCE)
            .map(|window| window.iter().sum::<usize>())
            .zip(0..)
            .skip(own)
            .min()?;
        (sizes.len() - own > MOST_SEGMENTS && passages <= 2 * SEGMENT_PASSAGES as usize)
            .then(|| first..first + MERGED_AT_ONCE)
    }
}

impl Library {
    /// Adds documents, replacing any with the same id. Of several with one id, the last is kept.
    pub async fn add(&self, documents: &[Chunked]) -> Result<Vec<ImportStatus>> {
        self.change(async |snapshot, draft| {
            draft.add(snapshot, &documents.iter().collect::<Vec<_>>())
        })
        .await
    }

    /// Removes documents. An id that is not there is passed over.
    pub async fn remove(&self, ids: &[String]) -> Result<()> {
        self.change(async |snapshot, draft| {
            for place in ids.iter().filter_map(|id| snapshot.find(id)) {
                draft.remove_from_file(snapshot, place);
            }
            Ok(())
        })
        .await
    }

    /// Removes every document, even from a library too damaged to open.
    pub async fn clear(&self) -> Result<()> {
        let _turn = self.writing.lock().await;
        let mut empty = Manifest::default();
        match Manifest::read(
            self.store
                .get_one(self.manifest_key.clone())
                .await?
                .as_deref(),
        ) {
            Ok(manifest) => empty.fields = manifest.fields,
            Err(error) if error.code == Code::Damaged => {}
            Err(error) => return Err(error),
        }
        let put = vec![(
            self.manifest_key.clone(),
            json::write(&empty).into_bytes().into(),
        )];
        self.store
            .commit(&Commit {
                delete_prefixes: vec![self.parts.prefix.clone()],
                put,
                ..Commit::default()
            })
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
            for (old, place) in self
                .load_documents(snapshot, &places)
                .await?
                .into_iter()
                .zip(places)
            {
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

    pub async fn declare_synonyms(&self, groups: &[Vec<String>]) -> Result<()> {
        self.change(async |_, draft| {
            draft.manifest.synonyms = groups.to_vec();
            Ok(())
        })
        .await
    }

    /// Rebuilds the index if another version of the analyzer made it.
    pub(super) async fn analyse_again(&self) -> Result<()> {
        self.commit(async |snapshot, draft| {
            if std::mem::replace(&mut draft.manifest.analyzer, analyzer::VERSION)
                != analyzer::VERSION
            {
                self.rewrite(snapshot, draft, 0..snapshot.segments.len())
                    .await?;
            }
            Ok(())
        })
        .await
    }

    pub(super) async fn rewrite(
        &self,
        snapshot: &Snapshot,
        draft: &mut Draft,
        segments: Range<usize>,
    ) -> Result<()> {
        let places: Vec<_> = segments
            .clone()
            .flat_map(|segment| snapshot.places_in(segment))
            .collect();
        let documents = self.load_documents(snapshot, &places).await?;
        draft.splice(segments, &documents.iter().collect::<Vec<_>>());
        Ok(())
    }

    /// Commits an edit, then tidies up.
    pub(super) async fn change<T>(
        &self,
        edit: impl AsyncFn(&Snapshot, &mut Draft) -> Result<T>,
    ) -> Result<T> {
        let outcome = self.commit(edit).await?;
        self.tidy(false).await;
        Ok(outcome)
    }

    /// Tidying needs spare room. If it fails nothing is lost, and the next change tries again.
    ///
    /// Tidying vectors reads them all, which a visitor who has not asked for a publication's must be spared.
    pub(super) async fn tidy(&self, vectors_in_use: bool) {
        let tidy = async |snapshot: &Snapshot, draft: &mut Draft| match snapshot.untidy_segments() {
            Some(segments) => self.rewrite(snapshot, draft, segments).await,
            None if snapshot.manifest.hosted.is_some() && !vectors_in_use => Ok(()),
            None => self.tidy_vectors(snapshot, draft, false).await,
        };
        let _ = self.commit(tidy).await;
    }

    /// Applies `edit` to the latest state and stores the result. If another tab wrote first, it starts again.
    pub(super) async fn commit<T>(
        &self,
        edit: impl AsyncFn(&Snapshot, &mut Draft) -> Result<T>,
    ) -> Result<T> {
        let _turn = self.writing.lock().await;
        loop {
            let old = self.latest().await?;
            let mut draft = Draft::of(&old);
            let result = edit(&old, &mut draft).await;
            let is_settled = match &result {
                Ok(_) => draft.manifest == old.manifest || self.store_draft(&old, draft).await?,
                Err(error) => {
                    error.code != Code::Damaged || self.latest().await?.stored == old.stored
                }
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
        let manifest = new
            .stored
            .clone()
            .map(|bytes| (self.manifest_key.clone(), bytes));
        let commit = Commit {
            expect: Some((self.manifest_key.clone(), old.stored.clone())),
            delete: unused.iter().map(|&id| self.parts.key(id)).collect(),
            put: parts
                .0
                .iter()
                .map(|(&id, bytes)| (self.parts.key(id), bytes.clone()))
                .chain(manifest)
                .collect(),
            ..Commit::default()
        };
        let is_stored = self.store.commit(&commit).await?;
        if is_stored {
            for id in unused.into_iter() {
                self.parts.forget(id);
            }
            self.parts.keep(&parts);
            self.parts.published_at.replace(
                new.manifest
                    .hosted
                    .as_ref()
                    .map(|hosted| hosted.url.clone()),
            );
            self.current.replace(Some(Rc::new(new)));
        }
        Ok(is_stored)
    }
}
