//! What this browser remembers for the site outside any workspace.

use crate::dom::site_name;
use limpid::{
    base::preferences::Preferences, browser::WebStorage, http::KeyStore, workspace::device::Servers,
};
use std::rc::Rc;

pub fn preferences() -> Rc<dyn Preferences> {
    Rc::new(WebStorage { prefix: prefix() })
}

pub(super) fn prefix() -> String {
    format!("{}:v1:", site_name())
}

pub fn keys() -> KeyStore {
    KeyStore(preferences())
}

pub fn servers() -> Servers {
    Servers(keys())
}
