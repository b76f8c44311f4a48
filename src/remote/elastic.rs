//! OpenSearch and Elasticsearch, which differ only in their vectors.

use super::{
    Kind, Remote, Scored,
    diagnose::{Declared, Shape},
    push::{Purpose, Reason, Reasons},
    record::{DOCUMENT, HEADINGS, numbers},
    search::Ranking,
};
use crate::{
    base::{
        finding::{Code, Result},
        json,
    },
    http::{Method, Request, encode},
    search::Filter,
};
use serde_json::{Map, Value, json};

/// A query may have 1,024 clauses, and each word or Chinese character makes one for every field.
const LONGEST_QUERY: usize = 150;
const LONGEST_ID_BYTES: usize = 512;

fn request(remote: &Remote, method: Method, route: &str) -> Request {
    remote.request(
        method,
        &format!("{}{route}", encode::percent(&remote.index.index)),
    )
}

async fn find(remote: &Remote, mut body: Value) -> Result<Value> {
    body["_source"] = json!({"excludes": [remote.index.fields.pushed_vector()]});
    let route = "/_search?allow_partial_search_results=false";
    remote
        .json(request(remote, Method::Post, route).json(&body))
        .await
}

fn scored(remote: &Remote, reply: &Value) -> Result<Vec<Scored>> {
    let read = |hit: Value| {
        let mut record = hit["_source"].as_object().cloned().unwrap_or_default();
        record.insert("_id".into(), hit["_id"].clone());
        Scored {
            record: record.into(),
            score: hit["_score"].as_f64().unwrap_or(0.0) as f32,
        }
    };
    Ok(remote
        .list(reply, "/hits/hits")?
        .into_iter()
        .map(read)
        .collect())
}

/// `multi_match` has no syntax, so the question stays text. A long one is cut to what the service will take.
fn matching(query: &str, fields: &[String]) -> Value {
    let mut words = 0;
    let mut in_word = false;
    let fits = |character: &char| {
        let stands_alone =
            crate::text::script::Script::of(*character).is_some_and(|script| script.is_unspaced());
        words += usize::from(stands_alone || (character.is_alphanumeric() && !in_word));
        in_word = character.is_alphanumeric() && !stands_alone;
        words <= LONGEST_QUERY
    };
    let query: String = query.chars().take_while(fits).collect();
    json!({"multi_match": {"query": query, "fields": fields, "type": "most_fields", "lenient": true}})
}

pub async fn search(
    remote: &Remote,
    ranking: Ranking<'_>,
    filter: &Filter,
    size: usize,
) -> Result<Vec<Scored>> {
    let mut query = match (ranking, remote.index.kind) {
        (Ranking::Keyword(query), _) => {
            let names = remote.index.fields.searched().into_iter().chain([HEADINGS]);
            matching(
                query,
                &names
                    .flat_map(|name| [name.to_owned(), format!("{name}.stemmed")])
                    .collect::<Vec<_>>(),
            )
        }
        (Ranking::Nearest(field, vector), Kind::Elasticsearch) => {
            json!({"knn": {"field": field, "query_vector": numbers(vector), "num_candidates": size * 2}})
        }
        (Ranking::Nearest(field, vector), _) => {
            json!({"knn": {field: {"vector": numbers(vector), "k": size}}})
        }
    };
    let mut wanted = None;
    if let Some(documents) = &filter.documents {
        let mut any = vec![json!({"ids": {"values": documents}})];
        for field in [DOCUMENT, &remote.index.fields.key]
            .into_iter()
            .filter(|field| *field != "_id")
        {
            let one = |id: &String| match id.ends_with('/') {
                true => json!({"prefix": {field: id}}),
                false => {
                    json!({"match": {field: {"query": id, "operator": "and", "lenient": true}}})
                }
            };
            any.extend(documents.iter().map(one));
        }
        wanted = Some(json!({"bool": {"should": any}}));
    }
    // Beside a vector search, a filter would only thin out the nearest of the whole index.
    match (ranking, wanted) {
        (_, None) => query = json!({"bool": {"must": query}}),
        (Ranking::Keyword(_), Some(wanted)) => {
            query = json!({"bool": {"must": query, "filter": wanted}})
        }
        (Ranking::Nearest(..), Some(wanted)) if remote.index.kind == Kind::Elasticsearch => {
            query["knn"]["filter"] = wanted
        }
        (Ranking::Nearest(field, _), Some(wanted)) => query["knn"][field]["filter"] = wanted,
    }
    scored(
        remote,
        &find(
            remote,
            json!({"size": size, "query": query, "track_total_hits": false}),
        )
        .await?,
    )
}

/// A field, other than those searched, that has words of the query.
pub async fn other_field_with(remote: &Remote, query: &str) -> Option<String> {
    let body = json!({"size": 1, "query": matching(query, &["*".into()]), "highlight": {"fields": {"*": {}}}});
    let reply = find(remote, body).await.ok()?;
    reply["hits"]["hits"][0]["highlight"]
        .as_object()?
        .keys()
        .filter(|name| !name.starts_with("limpid_"))
        .min_by_key(|name| name.len())
        .cloned()
}

