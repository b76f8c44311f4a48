//! How names, titles, exact forms and synonyms rank.

use crate::{listing::listed, support::*};
use futures::executor::block_on;
use limpid::{
    base::finding::Code,
    ingest::{
        Document, Format,
        convert::{Converted, convert},
        text::to_document,
    },
    library::Library,
    search::{Cause, SearchRequest, snippet::snippet},
};
use proptest::prelude::*;
use serde_json::json;

pub fn pages(pages: &[(&str, &str)]) -> Library {
    library_of(
        pages
            .iter()
            .map(|(id, text)| to_document(id, text, Format::Markdown).unwrap()),
    )
}

fn first(library: &Library, query: &str) -> String {
    ids(&search(library, query))
        .first()
        .copied()
        .unwrap_or_default()
        .to_owned()
}

fn converted(name: &str, bytes: &[u8]) -> Vec<Document> {
    match convert(name, bytes, &Default::default()).unwrap() {
        Converted::Documents { documents, .. } => documents,
        other => panic!("{other:?}"),
    }
}

pub fn manual() -> Library {
    let chatter = "Call moor, and moor again. See boat.moor and `__hull__`: a hull is moored. A spring tide, spring tide. Tides, tides. 潮汐，潮汐表，潮汐。";
    pages(&[
        (
            "news",
            &format!("# News\n\n## Changes to moor()\n\n{chatter}\n\n## Tides again\n\n{chatter}"),
        ),
        (
            "builtins",
            "# Built-ins\n\n## moor(rope, post) {#moor}\n\nTies up.",
        ),
        (
            "boat",
            "# boat — Small craft\n\n## moor(rope) {#boat.Dinghy.moor}\n\nTies a dinghy up.\n\n## bail() {#boat.Dinghy.bail}\n\nEmpties it.",
        ),
        (
            "model",
            "# 3. Data model\n\n## object.\\_\\_hull\\_\\_ {#object.__hull__}\n\nWhat it is made of.",
        ),
        (
            "tides",
            "# Tides\n\nThe sea rises twice a day.\n\n## 2.1. The spring tides\n\nTwice a month.",
        ),
        ("潮汐", "# 第 2 章 潮汐\n\n海水每天涨两次。"),
    ])
}

#[test]
fn a_title_or_a_defined_name_beats_any_number_of_mentions() {
    let library = manual();
    for (query, page) in [
        ("moor", "builtins"),
        ("moor()", "builtins"),
        ("Dinghy.moor", "boat"),
        ("boat dinghy moor", "boat"),
        ("bail", "boat"),
        ("boat", "boat"),
        ("small craft", "boat"),
        ("__hull__", "model"),
        ("Data model", "model"),
        ("tides", "tides"),
        ("潮汐", "潮汐"),
        ("spring tide", "tides"),
    ] {
        assert_eq!(first(&library, query), page, "{query}");
    }
    assert_eq!(ids(&search(&library, "moor"))[..2], ["builtins", "boat"]);
    let causes = |query| -> Vec<_> {
        let boosts = search(&library, query)
            .hits
            .swap_remove(0)
            .explanation
            .boosts;
        boosts.iter().map(|boost| boost.cause).collect()
    };
    assert_eq!(
        causes("tides"),
        [Cause::Title, Cause::WordsInHeading, Cause::ExactForm]
    );
    assert_eq!(causes("How often does the sea rise?"), []);
}

#[test]
fn the_exact_form_near_words_and_the_short_word_decide() {
    for (query, wanted, other) in [
        ("firing", "Firing takes long.", "Fired pots, fired tiles."),
        (
            "salt glaze",
            "A salt glaze is rough to touch.",
            "Salt is cheap; rough pots lack glaze.",
        ),
        (
            "dpkg -S",
            "Run dpkg -S to find the owner.",
            "Run dpkg -s, or dpkg -l, with dpkg.",
        ),
        (
            "dpkg -s",
            "Run dpkg -s to see the status.",
            "Run dpkg -S, or dpkg -l, with dpkg.",
        ),
        (
            "dpkg -S",
            "用dpkg -S查找所属的软件包。",
            "用dpkg -s查看状态，dpkg很快。",
        ),
        (
            "for loop",
            "A for loop repeats its body once per item.",
            "The event loop: a loop to loop for ever.",
        ),
        (
            "with statement",
            "The `with` statement closes the file at its end.",
            "A statement ends with a statement.",
        ),
        (
            "IT desk",
            "Ask IT at their desk on the third floor.",
            "The desk: it is the desk by a desk.",
        ),
        (
            "v3.7",
            "Release 3.7.0 drops the cable.",
            "Release 3.70.1, and 13.7.",
        ),
        (
            "3.7",
            "Release v3.7.2 drops the cable.",
            "Release 4.3.7 and 37.",
        ),
        (
            "server",
            "Start an HTTPServer here.",
            "The APIs observe nothing.",
        ),
    ] {
        let library = library_of_texts(&[other, wanted, "Something else.", "And more of it."]);
        assert_eq!(first(&library, query), wanted, "{query}");
    }
}

fn parts() -> Library {
    let table = |ends: &str| {
        let rows = ends.chars().map(|end| {
            format!(
                "| HX-4417-{end} | Bolt of kind {} | {}.50 |\n",
                end as u8,
                end as u8 - 60
            )
        });
        format!(
            "| Part | What | Price |\n|---|---|---|\n{}",
            rows.collect::<String>()
        )
    };
    pages(&[
        ("few", &table("B")),
        ("many", &table("DEFGHIJKLMNCOP")),
        ("note", "Grade C of HX is for 4417 hours."),
    ])
}

