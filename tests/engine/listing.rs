//! A visitor's list: its pages, snippets and likely spellings.

use crate::{
    names::{manual, pages},
    support::*,
};
use futures::executor::block_on;
use limpid::{
    library::Library,
    publish::listing::{Wanted, list},
    search::snippet::snippet,
};
use proptest::prelude::*;
use serde_json::{Value, json};

pub fn listed(library: &Library, query: &str) -> Value {
    let wanted = Wanted {
        query: query.into(),
        limit: 10,
        ..Wanted::default()
    };
    json!(block_on(list(library, wanted)).unwrap())
}

#[test]
fn a_visitor_gets_the_hits_of_the_likely_spelling_unless_they_refuse_it() {
    let library = manual();
    for (typed, meant, page) in [
        ("itdes", "tides", "tides"),
        ("Dinghy.bial", "Dinghy.bail", "boat"),
        ("dinhgy ties", "dinghy ties", "boat"),
    ] {
        let listing = listed(&library, typed);
        assert_eq!(
            (&listing["respelled"], &listing["pages"][0][0]["document"]),
            (&json!(meant), &json!(page))
        );
    }
    let as_typed = Wanted {
        query: "itdes".into(),
        limit: 10,
        as_typed: true,
        ..Wanted::default()
    };
    let listing = block_on(list(&library, as_typed)).unwrap();
    assert!(listing.pages.is_empty() && listing.respelled.is_none());
    assert_eq!(search(&library, "itdes").hits, []);
}

#[test]
fn no_page_fills_a_visitors_list_and_a_question_is_told_from_a_title() {
    let sections: String = (0..30)
        .map(|at| format!("## Part {at}\n\nRope, rope.\n\n"))
        .collect();
    let library = pages(&[
        ("long", &sections),
        (
            "short",
            "# How to coil a rope well\n\nSlowly, and in the sun.",
        ),
    ]);
    let listing = listed(&library, "rope");
    let sizes: Vec<_> = listing["pages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|page| page.as_array().unwrap().len())
        .collect();
    assert_eq!((sizes.len(), sizes.iter().sum::<usize>()), (2, 4));
    for (query, is_question) in [
        ("rope", false),
        ("How to coil a rope well", false),
        ("rope?", true),
        ("绳子怎么卷", true),
        ("where should a rope be coiled", true),
    ] {
        assert_eq!(
            listed(&library, query)["isQuestion"],
            is_question,
            "{query}"
        );
    }
}

#[test]
fn a_snippet_has_no_markup_but_keeps_what_only_looks_like_it() {
    for (markdown, plain) in [
        (
            "Title\n=====\n\n> - A **rope**, _coiled_ ~~well~~ &amp; [tied](https://a.b/c) ![up](x.png).",
            "A rope, coiled well & tied up.",
        ),
        (
            "1. rope `a_b *c*` \\*d\\* snake_case_name 2 * 3 * 4 a[1] C#",
            "rope a_b *c* *d* snake_case_name 2 * 3 * 4 a[1] C#",
        ),
        (
            "## Use {#use}\n\n```sh\n# rope | **x**\n```\n\n---\n这是**粗体**。",
            "# rope | **x** 这是粗体。",
        ),
        ("a | b\n--|--\nrope | x \\| y", "…rope · x | y"),
    ] {
        let found = search(&library_of_texts(&[markdown]), "rope");
        let shown: String = snippet(&found.hits[0])
            .into_iter()
            .map(|(text, _)| text)
            .collect();
        assert_eq!(shown, plain);
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn any_markup_gives_a_snippet(markdown in "([-#*_~`\\\\|!&=>{}()é潮 \n\\[\\]]|rope|```|1. |\\]\\(| \\{#a\\}){0,40}") {
        let listing = listed(&library_of_texts(&[&format!("{markdown} rope")]), "rope");
        prop_assert!(listing["pages"][0][0]["snippet"].is_array());
    }
}
