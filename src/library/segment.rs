//! A segment: one immutable batch of documents, stored as a catalogue, index shards and blocks of text.

use super::{
    chunked::{Chunked, DocumentInfo},
    parts::{PartId, PartSet, decode},
};
use crate::{
    base::{
        finding::{Finding, Result},
        json,
    },
    ingest::{Details, chunk::Chunk, record::SHORT_VALUE},
    search::{indexer::Indexer, score::HEADING_WEIGHT},
};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{borrow::Cow, cell::OnceCell, ops::Range};
use xxhash_rust::xxh3::xxh3_64;

/// A hit costs one block, so blocks are small.
const BLOCK_BYTES: usize = 24 * 1024;

#[derive(Serialize, Deserialize)]
pub struct Catalogue {
    pub documents: Vec<DocumentInfo>,
    /// The length of each passage, for BM25.
    pub lengths: Vec<u32>,
    pub shards: Vec<ShardEntry>,
    /// Each block with the number of its first passage.
    pub blocks: Vec<(u32, PartId)>,
    /// The list of each passage's fingerprint, by which its vectors are found.
    pub fingerprints: PartId,
}

#[derive(Serialize, Deserialize)]
pub struct ShardEntry {
    first_key: Vec<u8>,
    pub part: PartId,
    pub bytes: u32,
}

/// A block is a list of these, each encoded on its own so that one can be read without the others.
#[derive(Serialize, Deserialize)]
pub struct StoredPassage<'a> {
    pub chunk: Cow<'a, Chunk>,
    /// The document's [`Details`] as JSON, with its first passage only.
    details: String,
}

impl StoredPassage<'_> {
    pub fn details(&self) -> Result<Details> {
        json::parse(&self.details).map_err(Finding::damaged)
    }
}

pub struct Segment {
    /// The id of its catalogue.
    pub id: PartId,
    pub catalogue: Catalogue,
    /// The first passage of each document, then the number of passages.
    starts: Vec<u32>,
    by_id: OnceCell<HashMap<String, u32>>,
}

impl Segment {
    /// Indexes the documents and adds the segment's parts to `parts`.
    pub fn build(documents: &[&Chunked], parts: &mut PartSet) -> Self {
        let mut indexer = Indexer::default();
        let mut blocks = BlockWriter::default();
        let mut fingerprints = Vec::new();
        for document in documents {
            for (index, chunk) in document.chunks.iter().enumerate() {
                index_passage(&mut indexer, document, index);
                fingerprints.push(
                    xxh3_64(
                        document
                            .info
                            .text_to_embed(chunk, &document.details)
                            .as_bytes(),
                    )
                    .to_le_bytes(),
                );
                let details = if index == 0 {
                    json::write(&document.details)
                } else {
                    String::new()
                };
                blocks.push(
                    &StoredPassage {
                        chunk: Cow::Borrowed(chunk),
                        details,
                    },
                    parts,
                );
            }
        }
        blocks.close(parts);
        let indexed = indexer.finish();
        let to_entry = |(first_key, shard): (_, Vec<u8>)| ShardEntry {
            first_key,
            part: parts.add(&shard),
            bytes: shard.len() as u32,
        };
        let catalogue = Catalogue {
            documents: documents
                .iter()
                .map(|document| document.info.clone())
                .collect(),
            lengths: indexed.lengths,
            shards: indexed.shards.into_iter().map(to_entry).collect(),
            blocks: blocks.written,
            fingerprints: parts.add_encoded(&fingerprints),
        };
        Self::new(parts.add_encoded(&catalogue), catalogue)
    }

    pub fn read(id: PartId, bytes: &[u8]) -> Result<Self> {
        let segment = Self::new(id, decode(bytes)?);
        let Catalogue {
            documents,
            lengths,
            blocks,
            ..
        } = &segment.catalogue;
        let is_sound = segment.starts.last() == Some(&(lengths.len() as u32))
            && documents.iter().all(|document| document.passages > 0)
            && blocks.first().is_some_and(|&(first, _)| first == 0)
            && blocks.is_sorted_by_key(|&(first, _)| first);
        if is_sound {
            Ok(segment)
        } else {
            Err(Finding::damaged(id))
        }
    }

    fn new(id: PartId, catalogue: Catalogue) -> Self {
        let mut starts = vec![0_u32];
        for (position, document) in catalogue.documents.iter().enumerate() {
            starts.push(starts[position].saturating_add(document.passages));
        }
        Self {
            id,
            catalogue,
            starts,
            by_id: OnceCell::new(),
        }
    }

