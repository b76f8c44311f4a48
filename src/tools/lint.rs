//! Checks on tools as they are written, before any model has been misled by them.

use crate::{
    base::{
        finding::{Code, Finding},
        phrase::quoted,
    },
    text::words::{is_among, is_stop_word, runs, shared, terms},
    tools::{MOST_TOOLS, ToolSpec},
};
use serde_json::Value;

#[doc(hidden)]
pub use crate::compat::tools::*;

const EMPTY_WORDS: &str = "func function fn f tool test foo bar baz new untitled temp tmp run call action handler helper api \
    thing stuff data custom todo tbd description x xxx 工具 函数 测试 描述";
const TOOL_VERBS: &str =
    "get search find list read lookup fetch query check create book send calculate";
/// Descriptions that share this much of their words read alike.
const ALIKE: f32 = 0.8;

#[derive(Clone, Debug, PartialEq)]
pub struct Lint {
    /// `None` if it is about the instructions, or all the tools.
    pub tool: Option<String>,
    pub finding: Finding,
}

/// What is wrong with the tools that are switched on. `provider` is the name of the model's, if it is a known one.
pub fn lint_tools(specs: &[ToolSpec], instructions: &str, provider: Option<&str>) -> Vec<Lint> {
    let described: Vec<_> = specs.iter().map(|spec| terms(&spec.description)).collect();
    let mut lints = Vec::new();
    for (at, spec) in specs.iter().enumerate() {
        let reads_alike = |other: &usize| {
            let own = &described[at];
            let others = &described[*other];
            let both = shared(own, others);
            *other != at
                && both > 0
                && both as f32 >= ALIKE * (own.len() + others.len() - both) as f32
        };
        let alike = (0..specs.len()).find(reads_alike).map(|other| {
            Code::ToolUnclear
                .because(phrase!(
                    "“{tool}” and “{other}” read alike, so a model may take one for the other.",
                    tool = spec.name,
                    other = specs[other].name
                ))
                .fix(phrase!(
                    "Say in each description when to use that tool and not the other."
                ))
        });
        let findings = [
            undescribed(spec),
            vague_name(spec),
            vague_description(spec),
            alike,
            refused_keyword(spec, provider),
        ];
        for finding in findings.into_iter().flatten() {
            lints.push(Lint {
                tool: Some(spec.name.clone()),
                finding: finding.about_tool(&spec.name),
            });
        }
    }
    lints.extend(
        named_but_absent(specs, &[], instructions)
            .into_iter()
            .map(|finding| Lint {
                tool: None,
                finding,
            }),
    );
    lints.extend(too_many(specs).map(|finding| Lint {
        tool: None,
        finding,
    }));
    lints
}

pub(crate) fn too_many(specs: &[ToolSpec]) -> Option<Finding> {
    let first_left_out = specs.get(MOST_TOOLS)?;
    let cause = phrase!(
        "{count} tools are on, and servers take {most} at most. Those from “{tool}” on are left out.",
        count = specs.len(),
        most = MOST_TOOLS,
        tool = first_left_out.name
    );
    Some(
        Code::ToolNotSent
            .because(cause)
            .fix(phrase!("Switch off the tools that you do not need.")),
    )
}

pub(crate) fn undescribed(spec: &ToolSpec) -> Option<Finding> {
    if spec.description.trim().is_empty() {
        return Some(
            Code::ToolUndescribed
                .because(phrase!(
                    "The tool “{tool}” has no description, so a model cannot tell when to use it.",
                    tool = spec.name
                ))
                .fix(phrase!("Say what it does and when to use it."))
                .about_tool(&spec.name),
        );
    }
    let is_described = |own: &Value| {
        let target = own["$ref"]
            .as_str()
            .and_then(|reference| super::schema::resolve(&spec.parameters, reference));
        [Some(own), target].iter().flatten().any(|schema| {
            schema["description"].as_str().is_some_and(|text| {
                !text.trim().is_empty()
                    && !text.starts_with(&format!("{} \"", super::custom::VALUES))
            })
        })
    };
    let mut bare = Vec::new();
    each_schema(&spec.parameters, &mut |schema| {
        let properties = schema["properties"].as_object().into_iter().flatten();
        bare.extend(
            properties
                .filter(|(_, own)| !is_described(own))
                .map(|(name, _)| name.clone()),
        );
    });
    (!bare.is_empty()).then(|| {
        Code::ToolUndescribed
            .because(phrase!(
                "The tool “{tool}” does not describe {parameters}.",
                tool = spec.name,
                parameters = quoted(bare.iter().take(8))
            ))
            .fix(phrase!("Say what each parameter means, with an example."))
            .about_tool(&spec.name)
    })
}

/// Visits a schema and those inside it.
fn each_schema(schema: &Value, visit: &mut dyn FnMut(&Value)) {
    visit(schema);
    let named = ["properties", "$defs", "definitions"]
        .iter()
        .filter_map(|keyword| schema[keyword].as_object());
    let listed = ["anyOf", "oneOf", "allOf"]
        .iter()
        .filter_map(|keyword| schema[keyword].as_array());
    for inner in named
        .flat_map(|members| members.values())
        .chain(listed.flatten())
        .chain(schema.get("items"))
    {
        each_schema(inner, visit);
    }
}

