//! Where the chosen server and its key are kept. They belong to the device, never to a workspace.

use super::{app, library::LibraryClient};
use crate::{
    browser::Kept,
    lazy::{Lazy, wasm_split},
};
use leptos::prelude::*;
use limpid::{
    finding::Result,
    llm::{Client, Endpoint, Model, RemoteModel},
    web::{BrowserClock, Fetch},
};
use std::rc::Rc;

pub struct Slot {
    endpoint: &'static str,
    key: &'static str,
}

pub const CHAT: Slot = Slot { endpoint: "endpoint", key: "endpoint-key" };

pub const EMBEDDINGS: Slot = Slot { endpoint: "embeddings", key: "embeddings-key" };

/// The origin that a key was typed for, and the key.
type BoundKey = (String, String);

impl Slot {
    pub fn load(&self) -> Option<Endpoint> {
        let endpoint: Endpoint = Kept::OnDevice.get(self.endpoint)?;
        let origin = endpoint.origin().ok();
        let mut keys = [Kept::ForTab, Kept::OnDevice].into_iter().filter_map(|kept| kept.get::<BoundKey>(self.key));
        let api_key = keys.find(|(typed_for, _)| Some(typed_for) == origin.as_ref()).map(|(_, key)| key);
        Some(Endpoint { api_key, ..endpoint })
    }

    pub fn save(&self, endpoint: Option<&Endpoint>, keep_key: bool) {
        let key: Option<BoundKey> =
            endpoint.and_then(|endpoint| Some((endpoint.origin().ok()?, endpoint.key()?.to_owned())));
        Kept::OnDevice.set(self.endpoint, endpoint);
        Kept::ForTab.set(self.key, key.as_ref().filter(|_| !keep_key));
        Kept::OnDevice.set(self.key, key.as_ref().filter(|_| keep_key));
    }

    pub fn keeps_key(&self) -> bool {
        Kept::OnDevice.get::<BoundKey>(self.key).is_some()
    }
}

pub fn choose(endpoint: Option<Endpoint>, keep_key: bool) {
    CHAT.save(endpoint.as_ref(), keep_key);
    app().endpoint.set(endpoint);
}

pub fn net() -> limpid::http::Net {
    limpid::http::Net { transport: Rc::new(Fetch), clock: Rc::new(BrowserClock) }
}

pub fn client(endpoint: Endpoint) -> Client {
    Client { endpoint, transport: Rc::new(Fetch), clock: Rc::new(BrowserClock) }
}

/// The chosen server's model, or else the built-in one, which runs in the library's worker.
pub async fn model(library: &LibraryClient) -> Result<Box<dyn Model>> {
    match app().endpoint.get_untracked() {
        Some(endpoint) => Ok(remote_model(endpoint).await?),
        None => Ok(Box::new(library.clone())),
    }
}

#[wasm_split(agent, fallible)]
fn remote_model(endpoint: Endpoint) -> Lazy<Box<dyn Model>> {
    Ok(Box::new(RemoteModel(client(endpoint))))
}
