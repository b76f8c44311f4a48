//! Sites that were published with each version of the analyzer.

use crate::support::*;
use futures::{executor::block_on, future::LocalBoxFuture};
use limpid::{
    base::{
        finding::Result,
        store::{Bytes, Host},
    },
    library::Library,
    search::Cause,
};
use serde_json::json;
use std::{cell::RefCell, fs, path::PathBuf, rc::Rc};

struct Folder(PathBuf, RefCell<Vec<String>>);

impl Host for Folder {
    fn fetch<'a>(&'a self, url: &'a str, _: bool) -> LocalBoxFuture<'a, Result<Bytes>> {
        self.1.borrow_mut().push(url.to_owned());
        Box::pin(async move { Ok(fs::read(self.0.join(url)).unwrap().into()) })
    }
}

#[test]
fn a_site_of_the_first_analyzer_is_searched_as_it_is_and_exported_anew() {
    let host = Rc::new(Folder(
        in_project("tests/formats/v1/site"),
        RefCell::default(),
    ));
    let library = library_in(&Rc::default()).with_host(host.clone());
    block_on(library.follow("pack/pack.json")).unwrap();
    let title = block_on(library.list("", 0..1))
        .unwrap()
        .documents
        .remove(0)
        .title;
    // Rebuilding would have fetched its text.
    assert_eq!(host.1.borrow().len(), 2);
    let is_by_title = |library: &Library| {
        search(library, &title).hits[0]
            .explanation
            .boosts
            .iter()
            .any(|boost| boost.cause == Cause::Title)
    };
    assert!(!is_by_title(&library));
    let copy = library_in(&Rc::default());
    block_on(copy.import(&block_on(library.export(true)).unwrap())).unwrap();
    assert!(is_by_title(&copy));
}

#[test]
fn a_site_of_the_second_analyzer_keeps_its_names_weights_facets_and_synonyms() {
    let host = Folder(
        in_project("tests/formats/v1/analyzer-2"),
        RefCell::default(),
    );
    let (library, questions) =
        block_on(Library::of_site(Rc::new(host), "pack/pack.json".into())).unwrap();
    assert_eq!(questions, ["How do I moor?"]);
    assert_eq!(
        json!(block_on(library.facets()).unwrap()),
        json!([{"name": "version", "values": ["1", "2"]}])
    );
    for query in ["boat.moor", "-S", "slow", "line"] {
        assert_eq!(
            ids(&search(&library, query)),
            ["new/boats.md", "old/boats.md"],
            "{query}"
        );
    }
    let old = search(&library, "moor").hits.remove(1).explanation;
    assert_eq!(
        (old.boosts[0].cause, old.page_weight),
        (Cause::DefinedName, Some(0.5))
    );
}
