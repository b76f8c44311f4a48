//! What the index knows of whole pages: their weights, and what visitors can filter them by.

use super::{Library, lookup::frequency_in, snapshot::Snapshot};
use crate::{base::finding::Result, search::key};
use serde::Serialize;
use std::ops::Range;

/// A page whose scores are multiplied.
pub struct Weighted {
    pub passages: Range<u32>,
    pub weight: f32,
    pub is_contents: bool,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Facet {
    pub name: String,
    pub values: Vec<String>,
}

impl Library {
    /// In the order of their passages.
    pub(super) async fn weighted<'a>(&self, snapshot: &'a Snapshot) -> Result<&'a [Weighted]> {
        if let Some(known) = snapshot.weighted.get() {
            return Ok(known);
        }
        let keys = [key::WEIGHT, key::CONTENTS].map(str::to_owned);
        let all = self
            .postings(snapshot, &[&keys, &keys[..1], &keys[1..]])
            .await?;
        let weighted = all[0].iter().map(|page| Weighted {
            passages: snapshot.passages_of(snapshot.place_of(page.passage)),
            weight: frequency_in(&all[1], page.passage)
                .map_or(1.0, |hundredths| hundredths as f32 / 100.0),
            is_contents: frequency_in(&all[2], page.passage).is_some(),
        });
        Ok(snapshot.weighted.get_or_init(|| weighted.collect()))
    }

    /// Those that have more than one value. A filter names them among its fields.
    pub async fn facets(&self) -> Result<Vec<Facet>> {
        self.reading(async |snapshot| {
            let prefix = key::FACETS.to_owned();
            let mut facets = Vec::<Facet>::new();
            let dictionary = self.dictionary(snapshot, &[&prefix]).await?;
            dictionary.visit(&prefix, &mut |entry, _| {
                let Some((name, value)) = key::facet_of(entry.key) else {
                    return;
                };
                match facets.iter_mut().find(|facet| facet.name == name) {
                    Some(facet) if facet.values.iter().any(|known| known == value) => {}
                    Some(facet) => facet.values.push(value.to_owned()),
                    None => facets.push(Facet {
                        name: name.to_owned(),
                        values: vec![value.to_owned()],
                    }),
                }
            });
            facets.retain(|facet| facet.values.len() > 1);
            Ok(facets)
        })
        .await
    }
}
