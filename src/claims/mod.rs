//! Holds each sentence of an answer against its sources, by words alone. `docs/troubleshooting.md` says what that
//! cannot see.

mod codes;
mod figures;
mod han_names;
mod hours;
mod language;
mod names;
mod numbers;
mod numerals;
mod quotations;
mod source;

pub use source::Source;

use crate::text::{
    follow_up::is_reply, prose::Prose, refusal::says_nothing_found, sentences::sentences,
    words::is_unspaced,
};
use language::Language;
use serde::{Deserialize, Serialize};
use source::{Stems, share, stems};
use std::ops::Range;

/// With less of a sentence's words than this, a passage is about something else.
const LEAST_SHARE: f32 = 0.18;
/// With this much, and all of its numbers and names, a passage supports a sentence that does not cite it.
const SUPPORTING_SHARE: f32 = 0.6;
/// Enough of a whole sentence, if it answers with a number or a name that the passage has.
const ANCHORED_SHARE: f32 = 0.5;
/// Fewer telling words say too little about their subject.
const FEWEST_STEMS: usize = 3;
/// No answer that a person reads has more, and the check must end.
const MOST_SENTENCES: usize = 300;

/// What the model had when it answered.
pub struct Material {
    /// The question, with the one before it.
    pub question: Source,
    /// By their citation numbers.
    pub passages: Vec<(usize, Source)>,
    /// What tools returned, apart from passages.
    pub results: Vec<Source>,
    /// The instructions, and what the user said earlier.
    pub told: Vec<Source>,
    /// Whether this run brought anything to read. If not, a sentence that cites nothing is the model's own.
    pub has_read: bool,
    pub opinions: Vec<Opinion>,
}

/// How near a sentence is to its passages in meaning, by a model that runs in the page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opinion {
    pub sentence: String,
    pub nearness: Nearness,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Nearness {
    Near,
    Unsure,
    Far,
}

impl Nearness {
    /// `cosine` is to the passage's nearest sentence, and `floor` to a text about nothing. Embedders differ in the latter.
    pub fn of_cosine(cosine: f32, floor: f32) -> Self {
        Self::between((cosine - floor) / (1.0 - floor).max(0.01), 0.2, 0.45)
    }

    /// A reranker's logit, with the sentence as its question. It was trained on questions, and is often unsure.
    pub fn of_logit(logit: f32) -> Self {
        Self::between(logit, -8.2, -1.0)
    }

    fn between(score: f32, far: f32, near: f32) -> Self {
        match score {
            _ if score >= near => Self::Near,
            _ if score < far => Self::Far,
            _ => Self::Unsure,
        }
    }
}

/// A sentence of the answer. Its places are in [`Prose::text`].
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub range: Range<usize>,
    /// Without its citations.
    pub text: String,
    pub cites: Vec<usize>,
    pub faults: Vec<Fault>,
    /// A passage that it does not cite, and that has all that it says.
    pub elsewhere: Option<usize>,
    /// Whether it is in another language than its passages, so that only numbers and codes could be compared.
    pub is_translated: bool,
    /// Whether its words do not show that it is about what its passages are about.
    pub is_in_doubt: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub range: Range<usize>,
    pub words: String,
    pub lack: Lack,
    /// The words that the source has in their place.
    pub instead: Option<String>,
}

/// What the sources do not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lack {
    Number,
    Code,
    Name,
    Quotation,
    Subject,
}

struct Sentence<'a> {
    text: &'a str,
    stems: Stems,
    language: Language,
    inline_code: Vec<Range<usize>>,
    question: &'a Source,
}

impl Sentence<'_> {
    fn fault(&self, range: Range<usize>, lack: Lack, instead: Option<String>) -> Fault {
        let words = tidy(&self.text[range.clone()]);
        Fault {
            range,
            words,
            lack,
            instead,
        }
    }
}

/// Without the gaps that its citations left.
fn tidy(text: &str) -> String {
    text.split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .replace(" .", ".")
        .replace(" 。", "。")
}

