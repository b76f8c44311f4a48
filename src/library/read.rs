//! Listing documents and reading their text.

use super::{
    Chunked, DocumentInfo, Library,
    parts::PartSet,
    snapshot::{Place, Snapshot},
};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        json,
    },
    ingest::{Details, Document, chunk::Chunk, record::Field},
    search::{Passage, analyzer::Folded, vectors::Embedder},
};
use serde::{Deserialize, Serialize};
use std::{borrow::Cow, ops::Range};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    pub documents: usize,
    pub passages: usize,
    pub embedded: usize,
    /// What made the vectors.
    pub embedder: Option<Embedder>,
    /// The keyword index when all of it is in memory: dictionary, postings, lengths and catalogues.
    pub index_bytes: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    /// How many documents match, of which `documents` is a stretch.
    pub total: usize,
    pub documents: Vec<DocumentInfo>,
}

/// A passage with all that is stored about it.
pub(super) struct Loaded<'a> {
    pub info: &'a DocumentInfo,
    pub details: Details,
    pub index: usize,
    pub chunk: Chunk,
}

impl Loaded<'_> {
    /// The fields that are kept with it but not searched, each with its text.
    pub fn stored_only(&self) -> impl Iterator<Item = (&str, Cow<'_, str>)> {
        let fields = self
            .details
            .stored_only()
            .map(|(name, value)| (name.as_str(), json::plain(value)));
        let in_text = self
            .chunk
            .stored_only()
            .map(|(name, text)| (name, text.into()));
        fields.chain(in_text).chain(
            self.details
                .title_unsearchable
                .then(|| ("title", self.info.title.as_str().into())),
        )
    }

    pub fn passage(&self) -> Passage {
        self.info.passage(self.index, &self.chunk, &self.details)
    }
}

impl Snapshot {
    /// The documents whose id or title contains `containing`, sorted by id.
    pub(super) fn sorted(&self, containing: &str) -> Vec<&DocumentInfo> {
        let wanted = Folded::new(containing.trim()).text;
        let contains = |text: &str| wanted.is_empty() || Folded::new(text).text.contains(&wanted);
        let infos = self.places().map(|place| self.info(place));
        let mut infos: Vec<_> = infos
            .filter(|info| contains(&info.id) || contains(&info.title))
            .collect();
        infos.sort_unstable_by_key(|info| &info.id);
        infos
    }
}

impl Library {
    /// Counting the embedded passages reads every vector, so it is done only `with_vectors`.
    pub async fn stats(&self, with_vectors: bool) -> Result<Stats> {
        self.reading(async |snapshot| {
            let mut index_bytes = size_of_val(&snapshot.length_norms[..]);
            for catalogue in snapshot
                .segments
                .iter()
                .map(|placed| &placed.segment.catalogue)
            {
                let entry_bytes =
                    |info: &DocumentInfo| size_of_val(info) + info.id.len() + info.title.len();
                index_bytes += size_of_val(&catalogue.lengths[..])
                    + catalogue
                        .shards
                        .iter()
                        .map(|shard| shard.bytes as usize)
                        .sum::<usize>()
                    + catalogue.documents.iter().map(entry_bytes).sum::<usize>();
            }
            let embedder = snapshot
                .manifest
                .vectors
                .as_ref()
                .map(|vectors| vectors.embedder.clone());
            let embedded = if with_vectors && embedder.is_some() {
                self.vector_index(snapshot).await?.embedded()
            } else {
                0
            };
            Ok(Stats {
                documents: snapshot.documents,
                passages: snapshot.passages,
                embedded,
                embedder,
                index_bytes,
            })
        })
        .await
    }

    pub async fn fields(&self) -> Result<Vec<Field>> {
        self.reading(async |snapshot| Ok(snapshot.manifest.fields.clone()))
            .await
    }

    /// A stretch of the documents whose id or title contains `containing`, sorted by id.
    pub async fn list(&self, containing: &str, range: Range<usize>) -> Result<Listing> {
        self.reading(async |snapshot| {
            let infos = snapshot.sorted(containing);
            let total = infos.len();
            Ok(Listing {
                total,
                documents: infos
                    .into_iter()
                    .skip(range.start)
                    .take(range.len())
                    .cloned()
                    .collect(),
            })
        })
        .await
    }

