//! The loop's own words to the model. Each prompt that closes a request opens with a heading that names its task.

use crate::tools::ToolSpec;
use serde_json::json;

pub const HEADING: &str = "# Next: ";

pub const STEP_LIMIT: &str = include_str!("prompts/step_limit.md");
pub const ANSWER: &str = include_str!("prompts/answer.md");
pub const PLAN: &str = include_str!("prompts/plan.md");
pub const JUDGE: &str = include_str!("prompts/judge.md");
pub const CHECK: &str = include_str!("prompts/check.md");
pub const VERIFY: &str = include_str!("prompts/verify.md");
pub const REVISE: &str = include_str!("prompts/revise.md");
pub const REPAIR: &str = include_str!("prompts/repair.md");
pub const OUTPUT: &str = include_str!("prompts/output.md");
pub const READ: &str = include_str!("prompts/read.md");
pub const READ_CLOSING: &str = include_str!("prompts/read_closing.md");
pub const READ_DOUBTFUL: &str = include_str!("prompts/read_doubtful.md");
pub const CHAT: &str = include_str!("prompts/chat.md");

/// A prompt that lists the tools, one to a line, and allows `most` calls.
pub fn with_tools(prompt: &str, most: usize, tools: &[ToolSpec]) -> String {
    let line = |spec: &ToolSpec| {
        json!({"name": spec.name, "description": spec.description, "parameters": spec.parameters})
            .to_string()
    };
    prompt.replace("{most}", &most.to_string()).replace(
        "{tools}",
        &tools.iter().map(line).collect::<Vec<_>>().join("\n"),
    )
}
