//! Milvus, through its REST API: keywords by its BM25 function, and weighted hybrid search.

use super::{
    Remote, Scored,
    diagnose::{Declared, Shape},
    push::{Purpose, Reason, Reasons},
    record::{DETAILS, numbers},
    search::Ranking,
};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        json,
    },
    http::{Fetched, Method, Request},
};
use serde_json::{Value, json};

const SPARSE: &str = "limpid_sparse";
const LONGEST_TEXT_BYTES: usize = 65_535;
/// The codes with which Milvus refuses the content of a record.
const BAD_RECORD: [i64; 2] = [1100, 1804];
/// Those with which it asks for a wait.
const THROTTLED: [i64; 2] = [8, 1807];
/// When this many records in a row are refused alone in the same words, the fault may not be theirs.
const SUSPICIOUS_RUN: usize = 8;

fn request(remote: &Remote, route: &str, mut body: Value) -> Request {
    // Neither name may hold a slash.
    match remote.index.index.split_once('/') {
        Some((database, collection)) => {
            body["dbName"] = database.into();
            body["collectionName"] = collection.into();
        }
        None => body["collectionName"] = remote.index.index.as_str().into(),
    }
    remote
        .request(Method::Post, &format!("v2/vectordb/{route}"))
        .json(&body)
}

/// Errors come with the status 200 and a code.
fn accepted(remote: &Remote, fetched: &Fetched) -> Result<Value> {
    let reply = remote.accepted(fetched)?;
    let message = || fetched.message(&remote.secrets);
    let said = |code: Code| {
        code.because(phrase!(
            "The server reported an error: {message}",
            message = message()
        ))
    };
    Err(match reply["code"].as_i64() {
        Some(0 | 200) => return Ok(reply),
        None => fetched.unexpected(&remote.secrets),
        Some(1400 | 1401 | 1800 | 80001) => said(Code::AuthFailed).fix(remote.key_advice()),
        _ if message().to_lowercase().contains("permission den") => {
            said(Code::AuthFailed).fix(remote.key_advice())
        }
        Some(100) => said(Code::NotFound).fix(remote.name_advice()),
        Some(101) => said(Code::ConfigMissing).fix(phrase!("Load the collection in Milvus first.")),
        Some(code) if THROTTLED.contains(&code) => {
            said(Code::RateLimited).fix(phrase!("Wait a little, or check the account’s quota."))
        }
        _ => said(Code::ServerError),
    })
}

pub fn is_throttled(fetched: &Fetched) -> bool {
    fetched.json()["code"]
        .as_i64()
        .is_some_and(|code| THROTTLED.contains(&code))
}

async fn call(remote: &Remote, route: &str, body: Value) -> Result<Value> {
    accepted(remote, &remote.send(request(remote, route, body)).await?)
}

/// The fields to ask for, and the one that holds the text's BM25 vectors. Milvus refuses names that it does not know.
async fn layout(remote: &Remote) -> Result<(Vec<String>, Option<String>)> {
    if remote.shape.borrow().is_none() {
        remote.probe().await?;
    }
    let shape = remote.shape.borrow().clone().unwrap_or_default();
    let fields = &remote.index.fields;
    let mut wanted = fields.searched();
    wanted.extend(
        [fields.key.as_str(), DETAILS]
            .into_iter()
            .chain(fields.url.as_deref()),
    );
    let exists = |name: &&str| {
        shape.fields.iter().any(|field| field.name == *name)
            || shape.sample.iter().any(|record| record.get(name).is_some())
    };
    let sparse = shape
        .fields
        .iter()
        .find(|field| field.name == fields.text)
        .and_then(|field| field.sparse.clone());
    Ok((
        wanted
            .into_iter()
            .filter(exists)
            .map(str::to_owned)
            .collect(),
        sparse,
    ))
}

