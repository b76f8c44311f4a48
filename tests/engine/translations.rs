use crate::support::in_project;
use limpid::phrase::Catalog;
use regex_lite::Regex;
use std::{collections::BTreeSet, fs, path::Path};

fn templates_in(folder: &Path, found: &mut BTreeSet<String>) {
    let pattern = Regex::new(r#"\b(?:t|phrase)!\(\s*"([^"]*)""#).unwrap();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            templates_in(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let source = fs::read_to_string(&path).unwrap();
            let shipped = source.split("#[cfg(test)]").next().unwrap();
            found.extend(pattern.captures_iter(shipped).map(|captures| captures[1].to_owned()));
        }
    }
}

#[test]
fn the_chinese_catalog_has_every_phrase_with_its_values_and_no_other() {
    let catalog: Catalog = serde_json::from_slice(&fs::read(in_project("public/locales/zh-CN.json")).unwrap()).unwrap();
    let mut used = BTreeSet::new();
    templates_in(&in_project("src"), &mut used);
    let translated: BTreeSet<_> = catalog.keys().cloned().collect();
    assert_eq!(&used - &translated, BTreeSet::new(), "not translated");
    assert_eq!(&translated - &used, BTreeSet::new(), "no longer used");

    let slot = Regex::new(r"\{\w+").unwrap();
    let slots = |text| slot.find_iter(text).map(|found| found.as_str()).collect::<BTreeSet<_>>();
    catalog.iter().for_each(|(english, chinese)| assert_eq!(slots(english), slots(chinese), "{english}"));
}
