//! How often the check of an answer flags sentences that are supported, and sentences that are not.
//! Prints one JSON row for each kind of sentence. `docs/performance.md` gives the method.

use limpid::{
    claims::{Material, Source, check},
    text::{prose::Prose, sentences::sentences},
};
use serde_json::{Value, json};
use std::{env, fs, ops::Range, path::Path};

#[derive(Clone)]
struct Case {
    question: String,
    sentence: String,
    passages: Vec<String>,
}

fn main() {
    let data = env::args().nth(1).expect("the folder of question sets");
    let data = Path::new(&data);
    let (supported, unsupported) = expertqa(data);
    report_with_changes("expertqa", &supported);
    report("expertqa", "unsupported, by its experts", &unsupported);
    report_with_changes("rgb-zh", &rgb(data));
}

fn report_with_changes(set: &str, cases: &[Case]) {
    report(set, "supported", cases);
    let changed: Vec<_> = cases
        .iter()
        .enumerate()
        .flat_map(with_changed_numbers)
        .collect();
    report(set, "a number changed", &changed);
    // Neighbours in a file belong to one question, so the other passage comes from far off.
    let moved = |(at, case): (usize, &Case)| Case {
        passages: cases[(at + cases.len() / 3) % cases.len()].passages.clone(),
        ..case.clone()
    };
    let moved: Vec<_> = cases.iter().enumerate().map(moved).collect();
    report(set, "another question's passage", &moved);
}

fn report(set: &str, kind: &str, cases: &[Case]) {
    let flagged = cases.iter().filter(|case| is_flagged(kind, case)).count();
    let share = flagged as f64 / cases.len() as f64;
    println!(
        "{}",
        json!({"set": set, "sentences": kind, "count": cases.len(), "flagged": share})
    );
}

/// Set `LIMPID_SHOW` to a kind of sentence to read each verdict on it.
fn is_flagged(kind: &str, case: &Case) -> bool {
    let citations: String = (1..=case.passages.len())
        .map(|number| format!("[{number}]"))
        .collect();
    let material = Material {
        question: Source::new(case.question.clone()),
        passages: (1..)
            .zip(case.passages.iter().cloned().map(Source::new))
            .collect(),
        results: Vec::new(),
        told: Vec::new(),
        has_read: true,
        opinions: Vec::new(),
    };
    let prose = Prose::read(&format!("{} {citations}", case.sentence), &[]);
    let faults: Vec<_> = check(&prose, &material)
        .into_iter()
        .flat_map(|claim| claim.faults)
        .collect();
    if env::var("LIMPID_SHOW").is_ok_and(|shown| shown == kind) {
        let words = faults
            .iter()
            .map(|fault| (fault.lack, &prose.text[fault.range.clone()], &fault.instead));
        eprintln!("{:?} {:?}", words.collect::<Vec<_>>(), case.sentence);
    }
    !faults.is_empty()
}

fn rows(file: &Path) -> Vec<Value> {
    let text =
        fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn strings(list: &Value) -> Vec<String> {
    serde_json::from_value(list.clone()).unwrap()
}

/// The set has no questions.
fn expertqa(data: &Path) -> (Vec<Case>, Vec<Case>) {
    let (mut supported, mut unsupported) = (Vec::new(), Vec::new());
    for row in rows(&data.join("expertqa/claims.jsonl")) {
        let list = if row["supported"] == true {
            &mut supported
        } else {
            &mut unsupported
        };
        list.push(Case {
            question: String::new(),
            sentence: row["claim"].as_str().unwrap().to_owned(),
            passages: strings(&row["passages"]),
        });
    }
    (supported, unsupported)
}

/// For each snippet that answers a question: the question with its answer as a statement, and the snippet's own
/// sentence with the answer, which has its first number in Chinese numerals.
fn rgb(data: &Path) -> Vec<Case> {
    let corpus = rows(&data.join("rgb-zh/corpus.jsonl"));
    let mut cases = Vec::new();
    for row in rows(&data.join("rgb-zh/questions.jsonl")) {
        let question = row["text"].as_str().unwrap();
        for id in strings(&row["documents"]) {
            let snippet = corpus.iter().find(|snippet| snippet["_id"] == id).unwrap();
            let text = snippet["text"].as_str().unwrap();
            let Some(answer) = strings(&row["answers"])
                .into_iter()
                .find(|answer| text.contains(answer))
            else {
                continue;
            };
            let own = sentences(text)
                .into_iter()
                .map(|range| text[range].trim())
                .find(|own| own.contains(&answer));
            let stated = format!("{}：{answer}。", question.trim_end_matches(['？', '?']));
            for sentence in [Some(stated), own.map(in_numerals)].into_iter().flatten() {
                cases.push(Case {
                    question: question.to_owned(),
                    sentence,
                    passages: vec![text.to_owned()],
                });
            }
        }
    }
    cases
}

fn digit_runs(text: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, _) in text.match_indices(|next: char| next.is_ascii_digit()) {
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

fn in_numerals(sentence: &str) -> String {
    const DIGITS: [&str; 10] = ["零", "一", "二", "三", "四", "五", "六", "七", "八", "九"];
    let is_count = |run: &Range<usize>| {
        let is_han = |next: char| ('一'..='龥').contains(&next) && !"万亿千百点多余".contains(next);
        run.len() <= 4
            && sentence[..run.start].ends_with(is_han)
            && sentence[run.end..].starts_with(is_han)
    };
    let Some(run) = digit_runs(sentence).into_iter().find(is_count) else {
        return sentence.to_owned();
    };
    let is_year = sentence[run.end..].starts_with('年') && run.len() == 4;
    let mut numerals = String::new();
    for (digit, place) in sentence[run.clone()]
        .bytes()
        .zip(&["千", "百", "十", ""][4 - run.len()..])
    {
        numerals.push_str(DIGITS[usize::from(digit - b'0')]);
        if digit != b'0' && !is_year {
            numerals.push_str(place);
        }
    }
    if !is_year {
        numerals = numerals.trim_matches('零').replace("零零", "零");
        if numerals.starts_with("一十") {
            numerals.remove(0);
        }
    }
    format!(
        "{}{numerals}{}",
        &sentence[..run.start],
        &sentence[run.end..]
    )
}

/// For each number, the sentence with one digit of it changed. Which, follows from the sentence's place in the set.
fn with_changed_numbers((at, case): (usize, &Case)) -> Vec<Case> {
    let mut runs = digit_runs(&case.sentence);
    // The number of a list's item claims nothing, and the digit of "2D" or "CO2" is part of a word.
    let is_letter = |next: char| next.is_ascii_alphabetic();
    runs.retain(|run| {
        let (before, after) = (&case.sentence[..run.start], &case.sentence[run.end..]);
        !before.ends_with('\n')
            && !(run.len() == 1 && (before.ends_with(is_letter) || after.starts_with(is_letter)))
    });
    let change = |(at, run): (usize, &Range<usize>)| {
        let place = run.start + at / 3 % run.len();
        let digit = usize::from(case.sentence.as_bytes()[place] - b'0');
        let other = (digit + at % 8) % 9 + 1;
        let mut changed = case.clone();
        changed
            .sentence
            .replace_range(place..=place, &other.to_string());
        changed
    };
    (at..).zip(&runs).map(change).collect()
}
