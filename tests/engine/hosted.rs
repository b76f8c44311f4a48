//! A library that follows a publication on a simulated static host.

use crate::{support::*, world::after_polls};
use futures::{executor::block_on, future::LocalBoxFuture};
use limpid::{
    base::{
        finding::{Code, Result},
        phrase::Phrase,
        store::{Bytes, Host, MemoryStore},
    },
    library::{Chunked, Library, NewVectors, pack::Pack},
    search::{SearchRequest, vectors::Embedder},
};
use serde_json::json;
use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

const URL: &str = "https://example.org/site/pack/pack.json?v=1/2";
const PARTS: &str = "https://example.org/site/pack/parts/";

#[derive(Default)]
struct Site {
    files: RefCell<BTreeMap<String, Bytes>>,
    requests: RefCell<Vec<String>>,
    is_down: Cell<bool>,
}

impl Host for Site {
    fn fetch<'a>(&'a self, url: &'a str, _: bool) -> LocalBoxFuture<'a, Result<Bytes>> {
        self.requests.borrow_mut().push(url.to_owned());
        Box::pin(async move {
            after_polls(url.bytes().last().map_or(0, usize::from) % 4).await;
            let code = if self.is_down.get() {
                Code::Unreachable
            } else {
                Code::NotFound
            };
            let file = self
                .files
                .borrow()
                .get(url)
                .cloned()
                .filter(|_| !self.is_down.get());
            file.ok_or_else(|| code.because(Phrase::verbatim(url)))
        })
    }
}

fn pack_of(library: &Library) -> Pack {
    Pack {
        workspace: json!({"name": "Docs"}),
        library: block_on(library.export(true)).unwrap(),
        history: None,
    }
}

impl Site {
    fn publish(&self, library: &Library) {
        let (manifest, parts) = pack_of(library).into_parts();
        let parts = parts
            .into_iter()
            .map(|(id, bytes)| (format!("{PARTS}{id}"), bytes));
        self.files.replace(
            parts
                .chain([(URL.to_owned(), manifest.into_bytes().into())])
                .collect(),
        );
    }
}

/// A visit: a new library over the browser's lasting store.
fn visit(site: &Rc<Site>, store: &Rc<MemoryStore>) -> Library {
    library_in(store).with_host(site.clone())
}

fn first_visit(published: &Library) -> (Rc<Site>, Rc<MemoryStore>, Library) {
    let (site, store) = (Rc::<Site>::default(), Rc::default());
    site.publish(published);
    let library = visit(&site, &store);
    block_on(library.follow(URL)).unwrap();
    (site, store, library)
}

fn manual() -> Library {
    let page = |page: usize| {
        (0..200)
            .map(|word| format!("w{}x{word} ", page * 7919 % 1000))
            .collect::<String>()
    };
    library_of((0..600).map(|number| document(&format!("page{number}"), &page(number))))
}

fn add(library: &Library, id: &str, text: &str) {
    block_on(library.add(&[Chunked::new(document(id, text))])).unwrap();
}

fn embed(library: &Library) -> usize {
    let embedder = Embedder {
        id: "model".into(),
        name: "model".into(),
        multilingual: false,
    };
    let passages = block_on(library.unembedded(&embedder.id, 1000)).unwrap();
    let vectors = vec![vec![vec![1.0, 0.0]]; passages.len()];
    if !passages.is_empty() {
        block_on(library.add_vectors(&embedder, &NewVectors::of(&passages, &vectors))).unwrap();
    }
    passages.len()
}

#[test]
fn a_query_fetches_only_its_parts_and_ranks_as_the_whole_library_does() {
    let published = manual();
    let (site, store, library) = first_visit(&published);
    assert_eq!(search(&library, "w919x7"), search(&published, "w919x7"));
    assert!(
        site.requests.borrow().len() < 8 && site.files.borrow().len() > 50,
        "{:?}",
        site.requests
    );

    site.is_down.set(true);
    let offline = visit(&site, &store);
    assert_eq!(
        block_on(offline.follow(URL)).err().unwrap().code,
        Code::Unreachable
    );
    assert_eq!(ids(&search(&offline, "w919x7")), ["page1"]);
    assert_eq!(
        block_on(offline.search(&SearchRequest::new("w0x3")))
            .unwrap_err()
            .code,
        Code::Unreachable
    );

    site.is_down.set(false);
    let is_complete = || block_on(offline.availability()).unwrap().unwrap().1;
    assert!(!is_complete());
    block_on(offline.fetch_everything()).unwrap();
    assert!(is_complete());
    site.is_down.set(true);
    assert_eq!(
        pack_of(&visit(&site, &store)).into_parts(),
        pack_of(&published).into_parts()
    );
}

