use crate::support::*;
use futures::executor::block_on;
use limpid::{
    base::{finding::Code, store::MemoryStore},
    ingest::Document,
    library::{Chunked, Library},
    search::SearchRequest,
};
use proptest::prelude::*;
use std::rc::Rc;

const WORDS: [&str; 12] = [
    "ferry",
    "ferries",
    "tram",
    "noon",
    "the",
    "der",
    "und",
    "Häuser",
    "电池",
    "容量",
    "ERR-21",
    "\n\n# Part\n\n",
];

fn add(library: &Library, id: &str, text: &str) {
    block_on(library.add(&[Chunked::new(document(id, text))])).unwrap();
}

fn edit_manifest(store: &MemoryStore, from: &str, to: &str) {
    let mut entries = store.entries.borrow_mut();
    let manifest = str::from_utf8(&entries["test/manifest"])
        .unwrap()
        .replace(from, to);
    entries.insert("test/manifest".into(), manifest.into_bytes().into());
}

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(&WORDS[..]), 1..12).prop_map(|words| words.join(" "))
}

proptest! {
    #![proptest_config(seeded(40))]

    /// Two libraries on one store stand for two tabs, neither of which hears of the other's writes.
    #[test]
    fn any_sequence_of_changes_ranks_like_a_fresh_build(
        changes in prop::collection::vec((any::<bool>(), prop::collection::vec((0..40_u8, text()), 1..4), 0..4_u8), 1..60),
        queries in prop::collection::vec(text(), 4),
    ) {
        let store = Rc::default();
        let tabs = [library_in(&store), library_in(&store)];
        let mut expected: Vec<Document> = Vec::new();
        for (tab, batch, kind) in changes {
            let library = &tabs[usize::from(tab)];
            let batch: Vec<_> = batch.iter().map(|(id, text)| document(&id.to_string(), text)).collect();
            for document in &batch {
                if kind == 0 || !expected.contains(document) {
                    expected.retain(|kept| kept.id != document.id);
                    expected.extend((kind != 0).then(|| document.clone()));
                }
            }
            match kind {
                0 => block_on(library.remove(&batch.into_iter().map(|document| document.id).collect::<Vec<_>>())).unwrap(),
                _ => drop(block_on(library.add(&batch.into_iter().map(Chunked::new).collect::<Vec<_>>())).unwrap()),
            }
        }
        let (reopened, fresh) = (library_in(&store), library_of(expected.clone()));
        for query in queries {
            let found = search(&reopened, &query);
            prop_assert!(found.hits.is_sorted_by(|a, b| a.explanation.score() >= b.explanation.score()));
            prop_assert_eq!(found, search(&fresh, &query));
        }
        for document in &expected {
            prop_assert_eq!(&block_on(reopened.document(&document.id)).unwrap().into_document(), document);
        }
        block_on(reopened.remove(&expected.into_iter().map(|document| document.id).collect::<Vec<_>>())).unwrap();
        prop_assert!(store.entries.borrow().keys().all(|key| key == "test/manifest"), "parts were left behind");
    }
}

#[test]
fn adding_one_at_a_time_keeps_the_parts_few() {
    let store = Rc::<MemoryStore>::default();
    let library = library_in(&store);
    (0..200).for_each(|number| add(&library, &number.to_string(), &format!("note {number}")));
    assert!(store.entries.borrow().len() < 80);
    assert_eq!(ids(&search(&library, "137")), ["137"]);
}

#[test]
fn a_search_follows_when_another_tab_has_taken_its_parts_away() {
    let store = Rc::default();
    let (writer, reader) = (library_in(&store), library_in(&store));
    add(&writer, "a", "old ferry");
    block_on(reader.refresh()).unwrap();
    add(&writer, "a", "new ferry");
    assert_eq!(search(&reader, "ferry").hits[0].passage.text, "new ferry");
}

#[test]
fn a_damaged_part_is_reported_and_the_library_can_be_cleared() {
    let store = Rc::<MemoryStore>::default();
    add(&library_in(&store), "a", "ferry");
    let keys: Vec<_> = store.entries.borrow().keys().cloned().collect();
    for key in keys {
        let damaged = Rc::new(MemoryStore {
            entries: store.entries.clone(),
        });
        damaged.entries.borrow_mut().insert(key, [1, 2, 3].into());
        let library = library_in(&damaged);
        let read = block_on(library.search(&SearchRequest::new("ferry")))
            .and(block_on(library.unembedded("", 1)));
        assert_eq!(read.unwrap_err().code, Code::Damaged);
        block_on(library.clear()).unwrap();
        add(&library, "b", "ferry");
        assert_eq!(ids(&search(&library, "ferry")), ["b"]);
    }
}

#[test]
fn a_library_from_a_newer_version_is_left_untouched() {
    let store = Rc::<MemoryStore>::default();
    add(&library_in(&store), "a", "ferry");
    edit_manifest(&store, "\"version\":1", "\"version\":2");
    let (before, library) = (store.entries.borrow().clone(), library_in(&store));
    assert_eq!(
        block_on(library.add(&[Chunked::new(document("b", "tram"))]))
            .unwrap_err()
            .code,
        Code::NewerVersion
    );
    assert_eq!(
        block_on(library.clear()).unwrap_err().code,
        Code::NewerVersion
    );
    assert_eq!(*store.entries.borrow(), before);
}

#[test]
fn an_index_from_an_older_analyzer_is_rebuilt() {
    let store = Rc::<MemoryStore>::default();
    add(&library_in(&store), "a", "ferry");
    add(&library_in(&store), "b", "ferries");
    let in_two_segments = store.entries.borrow().len();
    edit_manifest(&store, "\"analyzer\":2", "\"analyzer\":1");
    assert_eq!(ids(&search(&library_in(&store), "ferry")), ["a", "b"]);
    assert!(store.entries.borrow().len() < in_two_segments);
}
