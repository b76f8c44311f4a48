use crate::fake::*;
use limpid::{
    base::finding::{Code, Result},
    remote::{Remote, RemoteIndex},
    search::{Passage, SearchRequest, SearchResults, Weights},
};
use serde_json::{Value, json};
use std::rc::Rc;

const KEY: &str = "key-12345678";

fn remote(kind: &str, mut settings: Value, server: &Rc<Fake>) -> Remote {
    for (name, value) in [
        ("kind", kind),
        ("url", "http://127.0.0.1:1/"),
        ("index", "docs"),
        ("apiKey", KEY),
    ] {
        settings[name] = value.into();
    }
    let index: RemoteIndex = serde_json::from_value(settings).unwrap();
    assert!(!limpid::base::json::write(&index).contains(KEY));
    Remote::new(index, server.net()).unwrap()
}

fn search(remote: &Remote, query: &str) -> Result<SearchResults> {
    run(remote.search(&SearchRequest::new(query), None))
}

fn causes(found: Result<SearchResults>) -> Vec<Code> {
    found.map_or_else(
        |error| vec![error.code],
        |found| found.findings.iter().map(|finding| finding.code).collect(),
    )
}

fn hits(scored: &[(&str, f64)]) -> Value {
    let hit = |(id, score): &(&str, f64)| json!({"_id": id, "_score": score, "_source": {"id": id, "title": "T", "text": "Ferry times"}});
    json!({"hits": {"total": {"value": scored.len()}, "hits": scored.iter().map(hit).collect::<Value>()}})
}

/// An index with `records` records and a text field of this type. `answer` is given each query.
fn opensearch(
    records: usize,
    text_type: &'static str,
    answer: impl Fn(&Value) -> (u16, Value) + 'static,
) -> Rc<Fake> {
    Fake::new(move |request, body| {
        let field = |kind: &str| json!({kind: {"searchable": true}});
        let (status, answer) = match &body["query"] {
            _ if request.url.contains("_field_caps") => (
                200,
                json!({"fields": {"id": field("keyword"), "title": field("text"), "text": field(text_type), "v": field("knn_vector")}}),
            ),
            Value::Null => (200, hits(&vec![("a", 1.0); records])),
            query => answer(query),
        };
        reply(status, answer)
    })
}

#[test]
fn every_empty_search_has_its_cause() {
    let nothing = |_: &Value| (200, hits(&[]));
    let elsewhere = |query: &Value| match query["multi_match"]["fields"][0].as_str() {
        Some("*") => (
            200,
            json!({"hits": {"hits": [{"highlight": {"notes.keyword": [], "notes": []}}]}}),
        ),
        _ => (200, hits(&[])),
    };
    for (server, fields, query, code) in [
        (
            opensearch(0, "text", nothing),
            json!({}),
            "bus",
            Code::IndexEmpty,
        ),
        (
            opensearch(1, "text", nothing),
            json!({"text": "content"}),
            "bus",
            Code::FieldMismatch,
        ),
        (
            opensearch(1, "text", |_| (200, hits(&[("a", 1.0)]))),
            json!({"text": "content"}),
            "bus",
            Code::FieldMismatch,
        ),
        (
            opensearch(1, "keyword", nothing),
            json!({}),
            "bus",
            Code::FieldNotSearchable,
        ),
        (
            opensearch(1, "keyword", |_| (400, json!({}))),
            json!({}),
            "bus",
            Code::FieldNotSearchable,
        ),
        (
            opensearch(1, "text", elsewhere),
            json!({}),
            "bus",
            Code::FieldNotSearchable,
        ),
        (
            opensearch(1, "text", nothing),
            json!({}),
            "bus",
            Code::NoMatch,
        ),
        (
            opensearch(1, "text", nothing),
            json!({}),
            "渡轮时间",
            Code::LanguageMismatch,
        ),
        (
            Fake::always(403, json!({})),
            json!({}),
            "bus",
            Code::AuthFailed,
        ),
        (
            Fake::always(404, json!({})),
            json!({}),
            "bus",
            Code::NotFound,
        ),
        (
            Fake::always(200, json!({"hits": 7})),
            json!({}),
            "bus",
            Code::BadReply,
        ),
        (Fake::new(|_, _| None), json!({}), "bus", Code::Unreachable),
    ] {
        let found = search(
            &remote("opensearch", json!({"fields": fields}), &server),
            query,
        );
        assert!(found.iter().all(|found| found.hits.is_empty()));
        assert_eq!(causes(found), [code]);
    }
}