pub async fn get(remote: &Remote, keys: &[String]) -> Result<Vec<Value>> {
    let by_field = json!({"match": {&remote.index.fields.key: {"query": keys.last(), "operator": "and", "lenient": true}}});
    let query = json!({"bool": {"should": [{"ids": {"values": keys, "boost": 1000}}, by_field]}});
    let reply = find(remote, json!({"size": keys.len() + 10, "query": query})).await?;
    Ok(scored(remote, &reply)?
        .into_iter()
        .map(|scored| scored.record)
        .collect())
}

pub async fn shape(remote: &Remote) -> Result<Shape> {
    let reply = find(remote, json!({"size": 5, "track_total_hits": true})).await?;
    let sample = scored(remote, &reply)?
        .into_iter()
        .map(|scored| scored.record)
        .collect();
    // Unlike the mapping, this can be read with the right to search. Without it the sample must do.
    let capabilities = remote
        .json(request(remote, Method::Get, "/_field_caps?fields=*"))
        .await
        .unwrap_or_default();
    let declared = |(name, types): (&String, &Value)| {
        let has_words = |(kind, own): (&String, &Value)| {
            (kind.contains("text") || kind == "search_as_you_type") && own["searchable"] == true
        };
        Declared {
            name: name.clone(),
            searchable: types.as_object().into_iter().flatten().any(has_words),
            sparse: None,
        }
    };
    let fields = capabilities["fields"].as_object().into_iter().flatten();
    let fields = fields
        .filter(|(name, _)| !name.starts_with('_') && !name.ends_with(".stemmed"))
        .map(declared)
        .collect();
    Ok(Shape {
        count: reply["hits"]["total"]["value"].as_u64(),
        fields,
        sample,
    })
}

pub async fn create(remote: &Remote, dimensions: Option<usize>) -> Result<bool> {
    let mapping = |purpose| match purpose {
        Purpose::Key | Purpose::Filter => json!({"type": "keyword"}),
        // `cjk` finds Chinese words as pairs of characters. `english` adds stems, and single characters.
        Purpose::Words => {
            json!({"type": "text", "analyzer": "cjk", "fields": {"stemmed": {"type": "text", "analyzer": "english"}}})
        }
        Purpose::Stored => json!({"type": "text", "index": false}),
    };
    let fields = remote
        .pushed_fields()
        .into_iter()
        .filter(|(name, _)| *name != "_id");
    let properties: Map<_, _> = fields
        .map(|(name, purpose)| (name.to_owned(), mapping(purpose)))
        .collect();
    let mut body = json!({"mappings": {"properties": properties}});
    if let Some(dimensions) = dimensions {
        let vector = if remote.index.kind == Kind::Elasticsearch {
            json!({"type": "dense_vector", "dims": dimensions, "index": true, "similarity": "cosine"})
        } else {
            body["settings"] = json!({"index.knn": true});
            let method = json!({"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"});
            json!({"type": "knn_vector", "dimension": dimensions, "method": method})
        };
        body["mappings"]["properties"][remote.index.fields.pushed_vector()] = vector;
    }
    let fetched = remote
        .write(request(remote, Method::Put, "").json(&body))
        .await?;
    match fetched.text() {
        said if said.contains("resource_already_exists_exception") => Ok(false),
        said if fetched.status == 400
            && (said.contains("[index.knn]") || said.contains("[knn_vector]")) =>
        {
            Err(Code::ConfigMissing
                .because(phrase!(
                    "This OpenSearch has no k-NN plugin, so it cannot hold vectors."
                ))
                .fix(phrase!(
                    "Install the plugin opensearch-knn, or push without vectors."
                )))
        }
        _ => remote.accepted(&fetched).map(|_| true),
    }
}

pub async fn upload(remote: &Remote, records: &[Value]) -> Result<Reasons> {
    let key = |record: &Value| json::plain(&record[&remote.index.fields.key]).into_owned();
    // One id that is too long would fail the whole batch.
    let fits = |record: &Value| (1..=LONGEST_ID_BYTES).contains(&key(record).len());
    let mut lines = String::new();
    for record in records.iter().filter(|record| fits(record)) {
        let mut source = record.clone();
        source
            .as_object_mut()
            .map(|source| source.shift_remove("_id"));
        lines.push_str(&format!(
            "{}\n{source}\n",
            json!({"index": {"_id": key(record)}})
        ));
    }
    let mut items = Vec::new().into_iter();
    if !lines.is_empty() {
        let bulk = request(remote, Method::Post, "/_bulk?refresh=true")
            .header("Content-Type", "application/x-ndjson");
        let reply = remote.accepted(
            &remote
                .write(Request {
                    body: Some(lines),
                    ..bulk
                })
                .await?,
        )?;
        items = remote.list(&reply, "/items")?.into_iter();
    }
    let outcome = |record: &Value| match fits(record) {
        true => {
            let item = items.next()?["index"].take();
            Some(
                item.get("error")
                    .map(|error| Reason::of(error, item["status"] == 429)),
            )
        }
        false => Some(Some(Reason::lasting(
            phrase!(
                "Its id must have 1 to {limit} bytes.",
                limit = LONGEST_ID_BYTES
            )
            .to_string(),
        ))),
    };
    Ok(records.iter().map_while(outcome).collect())
}
