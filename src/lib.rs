//! Limpid's engine: a knowledge base, typed tools and an agent loop.
//!
//! The stable Rust interface is what this page shows: make [`Tool`]s, give them to an [`Agent`] with a [`ChatModel`],
//! and ask. The hidden modules are public so that the package's own programs and tests can reach them.

// The layers, from the bottom up. Each uses only those before it, which `tests/engine/layers.rs` enforces.
#[macro_use]
#[doc(hidden)]
pub mod base;

#[doc(hidden)]
pub mod text;

#[doc(hidden)]
pub mod claims;

#[doc(hidden)]
pub mod http;

#[doc(hidden)]
pub mod ingest;

#[doc(hidden)]
pub mod search;

#[doc(hidden)]
pub mod quote;

#[doc(hidden)]
pub mod library;

#[doc(hidden)]
pub mod remote;

#[doc(hidden)]
pub mod tools;

#[doc(hidden)]
pub mod llm;

#[doc(hidden)]
pub mod embed;

#[doc(hidden)]
pub mod trace;

#[doc(hidden)]
pub mod agent;

#[doc(hidden)]
pub mod diagnosis;

#[doc(hidden)]
pub mod simulated;

#[doc(hidden)]
pub mod workspace;

#[doc(hidden)]
pub mod publish;

#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod browser;

#[cfg(not(target_arch = "wasm32"))]
#[doc(hidden)]
pub mod native;

mod facade;

mod compat;

#[doc(hidden)]
pub use compat::root::*;
pub use facade::{Agent, Answer, ChatModel, Problem};
pub use tools::Tool;