    pub fn parts(&self) -> impl Iterator<Item = PartId> {
        let Catalogue {
            shards,
            blocks,
            fingerprints,
            ..
        } = &self.catalogue;
        shards
            .iter()
            .map(|shard| shard.part)
            .chain(blocks.iter().map(|&(_, part)| part))
            .chain([self.id, *fingerprints])
    }

    pub fn position_of(&self, id: &str) -> Option<u32> {
        let ids = || {
            self.catalogue
                .documents
                .iter()
                .map(|document| document.id.clone())
                .zip(0..)
                .collect()
        };
        self.by_id.get_or_init(ids).get(id).copied()
    }

    pub fn passages_of(&self, document: u32) -> Range<u32> {
        self.starts[document as usize]..self.starts[document as usize + 1]
    }

    pub fn document_of(&self, passage: u32) -> u32 {
        self.starts.partition_point(|&start| start <= passage) as u32 - 1
    }

    /// The shards that may hold keys starting with `prefix`.
    pub fn shards_for(&self, prefix: &[u8]) -> impl Iterator<Item = PartId> {
        let shards = &self.catalogue.shards;
        let later = shards.partition_point(|shard| *shard.first_key <= *prefix);
        let following = shards[later..]
            .iter()
            .take_while(move |shard| shard.first_key.starts_with(prefix));
        shards[..later]
            .last()
            .into_iter()
            .chain(following)
            .map(|shard| shard.part)
    }

    /// The block that holds a passage, and the passage's position in it.
    pub fn block_of(&self, passage: u32) -> (PartId, u32) {
        let blocks = &self.catalogue.blocks;
        let (first, part) = blocks[blocks.partition_point(|&(first, _)| first <= passage) - 1];
        (part, passage - first)
    }

    /// A passage from its block, which must be among `parts`.
    pub fn passage(&self, passage: u32, parts: &PartSet) -> Result<StoredPassage<'static>> {
        let (block, position) = self.block_of(passage);
        let (mut record, mut rest): (&[u8], _) = (&[], parts.get(block));
        for _ in 0..=position {
            (record, rest) = postcard::take_from_bytes(rest).map_err(Finding::damaged)?;
        }
        decode(record)
    }
}

fn index_passage(
    indexer: &mut Indexer,
    Chunked {
        info,
        details,
        chunks,
    }: &Chunked,
    index: usize,
) {
    let chunk = &chunks[index];
    let language = info.language;
    if details.title_unsearchable {
        indexer.stored(&info.title, language);
    } else {
        indexer.searchable(&info.title, language, HEADING_WEIGHT);
    }
    for heading in chunk.headings.iter() {
        indexer.searchable(heading, language, HEADING_WEIGHT);
    }
    for text in chunk.searchable() {
        indexer.searchable(text, language, 1);
    }
    for (_, text) in chunk.stored_only() {
        indexer.stored(text, language);
    }
    if index == 0 {
        for (_, value) in details.stored_only() {
            indexer.stored(&json::plain(value), language);
        }
        for (name, value) in &details.fields {
            if details.record.is_none() {
                indexer.searchable(&json::plain(value), language, 1);
            }
            let values = one_or_many(value).iter().map(json::plain);
            for value in values.filter(|value| value.len() <= SHORT_VALUE) {
                indexer.field_value(name, &value);
            }
        }
    }
    indexer.end_passage();
}

pub fn one_or_many(value: &Value) -> &[Value] {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
}

#[derive(Default)]
struct BlockWriter {
    written: Vec<(u32, PartId)>,
    open: Vec<u8>,
    first: u32,
    next: u32,
}

impl BlockWriter {
    fn push(&mut self, passage: &StoredPassage, parts: &mut PartSet) {
        let record = postcard::to_allocvec(passage).unwrap_or_default();
        self.open
            .extend(postcard::to_allocvec(&record.len()).unwrap_or_default());
        self.open.extend(record);
        self.next += 1;
        if self.open.len() >= BLOCK_BYTES {
            self.close(parts);
        }
    }

    fn close(&mut self, parts: &mut PartSet) {
        if !self.open.is_empty() {
            self.written.push((self.first, parts.add(&self.open)));
            self.open.clear();
            self.first = self.next;
        }
    }
}
