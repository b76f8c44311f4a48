//! The one stored value of a library that changes.

use super::{Source, parts::PartId};
use crate::{
    finding::{Finding, Result},
    ingest::record::{Field, default_fields},
    search::{
        analyzer,
        vectors::{Embedder, MOST_DIMENSIONS},
    },
    versioned,
};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Covers the manifest and every kind of part.
const VERSION: u32 = 1;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    pub analyzer: u32,
    pub fields: Vec<Field>,
    pub segments: Vec<SegmentEntry>,
    pub vectors: Option<Vectors>,
    /// The files that documents were made from, by path.
    pub sources: BTreeMap<String, Source>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Vectors {
    pub embedder: Embedder,
    pub dimensions: usize,
    pub batches: Vec<VectorBatch>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct VectorBatch {
    pub part: PartId,
    pub bytes: usize,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SegmentEntry {
    pub catalogue: PartId,
    /// The positions of its documents that have been removed or replaced.
    pub removed: BTreeSet<u32>,
}

impl Default for Manifest {
    fn default() -> Self {
        Self {
            version: VERSION,
            analyzer: analyzer::VERSION,
            fields: default_fields(),
            segments: Vec::new(),
            vectors: None,
            sources: BTreeMap::new(),
        }
    }
}

impl Manifest {
    pub fn vectors_by(&self, embedder: &str) -> Option<&Vectors> {
        self.vectors.as_ref().filter(|vectors| vectors.embedder.id == embedder)
    }

    pub fn read(stored: Option<&[u8]>) -> Result<Self> {
        let manifest = stored.map_or_else(|| Ok(Self::default()), |bytes| versioned::read(bytes, VERSION))?;
        if manifest.vectors.as_ref().is_some_and(|vectors| vectors.dimensions > MOST_DIMENSIONS) {
            return Err(Finding::damaged("dimensions"));
        }
        // Analysing it again would only make the newer version do the same.
        if manifest.analyzer > analyzer::VERSION { Err(Finding::newer_version()) } else { Ok(manifest) }
    }
}
