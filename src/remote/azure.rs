//! Azure AI Search. A page may only query it, so what it cannot ask for comes from a pasted index definition.

use super::{
    Remote, Scored,
    diagnose::{Declared, Shape},
    push::{Purpose, Reason, Reasons},
    record::{DETAILS, HEADINGS, numbers},
    search::Ranking,
};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        json,
        phrase::Phrase,
    },
    http::{Fetched, Method, Request, encode},
};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

const VERSION: &str = "api-version=2024-07-01";
const ANALYZER: &str = "limpid_cjk";
const PROFILE: &str = "limpid";

fn request(remote: &Remote, method: Method, route: &str) -> Request {
    remote.request(
        method,
        &format!(
            "indexes/{}/{route}?{VERSION}",
            encode::percent(&remote.index.index)
        ),
    )
}

/// The parts of a definition that the probes need. It may be given as JSON or as the text of that.
pub fn read_definition(given: Option<&Value>) -> Result<Option<Value>> {
    let definition = match given {
        Some(Value::String(text)) if !text.trim().is_empty() => {
            json::parse(text).unwrap_or_default()
        }
        None | Some(Value::Null | Value::String(_)) => return Ok(None),
        Some(parsed) => parsed.clone(),
    };
    if !definition["fields"].is_array() {
        return Err(Code::InvalidInput
            .because(phrase!(
                "The index definition is not JSON with a list of fields."
            ))
            .fix(phrase!(
                "Open the index in the Azure portal, choose Edit JSON and copy all of it."
            )));
    }
    Ok(Some(
        json!({"fields": definition["fields"], "corsOptions": definition["corsOptions"]}),
    ))
}

pub fn write_definition<S: Serializer>(
    given: &Option<Value>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    read_definition(given.as_ref())
        .ok()
        .flatten()
        .serialize(serializer)
}

pub fn cors_advice(remote: &Remote) -> Phrase {
    let allowed = remote
        .index
        .azure_definition
        .as_ref()
        .map(|definition| json::plain(&definition["corsOptions"]["allowedOrigins"]));
    match allowed.as_deref() {
        Some("") => phrase!(
            "The index definition has no corsOptions, so no page may search it. Add this page’s origin to corsOptions.allowedOrigins."
        ),
        Some(allowed) if allowed != "*" => {
            phrase!(
                "The index allows only pages from {allowed}. If this page is one of them, check the key and the address.",
                allowed = allowed
            )
        }
        _ => phrase!(
            "Check the address, the key, and that the index has corsOptions that allow this page."
        ),
    }
}

/// The characters that are operators in the simple query syntax are escaped, so that the question stays text.
fn escaped(query: &str) -> String {
    let escape = |character: char| {
        "+-|&!\"'()*~?\\"
            .contains(character)
            .then_some('\\')
            .into_iter()
            .chain([character])
    };
    query.chars().flat_map(escape).collect()
}

async fn find(remote: &Remote, body: &Value) -> Result<Value> {
    let fetched = remote
        .send(request(remote, Method::Post, "docs/search").json(body))
        .await?;
    let message = if fetched.status == 400 {
        fetched.message(&remote.secrets)
    } else {
        String::new()
    };
    let named = remote
        .index
        .fields
        .searched()
        .into_iter()
        .find(|name| message.contains(&format!("'{name}'")));
    match named {
        Some(name) if message.contains("searchable") => Err(remote.not_searchable(name)),
        Some(name) => Err(remote.no_field(name, &[])),
        None => remote.accepted(&fetched),
    }
}

pub async fn search(remote: &Remote, ranking: Ranking<'_>, size: usize) -> Result<Vec<Scored>> {
    let mut body = match ranking {
        Ranking::Keyword(query) => {
            // Azure refuses a field that it does not have, so the probe must first say whether this index was pushed.
            if remote.shape.borrow().is_none() {
                remote.probe().await?;
            }
            let is_pushed = remote
                .shape
                .borrow()
                .iter()
                .flat_map(|shape| &shape.sample)
                .any(|record| record[DETAILS].is_string());
            let fields = [
                remote.index.fields.searched(),
                if is_pushed {
                    vec![HEADINGS]
                } else {
                    Vec::new()
                },
            ]
            .concat();
            json!({"search": escaped(query), "queryType": "simple", "searchMode": "any", "searchFields": fields.join(","), "top": size})
        }
        Ranking::Nearest(field, vector) => {
            json!({"vectorQueries": [{"kind": "vector", "vector": numbers(vector), "fields": field, "k": size}], "top": size})
        }
    };
    if let Some(fields) = without_vectors(remote) {
        body["select"] = fields.into();
    }
    let read = |record: Value| Scored {
        score: record["@search.score"].as_f64().unwrap_or(0.0) as f32,
        record,
    };
    Ok(remote
        .list(&find(remote, &body).await?, "/value")?
        .into_iter()
        .map(read)
        .collect())
}

