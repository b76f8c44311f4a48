//! What a question needs of its answer: its words, each with a weight, and the kind of thing that it asks for.

use super::wants::{COMPARES, NAMES_NUMBER, Wants, is_yes_or_no, wants};
use crate::{
    search::{
        SearchResults,
        analyzer::{Kind, Language},
        key::Space,
        marks::{Match, matches},
        query::{Query, Term, keys_of},
        score::idf,
        segment::words_among,
    },
    text::{cues::Cues, script::Script},
};
use std::ops::Range;

/// Words that frame a question and say little of its subject. An answer need not repeat them.
const LIGHT: Cues = Cues(&[
    "able",
    "about",
    "all",
    "allowed",
    "also",
    "anything",
    "available",
    "best",
    "between",
    "called",
    "come",
    "difference",
    "different",
    "done",
    "each",
    "else",
    "everything",
    "exactly",
    "explain",
    "far",
    "find",
    "get",
    "give",
    "go",
    "good",
    "happen",
    "happens",
    "just",
    "kind",
    "kinds",
    "know",
    "let",
    "like",
    "long",
    "make",
    "may",
    "mean",
    "means",
    "must",
    "need",
    "needed",
    "often",
    "one",
    "out",
    "own",
    "please",
    "possible",
    "really",
    "rid",
    "show",
    "some",
    "something",
    "take",
    "takes",
    "tell",
    "thing",
    "things",
    "three",
    "time",
    "two",
    "up",
    "use",
    "used",
    "using",
    "want",
    "way",
    "ways",
    "whats",
    "work",
    "works",
    "可以",
    "能够",
    "需要",
    "应该",
    "知道",
    "告诉",
    "介绍",
    "意思",
    "作用",
    "用法",
    "方法",
    "办法",
    "使用",
    "区别",
    "情况",
    "时间",
    "时候",
    "日期",
    "地点",
    "地方",
    "数量",
    "人数",
    "名字",
    "名称",
    "具体",
    "一共",
    "总共",
    "达到",
    "这个",
    "那个",
    "合适",
    "我们",
    "在",
    "有",
    "会",
    "将",
    "要",
    "能",
    "用",
    "做",
    "叫",
    "和",
    "与",
    "为",
    "到",
    "从",
    "被",
    "把",
    "对",
    "这",
    "那",
    "个",
    "几",
    "多",
    "办",
    "就",
    "都",
    "也",
    "还",
    "大",
    "多大",
    "多长",
]);
const LIGHT_WEIGHT: f32 = 0.2;
/// A character by itself is often what is left of a word.
const SINGLE_WEIGHT: f32 = 0.5;
/// Words in brackets are an aside, such as the question that this one follows. Each counts this much, and all of
/// them together no more than this much of the rest.
const ASIDE_WEIGHT: f32 = 0.4;
const SHORTEST_COMPOUND: usize = 7;

pub struct Need {
    /// As it was typed.
    pub word: String,
    /// Its share of the question, from 0 to 1.
    pub weight: f32,
    /// A name, a number or a code, for which no other word can stand.
    pub is_exact: bool,
    pub is_light: bool,
    /// Whether no passage of the knowledge base has it.
    pub is_unknown: bool,
    term: usize,
    /// The terms of a pair's two characters.
    characters: Vec<usize>,
}

impl Need {
    /// A number, a version or a part's code.
    pub fn is_code(&self) -> bool {
        self.is_exact
            && self
                .word
                .contains(|character: char| character.is_ascii_digit())
    }
}

pub struct Question {
    pub script: Option<Script>,
    pub is_yes_or_no: bool,
    pub is_comparison: bool,
    pub needs: Vec<Need>,
    pub wants: Wants,
    query: Query,
}

/// What a text has of a question.
#[derive(Clone, Default)]
pub struct Presence {
    /// For each need, from 0 to 1.
    pub of_need: Vec<f32>,
    /// The bytes that matched, with their need, in order.
    pub places: Vec<(Range<usize>, usize)>,
}

