use crate::support::in_project;
use limpid::{
    base::phrase::Catalog,
    text::languages::{ENGLISH, InterfaceLanguage, LANGUAGES},
};
use regex_lite::Regex;
use std::{collections::BTreeSet, fs, path::Path};

fn templates_in(folder: &Path, found: &mut BTreeSet<String>) {
    let pattern = Regex::new(r#"\b(?:t|phrase)!\(\s*"([^"]*)""#).unwrap();
    let in_script = Regex::new(r#"\bt\(\s*"([^"]*)""#).unwrap();
    for path in fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            templates_in(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "js") {
            let source = fs::read_to_string(&path).unwrap();
            found.extend(
                in_script
                    .captures_iter(&source)
                    .map(|captures| captures[1].to_owned()),
            );
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let source = fs::read_to_string(&path).unwrap();
            let shipped = source.split("#[cfg(test)]").next().unwrap();
            found.extend(
                pattern
                    .captures_iter(shipped)
                    .map(|captures| captures[1].to_owned()),
            );
        }
    }
}

#[test]
fn each_catalog_has_every_phrase_with_its_values_and_no_other() {
    let mut used = BTreeSet::new();
    templates_in(&in_project("src"), &mut used);
    for language in LANGUAGES.iter().filter(|&&language| language != ENGLISH) {
        let path = in_project(&format!("public/locales/{}.json", language.tag));
        let catalog: Catalog = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        let translated: BTreeSet<_> = catalog.keys().cloned().collect();
        assert_eq!(&used - &translated, BTreeSet::new(), "not translated");
        assert_eq!(&translated - &used, BTreeSet::new(), "no longer used");

        let slot = Regex::new(r"\{\w+").unwrap();
        let slots = |text| {
            slot.find_iter(text)
                .map(|found| found.as_str())
                .collect::<BTreeSet<_>>()
        };
        for (english, translation) in &catalog {
            assert_eq!(slots(english), slots(translation), "{english}");
        }
    }
}

#[test]
fn the_listed_languages_are_those_with_a_catalog_and_every_lesson() {
    let names_in = |folder: &str| -> BTreeSet<_> {
        let paths = fs::read_dir(in_project(folder))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        paths
            .map(|path| path.file_stem().unwrap().to_string_lossy().into_owned())
            .collect()
    };
    let tags: BTreeSet<_> = LANGUAGES
        .iter()
        .map(|language| language.tag.to_owned())
        .collect();
    assert_eq!(
        &tags - &names_in("public/locales"),
        BTreeSet::from(["en".to_owned()])
    );
    assert!(names_in("public/locales").is_subset(&tags));
    for tag in &tags {
        assert_eq!(
            names_in(&format!("public/lessons/{tag}")),
            names_in("public/lessons/en")
        );
    }
}

#[test]
fn a_browsers_tag_finds_its_language_whatever_the_region() {
    let tags = ["zh-TW", "ZH", "en-AU", "enm", "fr", ""]
        .map(|tag| InterfaceLanguage::matching(tag).map(|language| language.tag));
    assert_eq!(
        tags,
        [Some("zh-CN"), Some("zh-CN"), Some("en"), None, None, None]
    );
}
