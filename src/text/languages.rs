//! The languages of the interface.
//!
//! Adding one takes a row here, a catalog in `public/locales`, lessons in `public/lessons` and the sample's tools in
//! `public/sample`.

use super::script::Script;

#[derive(Debug, PartialEq, Eq)]
pub struct InterfaceLanguage {
    pub tag: &'static str,
    /// In the language itself.
    pub name: &'static str,
    pub script: Script,
}

/// The language of the code, which needs no catalog.
pub const ENGLISH: &InterfaceLanguage = &InterfaceLanguage {
    tag: "en",
    name: "English",
    script: Script::Latin,
};

pub const LANGUAGES: &[&InterfaceLanguage] = &[
    ENGLISH,
    &InterfaceLanguage {
        tag: "zh-CN",
        name: "中文",
        script: Script::Han,
    },
];

impl InterfaceLanguage {
    /// The one for a browser's tag, whatever its region.
    pub fn matching(tag: &str) -> Option<&'static Self> {
        LANGUAGES
            .iter()
            .copied()
            .find(|language| primary(language.tag).eq_ignore_ascii_case(primary(tag)))
    }
}

fn primary(tag: &str) -> &str {
    tag.split_once('-').map_or(tag, |(primary, _)| primary)
}
