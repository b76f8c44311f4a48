//! The library at one moment, with the statistics that scoring needs.

use super::{
    chunked::DocumentInfo, manifest::Manifest, pages::Weighted, segment::Segment,
    vectors::VectorIndex,
};
use crate::{
    base::store::Bytes,
    search::{analyzer::Language, score::length_norm},
    text::script::Script,
};
use std::{cell::OnceCell, ops::Range, rc::Rc};

/// The length norm that marks the passages of removed documents.
const REMOVED: f32 = -1.0;

pub struct Snapshot {
    /// The manifest's bytes, to notice when another tab has written.
    pub stored: Option<Bytes>,
    pub manifest: Manifest,
    pub segments: Vec<Placed>,
    /// For each passage. Passages are numbered through all segments, removed ones included.
    pub length_norms: Vec<f32>,
    /// These leave out what was removed, so a library ranks the same however it came to hold what it holds.
    pub documents: usize,
    pub passages: usize,
    pub languages: Vec<Language>,
    pub scripts: Vec<Script>,
    /// Read when it is first needed.
    pub(super) vector_index: OnceCell<Rc<VectorIndex>>,
    /// And so are these.
    pub(super) weighted: OnceCell<Vec<Weighted>>,
}

pub struct Placed {
    pub segment: Rc<Segment>,
    /// The number of its first passage.
    pub base: u32,
}

/// A document by its segment and its position there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub segment: usize,
    pub document: u32,
}

impl Snapshot {
    pub fn new(stored: Option<Bytes>, manifest: Manifest, opened: Vec<Rc<Segment>>) -> Self {
        let mut next = 0;
        let place = |segment: Rc<Segment>| {
            let base = next;
            next += segment.catalogue.lengths.len() as u32;
            Placed { segment, base }
        };
        let segments = opened.into_iter().map(place).collect();
        let empty = Self {
            stored,
            manifest,
            segments,
            length_norms: Vec::new(),
            documents: 0,
            passages: 0,
            languages: Vec::new(),
            scripts: Vec::new(),
            vector_index: Default::default(),
            weighted: OnceCell::new(),
        };

        let mut lengths = vec![None; next as usize];
        let mut documents = 0;
        let mut languages = Vec::new();
        let mut scripts = Vec::new();
        for place in empty.places() {
            let info = empty.info(place);
            documents += 1;
            if let Err(place) = languages.binary_search(&info.language) {
                languages.insert(place, info.language);
            }
            scripts.extend(info.script.filter(|script| !scripts.contains(script)));
            let Placed { segment, base } = &empty.segments[place.segment];
            for passage in segment.passages_of(place.document) {
                lengths[(base + passage) as usize] =
                    Some(segment.catalogue.lengths[passage as usize]);
            }
        }
        let passages = lengths.iter().flatten().count();
        let average = lengths
            .iter()
            .flatten()
            .map(|&length| u64::from(length))
            .sum::<u64>() as f32
            / passages as f32;
        let norm =
            |length: &Option<u32>| length.map_or(REMOVED, |length| length_norm(length, average));
        Self {
            length_norms: lengths.iter().map(norm).collect(),
            documents,
            passages,
            languages,
            scripts,
            ..empty
        }
    }

    #[inline(always)]
    pub fn is_live(&self, passage: u32) -> bool {
        self.length_norms
            .get(passage as usize)
            .is_some_and(|&norm| norm != REMOVED)
    }

    fn is_removed(&self, place: Place) -> bool {
        self.manifest.segments[place.segment]
            .removed
            .contains(&place.document)
    }

    /// The documents of one segment, in the order they were added.
    pub fn places_in(&self, segment: usize) -> impl Iterator<Item = Place> {
        let documents = 0..self.segments[segment].segment.catalogue.documents.len() as u32;
        documents
            .map(move |document| Place { segment, document })
            .filter(|&place| !self.is_removed(place))
    }

    pub fn places(&self) -> impl Iterator<Item = Place> {
        (0..self.segments.len()).flat_map(|segment| self.places_in(segment))
    }

    pub fn find(&self, id: &str) -> Option<Place> {
        let in_segment = |segment: usize| {
            Some(Place {
                segment,
                document: self.segments[segment].segment.position_of(id)?,
            })
        };
        (0..self.segments.len())
            .rev()
            .filter_map(in_segment)
            .find(|&place| !self.is_removed(place))
    }

    pub fn info(&self, place: Place) -> &DocumentInfo {
        &self.segments[place.segment].segment.catalogue.documents[place.document as usize]
    }

    pub fn passages_of(&self, place: Place) -> Range<u32> {
        let Placed { segment, base } = &self.segments[place.segment];
        let passages = segment.passages_of(place.document);
        base + passages.start..base + passages.end
    }

    pub fn place_of(&self, passage: u32) -> Place {
        let segment = self
            .segments
            .partition_point(|placed| placed.base <= passage)
            - 1;
        let placed = &self.segments[segment];
        Place {
            segment,
            document: placed.segment.document_of(passage - placed.base),
        }
    }

    /// A passage's segment, and its number there.
    pub fn locate(&self, passage: u32) -> (&Segment, u32) {
        let Placed { segment, base } = &self.segments[self.place_of(passage).segment];
        (segment, passage - base)
    }
}
