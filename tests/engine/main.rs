//! The engine's tests, in one program so that they link once.
#![cfg(not(target_arch = "wasm32"))]

mod agent;
mod analyzer;
mod builtin;
mod check;
mod chunks;
mod command;
mod convert;
mod convert_limits;
mod convert_markup;
mod convert_pdf;
mod convert_records;
mod custom;
mod diagnosis;
mod encoder;
mod fake;
mod formats;
mod fuzz;
mod hosted;
mod library;
mod lint;
mod mcp;
mod memory;
mod publish;
mod remote;
mod replay;
mod responses;
mod schema;
mod search;
mod strategies;
mod stream;
mod support;
mod translations;
mod vectors;
mod web;
mod world;
