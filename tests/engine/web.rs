use crate::fake::*;
use futures::future::{LocalBoxFuture, ready};
use limpid::{
    Tool,
    base::finding::{Code, Result},
    http::Response,
    search::{Hit, Passage, SearchResults},
    tools::{
        Approval, ToolResult, ToolStatus,
        web::{self, PageReader, WebPage, WebSettings},
    },
};
use serde_json::{Value, json};
use std::rc::Rc;

const KEY: &str = "key-12345678";
const URL: &str = "https://example.org/a?b=c";

/// Gives back what it was given, as one passage.
struct Echo;

impl PageReader for Echo {
    fn read(
        &self,
        page: WebPage,
        query: Option<String>,
    ) -> LocalBoxFuture<'_, Result<SearchResults>> {
        let text = format!(
            "{} {} {}",
            page.content_type,
            String::from_utf8_lossy(&page.bytes),
            query.unwrap_or_default()
        );
        let hit = Hit {
            passage: Passage {
                text,
                index: 3,
                ..Passage::default()
            },
            ..Hit::default()
        };
        Box::pin(ready(Ok(SearchResults {
            hits: vec![hit],
            ..SearchResults::default()
        })))
    }
}

fn tools(settings: Value, server: &Rc<Fake>) -> Vec<Tool> {
    let settings: WebSettings = serde_json::from_value(settings).unwrap();
    assert!(!limpid::base::json::write(&settings).contains(KEY));
    web::tools(&settings, &server.net(), Rc::new(Echo))
}

fn search(provider: &str, server: &Rc<Fake>, query: &str) -> ToolResult {
    let base = (provider == "searxng").then_some("http://127.0.0.1:1/");
    call(
        &tools(
            json!({"search": provider, "apiKey": KEY, "baseUrl": base}),
            server,
        )[0],
        json!({"query": query}),
    )
    .result
}

fn passages(result: ToolResult) -> Vec<Passage> {
    let ToolResult::Found(found) = result else {
        panic!("{result:?}")
    };
    found.hits.into_iter().map(|hit| hit.passage).collect()
}

#[test]
fn nothing_is_on_until_it_is_chosen() {
    let server = Fake::new(|_, _| None);
    assert!(tools(json!({}), &server).is_empty());
    let approvals: Vec<_> = tools(json!({"search": "jina", "reader": "direct"}), &server)
        .iter()
        .map(|tool| tool.spec().approval)
        .collect();
    assert_eq!(approvals, [Approval::NeverRequire, Approval::AlwaysRequire]);
    for provider in ["jina", "tavily", "searxng"] {
        assert_eq!(
            codes(
                &call(
                    &tools(json!({"search": provider}), &server)[0],
                    json!({"query": "a"})
                )
                .result
            ),
            [Code::ConfigMissing]
        );
    }
    assert!(server.requests.borrow().is_empty());
}

#[test]
fn each_provider_gives_passages_with_their_addresses() {
    let results = json!([{"url": URL, "title": "T", "content": "Best"}, {"url": "javascript:x", "content": "No"}, {"url": URL, "content": "Twice"}]);
    let pages = json!({"1": {"index": 2, "fullurl": URL, "extract": "Twice"}, "2": {"index": 1, "fullurl": URL, "extract": "Best"}});
    for (provider, body, asked, has_key) in [
        (
            "wikipedia",
            json!({"query": {"pages": pages}}),
            "https://zh.wikipedia.org/w/api.php?action=query&generator=search&gsrsearch=%E5%85%89%26a%3D%23&",
            false,
        ),
        (
            "jina",
            json!({"data": results}),
            "https://s.jina.ai/?q=%E5%85%89%26a%3D%23",
            true,
        ),
        (
            "tavily",
            json!({"results": results}),
            "https://api.tavily.com/search",
            true,
        ),
        (
            "searxng",
            json!({"results": results}),
            "http://127.0.0.1:1/search?q=%E5%85%89%26a%3D%23&format=json",
            false,
        ),
    ] {
        let server = Fake::always(200, body);
        let [passage] = &passages(search(provider, &server, "光&a=#"))[..] else {
            panic!("{provider}")
        };
        assert_eq!(
            (
                passage.text.as_str(),
                passage.document_id.as_str(),
                passage.url.as_deref()
            ),
            ("Best", URL, Some(URL))
        );
        assert!(
            server.last().url.starts_with(asked),
            "{}",
            server.last().url
        );
        assert_eq!(header(&server.last(), "authorization").is_some(), has_key);
    }
}

#[test]
fn empty_results_and_errors_are_typed() {
    for (provider, status, body, code) in [
        (
            "wikipedia",
            200,
            json!({"batchcomplete": ""}),
            Code::NoMatch,
        ),
        (
            "wikipedia",
            200,
            json!({"error": {"info": "Too long"}}),
            Code::ServerError,
        ),
        ("wikipedia", 200, json!("<html>"), Code::BadReply),
        ("jina", 422, json!({"status": 42206}), Code::NoMatch),
        (
            "jina",
            402,
            json!({"message": "No balance"}),
            Code::RateLimited,
        ),
        ("tavily", 200, json!({"results": []}), Code::NoMatch),
        (
            "tavily",
            401,
            json!({"detail": {"error": format!("Bad {KEY}")}}),
            Code::AuthFailed,
        ),
        ("searxng", 403, json!("Forbidden"), Code::ConfigMissing),
        (
            "searxng",
            200,
            json!({"results": [], "unresponsive_engines": [["bing", "timeout"]]}),
            Code::ServerError,
        ),
    ] {
        let result = search(provider, &Fake::always(status, body), "aurora");
        assert_eq!(
            (codes(&result), result.status() == ToolStatus::Empty),
            (vec![code], code == Code::NoMatch)
        );
        assert!(!json!(result).to_string().contains(KEY));
    }
}