#[test]
fn weights_decide_between_the_two_rankings_and_a_failed_vector_search_is_reported() {
    let ranked = |knn_status: u16, keyword: f64, semantic: f64| {
        let server = opensearch(2, "text", move |query| {
            match query["bool"]["must"]["knn"].is_object() {
                true => (knn_status, hits(&[("near", 0.9), ("exact", 0.1)])),
                false => (200, hits(&[("exact", 14.0)])),
            }
        });
        let request = SearchRequest {
            weights: Weights { keyword, semantic },
            ..SearchRequest::new("ferry")
        };
        let found = run(
            remote("opensearch", json!({"fields": {"vector": "v"}}), &server)
                .search(&request, Some(&[1.0])),
        )
        .unwrap();
        (crate::support::ids(&found).join(" "), found.findings.len())
    };
    assert_eq!(ranked(200, 0.7, 1.0), ("near exact".into(), 0));
    assert_eq!(ranked(200, 1.0, 0.5), ("exact near".into(), 0));
    assert_eq!(ranked(400, 0.7, 1.0), ("exact".into(), 1));
}

#[test]
fn a_server_that_is_failing_is_an_error_and_not_an_empty_result() {
    let failure = search(
        &remote("opensearch", json!({}), &Fake::always(500, json!({}))),
        "ferry",
    )
    .unwrap_err();
    assert_eq!(failure.code, Code::ServerError);
}

#[test]
fn a_healthy_index_is_probed_only_once() {
    let server = opensearch(1, "text", |_| (200, hits(&[("a", 1.0)])));
    let remote = remote("elasticsearch", json!({}), &server);
    assert_eq!(
        [
            causes(search(&remote, "ferry")),
            causes(search(&remote, "times"))
        ],
        [[], []]
    );
    assert_eq!(
        (
            server.requests.borrow().len(),
            header(&server.last(), "authorization")
        ),
        (4, Some("ApiKey key-12345678"))
    );
}

