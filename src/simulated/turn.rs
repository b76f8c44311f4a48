//! The question being answered and what has come of it so far, read from the messages of a request.

use super::wording::Wording;
use crate::{
    agent::prompts::HEADING,
    base::{json, phrase::shortened},
    llm::message::{Call, Message},
    text::{follow_up, words::is_among},
    tools::ToolSpec,
};
use serde_json::Value;

pub struct Turn<'a> {
    pub question: &'a str,
    pub say: &'static Wording,
    /// What the loop asks for, and its words. Both are empty if it added none.
    pub task: &'a str,
    pub prompt: &'a str,
    pub results: Vec<Done<'a>>,
    /// The replies without calls: a draft, then verdicts.
    pub said: Vec<&'a str>,
    previous_question: String,
    /// Whether the question is the reply to a request for missing arguments.
    completes: bool,
}

pub struct Done<'a> {
    pub tool: &'a str,
    pub arguments: Value,
    pub result: Value,
    pub is_check: bool,
}

impl<'a> Turn<'a> {
    fn new(question: &'a str, previous_question: String, completes: bool) -> Self {
        let say = Wording::for_question(question);
        Self {
            question,
            say,
            task: "",
            prompt: "",
            results: Vec::new(),
            said: Vec::new(),
            previous_question,
            completes,
        }
    }

    pub fn of(messages: &'a [Message]) -> Self {
        let mut turn = Self::new("", String::new(), false);
        let mut calls: &[Call] = &[];
        for message in messages {
            match message {
                Message::User(text) => {
                    let (question, task, prompt) = split(text);
                    if !question.is_empty() {
                        let completes = turn
                            .said
                            .last()
                            .is_some_and(|said| Wording::is_request_for_details(said));
                        let previous = turn.query();
                        turn = Self::new(question, shortened(&previous, 200), completes);
                    }
                    (turn.task, turn.prompt) = (task, prompt);
                }
                Message::Assistant(reply) => {
                    calls = &reply.calls;
                    if calls.is_empty() {
                        turn.said.push(reply.text.as_str());
                    }
                }
                Message::Tool { call_id, content } => {
                    let Some(call) = calls.iter().find(|call| call.id == *call_id) else {
                        continue;
                    };
                    let mut arguments = json::parse(&call.arguments).unwrap_or_default();
                    let mut result =
                        json::parse(content).unwrap_or_else(|_| Value::from(content.as_str()));
                    if let Some(edited) = result.get("edited_arguments") {
                        (arguments, result) = (edited.clone(), result["result"].clone());
                    }
                    turn.results.push(Done {
                        tool: &call.name,
                        arguments,
                        result,
                        is_check: turn.task == "check",
                    });
                }
                Message::System(_) => {}
            }
        }
        turn
    }

    /// The question, with the one before it if it makes no sense alone.
    pub fn query(&self) -> String {
        if self.completes && !self.question.ends_with(['?', '？']) {
            format!("{}, {}", self.previous_question, self.question)
        } else if !self.previous_question.is_empty() {
            follow_up::joined(self.question, &self.previous_question)
        } else {
            self.question.to_owned()
        }
    }

    /// The tools that the loop's prompt lists.
    pub fn listed_tools(&self) -> Vec<ToolSpec> {
        self.prompt
            .lines()
            .filter_map(|line| json::parse(line).ok())
            .collect()
    }

    /// The passages of a result, each from the result that first gave its text.
    pub fn passages(&self, result: &Value) -> Vec<&Value> {
        let given = || {
            self.results
                .iter()
                .filter_map(|done| done.result["passages"].as_array())
                .flatten()
        };
        let wanted = result["passages"].as_array().into_iter().flatten();
        wanted
            .filter_map(|passage| given().find(|given| given["cite"] == passage["cite"]))
            .collect()
    }
}

/// The user's own words, and the task and text of the prompt that the loop put after them.
fn split(text: &str) -> (&str, &str, &str) {
    let prompted = text.rmatch_indices(HEADING).find_map(|(at, _)| {
        let (task, prompt) = text[at + HEADING.len()..].split_once('\n')?;
        let is_prompt = (at == 0 || text[..at].ends_with("\n\n"))
            && is_among(task, "plan judge check verify revise answer repair");
        is_prompt.then(|| (text[..at].trim_end(), task, prompt))
    });
    prompted.unwrap_or((text, "", ""))
}
