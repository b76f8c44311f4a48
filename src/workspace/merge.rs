//! Joining two changes that were made to one workspace without knowledge of each other.

use super::{VERSION, Workspace};
use crate::base::{finding::Result, json, versioned};
use serde_json::{Map, Value, json};

impl Workspace {
    /// With the change from `before` to `after` made to it. Where both touched one thing, `after` wins.
    pub(super) fn with_change(&self, before: &Self, after: &Self) -> Result<Self> {
        let merged = merge(&json!(before), &json!(after), &json!(self));
        versioned::read(json::write(&merged).as_bytes(), VERSION)
    }

    /// For one that the first release stored, while its publication is still the current one.
    #[doc(hidden)]
    pub fn learn_publication(&mut self, published: impl FnOnce() -> Result<Self>) -> Result<bool> {
        let is_unknown = self.published.is_null();
        if is_unknown {
            self.published = json!(published()?);
        }
        Ok(is_unknown)
    }

    /// A publication's workspace, with whatever the visitor has made or changed in the `stored` one.
    #[doc(hidden)]
    pub fn over_visitors(self, stored: Option<Self>) -> Result<Self> {
        let published = json!(self);
        let merged = match stored {
            None => self,
            Some(stored) => {
                let before = match stored.published {
                    // The first release did not record it, so all that differs from a new workspace is kept.
                    Value::Null => Self {
                        suggestions: stored.suggestions.clone(),
                        suggested_endpoint: stored.suggested_endpoint.clone(),
                        ..Self::new(stored.id.clone(), stored.name.clone())
                    },
                    _ => versioned::read(json::write(&stored.published).as_bytes(), VERSION)?,
                };
                self.with_change(&before, &stored)?
            }
        };
        Ok(Self {
            published,
            ..merged
        })
    }
}

fn merge(base: &Value, ours: &Value, theirs: &Value) -> Value {
    if ours == base {
        return theirs.clone();
    }
    match (ours, theirs) {
        // A service stays whole: consent to contact one address is none for another.
        (Value::Object(own), Value::Object(other)) if !own.contains_key("service") => {
            let mut merged = Map::new();
            for name in own.keys().chain(other.keys()) {
                let value = merge(&base[name], &ours[name], &theirs[name]);
                if !value.is_null() || own.get(name) == Some(&Value::Null) {
                    merged.insert(name.clone(), value);
                }
            }
            merged.into()
        }
        (Value::Array(_), Value::Array(_)) => {
            merge_lists(base, ours, theirs).unwrap_or_else(|| ours.clone())
        }
        _ => ours.clone(),
    }
}

/// Item by item, each whole. `None` if the items cannot be told apart by name.
fn merge_lists(base: &Value, ours: &Value, theirs: &Value) -> Option<Value> {
    let [base, ours, theirs] = [named(base)?, named(ours)?, named(theirs)?];
    let only_theirs = theirs
        .iter()
        .filter(|(name, _)| find(&ours, name).is_none());
    let mut merged = Vec::new();
    for (name, _) in ours.iter().chain(only_theirs) {
        let is_ours = find(&ours, name) != find(&base, name);
        merged.extend(find(if is_ours { &ours } else { &theirs }, name).cloned());
    }
    Some(merged.into())
}

fn find<'a>(items: &[(&str, &'a Value)], name: &str) -> Option<&'a Value> {
    items
        .iter()
        .find(|(known, _)| *known == name)
        .map(|(_, item)| *item)
}

fn named(list: &Value) -> Option<Vec<(&str, &Value)>> {
    let mut items = Vec::new();
    for item in list.as_array().into_iter().flatten() {
        let names = [
            item,
            &item["name"],
            &item["service"]["name"],
            &item["question"],
        ];
        let name = names.into_iter().find_map(Value::as_str)?;
        if find(&items, name).is_some() {
            return None;
        }
        items.push((name, item));
    }
    Some(items)
}
