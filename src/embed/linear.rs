//! A linear layer: int8 weights with a scale for each output, times activations quantised to int16 row by row.

use crate::base::simd::{self, ActivationPairs, COLUMNS, ROWS, WeightPairs};
use serde::{Deserialize, Serialize};
use wide::{f32x4, f32x8, i32x8};

/// Activations have outliers, and eight bits would cost them the second decimal of the cosine.
const ACTIVATION_RANGE: f32 = 8191.0;

#[derive(Serialize, Deserialize)]
pub struct Linear {
    /// For each eight outputs, their weights by pairs of inputs.
    weights: Vec<WeightPairs>,
    scales: Vec<f32>,
    biases: Vec<f32>,
}

/// A row as int8, and the scale that gives it back.
pub fn quantised(row: &[f32]) -> (Vec<i8>, f32) {
    let scale = row
        .iter()
        .fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()))
        / 127.0;
    (
        row.iter()
            .map(|value| (value / scale).round() as i8)
            .collect(),
        scale,
    )
}

impl Linear {
    /// From a matrix with a row for each output, as PyTorch stores it.
    pub fn new(matrix: &[f32], biases: Vec<f32>) -> Self {
        let inputs = matrix.len() / biases.len();
        let (rows, scales): (Vec<_>, _) = matrix.chunks(inputs).map(quantised).unzip();
        let mut weights = Vec::new();
        for columns in rows.chunks(COLUMNS) {
            let pairs = |pair: usize| std::array::from_fn(|at| columns[at / 2][2 * pair + at % 2]);
            weights.extend((0..inputs / 2).map(pairs));
        }
        Self {
            weights,
            scales,
            biases,
        }
    }

    pub fn fits(&self, inputs: usize, outputs: usize) -> bool {
        [self.scales.len(), self.biases.len()] == [outputs; 2]
            && self.weights.as_flattened().len() == inputs * outputs
    }

    /// Applies the layer to each row of `input`, whose number must be a multiple of [`ROWS`].
    pub fn apply(&self, input: &[f32]) -> Vec<f32> {
        let outputs = self.biases.len();
        let inputs = self.weights.as_flattened().len() / outputs;
        let (activations, row_scales) = quantised_activations(input, inputs);
        let mut output = vec![0.0; row_scales.len() * outputs];
        let factors = self
            .scales
            .as_chunks::<COLUMNS>()
            .0
            .iter()
            .zip(self.biases.as_chunks::<COLUMNS>().0);
        for (block, (weights, (&scales, &biases))) in
            self.weights.chunks(inputs / 2).zip(factors).enumerate()
        {
            let scales = f32x8::from(scales);
            let biases = f32x8::from(biases);
            for (group, activations) in activations.chunks(inputs / 2).enumerate() {
                for (row, sums) in (group * ROWS..).zip(&simd::tile(activations, weights)) {
                    let values =
                        i32x8::from(*sums).round_float() * (scales * row_scales[row]) + biases;
                    output.as_chunks_mut().0[row * (outputs / COLUMNS) + block] = values.to_array();
                }
            }
        }
        output
    }
}

fn quantised_activations(input: &[f32], width: usize) -> (Vec<ActivationPairs>, Vec<f32>) {
    // The sum of a whole row of the largest products must stay within `i32`.
    let range = ACTIVATION_RANGE.min((i32::MAX as usize / 128 / width) as f32);
    let mut packed = vec![ActivationPairs::default(); input.len() / 2 / ROWS];
    let mut scales = Vec::new();
    for (row, values) in input.chunks(width).enumerate() {
        let values = values.as_chunks::<4>().0;
        let most = values.iter().fold(f32x4::splat(1e-20), |most, &four| {
            most.fast_max(f32x4::from(four).abs())
        });
        let scale = most.to_array().into_iter().fold(0.0, f32::max) / range;
        let inverse = f32x4::splat(1.0 / scale);
        for (&four, pairs) in values
            .iter()
            .zip(packed[row / ROWS * width / 2..].as_chunks_mut::<2>().0)
        {
            let [a, b, c, d] = super::layers::rounded(f32x4::from(four) * inverse).to_array();
            (pairs[0][row % ROWS], pairs[1][row % ROWS]) =
                ([a as i16, b as i16], [c as i16, d as i16]);
        }
        scales.push(scale);
    }
    (packed, scales)
}
