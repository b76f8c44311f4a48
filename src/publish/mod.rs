//! A knowledge base as a static site. The command and the app's export share all of it.

pub mod answer;
pub mod layout;
pub mod links;
pub mod listing;
pub mod results;
#[cfg(feature = "convert")]
pub mod sift;
