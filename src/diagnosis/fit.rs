//! How well a tool suits a question, judged by words alone. The simulated model chooses by it; the diagnosis guesses.

use crate::{
    text::words::{is_unspaced, runs, shared, terms},
    tools::{
        ToolSpec,
        builtin::{CURRENT_TIME, LIST_DOCUMENTS},
        web::WEB_SEARCH,
    },
};

/// A tool that scores more than this suits the question better than a search does.
pub const FITS: f32 = 0.42;

pub struct Fit {
    /// From 0 to 1.
    pub score: f32,
    pub words: Vec<String>,
}

/// What a tool says of itself. The built-in ones describe themselves to a model in English, and here in Chinese too.
pub fn description(spec: &ToolSpec) -> String {
    let in_chinese = match spec.name.as_str() {
        _ if spec.description.trim().is_empty() => "",
        CURRENT_TIME => "给出今天的日期：几号、星期几、周几，以及当前的时间：几点。",
        LIST_DOCUMENTS => "列出知识库里的文档、文件和资料。",
        WEB_SEARCH => "在网上搜索网页。",
        _ => "",
    };
    format!("{} {in_chinese}", spec.description)
}

/// Without the pairs of characters that only straddle a word which is `known` and the next word.
fn whole_words(asked: &[String], known: &[String]) -> Vec<String> {
    let overlap = |first: &String, second: &String| {
        first.ends_with(is_unspaced) && first.chars().nth(1) == second.chars().next()
    };
    let straddles = |at: usize| {
        let before = asked[..at]
            .last()
            .filter(|before| overlap(before, &asked[at]));
        let after = asked.get(at + 1).filter(|after| overlap(&asked[at], after));
        !known.contains(&asked[at])
            && before
                .into_iter()
                .chain(after)
                .any(|word| known.contains(word))
    };
    (0..asked.len())
        .filter(|&at| !straddles(at))
        .map(|at| asked[at].clone())
        .collect()
}

/// The share of `asked` that the tool's texts have. A word of its name counts double, and one of a parameter's half.
pub fn fit(asked: &[String], spec: &ToolSpec) -> Fit {
    let name = terms(&spec.name);
    let description = terms(&description(spec));
    let asked = &whole_words(asked, &description);
    let parameters = spec.parameters["properties"]
        .as_object()
        .into_iter()
        .flatten();
    let parameters = parameters.map(|(name, own)| {
        format!(
            "{name} {} {} ",
            own["description"].as_str().unwrap_or_default(),
            crate::base::json::plain(&own["enum"])
        )
    });
    let parameters = terms(&parameters.collect::<String>());
    let words: Vec<_> = asked
        .iter()
        .filter(|term| name.contains(term) || description.contains(term))
        .cloned()
        .collect();
    if words.is_empty() {
        return Fit { score: 0.0, words };
    }
    let in_name = shared(asked, &name);
    let in_parameters = shared(asked, &parameters) - shared(&words, &parameters);
    let share = ((words.len() + in_name) as f32 + in_parameters as f32 / 2.0)
        / (asked.len() + in_name) as f32;
    // Of `book_flight` and `flights`, the one whose whole name was said wins.
    let score = share * (0.9 + 0.1 * in_name as f32 / name.len().max(1) as f32);
    // Times and documents come up in all sorts of questions, so these two must account for nearly every word.
    Fit {
        score: if [CURRENT_TIME, LIST_DOCUMENTS].contains(&spec.name.as_str()) {
            score.powi(3)
        } else {
            score
        },
        words,
    }
}

/// The terms of a question without its names and numbers, which are arguments and say nothing of the tool.
pub fn topic(question: &str) -> Vec<String> {
    let is_value = |at: usize, run: &str| {
        run.contains(char::is_numeric) || (at > 0 && run.starts_with(char::is_uppercase))
    };
    let plain = runs(question)
        .into_iter()
        .enumerate()
        .filter(|&(at, run)| !is_value(at, run));
    terms(&plain.map(|(_, run)| run).collect::<Vec<_>>().join(" "))
}
