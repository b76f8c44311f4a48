//! The request and the reply of each search provider.

use super::{PATIENCE, SearchProvider, WebSettings, base, given};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        json,
        limits::TOOL_RESULT_BYTES,
        phrase::shortened,
    },
    http::{FetchError, Fetched, Method, Net, Request, Secrets, encode, origin_of},
    ingest::Format,
    search::{Hit, Passage, SearchResults},
    text::{
        script::Script,
        words::{is_stop_word, runs},
    },
};
use SearchProvider::{Jina, Searxng, Tavily, Wikipedia};
use serde_json::{Value, json};

const RESULTS: usize = 5;
/// Of so few, each matters.
const FEW_WORDS: usize = 2;
const LONGEST_EXTRACT: usize = 1500;

pub async fn search(
    provider: SearchProvider,
    settings: &WebSettings,
    net: &Net,
    query: &str,
) -> Result<SearchResults> {
    let longest = match provider {
        Wikipedia => 300,
        Tavily => 400,
        Jina | Searxng => usize::MAX,
    };
    let sent: String = query.chars().take(longest).collect();
    let mut found = search_once(provider, settings, net, &sent).await?;
    // Wikipedia wants every word, which few articles have of a whole sentence.
    let words: Vec<_> = runs(&sent)
        .into_iter()
        .filter(|word| !is_stop_word(&word.to_lowercase()))
        .collect();
    if provider == Wikipedia && found.hits.is_empty() && words.len() > FEW_WORDS {
        let mut any = String::new();
        for word in words {
            let longer = if any.is_empty() {
                word.to_lowercase()
            } else {
                format!("{any} OR {}", word.to_lowercase())
            };
            if longer.chars().count() <= longest {
                any = longer;
            }
        }
        let loose = search_once(provider, settings, net, &any).await?;
        if !loose.hits.is_empty() {
            found = loose;
            found.findings.push(Code::WeakMatch.because(phrase!(
                "No article has all the words of the query. These have some."
            )));
        }
    }
    if sent.len() < query.len() {
        let cause = phrase!(
            "{provider} takes {limit} characters, so the rest of the query was left out.",
            provider = provider.name(),
            limit = longest
        );
        found.findings.push(
            Code::LimitExceeded
                .because(cause)
                .fix(phrase!("Try fewer or more common words.")),
        );
    }
    Ok(found)
}

async fn search_once(
    provider: SearchProvider,
    settings: &WebSettings,
    net: &Net,
    query: &str,
) -> Result<SearchResults> {
    if query.is_empty() {
        let blank = Code::NoMatch.because(phrase!("The query has no words to search for."));
        return Ok(SearchResults {
            findings: vec![blank.fix(phrase!("Type a word or a number."))],
            ..SearchResults::default()
        });
    }
    let secrets = Secrets::new(given(&settings.api_key));
    let own_server = phrase!(
        "The owner of this SearXNG must add json to search.formats, and send a CORS header that allows this page."
    );
    let fetched = match net
        .fetch(
            request(provider, settings, query)?,
            TOOL_RESULT_BYTES,
            PATIENCE,
        )
        .await
    {
        Err(error @ FetchError::Unreachable(_)) if provider == Searxng => {
            return Err(Finding::from(error).fix(own_server));
        }
        fetched => fetched?,
    };
    let body = secrets.hide_in(&fetched.json());
    let results = match (provider, fetched.status) {
        (Jina, 422) if body["status"] == 42206 || fetched.text().contains("No search results") => {
            Vec::new()
        }
        (Searxng, 403) => {
            return Err(Finding {
                code: Code::ConfigMissing,
                ..fetched.refusal(&secrets)
            }
            .fix(own_server));
        }
        (Searxng, 429) => {
            let fix = phrase!(
                "SearXNG’s limiter allows four such searches an hour. Its owner can switch it off, or add your address to pass_ip in limiter.toml."
            );
            return Err(fetched.refusal(&secrets).fix(fix));
        }
        _ if !fetched.is_success() => return Err(fetched.refusal(&secrets)),
        _ => results(provider, &body).ok_or_else(|| failure(&fetched, &secrets))?,
    };

    let mut hits: Vec<Hit> = Vec::new();
    for passage in results.into_iter().filter_map(passage) {
        if hits.len() < RESULTS && hits.iter().all(|hit| hit.passage.id != passage.id) {
            hits.push(Hit {
                passage,
                ..Hit::default()
            });
        }
    }
    let silent_engines = json::plain(&body["unresponsive_engines"]);
    if hits.is_empty() && !silent_engines.is_empty() {
        let said = phrase!(
            "The server reported an error: {message}",
            message = shortened(&silent_engines, 300)
        );
        return Err(Code::ServerError
            .because(said)
            .fix(phrase!("The fault is on the server. Try again later.")));
    }
    let nothing = phrase!(
        "{provider} found nothing for “{query}”.",
        provider = provider.name(),
        query = shortened(query, 200)
    );
    let nothing = Code::NoMatch
        .because(nothing)
        .fix(phrase!("Try fewer or more common words."));
    Ok(SearchResults {
        findings: hits.is_empty().then_some(nothing).into_iter().collect(),
        hits,
        ..SearchResults::default()
    })
}

