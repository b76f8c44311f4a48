//! What every layer shares: findings and their words, limits, JSON, time, storage and the SIMD kernels.

#[macro_use]
pub mod phrase;

pub mod clock;
pub mod finding;
pub mod json;
pub mod limits;
pub mod preferences;
pub mod simd;
pub mod store;
pub(crate) mod versioned;
