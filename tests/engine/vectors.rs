use crate::support::*;
use futures::executor::block_on;
use limpid::{
    base::{finding::Code, simd, store::MemoryStore},
    library::{Chunked, Library, NewVectors},
    search::{
        Mode, SearchRequest, SearchResults, Weights,
        vectors::{Embedder, Probe, QueryVector, write_row},
    },
};
use proptest::prelude::*;
use std::rc::Rc;

/// A simulated embedder: each line is a window, and its vector counts the letters.
fn vector_of(text: &str) -> Vec<f32> {
    ('a'..='z')
        .map(|letter| text.matches(letter).count() as f32)
        .collect()
}

fn embedder(id: &str) -> Embedder {
    Embedder {
        id: id.into(),
        name: id.into(),
        multilingual: true,
    }
}

/// Embeds at most `limit` passages and returns how many it did.
fn embed(library: &Library, id: &str, limit: usize) -> usize {
    let passages = block_on(library.unembedded(id, limit)).unwrap();
    let windows: Vec<_> = passages
        .iter()
        .map(|passage| passage.text.lines().map(vector_of).collect())
        .collect();
    if !passages.is_empty() {
        block_on(library.add_vectors(&embedder(id), &NewVectors::of(&passages, &windows))).unwrap();
    }
    passages.len()
}

fn request(query: &str, id: &str, mode: Mode) -> SearchRequest {
    SearchRequest {
        mode,
        vector: Some(QueryVector {
            embedder: id.into(),
            values: vector_of(query),
        }),
        ..SearchRequest::new(query)
    }
}

fn find(library: &Library, request: SearchRequest) -> SearchResults {
    block_on(library.search(&request)).unwrap()
}

#[test]
fn a_passage_scores_as_its_best_window_and_the_explanation_adds_up() {
    let library = library_of_texts(&["zzz\nlisten", "silent night", "qqq"]);
    embed(&library, "a", 10);
    let found = find(&library, request("enlist", "a", Mode::Semantic));
    assert_eq!(ids(&found), ["zzz\nlisten", "silent night"]);
    assert!((found.hits[0].explanation.score() - 1.0).abs() < 1e-3);

    let weights = Weights {
        keyword: 0.5,
        semantic: 0.25,
    };
    let best = &find(
        &library,
        SearchRequest {
            weights,
            ..request("silent", "a", Mode::Hybrid)
        },
    )
    .hits[0];
    let parts = &best.explanation;
    assert_eq!(best.passage.text, "silent night");
    // The word stands there as it was typed, which doubles its points.
    assert!((parts.boosts[0].points - parts.coverage.powi(2)).abs() < 1e-6);
    assert!(
        (parts.score() - (2.0 * parts.coverage.powi(2) + 0.25 * parts.cosine.unwrap())).abs()
            < 1e-6
    );
}

#[test]
fn vectors_of_two_embedders_never_meet() {
    let library = library_of_texts(&["listen", "silent"]);
    embed(&library, "a", 10);
    let found = find(&library, request("enlist", "b", Mode::Semantic));
    assert_eq!(
        (found.hits.len(), found.findings[0].code),
        (0, Code::ConfigMissing)
    );
    embed(&library, "b", 1);
    assert_eq!(block_on(library.stats(true)).unwrap().embedded, 1);
    assert_eq!(
        ids(&find(&library, request("enlist", "b", Mode::Hybrid))),
        ["listen"]
    );
    assert!(
        find(&library, request("enlist", "a", Mode::Hybrid))
            .hits
            .is_empty()
    );
}

#[test]
fn changing_one_passage_embeds_only_that_one() {
    let library = library_of([document("a", "# One\n\nalpha\n\n# Two\n\nbeta")]);
    assert_eq!(embed(&library, "a", 10), 2);
    block_on(library.add(&[Chunked::new(document(
        "a",
        "# One\n\nalpha\n\n# Two\n\ngamma",
    ))]))
    .unwrap();
    assert_eq!(embed(&library, "a", 10), 1);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn the_fast_tile_equals_its_plain_twin(pairs in prop::collection::vec((any::<[[i16; 2]; 4]>(), any::<[i8; 16]>()), 0..200)) {
        let (activations, weights): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        prop_assert_eq!(simd::tile(&activations, &weights), simd::plain::tile(&activations, &weights));
    }

    #[test]
    fn the_int8_cosine_is_near_the_exact_one(pairs in prop::collection::vec((-9.0..9.0_f32, -9.0..9.0_f32), 8..800)) {
        let (query, stored): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let mut row = Vec::new();
        write_row(&mut row, 0, &stored);
        let exact = dot(&query, &stored) / (dot(&query, &query) * dot(&stored, &stored)).sqrt();
        let mut cosines = Vec::new();
Probe::new(&query).scan(&row.repeat(5), &mut cosines);
prop_assert_eq!(cosines.iter().filter(|cosine| (**cosine - exact).abs() < 0.005).count(), 5);
    }

    #[test]
    fn embedding_between_changes_ranks_like_a_fresh_build(
        changes in prop::collection::vec((0..25_u8, "[a-f]{1,4}(\n[a-f]{1,4})?", 0..5_u8), 1..70),
        query in "[a-f]{1,4}",
    ) {
        let store = Rc::<MemoryStore>::default();
        let (library, mut expected) = (library_in(&store), Vec::new());
        for (id, text, kind) in changes {
            let changed = document(&id.to_string(), &text);
            if kind == 0 || !expected.contains(&changed) {
                expected.retain(|kept: &limpid::ingest::Document| kept.id != changed.id);
                expected.extend((kind != 0).then(|| changed.clone()));
            }
            match kind {
                0 => block_on(library.remove(&[changed.id])).unwrap(),
                _ => drop(block_on(library.add(&[Chunked::new(changed)])).unwrap()),
            }
            embed(&library, "a", kind.into());
        }
        let (reopened, fresh) = (library_in(&store), library_of(expected));
        embed(&reopened, "a", 100);
        embed(&fresh, "a", 100);
        prop_assert_eq!(find(&reopened, request(&query, "a", Mode::Hybrid)), find(&fresh, request(&query, "a", Mode::Hybrid)));
    }
}
