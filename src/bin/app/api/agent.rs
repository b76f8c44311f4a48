//! The API's calls on tools and runs.

use super::{member, shapes};
use crate::state::{
    app,
    chat::{self, Asking, Listener},
    library::LibraryClient,
};
use futures::future::{LocalBoxFuture, pending};
use js_sys::{Function, Promise};
use limpid::{
    Tool,
    finding::Result,
    message::{Call, Delta, ToolSpec},
    tools::{ToolResult, check_call},
    trace::{Logged, Verdict},
    web::js::{self, to_js},
};
use serde_json::{Value, json};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::AbortSignal;

/// Calls a function that may be asynchronous. An error is the message of what it threw.
async fn call(function: &Function, this: &JsValue, argument: &JsValue) -> Result<JsValue, String> {
    let returned = async { JsFuture::from(Promise::resolve(&function.call1(this, argument)?)).await };
    returned.await.map_err(|thrown| js::message_of(&thrown))
}

fn optional<T: JsCast>(options: &JsValue, name: &str, expected: &str) -> Result<Option<T>> {
    let value = Some(js::get(options, name)).filter(|value| !value.is_undefined() && !value.is_null());
    value.map(|value| value.dyn_into().map_err(|_| js::invalid(&format!("{name}: expected {expected}")))).transpose()
}

pub fn register_tool(given: &JsValue) -> Result<JsValue> {
    let spec: ToolSpec = js::read("tool", given)?;
    let function: Function =
        optional(given, "run", "a function")?.ok_or_else(|| js::invalid("run: expected a function"))?;
    let (name, this) = (spec.name.clone(), given.clone());
    let tool = Tool::untyped(spec, async move |arguments| {
        let returned =
            call(&function, &this, &to_js(&arguments)).await.map_err(|error| Tool::failure(&name, &error))?;
        js::read("result", &returned).map(ToolResult::Value).map_err(|error| Tool::failure(&name, &error.message))
    })?;
    let mut tools = app().registered_tools.borrow_mut();
    tools.retain(|known| known.spec().name != tool.spec().name);
    tools.push(tool);
    Ok(JsValue::UNDEFINED)
}

fn specs(tools: &[Tool]) -> Vec<ToolSpec> {
    tools.iter().map(|tool| tool.spec().clone()).collect()
}

pub fn list_tools() -> JsValue {
    to_js(&specs(&chat::tools(&LibraryClient::open())))
}

/// The caller is the page's own script and not a model, so nobody is asked for approval.
pub async fn call_tool(name: JsValue, arguments: JsValue) -> Result<JsValue> {
    let (name, tools) = (js::read::<String>("name", &name)?, chat::tools(&LibraryClient::open()));
    let checked = check_call(&specs(&tools), &name, &js::stringify(&arguments)?.as_string().unwrap_or_default());
    let result = match (checked, tools.iter().find(|tool| tool.spec().name == name)) {
        (Ok(arguments), Some(tool)) => tool.run(arguments).await.result,
        (checked, _) => ToolResult::Error(checked.err().unwrap_or_default()),
    };
    Ok(to_js(&shapes::tool_result(&result)))
}

pub async fn ask(question: JsValue, options: JsValue) -> Result<JsValue> {
    if member::<String>(&options, "strategy")?.is_some_and(|strategy| strategy != "react") {
        return Err(js::invalid("strategy: expected react"));
    }
    if !js::get(&options, "responseSchema").is_undefined() {
        return Err(js::invalid("responseSchema: not supported"));
    }
    let script = Script {
        on_event: optional(&options, "onEvent", "a function")?,
        approve: optional(&options, "approve", "a function")?,
        signal: optional(&options, "signal", "an AbortSignal")?,
    };
    let asking = Asking {
        question: js::read("question", &question)?,
        conversation: member(&options, "conversation")?,
        tools: member(&options, "tools")?,
        listener: Some(Box::new(script)),
    };
    let (chat, turn) = chat::ask(asking).await?;
    Ok(to_js(&shapes::run(&chat, &turn)))
}

struct Script {
    on_event: Option<Function>,
    approve: Option<Function>,
    signal: Option<AbortSignal>,
}

impl Script {
    fn tell(&self, event: impl FnOnce() -> JsValue) {
        // A listener's fault is its author's to see, and no reason to end the run.
        if let Some(Err(thrown)) = self.on_event.as_ref().map(|listen| listen.call1(&JsValue::UNDEFINED, &event())) {
            web_sys::console::error_1(&thrown);
        }
    }
}

impl Listener for Script {
    fn event(&self, event: &Logged) {
        self.tell(|| to_js(event));
    }

    fn delta(&self, delta: &Delta) {
        self.tell(|| to_js(delta));
    }

    fn approve(&self, asked: &Call, arguments: &Value) -> Option<LocalBoxFuture<'static, Verdict>> {
        let (approve, asked) = (self.approve.clone()?, to_js(&json!({"name": asked.name, "arguments": arguments})));
        Some(Box::pin(async move {
            match call(&approve, &JsValue::UNDEFINED, &asked).await {
                Ok(verdict) if verdict.as_bool() == Some(true) => Verdict::Allow,
                refusal => Verdict::Refuse { reason: refusal.err().unwrap_or_default() },
            }
        }))
    }

    fn stopped(&self) -> LocalBoxFuture<'static, ()> {
        let Some(signal) = self.signal.clone() else { return Box::pin(pending()) };
        Box::pin(async move {
            if !signal.aborted() {
                let aborted =
                    Promise::new(&mut |resolve, _| drop(signal.add_event_listener_with_callback("abort", &resolve)));
                let _ = JsFuture::from(aborted).await;
            }
        })
    }
}
