//! The kernels for WebAssembly's 128-bit SIMD. They are unrolled by hand, since the search worker is built for size.

use super::{ActivationPairs, COLUMNS, ROWS, VECTOR_STEP, WeightPairs};
use std::arch::wasm32::*;

#[inline(never)]
pub fn tile(activations: &[ActivationPairs], weights: &[WeightPairs]) -> [[i32; COLUMNS]; ROWS] {
    let mut sums = [[i32x4_splat(0); 2]; ROWS];
    for (rows, columns) in activations.iter().zip(weights) {
        // SAFETY: each load reads eight of the 16 bytes, and needs no alignment.
        let (left, right) = unsafe {
            (
                i16x8_load_extend_i8x8(columns.as_ptr()),
                i16x8_load_extend_i8x8(columns[8..].as_ptr()),
            )
        };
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
pub fn dots(query: &[[i16; VECTOR_STEP]], [a, b, c, d]: [&[[u8; VECTOR_STEP]]; 4]) -> [i32; 4] {
    let steps = query
        .len()
        .min(a.len().min(b.len()))
        .min(c.len().min(d.len()));
    let mut sums = [i32x4_splat(0); 4];
    for step in 0..steps {
        macro_rules! add_eights {
            ($($at:literal)*) => {$(
                // SAFETY: each load reads eight of the 32 numbers, and needs no alignment.
                unsafe {
                    let eight = v128_load(query[step][$at..].as_ptr().cast());
                    let product = |vector: &[u8; VECTOR_STEP]| i32x4_dot_i16x8(eight, i16x8_load_extend_i8x8(vector[$at..].as_ptr().cast()));
                    sums[0] = i32x4_add(sums[0], product(&a[step]));
                    sums[1] = i32x4_add(sums[1], product(&b[step]));
                    sums[2] = i32x4_add(sums[2], product(&c[step]));
                    sums[3] = i32x4_add(sums[3], product(&d[step]));
                }
            )*};
        }
        add_eights!(0 8 16 24);
    }
    let fold = |a, b| {
        i32x4_add(
            i32x4_shuffle::<0, 2, 4, 6>(a, b),
            i32x4_shuffle::<1, 3, 5, 7>(a, b),
        )
    };
    // SAFETY: a register is four plain `i32`.
    unsafe { std::mem::transmute(fold(fold(sums[0], sums[1]), fold(sums[2], sums[3]))) }
}
