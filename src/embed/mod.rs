//! Text to vectors: with a BERT model that runs here, or through a server's `/v1/embeddings`.
//!
//! The encoder is our own because the general runtimes are slower in wasm, and ten to a hundred times its size.

#[cfg(feature = "models")]
pub mod convert;
#[cfg(feature = "models")]
mod encoder;
pub mod endpoint;
mod files;
#[cfg(feature = "models")]
mod layers;
#[cfg(feature = "models")]
mod linear;
#[cfg(feature = "models")]
mod local;
#[cfg(feature = "models")]
pub mod prune;

#[cfg(all(feature = "models", not(target_arch = "wasm32")))]
pub mod threads;

pub use files::{MODEL_FILE, ModelInfo, ModelPart, Shape};
#[cfg(feature = "models")]
pub use local::LocalModel;
