//! The kernels for WebAssembly's 128-bit SIMD. They are unrolled by hand, since the workers are built for size.

use super::{ActivationPairs, COLUMNS, ROWS, VECTOR_STEP, WeightPairs};
use std::arch::wasm32::*;

#[inline(never)]
pub fn tile(activations: &[ActivationPairs], weights: &[WeightPairs]) -> [[i32; COLUMNS]; ROWS] {
    let mut sums = [[i32x4_splat(0); 2]; ROWS];
    for (rows, columns) in activations.iter().zip(weights) {
        // SAFETY: each load reads eight of the 16 bytes, and needs no alignment.
        let (left, right) =
            unsafe { (i16x8_load_extend_i8x8(columns.as_ptr()), i16x8_load_extend_i8x8(columns[8..].as_ptr())) };
        macro_rules! add_rows {
            ($($row:literal)*) => {$(
                // SAFETY: a pair is four bytes, and the load needs no alignment.
                let pair = unsafe { v128_load32_splat(rows[$row].as_ptr().cast()) };
                sums[$row][0] = i32x4_add(sums[$row][0], i32x4_dot_i16x8(pair, left));
                sums[$row][1] = i32x4_add(sums[$row][1], i32x4_dot_i16x8(pair, right));
            )*};
        }
        add_rows!(0 1 2 3);
    }
    // SAFETY: two registers are eight plain `i32`.
    unsafe { std::mem::transmute(sums) }
}

#[inline(always)]
pub fn dot(query: &[[i16; VECTOR_STEP]], vector: &[[u8; VECTOR_STEP]]) -> i32 {
    let mut sum = i32x4_splat(0);
    for (query, vector) in query.iter().zip(vector) {
        macro_rules! product {
            ($at:literal) => {
                // SAFETY: each load reads eight of the 32 numbers, and needs no alignment.
                unsafe {
                    i32x4_dot_i16x8(
                        v128_load(query[$at..].as_ptr().cast()),
                        i16x8_load_extend_i8x8(vector[$at..].as_ptr().cast()),
                    )
                }
            };
        }
        let halves = [i32x4_add(product!(0), product!(8)), i32x4_add(product!(16), product!(24))];
        sum = i32x4_add(sum, i32x4_add(halves[0], halves[1]));
    }
    let sum = i32x4_add(sum, i32x4_shuffle::<2, 3, 0, 1>(sum, sum));
    i32x4_extract_lane::<0>(sum).wrapping_add(i32x4_extract_lane::<1>(sum))
}