fn request(provider: SearchProvider, settings: &WebSettings, query: &str) -> Result<Request> {
    let base = base(&settings.base_url);
    let key = given(&settings.api_key);
    let missing = |message| {
        Code::ConfigMissing.because(message).fix(phrase!(
            "Enter it in Settings, or search with Wikipedia, which needs nothing."
        ))
    };
    // A proxy at another address may add the key itself.
    if provider.needs_key() && key.is_none() && base.is_none() {
        return Err(missing(phrase!(
            "Searching with {provider} needs a key.",
            provider = provider.name()
        )));
    }
    match provider {
        Wikipedia => {
            let own = format!("https://{}.wikipedia.org", language(settings, query));
            let query = encode::query(&[("gsrsearch", query)]);
            Ok(Request::get(format!(
                "{}/w/api.php?action=query&generator=search&{query}&gsrlimit={RESULTS}&prop=extracts%7Cinfo&inprop=url&explaintext=1&exintro=1&format=json&origin=*",
                base.unwrap_or(&own).trim_end_matches("/w/api.php")
            )))
        }
        Jina => Request::get(format!(
            "{}/?{}",
            base.unwrap_or("https://s.jina.ai"),
            encode::query(&[("q", query)])
        ))
        .header("Accept", "application/json")
        .header("X-Respond-With", "no-content")
        .bearer(key),
        Tavily => Request::new(
            Method::Post,
            format!(
                "{}/search",
                base.unwrap_or("https://api.tavily.com")
                    .trim_end_matches("/search")
            ),
        )
        .json(&json!({"query": query, "max_results": RESULTS}))
        .bearer(key),
        Searxng => {
            let base = base.ok_or_else(|| {
                missing(phrase!(
                    "Searching with SearXNG needs the address of a server."
                ))
            })?;
            let query = encode::query(&[("q", &without_commands(query)), ("format", "json")]);
            Ok(Request::get(format!(
                "{}/search?{query}",
                base.strip_suffix("/search").unwrap_or(base)
            )))
        }
    }
}

/// To SearXNG a word that begins with one of these picks an engine, a language or a time-out, or redirects elsewhere.
fn without_commands(query: &str) -> String {
    query
        .split_whitespace()
        .map(|word| word.trim_start_matches(['!', ':', '<']))
        .collect::<Vec<_>>()
        .join(" ")
}

fn language<'a>(settings: &'a WebSettings, query: &str) -> &'a str {
    let is_code = |code: &&str| {
        code.bytes()
            .all(|byte| byte.is_ascii_alphabetic() || byte == b'-')
    };
    given(&settings.language)
        .filter(is_code)
        .unwrap_or(match Script::dominant(query) {
            _ if query
                .chars()
                .any(|character| Script::of(character) == Some(Script::Kana)) =>
            {
                "ja"
            }
            Some(Script::Han) => "zh",
            Some(Script::Hangul) => "ko",
            Some(Script::Cyrillic) => "ru",
            Some(Script::Thai) => "th",
            _ => "en",
        })
}

/// The results, best first, or `None` if this is not the provider's reply.
fn results(provider: SearchProvider, body: &Value) -> Option<Vec<&Value>> {
    match provider {
        Wikipedia => {
            let pages = body["query"]["pages"].as_object();
            let mut pages: Vec<_> = pages.into_iter().flat_map(|pages| pages.values()).collect();
            pages.sort_by_key(|page| page["index"].as_u64());
            (!pages.is_empty() || body.get("batchcomplete").is_some()).then_some(pages)
        }
        Jina => Some(body["data"].as_array()?.iter().collect()),
        Tavily | Searxng => Some(body["results"].as_array()?.iter().collect()),
    }
}

/// Wikipedia reports its errors with the status 200.
pub fn failure(fetched: &Fetched, secrets: &Secrets) -> Finding {
    if fetched.json()["error"].is_null() {
        return fetched.unexpected(secrets);
    }
    Code::ServerError.because(phrase!(
        "The server reported an error: {message}",
        message = fetched.message(secrets)
    ))
}

fn passage(result: &Value) -> Option<Passage> {
    let first = |names: &[&str]| {
        names
            .iter()
            .filter_map(|name| result[name].as_str())
            .map(str::trim)
            .find(|text| !text.is_empty())
    };
    let url = first(&["fullurl", "url"])
        .filter(|url| origin_of(url).is_some())?
        .to_owned();
    Some(Passage {
        id: url.clone(),
        document_id: url.clone(),
        title: shortened(first(&["title"]).unwrap_or_default(), 200),
        text: shortened(
            first(&["extract", "description", "content", "title"])?,
            LONGEST_EXTRACT,
        ),
        format: Format::Text,
        url: Some(url),
        ..Passage::default()
    })
}
