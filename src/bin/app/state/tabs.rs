//! Keeps the tabs of one site in step.

use super::{act, app, chat, library::LibraryClient, meaning, workspaces};
use crate::browser::site_name;
use limpid::{finding::Result, web::js};
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use web_sys::BroadcastChannel;

#[derive(Serialize, Deserialize)]
pub enum Change {
    Workspaces,
    Embedder,
    Library { workspace: String },
    Conversation { workspace: String, id: String },
}

thread_local!(static CHANNEL: Option<BroadcastChannel> = BroadcastChannel::new(&site_name()).ok());

pub fn announce(change: &Change) {
    CHANNEL.with(|channel| channel.as_ref().and_then(|channel| channel.post_message(&js::to_js(change)).ok()));
}

pub fn listen() {
    let on_message = Closure::<dyn Fn(JsValue)>::new(|event| {
        // A newer version in another tab may announce what this one does not know.
        if let Ok(change) = js::read("change", &js::get(&event, "data")) {
            act(take_in(change));
        }
    });
    let on_message = on_message.into_js_value();
    CHANNEL.with(|channel| channel.iter().for_each(|channel| channel.set_onmessage(Some(on_message.unchecked_ref()))));
}

async fn take_in(change: Change) -> Result<()> {
    match change {
        Change::Workspaces => workspaces::reload().await,
        Change::Embedder => meaning::reload().await,
        Change::Library { workspace } if workspace == app().workspace_id() => LibraryClient::open().refresh().await,
        Change::Conversation { workspace, id } if workspace == app().workspace_id() => chat::reload(&id).await,
        _ => Ok(()),
    }
}
