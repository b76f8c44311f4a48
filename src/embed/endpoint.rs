//! Embeddings from a server's `/v1/embeddings`.

use crate::{
    base::{
        finding::{Code, Finding, Result},
        phrase::shortened,
    },
    llm::{Client, Endpoint, tokens::fewest},
    search::vectors::{Embedder, MOST_DIMENSIONS, wrong_length},
};
use serde_json::{Value, json};
use std::cell::Cell;

const FIRST_BATCH: usize = 64;
/// After this many requests that passed, a batch that had to shrink is doubled.
const PASSES_TO_GROW: usize = 8;
/// A text this short is not what the server finds too long.
const SHORTEST_WINDOW: usize = 200;
/// No model reads fewer tokens of a text, so a lower count is made up.
const SMALLEST_CONTEXT: usize = 100;

pub struct RemoteEmbedder {
    client: Client,
    /// Shrinks to what this server takes: some allow only ten texts.
    batch: Cell<usize>,
    passes: Cell<usize>,
    /// Of the first vector that it gave.
    dimensions: Cell<Option<usize>>,
}

/// Nothing tells what a server's model knows, so it is trusted with any language unless the user says otherwise.
pub fn embedder_of(endpoint: &Endpoint) -> Embedder {
    let name = endpoint.model.trim().to_owned();
    let mut id = format!("{name} {}", endpoint.without_secrets().url("embeddings"));
    // Without these it is the id under which the first release stored vectors.
    if !endpoint.query_prefix.is_empty() || !endpoint.passage_prefix.is_empty() {
        id = format!(
            "{id} {}",
            json!([endpoint.query_prefix, endpoint.passage_prefix])
        );
    }
    if endpoint.english_only {
        id.push_str(" en");
    }
    Embedder {
        id,
        name,
        multilingual: !endpoint.english_only,
    }
}

impl RemoteEmbedder {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            batch: Cell::new(FIRST_BATCH),
            passes: Cell::new(0),
            dimensions: Cell::new(None),
        }
    }

    pub async fn query(&self, text: &str) -> Result<Vec<f32>> {
        let mut vectors = self
            .embed(&self.client.endpoint.query_prefix, &[text.to_owned()])
            .await?;
        Ok(vectors.swap_remove(0).swap_remove(0))
    }

    /// The vectors of each text: one, unless it is too long for the server and is sent in halves.
    pub async fn passages(&self, texts: &[String]) -> Result<Vec<Vec<Vec<f32>>>> {
        self.embed(&self.client.endpoint.passage_prefix, texts)
            .await
    }

    async fn embed(&self, prefix: &str, texts: &[String]) -> Result<Vec<Vec<Vec<f32>>>> {
        self.client.endpoint.require_model()?;
        let mut vectors = vec![Vec::new(); texts.len()];
        // A stack, with the next window on top.
        let mut waiting: Vec<(usize, &str)> =
            texts.iter().map(String::as_str).enumerate().rev().collect();
        let first_size = self.batch.get();
        while !waiting.is_empty() {
            let batch: Vec<_> = waiting
                .iter()
                .rev()
                .take(self.batch.get())
                .copied()
                .collect();
            match (self.request(prefix, &batch).await, &batch[..]) {
                (Ok(embedded), _) => {
                    waiting.truncate(waiting.len() - batch.len());
                    for (&(owner, _), vector) in batch.iter().zip(embedded) {
                        vectors[owner].push(vector);
                    }
                    self.passes.set(self.passes.get() + 1);
                    if self.passes.get() >= PASSES_TO_GROW {
                        self.resize(self.batch.get() * 2);
                    }
                }
                (Err(refusal), &[(owner, text)])
                    if is_about_size(&refusal) && text.len() > SHORTEST_WINDOW =>
                {
                    let (first, second) = text.split_at(text.floor_char_boundary(text.len() / 2));
                    waiting.splice(waiting.len() - 1.., [(owner, second), (owner, first)]);
                    // It was this text that the server objected to, not their number.
                    self.resize(first_size);
                }
                (Err(refusal), [_, _, ..]) if is_about_size(&refusal) => {
                    self.resize(batch.len() / 2)
                }
                (Err(refusal), _) => return Err(refusal),
            }
        }
        Ok(vectors)
    }

    fn resize(&self, size: usize) {
        self.batch.set(size.min(FIRST_BATCH));
        self.passes.set(0);
    }

    async fn request(&self, prefix: &str, batch: &[(usize, &str)]) -> Result<Vec<Vec<f32>>> {
        let model = self.client.endpoint.model.trim();
        let input: Vec<_> = batch
            .iter()
            .map(|(_, text)| format!("{prefix}{text}"))
            .collect();
        let body = json!({"model": model, "input": input});
        // llama.cpp refuses a long text with a 500, which no wait will mend.
        let reply = self
            .client
            .json_unless("embeddings", Some(&body), is_about_size)
            .await?;
        let vectors = vectors_in(&reply, batch.len())
            .ok_or_else(|| self.client.unexpected(&reply.to_string()))?;
        if is_cut(&reply, &input) {
            return Err(Code::LimitExceeded.because(phrase!(
                "The server read only the beginning of a long text."
            )));
        }
        for (vector, (_, text)) in vectors.iter().zip(batch) {
            let expected = self.dimensions.get().unwrap_or(vector.len());
            if vector.len() != expected {
                return Err(wrong_length(model, vector.len(), expected));
            }
            if vector.iter().all(|&number| number == 0.0) {
                return Err(zeros(model, text));
            }
            self.dimensions.set(Some(expected));
        }
        Ok(vectors)
    }
}

fn zeros(model: &str, text: &str) -> Finding {
    Code::BadReply
        .because(phrase!(
            "“{model}” gave a vector of zeros for “{text}”, which would match nothing.",
            model = model,
            text = shortened(text, 40)
        ))
        .fix(phrase!(
            "Choose an embedding model, not a chat model, and check the server’s log."
        ))
}

/// Ollama and TEI cut a long text without a word. Only their count of tokens shows it.
fn is_cut(reply: &Value, input: &[String]) -> bool {
    let counted = reply["usage"]["prompt_tokens"].as_u64().unwrap_or(0) as usize;
    counted >= SMALLEST_CONTEXT && counted < input.iter().map(|text| fewest(text)).sum()
}

fn is_about_size(refusal: &Finding) -> bool {
    let message = refusal.message.to_string().to_lowercase();
    let words = [
        "413", "large", "long", "batch", "maximum", "exceed", "limit", "at most", "too many",
        "超过", "超出", "过长", "最大", "最多",
    ];
    match refusal.code {
        Code::LimitExceeded => true,
        Code::ServerError => words.iter().any(|word| message.contains(word)),
        _ => false,
    }
}

/// Exactly `count` vectors, in the order of the texts.
fn vectors_in(reply: &Value, count: usize) -> Option<Vec<Vec<f32>>> {
    let items = reply["data"]
        .as_array()
        .filter(|items| items.len() == count)?;
    let mut vectors = vec![Vec::new(); count];
    for (position, item) in items.iter().enumerate() {
        let numbers = item["embedding"]
            .as_array()?
            .iter()
            .map(|number| number.as_f64().map(|number| number as f32));
        *vectors.get_mut(
            item["index"]
                .as_u64()
                .map_or(position, |index| index as usize),
        )? = numbers.collect::<Option<_>>()?;
    }
    let is_sound = |vector: &Vec<f32>| {
        (1..=MOST_DIMENSIONS).contains(&vector.len())
            && vector.iter().all(|number| number.is_finite())
    };
    vectors.iter().all(is_sound).then_some(vectors)
}
