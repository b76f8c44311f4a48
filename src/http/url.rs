//! Web addresses, read by the browser's own parser or, natively, by one that follows the same standard.

/// An http or https address with no user name or password, in its normal form.
pub struct Url {
    pub origin: String,
    /// An IPv6 address is in brackets.
    pub host: String,
    /// Empty for the scheme's default.
    pub port: String,
    pub path: String,
    /// With its `?`, or empty.
    pub query: String,
}

impl Url {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        // Without its slashes, `fetch` would take an address as relative to the page, and go to another origin.
        let is_web = ["http://", "https://"].iter().any(|start| {
            text.get(..start.len())
                .is_some_and(|own| own.eq_ignore_ascii_case(start))
        });
        if is_web { parse(text) } else { None }
    }
}

#[cfg(target_arch = "wasm32")]
fn parse(text: &str) -> Option<Url> {
    let url = web_sys::Url::new(text).ok()?;
    // Chromium escapes characters of a host that the standard refuses, such as a space.
    if !url.username().is_empty() || !url.password().is_empty() || url.hostname().contains('%') {
        return None;
    }
    Some(Url {
        origin: url.origin(),
        host: url.hostname(),
        port: url.port(),
        path: url.pathname(),
        query: url.search(),
    })
}

#[cfg(not(target_arch = "wasm32"))]
fn parse(text: &str) -> Option<Url> {
    let url = url::Url::parse(text).ok()?;
    if !url.username().is_empty() || url.password().is_some() {
        return None;
    }
    Some(Url {
        origin: url.origin().ascii_serialization(),
        host: url.host_str()?.to_owned(),
        port: url.port().map(|port| port.to_string()).unwrap_or_default(),
        path: url.path().to_owned(),
        query: url
            .query()
            .map(|query| format!("?{query}"))
            .unwrap_or_default(),
    })
}

/// The scheme, host and port of an http or https address.
pub fn origin_of(url: &str) -> Option<String> {
    Url::parse(url).map(|url| url.origin)
}
