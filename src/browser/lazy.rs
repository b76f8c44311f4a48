//! The result of calling code that is fetched on first use.

use crate::base::finding::{Code, Finding};

pub type Lazy<T> = Result<T, NotLoaded>;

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
