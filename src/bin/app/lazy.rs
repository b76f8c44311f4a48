//! Code that is fetched on first use, so that the first search stays small however the page grows.
//!
//! Mark a function `#[wasm_split(part, fallible)]` and return a [`Lazy`] from it. Calls to it become asynchronous, and
//! the build moves everything that only it needs into the file `split_part.wasm`.

pub use limpid::browser::lazy::Lazy;
pub use wasm_split_helpers::wasm_split;

use leptos::prelude::AnyView;
use limpid::base::finding::Finding;

/// A view is returned unbuilt, because it must be built under the owner that shows it.
pub type LazyView = Lazy<Box<dyn Fn() -> AnyView + Send + Sync>>;

/// Work that has yet to be awaited. Boxing it keeps its code out of the caller.
pub type LazyTask<T> = Lazy<futures::future::LocalBoxFuture<'static, Result<T, Finding>>>;
