//! Keeps the tabs of one site in step.

use crate::dom::site_name;
use limpid::browser::js;
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use web_sys::BroadcastChannel;

#[derive(Serialize, Deserialize)]
pub enum Change {
    Workspaces,
    Embedder,
    Reranker,
    Library { workspace: String },
    Conversation { workspace: String, id: String },
}

thread_local!(static CHANNEL: Option<BroadcastChannel> = BroadcastChannel::new(&site_name()).ok());

pub fn announce(change: &Change) {
    CHANNEL.with(|channel| {
        channel
            .as_ref()
            .and_then(|channel| channel.post_message(&js::to_js(change)).ok())
    });
}

pub fn listen(on_change: fn(Change)) {
    let on_message = Closure::<dyn Fn(JsValue)>::new(move |event| {
        // A newer version in another tab may announce what this one does not know.
        if let Ok(change) = js::read("change", &js::get(&event, "data")) {
            on_change(change);
        }
    });
    let on_message = on_message.into_js_value();
    CHANNEL.with(|channel| {
        channel
            .iter()
            .for_each(|channel| channel.set_onmessage(Some(on_message.unchecked_ref())))
    });
}