/// Each sentence that there is anything to hold against.
pub fn check(prose: &Prose, material: &Material) -> Vec<Claim> {
    if !material.has_read && prose.citations.is_empty() {
        return Vec::new();
    }
    let words = prose.words();
    let language = Language::of(&words);
    let mut claims = Vec::new();
    for whole in statements(&words).into_iter().take(MOST_SENTENCES) {
        let text = words[whole.clone()].trim();
        let start = whole.end - words[whole.clone()].trim_start().len();
        let inside = prose
            .inline_code
            .iter()
            .filter(|code| code.start >= start && code.end <= start + text.len());
        let sentence = Sentence {
            text,
            stems: stems(text),
            language: Language::of(text).or(language),
            inline_code: inside
                .map(|code| code.start - start..code.end - start)
                .collect(),
            question: &material.question,
        };
        let own = prose
            .citations
            .iter()
            .filter(|citation| whole.contains(&citation.range.start));
        let mut cites: Vec<usize> = own.flat_map(|citation| citation.numbers.clone()).collect();
        cites.dedup();
        // A number that no passage has is a fault of its own.
        let is_known = |number: &usize| material.passages.iter().any(|(known, _)| known == number);
        if !cites.iter().all(is_known) || (cites.is_empty() && !material.has_read) {
            continue;
        }
        let mut claim = material.hold(&sentence, cites);
        claim.range = start..start + text.len();
        for fault in &mut claim.faults {
            fault.range = start + fault.range.start..start + fault.range.end;
        }
        claims.push(claim);
    }
    claims
}

/// The sentences of each line. Citations on a line of their own go with the sentence before them.
fn statements(words: &str) -> Vec<Range<usize>> {
    let mut all: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    for line in words.split_inclusive('\n') {
        for range in sentences(line) {
            let has_words = line[range.clone()].contains(char::is_alphanumeric);
            match all.last_mut() {
                Some(last) if !has_words => last.end = start + range.end,
                _ if has_words => all.push(start + range.start..start + range.end),
                _ => {}
            }
        }
        start += line.len();
    }
    all
}

impl Material {
    /// The passage that has all of a sentence's numbers and names, and most of what it adds to the question.
    pub fn support_for(&self, text: &str) -> Option<usize> {
        let sentence = Sentence {
            text,
            stems: stems(text),
            language: Language::of(text),
            inline_code: Vec::new(),
            question: &self.question,
        };
        self.support(&sentence, &[])
    }

    fn support(&self, sentence: &Sentence, except: &[usize]) -> Option<usize> {
        let mut added = sentence.stems.clone();
        added.retain(|stem| !self.question.has_stem(stem));
        let supports = |source: &Source| {
            // "Yes, the museum is open on Mondays" adds nothing, so all of it must be there.
            let has_words = if added.is_empty() {
                (share(&sentence.stems, &[source]) == 1.0 && source.agrees_with(sentence.text))
                    || (sentence.stems.is_empty() && !numbers::read(sentence.text).is_empty())
            } else {
                share(&added, &[source]) >= SUPPORTING_SHARE
            };
            let is_about = share(&sentence.stems, &[source]) >= ANCHORED_SHARE
                && self.takes_figure_or_name(sentence, source);
            (has_words || is_about) && self.lacking(sentence, &[source], true).is_empty()
        };
        let others = self
            .passages
            .iter()
            .rev()
            .filter(|(number, source)| !except.contains(number) && supports(source));
        let best = others.max_by(|a, b| {
            share(&sentence.stems, &[&a.1]).total_cmp(&share(&sentence.stems, &[&b.1]))
        })?;
        Some(best.0)
    }