/// The fields to ask for, if the index would otherwise return its vectors with every hit.
fn without_vectors(remote: &Remote) -> Option<String> {
    let shape = remote.shape.borrow();
    let record = shape.as_ref()?.sample.first()?.as_object()?;
    let is_vector = |value: &Value| value[0].is_number();
    let wanted = record
        .iter()
        .filter(|(name, value)| !name.starts_with('@') && !is_vector(value));
    let names: Vec<_> = wanted.map(|(name, _)| name.as_str()).collect();
    record.values().any(is_vector).then(|| names.join(","))
}

pub async fn get(remote: &Remote, keys: &[String]) -> Result<Vec<Value>> {
    let is_key = |key: &&String| {
        !key.is_empty()
            && key
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_-=".contains(&byte))
    };
    let mut records = Vec::new();
    for key in keys.iter().filter(is_key) {
        let fetched = remote
            .send(request(
                remote,
                Method::Get,
                &format!("docs/{}", encode::percent(key)),
            ))
            .await?;
        if fetched.status != 404 {
            records.push(remote.accepted(&fetched)?);
        }
    }
    Ok(records)
}

pub async fn shape(remote: &Remote) -> Result<Shape> {
    let reply = find(remote, &json!({"search": "*", "count": true, "top": 5})).await?;
    let sample = remote.list(&reply, "/value")?;
    let mut fields = Vec::new();
    declare(
        &mut fields,
        "",
        remote
            .index
            .azure_definition
            .as_ref()
            .unwrap_or(&Value::Null),
    );
    Ok(Shape {
        count: reply["@odata.count"].as_u64(),
        fields,
        sample,
    })
}

fn declare(fields: &mut Vec<Declared>, path: &str, parent: &Value) {
    for field in parent["fields"].as_array().into_iter().flatten() {
        let name = format!("{path}{}", json::plain(&field["name"]));
        declare(fields, &format!("{name}/"), field);
        // A string is searchable unless it says otherwise.
        let searchable = field["searchable"]
            .as_bool()
            .unwrap_or(json::plain(&field["type"]).contains("Edm.String"));
        fields.push(Declared {
            name,
            searchable,
            sparse: None,
        });
    }
}

pub async fn create(remote: &Remote, dimensions: Option<usize>) -> Result<bool> {
    let field = |(name, purpose): (&str, Purpose)| {
        json!({
            "name": name, "type": "Edm.String", "key": purpose == Purpose::Key, "searchable": purpose == Purpose::Words,
            "analyzer": (purpose == Purpose::Words).then_some(ANALYZER),
            "filterable": matches!(purpose, Purpose::Key | Purpose::Filter), "sortable": false, "facetable": false,
        })
    };
    let mut fields: Vec<_> = remote.pushed_fields().into_iter().map(field).collect();
    let analyzer = json!({
        "name": ANALYZER, "@odata.type": "#Microsoft.Azure.Search.CustomAnalyzer", "tokenizer": "standard_v2",
        "tokenFilters": ["cjk_width", "lowercase", "asciifolding", "cjk_bigram", "porter_stem"],
    });
    let mut body = json!({"name": remote.index.index, "analyzers": [analyzer], "corsOptions": {"allowedOrigins": ["*"]}});
    if let Some(dimensions) = dimensions {
        fields.push(json!({
            "name": remote.index.fields.pushed_vector(), "type": "Collection(Edm.Single)", "searchable": true,
            "retrievable": false, "dimensions": dimensions, "vectorSearchProfile": PROFILE,
        }));
        let algorithm =
            json!({"name": PROFILE, "kind": "hnsw", "hnswParameters": {"metric": "cosine"}});
        body["vectorSearch"] = json!({"algorithms": [algorithm], "profiles": [{"name": PROFILE, "algorithm": PROFILE}]});
    }
    body["fields"] = fields.into();
    let fetched = remote
        .write(
            remote
                .request(Method::Post, &format!("indexes?{VERSION}"))
                .json(&body),
        )
        .await?;
    if matches!(fetched.status, 400 | 409) && fetched.text().contains("already exists") {
        return Ok(false);
    }
    remote.accepted(&fetched).map(|_| true)
}

/// When writing, this is what Azure means by 429.
pub fn quota_full(remote: &Remote, fetched: &Fetched) -> Finding {
    fetched.refusal(&remote.secrets).fix(phrase!(
        "The service’s quota is full. Delete documents or indexes there, or choose a larger tier."
    ))
}

pub async fn upload(remote: &Remote, records: &[Value]) -> Result<Reasons> {
    let upload = |record: &Value| {
        let mut action = record.clone();
        action["@search.action"] = "upload".into();
        action
    };
    let body = json!({"value": records.iter().map(upload).collect::<Value>()});
    let reply = remote.accepted(
        &remote
            .write(request(remote, Method::Post, "docs/index").json(&body))
            .await?,
    )?;
    // The results need not be in the order of the records.
    let results = remote.list(&reply, "/value")?;
    let outcome = |record: &Value| {
        let result = results
            .iter()
            .find(|result| result["key"] == record[&remote.index.fields.key])?;
        let may_pass = matches!(result["statusCode"].as_u64(), Some(409 | 422 | 503));
        Some((result["status"] != true).then(|| Reason::of(&result["errorMessage"], may_pass)))
    };
    Ok(records.iter().map_while(outcome).collect())
}
