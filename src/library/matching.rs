//! A query's terms, with what the index has for each.

use super::{
    Library,
    lookup::{Posting, frequency_in, merge},
    snapshot::Snapshot,
};
use crate::{
    base::finding::Result,
    search::{
        SearchRequest,
        analyzer::Kind,
        key, names,
        query::{Query, Term, is_lookup, literal_terms},
        score::idf,
    },
};

pub(super) struct Matched {
    pub query: Query,
    pub postings: Vec<Vec<Posting>>,
    pub idfs: Vec<f32>,
    /// That of the part of a Chinese question which only asks.
    asking_idf: f32,
    /// The passages that go by the whole query as their name.
    pub named: Vec<Posting>,
    /// Those that define a name which is only a part of the query.
    pub defining: Vec<Posting>,
    /// The words of the synonyms, each with the position of the term that it stands for.
    pub synonyms: Vec<(usize, String)>,
    /// For each term, the passages whose own heading has it. Empty unless the query is a lookup.
    pub in_headings: Vec<Vec<Posting>>,
}

impl Matched {
    /// Each term's share of the query's IDF.
    pub fn weights(&self) -> impl Iterator<Item = f32> {
        let total: f32 = self.idfs.iter().sum();
        self.idfs.iter().map(move |idf| idf / total)
    }

    /// The same for scoring, where what only asks counts as absent. Otherwise a passage that shares a few characters with
    /// a question would outweigh its answer in another language.
    pub fn score_weights(&self) -> impl Iterator<Item = f32> {
        let total = self.idfs.iter().sum::<f32>() + self.asking_idf;
        self.idfs.iter().map(move |idf| idf / total)
    }
}

/// Another way to say some of a query's terms.
struct Synonym {
    /// Their positions.
    instead_of: Vec<usize>,
    text: String,
    terms: Vec<Term>,
}

impl Library {
    pub(super) async fn match_terms(
        &self,
        snapshot: &Snapshot,
        request: &SearchRequest,
    ) -> Result<Matched> {
        let text = &request.query;
        let mut query = Query::parse(text, &snapshot.languages, request.prefix);
        let synonyms = synonyms_in(&query, snapshot);
        if let Some(term) = query
            .unfinished
            .and_then(|position| query.terms.get_mut(position))
        {
            for key in self.completions(snapshot, &term.folded).await? {
                if !term.keys.contains(&key) {
                    term.keys.push(key);
                }
            }
        }
        let literals = literal_terms(text, &snapshot.languages);
        let mut names = vec![key::for_name(&names::plain(text))];
        let for_all = synonyms
            .iter()
            .filter(|synonym| synonym.instead_of.len() == query.terms.len());
        names.extend(for_all.map(|synonym| key::for_name(&names::plain(&synonym.text))));

        let of_synonyms = synonyms.iter().flat_map(|synonym| &synonym.terms);
        let terms = query.terms.iter().chain(&literals).chain(of_synonyms);
        let codes = query.terms.iter().filter(|term| is_code(term));
        let codes: Vec<_> = codes
            .map(|term| key::for_name(&names::plain(&term.word)))
            .collect();
        let keys: Vec<_> = terms
            .flat_map(|term| &term.keys)
            .chain(&names)
            .chain(&codes)
            .chain(&query.asking)
            .collect();
        let dictionary = self.dictionary(snapshot, &keys).await?;
        let mut postings: Vec<_> = query
            .terms
            .iter()
            .map(|term| dictionary.postings(&term.keys))
            .collect();
        let mut words = Vec::new();
        for synonym in &synonyms {
            let having_all = synonym
                .terms
                .iter()
                .map(|term| dictionary.postings(&term.keys))
                .reduce(in_both);
            for &position in &synonym.instead_of {
                postings[position].extend(having_all.iter().flatten());
                merge(&mut postings[position]);
                let keys = synonym.terms.iter().flat_map(|term| term.keys.clone());
                query.terms[position].keys.extend(keys);
                words.extend(
                    synonym
                        .terms
                        .iter()
                        .map(|term| (position, term.folded.clone())),
                );
            }
        }
        // A literal that no passage has was not meant as one.
        for literal in literals {
            let having = dictionary.postings(&literal.keys);
            if !having.is_empty() {
                postings.push(having);
                query.terms.push(literal);
            }
        }

        let looked_up = query.terms.iter().filter(|_| is_lookup(text));
        let keys: Vec<Vec<_>> = looked_up
            .map(|term| term.keys.iter().map(|key| key::in_heading(key)).collect())
            .collect();
        let keys: Vec<_> = keys.iter().map(Vec::as_slice).collect();
        Ok(Matched {
            idfs: postings
                .iter()
                .map(|postings| idf(postings.len(), snapshot.passages))
                .collect(),
            asking_idf: query
                .asking
                .chunks(1)
                .map(|key| idf(dictionary.postings(key).len(), snapshot.passages))
                .sum(),
            named: dictionary.postings(&names),
            defining: dictionary.postings(&codes),
            synonyms: words,
            in_headings: self.postings(snapshot, &keys).await?,
            query,
            postings,
        })
    }
}

/// Whether it is written as no word of prose is: `work_mem`, `os.open`, `maxRate`.
fn is_code(term: &Term) -> bool {
    let mut pairs = term.word.as_bytes().array_windows();
    let has_hump =
        pairs.any(|[before, after]| before.is_ascii_lowercase() && after.is_ascii_uppercase());
    has_hump || (term.kind == Kind::Joined && term.word.contains(['_', '.']))
}

fn in_both(mut first: Vec<Posting>, second: Vec<Posting>) -> Vec<Posting> {
    first.retain_mut(|posting| {
        posting.frequency = posting
            .frequency
            .min(frequency_in(&second, posting.passage).unwrap_or(0));
        posting.frequency > 0
    });
    first
}

fn synonyms_in(query: &Query, snapshot: &Snapshot) -> Vec<Synonym> {
    // "sign-in" is also written without its tie, which a passage need not do.
    let terms_of = |text: &String| {
        let mut terms = Query::parse(text, &snapshot.languages, false).terms;
        terms.retain(|term| term.kind != Kind::Joined);
        terms
    };
    let place_of = |wanted: &Term| query.terms.iter().position(|term| term.keys == wanted.keys);
    let mut synonyms = Vec::new();
    for group in &snapshot.manifest.synonyms {
        for typed in group {
            let places: Option<Vec<_>> = terms_of(typed).iter().map(place_of).collect();
            let Some(instead_of) = places.filter(|places| !places.is_empty()) else {
                continue;
            };
            for other in group.iter().filter(|&other| other != typed) {
                synonyms.push(Synonym {
                    instead_of: instead_of.clone(),
                    text: other.clone(),
                    terms: terms_of(other),
                });
            }
        }
    }
    synonyms
}
