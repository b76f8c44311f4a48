//! Takes keys out of what a server sends back, since servers repeat them in errors and echoes.

use super::encode;
use serde_json::Value;

/// A shorter one, such as "x", is hidden only where it stands alone, or it would be cut out of ordinary words.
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
            .filter(|secret| !secret.is_empty())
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
            if secret.len() < SHORTEST {
                hide_word(&text, secret)
            } else {
                text.replace(secret, Self::MASK)
            }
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

fn hide_word(text: &str, word: &str) -> String {
    let mut hidden = String::new();
    let mut copied = 0;
    for (at, _) in text.match_indices(word) {
        let (before, after) = (&text[..at], &text[at + word.len()..]);
        let is_in_word = before.ends_with(|letter: char| letter.is_ascii_alphanumeric())
            || after.starts_with(|letter: char| letter.is_ascii_alphanumeric());
        if !is_in_word {
            hidden.extend([&text[copied..at], Secrets::MASK]);
            copied = at + word.len();
        }
    }
    hidden + &text[copied..]
}
