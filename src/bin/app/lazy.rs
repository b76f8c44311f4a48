//! Code that is fetched on first use, so that the first search stays small however the page grows.
//!
//! Mark a function `#[wasm_split(part, fallible)]` and return a [`Lazy`] from it. Calls to it become asynchronous, and
//! the build moves everything that only it needs into the file `split_part.wasm`.

pub use wasm_split_helpers::wasm_split;

use leptos::prelude::AnyView;
use limpid::{
    finding::{Code, Finding},
    phrase,
};

pub type Lazy<T> = Result<T, NotLoaded>;

/// A view is returned unbuilt, because it must be built under the owner that shows it.
pub type LazyView = Lazy<Box<dyn Fn() -> AnyView + Send + Sync>>;

/// Work that has yet to be awaited. Boxing it keeps its code out of the caller.
pub type LazyTask<T> = Lazy<futures::future::LocalBoxFuture<'static, Result<T, Finding>>>;

pub struct NotLoaded;

impl From<wasm_split_helpers::SplitLoaderError> for NotLoaded {
    fn from(_: wasm_split_helpers::SplitLoaderError) -> Self {
        Self
    }
}

impl From<NotLoaded> for Finding {
    fn from(_: NotLoaded) -> Self {
        Code::Unreachable
            .because(phrase!("This part of Limpid could not be loaded."))
            .fix(phrase!("Reload the page while online."))
    }
}
