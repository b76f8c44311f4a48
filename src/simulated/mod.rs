//! A simulated model made of rules, for use with no key and no server. It sees only the request, as a real model would.

mod answer;
mod arguments;
mod choose;
mod mentions;
mod quote;
pub mod server;
mod strategies;
mod structured;
mod turn;
mod wording;

use crate::{
    http::Failure,
    llm::{
        Model, ModelChoice,
        message::{Call, Delta, ModelRequest, Reply},
    },
    text::small_talk::is_small_talk,
    tools::{ToolSpec, builtin::SEARCH_KNOWLEDGE, notes::RECALL},
};
use futures::future::{LocalBoxFuture, ready};
use serde_json::{Value, json};
use turn::Turn;

pub struct SimulatedModel;

impl Model for SimulatedModel {
    fn choice(&self) -> ModelChoice {
        ModelChoice::Simulated
    }

    fn reply<'a>(
        &'a self,
        request: &'a ModelRequest,
        _: &'a dyn Fn(Delta),
    ) -> LocalBoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(ready(Ok(reply(request))))
    }
}

pub fn reply(request: &ModelRequest) -> Reply {
    let turn = Turn::of(&request.messages);
    let mut reply = match turn.task {
        "plan" => return strategies::plan(&turn),
        "judge" => return strategies::judge(&turn),
        "check" => return strategies::check(&turn),
        "verify" => return strategies::verify(&turn),
        "revise" => strategies::revise(&turn),
        _ => act(&turn, &request.tools),
    };
    if let Some(schema) = request
        .response_schema
        .as_ref()
        .filter(|_| reply.calls.is_empty())
    {
        reply.text = structured::lay_out(&turn, schema, &reply.text).to_string();
        reply.reasoning.extend(["\n\n", turn.say.why_schema]);
    }
    reply
}

fn saying(why: &str, text: impl ToString) -> Reply {
    Reply {
        reasoning: why.to_owned(),
        ..Reply::saying(text.to_string())
    }
}

fn calling(why: &str, name: &str, arguments: &Value) -> Reply {
    let call = Call {
        name: name.to_owned(),
        arguments: arguments.to_string(),
        ..Call::default()
    };
    Reply {
        calls: vec![call],
        ..saying(why, "")
    }
}

/// One step of ReAct.
fn act(turn: &Turn, tools: &[ToolSpec]) -> Reply {
    let say = turn.say;
    match &turn.results[..] {
        [] if is_small_talk(turn.question) && !choose::asks_for_notes(turn.question) => {
            return saying(say.why_greet, say.greeting);
        }
        [] => {}
        [only]
            if only.tool == RECALL
                && answer::notes(turn, &only.result).is_empty()
                && !choose::asks_for_notes(turn.question) => {}
        [only]
            if only.result["did_you_mean"].is_string()
                && only.tool == SEARCH_KNOWLEDGE
                && !tools.is_empty() =>
        {
            return calling(
                say.why_respell,
                SEARCH_KNOWLEDGE,
                &json!({"query": only.result["did_you_mean"]}),
            );
        }
        _ => return answer::from_results(turn),
    }
    let untried = tools
        .iter()
        .filter(|spec| turn.results.iter().all(|done| done.tool != spec.name));
    let choices = choose::rank(
        turn.question,
        &turn.query(),
        &untried.cloned().collect::<Vec<_>>(),
    );
    let why = choose::explain(say, &choices);
    match choices.first().filter(|best| best.score > 0.0) {
        Some(best) if best.missing.is_empty() => calling(&why, &best.tool, &best.arguments),
        Some(best) => saying(
            &why,
            format!(
                "{}{}{}",
                say.ask_for[0],
                quote::escaped(&best.missing.join(", ")),
                say.ask_for[1]
            ),
        ),
        None if !turn.results.is_empty() => answer::from_results(turn),
        None if tools.is_empty() => Reply::saying(say.cannot_search),
        None => saying(&why, say.no_tool_fits),
    }
}
