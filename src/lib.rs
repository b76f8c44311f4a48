//! Limpid's engine: a knowledge base, typed tools and an agent loop that does no I/O of its own.
//!
//! [`Tool`] is the stable Rust interface. The hidden modules are public only so that the package's own programs and
//! tests can reach them, and may change in any release.

pub use tools::Tool;

#[macro_use]
#[doc(hidden)]
pub mod phrase;

#[doc(hidden)]
pub mod agent;
#[doc(hidden)]
pub mod clock;
#[doc(hidden)]
pub mod embed;
#[doc(hidden)]
pub mod finding;
#[doc(hidden)]
pub mod http;
#[doc(hidden)]
pub mod ingest;
#[doc(hidden)]
pub mod json;
#[doc(hidden)]
pub mod lesson;
#[doc(hidden)]
pub mod library;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod llm;
#[doc(hidden)]
pub mod mcp;
#[doc(hidden)]
pub mod message;
#[doc(hidden)]
pub mod pack;
#[doc(hidden)]
pub mod publish;
#[doc(hidden)]
pub mod questions;
#[doc(hidden)]
pub mod remote;
#[doc(hidden)]
pub mod search;
#[doc(hidden)]
pub mod simd;
#[doc(hidden)]
pub mod store;
#[doc(hidden)]
pub mod toolbox;
#[doc(hidden)]
pub mod tools;
#[doc(hidden)]
pub mod trace;
#[doc(hidden)]
#[cfg(target_arch = "wasm32")]
pub mod web;
#[doc(hidden)]
pub mod workspace;

#[doc(hidden)]
pub mod script;
mod versioned;
