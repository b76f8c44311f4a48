//! Text for people, written in English and translated when it is shown.

use serde::{Deserialize, Serialize};
use std::{borrow::Cow, collections::BTreeMap, fmt};

/// Makes a [`Phrase`]. In the template `{name}` stands for a value and `{name|one|many}` for a counted noun.
#[macro_export]
#[doc(hidden)]
macro_rules! phrase {
    ($template:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::base::phrase::Phrase::new($template)$(.with(stringify!($name), &$value))*
    };
}

/// An English template and its values. They stay apart so that a stored run can be read in any language.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Phrase {
    template: Cow<'static, str>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    values: Vec<(Cow<'static, str>, String)>,
}

/// Translations by English template, or by its digest.
pub type Catalog = BTreeMap<String, String>;

/// The page has the English already, so `.dev/assemble.mjs` gives it a catalog with these for keys: 32 bits of FNV-1a.
fn digest(template: &str) -> String {
    let mix = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(16_777_619);
    template.bytes().fold(2_166_136_261, mix).to_string()
}

impl Phrase {
    pub const fn new(template: &'static str) -> Self {
        Self {
            template: Cow::Borrowed(template),
            values: Vec::new(),
        }
    }

    /// Somebody else's words, such as a server's, which are shown as they are.
    pub fn verbatim(text: impl fmt::Display) -> Self {
        Self::new("{text}").with("text", &text)
    }

    #[inline(never)]
    pub fn with(mut self, name: &'static str, value: &dyn fmt::Display) -> Self {
        self.values.push((name.into(), value.to_string()));
        self
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.values
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, value)| value.as_str())
    }

    /// The phrase with `new` for the value called `name`, if that is `old`.
    pub fn replacing(mut self, name: &str, old: &str, new: &str) -> Self {
        let found = self
            .values
            .iter_mut()
            .filter(|(known, value)| known == name && value == old);
        for (_, value) in found {
            new.clone_into(value);
        }
        self
    }

    pub fn translate(&self, catalog: &Catalog) -> String {
        let translation = catalog
            .get(&*self.template)
            .or_else(|| catalog.get(&digest(&self.template)));
        self.fill(translation.map_or(&*self.template, String::as_str))
    }

    fn fill(&self, mut template: &str) -> String {
        let mut text = String::new();
        while let Some((before, rest)) = template.split_once('{') {
            let Some((slot, after)) = rest.split_once('}') else {
                break;
            };
            text.push_str(before);
            let mut parts = slot.split('|');
            let name = parts.next().unwrap_or_default();
            let value = self.value(name).unwrap_or_default();
            text.push_str(value);
            if let Some(noun) = parts.nth(usize::from(value != "1")) {
                text.push(' ');
                text.push_str(noun);
            }
            template = after;
        }
        text + template
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.fill(&self.template))
    }
}

/// Quotes each item and joins them, in a form that suits every language of the interface.
pub fn quoted<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    items
        .into_iter()
        .map(|item| format!("“{}”", item.as_ref()))
        .collect::<Vec<_>>()
        .join(", ")
}

/// The first `limit` characters of `text`, with an ellipsis if there were more.
pub fn shortened(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The name itself if it is not taken, or else the first of `name (2)`, `name (3)` and so on that is not.
#[doc(hidden)]
pub fn free_name(name: &str, is_taken: &dyn Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name} ({number})"));
    let mut names = std::iter::once(name.to_owned()).chain(numbered);
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_agree_with_their_nouns() {
        assert_eq!(
            phrase!("{n|passage|passages}", n = 1).to_string(),
            "1 passage"
        );
        assert_eq!(
            phrase!("{n|passage|passages}", n = 0).to_string(),
            "0 passages"
        );
    }

    #[test]
    fn a_value_is_never_read_as_a_template() {
        let catalog = Catalog::from([("{a} and {b}".to_owned(), "{b}和{a}".to_owned())]);
        assert_eq!(
            phrase!("{a} and {b}", a = "{b}", b = 2).translate(&catalog),
            "2和{b}"
        );
    }
}
