//! The quoted words of a sentence that its sources lack.

use super::{
    Fault, Lack, Sentence,
    source::{Source, squeeze},
};
use crate::text::cues::Cues;

const QUOTES: [(char, char); 6] = [
    ('“', '”'),
    ('"', '"'),
    ('「', '」'),
    ('«', '»'),
    ('„', '“'),
    ('《', '》'),
];
/// Fewer letters in quotation marks are a term or a label, and a Chinese character counts for three.
const SHORTEST_QUOTATION: usize = 12;
/// After these, quoted words are the model's suggestion.
#[rustfmt::skip]
const EXAMPLES: Cues = Cues(&[
    "such as", "for example", "e.g", "could say", "can say", "try", "比如", "例如", "可以说",
]);

pub(super) fn faults(sentence: &Sentence, sources: &[&Source], given: &[&Source]) -> Vec<Fault> {
    let text = sentence.text;
    let mut faults = Vec::new();
    let mut from = 0;
    while let Some((at, open)) = text[from..]
        .char_indices()
        .find(|(_, next)| QUOTES.iter().any(|(open, _)| open == next))
    {
        let start = from + at + open.len_utf8();
        let close = QUOTES
            .iter()
            .find(|pair| pair.0 == open)
            .map_or(open, |pair| pair.1);
        let Some(length) = text[start..].find(close) else {
            break;
        };
        from = start + length + close.len_utf8();
        let quoted = &text[start..start + length];
        let is_there = |piece: &str| {
            sources
                .iter()
                .chain(given)
                .any(|source| source.squeezed().contains(&squeeze(piece)))
        };
        let is_quotation =
            squeeze(quoted).len() >= SHORTEST_QUOTATION && !EXAMPLES.are_in(&text[..start]);
        if is_quotation && !quoted.replace("...", "…").split('…').all(is_there) {
            let nearest = sources
                .iter()
                .find_map(|source| Some(source.text[source.nearest(quoted)?].to_owned()));
            faults.push(sentence.fault(start..start + length, Lack::Quotation, nearest));
        }
    }
    faults
}
