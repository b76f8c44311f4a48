//! A query as the terms to look up.

use super::{
    analyzer::{Folded, Form, Kind, Language, forms, tokenize, version},
    key::{self, Space},
};
use crate::text::{cues::Cues, words::is_unspaced};
use std::ops::Range;

/// A pasted page is searched by its first terms.
const MOST_TERMS: usize = 512;
/// A query of no more words looks something up. A longer one describes it, and its order and forms say little.
const LONGEST_LOOKUP: usize = 4;

/// Chinese question words and particles. No pair that reaches into one is a word.
pub(crate) const ASKING: Cues = Cues(&[
    "什么",
    "为什么",
    "干什么",
    "做什么",
    "怎么",
    "怎么样",
    "怎么办",
    "怎么回事",
    "怎样",
    "如何",
    "哪",
    "哪些",
    "哪个",
    "哪里",
    "哪儿",
    "多少",
    "多久",
    "是否",
    "是不是",
    "有没有",
    "能不能",
    "可不可以",
    "请问",
    "一下",
    "咋",
    "咋办",
    "咋样",
    "咋回事",
    "啥",
    "为啥",
    "干啥",
    "干嘛",
    "谁",
    "吗",
    "呢",
    "啊",
    "呀",
]);

pub struct Query {
    pub terms: Vec<Term>,
    pub phrases: Vec<QuotedPhrase>,
    /// The term that may be an unfinished word.
    pub unfinished: Option<usize>,
    /// The keys of the characters and pairs that only ask. No passage need have them.
    pub(crate) asking: Vec<String>,
    /// Where the text begins that had no room.
    pub(crate) cut_at: Option<usize>,
}

pub struct Term {
    /// As it was typed.
    pub word: String,
    /// Where it was typed.
    pub range: Range<usize>,
    pub folded: String,
    pub kind: Kind,
    /// Its key in each language of the index. A passage has one language, so at most one of them is in it.
    pub keys: Vec<String>,
    /// Whether it stands inside quotation marks.
    pub is_quoted: bool,
}

impl Term {
    /// Whether a passage must have it to hold the quoted phrases, which ignore the punctuation between their words.
    pub fn is_required(&self) -> bool {
        self.is_quoted && matches!(self.kind, Kind::Word | Kind::Single)
    }
}

pub struct QuotedPhrase {
    pub text: String,
    words: Vec<String>,
}

impl Query {
    /// Reads a query for an index that holds `languages`. With `prefix`, its last word may be unfinished.
    pub fn parse(text: &str, languages: &[Language], prefix: bool) -> Self {
        let folded = Folded::new(text);
        let language = Language::among(&folded.text, languages.iter().copied());
        let quotes = quoted_ranges(text);
        let mut tokens = Vec::new();
        tokenize(&folded.text, &mut |token| {
            if token.kind != Kind::Half {
                // `v3.7` is searched as `3.7`, which documents have whichever way they write it.
                tokens.push((
                    version(token.text).unwrap_or(token.text).to_owned(),
                    folded.original(token.range),
                    token.kind,
                ));
            }
        });
        let mut asking = ASKING.find(&folded.text);
        for range in &mut asking {
            *range = folded.original(range.clone());
        }
        let is_telling = |token: &str, at: &Range<usize>| {
            let is_asking = asking
                .iter()
                .any(|word| word.start < at.end && at.start < word.end);
            !is_asking && !language.is_stop_word(token)
        };
        // "To be or not to be" is nothing without its stop words.
        let keep_all = !tokens
            .iter()
            .any(|(token, range, _)| is_telling(token, range));

        let mut terms: Vec<Term> = Vec::new();
        let mut unfinished = None;
        let mut left_out = Vec::new();
        let mut cut_at = None;
        for (folded, range, kind) in tokens {
            if terms.len() + left_out.len() == MOST_TERMS {
                cut_at = Some(range.start);
                break;
            }
            if !(keep_all || is_telling(&folded, &range)) {
                if !language.is_stop_word(&folded) {
                    left_out.push(key::for_token(&folded, language, Space::Searchable));
                }
                continue;
            }
            let is_quoted = quotes.iter().any(|quote| quote.contains(&range.start));
            // The English "die" must not match every German passage.
            let mut meant_in = languages.to_vec();
            meant_in.retain(|language| !language.is_stop_word(&folded));
            // The `C` of `HX-4417-C` is no French word.
            let is_piece = text[..range.start].ends_with(['-', '_', '.']);
            let all = keep_all || is_quoted || is_piece || meant_in.is_empty();
            let keys = keys_of(
                &folded,
                if all { languages } else { &meant_in },
                Space::Searchable,
            );
            let position = terms
                .iter()
                .position(|term| term.keys == keys)
                .unwrap_or(terms.len());
            if prefix && range.end == text.len() && matches!(kind, Kind::Word | Kind::Joined) {
                unfinished = Some(position);
            }
            match terms.get_mut(position) {
                Some(term) => term.is_quoted |= is_quoted,
                None => terms.push(Term {
                    word: text[range.clone()].to_owned(),
                    range,
                    folded,
                    kind,
                    keys,
                    is_quoted,
                }),
            }
        }
        let phrases = quotes
            .into_iter()
            .map(|quote| QuotedPhrase::new(&text[quote]));
        Self {
            terms,
            phrases: phrases.filter(|phrase| !phrase.words.is_empty()).collect(),
            unfinished,
            asking: left_out,
            cut_at,
        }
    }
}

