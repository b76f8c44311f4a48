//! The browser's side of the engine's traits, and messages between the page and its workers.

mod clock;
pub mod convert_service;
mod database;
mod download;
pub mod embed_service;
mod fetch;
pub mod inquiry_service;
pub mod js;
pub mod lazy;
pub mod library_service;
pub mod serve;
pub mod worker;

pub use clock::{BrowserClock, next_task, sleep};
pub use database::Database;
pub use download::{StaticHost, download};
pub use fetch::Fetch;
