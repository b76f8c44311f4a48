//! nDCG@10 by keywords, by meaning and by both. It is native because it embeds thousands of passages.
//!
//! Usage: `cargo bench --bench hybrid -- DATA MODEL`. It prints one JSON line for each set.

use futures::executor::block_on;
use limpid::{
    base::store::MemoryStore,
    embed::{LocalModel, threads::embed_library},
    ingest::record::{default_fields, to_document},
    library::{Chunked, Library},
    search::{Mode, SearchRequest, vectors::QueryVector},
};
use rayon::prelude::*;
use serde_json::{Value, json};
use std::{collections::BTreeMap, error::Error, fs, path::Path, rc::Rc};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Each set's name, the folder of its queries and documents, and a folder of further documents.
const SETS: [(&str, &str, Option<&str>); 6] = [
    ("xquad-zh", "xquad-zh", None),
    ("xquad-en", "xquad-en", None),
    ("xquad-zh-en", "xquad-zh-en", None),
    ("mixed", "xquad-zh-en", Some("cmrc2018")),
    ("cmrc2018", "cmrc2018", None),
    ("scifact", "scifact", None),
];
/// SciFact is cut to this many documents, the relevant ones among them.
const MOST_DOCUMENTS: usize = 2000;

fn lines(path: &Path) -> Outcome<Vec<Value>> {
    Ok(fs::read_to_string(path)?
        .lines()
        .map(serde_json::from_str)
        .collect::<Result<_, _>>()?)
}

fn ndcg(ranked: &[&str], relevant: &[String]) -> f64 {
    let gain = |rank: usize| 1.0 / (rank as f64 + 2.0).log2();
    let found = ranked
        .iter()
        .take(10)
        .enumerate()
        .filter(|(_, id)| relevant.iter().any(|known| known == *id));
    found.map(|(rank, _)| gain(rank)).sum::<f64>()
        / (0..relevant.len().min(10)).map(gain).sum::<f64>()
}

/// One library serves all sets, so that documents which two sets share are embedded once.
async fn measure(
    library: &Library,
    model: &LocalModel,
    folder: &Path,
    more: Option<&Path>,
) -> Outcome<Value> {
    let mut relevant = BTreeMap::<String, Vec<String>>::new();
    for line in fs::read_to_string(folder.join("qrels.tsv"))?
        .lines()
        .skip(1)
    {
        if let [query, document, _] = line.split('\t').collect::<Vec<_>>()[..] {
            relevant
                .entry(query.to_owned())
                .or_default()
                .push(document.to_owned());
        }
    }
    let mut corpus = lines(&folder.join("corpus.jsonl"))?;
    corpus.sort_by_cached_key(|document| {
        !relevant
            .values()
            .flatten()
            .any(|id| document["_id"] == **id)
    });
    corpus.truncate(MOST_DOCUMENTS);
    corpus.extend(
        more.map(|more| lines(&more.join("corpus.jsonl")))
            .transpose()?
            .unwrap_or_default(),
    );
    let record =
        |row: &Value| json!({"id": row["_id"], "title": row["title"], "text": row["text"]});
    let documents = corpus
        .iter()
        .map(|row| to_document(record(row), &default_fields()).map(Chunked::new));
    let documents = documents.collect::<Result<Vec<_>, _>>()?;
    library.add(&documents).await?;
    let listed = library
        .list("", 0..usize::MAX)
        .await?
        .documents
        .into_iter()
        .map(|info| info.id);
    library
        .remove(
            &listed
                .filter(|id| documents.iter().all(|new| new.info.id != *id))
                .collect::<Vec<_>>(),
        )
        .await?;
    embed_library(library, model, || {}).await?;

    let queries = lines(&folder.join("queries.jsonl"))?;
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let vectors: Vec<_> = queries
        .par_iter()
        .map(|query| model.query(&text(&query["text"])))
        .collect();
    let mut figures = json!({});
    for (name, mode) in [
        ("keyword", Mode::Keyword),
        ("semantic", Mode::Semantic),
        ("hybrid", Mode::Hybrid),
    ] {
        let mut total = 0.0;
        let mut warned = 0;
        for (query, values) in queries.iter().zip(&vectors) {
            let vector = Some(QueryVector {
                embedder: model.info.embedder().id,
                values: values.clone(),
            });
            let request = SearchRequest {
                mode,
                vector,
                limit: 30,
                ..SearchRequest::new(&text(&query["text"]))
            };
            let found = library.search(&request).await?;
            let mut ranked = Vec::new();
            for id in found
                .hits
                .iter()
                .map(|hit| hit.passage.document_id.as_str())
            {
                if !ranked.contains(&id) {
                    ranked.push(id);
                }
            }
            total += ndcg(&ranked, &relevant[&text(&query["_id"])]);
            warned += usize::from(!found.findings.is_empty());
        }
        figures[name] = (total / queries.len() as f64).into();
        figures["warned"] = (warned as f64 / queries.len() as f64).into();
    }
    Ok(figures)
}

fn main() -> Outcome<()> {
    let arguments: Vec<_> = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    let [data, model] = &arguments[..] else {
        return Err("usage: hybrid DATA MODEL".into());
    };
    let data = Path::new(data);
    let model = LocalModel::read(|file| {
        std::fs::read(Path::new(model).join(file)).map_err(|error| error.to_string())
    })?;
    let library = Library::new(Rc::new(MemoryStore::default()), "");
    for (name, folder, more) in SETS {
        let more = more.map(|more| data.join(more));
        let mut figures = block_on(measure(
            &library,
            &model,
            &data.join(folder),
            more.as_deref(),
        ))?;
        figures["set"] = name.into();
        println!("{figures}");
    }
    Ok(())
}
