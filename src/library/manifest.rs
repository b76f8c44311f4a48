//! The one stored value of a library that changes.

use super::{Source, parts::PartId};
use crate::{
    base::{
        finding::{Finding, Result},
        versioned,
    },
    ingest::record::{Field, default_fields},
    search::{
        analyzer,
        vectors::{Embedder, MOST_DIMENSIONS},
    },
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hosted: Option<Hosted>,
    /// Groups of words or phrases, each of which finds the others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub synonyms: Vec<Vec<String>>,
    /// The version of the converters that read the files, but for those that are `outdated`.
    #[serde(default)]
    pub(super) readers: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) outdated: Vec<String>,
    /// The documents whose titles the user chose.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) renamed: Vec<String>,
}

/// The publication that a library follows. Its parts are stored only once they have been needed.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Hosted {
    pub url: String,
    /// The hash of what was at `url`.
    pub publication: PartId,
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
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub published: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SegmentEntry {
    pub catalogue: PartId,
    /// The positions of its documents that have been removed or replaced.
    pub removed: BTreeSet<u32>,
    /// Published segments come first, and are never merged with the visitor's own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub published: bool,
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
            hosted: None,
            synonyms: Vec::new(),
            readers: 0,
            outdated: Vec::new(),
            renamed: Vec::new(),
        }
    }
}

impl Manifest {
    /// Marks all that it holds as coming from this publication, or from none.
    pub(super) fn set_hosted(&mut self, hosted: Option<Hosted>) {
        let published = hosted.is_some();
        for entry in self.segments.iter_mut() {
            entry.published = published;
        }
        for batch in self
            .vectors
            .iter_mut()
            .flat_map(|vectors| &mut vectors.batches)
        {
            batch.published = published;
        }
        self.hosted = hosted;
    }

    /// The position of the first segment that is not published.
    pub(super) fn first_own(&self) -> usize {
        self.segments
            .iter()
            .take_while(|entry| entry.published)
            .count()
    }

    pub fn vectors_by(&self, embedder: &str) -> Option<&Vectors> {
        self.vectors
            .as_ref()
            .filter(|vectors| vectors.embedder.id == embedder)
    }

    /// A copy of one that came inside something else, refused as [`Self::read`] would refuse it.
    pub(super) fn checked(&self) -> Result<Self> {
        Self::read(Some(crate::base::json::write(self).as_bytes()))
    }

    pub fn read(stored: Option<&[u8]>) -> Result<Self> {
        let manifest = stored.map_or_else(
            || Ok(Self::default()),
            |bytes| versioned::read(bytes, VERSION),
        )?;
        if manifest
            .vectors
            .as_ref()
            .is_some_and(|vectors| vectors.dimensions > MOST_DIMENSIONS)
        {
            return Err(Finding::damaged("dimensions"));
        }
        // Analysing it again would only make the newer version do the same.
        if manifest.analyzer > analyzer::VERSION {
            Err(Finding::newer_version())
        } else {
            Ok(manifest)
        }
    }
}
