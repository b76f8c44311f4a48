//! Files, and what is kept about them beside their documents: enough to skip one that has not changed, to show a
//! PDF's pages and to read a table again with other choices.

use super::{
    Chunked, ImportStatus, Library,
    draft::Draft,
    parts::PartId,
    snapshot::{Place, Snapshot},
};
use crate::{
    base::{
        finding::{Code, Result},
        store::Bytes,
    },
    ingest::{Choices, Document},
};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

/// Part of every stored hash.
const SALT: u128 = 1;
/// Small enough for any static host.
const PIECE_BYTES: usize = 8_000_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    /// Of the file's bytes. `None` once its documents are no longer what it gave.
    pub hash: Option<PartId>,
    /// The file itself, in pieces. It is kept for PDFs and records.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub original: Vec<PartId>,
    /// For records: the fields found.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choices: Option<Choices>,
}

pub struct FileImport {
    pub path: String,
    pub documents: Vec<Chunked>,
    pub source: Source,
    pub original: Option<Bytes>,
}

/// What a removal took away, to be put back.
pub struct Removed {
    pub(super) documents: Vec<Chunked>,
    pub(super) sources: Vec<(String, Source, Vec<Bytes>)>,
    pub(super) renamed: Vec<String>,
}

impl Source {
    pub fn hash_of(bytes: &[u8]) -> PartId {
        PartId::of(&(xxhash_rust::xxh3::xxh3_128(bytes) ^ SALT).to_le_bytes())
    }

    /// Whether each record is a document of its own, below the file's path.
    pub(super) fn is_split(&self) -> bool {
        self.choices
            .as_ref()
            .is_some_and(|choices| choices.key.is_some())
    }

    /// Whether its original has rows that the library no longer has.
    pub(super) fn has_lost_rows(&self) -> bool {
        self.is_split() && self.hash.is_none()
    }
}

impl Snapshot {
    /// The path of the file that a document came from.
    pub(super) fn source_of<'a>(&'a self, id: &'a str) -> Option<(&'a str, &'a Source)> {
        let above = id.match_indices('/').map(|(at, _)| &id[..at]);
        let known = above
            .chain([id])
            .filter_map(|path| Some((path, self.manifest.sources.get(path)?)));
        known
            .rev()
            .find(|(path, source)| *path == id || source.is_split())
    }

    pub(super) fn places_from(&self, path: &str) -> Vec<Place> {
        let is_own = |place: &Place| {
            let id = &self.info(*place).id;
            id.starts_with(path) && self.source_of(id).is_some_and(|(own, _)| own == path)
        };
        match self.manifest.sources.get(path) {
            Some(source) if source.is_split() => self.places().filter(is_own).collect(),
            _ => self.find(path).into_iter().collect(),
        }
    }

    /// The documents with these ids. An id that ends in `/` and names no document stands for a folder.
    fn places_named(&self, id: &str) -> Vec<Place> {
        match self.find(id) {
            None if id.ends_with('/') => self
                .places()
                .filter(|&place| self.info(place).id.starts_with(id))
                .collect(),
            place => place.into_iter().collect(),
        }
    }

    /// The same document under the title that the user chose for `id`, if they chose one.
    pub(super) fn retitled(&self, id: &str, new: &Chunked) -> Option<Chunked> {
        self.manifest
            .renamed
            .iter()
            .find(|renamed| *renamed == id)?;
        let title = self.info(self.find(id)?).title.clone();
        Some(Chunked::new(Document {
            title,
            ..new.clone().into_document()
        }))
    }

    /// Forgets the files that have no document left.
    pub(super) fn forget_unused_sources(&mut self) {
        let mut renamed = std::mem::take(&mut self.manifest.renamed);
        renamed.retain(|id| self.find(id).is_some());
        self.manifest.renamed = renamed;
        if self.manifest.sources.is_empty() {
            return;
        }
        let paths = self
            .places()
            .filter_map(|place| self.source_of(&self.info(place).id));
        let used: HashSet<String> = paths.map(|(path, _)| path.to_owned()).collect();
        self.manifest.sources.retain(|path, _| used.contains(path));
    }
}

impl Draft {
    pub(super) fn note_renamed(&mut self, id: &str) {
        self.manifest.renamed.retain(|other| other != id);
        self.manifest.renamed.push(id.to_owned());
    }

    pub(super) fn put_back_source(
        &mut self,
        (path, source, pieces): &(String, Source, Vec<Bytes>),
    ) {
        self.manifest.sources.insert(path.clone(), source.clone());
        self.parts
            .0
            .extend(source.original.iter().copied().zip(pieces.iter().cloned()));
    }

    /// Removes a document, and notes that its file no longer matches.
    pub(super) fn remove_from_file(&mut self, snapshot: &Snapshot, place: Place) {
        self.remove(place);
        let id = &snapshot.info(place).id;
        match snapshot.source_of(id) {
            Some((path, source)) if !source.is_split() => drop(self.manifest.sources.remove(path)),
            Some((path, _)) => self
                .manifest
                .sources
                .get_mut(path)
                .into_iter()
                .for_each(|source| source.hash = None),
            None => {}
        }
    }
}

