//! Vectors as int8, and the cosine of a query with them.
//!
//! ```text
//! batch = row …
//! row   = fingerprint:u64  scale:f32  value:i8 × dimensions, padded to a multiple of 32        (little-endian)
//! ```
//! A row is one window of the passage whose text has that fingerprint. The rows of a passage follow each other.

use crate::base::finding::{Code, Finding};
use crate::base::simd::{self, VECTOR_STEP};
use serde::{Deserialize, Serialize};

pub const MOST_DIMENSIONS: usize = 8192;
const HEAD_BYTES: usize = 12;

/// What made some vectors. Those of two embedders are never compared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Embedder {
    pub id: String,
    pub name: String,
    pub multilingual: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueryVector {
    pub embedder: String,
    pub values: Vec<f32>,
}

pub fn row_bytes(dimensions: usize) -> usize {
    HEAD_BYTES + dimensions.next_multiple_of(VECTOR_STEP)
}

/// The vector at unit length as whole numbers up to `range`, padded, and the scale that gives it back.
fn quantised(vector: &[f32], range: f32) -> (Vec<i16>, f32) {
    let most = vector
        .iter()
        .fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
    let mut whole: Vec<_> = vector
        .iter()
        .map(|value| (value / most * range).round() as i16)
        .collect();
    whole.resize(vector.len().next_multiple_of(VECTOR_STEP), 0);
    let length = whole
        .iter()
        .map(|&value| f64::from(value) * f64::from(value))
        .sum::<f64>()
        .sqrt();
    (whole, (1.0 / length.max(1.0)) as f32)
}

pub fn write_row(batch: &mut Vec<u8>, fingerprint: u64, vector: &[f32]) {
    let (values, scale) = quantised(vector, 127.0);
    batch.extend(fingerprint.to_le_bytes());
    batch.extend(scale.to_le_bytes());
    batch.extend(values.into_iter().map(|value| value as u8));
}

pub fn fingerprint_of(row: &[u8]) -> u64 {
    row.first_chunk().copied().map_or(0, u64::from_le_bytes)
}

#[inline(always)]
fn scale_and_values(row: &[u8]) -> (f32, &[u8]) {
    let Some((&[.., a, b, c, d], values)) = row.split_first_chunk::<HEAD_BYTES>() else {
        return (0.0, &[]);
    };
    (f32::from_le_bytes([a, b, c, d]), values)
}

/// A query, ready to be compared with rows.
pub struct Probe {
    values: Vec<i16>,
    scale: f32,
}

impl Probe {
    pub fn new(query: &[f32]) -> Self {
        // Eleven bits keep the longest vector's sum within `i32`.
        let (values, scale) = quantised(query, 2047.0);
        Self { values, scale }
    }

    /// Appends the cosine with each row of a batch.
    #[inline(never)]
    pub fn scan(&self, batch: &[u8], cosines: &mut Vec<f32>) {
        let length = row_bytes(self.values.len());
        let start = cosines.len();
        let count = batch.len() / length;
        // Four rows from four distant places, since memory serves several streams faster than one.
        let quarter = count.div_ceil(4);
        cosines.resize(start + 4 * quarter, 0.0);
        for first in 0..quarter {
            let row = |part: usize| {
                scale_and_values(
                    &batch[(first + part * quarter).min(count - 1) * length..][..length],
                )
            };
            let rows = [row(0), row(1), row(2), row(3)];
            let values = [
                rows[0].1.as_chunks().0,
                rows[1].1.as_chunks().0,
                rows[2].1.as_chunks().0,
                rows[3].1.as_chunks().0,
            ];
            for (part, dot) in simd::dots(self.values.as_chunks().0, values)
                .into_iter()
                .enumerate()
            {
                cosines[start + first + part * quarter] = dot as f32 * (rows[part].0 * self.scale);
            }
        }
        cosines.truncate(start + count);
    }
}

pub fn wrong_length(model: &str, got: usize, expected: usize) -> Finding {
    Code::BadReply
        .because(phrase!(
            "“{model}” gave a vector of {got} dimensions, where its others have {expected}. They cannot be compared.",
            model = model,
            got = got,
            expected = expected
        ))
        .fix(phrase!("If the server now runs another model, enter that model’s name in Settings, and everything is embedded again."))
}
