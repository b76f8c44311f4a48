//! Gives citations to an answer that has none. Small models seldom write any.

use crate::{
    text::{
        citations,
        sentences::sentences,
        words::{shared, terms},
    },
    trace::Cited,
};

/// The share of a sentence's words, apart from the question's, that a passage must have.
const LEAST_SHARE: f32 = 0.6;

struct Source {
    number: usize,
    terms: Vec<String>,
    numbers: Vec<String>,
}

/// The answer with a citation in each sentence that a passage supports, and the numbers of those passages.
pub(super) fn attached(answer: &str, question: &str, passages: &[Cited]) -> (String, Vec<usize>) {
    if !citations::numbers_in(answer).is_empty() {
        return (answer.to_owned(), Vec::new());
    }
    let source = |&(number, hit): &Cited| {
        let text = format!("{}\n{}", hit.passage.path(), hit.passage.text);
        Source {
            number,
            terms: terms(&text),
            numbers: numbers_in(&text),
        }
    };
    let sources: Vec<_> = passages.iter().map(source).collect();
    let mut text = String::new();
    let mut cited = Vec::new();
    let mut in_code = false;
    for line in answer.split_inclusive('\n') {
        let is_fence = line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
        in_code ^= is_fence;
        if in_code
            || is_fence
            || line.starts_with("    ")
            || line.trim_start().starts_with(['|', '#'])
        {
            text.push_str(line);
            continue;
        }
        for range in sentences(line) {
            let sentence = &line[range];
            let words = sentence.trim_end().trim_end_matches(['.', '!', '。', '！']);
            text.push_str(words);
            if let Some(number) = support(words, question, &sources) {
                text.push_str(&format!(" [{number}]"));
                cited.push(number);
            }
            text.push_str(&sentence[words.len()..]);
        }
    }
    cited.sort_unstable();
    cited.dedup();
    (text, cited)
}

/// The passage that has every number of the sentence, and most of what it adds to the question.
fn support(sentence: &str, question: &str, sources: &[Source]) -> Option<usize> {
    // The number of a list's item is no claim.
    let after_digits = sentence
        .trim_start()
        .trim_start_matches(|next: char| next.is_ascii_digit());
    let sentence = after_digits.strip_prefix(". ").unwrap_or(sentence);
    if sentence.ends_with(['?', '？', ':', '：']) {
        return None;
    }
    let all = terms(sentence);
    let asked = terms(question);
    let added: Vec<_> = all
        .iter()
        .filter(|term| !asked.contains(term))
        .cloned()
        .collect();
    // "Yes, the museum is open on Mondays" adds nothing, so all of it must be there.
    let (own, least) = if added.is_empty() {
        (&all, 1.0)
    } else {
        (&added, LEAST_SHARE)
    };
    let numbers = numbers_in(sentence);
    let supports = |source: &&Source| {
        let share = shared(own, &source.terms) as f32 / own.len().max(1) as f32;
        share >= least && numbers.iter().all(|number| source.numbers.contains(number))
    };
    let best = sources
        .iter()
        .rev()
        .filter(supports)
        .max_by_key(|source| shared(&all, &source.terms))?;
    Some(best.number)
}

/// Each without its separators, so that 1,200 is 1200 and 3.5 is not 3.
fn numbers_in(text: &str) -> Vec<String> {
    let pieces = text.split(|next: char| !next.is_ascii_digit() && next != '.' && next != ',');
    let number = |piece: &str| piece.trim_matches(['.', ',']).replace(',', "");
    pieces
        .map(number)
        .filter(|number| !number.is_empty())
        .collect()
}
