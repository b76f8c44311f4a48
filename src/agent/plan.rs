//! Plan: steps that run together, a judgement of what they brought, a few more rounds, then an answer.

use super::{
    policy::{Effect, act, ask},
    prompts,
};
use crate::{
    base::{finding::Code, json, phrase::shortened},
    llm::message::{Call, Reply},
    text::lenient::{self, member},
    tools::{ToolSpec, builtin::SEARCH_KNOWLEDGE},
    trace::{ParsedReply, Purpose, Setup, Step, Task},
};
use serde_json::{Value, json};

const MOST_STEPS: usize = 8;
const MOST_FURTHER_STEPS: usize = 3;
const MOST_ROUNDS: usize = 3;
const STEPS: &str =
    "steps plan tasks queries further_queries next_steps new_queries calls tool_calls actions";
const ARGUMENTS: &str = "arguments args parameters params input";
const QUERY: &str = "query search search_query";

pub fn begin(setup: &Setup) -> Effect {
    ask(
        Purpose::Plan,
        &prompts::with_tools(prompts::PLAN, MOST_STEPS, &setup.tools),
    )
}

/// What follows a plan or a judgement, `last`, once its calls have their results.
pub fn after(setup: &Setup, replied: &[&Step], last: &Step, reply: &Reply) -> Effect {
    let is_plan = last.purpose == Purpose::Plan;
    match last.reading {
        None if is_plan => Effect::Record(read_plan(&setup.tools, reply)),
        None => Effect::Record(read_judgement(&setup.tools, reply, replied)),
        Some(ParsedReply::Unusable { .. }) if is_plan => act(setup, replied),
        _ if last.calls.is_empty() || replied.len() >= MOST_ROUNDS.min(setup.max_steps) => {
            ask(Purpose::Answer, prompts::ANSWER)
        }
        _ => ask(
            Purpose::Judge,
            &prompts::with_tools(prompts::JUDGE, MOST_FURTHER_STEPS, &setup.tools),
        ),
    }
}

fn read_plan(tools: &[ToolSpec], reply: &Reply) -> ParsedReply {
    let is_offered = |task: &Task| tools.iter().any(|spec| spec.name == task.call.name);
    let cause = match tasks_in(tools, reply, STEPS) {
        Some(tasks) if tasks.is_empty() || tasks.iter().any(is_offered) => {
            return kept(tasks, &[], MOST_STEPS, None);
        }
        Some(_) => phrase!(
            "The plan uses none of the tools that were offered, so the agent went on step by step."
        ),
        None => phrase!("The model’s plan could not be read, so the agent went on step by step."),
    };
    unusable(cause)
}

fn read_judgement(tools: &[ToolSpec], reply: &Reply, earlier: &[&Step]) -> ParsedReply {
    let values = lenient::values(&reply.text);
    let said = values
        .iter()
        .find_map(|value| member(value, "sufficient is_sufficient enough complete done"));
    let sufficient = said.and_then(
        |said| match json::plain(said).to_ascii_lowercase().as_str() {
            "true" | "yes" => Some(true),
            "false" | "no" => Some(false),
            _ => None,
        },
    );
    let missing = values
        .iter()
        .find_map(|value| member(value, "missing reason gaps"));
    let missing = missing
        .map(|missing| shortened(&json::plain(missing), 500))
        .unwrap_or_default();
    match (sufficient, tasks_in(tools, reply, STEPS)) {
        (None, None) => unusable(phrase!(
            "The model’s judgement of the evidence could not be read, so it answered from what it had."
        )),
        (Some(true), _) => kept(Vec::new(), &[], 0, None),
        (None, Some(tasks)) if tasks.is_empty() => kept(tasks, &[], 0, None),
        (_, tasks) => kept(
            tasks.unwrap_or_default(),
            earlier,
            MOST_FURTHER_STEPS,
            Some(missing),
        ),
    }
}

pub fn unusable(cause: crate::base::phrase::Phrase) -> ParsedReply {
    let fix = phrase!("Ask again, or choose a model that is better at writing JSON.");
    ParsedReply::Unusable {
        finding: Code::StrategyDegraded.because(cause).fix(fix),
    }
}

/// The first `most` tasks that repeat no call.
fn kept(tasks: Vec<Task>, earlier: &[&Step], most: usize, missing: Option<String>) -> ParsedReply {
    let key = |call: &Call| {
        (
            call.name.clone(),
            json::parse::<Value>(&call.arguments).ok(),
        )
    };
    let mut made: Vec<_> = earlier
        .iter()
        .flat_map(|step| &step.calls)
        .map(|state| key(state.call))
        .collect();
    let mut kept = Vec::new();
    for task in tasks {
        if !made.contains(&key(&task.call)) {
            made.push(key(&task.call));
            kept.push(task);
        }
    }
    let dropped = kept.len().saturating_sub(most);
    kept.truncate(most);
    ParsedReply::Tasks {
        dropped,
        tasks: kept,
        missing,
    }
}