#[test]
fn a_page_is_read_directly_or_through_jina() {
    let read = |reader: &str, server: &Rc<Fake>, url: &str| {
        call(
            &tools(json!({"reader": reader, "apiKey": KEY}), server)[0],
            json!({"url": url, "query": "q"}),
        )
        .result
    };
    let site = Fake::new(|_, _| Some(Response::whole(200, "text/html", "<p>Hi")));
    let passage = &passages(read("direct", &site, &format!("{URL}#top")))[0];
    assert_eq!(
        (
            passage.text.as_str(),
            passage.document_id.as_str(),
            &passage.id
        ),
        ("text/html <p>Hi q", URL, &format!("{URL}#3"))
    );

    let jina = Fake::always(200, json!({"data": {"title": "T", "content": "Hi"}}));
    assert_eq!(passages(read("jina", &jina, URL))[0].title, "T");
    assert_eq!(
        (jina.last().url, header(&jina.last(), "authorization")),
        (format!("https://r.jina.ai/{URL}"), None)
    );

    let wikipedia = Fake::always(200, json!({"parse": {"title": "AT&T", "text": "<p>Hi"}}));
    assert_eq!(
        passages(read(
            "direct",
            &wikipedia,
            "https://en.wikipedia.org/wiki/AT&T"
        ))[0]
            .title,
        "AT&T"
    );
    assert!(
        wikipedia
            .last()
            .url
            .contains("?action=parse&prop=text&page=AT%26T&")
    );

    assert!(
        read("direct", &Fake::new(|_, _| None), URL).findings()[0]
            .to_string()
            .contains("may not read")
    );
    for (reader, server, url, code) in [
        (
            "jina",
            site.clone(),
            "https://example.org/%2e%2e/../admin",
            Code::BadArguments,
        ),
        (
            "direct",
            site.clone(),
            "file:///notes.txt",
            Code::BadArguments,
        ),
        ("direct", Fake::always(404, json!({})), URL, Code::NotFound),
        (
            "direct",
            Fake::new(|_, _| hanging(&[])),
            URL,
            Code::Unreachable,
        ),
        (
            "direct",
            Fake::new(|_, _| Some(Response::whole(200, "", " "))),
            URL,
            Code::Unreadable,
        ),
        (
            "direct",
            Fake::new(|_, _| Some(Response::whole(200, "", vec![0; 20_000_001]))),
            URL,
            Code::LimitExceeded,
        ),
        (
            "jina",
            Fake::always(
                200,
                json!({"data": {"content": "Gone", "warning": "Target URL returned error 404"}}),
            ),
            URL,
            Code::ServerError,
        ),
    ] {
        assert_eq!(codes(&read(reader, &server, url)), [code]);
    }
}

#[test]
fn a_long_query_is_cut_to_what_the_provider_takes_and_says_so() {
    let tavily = Fake::new(|_, body| match body["query"].as_str()?.chars().count() {
        ..=400 => reply(200, json!({"results": [{"url": URL, "content": "Hi"}]})),
        _ => reply(400, json!({"detail": "Query is too long."})),
    });
    let result = search("tavily", &tavily, &"渡轮 ".repeat(200));
    assert_eq!(
        (result.status(), codes(&result)),
        (ToolStatus::Ok, vec![Code::LimitExceeded])
    );
}

#[test]
fn wikipedia_is_asked_for_any_of_the_words_when_no_article_has_them_all() {
    let wikipedia = Fake::new(|request, _| match request.url.contains("%20OR%20") {
        true => reply(
            200,
            json!({"query": {"pages": {"1": {"fullurl": URL, "extract": "Hi"}}}}),
        ),
        false => reply(200, json!({"batchcomplete": ""})),
    });
    let result = search(
        "wikipedia",
        &wikipedia,
        "Which ferries crossed the strait before the bridge opened?",
    );
    assert_eq!(
        (result.status(), codes(&result)),
        (ToolStatus::Ok, vec![Code::WeakMatch])
    );
}

#[test]
fn a_limiter_a_captcha_and_a_half_loaded_page_are_named() {
    let limited = search(
        "searxng",
        &Fake::always(429, json!("Too Many Requests")),
        "ferry",
    );
    assert!(limited.findings()[0].to_string().contains("limiter"));
    for (warning, status) in [
        ("This page maybe requiring CAPTCHA", ToolStatus::Error),
        ("This page maybe not yet fully loaded", ToolStatus::Ok),
    ] {
        let jina = Fake::always(
            200,
            json!({"data": {"content": "Just a moment", "warning": warning}}),
        );
        let result = call(
            &tools(json!({"reader": "jina"}), &jina)[0],
            json!({"url": URL}),
        )
        .result;
        assert!(result.status() == status && result.findings()[0].to_string().contains(warning));
    }
}
