use crate::support::*;
use limpid::search::analyzer::{self, Folded, Language, tokenize};
use proptest::prelude::*;

/// The query, a text that it must find first, and the words marked in that text.
const FINDS: &[(&str, &str, &[&str])] = &[
    (
        "charging batteries",
        "The battery is charged overnight.",
        &["battery", "charged"],
    ),
    (
        "creme brulee",
        "We serve Crème Brûlée.",
        &["Crème", "Brûlée"],
    ),
    (
        "jalapeño",
        "One jalapen\u{303}o each.",
        &["jalapen\u{303}o"],
    ),
    ("px750", "投影仪ＰＸ７５０在讲台", &["ＰＸ７５０"]),
    ("ES9", "蔚蓝es9停在车库", &["es9"]),
    ("总闸", "停电时先关总闸再报修", &["总闸"]),
    ("电脑软件", "請更新電腦軟件", &["電腦軟件"]),
    ("圖書館", "图书馆周末开放", &["图书馆"]),
    ("车门", "\u{2ecb}\u{2ed4}已锁", &["\u{2ecb}\u{2ed4}"]),
    ("カメラ", "新しいｶﾒﾗを買いました", &["ｶﾒﾗ"]),
    ("서울", "서울에서 만나요", &["서울"]),
    ("ข้าว", "ฉันชอบกินข้าวผัด", &["ข้าว"]),
    (
        "Häuser",
        "Das Haus ist nicht mit der Bahn zu erreichen.",
        &["Haus"],
    ),
    (
        "cheval",
        "Les chevaux sont dans le pré avec nous.",
        &["chevaux"],
    ),
    (
        "canción",
        "Las canciones de la niña son para el abuelo.",
        &["canciones"],
    ),
    ("книга", "Это не все книги, что у него были.", &["книги"]),
    ("strasse", "Die Straße ist für uns zu eng.", &["Straße"]),
    ("C++", "Learn C++ today", &["C++"]),
    ("c#", "Learn C# today", &["C#"]),
    ("C", "Learn C today", &["C"]),
    ("gpt-4o", "Use gpt-4o here", &["gpt-4o"]),
    ("gpt-4", "Use gpt-4 here", &["gpt-4"]),
    ("ERR2170", "Code ERR-2170", &["ERR-2170"]),
    ("err-2107", "Code ERR2107", &["ERR2107"]),
    ("1000", "About 1,000 geese", &["1,000"]),
    ("3.5", "Only 3.5 left", &["3.5"]),
    ("35", "Only 35 left", &["35"]),
    ("the who", "A concert by The Who", &["The", "Who"]),
];

#[test]
fn a_query_finds_the_other_forms_of_its_words_and_marks_them() {
    let library = library_of_texts(&FINDS.iter().map(|(_, text, _)| *text).collect::<Vec<_>>());
    for (query, text, marked) in FINDS {
        let found = search(&library, query);
        assert_eq!(ids(&found).first(), Some(text), "{query}");
        let marks: Vec<_> = found.hits[0]
            .marks
            .iter()
            .map(|mark| &text[mark.clone()])
            .collect();
        assert_eq!(marks, *marked, "{query}");
    }
}

#[test]
fn a_stop_word_of_one_language_is_a_word_in_another() {
    let library = library_of_texts(&[
        "Plants die if they are not watered.",
        "Die Katze ist auf dem Dach und die Maus auch.",
    ]);
    assert_eq!(
        ids(&search(&library, "why do they die")),
        ["Plants die if they are not watered."]
    );
    assert_eq!(search(&library, "wo ist die Katze").hits.len(), 1);
}

/// Fails when a change here or in a stemmer alters the terms. Stored indexes must then be rebuilt.
#[test]
fn the_version_is_raised_with_every_change_to_the_terms() {
    let mut terms = String::new();
    for (_, text, _) in FINDS {
        tokenize(&Folded::new(text).text, &mut |token| {
            terms += &format!("{:?}", analyzer::term(token.text, Language::of(text)))
        });
    }
    assert_eq!(
        (
            analyzer::VERSION,
            xxhash_rust::xxh3::xxh3_64(terms.as_bytes())
        ),
        (2, 18041630669402989338)
    );
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn every_token_points_at_the_text_it_came_from(text in "(\\PC|[a-c1-3.,+#_ -]|[\u{300}\u{ad}ﬁＡ½電ｶﾞก้İ]){0,24}") {
        let folded = Folded::new(&text);
        tokenize(&folded.text, &mut |token| {
            let original = &text[folded.original(token.range.clone())];
            assert!(Folded::new(original).text.contains(&folded.text[token.range]), "{original:?}");
        });
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    /// A line break parts words as a space does, but never takes the tokenizer's fast path.
    #[test]
    fn the_fast_path_for_plain_words_changes_no_token(text in "([a-z]{1,18}|[ `{é1.-]| | ){0,30}") {
        let tokens = |text: &str| {
            let mut tokens = Vec::new();
            limpid::search::analyzer::tokenize(text, &mut |token| tokens.push((token.text.to_owned(), token.range, token.kind)));
            tokens
        };
        prop_assert_eq!(tokens(&text), tokens(&text.replace(' ', "\n")));
    }

    #[test]
    fn the_token_table_is_a_map(tokens in prop::collection::vec("[ab\0]{0,19}", 0..600)) {
        let (mut table, mut map) = (limpid::search::token_table::TokenTable::default(), std::collections::HashMap::new());
        for (value, token) in (0..).zip(&tokens) {
            prop_assert_eq!(table.get(token), map.insert(token, value));
            table.insert(token, value);
        }
    }
}
