//! Whole runs against a simulated model server, which enforces whatever rule a test gives it.

use crate::{fake::*, world::*};
use futures::future::pending;
use limpid::{
    agent::Driver,
    http::{Request, Response},
    llm::{Capabilities, Client, Endpoint, LearningModel, Model, ModelChoice},
    trace::{Ending, Run, Setup, Strategy},
};
use serde_json::{Value, json};
use std::{cell::RefCell, rc::Rc, sync::Arc};

pub const QUESTION: &str = "When does the ferry leave?";
pub const ANSWER: &str = "The ferry leaves at noon [1].";

/// A user of one server, who keeps the conversation and what is learned.
pub struct Visit {
    pub world: World,
    pub server: Rc<Fake>,
    pub endpoint: Endpoint,
    pub learned: Rc<RefCell<Capabilities>>,
    pub history: Vec<Arc<Run>>,
}

impl Visit {
    /// `rule` may answer any request. The others get what a good model would say, or 404 if they are not for the model.
    pub fn new(
        settings: Value,
        rule: impl Fn(&Request, &Value) -> Option<Response> + 'static,
    ) -> Self {
        let mut endpoint = json!({"baseUrl": "http://127.0.0.1:1/v1", "model": "m"});
        for (name, value) in settings.as_object().unwrap() {
            endpoint[name] = value.clone();
        }
        let server = Fake::new(move |request, body| match rule(request, &body) {
            None if is_for_model(&body) => Some(behaves(&body, None)),
            None => reply(404, json!({})),
            ruled => ruled,
        });
        Self {
            world: World::new(),
            server,
            endpoint: serde_json::from_value(endpoint).unwrap(),
            learned: Rc::default(),
            history: Vec::new(),
        }
    }

    pub fn ask(&mut self) -> Arc<Run> {
        self.ask_with(|_| {})
    }

    pub fn ask_by(&mut self, strategy: Strategy) -> Arc<Run> {
        self.ask_with(|setup| setup.strategy = strategy)
    }

    pub fn ask_with(&mut self, change: impl FnOnce(&mut Setup)) -> Arc<Run> {
        self.server.requests.borrow_mut().clear();
        let learned = self.learned.clone();
        let known = learned.borrow().clone();
        let client = Client::new(self.endpoint.clone(), self.server.net());
        let model = LearningModel::new(client, known, move |now| {
            learned.borrow_mut().clone_from(now)
        });
        let mut setup = self
            .world
            .setup(QUESTION)
            .with_model(&ModelChoice::Server(self.endpoint.clone()));
        change(&mut setup);
        setup.capabilities = run(model.capabilities());
        let driver = Driver {
            model: &model,
            tools: &self.world.tools,
            clock: &*self.server,
            observer: &self.world,
            history: &self.history,
        };
        let done = Arc::new(run(driver.drive(start(setup), pending::<()>())).unwrap());
        self.history.push(done.clone());
        done
    }

    /// What the last question sent to the model.
    pub fn sent(&self) -> Vec<Value> {
        self.server
            .bodies()
            .into_iter()
            .filter(is_for_model)
            .collect()
    }
}

pub fn is_for_model(body: &Value) -> bool {
    body["messages"].is_array() || body["input"].is_array()
}

pub fn messages(body: &Value) -> &[Value] {
    body["messages"]
        .as_array()
        .or(body["input"].as_array())
        .map_or(&[], Vec::as_slice)
}

/// Searches if it is offered tools and has just been asked, and otherwise answers. `counted` is its count of the prompt.
pub fn behaves(body: &Value, counted: Option<usize>) -> Response {
    let searches = body["tools"].is_array() && messages(body).last().unwrap()["role"] == "user";
    let arguments = r#"{"query":"ferry"}"#;
    let whole = if body["input"].is_array() {
        let item = match searches {
            true => {
                json!({"type": "function_call", "call_id": "c", "name": "search_knowledge", "arguments": arguments})
            }
            false => {
                json!({"type": "message", "content": [{"type": "output_text", "text": ANSWER}]})
            }
        };
        json!({"object": "response", "status": "completed", "output": [item]})
    } else {
        let message = match searches {
            true => {
                json!({"tool_calls": [{"id": "", "function": {"name": "search_knowledge", "arguments": arguments}}]})
            }
            false => json!({"content": ANSWER}),
        };
        let usage = counted.map(|tokens| json!({"prompt_tokens": tokens, "completion_tokens": 9}));
        json!({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage})
    };
    reply(200, whole).unwrap()
}

pub fn refuses(status: u16, words: &str) -> Option<Response> {
    reply(status, json!({"error": {"message": words}}))
}

#[track_caller]
pub fn assert_answered(run: &Run) {
    assert_eq!(
        (run.ending(), run.answer()),
        (Some(&Ending::Answered), ANSWER)
    );
}

/// The cause and the remedy of the run's first finding.
pub fn told(run: &Run) -> String {
    run.findings(&[])
        .first()
        .map(ToString::to_string)
        .unwrap_or_default()
}
