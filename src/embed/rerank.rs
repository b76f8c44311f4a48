//! Scores from a server's `/v1/rerank`.

use crate::{base::finding::Result, llm::Client};
use serde_json::{Value, json};

/// A logit for each text.
pub async fn logits(client: &Client, query: &str, texts: &[String]) -> Result<Vec<f32>> {
    client.endpoint.require_model()?;
    if texts.is_empty() {
        return Ok(Vec::new());
    }
    let model = client.endpoint.model.trim();
    let body = json!({"model": model, "query": query, "documents": texts, "top_n": texts.len()});
    let reply = client.json("rerank", Some(&body)).await?;
    let scores =
        in_order(&reply, texts.len()).ok_or_else(|| client.unexpected(&reply.to_string()))?;
    // llama.cpp gives logits, and hosted services give probabilities.
    let are_probabilities = scores.iter().all(|score| (0.0..=1.0).contains(score));
    let logit = |probability: f32| (probability / (1.0 - probability)).ln().clamp(-12.0, 12.0);
    Ok(if are_probabilities {
        scores.into_iter().map(logit).collect()
    } else {
        scores
    })
}

/// One score for each of `count` texts. Servers list them best first.
fn in_order(reply: &Value, count: usize) -> Option<Vec<f32>> {
    let mut scores = vec![None; count];
    for result in reply["results"].as_array()? {
        let score = result["relevance_score"].as_f64()? as f32;
        *scores.get_mut(usize::try_from(result["index"].as_u64()?).ok()?)? =
            score.is_finite().then_some(score);
    }
    scores.into_iter().collect()
}