impl Library {
    pub async fn source(&self, path: &str) -> Result<Option<Source>> {
        self.reading(async |snapshot| Ok(snapshot.manifest.sources.get(path).cloned()))
            .await
    }

    /// The pieces of a file that was kept.
    pub async fn original(&self, path: &str) -> Result<Vec<Bytes>> {
        self.reading(async |snapshot| {
            let source = snapshot
                .manifest
                .sources
                .get(path)
                .filter(|source| !source.original.is_empty());
            let absent = || {
                Code::NotFound
                    .because(phrase!("The original file was not kept."))
                    .fix(phrase!("Import the file again."))
            };
            self.pieces(source.ok_or_else(absent)?).await
        })
        .await
    }

    async fn pieces(&self, source: &Source) -> Result<Vec<Bytes>> {
        let parts = self.parts.load(source.original.iter().copied()).await?;
        Ok(source
            .original
            .iter()
            .filter_map(|id| parts.0.get(id).cloned())
            .collect())
    }

    /// Stores files, whose paths must differ, each in the place of whatever came from its path before.
    pub async fn add_files(&self, files: &[FileImport]) -> Result<Vec<ImportStatus>> {
        self.change(async |snapshot, draft| {
            let read = || files.iter().flat_map(|file| &file.documents);
            let retitled: Vec<_> = read()
                .map(|new| snapshot.retitled(&new.info.id, new))
                .collect();
            let documents: Vec<_> = read()
                .zip(&retitled)
                .map(|(new, own)| own.as_ref().unwrap_or(new))
                .collect();
            let mut added = draft.add(snapshot, &documents)?.into_iter();
            let mut statuses = Vec::new();
            for FileImport {
                path,
                documents,
                source,
                original,
            } in files
            {
                let old = snapshot.places_from(path);
                let ids = documents
                    .iter()
                    .map(|new| &new.info.id)
                    .collect::<HashSet<_>>();
                for &place in old
                    .iter()
                    .filter(|&&place| !ids.contains(&snapshot.info(place).id))
                {
                    draft.remove(place);
                }
                let unchanged = added
                    .by_ref()
                    .take(documents.len())
                    .filter(|status| *status == ImportStatus::Unchanged)
                    .count();
                statuses.push(match old.len() {
                    0 => ImportStatus::Added,
                    count if count == unchanged && count == documents.len() => {
                        ImportStatus::Unchanged
                    }
                    _ => ImportStatus::Updated,
                });
                let pieces = original
                    .iter()
                    .flat_map(|bytes| bytes.chunks(PIECE_BYTES))
                    .map(|piece| draft.parts.add(piece));
                draft.manifest.note_read(path);
                draft.manifest.sources.insert(
                    path.clone(),
                    Source {
                        original: pieces.collect(),
                        ..source.clone()
                    },
                );
            }
            Ok(statuses)
        })
        .await
    }

    /// Gives a document another title. Its id and its file stay.
    pub async fn rename(&self, id: &str, title: &str) -> Result<()> {
        self.change(async |snapshot, draft| {
            let place = snapshot
                .find(id)
                .ok_or_else(|| super::read::no_such_document(id))?;
            let old = self
                .load_documents(snapshot, &[place])
                .await?
                .swap_remove(0)
                .into_document();
            draft.remove(place);
            draft.note_renamed(id);
            draft.append(&[&Chunked::new(Document {
                title: title.to_owned(),
                ..old
            })]);
            Ok(())
        })
        .await
    }

    /// Removes a document or a folder, and returns all that [`Self::restore`] needs.
    pub async fn take(&self, id: &str) -> Result<Removed> {
        self.change(async |snapshot, draft| {
            let places = snapshot.places_named(id);
            for &place in &places {
                draft.remove_from_file(snapshot, place);
            }
            self.copy(snapshot, &places).await
        })
        .await
    }

    pub(super) async fn copy(&self, snapshot: &Snapshot, places: &[Place]) -> Result<Removed> {
        let mut sources = Vec::<(String, _, _)>::new();
        for &place in places {
            let source = snapshot.source_of(&snapshot.info(place).id);
            if let Some((path, source)) =
                source.filter(|(path, _)| sources.last().is_none_or(|(last, ..)| last != path))
            {
                sources.push((path.to_owned(), source.clone(), self.pieces(source).await?));
            }
        }
        Ok(Removed {
            documents: self.load_documents(snapshot, places).await?,
            sources,
            renamed: snapshot.manifest.renamed.clone(),
        })
    }

    /// Puts back what was taken, except where something else has its id by now.
    pub async fn restore(&self, removed: &Removed) -> Result<()> {
        self.change(async |snapshot, draft| {
            let absent: Vec<_> = removed
                .documents
                .iter()
                .filter(|old| snapshot.find(&old.info.id).is_none())
                .collect();
            draft.add(snapshot, &absent)?;
            for old in absent
                .iter()
                .filter(|old| removed.renamed.contains(&old.info.id))
            {
                draft.note_renamed(&old.info.id);
            }
            for source in removed
                .sources
                .iter()
                .filter(|(path, ..)| !snapshot.manifest.sources.contains_key(path))
            {
                draft.put_back_source(source);
            }
            Ok(())
        })
        .await
    }
}
