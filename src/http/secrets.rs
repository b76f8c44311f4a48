//! Takes keys out of what a server sends back, since servers repeat them in errors and echoes.

use super::encode;
use serde_json::Value;

/// Shorter ones are placeholders such as "x", which must not blank out ordinary words.
const SHORTEST: usize = 6;

#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub const MASK: &str = "[key]";

    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a str>) -> Self {
        let mut forms = Vec::new();
        for secret in secrets
            .into_iter()
            .map(str::trim)
            .filter(|secret| secret.len() >= SHORTEST)
        {
            let quoted = Value::from(secret).to_string();
            let escaped = quoted[1..quoted.len() - 1].to_owned();
            forms.extend([
                encode::percent(secret),
                encode::base64(secret),
                escaped,
                secret.to_owned(),
            ]);
        }
        Self(forms)
    }

    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| {
            text.replace(secret, Self::MASK)
        })
    }

    pub fn hide_in(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.hide(text).into(),
            Value::Number(number) if self.0.contains(&number.to_string()) => Self::MASK.into(),
            Value::Array(items) => items.iter().map(|item| self.hide_in(item)).collect(),
            Value::Object(map) => map
                .iter()
                .map(|(name, value)| (self.hide(name), self.hide_in(value)))
                .collect(),
            other => other.clone(),
        }
    }
}
