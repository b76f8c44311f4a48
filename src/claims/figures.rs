//! The numbers and dates of a sentence that its sources lack.

use super::{
    Fault, Lack, Sentence,
    numbers::{self, Kind, Number, is_same, is_span},
    source::{Source, squeeze},
};
use crate::text::cues::Cues;
use std::ops::Range;

/// After these a number counts the answer's own parts.
#[rustfmt::skip]
const COUNTERS: Cues = Cues(&[
    "step", "option", "passage", "passages", "passage id", "source", "result", "tip", "步骤", "方案",
    "方法", "段落", "schritt",
]);
/// Words for smaller numbers are often the model's own count: "there are two ways".
const MOST_COUNTED: f64 = 12.0;
/// A language whose number words are not read may have spelled these out.
const MOST_SPELLED: f64 = 20.0;
/// More than a sentence ever works with, which bounds the search for sums.
const MOST_OPERANDS: usize = 12;
const MOST_STEPS: usize = 3;
/// What a sum may multiply by without a source: the days of a week, the months of a year and the like.
const FACTORS: [f64; 10] = [2.0, 3.0, 4.0, 7.0, 12.0, 24.0, 30.0, 52.0, 60.0, 365.0];

/// `taken` are the places of codes, whose digits are no numbers.
pub(super) fn faults(
    sentence: &Sentence,
    taken: &[Range<usize>],
    sources: &[&Source],
    given: &[&Source],
) -> Vec<Fault> {
    let text = sentence.text;
    let mut own = numbers::read(text);
    own.retain(|number| !taken.iter().any(|code| code.contains(&number.range.start)));
    let all = || sources.iter().chain(given);
    let is_stated = |number: &Number| {
        let is_hedged = number.is_amount() && number.is_hedged(text);
        let same = all()
            .flat_map(|source| source.numbers())
            .filter(|other| number.equals(other) || (is_hedged && number.rounds(other)));
        let same: Vec<_> = same.collect();
        // "7 euros" is not borne out by "7 stops", where the source has "9 euros" after the same words.
        let is_of_other_things = same.iter().all(|other| other.counts_other_than(number));
        match &same[..] {
            [] => false,
            _ if moves_an_end(text, number, &own, sources) && !is_hedged => false,
            _ if is_swapped_in(text, number, sources) => false,
            _ if is_of_other_things => !is_displaced(text, number, sources),
            _ => true,
        }
    };
    let (mut known, mut lacking): (Vec<_>, Vec<_>) =
        own.iter().partition(|number| is_stated(number));
    // One step of a sum may rest on another, whichever is written first.
    for _ in 0..MOST_STEPS {
        let excused = lacking.extract_if(.., |number| {
            if is_swapped_in(text, number, sources) && number.kind != Kind::Words {
                return false;
            }
            let instead = counterpart(sentence, number, &own, sources);
            let is_contradicted = instead
                .is_some_and(|(_, other)| other.unit == number.unit && !number.unit.is_empty());
            is_no_claim(text, number, is_contradicted)
                || may_be_spelled(number, sources, is_contradicted)
                || is_in_span(text, number, &own, sources)
                || is_conversion(text, number, &known)
                || (number.is_amount() && is_worked_out(sentence, number, &known, sources))
        });
        let excused: Vec<_> = excused.collect();
        if excused.is_empty() {
            break;
        }
        known.extend(excused);
    }
    let mut faults = Vec::new();
    for number in lacking {
        let instead = counterpart(sentence, number, &own, sources);
        let instead = instead.map(|(source, other)| source.text[other.range.clone()].to_owned());
        faults.push(sentence.fault(number.range.clone(), Lack::Number, instead));
    }
    faults
}

/// "2 to 5 days" is not borne out by "2 to 3 days", whatever else the source counts to 5.
fn moves_an_end(text: &str, number: &Number, own: &[Number], sources: &[&Source]) -> bool {
    fn spans<'a>(text: &'a str, numbers: &'a [Number]) -> impl Iterator<Item = &'a [Number; 2]> {
        numbers
            .array_windows()
            .filter(|[first, last]| first.is_like(last) && is_span(text, first, last))
    }
    spans(text, own).any(|ends| {
        let Some(at) = ends.iter().position(|end| end.range == number.range) else {
            return false;
        };
        let theirs = sources
            .iter()
            .flat_map(|source| spans(&source.text, source.numbers()));
        let alike: Vec<_> = theirs
            .filter(|theirs| theirs[1 - at].equals(&ends[1 - at]) && theirs[1].unit == ends[1].unit)
            .collect();
        !alike.is_empty() && !alike.iter().any(|theirs| theirs[at].equals(number))
    })
}