    /// Whether the sentence has a number or a name that is in the passage and not in the question.
    fn takes_figure_or_name(&self, sentence: &Sentence, source: &Source) -> bool {
        let has = |source: &Source, number: &numbers::Number| {
            source.numbers().iter().any(|other| number.equals(other))
        };
        let takes_figure = numbers::read(sentence.text)
            .iter()
            .any(|number| has(source, number) && !has(&self.question, number));
        takes_figure || names::takes_one(sentence, source)
    }

    fn hold(&self, sentence: &Sentence, cites: Vec<usize>) -> Claim {
        let passages = self.passages.iter();
        let cited: Vec<_> = passages
            .clone()
            .filter(|(number, _)| cites.contains(number))
            .map(|(_, source)| source)
            .collect();
        let is_translated = cited
            .iter()
            .any(|source| source.language().differs_from(sentence.language));
        // It may name what the passages lack, and that is its point.
        let is_denial = says_nothing_found(sentence.text);
        let mut faults = if cited.is_empty() {
            let all: Vec<_> = passages
                .map(|(_, source)| source)
                .chain(&self.results)
                .collect();
            self.lacking(sentence, &all, false)
        } else {
            self.lacking(sentence, &cited, !is_translated && !is_denial)
        };
        let text = tidy(sentence.text);
        let is_in_doubt = !cited.is_empty()
            && !is_denial
            && sentence.stems.len() >= FEWEST_STEMS
            && (is_translated || self.is_far(sentence, &cited));
        let opinion = self
            .opinions
            .iter()
            .find(|opinion| opinion.sentence == text);
        let nearness = opinion.map_or(Nearness::Unsure, |opinion| opinion.nearness);
        let mut elsewhere = None;
        if !cited.is_empty() && (is_in_doubt || !faults.is_empty()) {
            elsewhere = self.support(sentence, &cites);
        }
        let is_elsewhere = elsewhere.is_some() && !is_translated;
        let is_unrelated = match nearness {
            Nearness::Far => true,
            Nearness::Near => false,
            Nearness::Unsure => !is_translated && !self.may_be_paraphrase(sentence, &cited),
        };
        if is_in_doubt && (is_elsewhere || is_unrelated) {
            faults = vec![sentence.fault(0..sentence.text.len(), Lack::Subject, None)];
        }
        Claim {
            range: 0..0,
            text,
            cites,
            faults,
            elsewhere,
            is_translated,
            is_in_doubt,
        }
    }

    /// Names and quoted words are compared only `by_words`.
    fn lacking(&self, sentence: &Sentence, sources: &[&Source], by_words: bool) -> Vec<Fault> {
        let given: Vec<_> = self
            .results
            .iter()
            .chain(&self.told)
            .chain([&self.question])
            .collect();
        let codes = codes::find(sentence);
        let mut faults = figures::faults(sentence, &codes, sources, &given);
        faults.extend(codes::faults(sentence, &codes, sources, &given));
        if by_words {
            faults.extend(quotations::faults(sentence, sources, &given));
            faults.extend(names::faults(sentence, sources, &given));
        }
        faults.sort_by_key(|fault| (fault.range.start, usize::MAX - fault.range.end));
        faults.dedup_by(|later, earlier| later.range.start < earlier.range.end);
        faults
    }

    fn is_far(&self, sentence: &Sentence, cited: &[&Source]) -> bool {
        let with_results: Vec<_> = cited.iter().copied().chain(&self.results).collect();
        share(&sentence.stems, &with_results) < LEAST_SHARE
    }

    /// A short reply can change nearly every word. Its passage must be about the question, and something must tie the
    /// two together: a word, a number, or a subject that is left to be understood.
    fn may_be_paraphrase(&self, sentence: &Sentence, cited: &[&Source]) -> bool {
        let most = if sentence.text.contains(is_unspaced) {
            24
        } else {
            10
        };
        let is_tied = share(&sentence.stems, cited) > 0.0
            || !numbers::read(sentence.text).is_empty()
            || is_reply(sentence.text);
        sentence.stems.len() <= most && is_tied && share(&stems(&self.question.text), cited) >= 0.5
    }
}