    pub async fn document(&self, id: &str) -> Result<Chunked> {
        self.reading(async |snapshot| {
            let place = snapshot.find(id).ok_or_else(|| no_such_document(id))?;
            self.load_documents(snapshot, &[place])
                .await?
                .pop()
                .ok_or_else(|| no_such_document(id))
        })
        .await
    }

    /// Every document, whole.
    pub async fn documents(&self) -> Result<Vec<Document>> {
        let all = self.reading(async |snapshot| {
            self.load_documents(snapshot, &snapshot.places().collect::<Vec<_>>())
                .await
        });
        Ok(all.await?.into_iter().map(Chunked::into_document).collect())
    }

    /// The passages of a document whose positions are in `range`.
    pub async fn passages(&self, id: &str, range: Range<usize>) -> Result<Vec<Passage>> {
        self.reading(async |snapshot| {
            let place = snapshot.find(id).ok_or_else(|| no_such_document(id))?;
            let wanted: Vec<_> = snapshot
                .passages_of(place)
                .skip(range.start)
                .take(range.len())
                .collect();
            Ok(self
                .load_passages(snapshot, &wanted)
                .await?
                .iter()
                .map(Loaded::passage)
                .collect())
        })
        .await
    }

    async fn load_blocks(&self, snapshot: &Snapshot, passages: Vec<u32>) -> Result<PartSet> {
        let block_of = |passage| {
            let (segment, passage) = snapshot.locate(passage);
            segment.block_of(passage).0
        };
        self.parts.load(passages.into_iter().map(block_of)).await
    }

    pub(super) async fn load_passages<'a>(
        &self,
        snapshot: &'a Snapshot,
        passages: &[u32],
    ) -> Result<Vec<Loaded<'a>>> {
        let first_of = |passage| snapshot.passages_of(snapshot.place_of(passage)).start;
        let read = |passage, blocks: &PartSet| {
            let (segment, number) = snapshot.locate(passage);
            segment.passage(number, blocks)
        };
        let blocks = self.load_blocks(snapshot, passages.to_vec()).await?;
        let mut stored = Vec::new();
        let mut firsts = Vec::new();
        for &passage in passages {
            let own = read(passage, &blocks)?;
            if !own.has_details() {
                firsts.push(first_of(passage));
            }
            stored.push((passage, own));
        }
        let blocks = self.load_blocks(snapshot, firsts).await?;
        let mut loaded = Vec::new();
        for (passage, own) in stored {
            let details = match own.has_details() {
                true => own.details()?,
                false => read(first_of(passage), &blocks)?.details()?,
            };
            loaded.push(Loaded {
                info: snapshot.info(snapshot.place_of(passage)),
                details,
                index: (passage - first_of(passage)) as usize,
                chunk: own.chunk.into_owned(),
            });
        }
        Ok(loaded)
    }

    pub(super) async fn load_documents(
        &self,
        snapshot: &Snapshot,
        places: &[Place],
    ) -> Result<Vec<Chunked>> {
        let blocks = self
            .load_blocks(
                snapshot,
                places
                    .iter()
                    .flat_map(|&place| snapshot.passages_of(place))
                    .collect(),
            )
            .await?;
        let load = |&place: &Place| {
            let segment = &snapshot.segments[place.segment].segment;
            let stored = segment
                .passages_of(place.document)
                .map(|passage| segment.passage(passage, &blocks));
            let stored = stored.collect::<Result<Vec<_>>>()?;
            let details = stored[0].details()?;
            let chunks = stored
                .into_iter()
                .map(|passage| passage.chunk.into_owned())
                .collect();
            Ok(Chunked {
                info: snapshot.info(place).clone(),
                details,
                chunks,
            })
        };
        places.iter().map(load).collect()
    }
}

pub(super) fn no_such_document(id: &str) -> Finding {
    Code::NotFound
        .because(phrase!("There is no document “{id}”.", id = id))
        .fix(phrase!(
            "It may have been removed. Look in the list of documents."
        ))
}
