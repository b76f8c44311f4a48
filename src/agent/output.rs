//! Structured output: an answer that must fit a JSON Schema, and is sent back until it does.

use super::{
    policy::{Effect, ask},
    prompts,
};
use crate::{
    base::{
        finding::{Code, Result},
        phrase::Phrase,
    },
    llm::message::Reply,
    tools::schema,
    trace::{Ending, ParsedReply, Purpose, Setup, Step},
};
use serde_json::Value;

const MOST_REPAIRS: usize = 2;
/// A log nests its schema a few levels further, and must still be readable.
pub(super) const DEEPEST: usize = crate::base::limits::NESTING - 16;

/// Refuses what cannot be a `Setup::response_schema`.
pub fn check_schema(schema: &Value) -> Result<()> {
    if schema.is_object() && !crate::base::json::is_deeper(schema, DEEPEST) {
        return Ok(());
    }
    Err(Code::InvalidInput
        .because(phrase!(
            "The answer’s schema must be a JSON object of at most {limit} levels.",
            limit = DEEPEST
        ))
        .fix(phrase!(
            "Give it the type “object” and list the fields under “properties”."
        )))
}

/// What follows a reply, `last`, that is meant as the answer.
pub(super) fn after(setup: &Setup, replied: &[&Step], last: &Step, reply: &Reply) -> Effect {
    let Some(ParsedReply::Misfit { problems }) = last.reading else {
        return match setup
            .response_schema
            .as_ref()
            .map(|schema| schema::read_answer(schema, &reply.text))
        {
            Some(Err(problems)) => Effect::Record(ParsedReply::Misfit { problems }),
            _ => Effect::End(Ending::Answered),
        };
    };
    let problems: Vec<_> = problems.iter().map(Phrase::to_string).collect();
    if replied
        .iter()
        .filter(|step| step.purpose == Purpose::Repair)
        .count()
        < MOST_REPAIRS
    {
        return ask(
            Purpose::Repair,
            &prompts::REPAIR.replace("{problems}", &format!("- {}", problems.join("\n- "))),
        );
    }
    let error = Code::BadOutput
        .because(phrase!(
            "After two repairs the answer still does not fit the schema: {problems}",
            problems = problems.join(" ")
        ))
        .fix(phrase!(
            "Simplify the schema, describe its fields, or choose another model."
        ));
    Effect::End(Ending::Failed { error })
}
