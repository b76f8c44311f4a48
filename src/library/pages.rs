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
        let keys = [key::WEIGHT, key::CONTENTS, key::CONTENTS_PASSAGE].map(str::to_owned);
        let all = self
            .postings(snapshot, &[&keys, &keys[..1], &keys[1..2], &keys[2..]])
            .await?;
        let mut weighted = Vec::<Weighted>::new();
        for marked in all[0].iter() {
            let page = snapshot.passages_of(snapshot.place_of(marked.passage));
            let weight = frequency_in(&all[1], page.start)
                .map_or(1.0, |hundredths| hundredths as f32 / 100.0);
            let is_contents = frequency_in(&all[2], page.start).is_some();
            // A passage of contents interrupts the page that it is in.
            if let Some(last) = weighted.last_mut() {
                last.passages.end = last.passages.end.min(marked.passage);
            }
            let mut start = marked.passage;
            if frequency_in(&all[3], start).is_some() {
                weighted.push(Weighted {
                    passages: start..start + 1,
                    weight,
                    is_contents: true,
                });
                start += 1;
            }
            weighted.push(Weighted {
                passages: start..page.end,
                weight,
                is_contents,
            });
        }
        weighted.retain(|page| page.weight != 1.0 || page.is_contents);
        Ok(snapshot.weighted.get_or_init(|| weighted))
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
