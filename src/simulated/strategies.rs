//! The simulated model as planner, judge and checker.

use super::{
    answer,
    choose::{self, is_searcher},
    saying,
    turn::Turn,
};
use crate::{
    base::json,
    diagnosis::fit::topic,
    llm::message::Reply,
    quote::as_text,
    text::{
        citations,
        small_talk::is_small_talk,
        words::{has_cue, is_stop_word, shared, terms},
    },
    tools::builtin::SEARCH_KNOWLEDGE,
};
use serde_json::{Value, json};

const COMPARES: &str =
    "compare|compared|comparison|versus|vs|difference|differ|比较|对比|相比|区别";
const COMPARING_WORDS: &str = "Compare|compare|compared|difference between|比较一下|对比一下|比较|对比|相比|有什么区别|的区别";
const BETWEEN_SIDES: &str = " with | and | versus | vs. | vs | against | than |和|与|跟";
const BETWEEN_QUESTIONS: &str = "? |？|; |；|, and ";
/// A passage states a claim if it has this much of its words.
const STATES: f32 = 0.8;

fn step(goal: &str, tool: &str, arguments: &Value) -> Value {
    json!({"goal": goal, "tool": tool, "arguments": arguments})
}

/// The questions in a question, or the sides of a comparison.
fn parts(question: &str) -> Vec<String> {
    let replace = |text: String, list: &str, with: &str| {
        list.split('|')
            .fold(text, |text, old| text.replace(old, with))
    };
    let is_comparison = has_cue(question, COMPARES);
    let mut text = question.replace('\n', " ");
    if is_comparison {
        text = replace(replace(text, COMPARING_WORDS, ""), BETWEEN_SIDES, "\n");
        if !text.contains('\n') {
            text = text.replacen(" to ", "\n", 1);
        }
    }
    let text = replace(text, BETWEEN_QUESTIONS, "\n");
    let parts = text
        .lines()
        .map(|part| part.trim_matches([' ', '.', '?', '。', '，', ',']));
    let parts: Vec<_> = parts
        .filter(|part| !terms(part).is_empty())
        .take(8)
        .collect();
    if parts.len() < 2 {
        return vec![question.to_owned()];
    }
    // In "the weather in Oslo and Lima" and "北京和上海的天气" one side names what both are about.
    let has_topic = |part: &str| !topic(&format!("of {part}")).is_empty();
    let subject = parts
        .iter()
        .find(|part| has_topic(part))
        .map_or(Vec::new(), |part| {
            part.split(' ')
                .filter(|word| word.starts_with(char::is_lowercase))
                .skip_while(|word| is_stop_word(word))
                .collect()
        });
    let aspect = parts
        .iter()
        .rev()
        .find_map(|part| part.rfind('的').map(|at| &part[at..]));
    let complete = |part: &&str| match aspect {
        Some(aspect) if is_comparison && !part.contains('的') => format!("{part}{aspect}"),
        _ if is_comparison && !has_topic(part) => {
            format!("{} {part}", subject.join(" ")).trim().to_owned()
        }
        _ => (*part).to_owned(),
    };
    parts.iter().map(complete).collect()
}

pub fn plan(turn: &Turn) -> Reply {
    let tools = turn.listed_tools();
    let mut why = turn.say.why_plan.to_owned();
    let mut steps = Vec::new();
    let parts = if is_small_talk(turn.question) {
        Vec::new()
    } else {
        parts(turn.question)
    };
    let is_ours = |part: &str| has_cue(part, "our|ours|我们");
    let elsewhere = tools.iter().find(|spec| {
        is_searcher(spec) && spec.name != SEARCH_KNOWLEDGE && !spec.description.is_empty()
    });
    for (at, part) in parts.iter().enumerate() {
        let choices = choose::rank(
            part,
            &if parts.len() == 1 {
                turn.query()
            } else {
                part.clone()
            },
            &tools,
        );
        why.extend(["\n\n", part, "\n", &choose::explain(turn.say, &choices)]);
        let Some(best) = choices
            .iter()
            .find(|choice| choice.score > 0.0 && choice.missing.is_empty())
        else {
            continue;
        };
        let is_rival = !is_ours(part) && parts.iter().any(|other| is_ours(other));
        let may_be_rival = at > 0 && !is_ours(part) && has_cue(turn.question, COMPARES);
        let outside =
            elsewhere.filter(|_| best.tool == SEARCH_KNOWLEDGE && (is_rival || may_be_rival));
        if outside.is_none() || !is_rival {
            steps.push(step(part, &best.tool, &best.arguments));
        }
        steps.extend(outside.map(|spec| step(part, &spec.name, &json!({"query": part}))));
    }
    saying(&why, json!({"steps": steps}))
}

