//! `window.limpid`, as `docs/api.md` describes it. Its names and shapes never change.

mod agent;
mod documents;
mod settings;
mod shapes;

use crate::language::say;
use futures::future::LocalBoxFuture;
use js_sys::{Object, Promise};
use leptos::prelude::window;
use limpid::{
    base::finding::{Finding, Result},
    browser::{js, values},
};
use wasm_bindgen::{JsValue, closure::Closure};

type Method = fn(JsValue, JsValue) -> LocalBoxFuture<'static, Result<JsValue>>;

pub fn install() {
    let methods: [(&str, Method); _] = [
        ("configure", |changes, _| {
            Box::pin(async { settings::configure(changes).await?.await })
        }),
        ("addDocuments", |records, _| {
            Box::pin(documents::add_documents(records))
        }),
        ("addFiles", |files, _| Box::pin(documents::add_files(files))),
        ("removeDocuments", |ids, _| Box::pin(documents::remove(ids))),
        ("clear", |_, _| Box::pin(documents::clear())),
        ("passages", |id, _| Box::pin(documents::passages(id))),
        ("stats", |_, _| Box::pin(documents::stats())),
        ("idle", |_, _| Box::pin(documents::idle())),
        ("exportPack", |options, _| {
            Box::pin(documents::export_pack(options))
        }),
        ("importPack", |pack, _| {
            Box::pin(documents::import_pack(pack))
        }),
        ("search", |query, options| {
            Box::pin(documents::search(query, options))
        }),
        ("registerTool", |tool, rest| {
            of_agent(agent::Method::RegisterTool, tool, rest)
        }),
        ("listTools", |first, rest| {
            of_agent(agent::Method::ListTools, first, rest)
        }),
        ("callTool", |name, arguments| {
            of_agent(agent::Method::CallTool, name, arguments)
        }),
        ("connectMcp", |server, rest| {
            of_agent(agent::Method::ConnectMcp, server, rest)
        }),
        ("ask", |question, options| {
            of_agent(agent::Method::Ask, question, options)
        }),
    ];
    let api = Object::new();
    for (name, method) in methods {
        let call = Closure::<dyn Fn(JsValue, JsValue) -> Promise>::new(move |first, second| {
            wasm_bindgen_futures::future_to_promise(async move {
                method(first, second).await.map_err(to_error)
            })
        });
        js::set(&api, name, &call.into_js_value());
    }
    js::set(&window(), "limpid", &api);
    let _ = web_sys::Event::new("limpid:ready").and_then(|ready| window().dispatch_event(&ready));
}

fn of_agent(
    method: agent::Method,
    first: JsValue,
    second: JsValue,
) -> LocalBoxFuture<'static, Result<JsValue>> {
    Box::pin(async move { agent::answer(method, first, second).await?.await })
}

fn to_error(finding: Finding) -> JsValue {
    let sentences: Vec<_> = [&finding.message]
        .into_iter()
        .chain(&finding.fix)
        .map(say)
        .collect();
    let error = js_sys::Error::new(&sentences.join(" ")).into();
    js::set(&error, "code", &finding.code.name().into());
    error
}

/// An optional member of an options object. A mistake in it is reported under its name.
fn member<T: serde::de::DeserializeOwned>(options: &JsValue, name: &str) -> Result<Option<T>> {
    let value = js::get(options, name);
    if value.is_undefined() {
        Ok(None)
    } else {
        values::read(name, &value).map(Some)
    }
}
