//! A simulated model made of rules, for use with no endpoint. It sees only the request, as a real model would.

mod quote;
mod wording;

use crate::{
    json,
    message::{Call, Message, ModelRequest, Reply},
    search::query::words,
    tools::builtin::{CALCULATE, SEARCH_KNOWLEDGE, arithmetic},
};
use serde_json::{Value, json};
use wording::Wording;

/// Words by which a question leans on the one before it.
const LEANING_WORDS: [&str; 9] = ["it", "its", "there", "they", "them", "that", "它", "那", "呢"];

pub fn reply(request: &ModelRequest) -> Reply {
    let turn = Turn::of(&request.messages);
    let say = Wording::for_question(turn.question);
    let has_tool = |name: &str| request.tools.iter().any(|tool| tool.name == name);
    let call = |why: &str, name: &str, arguments: Value| Reply {
        reasoning: why.to_owned(),
        calls: vec![Call { name: name.to_owned(), arguments: arguments.to_string(), ..Call::default() }],
        ..Reply::default()
    };
    let answer = |why: &str, text: String| Reply { reasoning: why.to_owned(), ..Reply::saying(text) };

    let Some((last_call, result)) = turn.results.last() else {
        return match expression_in(turn.question) {
            Some(expression) if has_tool(CALCULATE) => {
                call(say.why_calculate, CALCULATE, json!({"expression": expression}))
            }
            _ if has_tool(SEARCH_KNOWLEDGE) => call(say.why_search, SEARCH_KNOWLEDGE, json!({"query": turn.query()})),
            _ => Reply::saying(say.cannot_search),
        };
    };
    if last_call.name == CALCULATE {
        let text =
            result.get("result").map_or_else(|| json::plain(&result["message"]).into(), |value| format!("= {value}"));
        return Reply::saying(quote::escaped(&text));
    }
    let suggestion = result["did_you_mean"].as_str().filter(|_| turn.results.len() == 1 && has_tool(SEARCH_KNOWLEDGE));
    if let Some(query) = suggestion {
        return call(say.why_respell, SEARCH_KNOWLEDGE, json!({"query": query}));
    }
    let arguments = json::parse::<Value>(&last_call.arguments).unwrap_or_default();
    let is_poor = result["warnings"].as_array().into_iter().flatten().any(|warning| warning["cause"] != "no_match");
    let quotes =
        if is_poor { Vec::new() } else { quote::best(&json::plain(&arguments["query"]), &turn.passages(result)) };
    if quotes.is_empty() {
        return answer(say.why_nothing, say.nothing_fits.to_owned());
    }
    answer(say.why_quote, quotes.join("\n\n"))
}

/// The question being answered, and what has come of it so far.
#[derive(Default)]
struct Turn<'a> {
    question: &'a str,
    previous_question: Option<&'a str>,
    results: Vec<(&'a Call, Value)>,
}

impl<'a> Turn<'a> {
    fn of(messages: &'a [Message]) -> Self {
        let mut turn = Self::default();
        let mut calls: &[Call] = &[];
        for message in messages {
            match message {
                // A user message straight after results is the loop's own request for an answer.
                Message::User(question) if calls.is_empty() => {
                    let previous_question = Some(turn.question).filter(|previous| !previous.is_empty());
                    turn = Self { question, previous_question, results: Vec::new() };
                }
                Message::Assistant(reply) => calls = &reply.calls,
                Message::Tool { call_id, content } => {
                    let call = calls.iter().find(|call| call.id == *call_id);
                    turn.results.extend(call.map(|call| (call, json::parse(content).unwrap_or_default())));
                }
                _ => {}
            }
        }
        turn
    }

    fn query(&self) -> String {
        let words = words(self.question);
        let leans = words.len() <= 8 && words.iter().any(|word| LEANING_WORDS.contains(&word.as_str()));
        match self.previous_question {
            Some(previous) if leans => format!("{} {}", self.question, crate::phrase::shortened(previous, 200)),
            _ => self.question.to_owned(),
        }
    }

    /// The passages of a result, each from the result that first gave its text.
    fn passages(&self, result: &Value) -> Vec<&Value> {
        let given = || self.results.iter().filter_map(|(_, result)| result["passages"].as_array()).flatten();
        let wanted = result["passages"].as_array().into_iter().flatten();
        wanted.filter_map(|passage| given().find(|given| given["cite"] == passage["cite"])).collect()
    }
}

/// The sum in a question that is little else.
fn expression_in(question: &str) -> Option<&str> {
    let start = question.find(|character: char| character.is_ascii_digit() || "(（".contains(character))?;
    let end = question.rfind(|character: char| character.is_ascii_digit() || ")）".contains(character))?;
    let start = start - usize::from(question[..start].ends_with('-'));
    let expression = question.get(start..question.ceil_char_boundary(end + 1))?;
    let other_words = words(&question.replacen(expression, " ", 1));
    let asks = |word: &String| {
        "what whats s is how much calculate compute 计 算 等 于 是 多 少 几".split(' ').any(|known| known == word)
    };
    // 2024-05-01 and 555-0100 are not subtractions.
    let has_operator = expression.contains(['+', '*', '/', '^', '×', '÷']) || expression.contains(" - ");
    (has_operator && other_words.iter().all(asks) && arithmetic::evaluate(expression).is_ok()).then_some(expression)
}
