//! Files that an older release read, and questions that are asked of some documents only.

use crate::support::*;
use futures::executor::block_on;
use limpid::{
    base::finding::Code,
    ingest::{Format, text::to_document},
    library::{Chunked, FileImport, Knowledge, Library, pack::Pack},
    search::{Filter, SearchRequest},
    workspace::chosen::Chosen,
};
use std::rc::Rc;

fn outdated(library: &Library) -> Vec<(String, bool)> {
    let files = block_on(library.outdated()).unwrap();
    files
        .into_iter()
        .map(|file| (file.path, file.is_kept))
        .collect()
}

#[test]
fn files_of_the_first_release_are_outdated_until_each_is_read_again() {
    let file = std::fs::read(in_project("tests/formats/v1/pack.limpid")).unwrap();
    let read = async |range: std::ops::Range<u64>| {
        Ok(file[range.start as usize..range.end as usize].into())
    };
    let library = library_in(&Rc::default());
    block_on(async {
        library
            .import(&Pack::read(file.len() as u64, read).await?.library)
            .await
    })
    .unwrap();
    let mut expected = outdated(&library);
    assert!(expected.contains(&("parts.csv".into(), true)) && expected.len() > 1);

    block_on(library.rename("parts.csv", "Spares")).unwrap();
    for path in ["new.csv", "parts.csv"] {
        let mut documents = [to_document(path, "Hinge", Format::Text).unwrap()];
        block_on(library.keep_titles(&mut documents)).unwrap();
        let source = block_on(library.source("parts.csv")).unwrap().unwrap();
        let file = FileImport {
            path: path.into(),
            documents: documents.map(Chunked::new).into(),
            source,
            original: None,
        };
        block_on(library.add_files(&[file])).unwrap();
        expected.retain(|(other, _)| other != path);
        assert_eq!(outdated(&library), expected);
    }
    assert_eq!(
        block_on(library.outline("parts.csv")).unwrap().info.title,
        "Spares"
    );
}

#[test]
fn chosen_documents_are_all_that_is_searched_read_and_listed() {
    let ids = ["pumps/a", "pumps/b", "pumpsx", "valves/a", "valves/b"];
    let all = library_of(ids.map(|id| to_document(id, "Seal", Format::Text).unwrap()));
    let chosen = Chosen {
        all: Rc::new(all),
        ids: vec!["pumps/".into(), "valves/b".into()],
    };
    let found = |documents: Option<&str>| {
        let filter = Filter {
            documents: documents.map(|id| vec![id.into()]),
            ..Filter::default()
        };
        let hits = block_on(chosen.search(SearchRequest {
            filter,
            ..SearchRequest::new("seal")
        }))
        .unwrap()
        .hits;
        hits.into_iter()
            .map(|hit| hit.passage.document_id)
            .collect::<Vec<_>>()
    };
    assert_eq!(found(None), ["pumps/a", "pumps/b", "valves/b"]);
    assert_eq!(found(Some("valves/")), ["valves/b"]);
    assert_eq!(found(Some("pumps/b")), ["pumps/b"]);
    assert_eq!(found(Some("pumpsx")), [""; 0]);
    let listing = block_on(chosen.list(String::new(), 2..9)).unwrap();
    assert_eq!((listing.total, &*listing.documents[0].id), (3, "valves/b"));
    assert_eq!(
        block_on(chosen.passages("valves/a".into(), 0..1))
            .unwrap_err()
            .code,
        Code::NotFound
    );
}
