//! Small settings that belong to the tab or the device, not to a workspace.

use super::json;
use serde::{Serialize, de::DeserializeOwned};
use std::{cell::RefCell, collections::BTreeMap};

/// How long a small setting is remembered.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lifetime {
    Tab,
    Device,
}

/// Each setting is a text of JSON. In a browser this is Web Storage.
pub trait Preferences {
    fn names(&self, lifetime: Lifetime) -> Vec<String>;
    fn read(&self, lifetime: Lifetime, name: &str) -> Option<String>;
    /// `None` removes it.
    fn write(&self, lifetime: Lifetime, name: &str, text: Option<&str>);
}

impl dyn Preferences {
    pub fn get<T: DeserializeOwned>(&self, lifetime: Lifetime, name: &str) -> Option<T> {
        json::parse(&self.read(lifetime, name)?).ok()
    }

    pub fn set(&self, lifetime: Lifetime, name: &str, value: Option<&impl Serialize>) {
        self.write(lifetime, name, value.map(json::write).as_deref());
    }
}

#[derive(Default)]
pub struct MemoryPreferences(RefCell<BTreeMap<(Lifetime, String), String>>);

impl Preferences for MemoryPreferences {
    fn names(&self, lifetime: Lifetime) -> Vec<String> {
        self.0
            .borrow()
            .keys()
            .filter(|(own, _)| *own == lifetime)
            .map(|(_, name)| name.clone())
            .collect()
    }

    fn read(&self, lifetime: Lifetime, name: &str) -> Option<String> {
        self.0.borrow().get(&(lifetime, name.to_owned())).cloned()
    }

    fn write(&self, lifetime: Lifetime, name: &str, text: Option<&str>) {
        let key = (lifetime, name.to_owned());
        match text {
            Some(text) => self.0.borrow_mut().insert(key, text.to_owned()),
            None => self.0.borrow_mut().remove(&key),
        };
    }
}
