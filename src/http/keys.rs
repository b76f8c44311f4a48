//! Where every key is kept. Each is filed under what it is for and where it may go, so one that was typed for one
//! origin is simply not there for another.

use super::origin_of;
use crate::base::preferences::{Lifetime, Preferences};
use std::rc::Rc;

const LIFETIMES: [Lifetime; 2] = [Lifetime::Tab, Lifetime::Device];

#[derive(Clone)]
pub struct KeyName {
    purpose: String,
    origin: String,
}

impl KeyName {
    /// `address` is empty for a service that is always at the same one.
    pub fn new(purpose: &str, address: &str) -> Self {
        Self {
            purpose: purpose.to_owned(),
            origin: normalized(address),
        }
    }
}

fn normalized(address: &str) -> String {
    origin_of(address).unwrap_or_else(|| address.to_owned())
}

/// A key as it is stored.
struct Entry {
    lifetime: Lifetime,
    name: String,
    origin: String,
    key: String,
}

#[derive(Clone)]
pub struct KeyStore(pub Rc<dyn Preferences>);

impl KeyStore {
    pub fn get(&self, name: &KeyName) -> Option<String> {
        self.entries(&name.purpose)
            .into_iter()
            .find(|entry| entry.origin == name.origin)
            .map(|entry| entry.key)
    }

    /// Whether it outlasts the tab.
    pub fn is_kept(&self, name: &KeyName) -> bool {
        let entries = self.entries(&name.purpose);
        entries
            .iter()
            .any(|entry| entry.origin == name.origin && entry.lifetime == Lifetime::Device)
    }

    /// It lasts for the tab unless it is to be kept. `None`, or a blank, removes it.
    pub fn set(&self, name: &KeyName, key: Option<&str>, keep: bool) {
        for entry in self.entries(&name.purpose) {
            if entry.origin == name.origin {
                self.0.write(entry.lifetime, &entry.name, None);
            }
        }
        if let Some(key) = key.map(str::trim).filter(|key| !key.is_empty()) {
            let lifetime = if keep {
                Lifetime::Device
            } else {
                Lifetime::Tab
            };
            self.0.set(
                lifetime,
                &format!("secret:{}:{}", name.purpose, name.origin),
                Some(&key),
            );
        }
    }

    /// Removes the keys for a purpose, whatever their origins.
    pub fn forget(&self, purpose: &str) {
        for entry in self.entries(purpose) {
            self.0.write(entry.lifetime, &entry.name, None);
        }
    }

    /// The tab's come first. The first release filed origins as they were typed, so they are compared in normal form.
    fn entries(&self, purpose: &str) -> Vec<Entry> {
        let prefix = format!("secret:{purpose}:");
        // It also kept a model server's key under this name, in a pair with its origin.
        let pair_name = format!("{purpose}-key");
        let mut entries = Vec::new();
        for lifetime in LIFETIMES {
            for name in self.0.names(lifetime) {
                let stored: Option<(String, String)> = match name.strip_prefix(&prefix) {
                    Some(address) => self
                        .0
                        .get(lifetime, &name)
                        .map(|key| (address.to_owned(), key)),
                    None if name == pair_name => self.0.get(lifetime, &name),
                    None => None,
                };
                if let Some((address, key)) = stored {
                    entries.push(Entry {
                        lifetime,
                        name,
                        origin: normalized(&address),
                        key,
                    });
                }
            }
        }
        entries
    }
}
