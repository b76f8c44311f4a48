//! Integer kernels for the encoder and the vector scan. This is the only `unsafe` code, and each kernel has a plain
//! twin that it is tested against: natively here, and in the browser against native results.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
pub mod plain;
#[cfg(target_arch = "wasm32")]
mod wasm;

/// A tile is this many rows of activations by this many columns of weights.
pub const ROWS: usize = 4;
pub const COLUMNS: usize = 8;
/// Vectors are padded with zeros to a multiple of this.
pub const VECTOR_STEP: usize = 32;

/// Two consecutive activations of each row.
pub type ActivationPairs = [[i16; 2]; ROWS];
/// Two consecutive weights of each column.
pub type WeightPairs = [i8; 2 * COLUMNS];

/// The products of four rows with eight columns. The caller keeps the sums within `i32`.
#[inline(always)]
pub fn tile(activations: &[ActivationPairs], weights: &[WeightPairs]) -> [[i32; COLUMNS]; ROWS] {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        return unsafe { avx2::tile(activations, weights) };
    }
    cfg_select! {
        target_arch = "wasm32" => wasm::tile(activations, weights),
        _ => plain::tile(activations, weights),
    }
}

/// The dot products of a query with four stored vectors, whose bytes are `i8`.
#[inline(always)]
pub fn dots(query: &[[i16; VECTOR_STEP]], vectors: [&[[u8; VECTOR_STEP]]; 4]) -> [i32; 4] {
    cfg_select! {
        target_arch = "wasm32" => wasm::dots(query, vectors),
        _ => plain::dots(query, vectors),
    }
}