#[test]
fn a_part_number_shows_its_own_row_or_is_said_not_to_exist() {
    let library = parts();
    let found = search(&library, "HX-4417-C");
    assert_eq!((ids(&found)[0], &found.findings[..]), ("many", &[][..]));
    assert_eq!(
        snippet(&found.hits[0]),
        [
            ("…", false),
            ("HX-4417-C", true),
            (" · Bolt of kind 67 · 7.50…", false)
        ]
        .map(|(text, is_marked)| (text.to_owned(), is_marked))
    );
    assert_eq!(
        listed(&library, "hx-4417-c")["pages"][0][0]["row"],
        json!(["HX-4417-C", "Bolt of kind 67", "7.50"])
    );
    for absent in ["HX-4417-Z", "price of hx-4418-c"] {
        let findings = search(&library, absent).findings;
        assert_eq!(findings[0].code, Code::WeakMatch);
        assert!(
            findings[0].to_string().to_lowercase().contains("“hx-441"),
            "{}",
            findings[0]
        );
    }
    assert_eq!(search(&library, "HX-4417").findings, []);
}

#[test]
fn a_term_that_can_be_linked_to_is_found_as_a_heading() {
    let html = "<h1>Settings</h1><dl><dt id=MEM>work_mem (integer)<dd>For a sort.<dt id=HASH>hash_mem<dd>Times work_mem, if work_mem is set.<dt id=n1>[1]<dd>A note.</dl>";
    let library = library_of(converted("settings.html", html.as_bytes()));
    assert_eq!(
        search(&library, "work_mem").hits[0].passage.headings,
        ["work_mem (integer)"]
    );
    assert_eq!(
        search(&library, "note").hits[0].passage.headings,
        ["hash_mem"]
    );
}

#[test]
fn a_list_of_links_comes_last_unless_it_is_named() {
    let links = |write: fn(usize) -> String| (0..12).map(write).collect::<String>();
    let html = format!(
        "<h1>All pages</h1><ul>{}</ul>",
        links(|at| format!("<li><a href='{at}.html'>Rope knots {at}</a>"))
    );
    let markdown = format!(
        "# Summary\n\n{}",
        links(|at| format!("- [Rope knots {at}]({at}.md)\n"))
    );
    let prose =
        "# Mooring\n\nAmong many other things on a boat, there is a rope, and it may have knots.";
    let files = [
        ("all.html", &*html),
        ("SUMMARY.md", &*markdown),
        ("mooring.md", prose),
    ];
    let library = library_of(
        files
            .iter()
            .flat_map(|(name, text)| converted(name, text.as_bytes())),
    );
    let found = search(&library, "rope knots");
    assert_eq!((ids(&found)[0], found.hits.len()), ("mooring.md", 3));
    assert_eq!(found.hits[1].explanation.page_weight, Some(0.02));
    assert_eq!(first(&library, "all pages"), "all.html");
}

#[test]
fn synonyms_find_each_other_in_any_number_of_words() {
    let library = pages(&[
        ("a", "Kubernetes runs it."),
        ("b", "# Single sign-on\n\nOne password."),
        ("c", "A single file."),
        ("d", "请先登录。"),
    ]);
    let groups = [
        &["k8s", "Kubernetes"][..],
        &["SSO", "single sign-on"],
        &["登陆", "登录", "login"],
    ];
    let groups = groups.map(|group| group.iter().map(|&word| word.to_owned()).collect());
    block_on(library.declare_synonyms(&groups)).unwrap();
    for (query, page) in [("k8s", "a"), ("sso", "b"), ("登陆", "d"), ("login", "d")] {
        let found = search(&library, query);
        assert_eq!(
            (ids(&found), &found.findings[..]),
            (vec![page], &[][..]),
            "{query}"
        );
        assert!(!found.hits[0].marks.is_empty(), "{query}");
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    /// The scores that all passages are ranked by are worked out apart from the explanations.
    #[test]
    fn hits_are_in_the_order_of_their_explanations_whatever_the_limit(
        texts in prop::collection::vec(("(# |## )?((moor|Tides|for|`for`|-S|aBoat|v1.2.3|潮汐|_x|\\||\n|\n## )[ .(]){1,12}", prop::option::of(0.01_f32..3.0)), 1..25),
        query in "((moor|tide|for|-S|boat|1.2|潮汐|_x|\"|é)[ .]?){1,4}",
    ) {
        let library = library_of(texts.iter().enumerate().map(|(at, (text, weight))| {
            let mut page = to_document(&at.to_string(), &format!("{text}."), Format::Markdown).unwrap();
            page.details.weight = *weight;
            page
        }));
        let hits = |limit| block_on(library.search(&SearchRequest { limit, with_snippets: true, ..SearchRequest::new(&query) })).unwrap().hits;
        let all = hits(500);
        prop_assert!(all.is_sorted_by(|a, b| a.explanation.score() >= b.explanation.score() * 0.9999));
        prop_assert_eq!(&hits(3)[..], &all[..all.len().min(3)]);
        listed(&library, &query);
        let request = SearchRequest::new(&query);
        if let Some(plain) = block_on(library.search_plainly(&request)).unwrap() {
            prop_assert_eq!(plain, search(&library, &query));
        }
    }
}

#[test]
fn the_words_that_only_ask_lower_a_chinese_questions_coverage_but_are_not_missed() {
    let library = library_of_texts(&["渡轮票价四十克朗", "电车停在山上"]);
    let coverage = |query| search(&library, query).hits[0].explanation.coverage;
    assert!(coverage("渡轮票价多少") < coverage("渡轮票价"));
    assert_eq!(search(&library, "渡轮票价多少").findings, []);
}
