//! The paths and names of the first release, so that programs written against it still compile.
//!
//! Nothing in the package uses them. Each module here is re-exported by the one that its items were in.

pub(crate) mod root {
    #[cfg(target_arch = "wasm32")]
    pub use crate::browser as web;
    pub use crate::{
        base::{clock, finding, json, limits, phrase, simd, store},
        library::pack,
        text::script,
        tools::mcp,
        workspace::{lesson, questions, toolbox},
    };

    pub mod message {
        pub use crate::{
            llm::message::*,
            tools::{Approval, ToolSpec},
        };
    }
}

pub(crate) mod agent {
    pub use crate::agent::budget as memory;
}

pub(crate) mod analyzer {
    pub use crate::text::fold_han;
}

pub(crate) mod builtin_tools {
    pub use crate::library::Knowledge;
}

pub(crate) mod http {
    pub use crate::http::FetchError as Trouble;
}

pub(crate) mod ingest {
    pub use crate::text::{markdown_options, sentences};
}

pub(crate) mod llm {
    pub use crate::{
        http::{origin_of, sse},
        llm::probe as check,
        simulated as builtin,
    };
}

pub(crate) mod search {
    pub use crate::search::SearchResults as Found;
}

pub(crate) mod spelling {
    pub use crate::search::spelling::edit_distance as slips;
}

pub(crate) mod tools {
    use crate::{
        llm::providers::Provider,
        tools::{Lint, ToolSpec, lint_tools},
    };

    pub fn lint(specs: &[ToolSpec], instructions: &str, base_url: &str) -> Vec<Lint> {
        lint_tools(
            specs,
            instructions,
            Provider::at(base_url).map(|provider| provider.name),
        )
    }
}

pub(crate) mod trace {
    pub use crate::{
        diagnosis::{Diagnosis, Layer, Link, LinkState, Remedy, to_markdown},
        text::citations,
        trace::{Decision as Verdict, ParsedReply as Reading},
    };
}

pub(crate) mod workspace {
    pub use crate::base::limits::MOST_STEPS;
}

#[cfg(all(feature = "models", not(target_arch = "wasm32")))]
pub(crate) mod threads {
    use crate::{base::finding::Result, embed::LocalModel};
    use rayon::prelude::*;

    pub fn on_all_cores<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
        items.par_iter().map(&work).collect()
    }

    impl LocalModel {
        #[doc(hidden)]
        pub fn open(folder: &std::path::Path) -> Result<Self> {
            Self::read(|file| {
                std::fs::read(folder.join(file))
                    .map_err(|_| folder.join(file).display().to_string())
            })
        }
    }
}

#[cfg(target_arch = "wasm32")]
pub(crate) mod browser {
    pub mod inquiry_service {
        pub use crate::browser::library_service::{
            LazyCall as Inquiry, lazy_calls::answer_call as answer,
        };
    }
}

#[cfg(target_arch = "wasm32")]
pub(crate) mod js {
    pub fn normalize(text: &str, form: &str) -> String {
        js_sys::JsString::from(text).normalize(form).into()
    }
}

#[cfg(target_arch = "wasm32")]
pub(crate) mod library_service {
    pub use crate::browser::library_service::{LazyCall as Later, lazy_calls as later};
}
