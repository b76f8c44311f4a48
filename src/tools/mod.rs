//! Tools: typed functions that a model may call.

pub mod builtin;
pub mod custom;
mod extra;
pub mod lint;
pub mod mcp;
pub mod notes;
mod result;
pub mod schema;
mod spec;
mod tool;
pub mod web;

#[doc(hidden)]
pub use crate::compat::tools::*;
pub(crate) use extra::extra_tools;
pub use lint::{Lint, lint_tools};
pub use result::{Performed, ToolResult, ToolStatus};
pub use spec::{Approval, ToolSpec};
pub use tool::Tool;

use crate::base::{
    finding::{Code, Finding},
    json,
    phrase::{quoted, shortened},
};
use serde_json::{Map, Value};

/// The arguments of a call to one of `tools`, or the corrections that the model needs.
pub fn check_call(tools: &[ToolSpec], name: &str, arguments: &str) -> Result<Value, Vec<Finding>> {
    let spec = tools
        .iter()
        .find(|spec| spec.name == name)
        .ok_or_else(|| vec![unknown_tool(tools, name)])?;
    let parsed = if arguments.trim().is_empty() {
        Ok(Value::Null)
    } else {
        json::parse(arguments)
    };
    let mut arguments = match parsed {
        Ok(Value::Null) => Value::Object(Map::new()),
        // Small models sometimes encode the object twice.
        Ok(Value::String(inner)) => json::parse(&inner).unwrap_or(Value::String(inner)),
        Ok(arguments) => arguments,
        Err(error) => {
            let text = shortened(arguments, 300);
            let message = phrase!(
                "The arguments are not valid JSON ({error}): {text}",
                error = error,
                text = text
            );
            return Err(vec![correction(name, message)]);
        }
    };
    schema::drop_unwanted_nulls(&spec.parameters, &mut arguments);
    let problems = schema::problems(&spec.parameters, &arguments);
    if problems.is_empty() {
        Ok(arguments)
    } else {
        Err(problems
            .into_iter()
            .map(|problem| correction(name, problem))
            .collect())
    }
}

fn correction(tool: &str, problem: crate::base::phrase::Phrase) -> Finding {
    Code::BadArguments
        .because(problem)
        .fix(phrase!(
            "Call “{tool}” again with arguments that fit its schema.",
            tool = tool
        ))
        .about_tool(tool)
}

pub fn unknown_tool(tools: &[ToolSpec], name: &str) -> Finding {
    let fix = match tools {
        [] => phrase!("No tools are available."),
        _ => phrase!(
            "The tools are {names}.",
            names = quoted(tools.iter().map(|spec| &spec.name))
        ),
    };
    Code::UnknownTool
        .because(phrase!(
            "There is no tool named “{name}”.",
            name = shortened(name, 100)
        ))
        .fix(fix)
        .about_tool(&shortened(name, 100))
}

/// OpenAI and Groq refuse a request with more.
pub(crate) const MOST_TOOLS: usize = 128;