fn says_nothing(text: &str) -> bool {
    let words = runs(text)
        .into_iter()
        .map(|run| run.trim_end_matches(char::is_numeric));
    words
        .into_iter()
        .all(|word| word.len() < 2 || is_stop_word(word) || is_among(word, EMPTY_WORDS))
}

fn vague_name(spec: &ToolSpec) -> Option<Finding> {
    says_nothing(&spec.name).then(|| {
        Code::ToolUnclear
            .because(phrase!(
                "The name “{tool}” does not say what the tool does.",
                tool = spec.name
            ))
            .fix(phrase!(
                "Name it with a verb and a noun, such as get_weather."
            ))
    })
}

fn vague_description(spec: &ToolSpec) -> Option<Finding> {
    (!spec.description.trim().is_empty() && says_nothing(&spec.description)).then(|| {
        Code::ToolUnclear
            .because(phrase!(
                "The description of “{tool}” does not say what it does.",
                tool = spec.name
            ))
            .fix(phrase!("Say what it does and when to use it."))
    })
}

fn refused_keyword(spec: &ToolSpec, provider: Option<&str>) -> Option<Finding> {
    let provider = provider?;
    let mut keywords = Vec::new();
    let mut lacks_items = false;
    if provider == "Gemini" {
        each_schema(&spec.parameters, &mut |schema| {
            keywords.extend(
                ["$schema", "additionalProperties"]
                    .into_iter()
                    .filter(|keyword| schema.get(keyword).is_some()),
            );
        });
    } else if provider.ends_with("OpenAI") {
        let at_top = ["oneOf", "anyOf", "allOf", "enum", "not"];
        keywords.extend(
            at_top
                .into_iter()
                .filter(|keyword| spec.parameters.get(keyword).is_some()),
        );
    } else {
        return None;
    }
    each_schema(&spec.parameters, &mut |schema| {
        lacks_items |= schema["type"] == "array" && schema.get("items").is_none()
    });
    let finding = match keywords.first() {
        Some(keyword) => Code::ToolsUnsupported
            .because(phrase!(
                "{provider} may refuse “{keyword}” in the schema of “{tool}”.",
                provider = provider,
                keyword = keyword,
                tool = spec.name
            ))
            .fix(phrase!("Take that keyword out of the schema.")),
        None if lacks_items => Code::ToolsUnsupported
            .because(phrase!(
                "{provider} may refuse “{tool}”, whose schema has an array without “items”.",
                provider = provider,
                tool = spec.name
            ))
            .fix(phrase!("Give the type of the array’s items.")),
        None => return None,
    };
    Some(finding)
}

/// A finding for each tool that the instructions name and `sent` lacks. `known` are tools that exist elsewhere.
pub(crate) fn named_but_absent(
    sent: &[ToolSpec],
    known: &[ToolSpec],
    instructions: &str,
) -> Vec<Finding> {
    let is_part =
        |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '-');
    let is_padding =
        |character: char| character.is_whitespace() || "`\"'“”‘’「」*".contains(character);
    let schemas: String = sent
        .iter()
        .map(|spec| spec.parameters.to_string())
        .collect();
    let mut absent = Vec::new();
    let mut at = 0;
    while let Some(offset) = instructions[at..]
        .find(is_part)
        .filter(|_| absent.len() < 8)
    {
        let (before, rest) = instructions.split_at(at + offset);
        let (word, after) = rest.split_at(
            rest.find(|character| !is_part(character))
                .unwrap_or(rest.len()),
        );
        at += offset + word.len();
        let is_known = known.iter().any(|spec| spec.name == word);
        let parts = runs(word);
        let is_code = parts.len() > 1
            && !word.contains('-')
            && word.starts_with(char::is_lowercase)
            && parts[0].len() > 1;
        if !(is_code || is_known || before.ends_with('`')) {
            continue;
        }
        let lead = before.trim_end_matches(is_padding);
        let last = lead
            .rsplit(|character: char| !character.is_ascii_alphabetic())
            .next()
            .unwrap_or_default();
        let is_called = is_among(last, "call calling invoke tool function")
            || ["调用", "工具"].iter().any(|cue| lead.ends_with(cue))
            || ["tool", "function", "工具", "函数"]
                .iter()
                .any(|cue| after.trim_start_matches(is_padding).starts_with(cue))
            || after.starts_with('(');
        let is_used = (is_among(last, "use using") || lead.ends_with('用'))
            && (is_known || word.contains('_'));
        // "Remember to cite" and "the order_id field" name no tool.
        let looks_like_tool = if is_known {
            parts.len() > 1 || before.ends_with('`')
        } else {
            is_code && is_among(parts[0], TOOL_VERBS)
        };
        let is_sent = sent.iter().any(|spec| spec.name == word)
            || (!is_known && schemas.contains(&format!("\"{word}\"")));
        if (is_called || is_used || looks_like_tool) && !is_sent && !absent.contains(&word) {
            absent.push(word);
        }
    }
    let finding = |tool| {
        Code::ToolNotSent
            .because(phrase!(
                "The instructions name the tool “{tool}”, which the model is not given.",
                tool = tool
            ))
            .fix(phrase!(
                "Add that tool or switch it on, or correct the instructions."
            ))
            .about_tool(tool)
    };
    absent.into_iter().map(finding).collect()
}
