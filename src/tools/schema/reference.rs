//! Finds what a `$ref` stands for, within its own schema. Nothing is fetched.

use crate::http::encode::percent_decoded;
use serde_json::Value;

pub fn resolve<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    let (document, fragment) = reference.split_once('#').unwrap_or((reference, ""));
    let document = match document {
        "" => root,
        id => find(root, &|schema| schema["$id"] == id)?,
    };
    let fragment = percent_decoded(fragment);
    if fragment.is_empty() || fragment.starts_with('/') {
        return document.pointer(&fragment);
    }
    // Draft 7 wrote an anchor as an id.
    let is_anchor = |schema: &Value| {
        schema["$anchor"] == fragment
            || schema["$dynamicAnchor"] == fragment
            || schema["$id"] == format!("#{fragment}")
    };
    find(document, &is_anchor)
}

fn find<'a>(value: &'a Value, is_wanted: &dyn Fn(&Value) -> bool) -> Option<&'a Value> {
    match value {
        Value::Object(_) if is_wanted(value) => Some(value),
        Value::Object(members) => members.values().find_map(|inner| find(inner, is_wanted)),
        Value::Array(items) => items.iter().find_map(|inner| find(inner, is_wanted)),
        _ => None,
    }
}
