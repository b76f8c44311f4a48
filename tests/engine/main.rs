//! The engine's tests, in one program so that they link once.
#![cfg(not(target_arch = "wasm32"))]

mod agent;
mod analyzer;
mod chunks;
mod encoder;
mod library;
mod schema;
mod search;
mod stream;
mod support;
mod translations;
mod vectors;
