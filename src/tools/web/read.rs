//! Fetches a page, directly or through Jina, and hands it to whoever can turn it into passages.

use super::{PATIENCE, Reader, WebSettings, base, given, search::failure};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        limits::REPLY_BYTES,
        phrase::shortened,
    },
    http::{FetchError, Net, Request, Secrets, Status, encode},
    search::SearchResults,
};
use futures::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WebPage {
    pub url: String,
    /// As the server sent it, with any charset. It may be empty.
    pub content_type: String,
    pub bytes: Vec<u8>,
}

/// Converting and searching take code that the page does not carry, so a worker does them.
pub trait PageReader {
    /// The passages of the page's main content that best match `query`, or without one its first few.
    fn read(
        &self,
        page: WebPage,
        query: Option<String>,
    ) -> LocalBoxFuture<'_, Result<SearchResults>>;
}

pub async fn read(
    reader: Reader,
    settings: &WebSettings,
    net: &Net,
    pages: &dyn PageReader,
    url: &str,
    query: Option<String>,
) -> Result<SearchResults> {
    let url = url.split('#').next().unwrap_or_default();
    let origin = Request::get(url).check().map_err(|wrong| Finding {
        code: Code::BadArguments,
        ..wrong
    })?;
    let article = url
        .get(origin.len()..)
        .and_then(|path| path.strip_prefix("/wiki/"))
        .filter(|_| origin.ends_with(".wikipedia.org"));
    let Content {
        title,
        content_type,
        bytes,
        doubt,
    } = match (reader, article) {
        (Reader::Jina, _) => through_jina(settings, net, url).await?,
        (Reader::Direct, Some(article)) => from_wikipedia(net, &origin, article).await?,
        (Reader::Direct, None) => directly(net, url).await?,
    };

    let is_blank = bytes.trim_ascii().is_empty();
    let page = WebPage {
        url: url.to_owned(),
        content_type,
        bytes,
    };
    let mut found = if is_blank {
        SearchResults::default()
    } else {
        pages.read(page, query).await?
    };
    for passage in found.hits.iter_mut().map(|hit| &mut hit.passage) {
        passage.id = format!("{url}#{}", passage.index);
        (passage.document_id, passage.url) = (url.to_owned(), Some(url.to_owned()));
        if !title.is_empty() {
            passage.title = title.clone();
        }
    }
    if found.hits.is_empty() && found.findings.is_empty() {
        let blank =
            Code::Unreadable.because(phrase!("The page has no text. It may be drawn by scripts."));
        found
            .findings
            .push(blank.fix(phrase!("Try another source.")));
    }
    found.findings.extend(doubt);
    Ok(found)
}

#[derive(Default)]
struct Content {
    /// Empty unless the source gives it apart.
    title: String,
    content_type: String,
    bytes: Vec<u8>,
    /// Why it may not be the whole page.
    doubt: Option<Finding>,
}

async fn directly(net: &Net, url: &str) -> Result<Content> {
    match net.fetch(Request::get(url), REPLY_BYTES, PATIENCE).await {
        Ok(page) if page.is_success() => Ok(Content { content_type: page.content_type, bytes: page.bytes, ..Content::default() }),
        Ok(page) => {
            let code = if Status::of(page.status) == Status::NotFound { Code::NotFound } else { Code::ServerError };
            let refused =
                phrase!("{origin} answered {status} for this page.", origin = page.origin, status = page.status);
            Err(code.because(refused).fix(phrase!("Try another source.")))
        }
        Err(FetchError::Unreachable(origin)) => Err(Code::Unreachable
            .because(phrase!(
                "The browser may not read this page: {origin} does not allow other sites to (CORS), or is down.",
                origin = origin
            ))
            .fix(phrase!("Choose the Jina reader in Settings, or save the page and add it to the library."))),
        Err(FetchError::Other(finding)) => Err(finding),
    }
}

async fn through_jina(settings: &WebSettings, net: &Net, url: &str) -> Result<Content> {
    let key = given(&settings.reader_key);
    // The page's address becomes part of the reader's, and must not step out of it.
    let path = url
        .split('?')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase()
        .replace("%2e", ".");
    if path
        .split(['/', '\\'])
        .any(|step| step.replace(['\t', '\r', '\n'], "") == "..")
    {
        let climbs = phrase!(
            "“{name}” is part of a path, so it cannot be empty or step to another folder.",
            name = "url"
        );
        return Err(Code::BadArguments
            .because(climbs)
            .fix(phrase!("Check the address.")));
    }
    let address = format!(
        "{}/{url}",
        base(&settings.reader_url).unwrap_or("https://r.jina.ai")
    );
    let request = Request::get(address)
        .header("Accept", "application/json")
        .bearer(key)?;
    let fetched = net.fetch(request, REPLY_BYTES, PATIENCE).await?;
    let secrets = Secrets::new(key);
    if !fetched.is_success() {
        return Err(fetched.refusal(&secrets));
    }
    let data = secrets.hide_in(&fetched.json()["data"]);
    // Jina passes on a site's error page, or its test for robots, as if it were the content.
    let warning = data["warning"].as_str().unwrap_or_default();
    let warned = |code: Code| {
        code.because(phrase!(
            "The server reported an error: {message}",
            message = shortened(warning, 300)
        ))
        .fix(phrase!("Try another source."))
    };
    if warning.contains("returned error") || warning.contains("CAPTCHA") {
        return Err(warned(Code::ServerError));
    }
    let content = data["content"]
        .as_str()
        .ok_or_else(|| failure(&fetched, &secrets))?;
    Ok(Content {
        title: data["title"].as_str().unwrap_or_default().to_owned(),
        content_type: "text/markdown; charset=utf-8".into(),
        bytes: content.into(),
        doubt: warning
            .contains("fully loaded")
            .then(|| warned(Code::Unreadable)),
    })
}

/// Wikipedia's articles may not be read by a page, but its API may. Its extracts would lack tables and infoboxes.
async fn from_wikipedia(net: &Net, origin: &str, article: &str) -> Result<Content> {
    let name = article.split('?').next().unwrap_or_default();
    let name = encode::percent_except(name, |byte| {
        byte.is_ascii_alphanumeric() || b"%-._~".contains(&byte)
    });
    let origin = origin
        .replace("http://", "https://")
        .replace(".m.wikipedia.", ".wikipedia.");
    let url = format!(
        "{origin}/w/api.php?action=parse&prop=text&page={name}&redirects=1&disableeditsection=1&disabletoc=1&format=json&formatversion=2&origin=*"
    );
    let fetched = net.fetch(Request::get(url), REPLY_BYTES, PATIENCE).await?;
    let secrets = Secrets::default();
    let reply = fetched.json();
    match reply["parse"]["text"].as_str() {
        Some(html) => Ok(Content {
            title: reply["parse"]["title"]
                .as_str()
                .unwrap_or_default()
                .to_owned(),
            content_type: "text/html; charset=utf-8".into(),
            bytes: html.into(),
            doubt: None,
        }),
        None if reply["error"]["code"] == "missingtitle" => Err(Code::NotFound
            .because(phrase!("Wikipedia has no such article."))
            .fix(phrase!("Check the address."))),
        None if fetched.is_success() => Err(failure(&fetched, &secrets)),
        None => Err(fetched.refusal(&secrets)),
    }
}
