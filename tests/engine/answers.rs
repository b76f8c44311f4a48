//! A question ends in an answer, in "no passage seems to answer this", or in nothing found.

use crate::{fake::*, support::*, world::*};
use futures::executor::block_on;
use limpid::{
    base::{
        finding::{Code, Result},
        phrase::Phrase,
    },
    embed::rerank,
    library::{Knowledge, Library},
    llm::{Client, Endpoint},
    search::{SearchRequest, SearchResults, Stage, vectors::QueryVector},
    trace::Run,
    workspace::{
        reading::amend,
        search::{Backends, Pipeline, SearchSettings},
    },
};
use serde_json::{Value, json};
use std::{rc::Rc, sync::Arc};

fn sample() -> World {
    let read = |path: &str| {
        let bytes = std::fs::read(in_project(&format!("public/sample/{path}"))).unwrap();
        limpid::ingest::text::from_plain_file(path, &bytes)
            .unwrap()
            .unwrap()
    };
    let paths = [
        "travel/lisbon.md",
        "travel/kyoto.md",
        "travel/tromso.md",
        "car/manual.md",
    ];
    simulated(library_of(paths.map(read)))
}

fn simulated(library: Library) -> World {
    let mut world = World {
        is_simulated: true,
        ..World::over(library)
    };
    world.tools.truncate(5);
    world
}

fn after(world: &World, first: &str, second: &str) -> Run {
    world.run(world.setup(second), &[Arc::new(world.ask(first))])
}

#[test]
fn there_are_three_outcomes() {
    let world = sample();
    let answered = world.ask("What does renting a bicycle cost in Kyoto?");
    assert!(
        answered.answer().contains("yen")
            && warnings(&answered).is_empty()
            && answered.nearest_pages(&[]).is_empty()
    );

    let declined = world.ask("How much is a taxi in Lisbon?");
    assert_eq!(
        (warnings(&declined), declined.citations(&[]).len()),
        (vec![Code::NoAnswer], 0)
    );
    assert!(
        declined.findings(&[])[0]
            .message
            .to_string()
            .contains("“taxi”")
    );
    assert_eq!(
        declined.nearest_pages(&[])[0].passage.document_id,
        "travel/lisbon.md"
    );

    assert_eq!(warnings(&world.ask("quidditch")), [Code::NoMatch]);
}

#[test]
fn a_language_model_is_told_when_no_passage_seems_to_answer() {
    let mut world = sample().then([
        searching("How much is a taxi in Lisbon?"),
        says("The guide does not say."),
    ]);
    world.is_simulated = false;
    let setup = world.setup("How much is a taxi?");
    let run = world.run(setup, &[]);
    let told: Value = serde_json::from_str(&results(&world.requests.borrow()[1])[0]).unwrap();
    assert_eq!(
        (&told["warnings"][0]["cause"], told["passages"].is_array()),
        (&json!("no_answer"), true)
    );
    assert_eq!(warnings(&run), [Code::NoAnswer]);
}

#[test]
fn a_visitors_questions_are_answered_rightly_or_declined() {
    let world = sample();
    let questions: Vec<Value> =
        serde_json::from_slice(&std::fs::read(in_project("tests/sample-questions.json")).unwrap())
            .unwrap();
    let mut right = 0;
    for question in &questions {
        let run = world.ask(question["text"].as_str().unwrap());
        if warnings(&run).is_empty() {
            let is_right = question["answer"]
                .as_str()
                .is_some_and(|answer| run.answer().contains(answer));
            assert!(is_right, "{question}: {}", run.answer());
            right += 1;
        }
    }
    assert!(right >= 10, "{right}");
}

#[test]
fn a_follow_up_takes_the_last_subject_only_if_it_has_none() {
    let world = sample();
    let trams = "How do I get a seat on tram 28?";
    assert!(
        after(&world, trams, "Is there a sauna?")
            .answer()
            .contains("sauna")
    );
    let price = after(&world, "Is there a sauna?", "How much is it?");
    assert!(price.answer().contains("295"), "{}", price.answer());
}

#[test]
fn spoken_chinese_and_mixed_scripts_are_understood() {
    let world = simulated(library_of_texts(&[
        "Teleport 是一个内置组件，可以把模板的一部分传送到别的位置。",
        "使用 props 时，先在子组件里声明，再由父组件传入。",
        "插槽让父组件向子组件传递模板片段。",
    ]));
    for (question, part) in [
        ("Teleport 是干什么的？", "内置组件"),
        ("props 咋用", "声明"),
        ("插槽是啥呀", "模板片段"),
    ] {
        let run = world.ask(question);
        assert!(
            run.answer().contains(part) && warnings(&run).is_empty(),
            "{question}: {}",
            run.answer()
        );
    }
}

#[test]
fn a_spelling_is_guessed_aloud_and_never_for_a_real_word() {
    let world = simulated(library_of_texts(&[
        "The wind is strongest in the harbour at noon.",
        "Put the gearbox in neutral before towing.",
    ]));
    let guessed = world.ask("gaerbox");
    assert!(
        guessed
            .answer()
            .starts_with("Guessing that you meant “gearbox”")
            && guessed.answer().contains("towing"),
        "{}",
        guessed.answer()
    );
    for real in ["wine", "neural"] {
        let run = world.ask(real);
        assert_eq!(
            (run.citations(&[]).len(), warnings(&run)),
            (0, vec![Code::NoMatch]),
            "{real}"
        );
    }
}

#[test]
fn a_miss_says_when_another_language_might_hold_the_answer() {
    let run = sample().ask("How long is the battery warranty in Lisbon?");
    let fix = run.findings(&[])[0].fix.as_ref().unwrap().to_string();
    assert!(fix.contains("Chinese"), "{fix}");
}

