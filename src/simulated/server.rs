//! A model server for lessons. It follows a script, and has the faults of real servers if it is set up to.

use crate::{
    base::{clock::Clock, json},
    http::{Net, NetworkError, Request, Response, Transport},
    llm::{Capabilities, Client, Endpoint, LearningModel, tokens::tokens},
};
use futures::future::{LocalBoxFuture, ready};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::rc::Rc;

/// Above this temperature the script says its `careless` answer.
const CAREFUL: f64 = 1.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SimulatedServer {
    pub switches: Switches,
    /// The tool that it calls first, if it is given that tool.
    pub tool: String,
    pub arguments: Value,
    /// It says its `answer` if it has read these words, and otherwise its `guess`.
    pub needs: String,
    pub answer: String,
    pub guess: String,
    pub careless: Option<String>,
}

/// What a student may change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Switches {
    pub passes_tools: bool,
    pub context_tokens: usize,
    pub temperature: f64,
}

impl Default for Switches {
    fn default() -> Self {
        Self {
            passes_tools: true,
            context_tokens: 8192,
            temperature: 0.2,
        }
    }
}

impl SimulatedServer {
    /// No request leaves the page, and no host can have this name.
    pub fn endpoint() -> Endpoint {
        Endpoint {
            base_url: "https://simulated.invalid/v1".to_owned(),
            model: "simulated".to_owned(),
            ..Endpoint::default()
        }
    }

    /// It remembers nothing, so each run meets the server's faults anew.
    pub fn model(self, clock: Rc<dyn Clock>) -> LearningModel {
        let net = Net {
            transport: Rc::new(self),
            clock,
        };
        LearningModel::new(
            Client::new(Self::endpoint(), net),
            Capabilities::UNKNOWN,
            |_| {},
        )
    }

    fn complete(&self, request: &Value) -> Value {
        let Switches {
            passes_tools,
            context_tokens,
            temperature,
        } = self.switches;
        let messages = request["messages"]
            .as_array()
            .map_or(&[][..], Vec::as_slice);
        let tools = request["tools"]
            .as_array()
            .filter(|_| passes_tools)
            .map_or(&[][..], Vec::as_slice);
        let mut prompt: String = tools.iter().map(Value::to_string).collect();
        prompt.extend(
            messages
                .iter()
                .map(|message| json::plain(&message["content"])),
        );
        // It cuts what does not fit, and says nothing.
        while tokens(&prompt) > context_tokens {
            let excess = tokens(&prompt) - context_tokens;
            prompt.truncate(prompt.floor_char_boundary(prompt.len().saturating_sub(excess)));
        }
        let has_tool = tools
            .iter()
            .any(|tool| tool["function"]["name"] == self.tool);
        let has_result = messages
            .last()
            .is_some_and(|message| message["role"] == "tool");
        let (message, finish) = if has_tool && !has_result {
            let call = json!({"id": "", "type": "function", "function": {"name": self.tool, "arguments": self.arguments.to_string()}});
            (
                json!({"role": "assistant", "tool_calls": [call]}),
                "tool_calls",
            )
        } else {
            let text = match &self.careless {
                _ if !prompt.contains(&self.needs) => &self.guess,
                Some(careless) if temperature > CAREFUL => careless,
                _ => &self.answer,
            };
            (json!({"role": "assistant", "content": text}), "stop")
        };
        let usage = json!({"prompt_tokens": tokens(&prompt), "completion_tokens": tokens(&message.to_string())});
        json!({"choices": [{"message": message, "finish_reason": finish}], "usage": usage})
    }
}

impl Transport for SimulatedServer {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, NetworkError>> {
        let body = request.body.and_then(|body| json::parse(&body).ok());
        let response = match body.filter(|_| request.url.ends_with("/chat/completions")) {
            Some(body) => {
                Response::whole(200, "application/json", self.complete(&body).to_string())
            }
            None => Response::whole(404, "text/plain", ""),
        };
        Box::pin(ready(Ok(response)))
    }
}
