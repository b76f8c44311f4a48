//! Tells the documents in a folder from what a site's generator leaves beside them.

use crate::base::finding::Finding;
use serde::Serialize;

/// What is read, and what is refused with a remedy because somebody will miss it.
const DOCUMENTS: &str = "md markdown mdx html htm xhtml txt text rst adoc asciidoc org tex csv tsv json jsonl ndjson ipynb \
    docx pptx xlsx zip pdf doc ppt xls odt odp ods rtf epub pages limpid eml mht mhtml xml fodt fods fodp";
const ASSET_FOLDERS: &str = "_static _sources _images _next _astro _nuxt assets static.files pagefind fonts fontawesome css js";
const ASSET_NAMES: &str = "robots.txt sitemap.txt sitemap.xml llms.txt llms-full.txt package.json package-lock.json tsconfig.json \
    _category_.json search_index.json";
/// These are assets only beside built pages.
const BUILT_NAMES: &str = "searchindex search-index search_index search-data search.json index.json manifest.json hashmap.json versions.json";

/// Why a file is left out without a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Skip {
    NotADocument,
    Redirect,
    /// A 404, print, search or contents page.
    GeneratedPage,
    /// An index page that repeats another page.
    Duplicate,
    /// A page that has no text until its scripts run.
    OnlyScripts,
    /// A page that its owner has had ignored, or that has nothing of what is to be indexed.
    NotSelected,
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ')
        .any(|known| !known.is_empty() && known == word)
}

/// `is_built` says that the folder is a generator's output.
pub fn by_name(path: &str, is_built: bool) -> Option<Skip> {
    let path = path.to_lowercase();
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_data = matches!(extension, "json" | "txt") && is_built;
    let is_asset = is_among(ASSET_NAMES, name)
        || (is_built && extension == "xml")
        || (is_data && BUILT_NAMES.split(' ').any(|start| name.starts_with(start)))
        || (is_data
            && folders
                .split('/')
                .any(|folder| is_among(ASSET_FOLDERS, folder)))
        || (is_built
            && folders
                .split('/')
                .any(|folder| matches!(folder, "_static" | "_sources" | "_modules")));
    (is_asset || !is_among(DOCUMENTS, extension)).then_some(Skip::NotADocument)
}

/// The name alone is not enough: a manual may well have a page about `print`, or about the status 404.
pub fn by_content(path: &str, bytes: &[u8]) -> Option<Skip> {
    let page = path
        .strip_suffix("/index.html")
        .or(path.strip_suffix(".html"))?;
    let name = page.rsplit('/').next()?;
    let has = |signs: &[&str]| {
        let html = String::from_utf8_lossy(bytes);
        signs.iter().any(|sign| html.contains(sign))
    };
    let is_generated = match name {
        "404" | "not_found" => name == page || has(&["\"noindex", "<base href"]),
        "print" | "print_page" | "_print" | "toc" => {
            has(&["\"noindex", "window.print", "print-site", "td-print"])
        }
        "search" => has(&["\"noindex", "searchtools.js", "mkdocs-search-results"]),
        "py-modindex" => true,
        _ => name == "genindex" || name.starts_with("genindex-"),
    };
    is_generated.then_some(Skip::GeneratedPage)
}

pub fn by_refusal(refusal: &Finding) -> Option<Skip> {
    if refusal.message == phrase!("The page only leads to another page.") {
        Some(Skip::Redirect)
    } else if refusal.message == phrase!("The page has no text until its scripts run.") {
        Some(Skip::OnlyScripts)
    } else {
        None
    }
}
