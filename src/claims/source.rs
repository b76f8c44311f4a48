//! A text that sentences are held against. What is asked of it is worked out once, and only when it is asked.

use super::{
    language::Language,
    numbers::{self, Number},
};
use crate::text::{
    cues::Cues,
    fold_han,
    script::half_width,
    sentences::sentences,
    words::{is_unspaced, terms},
};
use std::{cell::OnceCell, collections::BTreeSet, ops::Range};

/// Words that agree this far count as one, which joins "protection" to "protect" in any language.
const STEM_CHARS: usize = 5;

/// They have no subject, any more than "no" and "not" have.
const YES_OR_NO: Cues = Cues(&["yes", "cannot", "don", "doesn", "isn", "aren"]);
const DENIALS: Cues = Cues(&["no", "not", "t", "cannot", "never", "不", "没", "未", "无"]);

pub struct Source {
    pub(super) text: String,
    numbers: OnceCell<Vec<Number>>,
    sentences: OnceCell<Vec<(Range<usize>, Stems)>>,
    squeezed: OnceCell<String>,
    language: OnceCell<Language>,
}

pub(super) type Stems = BTreeSet<String>;

/// Without case, accents, width or the difference between Traditional and Simplified.
pub(super) fn fold(text: &str) -> String {
    #[rustfmt::skip]
    const ACCENTED: [(&str, char); 10] = [
        ("àáâãäåāă", 'a'), ("çćč", 'c'), ("èéêëēę", 'e'), ("ìíîïī", 'i'), ("ł", 'l'), ("ñń", 'n'),
        ("òóôõöøō", 'o'), ("śš", 's'), ("ùúûüū", 'u'), ("źżž", 'z'),
    ];
    let plain = |next: char| match ACCENTED.iter().find(|(forms, _)| forms.contains(next)) {
        Some(&(_, plain)) => plain,
        None => fold_han(half_width(next)),
    };
    let lower = text.to_lowercase();
    if lower.is_ascii() {
        lower
    } else {
        lower.chars().map(plain).collect()
    }
}

/// Only the letters and digits, folded, so that "ERR-33" is "err 33".
pub(super) fn squeeze(text: &str) -> String {
    fold(text).replace(|next: char| !next.is_alphanumeric(), "")
}

/// The telling words of a sentence, without its numbers.
pub(super) fn stems(text: &str) -> Stems {
    let words = terms(&fold(text))
        .into_iter()
        .filter(|term| !term.starts_with(char::is_numeric) && !YES_OR_NO.has(term));
    words
        .map(|term| term.chars().take(STEM_CHARS).collect())
        .collect()
}

impl Source {
    pub fn new(text: String) -> Self {
        Self {
            text,
            numbers: OnceCell::new(),
            sentences: OnceCell::new(),
            squeezed: OnceCell::new(),
            language: OnceCell::new(),
        }
    }

    pub(super) fn numbers(&self) -> &[Number] {
        self.numbers.get_or_init(|| numbers::read(&self.text))
    }

    pub(super) fn squeezed(&self) -> &str {
        self.squeezed.get_or_init(|| squeeze(&self.text))
    }

    pub(super) fn language(&self) -> Language {
        *self.language.get_or_init(|| Language::of(&self.text))
    }

    fn sentences(&self) -> &[(Range<usize>, Stems)] {
        let with_stems = |range: Range<usize>| (range.clone(), stems(&self.text[range]));
        self.sentences
            .get_or_init(|| sentences(&self.text).into_iter().map(with_stems).collect())
    }

    pub(super) fn has_stem(&self, stem: &str) -> bool {
        // A word of one character is part of a pair here.
        let is_single = stem.chars().count() == 1 && stem.starts_with(is_unspaced);
        (is_single && self.squeezed().contains(stem))
            || self.sentences().iter().any(|(_, own)| own.contains(stem))
    }

    /// How many of `wanted` are in the sentence that holds the byte `at`.
    pub(super) fn shared_near(&self, at: usize, wanted: &Stems) -> usize {
        let sentence = self
            .sentences()
            .iter()
            .find(|(range, _)| range.contains(&at));
        sentence.map_or(0, |(_, own)| own.intersection(wanted).count())
    }

    /// Whether both deny or neither does. A source does if its nearest sentence does, or all that have one of the words.
    pub(super) fn agrees_with(&self, claim: &str) -> bool {
        let denies = |range: &Range<usize>| DENIALS.are_in(&self.text[range.clone()]);
        let is_only_denied = |stem: &String| {
            let mut having = self
                .sentences()
                .iter()
                .filter(|(_, own)| own.contains(stem));
            having.clone().next().is_some() && having.all(|(range, _)| denies(range))
        };
        let is_denied = self.nearest(claim).is_some_and(|nearest| denies(&nearest))
            || stems(claim).iter().any(is_only_denied);
        DENIALS.are_in(claim) == is_denied
    }

    /// The sentence that shares most with `claim`, where a number counts for two words.
    pub fn nearest(&self, claim: &str) -> Option<Range<usize>> {
        let (wanted, numbers) = (stems(claim), numbers::read(claim));
        let score = |(range, own): &(Range<usize>, Stems)| {
            let here = || {
                self.numbers()
                    .iter()
                    .filter(|number| range.contains(&number.range.start))
            };
            let equal = numbers
                .iter()
                .filter(|number| here().any(|other| number.equals(other)));
            own.intersection(&wanted).count() + 2 * equal.count()
        };
        let best = self
            .sentences()
            .iter()
            .rev()
            .max_by_key(|sentence| score(sentence))?;
        let Range { start, end } = best.0;
        (score(best) > 0).then(|| start..start + self.text[start..end].trim_end().len())
    }
}

/// The share of `wanted` that one of the sources has.
pub(super) fn share(wanted: &Stems, sources: &[&Source]) -> f32 {
    let held = wanted
        .iter()
        .filter(|stem| sources.iter().any(|source| source.has_stem(stem)));
    held.count() as f32 / wanted.len().max(1) as f32
}
