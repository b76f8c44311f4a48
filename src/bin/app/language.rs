//! The language of the interface. English is in the code; the others are catalogs in `public/locales`.

use limpid::base::phrase::{Catalog, Phrase};
use std::cell::RefCell;

/// The text in the interface's language. It takes what [`limpid::phrase!`] takes.
macro_rules! t {
    ($template:literal) => {
        $crate::language::plain($template)
    };
    ($($phrase:tt)*) => {
        $crate::language::say(&limpid::phrase!($($phrase)*))
    };
}

thread_local!(static CATALOG: RefCell<Catalog> = RefCell::default());

pub fn say(phrase: &Phrase) -> String {
    CATALOG.with_borrow(|catalog| phrase.translate(catalog))
}

/// Sentences in a row. A Chinese full stop has its space in it.
pub fn paragraph(sentences: &[String]) -> String {
    sentences.join(" ").replace("。 ", "。")
}

pub fn with_catalog<T>(read: impl FnOnce(&Catalog) -> T) -> T {
    CATALOG.with_borrow(read)
}

#[inline(never)]
pub fn plain(template: &'static str) -> String {
    say(&Phrase::new(template))
}

pub fn use_catalog(catalog: Catalog) {
    CATALOG.set(catalog);
}