/// The calls that a reply proposes in a list called one of `names`. `None` if it has no list that makes sense.
pub fn tasks_in(tools: &[ToolSpec], reply: &Reply, names: &str) -> Option<Vec<Task>> {
    let mut values = lenient::values(&reply.text);
    if !reply.calls.is_empty() {
        values.push(
            reply
                .calls
                .iter()
                .map(|call| json!({"tool": call.name, "arguments": call.arguments}))
                .collect(),
        );
    }
    values.iter().find_map(|value| {
        let alone = || member(value, "tool claim").map(|_| std::slice::from_ref(value));
        let items = lenient::list(value, names).or_else(alone)?;
        let tasks: Vec<_> = items.iter().filter_map(|item| task(tools, item)).collect();
        // A bare `[]` amid prose is more likely a checkbox than a plan.
        let means_none = items.is_empty() && (value.is_object() || reply.text.trim() == "[]");
        (means_none || !tasks.is_empty()).then_some(tasks)
    })
}

fn task(tools: &[ToolSpec], item: &Value) -> Option<Task> {
    // The call may be the item itself, or an object inside it.
    let call = member(item, "function call tool")
        .filter(|inner| inner.is_object())
        .unwrap_or(item);
    let goal = item.as_str().or(lenient::text(
        item,
        "claim goal description task step statement question purpose",
    ));
    let name = tool_name(tools, item, call)?;
    let spec = tools
        .iter()
        .find(|spec| spec.name.eq_ignore_ascii_case(name));
    let arguments = match member(call, ARGUMENTS) {
        Some(Value::String(text)) if text.trim().is_empty() => json!({}),
        Some(Value::String(text)) => json::parse(text)
            .ok()
            .filter(Value::is_object)
            .unwrap_or_else(|| from_words(spec, text)),
        Some(arguments) => arguments.clone(),
        None => arguments_beside(spec, call, goal),
    };
    let goal = goal.map_or_else(|| json::plain(&arguments).into_owned(), str::to_owned);
    let name = spec.map_or(name, |spec| &spec.name).to_owned();
    Some(Task {
        goal: shortened(&goal, 1000),
        call: Call {
            name,
            arguments: arguments.to_string(),
            ..Call::default()
        },
    })
}

/// `None` if the item calls for no tool.
fn tool_name<'a>(tools: &'a [ToolSpec], item: &Value, call: &'a Value) -> Option<&'a str> {
    let mut written = lenient::text(call, "tool tool_name function action");
    // Without arguments beside it, "name" is more likely the step's.
    if written.is_none() && member(call, ARGUMENTS).is_some() {
        written = lenient::text(call, "name");
    }
    let is_query = item.is_string()
        || lenient::text(call, QUERY).is_some()
        || lenient::text(item, "claim").is_some();
    let name = match written {
        Some(name) => name.trim_start_matches("functions."),
        None if is_query => searcher(tools),
        None => return None,
    };
    if name.eq_ignore_ascii_case("none") {
        None
    } else {
        Some(name)
    }
}

/// Bare words are meant for the tool's first parameter.
fn from_words(spec: Option<&ToolSpec>, words: &str) -> Value {
    let first = spec.and_then(|spec| spec.parameters["required"][0].as_str());
    json!({first.unwrap_or("query"): words})
}

/// The arguments of a call that has them among its own members, or has only a query or a goal.
fn arguments_beside(spec: Option<&ToolSpec>, call: &Value, goal: Option<&str>) -> Value {
    let is_parameter =
        |name: &str| spec.is_some_and(|spec| spec.parameters["properties"].get(name).is_some());
    let mut arguments = call.as_object().cloned().unwrap_or_default();
    arguments.retain(|name, _| is_parameter(name));
    let query = lenient::text(call, QUERY);
    let lacks_query = is_parameter("query") && !arguments.contains_key("query");
    let has_only_query = arguments.is_empty() && query.is_some();
    match query.or(goal) {
        Some(words) if lacks_query || has_only_query => from_words(spec, words),
        _ => arguments.into(),
    }
}

/// The tool for a query that names none.
fn searcher(tools: &[ToolSpec]) -> &str {
    let searching = || {
        tools.iter().filter(|spec| {
            spec.name.contains("search") && spec.parameters["required"] == json!(["query"])
        })
    };
    searching()
        .find(|spec| spec.name == SEARCH_KNOWLEDGE)
        .or(searching().next())
        .map_or(SEARCH_KNOWLEDGE, |spec| &spec.name)
}

/// How many steps are taken from a plan, or from a judgement.
pub fn most_steps(purpose: Purpose) -> usize {
    match purpose {
        Purpose::Judge => MOST_FURTHER_STEPS,
        _ => MOST_STEPS,
    }
}
