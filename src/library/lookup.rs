//! Looking terms up across all segments.

use super::{Library, indexing::one_or_many, parts::PartSet, snapshot::Snapshot};
use crate::{
    base::{finding::Result, json},
    search::{
        Filter,
        key::{self, Space},
        query::keys_of,
        shard::{Entry, Shard, read_postings},
    },
};

/// An unfinished word stands for at most this many of the shortest words that begin so.
const MOST_COMPLETIONS: usize = 50;

#[derive(Clone, Copy)]
pub struct Posting {
    pub passage: u32,
    pub frequency: u32,
}

/// The shards that hold some keys, ready to be read.
pub struct Dictionary<'a> {
    snapshot: &'a Snapshot,
    shards: PartSet,
}

impl Dictionary<'_> {
    /// Visits the entries whose keys start with `prefix`, each with the numbers of its segment's passages.
    pub fn visit(&self, prefix: &str, visit: &mut dyn FnMut(Entry, std::ops::Range<u32>)) {
        for placed in &self.snapshot.segments {
            let passages = placed.base..placed.base + placed.segment.catalogue.lengths.len() as u32;
            for shard in placed.segment.shards_for(prefix.as_bytes()) {
                let entries = Shard::new(self.shards.get(shard)).starting_with(prefix.as_bytes());
                for entry in entries {
                    visit(entry, passages.clone());
                }
            }
        }
    }

    /// The passages that have any of the keys, in order, without the removed ones.
    pub fn postings(&self, keys: &[String]) -> Vec<Posting> {
        let mut postings = Vec::new();
        let has_removed = self.snapshot.passages < self.snapshot.length_norms.len();
        for key in keys {
            self.visit(key, &mut |entry, passages| {
                postings.reserve(entry.postings.len());
                read_postings(entry.postings, |passage, frequency| {
                    let passage = passages.start.saturating_add(passage);
                    if passage < passages.end && (!has_removed || self.snapshot.is_live(passage)) {
                        postings.push(Posting { passage, frequency });
                    }
                });
            });
        }
        if keys.len() > 1 {
            merge(&mut postings);
        }
        postings
    }

    /// Visits the words that start with `prefix`, as documents spell them. One may come more than once.
    pub fn words(&self, prefix: &str, visit: &mut dyn FnMut(&str)) {
        self.visit(prefix, &mut |entry, _| {
            if let (true, Ok(word)) = (entry.is_word, str::from_utf8(key::term_of(entry.key))) {
                visit(word);
            }
        });
    }
}

impl Library {
    /// Loads the shards of every key that starts with one of `prefixes`.
    pub(super) async fn dictionary<'a>(
        &self,
        snapshot: &'a Snapshot,
        prefixes: &[&String],
    ) -> Result<Dictionary<'a>> {
        let mut shards = Vec::new();
        for placed in &snapshot.segments {
            shards.extend(
                prefixes
                    .iter()
                    .flat_map(|prefix| placed.segment.shards_for(prefix.as_bytes())),
            );
        }
        Ok(Dictionary {
            snapshot,
            shards: self.parts.load(shards).await?,
        })
    }

    /// The postings of each group of keys.
    pub(super) async fn postings(
        &self,
        snapshot: &Snapshot,
        groups: &[&[String]],
    ) -> Result<Vec<Vec<Posting>>> {
        let dictionary = self
            .dictionary(
                snapshot,
                &groups.iter().copied().flatten().collect::<Vec<_>>(),
            )
            .await?;
        Ok(groups
            .iter()
            .map(|keys| dictionary.postings(keys))
            .collect())
    }

    /// The keys of the words that an unfinished word may become.
    pub(super) async fn completions(
        &self,
        snapshot: &Snapshot,
        start: &String,
    ) -> Result<Vec<String>> {
        let mut words = Vec::new();
        self.dictionary(snapshot, &[start])
            .await?
            .words(start, &mut |word| words.push((word.len(), word.to_owned())));
        words.sort_unstable();
        words.dedup();
        let shortest = words.iter().take(MOST_COMPLETIONS);
        Ok(shortest
            .flat_map(|(_, word)| keys_of(word, &snapshot.languages, Space::Searchable))
            .collect())
    }

    /// Whether the filter allows each passage, or `None` if there is no filter.
    pub(super) async fn allowed(
        &self,
        snapshot: &Snapshot,
        filter: &Filter,
    ) -> Result<Option<Vec<bool>>> {
        if *filter == Filter::default() {
            return Ok(None);
        }
        let keys_for = |(name, values): (&String, _)| -> Vec<_> {
            one_or_many(values)
                .iter()
                .map(json::plain)
                .flat_map(|value| {
                    [
                        key::for_field_value(name, &value),
                        key::for_facet(name, &value),
                    ]
                })
                .collect()
        };
        let keys: Vec<_> = filter.fields.iter().map(keys_for).collect();
        let conditions = self
            .postings(
                snapshot,
                &keys.iter().map(Vec::as_slice).collect::<Vec<_>>(),
            )
            .await?;
        let mut allowed = vec![false; snapshot.length_norms.len()];
        for place in snapshot.places() {
            let id = &snapshot.info(place).id;
            let passages = snapshot.passages_of(place);
            let names_it =
                |named: &String| named == id || (named.ends_with('/') && id.starts_with(named));
            if filter
                .documents
                .as_ref()
                .is_none_or(|ids| ids.iter().any(names_it))
                && conditions
                    .iter()
                    .all(|postings| frequency_in(postings, passages.start).is_some())
            {
                allowed[passages.start as usize..passages.end as usize].fill(true);
            }
        }
        Ok(Some(allowed))
    }
}

/// Sorts several lists that stand end to end. A passage that is in more than one keeps its highest frequency.
pub fn merge(postings: &mut Vec<Posting>) {
    postings.sort_by_key(|posting| posting.passage);
    postings.dedup_by(|later, earlier| {
        let is_same = later.passage == earlier.passage;
        if is_same {
            earlier.frequency = earlier.frequency.max(later.frequency);
        }
        is_same
    });
}

pub fn frequency_in(postings: &[Posting], passage: u32) -> Option<u32> {
    postings
        .binary_search_by_key(&passage, |posting| posting.passage)
        .ok()
        .map(|found| postings[found].frequency)
}
