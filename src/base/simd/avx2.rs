//! The encoder's kernel for x86-64, which makes the command several times faster.

use super::{ActivationPairs, COLUMNS, ROWS, WeightPairs};
use std::arch::x86_64::*;

#[target_feature(enable = "avx2")]
pub fn tile(activations: &[ActivationPairs], weights: &[WeightPairs]) -> [[i32; COLUMNS]; ROWS] {
    let [mut a, mut b, mut c, mut d] = [_mm256_setzero_si256(); ROWS];
    for (rows, columns) in activations.iter().zip(weights) {
        // SAFETY: each of the two references is to 16 bytes, and neither read needs alignment.
        let (columns, rows) = unsafe {
            (
                _mm_loadu_si128(columns.as_ptr().cast()),
                rows.as_ptr().cast::<[i32; ROWS]>().read_unaligned(),
            )
        };
        let columns = _mm256_cvtepi8_epi16(columns);
        a = _mm256_add_epi32(a, _mm256_madd_epi16(_mm256_set1_epi32(rows[0]), columns));
        b = _mm256_add_epi32(b, _mm256_madd_epi16(_mm256_set1_epi32(rows[1]), columns));
        c = _mm256_add_epi32(c, _mm256_madd_epi16(_mm256_set1_epi32(rows[2]), columns));
        d = _mm256_add_epi32(d, _mm256_madd_epi16(_mm256_set1_epi32(rows[3]), columns));
    }
    // SAFETY: a register is eight plain `i32`.
    unsafe { std::mem::transmute([a, b, c, d]) }
}