/// Whether the words on both sides are copied from a source that has another number between them.
fn is_swapped_in(text: &str, number: &Number, sources: &[&Source]) -> bool {
    // In bytes: about five words before and two after, in English or Chinese.
    const BEFORE: usize = 30;
    const AFTER: usize = 12;
    let around = |text: &str, range: &Range<usize>, times: usize| {
        let start = text.floor_char_boundary(range.start.saturating_sub(BEFORE * times));
        let end = text.floor_char_boundary(range.end + AFTER * times);
        (
            squeeze(&text[start..range.start]),
            squeeze(&text[range.end..end]),
        )
    };
    let (before, after) = around(text, &number.range, 1);
    let mut there = Vec::new();
    for source in sources
        .iter()
        .filter(|_| before.len() + after.len() >= AFTER)
    {
        there.extend(source.numbers().iter().filter(|other| {
            let theirs = around(&source.text, &other.range, 2);
            other.is_like(number) && theirs.0.ends_with(&before) && theirs.1.starts_with(&after)
        }));
    }
    !there.is_empty() && !there.iter().any(|other| number.equals(other))
}

fn is_displaced(text: &str, number: &Number, sources: &[&Source]) -> bool {
    sources.iter().any(|source| {
        let stands_there = |other: &Number| {
            other.unit == number.unit && lead(&source.text, other) == lead(text, number)
        };
        source.numbers().iter().any(stands_there)
    })
}

/// The last characters before a number.
fn lead(text: &str, number: &Number) -> String {
    text[..number.range.start]
        .trim_end()
        .chars()
        .rev()
        .take(2)
        .collect()
}

fn is_no_claim(text: &str, number: &Number, is_contradicted: bool) -> bool {
    let before = text[..number.range.start].trim_end();
    let after = &text[number.range.end..];
    let is_marker = (before.is_empty() || before.ends_with(['(', '（', ':', '：', ';', '；']))
        && after.starts_with([')', '）', '、', '.', '|'])
        && number.value() <= MOST_SPELLED
        && after.contains(char::is_alphabetic);
    let is_counter = COUNTERS
        .find(before)
        .iter()
        .any(|cue| cue.end == before.len())
        || after.starts_with('步')
        || before.ends_with('#');
    let is_whole_hour = number.value() == 0.0 && before.ends_with(':');
    let is_loose_word = number.kind == Kind::Words
        && number.value() <= MOST_COUNTED
        && (!is_contradicted
            || number.value() <= 1.0
            || Cues(&["个", "种", "分", "of"]).has(&number.unit));
    // 2D and 5G are words.
    let is_term = number.range.len() == 1
        && after.starts_with(|next: char| next.is_ascii_uppercase())
        && !is_contradicted;
    let signs = ['×', '*', '÷', '/'];
    let is_factor = FACTORS.contains(&number.value())
        && text.contains(['×', '='])
        && (before.ends_with(signs) || after.trim_start().starts_with(signs));
    let is_always = text[number.range.start..].starts_with("24/7") || before.ends_with("24/");
    is_marker || is_term || is_counter || is_whole_hour || is_loose_word || is_always || is_factor
}

fn may_be_spelled(number: &Number, sources: &[&Source], is_contradicted: bool) -> bool {
    number.value() <= MOST_SPELLED
        && !is_contradicted
        && sources.iter().any(|source| !source.language().is_read())
}

/// "In July" follows from "June to September", and "on Monday" from "every day".
fn is_in_span(text: &str, number: &Number, own: &[Number], sources: &[&Source]) -> bool {
    if number.is_amount() {
        return false;
    }
    let alike = |source: &&Source| {
        source
            .numbers()
            .iter()
            .any(|other| other.kind == number.kind)
    };
    if number.kind == Kind::Weekday && !sources.iter().any(alike) {
        return true;
    }
    // A span of the sentence's own must have the source's ends.
    let is_alone = !own.iter().any(|other| {
        other.kind == number.kind && (is_span(text, number, other) || is_span(text, other, number))
    });
    let value = number.value();
    let covers = |first: f64, last: f64| match number.kind {
        // The days outside a span are those on which it is closed.
        Kind::Weekday => true,
        _ if first <= last => first < value && value < last,
        _ => first < value || value < last,
    };
    let has_span = |source: &&Source| {
        let mut pairs = source.numbers().array_windows();
        pairs.any(|[first, last]| {
            last.kind == number.kind
                && is_span(&source.text, first, last)
                && covers(first.value(), last.value())
        })
    };
    is_alone && sources.iter().any(has_span)
}

