//! Text to vectors, and a question with a text to a score: by a BERT model that runs here, or by a server.
//!
//! The encoder is our own because the general runtimes are slower in wasm, and ten to a hundred times its size.

#[cfg(feature = "models")]
pub mod convert;
#[cfg(feature = "models")]
mod cross_encoder;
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
pub mod rerank;

#[cfg(all(feature = "models", not(target_arch = "wasm32")))]
pub mod threads;

pub use files::{MODEL_FILE, ModelInfo, ModelPart, Shape};
#[cfg(feature = "models")]
pub use local::LocalModel;
