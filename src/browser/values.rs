//! The values that cross the JavaScript API, through serde-wasm-bindgen and by the rules of JSON.
//!
//! Only `serde_json::Value` is converted, so the page holds that code once and not once for each type.

use super::js;
use crate::base::{finding::Result, limits::NESTING};
use js_sys::{JSON, Object};
use serde::{Serialize, Serializer, de::DeserializeOwned};
use serde_json::Value;
use wasm_bindgen::{JsCast, JsValue};

pub fn to_js(value: &Value) -> JsValue {
    // Nothing in a `Value` is refused once `Plain` has dealt with it.
    Plain(value)
        .serialize(&serde_wasm_bindgen::Serializer::json_compatible())
        .unwrap_or_default()
}

/// Reads a value that a program gave. `name` is what an error calls it.
pub fn read<T: DeserializeOwned>(name: &str, given: &JsValue) -> Result<T> {
    T::deserialize(from_js(name, given)?).map_err(|error| js::mistaken(name, &error))
}

fn from_js(name: &str, given: &JsValue) -> Result<Value> {
    // The browser applies JSON's own rules first: `toJSON` and dates, no `undefined` or functions, and no cycles.
    let plain =
        JSON::parse(&js::stringify(given)?.as_string().unwrap_or_default()).unwrap_or_default();
    // serde-wasm-bindgen has no limit of its own, and would overflow the stack.
    if is_deeper(&plain, NESTING - 1) {
        return Err(js::invalid(&format!("{name}: recursion limit exceeded")));
    }
    serde_wasm_bindgen::from_value(plain)
        .map_err(|error| js::invalid(&format!("{name}: {}", js::message_of(&error.into()))))
}

fn is_deeper(value: &JsValue, levels: usize) -> bool {
    value.is_object()
        && (levels == 0
            || Object::values(value.unchecked_ref())
                .iter()
                .any(|inner| is_deeper(&inner, levels - 1)))
}

/// A value that becomes what `JSON.parse` would make of it.
struct Plain<'a>(&'a Value);

impl Serialize for Plain<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            // As an integer, one above 2^53 would be refused.
            Value::Number(number) => serializer.serialize_f64(number.as_f64().unwrap_or_default()),
            Value::String(text) => serializer.serialize_str(text),
            Value::Array(items) => serializer.collect_seq(items.iter().map(Plain)),
            // Assigning a member of this name would set the object's prototype.
            Value::Object(members) if members.contains_key("__proto__") => {
                serde_wasm_bindgen::preserve::serialize(&js::to_js(self.0), serializer)
            }
            Value::Object(members) => {
                serializer.collect_map(members.iter().map(|(name, member)| (name, Plain(member))))
            }
        }
    }
}
