use crate::support::*;
use futures::executor::block_on;
use limpid::{
    base::finding::Code,
    ingest::record::Field,
    search::{SearchRequest, SearchResults, score::best},
};
use proptest::prelude::*;
use serde_json::json;

fn codes(found: &SearchResults) -> Vec<Code> {
    found.findings.iter().map(|finding| finding.code).collect()
}

#[test]
fn an_empty_result_names_its_cause() {
    assert_eq!(codes(&search(&library_of([]), "ferry")), [Code::IndexEmpty]);
    let library = library_of_records(
        json!([{"id": "a", "text": "The ferry leaves at noon.", "captain": "Ingrid Holm"}]),
    );
    for (query, code, part) in [
        ("zeppelin", Code::NoMatch, "“zeppelin”"),
        ("frery", Code::NoMatch, "Did you mean “ferry”?"),
        ("?!", Code::NoMatch, "no words"),
        ("渡轮几点开", Code::LanguageMismatch, "Chinese"),
        ("holm", Code::FieldNotSearchable, "“captain”"),
        ("\"noon leaves\"", Code::NoMatch, "exact phrase"),
    ] {
        let found = search(&library, query);
        assert_eq!(
            (found.hits.len(), codes(&found)),
            (0, vec![code]),
            "{query}"
        );
        assert!(
            found.findings[0].to_string().contains(part),
            "{}",
            found.findings[0]
        );
    }
    assert_eq!(codes(&search(&library, "When does the ferry leave?")), []);
    assert_eq!(
        codes(&search(&library, "zeppelin hangar at noon")),
        [Code::WeakMatch]
    );
}

#[test]
fn a_missing_part_number_is_not_a_language_mismatch() {
    let library = library_of_texts(&["投影仪在讲台下面"]);
    assert_eq!(codes(&search(&library, "ERR-9")), [Code::NoMatch]);
    assert_eq!(
        codes(&search(&library, "projector")),
        [Code::LanguageMismatch]
    );
}

#[test]
fn declaring_a_field_searchable_reaches_the_records_already_there() {
    let library =
        library_of_records(json!([{"id": "a", "text": "Ferry", "captain": "Ingrid Holm"}]));
    block_on(library.declare_fields(&[Field {
        name: "captain".into(),
        key: false,
        searchable: true,
    }]))
    .unwrap();
    assert_eq!(
        search(&library, "holm").hits[0].passage.text,
        "captain: Ingrid Holm"
    );
    assert_eq!(
        codes(&search(&library, "ferry")),
        [Code::FieldNotSearchable]
    );
}

#[test]
fn titles_and_headings_are_searched_but_link_addresses_are_not() {
    let text = format!(
        "## Brakes\n\n{}[guide](https://example.com/walrus)",
        "Check them often. ".repeat(170)
    );
    let library = library_of_records(json!([{"id": "a", "title": "Tandem", "text": text}]));
    assert_eq!(
        [
            search(&library, "tandem"),
            search(&library, "brakes"),
            search(&library, "walrus")
        ]
        .map(|found| found.hits.len()),
        [2, 2, 0]
    );
}

#[test]
fn a_quoted_phrase_must_stand_as_written() {
    let library = library_of_texts(&[
        "red wine vinegar",
        "wine that is red",
        "to be or not to be",
        "be not to or",
        "红色葡萄",
        "葡萄色红",
    ]);
    assert_eq!(ids(&search(&library, "\"red wine\"")), ["red wine vinegar"]);
    assert_eq!(
        ids(&search(&library, "\"to be or not\"")),
        ["to be or not to be"]
    );
    assert_eq!(ids(&search(&library, "“色葡萄”")), ["红色葡萄"]);
    let loose = search(&library, "vinegar \"wine red\"");
    assert_eq!(
        (ids(&loose)[0], codes(&loose)),
        ("red wine vinegar", vec![Code::NoMatch])
    );
}

#[test]
fn the_last_word_may_be_unfinished_at_any_letter() {
    let library = library_of_texts(&["running shoes", "code ERR-2170", "other"]);
    for (typed, text) in [("running", "running shoes"), ("ERR-2170", "code ERR-2170")] {
        for length in 2..=typed.len() {
            let found = block_on(library.search(&SearchRequest {
                prefix: true,
                ..SearchRequest::new(&typed[..length])
            }))
            .unwrap();
            assert_eq!(ids(&found), [text], "{}", &typed[..length]);
        }
    }
    assert!(search(&library, "runni").hits.is_empty());
}

#[test]
fn filters_narrow_by_document_folder_and_field() {
    let library = library_of_records(json!([
        {"id": "sea/a", "text": "boat", "year": 2020, "tags": ["Wood", "old"]},
        {"id": "sea/b", "text": "boat", "year": 2021},
        {"id": "lake", "text": "boat", "year": 2020},
    ]));
    for (filter, expected) in [
        (json!({"documents": ["lake"]}), vec!["lake"]),
        (
            json!({"documents": ["sea/"], "fields": {"year": 2020}}),
            vec!["sea/a"],
        ),
        (
            json!({"fields": {"tags": ["wood", "steel"]}}),
            vec!["sea/a"],
        ),
        (json!({"fields": {"year": 1999}}), vec![]),
    ] {
        let request = SearchRequest {
            filter: serde_json::from_value(filter).unwrap(),
            ..SearchRequest::new("boat")
        };
        let found = block_on(library.search(&request)).unwrap();
        assert_eq!(ids(&found), expected);
        assert_eq!(
            found
                .findings
                .iter()
                .any(|finding| finding.to_string().contains("filter")),
            expected.is_empty()
        );
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn picking_the_best_equals_sorting_everything(scores in prop::collection::vec(-2..6_i8, 0..80), limit in 0..12_usize) {
        let scores: Vec<_> = scores.into_iter().map(f32::from).collect();
        let mut sorted: Vec<_> = (0..scores.len() as u32).filter(|&at| scores[at as usize] > 0.0).collect();
        sorted.sort_by(|&a, &b| scores[b as usize].total_cmp(&scores[a as usize]));
        sorted.truncate(limit);
        prop_assert_eq!(best(&scores, 0.0, limit), sorted);
    }

    #[test]
    fn any_query_gets_hits_or_a_cause(query in "(\\PC|[\"“” a-c1.-]|wine|红色){0,12}", prefix: bool) {
        let library = library_of_texts(&["red wine a-1", "红色葡萄"]);
        let found = block_on(library.search(&SearchRequest { prefix, ..SearchRequest::new(&query) })).unwrap();
        prop_assert!(!found.hits.is_empty() || !found.findings.is_empty());
    }
}

#[test]
fn a_part_number_is_never_respelled_into_its_neighbour() {
    assert_eq!(
        search(
            &library_of_texts(&["Seal kit 10270", "Hose PX750"]),
            "10271 px751"
        )
        .suggestion,
        None
    );
}

#[test]
fn a_name_that_the_documents_have_is_no_language_mismatch() {
    let library = library_of_texts(&["Makerspace 位于图书馆三层，周一闭馆", "食堂中午开放"]);
    assert!(
        !codes(&search(&library, "Makerspace opening hours at weekends"))
            .contains(&Code::LanguageMismatch)
    );
}