/// A library with a simulated reranker.
struct Reranking(Library, fn(&str) -> Result<f32>);

impl Backends for Reranking {
    fn settings(&self) -> SearchSettings {
        SearchSettings::default()
    }

    fn library(&self) -> &impl Knowledge {
        &self.0
    }

    fn library_has_vectors(&self) -> bool {
        false
    }

    async fn remote(&self) -> Result<Rc<dyn Knowledge>> {
        self.0.remote().await
    }

    async fn embed(&self, _: &str) -> Result<Option<QueryVector>> {
        Ok(None)
    }

    fn has_reranker(&self) -> bool {
        true
    }

    async fn rerank(&self, _: &str, texts: Vec<String>) -> Result<Option<Vec<f32>>> {
        texts
            .iter()
            .map(|text| self.1(text))
            .collect::<Result<_>>()
            .map(Some)
    }
}

fn ferries() -> Library {
    library_of_texts(&[
        "The ferry sails, and the ferry is painted a cheerful blue.",
        "In winter the ferry sails only if the harbour master allows it to leave the quay.",
    ])
}

fn reranked(stage: Stage, logit: fn(&str) -> Result<f32>) -> SearchResults {
    let request = SearchRequest {
        stage,
        ..SearchRequest::new("Does the ferry sail?")
    };
    block_on(Pipeline(Reranking(ferries(), logit)).search(request)).unwrap()
}

fn prefers_winter(text: &str) -> Result<f32> {
    Ok(if text.contains("winter") { 9.0 } else { -5.0 })
}

#[test]
fn a_reranker_orders_the_hits_picks_the_quotation_and_may_decline() {
    let codes = |found: &SearchResults| {
        found
            .findings
            .iter()
            .map(|finding| finding.code)
            .collect::<Vec<_>>()
    };
    assert!(
        reranked(Stage::Ranking, prefers_winter).hits[0]
            .passage
            .text
            .contains("blue")
    );

    let ordered = reranked(Stage::Reranking, prefers_winter);
    assert_eq!(
        json!(ordered.hits[0].explanation.reranked),
        json!({"logit": 9.0, "rankBefore": 2})
    );
    assert_eq!(ordered.quotations, []);

    let answered = reranked(Stage::Answering, prefers_winter);
    assert!(
        answered.quotations[0].markdown.starts_with("In winter") && answered.quotations[0].hit == 0
    );

    let declined = reranked(Stage::Answering, |_| Ok(-9.0));
    assert_eq!(
        (
            codes(&declined),
            declined.quotations.len(),
            declined.hits.len()
        ),
        (vec![Code::NoAnswer], 0, 2)
    );

    let failed = reranked(Stage::Answering, |_| {
        Err(Code::Unreachable.because(Phrase::verbatim("Down")))
    });
    assert_eq!(
        (codes(&failed), failed.quotations.is_empty()),
        (vec![Code::Unreachable], false)
    );
}

#[test]
fn why_not_tells_when_the_reranker_moved_a_passage_out_or_in() {
    let found = reranked(Stage::Answering, prefers_winter);
    let request = SearchRequest {
        limit: 1,
        ..SearchRequest::new("Does the ferry sail?")
    };
    let standings = [0, 1].map(|place| {
        let document = &found.hits[place].passage.document_id;
        let mut standing = block_on(ferries().standing(&request, document, 0)).unwrap();
        amend(&mut standing, &found, document, 0, 1);
        (
            standing.rank,
            standing.reasons.len(),
            standing.explanation.reranked.unwrap().logit,
        )
    });
    assert_eq!(standings, [(Some(1), 0, 9.0), (Some(2), 1, -5.0)]);
}

#[test]
fn a_servers_scores_become_logits_in_the_order_of_the_texts() {
    let logits = |results: Value| {
        let server = Fake::always(200, json!({"results": results}));
        let endpoint = Endpoint {
            base_url: "https://a.example/v1/rerank".into(),
            model: "m".into(),
            ..Endpoint::default()
        };
        let logits = run(rerank::logits(
            &Client::new(endpoint, server.net()),
            "q",
            &["a".into(), "b".into()],
        ));
        assert_eq!(server.last().url, "https://a.example/v1/rerank");
        assert_eq!(
            server.bodies(),
            [json!({"model": "m", "query": "q", "documents": ["a", "b"], "top_n": 2})]
        );
        logits.map_err(|fault| fault.code)
    };
    let result = |index: usize, score: f32| json!({"index": index, "relevance_score": score});
    assert_eq!(
        logits(json!([result(1, 4.5), result(0, -2.0)])),
        Ok(vec![-2.0, 4.5])
    );
    assert_eq!(
        logits(json!([result(1, 1.0), result(0, 0.5)])),
        Ok(vec![0.0, 12.0])
    );
    for broken in [
        json!([result(0, 1.0)]),
        json!([result(0, 1.0), result(2, 1.0)]),
        json!("none"),
    ] {
        assert!(logits(broken).is_err());
    }
}

#[test]
fn a_day_or_a_part_of_one_is_a_time_in_chinese_too() {
    let world = simulated(library_of_texts(&[
        "游泳馆周末开放。",
        "食堂晚上供应面条。",
        "琴房对周边居民开放。",
    ]));
    assert!(world.ask("游泳馆什么时候开放？").answer().contains("周末"));
    assert!(
        world
            .ask("食堂什么时候供应面条？")
            .answer()
            .contains("晚上")
    );
    assert_eq!(warnings(&world.ask("琴房什么时候开放？")), [Code::NoAnswer]);
}
