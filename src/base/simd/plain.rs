//! The kernels without SIMD.

use super::{ActivationPairs, COLUMNS, ROWS, VECTOR_STEP, WeightPairs};

pub fn tile(activations: &[ActivationPairs], weights: &[WeightPairs]) -> [[i32; COLUMNS]; ROWS] {
    let mut sums = [[0_i32; COLUMNS]; ROWS];
    for (rows, columns) in activations.iter().zip(weights) {
        for (sums, [first, second]) in sums.iter_mut().zip(rows) {
            for (sum, [one, two]) in sums.iter_mut().zip(columns.as_chunks().0) {
                *sum = sum.wrapping_add(
                    i32::from(*first) * i32::from(*one) + i32::from(*second) * i32::from(*two),
                );
            }
        }
    }
    sums
}

pub fn dots(query: &[[i16; VECTOR_STEP]], vectors: [&[[u8; VECTOR_STEP]]; 4]) -> [i32; 4] {
    vectors.map(|vector| {
        let pairs = query.as_flattened().iter().zip(vector.as_flattened());
        pairs.fold(0_i32, |sum, (&query, &stored)| {
            sum.wrapping_add(i32::from(query) * i32::from(stored as i8))
        })
    })
}
