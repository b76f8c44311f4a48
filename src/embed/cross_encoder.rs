//! A cross-encoder: it reads a question and a text together, and scores how well the one answers the other.

use super::{Shape, encoder::Weights, linear::Linear};
use crate::base::simd::ROWS;
use serde::{Deserialize, Serialize};

/// With its question and their marks, a text is cut to this many tokens.
const LONGEST_PAIR: usize = 128;
/// Pairs are packed up to this many tokens, whose activations still fit in a core's cache.
const TOKENS_AT_ONCE: usize = 256;

/// In a reranker's parts this follows the encoder's weights, in postcard.
#[derive(Serialize, Deserialize)]
pub struct Head {
    pub dense: Linear,
    pub output: Vec<f32>,
    pub bias: f32,
    /// What BERT adds to the tokens of the second text. XLM-RoBERTa has none, and doubles the separator instead.
    pub second_type: Option<Vec<f32>>,
}

impl Head {
    pub fn fits(&self, width: usize) -> bool {
        self.dense.fits(width, width)
            && self.output.len() == width
            && self
                .second_type
                .as_ref()
                .is_none_or(|row| row.len() == width)
    }

    /// A logit for each text.
    pub fn logits(
        &self,
        weights: &Weights,
        shape: &Shape,
        question: &[u32],
        texts: &[Vec<u32>],
    ) -> Vec<f32> {
        let mut logits = Vec::new();
        let mut embedded = Vec::new();
        let mut lengths = Vec::new();
        for (number, text) in (1..).zip(texts) {
            let pair = self.embedded_pair(weights, shape, question, text);
            lengths.push(pair.len() / shape.dimensions);
            embedded.extend(pair);
            if number == texts.len() || embedded.len() >= TOKENS_AT_ONCE * shape.dimensions {
                let firsts = weights.states(shape, std::mem::take(&mut embedded), &lengths, true);
                logits.extend(self.apply(firsts));
                lengths.clear();
            }
        }
        logits
    }

    fn embedded_pair(
        &self,
        weights: &Weights,
        shape: &Shape,
        question: &[u32],
        text: &[u32],
    ) -> Vec<f32> {
        let longest = LONGEST_PAIR.min(shape.tokens);
        let mut ids = vec![shape.start_token];
        ids.extend(question.iter().take(longest / 2));
        ids.push(shape.end_token);
        let second = ids.len();
        if self.second_type.is_none() {
            ids.push(shape.end_token);
        }
        ids.extend(text.iter().take(longest - ids.len() - 1));
        ids.push(shape.end_token);
        let mut rows = weights.embedded(shape, &ids);
        let second_type = self.second_type.iter().flatten().cycle();
        for (state, addition) in rows[second * shape.dimensions..]
            .iter_mut()
            .zip(second_type)
        {
            *state += addition;
        }
        rows
    }

    fn apply(&self, mut firsts: Vec<f32>) -> Vec<f32> {
        let width = self.output.len();
        let count = firsts.len() / width;
        firsts.resize(count.next_multiple_of(ROWS) * width, 0.0);
        let logit = |row: &[f32]| {
            let products = row
                .iter()
                .zip(&self.output)
                .map(|(value, weight)| value.tanh() * weight);
            products.sum::<f32>() + self.bias
        };
        self.dense
            .apply(&firsts)
            .chunks(width)
            .take(count)
            .map(logit)
            .collect()
    }
}