pub fn judge(turn: &Turn) -> Reply {
    let tools = turn.listed_tools();
    let mut missing = Vec::new();
    let mut steps = Vec::new();
    for done in &turn.results {
        let Some(query) = done.arguments["query"].as_str() else {
            continue;
        };
        let tries = |query: &Value| {
            turn.results
                .iter()
                .filter(|other| other.arguments["query"] == *query)
                .collect::<Vec<_>>()
        };
        let same = tries(&query.into());
        let respelled = &done.result["did_you_mean"];
        let related = if respelled.is_string() {
            [same.clone(), tries(respelled)].concat()
        } else {
            same.clone()
        };
        if related.iter().any(|other| {
            other.result["status"] != "empty" && !answer::worded(turn, other).is_empty()
        }) || missing.contains(&query)
        {
            continue;
        }
        missing.push(query);
        let untried = tools
            .iter()
            .find(|spec| is_searcher(spec) && same.iter().all(|other| other.tool != spec.name));
        steps.extend(match respelled.as_str() {
            Some(goal) if tries(respelled).is_empty() => {
                Some(step(goal, done.tool, &json!({"query": goal})))
            }
            _ => untried.map(|spec| step(query, &spec.name, &json!({"query": query}))),
        });
    }
    saying(
        turn.say.why_judge,
        json!({"sufficient": missing.is_empty(), "missing": missing.join("; "), "steps": steps}),
    )
}

/// The claim in a paragraph of the draft, if it is a quotation.
fn claim(paragraph: &str) -> Option<String> {
    let text = paragraph
        .starts_with('>')
        .then(|| as_text(paragraph))?
        .replace('\n', " ");
    let end = citations::find(&text)
        .last()
        .map_or(text.len(), |(range, _)| range.start);
    Some(text[..end].trim().to_owned())
}

fn draft<'a>(turn: &Turn<'a>) -> impl Iterator<Item = &'a str> {
    turn.said.first().copied().unwrap_or_default().split("\n\n")
}

pub fn check(turn: &Turn) -> Reply {
    let searched = turn
        .results
        .iter()
        .rfind(|done| done.result["status"] == "hits" && done.arguments["query"].is_string());
    let to_check = |claim: String| {
        // In a query, quotation marks would demand the exact phrase.
        let query = claim.replace(['"', '“', '”', '„', '「', '」'], " ");
        json!({"claim": claim, "tool": searched.map_or(SEARCH_KNOWLEDGE, |done| done.tool), "arguments": {"query": query}})
    };
    saying(
        turn.say.why_check,
        json!({"claims": draft(turn).filter_map(claim).map(to_check).collect::<Vec<_>>()}),
    )
}

pub fn verify(turn: &Turn) -> Reply {
    let passages: Vec<_> = turn
        .results
        .iter()
        .filter(|done| done.is_check)
        .flat_map(|done| turn.passages(&done.result))
        .collect();
    let held: Vec<_> = passages
        .iter()
        .map(|passage| terms(&json::plain(&passage["text"])))
        .collect();
    let verdict = |line: &str| {
        let (number, claim) = line.split_once(". ")?;
        let (figures, words): (Vec<_>, Vec<_>) = terms(claim)
            .into_iter()
            .partition(|term| term.contains(char::is_numeric));
        let about = (0..held.len())
            .rev()
            .filter(|&at| shared(&words, &held[at]) as f32 >= STATES * words.len() as f32);
        let best = about.max_by_key(|&at| (shared(&figures, &held[at]), shared(&words, &held[at])));
        let verdict = match best {
            Some(at) if shared(&figures, &held[at]) == figures.len() => "supported",
            Some(_) => "contradicted",
            None => "not_found",
        };
        Some(
            json!({"claim": number.parse::<usize>().ok()?, "verdict": verdict, "cites": best.map(|at| &passages[at]["cite"])}),
        )
    };
    saying(
        turn.say.why_verify,
        json!({"verdicts": turn.prompt.lines().filter_map(verdict).collect::<Vec<_>>()}),
    )
}

pub fn revise(turn: &Turn) -> Reply {
    let verdicts = turn
        .said
        .get(1)
        .and_then(|said| json::parse::<Value>(said).ok())
        .unwrap_or_default();
    let mut verdicts = verdicts["verdicts"].as_array().into_iter().flatten();
    let stands = |paragraph: &&str| {
        claim(paragraph).is_none()
            || verdicts
                .next()
                .is_some_and(|one| one["verdict"] == "supported")
    };
    let kept = draft(turn).filter(stands).collect::<Vec<_>>().join("\n\n");
    saying(
        turn.say.why_revise,
        if kept.is_empty() {
            turn.say.nothing_fits
        } else {
            &kept
        },
    )
}
