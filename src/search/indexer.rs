//! Builds the postings of a batch of passages.

use super::{
    analyzer::{Folded, Form, Kind, Language, forms, tokenize},
    key::{self, Space},
    shard::{self, Entry},
    token_table::TokenTable,
};
use foldhash::HashMap;

#[derive(Default)]
pub struct Indexer {
    terms: Terms,
    /// For each token its term, doubled, plus one for a stop word. So a token is stemmed once a batch.
    tokens: HashMap<Language, TokenTable>,
    folded: Folded,
    /// The length of each finished passage, in searchable tokens that are not stop words.
    lengths: Vec<u32>,
    length: u32,
    /// Where each finished passage's mentions end.
    ends: Vec<u32>,
}

#[derive(Default)]
struct Terms {
    by_key: HashMap<String, u32>,
    tallies: Vec<Tally>,
    is_word: Vec<bool>,
    /// Each passage's terms with their frequencies. Only appending is kind to the cache; `finish` sorts them by term.
    mentions: Vec<(u32, u32)>,
    /// Where the open passage's mentions start.
    start: u32,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    passages: u32,
    /// One past its latest mention.
    latest: u32,
}

impl Terms {
    fn id(&mut self, key: String) -> u32 {
        *self.by_key.entry(key).or_insert_with(|| {
            self.tallies.push(Tally::default());
            self.is_word.push(false);
            self.tallies.len() as u32 - 1
        })
    }

    /// Registers a searchable token's term and its spelling.
    #[cold]
    fn learn(&mut self, token: &str, language: Language, table: &mut TokenTable) -> u32 {
        let key = key::for_token(token, language, Space::Searchable);
        let is_own_stem = key::term_of(key.as_bytes()) == token.as_bytes();
        let term = self.id(key);
        let spelling = if is_own_stem {
            term
        } else {
            self.id(key::for_spelling(token))
        };
        self.is_word[spelling as usize] = true;
        let known = term * 2 + u32::from(language.is_stop_word(token));
        table.insert(token, known);
        known
    }

    #[inline(always)]
    fn count(&mut self, term: u32, times: u32) {
        let tally = &mut self.tallies[term as usize];
        if tally.latest > self.start {
            self.mentions[tally.latest as usize - 1].1 += times;
        } else {
            self.mentions.push((term, times));
            *tally = Tally {
                passages: tally.passages + 1,
                latest: self.mentions.len() as u32,
            };
        }
    }
}

impl Indexer {
    /// Adds text to the open passage, counting each of its tokens `times` times.
    ///
    /// Stop words are indexed too, so that "The Who" and quoted phrases can be found; queries leave them out.
    pub fn searchable(&mut self, text: &str, language: Language, times: u32) {
        let table = self.tokens.entry(language).or_default();
        self.folded.set(text);
        tokenize(&self.folded.text, &mut |token| {
            let known = match table.get(token.text) {
                Some(known) => known,
                None => self.terms.learn(token.text, language, table),
            };
            self.terms.count(known / 2, times);
            self.length += !known & u32::from(matches!(token.kind, Kind::Word | Kind::Single));
        });
        forms(text, language, false, &mut |form, _| {
            let term = match form {
                Form::Literal(literal) => self.terms.id(key::for_literal(&literal)),
                Form::Part(part) => {
                    let part = part.to_ascii_lowercase();
                    let known = table.get(&part);
                    known.unwrap_or_else(|| self.terms.learn(&part, language, table)) / 2
                }
            };
            self.terms.count(term, times);
        });
    }

    /// Notes the words of a heading that opens the passage. They have been added as text too.
    pub(crate) fn heading(&mut self, text: &str, language: Language, level: u32) {
        let of_word =
            |word: &str| key::in_heading(&key::for_token(word, language, Space::Searchable));
        let mut keys = Vec::new();
        self.folded.set(text);
        tokenize(&self.folded.text, &mut |token| {
            if !language.is_stop_word(token.text) {
                keys.push(of_word(token.text));
            }
        });
        forms(text, language, true, &mut |form, _| match form {
            Form::Part(part) => keys.push(of_word(&part.to_ascii_lowercase())),
            Form::Literal(literal) => {
                let key = key::for_literal(&literal);
                keys.extend([key::in_heading(&key), key]);
            }
        });
        for key in keys {
            self.at_least(key, level);
        }
    }

    /// Gives the open passage a key whose frequency stands for a value. Of several values it keeps the highest.
    pub(crate) fn at_least(&mut self, key: String, value: u32) {
        let term = self.terms.id(key);
        self.terms.count(term, 0);
        let latest = self.terms.tallies[term as usize].latest as usize;
        let (_, frequency) = &mut self.terms.mentions[latest - 1];
        *frequency = value.max(*frequency);
    }

    /// Notes the words of a field that is only stored.
    pub fn stored(&mut self, text: &str, language: Language) {
        self.folded.set(text);
        tokenize(&self.folded.text, &mut |token| {
            let term = self
                .terms
                .id(key::for_token(token.text, language, Space::Stored));
            self.terms.count(term, 1);
        });
    }

    /// Notes a value that filters can ask for.
    pub fn field_value(&mut self, field: &str, value: &str) {
        let term = self.terms.id(key::for_field_value(field, value));
        self.terms.count(term, 1);
    }

    pub fn end_passage(&mut self) {
        self.lengths.push(std::mem::take(&mut self.length));
        self.terms.start = self.terms.mentions.len() as u32;
        self.ends.push(self.terms.start);
    }

    pub fn finish(self) -> Indexed {
        let Terms {
            by_key,
            mut tallies,
            is_word,
            mentions,
            ..
        } = self.terms;
        // A counting sort, after which `latest` is where each term's postings end.
        let mut next = 0;
        for tally in &mut tallies {
            (tally.latest, next) = (next, next + tally.passages);
        }
        let mut postings = vec![(0, 0); mentions.len()];
        let mut start = 0;
        for (passage, &end) in (0..).zip(&self.ends) {
            for &(term, frequency) in &mentions[start as usize..end as usize] {
                let latest = &mut tallies[term as usize].latest;
                postings[*latest as usize] = (passage, frequency);
                *latest += 1;
            }
            start = end;
        }
        let mut bytes = Vec::with_capacity(postings.len() * 2);
        let mut bounds = vec![0];
        for Tally { passages, latest } in tallies {
            let mut previous = 0;
            for &(passage, frequency) in &postings[(latest - passages) as usize..latest as usize] {
                shard::write_posting(
                    &mut bytes,
                    passage - std::mem::replace(&mut previous, passage),
                    frequency,
                );
            }
            bounds.push(bytes.len());
        }

        // Most comparisons are settled by the first eight bytes, without following a pointer.
        let head = |key: &[u8]| {
            u64::from_be_bytes(std::array::from_fn(|at| key.get(at).copied().unwrap_or(0)))
        };
        let mut keys: Vec<_> = by_key
            .iter()
            .map(|(key, &term)| (head(key.as_bytes()), key.as_bytes(), term as usize))
            .collect();
        keys.sort_unstable();
        let entry = |(_, key, term): (_, _, usize)| Entry {
            key,
            is_word: is_word[term],
            postings: &bytes[bounds[term]..bounds[term + 1]],
        };
        Indexed {
            shards: shard::write(keys.into_iter().map(entry)),
            lengths: self.lengths,
        }
    }
}

pub struct Indexed {
    /// Each shard's first key and its bytes.
    pub shards: Vec<(Vec<u8>, Vec<u8>)>,
    pub lengths: Vec<u32>,
}
