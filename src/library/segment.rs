//! A segment: one immutable batch of documents, stored as a catalogue, index shards and blocks of text.

use super::{
    chunked::{Chunked, DocumentInfo},
    indexing::index_passage,
    parts::{PartId, PartSet, decode},
};
use crate::{
    base::{
        finding::{Finding, Result},
        json,
    },
    ingest::{Details, chunk::Chunk},
    search::{
        indexer::Indexer,
        shard::{self, Shard},
    },
};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use std::{borrow::Cow, cell::OnceCell, ops::Range};
use xxhash_rust::xxh3::xxh3_64;

/// A hit costs one block, so blocks are small.
pub const BLOCK_BYTES: usize = 24 * 1024;
/// Details this short are stored with every passage, which spares a hit its document's first block.
const SHORT_DETAILS: usize = 200;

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

impl ShardEntry {
    fn of(shards: Vec<(Vec<u8>, Vec<u8>)>, parts: &mut PartSet) -> Vec<Self> {
        let to_entry = |(first_key, shard): (_, Vec<u8>)| Self {
            first_key,
            part: parts.add(&shard),
            bytes: shard.len() as u32,
        };
        shards.into_iter().map(to_entry).collect()
    }
}

/// A block is a list of these, each encoded on its own so that one can be read without the others.
#[derive(Serialize, Deserialize)]
pub struct StoredPassage<'a> {
    pub chunk: Cow<'a, Chunk>,
    /// The document's [`Details`] as JSON. Any passage but the first may lack them.
    details: String,
}

impl StoredPassage<'_> {
    pub fn has_details(&self) -> bool {
        !self.details.is_empty()
    }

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
        let mut blocks = BlockWriter::new(BLOCK_BYTES);
        let mut fingerprints = Vec::new();
        for document in documents {
            let details = json::write(&document.details);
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
                let details = if index == 0 || details.len() <= SHORT_DETAILS {
                    details.clone()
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
        let catalogue = Catalogue {
            documents: documents
                .iter()
                .map(|document| document.info.clone())
                .collect(),
            lengths: indexed.lengths,
            shards: ShardEntry::of(indexed.shards, parts),
            blocks: blocks.written,
            fingerprints: parts.add_encoded(&fingerprints),
        };
        Self::new(parts.add_encoded(&catalogue), catalogue)
    }

    /// Adds its passages and terms to `parts` again, in blocks and shards of another size. Returns the catalogue that leads to those.
    pub fn recut(mut self, block_bytes: usize, parts: &mut PartSet) -> Result<PartId> {
        let mut blocks = BlockWriter::new(block_bytes);
        for passage in 0..self.catalogue.lengths.len() as u32 {
            blocks.push(&self.passage(passage, parts)?, parts);
        }
        blocks.close(parts);
        self.catalogue.blocks = blocks.written;
        let shards = self
            .catalogue
            .shards
            .iter()
            .map(|shard| Shard::new(parts.get(shard.part)));
        // A search reads fewer shards than blocks, so they may be larger.
        let shards = shard::write_sized(
            shards.flat_map(|shard| shard.starting_with(&[])),
            BLOCK_BYTES.min(block_bytes * 3 / 2),
        );
        self.catalogue.shards = ShardEntry::of(shards, parts);
        Ok(parts.add_encoded(&self.catalogue))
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

#[derive(Default)]
struct BlockWriter {
    block_bytes: usize,
    written: Vec<(u32, PartId)>,
    open: Vec<u8>,
    first: u32,
    next: u32,
}

impl BlockWriter {
    fn new(block_bytes: usize) -> Self {
        Self {
            block_bytes,
            ..Self::default()
        }
    }

    fn push(&mut self, passage: &StoredPassage, parts: &mut PartSet) {
        let record = postcard::to_allocvec(passage).unwrap_or_default();
        self.open
            .extend(postcard::to_allocvec(&record.len()).unwrap_or_default());
        self.open.extend(record);
        self.next += 1;
        if self.open.len() >= self.block_bytes {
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