impl Presence {
    pub fn covers(&self, offset: usize) -> bool {
        self.places.iter().any(|(range, _)| range.contains(&offset))
    }

    /// How many bytes matched. A need counts once.
    pub fn bytes(&self) -> usize {
        let first = |need: usize| self.places.iter().find(|(_, own)| *own == need);
        (0..self.of_need.len())
            .filter_map(first)
            .map(|(range, _)| range.len())
            .sum()
    }
}

impl Question {
    pub fn new(text: &str, languages: &[Language], found: &SearchResults) -> Self {
        let mut query = Query::parse(text, languages, false);
        for term in &mut query.terms {
            let counted = found.terms.iter().find(|count| count.term == term.word);
            for synonym in counted.iter().flat_map(|count| &count.synonyms) {
                term.keys
                    .extend(keys_of(synonym, languages, Space::Searchable));
            }
        }
        let (counts, total) = counts(&query, languages, found);
        let aside = text
            .rfind(" (")
            .filter(|_| text.ends_with(')'))
            .unwrap_or(text.len());
        let has_digit = |text: &str| text.contains(|character: char| character.is_ascii_digit());
        let mut needs = Vec::new();
        for at in words_among(&query.terms, |at| counts[at]) {
            let term = &query.terms[at];
            let is_aside = term.range.start > aside;
            // "And the Ember 200?" asks for that number in the place of the last question's.
            if is_aside && has_digit(&term.folded) && has_digit(&text[..aside]) {
                continue;
            }
            // "Which version?" is answered by "TLS 1.2", without the word.
            let is_light = LIGHT.has(&term.folded) || NAMES_NUMBER.has(&term.folded);
            let factor = if is_light {
                LIGHT_WEIGHT
            } else if term.kind == Kind::Single {
                SINGLE_WEIGHT
            } else {
                1.0
            };
            let is_character = |&other: &usize| {
                let other: &Term = &query.terms[other];
                term.kind == Kind::Pair
                    && other.kind == Kind::Single
                    && term.folded.contains(&other.folded)
            };
            needs.push(Need {
                word: term.word.clone(),
                weight: idf(counts[at], total) * factor * if is_aside { ASIDE_WEIGHT } else { 1.0 },
                is_exact: !is_light && is_exact(term, text),
                is_light,
                is_unknown: counts[at] == 0,
                term: at,
                characters: (0..query.terms.len()).filter(is_character).collect(),
            });
        }
        // However rare a light word is in the documents, it says less than the others.
        let heaviest = needs
            .iter()
            .filter(|need| !need.is_light)
            .map(|need| need.weight)
            .reduce(f32::max);
        for need in needs.iter_mut().filter(|need| need.is_light) {
            need.weight = need.weight.min(LIGHT_WEIGHT * heaviest.unwrap_or(f32::MAX));
        }
        let is_aside = |need: &Need| query.terms[need.term].range.start > aside;
        let weight_of = |of_aside: bool| {
            needs
                .iter()
                .filter(|need| is_aside(need) == of_aside)
                .map(|need| need.weight)
                .sum::<f32>()
        };
        let (own, besides) = (weight_of(false), weight_of(true));
        if own > 0.0 && besides > ASIDE_WEIGHT * own {
            for need in needs.iter_mut().filter(|need| is_aside(need)) {
                need.weight *= ASIDE_WEIGHT * own / besides;
            }
        }
        let total: f32 = needs.iter().map(|need| need.weight).sum();
        for need in &mut needs {
            need.weight /= total;
        }
        Self {
            wants: wants(&text[..aside], needs.len()),
            script: Script::dominant(&text[..aside]),
            is_yes_or_no: is_yes_or_no(&text[..aside]),
            is_comparison: COMPARES.are_in(&text[..aside]),
            needs,
            query,
        }
    }

    /// The weighted sum of a value for each need.
    pub fn share(&self, of_need: &[f32]) -> f32 {
        self.needs
            .iter()
            .zip(of_need)
            .map(|(need, value)| need.weight * value)
            .sum()
    }