/// "1,280 °C (2,336 °F)".
fn is_conversion(text: &str, number: &Number, known: &[&Number]) -> bool {
    let Some(open) = text[..number.range.start].rfind(['(', '（']) else {
        return false;
    };
    let is_inside = !text[open..number.range.start].contains([')', '）']);
    let has_unit = !text[number.range.end..].starts_with([')', '）'])
        || text[..number.range.start].ends_with(['$', '€', '£', '¥']);
    is_inside
        && has_unit
        && known.iter().any(|other| {
            other.is_amount() && (other.range.end..other.range.end + 18).contains(&open)
        })
}

/// A sum, difference, product or share of numbers that the sentence or the question shows.
fn is_worked_out(
    sentence: &Sentence,
    number: &Number,
    known: &[&Number],
    sources: &[&Source],
) -> bool {
    #[rustfmt::skip]
    const TOTALS: Cues = Cues(&[
        "total", "together", "altogether", "sum", "combined", "in all", "difference", "more", "less",
        "longer", "shorter", "cheaper", "higher", "lower", "later", "earlier", "older", "times", "would",
        "so", "makes", "works out", "save", "off", "×", "折", "comes to", "each", "=", "共", "总", "合计", "差", "多", "少", "贵", "便宜", "倍",
        "所以", "即", "insgesamt",
    ]);
    let asked = sentence.question.numbers().iter();
    let shown: Vec<&Number> = known
        .iter()
        .copied()
        .chain(asked)
        .filter(|other| other.is_amount())
        .take(MOST_OPERANDS)
        .collect();
    // "Two tickets cost 14 euros" leaves the price of one unsaid.
    let prices = sources
        .iter()
        .flat_map(|source| source.numbers())
        .filter(|other| other.unit == number.unit);
    let prices: Vec<f64> = prices.map(Number::value).take(MOST_OPERANDS).collect();
    let is_count = |other: &&&Number| {
        other.unit != number.unit
            && other.value() <= MOST_SPELLED
            && sentence
                .question
                .numbers()
                .iter()
                .any(|asked| asked.equals(other))
    };
    let is_multiple = shown.iter().filter(is_count).any(|count| {
        prices
            .iter()
            .any(|price| is_same(price * count.value(), number.value()))
    });
    if is_multiple {
        return true;
    }
    // 多少 only asks, and among many numbers some pair has almost any sum.
    let speaks_of_a_sum = [sentence.text, &sentence.question.text]
        .iter()
        .any(|text| TOTALS.are_in(&text.replace("多少", "")));
    if !speaks_of_a_sum || (shown.len() > 5 && !sentence.text.contains('=')) {
        return false;
    }
    let mut operands: Vec<f64> = shown.iter().map(|other| other.value()).collect();
    // With few numbers of its kind in the sources, a match is no accident.
    if prices.len() <= 4 {
        operands.extend(prices);
    }
    let is_result = |result: f64| is_same((result * 10.0).round(), (number.value() * 10.0).round());
    let mut results = Vec::new();
    for (at, &a) in operands.iter().enumerate() {
        for &b in operands[..at].iter().filter(|&&b| b != a) {
            let (high, low) = (a.max(b), a.min(b));
            results.extend([a + b, high - low, a * b, high / low, low / high * 100.0]);
            if sentence.text.contains('=') {
                results.extend(
                    operands
                        .iter()
                        .flat_map(|c| [a * b + c, a * b - c, a + b + c]),
                );
            }
        }
    }
    for rate in shown.iter().filter(|other| other.unit == "%") {
        let share = rate.value() / 100.0;
        results.extend(
            operands
                .iter()
                .flat_map(|a| [a * share, a * (1.0 - share), a * (1.0 + share)]),
        );
    }
    results.into_iter().any(is_result)
}

/// The number of the sources that stands where this one does.
fn counterpart<'a>(
    sentence: &Sentence,
    number: &Number,
    own: &[Number],
    sources: &[&'a Source],
) -> Option<(&'a Source, &'a Number)> {
    let mut best = None;
    let mut best_score = 2;
    for &source in sources {
        for other in source.numbers() {
            if !number.is_like(other) || own.iter().any(|used| used.equals(other)) {
                continue;
            }
            let has_unit = other.unit == number.unit
                && number
                    .unit
                    .starts_with(|first: char| first.is_alphabetic() || "%°".contains(first));
            let has_lead = lead(&source.text, other) == lead(sentence.text, number);
            let near = source.shared_near(other.range.start, &sentence.stems);
            let score =
                4 * usize::from(has_unit || !number.is_amount()) + 2 * usize::from(has_lead) + near;
            if score > best_score && (other.kind != Kind::Words || has_unit) {
                best = Some((source, other));
                best_score = score;
            }
        }
    }
    best
}