#[test]
fn azure_gets_text_and_is_judged_by_its_definition() {
    let server = Fake::new(|_, body| {
        let records = if body["search"] == "*" {
            json!([{"id": "1", "title": "T", "text": "Ferry"}])
        } else {
            json!([])
        };
        reply(200, json!({"@odata.count": 1, "value": records}))
    });
    let field =
        |name: &str| json!({"name": name, "type": "Edm.String", "searchable": name != "text"});
    let definition =
        json!({"fields": (["id", "title", "text"].map(field)), "vectorSearch": {"apiKey": KEY}})
            .to_string();
    let settings = json!({"azureDefinition": definition});
    assert_eq!(
        causes(search(
            &remote("azure", settings.clone(), &server),
            "-a | \"b*\""
        )),
        [Code::FieldNotSearchable]
    );
    assert_eq!(server.bodies()[1]["search"], r#"\-a \| \"b\*\""#);
    assert!(header(&server.last(), "api-key") == Some(KEY) && !server.last().follow_redirects);
    let blocked = search(&remote("azure", settings, &Fake::new(|_, _| None)), "a").unwrap_err();
    assert!(blocked.to_string().contains("has no corsOptions"));
}

#[test]
fn milvus_is_asked_for_a_weighted_hybrid_search() {
    let server = Fake::new(|request, body| {
        let bm25 = json!({"type": 1, "inputFieldNames": ["text"], "outputFieldNames": ["words"]});
        let data = match request.url.rsplit('/').next().unwrap() {
            "describe" => {
                json!({"fields": (["id", "title", "text", "v", "words"].map(|name| json!({"name": name}))), "functions": [bm25]})
            }
            _ if body["outputFields"][0] == "count(*)" => json!([{"count(*)": 1}]),
            _ => json!([{"id": 7, "title": "T", "text": "Ferry", "distance": 0.5}]),
        };
        reply(200, json!({"code": 0, "data": data}))
    });
    let request = SearchRequest {
        weights: Weights {
            keyword: 1.0,
            semantic: 3.0,
        },
        ..SearchRequest::new("ferry")
    };
    let found = run(
        remote("milvus", json!({"fields": {"vector": "v"}}), &server)
            .search(&request, Some(&[1.0])),
    )
    .unwrap();
    assert_eq!(
        (crate::support::ids(&found), found.findings.len()),
        (vec!["7"], 0)
    );
    let sent = body_of(&server.last());
    assert_eq!(
        (
            &sent["search"][0]["annsField"],
            &sent["rerank"]["params"]["weights"]
        ),
        (&json!("words"), &json!([0.25, 0.75]))
    );
    assert_eq!(
        causes(search(
            &remote(
                "milvus",
                json!({}),
                &Fake::always(200, json!({"code": 1800}))
            ),
            "a"
        )),
        [Code::AuthFailed]
    );
}

#[test]
fn an_upload_goes_in_batches_and_names_each_rejected_passage() {
    let passage = |index: usize| Passage {
        id: format!("文 #{index}"),
        text: if index % 700 == 5 { "bad" } else { "good" }.into(),
        ..Passage::default()
    };
    let passages: Vec<_> = (0..1500).map(|index| (passage(index), None)).collect();
    for kind in ["opensearch", "azure", "milvus"] {
        let is_busy = std::cell::Cell::new(true);
        let server = Fake::new(move |request, body| {
            let is_bad = |record: &Value| record["text"] == "bad";
            let answer = match kind {
                _ if is_busy.replace(false) => {
                    return reply(if kind == "azure" { 503 } else { 429 }, json!({}));
                }
                "opensearch" => {
                    let records = request
                        .body
                        .as_ref()?
                        .lines()
                        .skip(1)
                        .step_by(2)
                        .map(|line| serde_json::from_str(line).unwrap());
                    let item = |record: Value| {
                        if is_bad(&record) {
                            json!({"index": {"error": {"reason": "Bad"}}})
                        } else {
                            json!({"index": {}})
                        }
                    };
                    json!({"items": records.map(item).collect::<Value>()})
                }
                "azure" => {
                    let result = |record: &Value| json!({"key": record["id"], "status": !is_bad(record), "errorMessage": "Bad"});
                    assert!(body["value"].as_array()?.len() <= 1000);
                    json!({"value": body["value"].as_array()?.iter().rev().map(result).collect::<Value>()})
                }
                _ => {
                    json!({"code": if body["data"].as_array()?.iter().any(is_bad) { 1100 } else { 0 }, "message": "Bad"})
                }
            };
            reply(200, answer)
        });
        let rejected = run(remote(kind, json!({}), &server).upload(&passages)).unwrap();
        let rejected: Vec<_> = rejected
            .iter()
            .map(|one| format!("{} {}", one.id, one.reason))
            .collect();
        assert_eq!(
            rejected,
            ["文 #5 Bad", "文 #705 Bad", "文 #1405 Bad"],
            "{kind}"
        );
    }
}

fn upload(remote: &Remote, count: usize) -> Result<Vec<limpid::remote::Rejected>> {
    let passage = |at| {
        (
            Passage {
                id: format!("p{at}"),
                text: "Ferry".into(),
                ..Passage::default()
            },
            None,
        )
    };
    run(remote.upload(&(0..count).map(passage).collect::<Vec<_>>()))
}

#[test]
fn what_a_service_was_too_busy_for_is_sent_again() {
    for kind in ["milvus", "azure", "opensearch"] {
        let tries = std::cell::Cell::new(0);
        let server = Fake::new(move |request, body| {
            let is_busy = tries.replace(tries.get() + 1) < 2;
            match kind {
                "milvus" => reply(200, json!({"code": if is_busy { 1807 } else { 0 }})),
                "azure" => {
                    let result = |record: &Value| json!({"key": record["id"], "status": !is_busy, "statusCode": if is_busy { 503 } else { 201 }});
                    reply(
                        207,
                        json!({"value": body["value"].as_array()?.iter().map(result).collect::<Value>()}),
                    )
                }
                _ => {
                    let item = if is_busy {
                        json!({"status": 429, "error": "rejected execution"})
                    } else {
                        json!({})
                    };
                    reply(
                        200,
                        json!({"items": vec![json!({"index": item}); request.body.as_ref()?.lines().count() / 2]}),
                    )
                }
            }
        });
        assert_eq!(upload(&remote(kind, json!({}), &server), 3).unwrap(), []);
        assert_eq!(server.bodies().len(), 3);
    }
}

#[test]
fn a_push_that_can_never_pass_stops_soon() {
    let full = Fake::always(429, json!({"error": {"message": "Quota"}}));
    let fault = upload(&remote("azure", json!({}), &full), 3).unwrap_err();
    assert!(fault.to_string().contains("quota is full") && full.bodies().len() == 1);

    let mistaken = Fake::always(
        200,
        json!({"code": 1100, "message": "missing field vector"}),
    );
    let fault = upload(&remote("milvus", json!({}), &mistaken), 1000).unwrap_err();
    assert!(fault.to_string().contains("missing field vector") && mistaken.bodies().len() < 40);
}

#[test]
fn milvus_is_told_the_database_and_keeps_words_with_punctuation() {
    let server =
        Fake::new(
            |_, body| match body["dbName"] == "shop" && body["collectionName"] == "docs" {
                true => reply(200, json!({"code": 0, "data": {"has": false}})),
                false => reply(200, json!({"code": 100})),
            },
        );
    let index = json!({"kind": "milvus", "url": "http://127.0.0.1:1", "index": "shop/docs"});
    let remote = Remote::new(serde_json::from_value(index).unwrap(), server.net()).unwrap();
    assert!(run(remote.create(None)).unwrap());
    let created = server.last().body.unwrap();
    assert!(!created.contains("removepunct") && created.contains(r#""expr":"[^\\s\\p{P}]""#));
}

#[test]
fn a_vector_search_within_one_document_is_filtered_as_it_goes() {
    for (kind, filter) in [
        ("elasticsearch", "/knn/filter"),
        ("opensearch", "/knn/v/filter"),
    ] {
        // The nearest of the whole index are all from other documents.
        let server = opensearch(1, "text", move |query| {
            (
                200,
                hits(if query.pointer(filter).is_some() {
                    &[("a", 0.9)]
                } else {
                    &[]
                }),
            )
        });
        let mut request = SearchRequest::new("boats");
        request.filter.documents = Some(vec!["a".into()]);
        let found = run(remote(kind, json!({"fields": {"vector": "v"}}), &server)
            .search(&request, Some(&[1.0])));
        assert_eq!(found.unwrap().hits.len(), 1, "{kind}");
    }
}

#[test]
fn azure_is_not_asked_for_its_vectors_with_every_hit() {
    let record = json!({"@search.score": 1, "id": "a", "title": "T", "text": "Ferry", "embedding": [0.5, 0.1]});
    let server = Fake::always(200, json!({"@odata.count": 1, "value": [record]}));
    search(&remote("azure", json!({}), &server), "ferry").unwrap();
    assert_eq!(body_of(&server.last())["select"], "id,title,text");
}
