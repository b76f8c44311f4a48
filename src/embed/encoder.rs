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
        let states = self.states(
            shape,
            self.embedded(shape, ids),
            &[ids.len()],
            shape.pools_first,
        );
        let mut pooled = vec![0.0; width];
        for row in states.chunks(width) {
            for (sum, state) in pooled.iter_mut().zip(row) {
                *sum += state;
            }
        }
        pooled
    }

    /// A row for each id: its embedding and its position's.
    pub fn embedded(&self, shape: &Shape, ids: &[u32]) -> Vec<f32> {
        let width = shape.dimensions;
        let mut rows = self.positions[..ids.len() * width].to_vec();
        for (row, &id) in rows.chunks_mut(width).zip(ids) {
            if let Some(scale) = self.token_scales.get(id as usize) {
                for (state, &value) in row.iter_mut().zip(&self.tokens[id as usize * width..]) {
                    *state += f32::from(value) * scale;
                }
            }
        }
        rows
    }

    /// The last layer's rows for sequences of these lengths, which stand one after another in `embedded`. Packed like
    /// this, short sequences share each pass over the weights. With `only_first`, there is one row for each sequence.
    pub fn states(
        &self,
        shape: &Shape,
        mut embedded: Vec<f32>,
        lengths: &[usize],
        only_first: bool,
    ) -> Vec<f32> {
        let width = shape.dimensions;
        let tokens = embedded.len() / width;
        embedded.resize(tokens.next_multiple_of(ROWS) * width, 0.0);
        let mut states = vec![0.0; embedded.len()];
        self.norm
            .add_and_apply(&mut states, &embedded, shape.epsilon);
        for (number, layer) in (1..).zip(&self.layers) {
            let mut attended = attend(&layer.fused.apply(&states), lengths, width, shape.heads);
            // Nothing reads the other rows after the last attention.
            if only_first && number == self.layers.len() {
                states = first_rows(&states, lengths, width);
                attended = first_rows(&attended, lengths, width);
            }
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
        states.truncate(width * if only_first { lengths.len() } else { tokens });
        states
    }
}

fn first_rows(states: &[f32], lengths: &[usize], width: usize) -> Vec<f32> {
    let mut rows = Vec::new();
    let mut start = 0;
    for length in lengths {
        rows.extend_from_slice(&states[start..start + width]);
        start += length * width;
    }
    rows.resize(lengths.len().next_multiple_of(ROWS) * width, 0.0);
    rows
}
