//! Talking to a model: a server's, or the built-in one.
//!
//! The client is our own because async-openai has no place for reasoning, and larger frameworks cost too many bytes.

pub mod builtin;
pub mod chat;
pub mod check;
mod client;
mod endpoint;
pub mod providers;
mod refusal;
mod responses;
pub mod sse;
mod think;
mod wire;

pub use crate::http::origin_of;
pub use client::{Client, RemoteModel};
pub use endpoint::{Api, Endpoint};
pub use wire::{ReplyReader, route_and_body};

use crate::{
    http::Failure,
    message::{Delta, ModelRequest, Reply},
};
use futures::future::LocalBoxFuture;

pub trait Model {
    /// Where its requests go, without the key. `None` for the built-in model.
    fn endpoint(&self) -> Option<Endpoint>;

    /// Makes one attempt. Whether to make another is the run's decision, so that it shows in the log.
    fn reply<'a>(
        &'a self,
        request: &'a ModelRequest,
        on_delta: &'a dyn Fn(Delta),
    ) -> LocalBoxFuture<'a, Result<Reply, Failure>>;
}
