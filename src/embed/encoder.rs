//! The BERT encoder: token ids in, one vector out.

use super::{
    Shape,
    layers::{Norm, STRIP, attend, gelu},
    linear::Linear,
};
use crate::base::simd::ROWS;
use serde::{Deserialize, Serialize};

/// Far beyond any sentence encoder, and small enough that no product of two sizes overflows.
const LARGEST: usize = 8192;

/// A model's parts, joined, are this in postcard.
#[derive(Serialize, Deserialize)]
pub struct Weights {
    /// Hugging Face's `tokenizer.json`, without padding and truncation.
    pub tokenizer: String,
    pub tokens: Vec<i8>,
    pub token_scales: Vec<f32>,
    /// With the embedding of the first token type added.
    pub positions: Vec<f32>,
    pub norm: Norm,
    pub layers: Vec<Layer>,
}

#[derive(Serialize, Deserialize)]
pub struct Layer {
    /// Query, key and value as one product.
    pub fused: Linear,
    pub attended: Linear,
    pub attended_norm: Norm,
    pub widened: Linear,
    pub narrowed: Linear,
    pub narrowed_norm: Norm,
}

impl Shape {
    /// Whether the kernels can run a model of this shape.
    pub fn is_supported(&self) -> bool {
        let sizes = [
            self.dimensions,
            self.layers,
            self.heads,
            self.intermediate,
            self.tokens,
        ];
        sizes.iter().all(|size| (1..=LARGEST).contains(size))
            && self.dimensions.is_multiple_of(self.heads * STRIP)
            && self.intermediate.is_multiple_of(STRIP)
            && self.tokens >= 16
    }
}

impl Weights {
    pub fn fit(&self, shape: &Shape) -> bool {
        let Shape {
            dimensions: width,
            intermediate: wide,
            ..
        } = *shape;
        let fits = |layer: &Layer| {
            layer.fused.fits(width, 3 * width)
                && layer.attended.fits(width, width)
                && layer.widened.fits(width, wide)
                && layer.narrowed.fits(wide, width)
                && layer.attended_norm.fits(width)
                && layer.narrowed_norm.fits(width)
        };
        shape.is_supported()
            && Some(self.tokens.len()) == self.token_scales.len().checked_mul(width)
            && self.positions.len() == shape.tokens * width
            && self.norm.fits(width)
            && self.layers.len() == shape.layers
            && self.layers.iter().all(fits)
    }

    /// The vector of at most `shape.tokens` ids, before it is normalised. The weights must [`fit`](Self::fit).
    pub fn encode(&self, shape: &Shape, ids: &[u32]) -> Vec<f32> {
        let width = shape.dimensions;
        let mut states = vec![0.0; ids.len().next_multiple_of(ROWS) * width];
        for (row, &id) in states.chunks_mut(width).zip(ids) {
            if let Some(scale) = self.token_scales.get(id as usize) {
                let values = &self.tokens[id as usize * width..];
                for (state, &value) in row.iter_mut().zip(values) {
                    *state = f32::from(value) * scale;
                }
            }
        }
        self.norm
            .add_and_apply(&mut states, &self.positions, shape.epsilon);
        for layer in &self.layers {
            let attended = attend(&layer.fused.apply(&states), ids.len(), width, shape.heads);
            layer.attended_norm.add_and_apply(
                &mut states,
                &layer.attended.apply(&attended),
                shape.epsilon,
            );
            let mut wide = layer.widened.apply(&states);
            gelu(&mut wide);
            layer.narrowed_norm.add_and_apply(
                &mut states,
                &layer.narrowed.apply(&wide),
                shape.epsilon,
            );
        }
        let mut pooled = vec![0.0; width];
        for row in states
            .chunks(width)
            .take(if shape.pools_first { 1 } else { ids.len() })
        {
            for (sum, state) in pooled.iter_mut().zip(row) {
                *sum += state;
            }
        }
        pooled
    }
}
