//! The browser's side of the engine's traits, and messages between the page and its workers.

mod clock;
pub mod convert_service;
mod database;
mod download;
pub mod embed_service;
mod fetch;
pub mod js;
pub mod lazy;
pub mod library_service;
pub mod serve;
pub mod values;
mod web_storage;
pub mod worker;

#[doc(hidden)]
pub use crate::compat::browser::*;
pub use clock::{BrowserClock, next_task, sleep};
pub use database::Database;
pub use download::{StaticHost, download};
pub use fetch::{Fetch, answers_opaquely, open_without_cookies};
pub use web_storage::WebStorage;

use crate::http::Net;
use std::rc::Rc;

#[doc(hidden)]
pub fn uncached_net() -> Net {
    Net {
        transport: Rc::new(fetch::UncachedFetch),
        ..net()
    }
}

pub fn net() -> Net {
    Net {
        transport: Rc::new(Fetch),
        clock: Rc::new(BrowserClock),
    }
}
