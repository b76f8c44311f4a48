//! The parts of the encoder that stay in f32. They use no fused or platform-specific arithmetic, so that a text has
//! the same vector everywhere.

use serde::{Deserialize, Serialize};
use wide::{bytemuck::cast, f32x4, i32x4};

/// Attention works on this many numbers at a time, so the size of a head is a multiple of it.
pub const STRIP: usize = 16;

/// Adding this to a small float leaves the nearest integer in its low bits.
const ROUNDER: f32 = 12_582_912.0;

#[inline(always)]
pub fn rounded(values: f32x4) -> i32x4 {
    cast::<_, i32x4>(values + ROUNDER) - i32x4::splat(ROUNDER.to_bits() as i32)
}

/// `e^x` for `x ≤ 0`, to about five digits.
#[inline(always)]
fn exp(x: f32x4) -> f32x4 {
    let power = x.fast_max(f32x4::splat(-80.0)) * std::f32::consts::LOG2_E;
    let rest = (power - ((power + ROUNDER) - ROUNDER)) * std::f32::consts::LN_2;
    let series = ((((rest * (1.0 / 120.0) + 1.0 / 24.0) * rest + 1.0 / 6.0) * rest + 0.5) * rest
        + 1.0)
        * rest
        + 1.0;
    series * cast::<_, f32x4>((rounded(power) + i32x4::splat(127)) << 23_i32)
}

#[inline(always)]
fn each_four(values: &mut [f32], mut change: impl FnMut(f32x4) -> f32x4) {
    for four in values.as_chunks_mut::<4>().0 {
        *four = change(f32x4::from(*four)).to_array();
    }
}

fn sum(lanes: f32x4) -> f32 {
    let [a, b, c, d] = lanes.to_array();
    (a + b) + (c + d)
}

/// GELU, with formula 7.1.28 of Abramowitz and Stegun for the error function.
pub fn gelu(values: &mut [f32]) {
    each_four(values, |x| {
        let z = x.abs().fast_min(f32x4::splat(10.0)) * std::f32::consts::FRAC_1_SQRT_2;
        let high =
            ((z * 0.000_043_063_8 + 0.000_276_567_2) * z + 0.000_152_014_3) * z + 0.009_270_527;
        let base = ((high * z + 0.042_282_01) * z + 0.070_523_08) * z + 1.0;
        let fourth = (base * base) * (base * base);
        let erf = 1.0 - 1.0 / ((fourth * fourth) * (fourth * fourth));
        (x + x.abs() * erf) * 0.5
    });
}

#[derive(Serialize, Deserialize)]
pub struct Norm {
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
}

impl Norm {
    pub fn fits(&self, width: usize) -> bool {
        [self.weights.len(), self.biases.len()] == [width; 2]
    }

    /// Adds `update` to `states` and normalises each row.
    pub fn add_and_apply(&self, states: &mut [f32], update: &[f32], epsilon: f32) {
        let width = self.weights.len();
        let fours = |values| {
            <[f32]>::as_chunks::<4>(values)
                .0
                .iter()
                .map(|&four| f32x4::from(four))
        };
        for (row, update) in states.chunks_mut(width).zip(update.chunks(width)) {
            let mut update = fours(update);
            let mut total = f32x4::ZERO;
            let mut squares = f32x4::ZERO;
            each_four(row, |x| {
                let x = x + update.next().unwrap_or_default();
                total += x;
                x
            });
            let mean = sum(total) / width as f32;
            each_four(row, |x| {
                squares += (x - mean) * (x - mean);
                x - mean
            });
            let scale = 1.0 / (sum(squares) / width as f32 + epsilon).sqrt();
            let mut factors = fours(&self.weights).zip(fours(&self.biases));
            each_four(row, |x| {
                factors
                    .next()
                    .map_or(x, |(weight, bias)| x * scale * weight + bias)
            });
        }
    }
}

/// The sum of the strips, each times its weight.
#[inline(always)]
fn weighted_sum(weights: &[f32], strips: &[[f32; STRIP]]) -> [f32; STRIP] {
    let [mut a, mut b, mut c, mut d] = [f32x4::ZERO; 4];
    for (&weight, strip) in weights.iter().zip(strips) {
        // Copying the strip whole would be a call to `memory.copy` in wasm.
        let product = |at: usize| {
            f32x4::splat(weight)
                * f32x4::from([strip[at], strip[at + 1], strip[at + 2], strip[at + 3]])
        };
        (a, b, c, d) = (
            a + product(0),
            b + product(4),
            c + product(8),
            d + product(12),
        );
    }
    cast([a, b, c, d])
}

/// Self-attention within each of the sequences in `fused`, each of whose rows holds a query, a key and a value.
pub fn attend(fused: &[f32], lengths: &[usize], width: usize, heads: usize) -> Vec<f32> {
    let mut attended = vec![0.0; fused.len() / 3];
    let mut start = 0;
    for tokens in lengths {
        let end = start + tokens * width;
        attend_within(
            &fused[3 * start..3 * end],
            &mut attended[start..end],
            width,
            heads,
        );
        start = end;
    }
    attended
}

fn attend_within(fused: &[f32], attended: &mut [f32], width: usize, heads: usize) {
    let size = width / heads;
    let tokens = attended.len() / width;
    let mut keys = vec![[0.0; STRIP]; tokens.div_ceil(STRIP) * size];
    let mut values = vec![[0.0; STRIP]; size / STRIP * tokens];
    let mut scores = vec![0.0; tokens.next_multiple_of(STRIP)];
    for head in (0..width).step_by(size) {
        let rows = || fused.chunks(3 * width).enumerate();
        for (token, row) in rows() {
            for (strip, &key) in keys[token / STRIP * size..]
                .iter_mut()
                .zip(&row[width + head..][..size])
            {
                strip[token % STRIP] = key;
            }
            for (part, &strip) in row[2 * width + head..][..size]
                .as_chunks()
                .0
                .iter()
                .enumerate()
            {
                values[part * tokens + token] = strip;
            }
        }
        for (token, row) in rows() {
            for (scores, keys) in scores.as_chunks_mut().0.iter_mut().zip(keys.chunks(size)) {
                *scores = weighted_sum(&row[head..head + size], keys);
            }
            scores[tokens..].fill(-1e30);
            softmax(&mut scores, 1.0 / (size as f32).sqrt());
            let strips = attended[token * width + head..].as_chunks_mut().0;
            for (strip, values) in strips.iter_mut().zip(values.chunks(tokens)) {
                *strip = weighted_sum(&scores, values);
            }
        }
    }
}

fn softmax(scores: &mut [f32], scale: f32) {
    let most = scores
        .as_chunks::<4>()
        .0
        .iter()
        .fold(f32x4::splat(f32::MIN), |most, &four| {
            most.fast_max(four.into())
        });
    let most = most.to_array().into_iter().fold(f32::MIN, f32::max);
    let mut total = f32x4::ZERO;
    each_four(scores, |score| {
        // The floor keeps the products below from becoming subnormal, which is very slow.
        let weight = exp(((score - most) * scale).fast_max(f32x4::splat(-40.0)));
        total += weight;
        weight
    });
    let inverse = 1.0 / sum(total);
    each_four(scores, |weight| weight * inverse);
}
