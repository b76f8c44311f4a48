//! Check: a draft, a search for each of its claims, a verdict on each, then a revision.

use super::{
    plan::{tasks_in, unusable},
    policy::{Effect, ask},
    prompts,
};
use crate::{
    base::{finding::Code, json},
    llm::message::Reply,
    text::lenient::{self, member},
    tools::ToolSpec,
    trace::{Checked, Ending, ParsedReply, Purpose, Setup, Step, Support, Task},
};
use serde_json::Value;

const MOST_CLAIMS: usize = 8;

pub fn begin(setup: &Setup) -> Effect {
    ask(
        Purpose::Check,
        &prompts::with_tools(prompts::CHECK, MOST_CLAIMS, &setup.tools),
    )
}

/// What follows the list of claims or the verdicts, `last`, once its calls have their results.
pub fn after(setup: &Setup, replied: &[&Step], last: &Step, reply: &Reply) -> Effect {
    let claims = replied
        .iter()
        .find(|step| step.purpose == Purpose::Check)
        .map_or(&[][..], |step| step.tasks());
    match (last.purpose, last.reading) {
        (Purpose::Check, None) => Effect::Record(read_claims(&setup.tools, reply)),
        (_, None) => Effect::Record(read_verdicts(claims, reply)),
        // With nothing checked the draft stands, but it is prose.
        _ if claims.is_empty() && setup.response_schema.is_some() => {
            ask(Purpose::Answer, prompts::ANSWER)
        }
        _ if claims.is_empty() => Effect::End(Ending::Answered),
        (Purpose::Check, _) => {
            let lines: Vec<_> = claims
                .iter()
                .zip(1..)
                .map(|(task, number)| format!("{number}. {}", task.goal.replace('\n', " ")))
                .collect();
            ask(
                Purpose::Verify,
                &prompts::VERIFY.replace("{claims}", &lines.join("\n")),
            )
        }
        _ => ask(Purpose::Revise, prompts::REVISE),
    }
}

fn read_claims(tools: &[ToolSpec], reply: &Reply) -> ParsedReply {
    let Some(mut tasks) = tasks_in(tools, reply, "claims checks items statements steps queries")
    else {
        return unusable(phrase!(
            "The checker’s list of claims could not be read, so the answer is the unchecked draft."
        ));
    };
    if !tasks.is_empty()
        && !tasks
            .iter()
            .any(|task| tools.iter().any(|spec| spec.name == task.call.name))
    {
        let finding = Code::StrategyDegraded
            .because(phrase!(
                "The checker had no tool to search with, so the answer is the unchecked draft."
            ))
            .fix(phrase!("Switch on a tool that searches."));
        return ParsedReply::Unusable { finding };
    }
    let dropped = tasks.len().saturating_sub(MOST_CLAIMS);
    tasks.truncate(MOST_CLAIMS);
    ParsedReply::Tasks {
        tasks,
        dropped,
        missing: None,
    }
}

fn read_verdicts(claims: &[Task], reply: &Reply) -> ParsedReply {
    for value in lenient::values(&reply.text) {
        let items = lenient::list(&value, "verdicts claims results checks")
            .unwrap_or(std::slice::from_ref(&value));
        let number_in = |item| {
            json::plain(member(item, "id index number claim")?)
                .parse::<usize>()
                .ok()
        };
        let first = usize::from(!items.iter().any(|item| number_in(item) == Some(0)));
        let mut verdicts = vec![None; claims.len()];
        for (position, item) in items.iter().enumerate() {
            let by_words = claims
                .iter()
                .position(|task| lenient::text(item, "claim statement") == Some(&task.goal));
            // A reworded claim is known by its place, but only if none is skipped.
            let by_place = (items.len() == claims.len()).then_some(position);
            let Some(at) = by_words
                .or(number_in(item).map(|number| number - first))
                .or(by_place)
            else {
                continue;
            };
            if let (Some(slot), Some(support)) = (verdicts.get_mut(at), support(item)) {
                let cites = member(item, "cites citations cite passages sources")
                    .map(json::plain)
                    .unwrap_or_default();
                let cites = cites
                    .split(|character: char| !character.is_ascii_digit())
                    .flat_map(str::parse)
                    .take(20);
                *slot = Some(Checked {
                    claim: claims[at].goal.clone(),
                    support,
                    cites: cites.collect(),
                });
            }
        }
        let verdicts: Vec<_> = verdicts.into_iter().flatten().collect();
        if !verdicts.is_empty() {
            return ParsedReply::Verdicts {
                unjudged: claims.len() - verdicts.len(),
                verdicts,
            };
        }
    }
    unusable(phrase!(
        "The checker’s verdicts could not be read, so the answer was revised without them."
    ))
}

fn support(item: &Value) -> Option<Support> {
    let said = json::plain(member(item, "verdict status result label support").unwrap_or(item))
        .to_lowercase();
    Some(
        match said
            .replace(|character: char| !character.is_alphabetic(), "")
            .as_str()
        {
            "supported" | "support" | "supports" | "confirmed" | "verified" | "true" | "支持" => {
                Support::Supported
            }
            "contradicted" | "contradicts" | "contradiction" | "refuted" | "false" | "矛盾" => {
                Support::Contradicted
            }
            "notfound" | "unsupported" | "notsupported" | "unverified" | "unknown" | "未找到" => {
                Support::NotFound
            }
            _ => return None,
        },
    )
}
