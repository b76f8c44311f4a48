//! Scores each tool against a question.

use super::{arguments, wording::Wording};
use crate::{
    diagnosis::fit::{FITS, fit},
    search::query::words,
    text::words::{has_cue, terms},
    tools::{
        ToolSpec,
        builtin::{CALCULATE, READ_PASSAGE, SEARCH_KNOWLEDGE, arithmetic},
        notes::{RECALL, REMEMBER},
    },
};
use serde_json::{Value, json};

const ASKS_FOR_NOTES: &str =
    "you remember|you recall|my notes|about me|did i tell|did i say|did i ask|记得|我的笔记|记住了";
const IS_PERSONAL: &str = "my|am i|i prefer|i like|i live|我的|我喜欢|我对|我叫|我住|我是";
/// Longer ones first.
const ORDERS_TO_REMEMBER: &str =
    "remember that |remember:|remember,|remember |note that |keep in mind that |记住|记一下|记下";
const OPERATORS: &str = "multiplied by=*|divided by=/|times=*|plus=+|minus= - |% of=/100*|乘以=*|除以=/|加上=+|减去= - |乘=*|加=+|减= - ";

pub struct Choice {
    pub tool: String,
    pub score: f32,
    pub is_described: bool,
    /// The words that it shares with the question.
    pub words: Vec<String>,
    pub arguments: Value,
    /// The required arguments that the question does not give.
    pub missing: Vec<String>,
}

/// Every tool, the best first. `query` is the question with whatever it leans on.
pub fn rank(question: &str, query: &str, tools: &[ToolSpec]) -> Vec<Choice> {
    let mut choices: Vec<Choice> = Vec::new();
    for spec in tools {
        // "What time is it?" has an "it" that leans on nothing.
        let alone = consider(question, spec);
        let leaning = consider(query, spec);
        let choice = if alone.score > leaning.score && !is_searcher(spec) {
            alone
        } else {
            leaning
        };
        choices.insert(
            choices.partition_point(|better| better.score >= choice.score),
            choice,
        );
    }
    choices
}

/// Whether it is a search that needs nothing but a query.
pub fn is_searcher(spec: &ToolSpec) -> bool {
    let searches = has_cue(
        &format!("{} {}", spec.name, spec.description),
        "search|searches|搜索|检索",
    );
    searches && spec.parameters["required"] == json!(["query"])
}

pub fn asks_for_notes(question: &str) -> bool {
    has_cue(question, ASKS_FOR_NOTES)
}

fn consider(question: &str, spec: &ToolSpec) -> Choice {
    let is_described = !spec.description.trim().is_empty();
    let mut choice = Choice {
        tool: spec.name.clone(),
        score: 0.0,
        is_described,
        words: Vec::new(),
        arguments: json!({}),
        missing: Vec::new(),
    };
    let by_rule = match spec.name.as_str() {
        _ if !is_described => None,
        CALCULATE => {
            expression_in(question).map(|expression| (1.0, json!({"expression": expression})))
        }
        REMEMBER => note_in(question).map(|text| (1.0, json!({"text": text}))),
        RECALL if asks_for_notes(question) => Some((1.0, json!({"query": question}))),
        RECALL => has_cue(question, IS_PERSONAL).then(|| (FITS + 0.01, json!({"query": question}))),
        READ_PASSAGE => {
            let is_id = |word: &&str| {
                word.rsplit_once('#')
                    .is_some_and(|(id, at)| id.len() > 1 && at.parse::<usize>().is_ok())
            };
            let mut words = question
                .split_whitespace()
                .map(|word| word.trim_end_matches(['.', '?', '。', '？']));
            words.find(is_id).map(|id| (1.0, json!({"id": id})))
        }
        SEARCH_KNOWLEDGE => Some((
            (0.9 * fit(&terms(question), spec).score).max(FITS),
            json!({"query": question}),
        )),
        _ => {
            let filled = arguments::fill(question, spec);
            let fit = fit(&terms(&filled.rest), spec);
            (choice.words, choice.missing) = (fit.words, filled.missing);
            let score = fit.score * if choice.missing.is_empty() { 1.0 } else { 0.6 };
            // Any search is better than none, and a chance word is worse.
            let least = if is_searcher(spec) { FITS - 0.1 } else { 0.0 };
            Some((
                if score < FITS / 2.0 {
                    least
                } else {
                    score.max(least)
                },
                filled.arguments.into(),
            ))
        }
    };
    (choice.score, choice.arguments) = by_rule.unwrap_or_default();
    choice
}

/// The rule and the scores, as the model's reasoning.
pub fn explain(say: &Wording, choices: &[Choice]) -> String {
    let line = |choice: &Choice| {
        let note = match (choice.is_described, &choice.words[..]) {
            (false, _) => format!(" ({})", say.undescribed),
            (_, []) => String::new(),
            (_, words) => format!(" ({})", words.join(", ")),
        };
        format!(
            "\n- {}: {}%{note}",
            choice.tool,
            (choice.score * 100.0).round() as u32
        )
    };
    choices
        .iter()
        .take(20)
        .map(line)
        .fold(say.why_choose.to_owned(), |text, line| text + &line)
}

/// What a question asks to have remembered.
fn note_in(question: &str) -> Option<&str> {
    let lower = question.to_ascii_lowercase();
    let (at, order) = ORDERS_TO_REMEMBER
        .split('|')
        .find_map(|order| Some((lower.find(order)?, order)))?;
    let is_order = words(&lower[..at]).iter().all(|word| {
        "please can could you 请 帮 我 你"
            .split(' ')
            .any(|polite| polite == word)
    });
    let note = question[at + order.len()..].trim_matches([' ', '：', ':', '，', ',']);
    (is_order && !note.is_empty() && !note.ends_with(['?', '？']) && !note.starts_with('了'))
        .then_some(note)
}

/// The sum in a question that is little else.
fn expression_in(question: &str) -> Option<String> {
    let operators = OPERATORS
        .split('|')
        .filter_map(|entry| entry.split_once('='));
    let question = operators.fold(question.to_owned(), |question, (word, sign)| {
        question.replace(word, sign)
    });
    let start =
        question.find(|character: char| character.is_ascii_digit() || "(（".contains(character))?;
    let end = question
        .rfind(|character: char| character.is_ascii_digit() || ")）".contains(character))?;
    let start = start - usize::from(question[..start].ends_with('-'));
    let expression = question.get(start..question.ceil_char_boundary(end + 1))?;
    let other_words = words(&question.replacen(expression, " ", 1));
    let asks = |word: &String| {
        "what whats s is how much calculate compute 计 算 等 于 是 多 少 几"
            .split(' ')
            .any(|known| known == word)
    };
    // 2024-05-01 and 555-0100 are not subtractions.
    let has_operator =
        expression.contains(['+', '*', '/', '^', '×', '÷']) || expression.contains(" - ");
    (has_operator && other_words.iter().all(asks) && arithmetic::evaluate(expression).is_ok())
        .then(|| expression.to_owned())
}