    /// Whether one of its words is that name, or the last part of it.
    pub fn names(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        let is_name = |word: &str| {
            name.strip_suffix(word)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        self.query
            .terms
            .iter()
            .any(|term| is_name(&term.word.to_lowercase()))
    }

    pub fn presence(&self, text: &str, language: Language) -> Presence {
        let mut found = matches(text, language, &self.query);
        for need in &self.needs {
            if found.iter().all(|found| found.term != need.term) {
                let kind = self.query.terms[need.term].kind;
                found.extend(written_otherwise(&need.word, text).map(|range| Match {
                    term: need.term,
                    range,
                    kind,
                }));
            }
        }
        // The words of an address say where, not what.
        for (start, _) in text.match_indices("://") {
            let length = text[start..].find(|next: char| !next.is_ascii_graphic());
            let address = start..length.map_or(text.len(), |length| start + length);
            found.retain(|found| !address.contains(&found.range.start));
        }
        let has = |term: &usize| found.iter().any(|found| found.term == *term);
        let of_need = |need: &Need| {
            if has(&need.term) {
                return 1.0;
            }
            // Chinese shortens and turns words round, so their characters count for something.
            let characters = need.characters.iter().filter(|term| has(term)).count();
            [0.0, 0.3, 0.6][characters.min(2)]
        };
        let place = |found: &Match| {
            let need = self.needs.iter().position(|need| need.term == found.term)?;
            Some((found.range.clone(), need))
        };
        Presence {
            of_need: self.needs.iter().map(of_need).collect(),
            places: found.iter().filter_map(place).collect(),
        }
    }
}

/// Where a long word stands as part of a dotted name, or in two halves: `lru_cache` in `functools.lru_cache`, and
/// "subcommands" as "sub-commands".
fn written_otherwise(word: &str, text: &str) -> Option<Range<usize>> {
    if word.len() < SHORTEST_COMPOUND || !word.is_ascii() {
        return None;
    }
    let text = text.as_bytes();
    let is_letter = |at: usize| text.get(at).is_some_and(u8::is_ascii_alphanumeric);
    let from = |start: usize| {
        let mut end = start;
        for letter in word.bytes() {
            end += usize::from(
                end > start && matches!(text.get(end), Some(b' ' | b'-')) && letter != b'-',
            );
            if !text.get(end)?.eq_ignore_ascii_case(&letter) {
                return None;
            }
            end += 1;
        }
        (!is_letter(end) && end - start <= word.len() + 1).then_some(start..end)
    };
    (0..text.len())
        .filter(|&start| start == 0 || !is_letter(start - 1))
        .find_map(from)
}

/// How many passages have each term, and of how many. A source that does not say is judged by its hits.
fn counts(query: &Query, languages: &[Language], found: &SearchResults) -> (Vec<usize>, usize) {
    let mut in_hits = vec![0; query.terms.len()];
    for hit in &found.hits {
        let text = format!("{}\n{}", hit.passage.path(), hit.passage.text);
        let own = matches(
            &text,
            Language::among(&text, languages.iter().copied()),
            query,
        );
        for (term, count) in in_hits.iter_mut().enumerate() {
            *count += usize::from(own.iter().any(|found| found.term == term));
        }
    }
    if found.searched == 0 {
        return (in_hits, found.hits.len());
    }
    let count = |(term, in_hits): (&Term, usize)| {
        let counted = found.terms.iter().find(|count| count.term == term.word);
        counted.map_or(in_hits, |count| count.passages)
    };
    (
        query.terms.iter().zip(in_hits).map(count).collect(),
        found.searched,
    )
}

fn is_exact(term: &Term, question: &str) -> bool {
    let before = question[..term.range.start].trim_end();
    let opens_sentence = before.is_empty() || before.ends_with(['.', '?', '!', '(']);
    let has_capitals = term
        .word
        .chars()
        .skip(usize::from(opens_sentence))
        .any(char::is_uppercase);
    let is_shouted = !question.contains(char::is_lowercase) && question.is_ascii();
    term.word
        .contains(|character: char| character.is_ascii_digit())
        || (has_capitals && !is_shouted)
}
