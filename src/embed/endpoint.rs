//! Embeddings from a server's `/v1/embeddings`.

use crate::{
    base::finding::{Code, Finding, Result},
    llm::{Client, Endpoint},
    search::vectors::{Embedder, MOST_DIMENSIONS},
};
use serde_json::{Value, json};
use std::cell::Cell;

const FIRST_BATCH: usize = 64;
/// A text this short is not what the server finds too long.
const SHORTEST_WINDOW: usize = 200;

pub struct RemoteEmbedder {
    client: Client,
    /// Shrinks to what this server takes: some allow only ten texts.
    batch: Cell<usize>,
}

/// Nothing tells what a server's model knows, so it is trusted with any language.
pub fn embedder_of(endpoint: &Endpoint) -> Embedder {
    let name = endpoint.model.trim().to_owned();
    Embedder {
        id: format!("{name} {}", endpoint.without_secrets().url("embeddings")),
        name,
        multilingual: true,
    }
}

impl RemoteEmbedder {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            batch: Cell::new(FIRST_BATCH),
        }
    }

    pub async fn query(&self, text: &str) -> Result<Vec<f32>> {
        Ok(self
            .passages(&[text.to_owned()])
            .await?
            .swap_remove(0)
            .swap_remove(0))
    }

    /// The vectors of each text: one, unless the server refuses its length and it is sent in halves.
    pub async fn passages(&self, texts: &[String]) -> Result<Vec<Vec<Vec<f32>>>> {
        self.client.endpoint.require_model()?;
        let mut vectors = vec![Vec::new(); texts.len()];
        // A stack, with the next window on top.
        let mut waiting: Vec<(usize, &str)> =
            texts.iter().map(String::as_str).enumerate().rev().collect();
        let mut size = self.batch.get();
        while !waiting.is_empty() {
            let batch: Vec<_> = waiting.iter().rev().take(size).copied().collect();
            match (self.request(&batch).await, &batch[..]) {
                (Ok(embedded), _) => {
                    waiting.truncate(waiting.len() - batch.len());
                    for (&(owner, _), vector) in batch.iter().zip(embedded) {
                        vectors[owner].push(vector);
                    }
                    self.batch.set(size.max(self.batch.get() / 2));
                }
                (Err(refusal), &[(owner, text)])
                    if is_about_size(&refusal) && text.len() > SHORTEST_WINDOW =>
                {
                    let (first, second) = text.split_at(text.floor_char_boundary(text.len() / 2));
                    waiting.splice(waiting.len() - 1.., [(owner, second), (owner, first)]);
                }
                (Err(refusal), [_, _, ..]) if is_about_size(&refusal) => size = batch.len() / 2,
                (Err(refusal), _) => return Err(refusal),
            }
        }
        Ok(vectors)
    }

    async fn request(&self, batch: &[(usize, &str)]) -> Result<Vec<Vec<f32>>> {
        let input: Vec<_> = batch.iter().map(|(_, text)| text).collect();
        let body = json!({"model": self.client.endpoint.model.trim(), "input": input});
        let reply = self.client.json("embeddings", Some(&body)).await?;
        vectors_in(&reply, batch.len()).ok_or_else(|| self.client.unexpected(&reply.to_string()))
    }
}

fn is_about_size(refusal: &Finding) -> bool {
    let message = refusal.message.to_string().to_lowercase();
    matches!(refusal.code, Code::ServerError | Code::LimitExceeded)
        && [
            "413", "large", "long", "batch", "maximum", "exceed", "limit", "at most",
        ]
        .iter()
        .any(|word| message.contains(word))
}

/// Exactly `count` vectors of one length, in the order of the texts.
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
    let dimensions = vectors.first()?.len();
    let is_sound = |vector: &Vec<f32>| {
        vector.len() == dimensions && vector.iter().all(|number| number.is_finite())
    };
    ((1..=MOST_DIMENSIONS).contains(&dimensions) && vectors.iter().all(is_sound)).then_some(vectors)
}
