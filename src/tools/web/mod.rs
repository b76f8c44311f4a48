//! Searching and reading the web. Both are off until the user chooses who will see the queries and addresses.

mod page;
mod read;
mod search;

pub use page::search_within;
pub use read::{PageReader, WebPage};

use super::{Tool, ToolResult};
use crate::{base::limits, http::Net};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{rc::Rc, time::Duration};

pub const WEB_SEARCH: &str = "web_search";
pub const READ_PAGE: &str = "read_page";

const PATIENCE: Duration = Duration::from_secs(45);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WebSettings {
    pub search: Option<SearchProvider>,
    /// In place of the search provider's own address. SearXNG has none of its own.
    pub base_url: Option<String>,
    /// The search provider's. Like the reader's it is read but never written.
    #[serde(skip_serializing)]
    pub api_key: Option<String>,
    /// Which Wikipedia, such as "de". Without it the script of the query decides.
    pub language: Option<String>,
    pub reader: Option<Reader>,
    /// In place of the Jina reader's own address.
    pub reader_url: Option<String>,
    #[serde(skip_serializing)]
    pub reader_key: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SearchProvider {
    Wikipedia,
    Jina,
    Tavily,
    Searxng,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reader {
    /// The browser fetches the page, which most sites do not allow.
    Direct,
    Jina,
}

impl SearchProvider {
    pub const ALL: [Self; 4] = [Self::Wikipedia, Self::Jina, Self::Tavily, Self::Searxng];

    pub fn name(self) -> &'static str {
        ["Wikipedia", "Jina", "Tavily", "SearXNG"][self as usize]
    }

    pub fn needs_key(self) -> bool {
        matches!(self, Self::Jina | Self::Tavily)
    }
}

/// Searches the public web and returns short extracts, numbered for citing. Use it for what the user's own documents
/// do not cover, such as other companies, general knowledge and recent events.
#[derive(Deserialize, JsonSchema)]
struct Search {
    /// A few key words. They are sent to an outside service, so leave out anything private.
    query: String,
}

/// Reads a web page and returns passages of its main content, numbered for citing. Use it when an extract from a web
/// search is not enough, or when the user gives an address.
#[derive(Deserialize, JsonSchema)]
struct Read {
    /// The full address of the page, beginning with https:// or http://.
    url: String,
    /// Key words to look for in a long page. Leave it out to read the beginning.
    query: Option<String>,
}

/// The tools that these settings switch on.
pub fn tools(settings: &WebSettings, net: &Net, pages: Rc<dyn PageReader>) -> Vec<Tool> {
    let searching = settings.search.map(|provider| {
        let settings = settings.clone();
        let net = net.clone();
        Tool::typed(WEB_SEARCH, async move |Search { query }| {
            limits::check_query(&query)?;
            search::search(provider, &settings, &net, query.trim())
                .await
                .map(ToolResult::Found)
        })
    });
    let reading = settings.reader.map(|reader| {
        let settings = settings.clone();
        let net = net.clone();
        let tool = Tool::typed(READ_PAGE, async move |Read { url, query }| {
            let query = query.filter(|query| !query.trim().is_empty());
            query.as_deref().map(limits::check_query).transpose()?;
            read::read(reader, &settings, &net, &*pages, url.trim(), query)
                .await
                .map(ToolResult::Found)
        });
        // The model chooses the address, and an address can carry data out.
        tool.requiring_approval()
    });
    searching.into_iter().chain(reading).collect()
}

/// A setting that is not blank.
fn given(setting: &Option<String>) -> Option<&str> {
    setting
        .as_deref()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}

/// An address to which a path can be added.
fn base(setting: &Option<String>) -> Option<&str> {
    Some(
        given(setting)?
            .split(['?', '#'])
            .next()?
            .trim_end_matches('/'),
    )
}
