//! Links to pages and headings.

use crate::support::*;
use limpid::{
    ingest::Document,
    library::Chunked,
    publish::{
        links::{PageUrls, page_url, with_anchors},
        results::Link,
    },
};
use proptest::prelude::*;
use serde_json::json;

#[test]
fn a_file_leads_to_the_page_that_its_generator_makes() {
    use PageUrls::*;
    for (base, path, front_matter, style, url) in [
        (
            "/docs",
            "a b/C#.html",
            json!({}),
            Folder,
            "/docs/a%20b/C%23.html",
        ),
        (
            "../",
            "guide/setup.md",
            json!({}),
            Html,
            "../guide/setup.html",
        ),
        (
            "https://x.org/",
            "guide/v1.2.md",
            json!({}),
            Folder,
            "https://x.org/guide/v1.2/",
        ),
        ("/", "guide/README.md", json!({}), Html, "/guide/"),
        (
            "/",
            "guide/README.md",
            json!({}),
            Source,
            "/guide/README.md",
        ),
        ("", "_index.md", json!({}), Folder, "./"),
        (
            "/",
            "guide/a.mdx",
            json!({"slug": "b"}),
            Folder,
            "/guide/b/",
        ),
        ("/", "guide/a.mdx", json!({"slug": "/b"}), Folder, "/b/"),
        (
            "/docs/",
            "guide/a.md",
            json!({"permalink": "/about/"}),
            Html,
            "/docs/about/",
        ),
    ] {
        let mut page = Document::default();
        page.details.fields = front_matter.as_object().unwrap().clone();
        assert_eq!(page_url(base, path, &page, style), url);
    }
}

#[test]
fn headings_get_the_anchors_that_github_gives_them() {
    let text = "# C++ & `Rust`!\n\n## Setup ##\n\nSetup\n-----\n\n## 安装 步骤\n\n## Own {#kept}\n\n## Kept {.wide}\n\n```\n# code\n```\n\n> ## [In](x) a quote\n";
    let expected = "# C++ & `Rust`! {#c--rust}\n\n## Setup ## {#setup}\n\nSetup {#setup-1}\n-----\n\n## 安装 步骤 {#安装-步骤}\n\n## Own {#kept}\n\n## Kept {.wide #kept-1}\n\n```\n# code\n```\n\n> ## [In](x) a quote {#in-a-quote}\n";
    assert_eq!(with_anchors(text), expected);
}

#[test]
fn a_hit_links_to_its_own_heading_where_short_sections_share_a_passage() {
    let text = with_anchors(
        "# Ferry\n\nBoats.\n\n## Times\n\nFerry at noon, see fares.\n\n## Fares\n\nForty kroner.\n",
    );
    let page = Document {
        title: "Ferry".into(),
        url: Some("ferry.html".into()),
        ..document("ferry.md", &text)
    };
    let library = library_of([page]);
    for (query, path, url) in [
        ("boats", "Ferry", "ferry.html#ferry"),
        ("noon", "Ferry › Times", "ferry.html#times"),
        ("ferry noon", "Ferry › Times", "ferry.html#times"),
        ("fares", "Ferry › Fares", "ferry.html#fares"),
    ] {
        let link = Link::of(&search(&library, query).hits[0]);
        assert_eq!((link.path.as_str(), link.url.as_deref()), (path, Some(url)));
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_markdown_can_be_given_anchors(text in "(# |## |\n|\n\n|===|a|é|中| |`|\\{|\\}|\\.b|#|> |\\\\|\\*){0,30}") {
        let anchored = with_anchors(&text);
        let mut rest = anchored.chars();
        prop_assert!(text.chars().all(|character| rest.any(|other| other == character)));
        Chunked::new(document("a.md", &anchored));
    }
}

#[test]
fn a_site_over_a_common_hosts_limit_is_warned_of() {
    let told = |files, bytes| {
        limpid::publish::layout::over_limits(files, bytes)
            .iter()
            .map(ToString::to_string)
            .collect::<String>()
    };
    assert_eq!(told(20_000, 1_000_000_000), "");
    assert!(told(20_001, 0).contains("Cloudflare") && told(1, 1_000_000_001).contains("GitHub"));
}
