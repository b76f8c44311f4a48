//! The one analyzer for documents and queries: fold, cut into tokens, stem.

mod fold;
mod forms;
mod language;
mod normal_forms;
mod tokens;

#[doc(hidden)]
pub use crate::compat::analyzer::*;
pub use fold::Folded;
pub(crate) use forms::{Form, forms};
pub use language::Language;
pub(crate) use tokens::version;
pub use tokens::{Kind, Token, tokenize};

use std::borrow::Cow;

/// Stored with every index. Raise it whenever the same text would give other terms; older indexes are then rebuilt.
///
/// A published index cannot be, and is searched as it is. So a new version may add keys, and must keep the old ones.
pub const VERSION: u32 = 2;

/// Whether a token is a plain word, which has a language and a stem. Codes, numbers and Chinese have neither.
pub fn is_stemmed(token: &str) -> bool {
    token
        .chars()
        .all(|letter| letter.is_ascii_lowercase() || ('\u{c0}'..'\u{530}').contains(&letter))
}

/// The form in which a token is indexed for a document in `language`.
pub fn term(token: &str, language: Language) -> (Cow<'_, str>, Option<Language>) {
    if is_stemmed(token) {
        (language.stem(token), Some(language))
    } else {
        (token.into(), None)
    }
}
