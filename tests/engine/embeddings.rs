//! Embeddings from a simulated server.

use crate::{fake::*, support::*};
use futures::executor::block_on;
use limpid::{
    embed::endpoint::{RemoteEmbedder, embedder_of},
    http::Response,
    library::NewVectors,
    llm::{Client, Endpoint},
    search::{SearchRequest, vectors::QueryVector},
};
use serde_json::{Value, json};
use std::rc::Rc;

fn endpoint() -> Endpoint {
    Endpoint {
        base_url: "http://127.0.0.1:1/v1".into(),
        model: "e".into(),
        ..Endpoint::default()
    }
}

fn server(answer: impl Fn(Vec<String>) -> Option<Response> + 'static) -> Rc<Fake> {
    Fake::new(move |_, body| answer(serde_json::from_value(body["input"].clone()).unwrap()))
}

fn vectors(texts: &[String], vector: fn(&str) -> Value, counted: usize) -> Option<Response> {
    let data: Value = texts
        .iter()
        .map(|text| json!({"embedding": vector(text)}))
        .collect();
    reply(
        200,
        json!({"data": data, "usage": {"prompt_tokens": counted}}),
    )
}

fn embedder(endpoint: Endpoint, server: &Rc<Fake>) -> RemoteEmbedder {
    RemoteEmbedder::new(Client::new(endpoint, server.net()))
}

#[test]
fn prefixes_are_sent_and_change_the_id_only_if_they_are_set() {
    let prefixed = Endpoint {
        query_prefix: "query: ".into(),
        passage_prefix: "passage: ".into(),
        ..endpoint()
    };
    let server = server(|texts| vectors(&texts, |_| json!([1]), 0));
    let remote = embedder(prefixed.clone(), &server);
    run(remote.query("a")).unwrap();
    run(remote.passages(&["b".into()])).unwrap();
    let sent: Vec<_> = server
        .bodies()
        .iter()
        .map(|body| body["input"][0].clone())
        .collect();
    assert_eq!(sent, ["query: a", "passage: b"]);
    assert_eq!(
        embedder_of(&endpoint()).id,
        "e http://127.0.0.1:1/v1/embeddings"
    );
    assert_ne!(embedder_of(&prefixed).id, embedder_of(&endpoint()).id);
    assert!(
        !embedder_of(&Endpoint {
            english_only: true,
            ..endpoint()
        })
        .multilingual
    );
}

#[test]
fn a_long_text_is_split_with_no_wait_and_the_batch_grows_back() {
    type Server = fn(Vec<String>) -> Option<Response>;
    let refusing: Server = |texts| match texts.iter().any(|text| text.len() > 1500) {
        true => reply(
            500,
            json!({"error": {"message": "input is too large to process. increase the physical batch size"}}),
        ),
        false => vectors(&texts, |_| json!([1]), 0),
    };
    let cutting: Server = |texts| {
        vectors(
            &texts,
            |_| json!([1]),
            texts.iter().map(|text| (text.len() / 5).min(256)).sum(),
        )
    };
    for answer in [refusing, cutting] {
        let server = server(answer);
        let mut texts = vec!["short".to_owned(); 200];
        texts[3] = "ferries ".repeat(350);
        let began = server.net().clock.now();
        let embedded = run(embedder(endpoint(), &server).passages(&texts)).unwrap();
        assert_eq!(
            (
                embedded[2].len(),
                embedded[3].len(),
                server.net().clock.now()
            ),
            (1, 2, began)
        );
        assert!(server.bodies().len() < 20, "{}", server.bodies().len());
    }
}

#[test]
fn a_limit_on_the_number_of_texts_is_kept_to_in_any_language() {
    let server = server(|texts| match texts.len() > 10 {
        true => reply(400, json!({"error": {"message": "输入条数不能超过 10"}})),
        false => vectors(&texts, |_| json!([1]), 0),
    });
    assert_eq!(
        run(embedder(endpoint(), &server).passages(&vec!["a".to_owned(); 160]))
            .unwrap()
            .len(),
        160
    );
    assert!(server.bodies().len() <= 26);
}

#[test]
fn zeros_and_other_lengths_are_refused_by_name() {
    let server = server(|texts| vectors(&texts, |text| serde_json::from_str(text).unwrap(), 0));
    let remote = embedder(endpoint(), &server);
    let fault = |text| run(remote.query(text)).unwrap_err().to_string();
    assert!(fault("[0,0]").contains("“e” gave a vector of zeros"));
    run(remote.query("[1,0]")).unwrap();
    assert!(fault("[1,0,0]").contains("3 dimensions, where its others have 2"));

    // After a reload only the library knows the length.
    let library = library_of_texts(&["ferry", "bus"]);
    let embedder = embedder_of(&endpoint());
    let add = |vector: Vec<f32>| {
        let next = block_on(library.unembedded(&embedder.id, 1)).unwrap();
        block_on(library.add_vectors(&embedder, &NewVectors::of(&next, &[vec![vector]])))
    };
    add(vec![1.0, 0.0]).unwrap();
    assert!(
        add(vec![1.0])
            .unwrap_err()
            .to_string()
            .contains("1 dimensions")
    );
    let vector = Some(QueryVector {
        embedder: embedder.id.clone(),
        values: vec![1.0],
    });
    let found = block_on(library.search(&SearchRequest {
        vector,
        ..SearchRequest::new("ferry")
    }))
    .unwrap();
    assert!(found.hits.len() == 1 && found.findings[0].to_string().contains("cannot be compared"));
}
