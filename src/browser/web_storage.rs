//! Preferences in `sessionStorage` and `localStorage`.

use super::js;
use crate::base::preferences::{Lifetime, Preferences};
use wasm_bindgen::JsCast;
use web_sys::Storage;

pub struct WebStorage {
    /// Of every name, since sites can share an origin.
    pub prefix: String,
}

/// `None` where the browser refuses; settings then last until the page closes.
fn storage(lifetime: Lifetime) -> Option<Storage> {
    let name = match lifetime {
        Lifetime::Tab => "sessionStorage",
        Lifetime::Device => "localStorage",
    };
    js::get(&js_sys::global(), name).dyn_into().ok()
}

impl Preferences for WebStorage {
    fn names(&self, lifetime: Lifetime) -> Vec<String> {
        let Some(storage) = storage(lifetime) else {
            return Vec::new();
        };
        let keys =
            (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
        keys.filter_map(|key| key.strip_prefix(&self.prefix).map(str::to_owned))
            .collect()
    }

    fn read(&self, lifetime: Lifetime, name: &str) -> Option<String> {
        storage(lifetime)?
            .get_item(&format!("{}{name}", self.prefix))
            .ok()?
    }

    fn write(&self, lifetime: Lifetime, name: &str, text: Option<&str>) {
        let Some(storage) = storage(lifetime) else {
            return;
        };
        let key = format!("{}{name}", self.prefix);
        let _ = match text {
            Some(text) => storage.set_item(&key, text),
            None => storage.remove_item(&key),
        };
    }
}
