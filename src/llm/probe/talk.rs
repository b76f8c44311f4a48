//! The check's conversation with the model.

use super::Outcome;
use crate::{
    base::{
        finding::{Code, Finding, Result},
        phrase::shortened,
    },
    http::Retry,
    llm::{
        Endpoint, Model,
        message::{Message, ModelRequest, Reply},
        providers::Provider,
        switch_tools_on,
    },
    tools::{Approval, ToolSpec, check_call},
};
use serde_json::json;
use std::cell::Cell;

const TOOL: &str = "get_weather";
/// No model would guess it for Oslo.
const DEGREES: &str = "37";

pub(super) struct Talk<'a> {
    endpoint: &'a Endpoint,
    model: &'a dyn Model,
    request: ModelRequest,
    /// `Some(false)` if the server says that it gives this model no tools.
    has_tools: Option<bool>,
}

impl<'a> Talk<'a> {
    pub async fn new(endpoint: &'a Endpoint, model: &'a dyn Model) -> Self {
        let has_tools = model.capabilities().await.tools;
        Self {
            endpoint,
            model,
            request: ModelRequest::default(),
            has_tools,
        }
    }

    /// Asks as a run would: again with each change that the server wants. Also counts the pieces of the reply.
    async fn reply(&mut self) -> Result<(Reply, usize)> {
        loop {
            let pieces = Cell::new(0);
            let failure = match self
                .model
                .reply(&self.request, &|_| pieces.set(pieces.get() + 1))
                .await
            {
                Ok(reply) => return Ok((reply, pieces.get())),
                Err(failure) => failure,
            };
            match failure.retry {
                Retry::Without(member) if !self.request.refused.contains(&member) => {
                    self.request.refused.push(member)
                }
                Retry::With(member) if !self.request.required.contains(&member) => {
                    self.request.required.push(member)
                }
                _ => return Err(failure.finding),
            }
        }
    }

    /// Returns how many pieces the reply came in.
    pub async fn greet(&mut self) -> Result<usize> {
        self.request.messages = vec![Message::User("Count from one to five in words.".into())];
        Ok(self.reply().await?.1)
    }

    pub async fn call_tool(&mut self) -> Result<()> {
        let city = json!({"type": "string", "description": "The name of the city."});
        self.request.tools = vec![ToolSpec {
            name: TOOL.into(),
            description: "Gives the current weather in a city.".into(),
            parameters: json!({"type": "object", "properties": {"city": city}, "required": ["city"]}),
            approval: Approval::NeverRequire,
        }];
        self.request.messages = vec![Message::User("What is the weather in Oslo?".into())];
        let (mut reply, _) = self.reply().await?;
        reply.calls.truncate(1);
        let Some(call) = reply.calls.first_mut() else {
            return Err(self.why_no_call(&reply.text));
        };
        let problems = check_call(&self.request.tools, &call.name, &call.arguments).err();
        if let Some(wrong) = problems.into_iter().flatten().next() {
            return Err(wrong.fix(phrase!("Choose a model that is better at calling tools.")));
        }
        if call.id.is_empty() {
            call.id = "call00001".into();
        }
        let result = Message::Tool {
            call_id: call.id.clone(),
            content: format!("{{\"degrees\":{DEGREES}}}"),
        };
        self.request
            .messages
            .extend([Message::Assistant(reply), result]);
        Ok(())
    }

    pub async fn send_result(&mut self) -> Result<Outcome> {
        let (reply, _) = self.reply().await?;
        let outcome = if reply.text.contains(DEGREES) {
            Outcome::Passed
        } else {
            let cause = phrase!(
                "The server took the result, but the model did not answer from it: {start}",
                start = self.start_of(&reply.text)
            );
            Outcome::Warned(Code::BadReply.because(cause).fix(phrase!(
                "With this model, choose “Search first” beside the question box."
            )))
        };
        let is_answer = reply.calls.is_empty() && !reply.text.trim().is_empty();
        let answer = if is_answer {
            reply
        } else {
            Reply::saying(format!("It is {DEGREES} degrees."))
        };
        self.request.messages.push(Message::Assistant(answer));
        Ok(outcome)
    }

    /// Only now is an answer sent back, in a form that some servers refuse.
    pub async fn ask_again(&mut self) -> Result<()> {
        self.request
            .messages
            .push(Message::User("Is that warm? Answer in one word.".into()));
        self.reply().await.map(drop)
    }

    fn start_of(&self, text: &str) -> String {
        shortened(&self.endpoint.redact(text.trim()), 120)
    }

    fn why_no_call(&self, text: &str) -> Finding {
        let start = self.start_of(text);
        let is_written =
            text.contains("<tool_call") || (text.contains(TOOL) && text.contains(['{', '(', '=']));
        let finding = if self.has_tools == Some(false) {
            Code::ToolsUnsupported.because(phrase!(
                "This server does not give tools to “{model}”.",
                model = self.endpoint.model
            ))
        } else if is_written {
            Code::ToolCallAsText.because(phrase!(
                "The model wrote its call as text, which the server did not parse: {start}",
                start = start
            ))
        } else {
            Code::ToolNotChosen.because(phrase!(
                "The model was offered a tool that fits, and answered without it: {start}",
                start = start
            ))
        };
        let provider =
            Provider::at(&self.endpoint.base_url).filter(|provider| provider.name == "vLLM");
        finding.fix(
            provider
                .and_then(Provider::advice)
                .unwrap_or_else(switch_tools_on),
        )
    }
}
