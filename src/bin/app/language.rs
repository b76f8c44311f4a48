//! The language of the interface. English is in the code; the others are catalogs in `public/locales`.

use crate::browser::{self, Kept};
use limpid::{
    finding::Result,
    phrase::{Catalog, Phrase},
};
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

pub const ENGLISH: &str = "en";
pub const CHINESE: &str = "zh-CN";

thread_local!(static CATALOG: RefCell<Catalog> = RefCell::default());

pub fn say(phrase: &Phrase) -> String {
    CATALOG.with_borrow(|catalog| phrase.translate(catalog))
}

pub fn with_catalog<T>(read: impl FnOnce(&Catalog) -> T) -> T {
    CATALOG.with_borrow(read)
}

#[inline(never)]
pub fn plain(template: &'static str) -> String {
    say(&Phrase::new(template))
}

/// The language that was chosen here before, or else the first of the browser's that Limpid speaks.
pub fn preferred() -> &'static str {
    let browser =
        leptos::prelude::window().navigator().languages().to_vec().into_iter().filter_map(|tag| tag.as_string());
    let spoken = |tag: String| [ENGLISH, CHINESE].into_iter().find(|known| tag.starts_with(&known[..2]));
    Kept::OnDevice.get("language").into_iter().chain(browser).find_map(spoken).unwrap_or(ENGLISH)
}

pub async fn load(language: &str) -> Result<()> {
    CATALOG.set(match language {
        ENGLISH => Catalog::new(),
        _ => browser::download_json(&browser::asset_url(&format!("locales/{language}.json"))).await?,
    });
    browser::set_root_attribute("lang", language);
    Ok(())
}