#[test]
fn a_new_publication_replaces_the_last_and_leaves_the_visitors_documents() {
    let pages = |ferry: &str, other: &str| {
        library_of([
            document("ferry", ferry),
            document("bus", "bus hourly"),
            document(other, "tram depot"),
        ])
    };
    let (site, store, library) = first_visit(&pages("ferry noon", "old"));
    add(&library, "bus", "my own timetable");
    // Enough to set off the merging of segments.
    (0..20).for_each(|number| add(&library, &format!("note{number}"), "walrus"));
    block_on(async { library.restore(&library.take("ferry").await?).await }).unwrap();

    site.publish(&pages("ferry midnight", "new"));
    let library = visit(&site, &store);
    block_on(library.follow(URL)).unwrap();
    for (query, expected) in [
        ("noon", &[][..]),
        ("midnight", &["ferry"]),
        ("tram", &["new"]),
        ("timetable", &["bus"]),
        ("hourly", &[]),
    ] {
        assert_eq!(ids(&search(&library, query)), expected, "{query}");
    }
    assert_eq!(block_on(library.stats(false)).unwrap().documents, 23);
    block_on(library.fetch_everything()).unwrap();
    let needed = pack_of(&library).library.parts.len();
    assert!(
        store.entries.borrow().len() <= needed + 2,
        "the old parts are let go"
    );
}

#[test]
fn a_page_that_was_open_during_a_publication_catches_up() {
    let (site, _, library) = first_visit(&library_of_texts(&["ferry at noon"]));
    site.publish(&library_of_texts(&["ferry at midnight"]));
    assert_eq!(ids(&search(&library, "ferry")), ["ferry at midnight"]);
}

#[test]
fn a_wrong_part_is_reported_and_not_kept() {
    let published = library_of_texts(&["ferry at noon"]);
    let (site, store, library) = first_visit(&published);
    site.files
        .borrow_mut()
        .iter_mut()
        .filter(|(url, _)| *url != URL)
        .for_each(|(_, bytes)| *bytes = b"<html>"[..].into());
    let error = block_on(library.search(&SearchRequest::new("ferry"))).unwrap_err();
    assert!(
        error.code == Code::Damaged && error.to_string().contains(PARTS),
        "{error}"
    );
    site.publish(&published);
    assert_eq!(search(&visit(&site, &store), "ferry").hits.len(), 1);
}

#[test]
fn vectors_are_fetched_only_for_meaning_and_the_visitors_own_survive() {
    let published = library_of_texts(&["ferry", "bus"]);
    embed(&published);
    let batch = format!(
        "{PARTS}{}",
        pack_of(&published)
            .library
            .manifest
            .vectors
            .unwrap()
            .batches[0]
            .part
    );
    let (site, _, library) = first_visit(&published);
    search(&library, "ferry");
    add(&library, "note", "walrus");
    block_on(library.remove(&["bus".to_owned()])).unwrap();
    assert!(!site.requests.borrow().contains(&batch));
    assert_eq!(embed(&library), 1);
    assert!(site.requests.borrow().contains(&batch));

    add(&published, "tram", "tram");
    embed(&published);
    site.publish(&published);
    block_on(library.follow(URL)).unwrap();
    assert_eq!(
        (
            embed(&library),
            block_on(library.stats(true)).unwrap().embedded
        ),
        (0, 4)
    );
}

#[test]
fn a_whole_pack_can_be_followed_and_anything_else_changes_nothing() {
    let (site, _, library) = first_visit(&library_of_texts(&["bus"]));
    let file = pack_of(&library_of_texts(&["ferry"]))
        .into_file()
        .unwrap()
        .concat();
    site.files
        .replace([(URL.to_owned(), file.clone().into())].into());
    block_on(library.follow(URL)).unwrap();
    for wrong in [
        &b""[..],
        b"<!doctype html>",
        b"{}",
        br#"{"version":9}"#,
        &file[..file.len() - 1],
    ] {
        site.files.replace([(URL.to_owned(), wrong.into())].into());
        assert!(block_on(library.follow(URL)).is_err());
        assert_eq!(ids(&search(&library, "ferry bus")), ["ferry"]);
    }
}
