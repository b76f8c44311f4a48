//! Builds the postings of a batch of passages.

use super::{
    analyzer::{Folded, Kind, Language, tokenize},
    key::{self, Space},
    shard::{self, Entry},
};
use foldhash::HashMap;

#[derive(Default)]
pub struct Indexer {
    terms: Terms,
    /// What each distinct token came to, so that it is stemmed once a batch.
    tokens: HashMap<Language, HashMap<Box<str>, KnownToken>>,
    folded: Folded,
    /// The length of each finished passage, in searchable tokens that are not stop words.
    lengths: Vec<u32>,
    length: u32,
}

#[derive(Clone, Copy)]
struct KnownToken {
    term: u32,
    is_stop_word: bool,
}

#[derive(Default)]
struct Terms {
    by_key: HashMap<String, u32>,
    /// Kept apart from `written`, so that the part which every token touches stays in the processor's cache.
    open: Vec<OpenPosting>,
    written: Vec<Written>,
}

#[derive(Clone, Copy, Default)]
struct OpenPosting {
    passage: u32,
    frequency: u32,
}

#[derive(Default)]
struct Written {
    postings: Vec<u8>,
    last_passage: u32,
    is_word: bool,
}

impl Terms {
    fn id(&mut self, key: String) -> u32 {
        *self.by_key.entry(key).or_insert_with(|| {
            self.open.push(OpenPosting::default());
            self.written.push(Written::default());
            self.open.len() as u32 - 1
        })
    }

    /// Registers a searchable token's term and its spelling.
    fn learn(&mut self, token: &str, language: Language) -> KnownToken {
        let key = key::for_token(token, language, Space::Searchable);
        let is_own_stem = key::term_of(key.as_bytes()) == token.as_bytes();
        let term = self.id(key);
        let spelling = if is_own_stem { term } else { self.id(key::for_spelling(token)) };
        self.written[spelling as usize].is_word = true;
        KnownToken { term, is_stop_word: language.is_stop_word(token) }
    }

    #[inline(always)]
    fn count(&mut self, term: u32, passage: u32, times: u32) {
        if self.open[term as usize].passage != passage {
            self.flush(term as usize);
        }
        let open = &mut self.open[term as usize];
        *open = OpenPosting { passage, frequency: open.frequency.saturating_add(times) };
    }

    fn flush(&mut self, term: usize) {
        let OpenPosting { passage, frequency } = std::mem::take(&mut self.open[term]);
        if frequency > 0 {
            let written = &mut self.written[term];
            shard::write_posting(&mut written.postings, passage - written.last_passage, frequency);
            written.last_passage = passage;
        }
    }
}

impl Indexer {
    /// Adds text to the open passage, counting each of its tokens `times` times.
    ///
    /// Stop words are indexed too, so that "The Who" and quoted phrases can be found; queries leave them out.
    pub fn searchable(&mut self, text: &str, language: Language, times: u32) {
        let passage = self.lengths.len() as u32;
        let known = self.tokens.entry(language).or_default();
        self.folded.set(text);
        tokenize(&self.folded.text, &mut |token| {
            let KnownToken { term, is_stop_word } = match known.get(token.text) {
                Some(&known) => known,
                None => *known.entry(token.text.into()).or_insert(self.terms.learn(token.text, language)),
            };
            self.terms.count(term, passage, times);
            self.length += u32::from(!is_stop_word && matches!(token.kind, Kind::Word | Kind::Single));
        });
    }

    /// Notes the words of a field that is only stored.
    pub fn stored(&mut self, text: &str, language: Language) {
        let passage = self.lengths.len() as u32;
        self.folded.set(text);
        tokenize(&self.folded.text, &mut |token| {
            let term = self.terms.id(key::for_token(token.text, language, Space::Stored));
            self.terms.count(term, passage, 1);
        });
    }

    /// Notes a value that filters can ask for.
    pub fn field_value(&mut self, field: &str, value: &str) {
        let term = self.terms.id(key::for_field_value(field, value));
        self.terms.count(term, self.lengths.len() as u32, 1);
    }

    pub fn end_passage(&mut self) {
        self.lengths.push(std::mem::take(&mut self.length));
    }

    pub fn finish(mut self) -> Indexed {
        (0..self.terms.open.len()).for_each(|term| self.terms.flush(term));
        // Most comparisons are settled by the first eight bytes, without following a pointer.
        let head = |key: &[u8]| u64::from_be_bytes(std::array::from_fn(|at| key.get(at).copied().unwrap_or(0)));
        let by_key = self.terms.by_key.iter();
        let mut keys: Vec<_> = by_key.map(|(key, &term)| (head(key.as_bytes()), key.as_bytes(), term)).collect();
        keys.sort_unstable();
        let entries = keys.into_iter().map(|(_, key, term)| {
            let written = &self.terms.written[term as usize];
            Entry { key, is_word: written.is_word, postings: &written.postings }
        });
        Indexed { shards: shard::write(entries), lengths: self.lengths }
    }
}

pub struct Indexed {
    /// Each shard's first key and its bytes.
    pub shards: Vec<(Vec<u8>, Vec<u8>)>,
    pub lengths: Vec<u32>,
}