/// Whether a query is a few words that name something, and no question. Two Chinese characters count as a word.
pub(crate) fn is_lookup(text: &str) -> bool {
    let spaced = text.split(|character: char| character.is_whitespace() || is_unspaced(character));
    let words = spaced
        .filter(|word| word.contains(char::is_alphanumeric))
        .count();
    let characters = text
        .chars()
        .filter(|&character| is_unspaced(character))
        .count();
    words + characters.div_ceil(2) <= LONGEST_LOOKUP
        && !text.contains(['?', '？'])
        && !ASKING.are_in(text)
}

/// A term for each flag, underscored name and stop word that the query uses as a name.
pub(crate) fn literal_terms(text: &str, languages: &[Language]) -> Vec<Term> {
    let language = Language::among(&Folded::new(text).text, languages.iter().copied());
    let mut terms = Vec::<Term>::new();
    forms(text, language, is_lookup(text), &mut |form, range| {
        if let Form::Literal(literal) = form
            && terms.len() < MOST_TERMS
            && terms.iter().all(|term| term.folded != literal)
        {
            terms.push(Term {
                word: text[range.clone()].to_owned(),
                range,
                keys: vec![key::for_literal(&literal)],
                folded: literal,
                kind: Kind::Joined,
                is_quoted: false,
            });
        }
    });
    terms
}

pub fn keys_of(token: &str, languages: &[Language], space: Space) -> Vec<String> {
    let mut keys: Vec<_> = languages
        .iter()
        .map(|&language| key::for_token(token, language, space))
        .collect();
    keys.dedup();
    keys
}

/// What stands between pairs of quotation marks. A mark after a digit is inches.
fn quoted_ranges(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut open = None;
    for (at, mark) in text.match_indices(['"', '“', '”', '„', '「', '」']) {
        match open.take() {
            Some(start) => ranges.push(start..at),
            None if text[..at].ends_with(|before: char| before.is_ascii_digit()) => {}
            None => open = Some(at + mark.len()),
        }
    }
    ranges
}

impl QuotedPhrase {
    pub fn new(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            words: words(text),
        }
    }

    /// Whether its words stand together, in order and unstemmed, among [`words`] of a text.
    pub fn is_in(&self, words: &[String]) -> bool {
        !self.words.is_empty()
            && words
                .windows(self.words.len())
                .any(|window| window == self.words)
    }
}

/// The folded words of a text, in order. Each Chinese character counts as one.
pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    tokenize(&Folded::new(text).text, &mut |token| {
        if matches!(token.kind, Kind::Word | Kind::Single) {
            words.push(token.text.to_owned());
        }
    });
    words
}