/// Each ranking comes with its weight.
pub async fn search(
    remote: &Remote,
    rankings: &[(Ranking<'_>, f32)],
    size: usize,
) -> Result<Vec<Scored>> {
    let (output, sparse) = layout(remote).await?;
    let one = |(ranking, _): &(Ranking, f32)| -> Result<Value, Finding> {
        let (data, field) = match *ranking {
            Ranking::Keyword(query) => (
                query.into(),
                sparse
                    .as_deref()
                    .ok_or_else(|| remote.not_searchable(&remote.index.fields.text))?,
            ),
            Ranking::Nearest(field, vector) => (numbers(vector), field),
        };
        Ok(json!({"data": [data], "annsField": field, "limit": size}))
    };
    let (route, mut body) = match rankings {
        [only] => ("entities/search", one(only)?),
        _ => {
            // Each weight must lie between 0 and 1.
            let total: f32 = rankings.iter().map(|(_, weight)| weight).sum();
            let weights = numbers(
                &rankings
                    .iter()
                    .map(|(_, weight)| weight / total)
                    .collect::<Vec<_>>(),
            );
            let searches = rankings.iter().map(one).collect::<Result<Vec<_>>>()?;
            let rerank = json!({"strategy": "weighted", "params": {"weights": weights}});
            (
                "entities/hybrid_search",
                json!({"search": searches, "rerank": rerank, "limit": size}),
            )
        }
    };
    body["outputFields"] = output.into();
    let read = |mut record: Value| {
        let distance = record
            .as_object_mut()
            .and_then(|record| record.shift_remove("distance"));
        Scored {
            score: distance.as_ref().and_then(Value::as_f64).unwrap_or(0.0) as f32,
            record,
        }
    };
    let mut scored: Vec<_> = remote
        .list(&call(remote, route, body).await?, "/data")?
        .into_iter()
        .map(read)
        .collect();
    // Under the L2 metric the best has the smallest number.
    if scored
        .first()
        .zip(scored.last())
        .is_some_and(|(first, last)| first.score < last.score)
    {
        for scored in scored.iter_mut() {
            scored.score = 1.0 / (1.0 + scored.score);
        }
    }
    Ok(scored)
}

pub async fn get(remote: &Remote, keys: &[String]) -> Result<Vec<Value>> {
    let (output, _) = layout(remote).await?;
    let key = &remote.index.fields.key;
    let is_numbered = remote
        .shape
        .borrow()
        .iter()
        .flat_map(|shape| &shape.sample)
        .any(|record| record[key].is_number());
    let ids: Vec<Value> = match is_numbered {
        true => keys
            .iter()
            .filter_map(|key| key.parse::<i64>().ok())
            .map(Value::from)
            .collect(),
        false => keys.iter().map(|key| key.as_str().into()).collect(),
    };
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    // A template keeps the ids out of the expression itself.
    let body = json!({"filter": format!("{key} in {{ids}}"), "exprParams": {"ids": ids}, "outputFields": output, "limit": ids.len()});
    remote.list(&call(remote, "entities/query", body).await?, "/data")
}

pub async fn shape(remote: &Remote) -> Result<Shape> {
    let described = call(remote, "collections/describe", json!({})).await?;
    let declared = |field: &Value| {
        let mut functions = described["data"]["functions"]
            .as_array()
            .into_iter()
            .flatten();
        let is_bm25 = |function: &&Value| {
            (function["type"] == 1 || function["type"] == "BM25")
                && function["inputFieldNames"][0] == field["name"]
        };
        let sparse = functions
            .find(is_bm25)
            .map(|function| json::plain(&function["outputFieldNames"][0]).into_owned());
        Declared {
            name: json::plain(&field["name"]).into_owned(),
            searchable: sparse.is_some(),
            sparse,
        }
    };
    let fields = remote
        .list(&described, "/data/fields")?
        .iter()
        .map(declared)
        .collect();
    // A count may not have a limit, and one is assumed unless it is given as 0.
    let counted = call(
        remote,
        "entities/query",
        json!({"filter": "", "outputFields": ["count(*)"], "limit": 0}),
    )
    .await?;
    let sample = call(
        remote,
        "entities/query",
        json!({"filter": "", "outputFields": ["*"], "limit": 5}),
    )
    .await?;
    Ok(Shape {
        count: json::plain(&counted["data"][0]["count(*)"]).parse().ok(),
        fields,
        sample: remote.list(&sample, "/data")?,
    })
}

pub async fn create(remote: &Remote, dimensions: Option<usize>) -> Result<bool> {
    if call(remote, "collections/has", json!({})).await?["data"]["has"] == true {
        return Ok(false);
    }
    let text = &remote.index.fields.text;
    let field = |(name, purpose): (&str, Purpose)| {
        let mut params = json!({"max_length": LONGEST_TEXT_BYTES});
        if name == text {
            params["enable_analyzer"] = true.into();
            // The standard tokenizer does not find the words of Chinese, and `removepunct` would drop 2.4 and don't.
            let words = json!({"type": "regex", "expr": r"[^\s\p{P}]"});
            params["analyzer_params"] =
                json!({"tokenizer": "icu", "filter": ["lowercase", "asciifolding", words]});
        }
        json!({"fieldName": name, "dataType": "VarChar", "isPrimary": purpose == Purpose::Key, "elementTypeParams": params})
    };
    let index = |name: &str, metric: &str| json!({"fieldName": name, "indexName": name, "metricType": metric, "params": {"index_type": "AUTOINDEX"}});
    let mut fields: Vec<_> = remote.pushed_fields().into_iter().map(field).collect();
    fields.push(json!({"fieldName": SPARSE, "dataType": "SparseFloatVector"}));
    let mut indexes = vec![index(SPARSE, "BM25")];
    if let Some(dimensions) = dimensions {
        let name = remote.index.fields.pushed_vector();
        fields.push(json!({"fieldName": name, "dataType": "FloatVector", "elementTypeParams": {"dim": dimensions}}));
        indexes.push(index(name, "COSINE"));
    }
    let function = json!({"name": "limpid_bm25", "type": "BM25", "inputFieldNames": [text], "outputFieldNames": [SPARSE], "params": {}});
    let schema = json!({"autoId": false, "enableDynamicField": false, "fields": fields, "functions": [function]});
    call(
        remote,
        "collections/create",
        json!({"schema": schema, "indexParams": indexes}),
    )
    .await
    .map(|_| true)
}

/// Milvus refuses a whole batch for one record, so a refused batch is halved until the culprits stand alone.
pub async fn upload(remote: &Remote, records: &[Value]) -> Result<Reasons> {
    let mut reasons = Reasons::new();
    let mut waiting = vec![records];
    while let Some(batch) = waiting.pop() {
        match upsert(remote, batch).await? {
            None => reasons.extend(vec![None; batch.len()]),
            Some(_) if batch.len() > 1 => {
                waiting.extend([&batch[batch.len() / 2..], &batch[..batch.len() / 2]])
            }
            Some(words) => {
                let is_same = |reason: &Option<Reason>| {
                    reason.as_ref().is_some_and(|reason| reason.words == words)
                };
                let is_suspicious = reasons.len() == SUSPICIOUS_RUN && reasons.iter().all(is_same);
                if is_suspicious
                    && upsert(remote, &records[records.len() - 1..])
                        .await?
                        .as_ref()
                        == Some(&words)
                {
                    return Err(Code::ServerError
                        .because(phrase!("Milvus refuses every passage: {message}", message = words))
                        .fix(phrase!("Check that the collection has the fields and the dimensions that are pushed.")));
                }
                reasons.push(Some(Reason::lasting(words)));
            }
        }
    }
    Ok(reasons)
}

/// Milvus's words, if it refuses the content of the batch.
async fn upsert(remote: &Remote, batch: &[Value]) -> Result<Option<String>> {
    let fetched = remote
        .write(request(remote, "entities/upsert", json!({"data": batch})))
        .await?;
    if fetched.json()["code"]
        .as_i64()
        .is_some_and(|code| BAD_RECORD.contains(&code))
    {
        return Ok(Some(fetched.message(&remote.secrets)));
    }
    accepted(remote, &fetched).map(|_| None)
}
