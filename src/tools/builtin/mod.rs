//! The tools that every workspace has.

pub mod arithmetic;

#[doc(hidden)]
pub use crate::compat::builtin_tools::*;

use super::{Tool, ToolResult};
use crate::{
    base::{
        clock::Clock,
        finding::{Code, Result},
    },
    library::{self, Listing},
    search::{Filter, Hit, SearchRequest, SearchResults, Stage},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::rc::Rc;

pub const SEARCH_KNOWLEDGE: &str = "search_knowledge";
pub const READ_PASSAGE: &str = "read_passage";
pub const LIST_DOCUMENTS: &str = "list_documents";
pub const CALCULATE: &str = "calculate";
pub const CURRENT_TIME: &str = "current_time";

pub const PASSAGES_PER_SEARCH: usize = 5;
const DOCUMENTS_PER_PAGE: usize = 50;
/// The first part of an IANA time zone's name. The second is a city, which is often all that a model gives.
const AREAS: [&str; 8] = [
    "Africa",
    "America",
    "Asia",
    "Atlantic",
    "Australia",
    "Europe",
    "Indian",
    "Pacific",
];

/// Searches the user's own documents and returns the best passages, numbered for citing. Use it for any question
/// that those documents might answer.
#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Key words or a short question, in the language of the documents.
    query: String,
    /// An id, to search that document alone.
    document: Option<String>,
}

/// Reads the text before and after a passage that stops short of the answer.
#[derive(Deserialize, JsonSchema)]
struct Read {
    /// Of a passage, such as "manual.md#3", or of a document.
    id: String,
    /// Passages on each side, by default 1.
    #[schemars(range(min = 0, max = 3))]
    around: Option<usize>,
}

/// Lists the titles and ids of the user's documents. It does not tell what they say.
#[derive(Deserialize, JsonSchema)]
struct List {
    /// Text in the title or id.
    containing: Option<String>,
    /// How many documents to skip.
    offset: Option<usize>,
}

/// Works out an arithmetic expression. Use it instead of calculating in your head.
#[derive(Deserialize, JsonSchema)]
struct Calculate {
    /// For example "(82 - 61) / 61 * 100". Also % ^ pi e sqrt abs round floor ceil ln log exp sin cos tan min max.
    expression: String,
}

/// Gives today's date, the day of the week and the current time in a time zone.
#[derive(Deserialize, JsonSchema)]
struct CurrentTime {
    /// An IANA time zone such as "Asia/Shanghai". By default the user's.
    time_zone: Option<String>,
}

pub fn all(knowledge: &Rc<dyn library::Knowledge>, clock: Rc<dyn Clock>) -> Vec<Tool> {
    let [searched, read_from, listed] = [(); 3].map(|()| knowledge.clone());
    vec![
        Tool::typed(SEARCH_KNOWLEDGE, async move |arguments| {
            search(&*searched, arguments).await
        }),
        Tool::typed(READ_PASSAGE, async move |arguments| {
            read(&*read_from, arguments).await
        }),
        Tool::typed(LIST_DOCUMENTS, async move |arguments| {
            list(&*listed, arguments).await
        }),
        Tool::typed(CALCULATE, async |arguments| calculate(arguments)),
        Tool::typed(CURRENT_TIME, async move |arguments| {
            current_time(&*clock, arguments)
        }),
    ]
}

async fn search(
    knowledge: &dyn library::Knowledge,
    Search { query, document }: Search,
) -> Result<ToolResult> {
    let filter = Filter {
        documents: document.filter(|id| !id.is_empty()).map(|id| vec![id]),
        ..Filter::default()
    };
    let request = SearchRequest {
        limit: PASSAGES_PER_SEARCH,
        filter,
        stage: Stage::Answering,
        ..SearchRequest::new(&query)
    };
    knowledge.search(request).await.map(ToolResult::Found)
}

async fn read(knowledge: &dyn library::Knowledge, Read { id, around }: Read) -> Result<ToolResult> {
    let numbered = id
        .rsplit_once('#')
        .and_then(|(document, index)| Some((document, index.parse::<usize>().ok()?)));
    let (document, index) = numbered.unwrap_or((&id, 0));
    let around = around.unwrap_or(1);
    let passages = knowledge
        .passages(
            document.to_owned(),
            index.saturating_sub(around)..index.saturating_add(around + 1),
        )
        .await?;
    if passages.iter().all(|passage| passage.index != index) {
        let absent = Code::NotFound.because(phrase!("There is no passage “{id}”.", id = id));
        return Err(absent.fix(phrase!("Use an id that a search returned.")));
    }
    let hits = passages
        .into_iter()
        .map(|passage| Hit {
            passage,
            ..Hit::default()
        })
        .collect();
    Ok(ToolResult::Found(SearchResults {
        hits,
        ..SearchResults::default()
    }))
}

async fn list(
    knowledge: &dyn library::Knowledge,
    List { containing, offset }: List,
) -> Result<ToolResult> {
    let containing = containing.unwrap_or_default();
    let offset = offset.unwrap_or(0);
    let Listing { total, documents } = knowledge
        .list(
            containing.clone(),
            offset..offset.saturating_add(DOCUMENTS_PER_PAGE),
        )
        .await?;
    if total == 0 {
        return Ok(ToolResult::Empty(match containing.as_str() {
            "" => Code::IndexEmpty.because(phrase!("The knowledge base has no documents.")),
            text => {
                Code::NoMatch.because(phrase!("No title or id contains “{text}”.", text = text))
            }
        }));
    }
    let documents = documents
        .iter()
        .map(|info| json!({"id": info.id, "title": info.title, "passages": info.passages}));
    Ok(ToolResult::Value(
        json!({"total": total, "offset": offset, "documents": documents.collect::<Vec<_>>()}),
    ))
}

fn calculate(Calculate { expression }: Calculate) -> Result<ToolResult> {
    let result = arithmetic::evaluate(&expression)
        .map_err(|problem| super::correction(CALCULATE, problem))?;
    let is_whole = result.fract() == 0.0 && result.abs() < 9e15;
    Ok(ToolResult::Value(
        json!({"result": if is_whole { json!(result as i64) } else { json!(result) }}),
    ))
}

fn current_time(clock: &dyn Clock, CurrentTime { time_zone }: CurrentTime) -> Result<ToolResult> {
    let zone = time_zone
        .as_deref()
        .map(str::trim)
        .filter(|zone| !zone.is_empty());
    let in_area = |area| clock.local_time(Some(&format!("{area}/{}", zone?.replace(' ', "_"))));
    let time = clock
        .local_time(zone)
        .or_else(|| AREAS.into_iter().find_map(in_area))
        .ok_or_else(|| {
            Code::BadArguments
                .because(phrase!(
                    "“{zone}” is not a time zone.",
                    zone = zone.unwrap_or_default()
                ))
                .fix(phrase!(
                    "Give an IANA name such as Europe/Oslo or Asia/Shanghai."
                ))
        })?;
    Ok(ToolResult::Value(json!(time)))
}
