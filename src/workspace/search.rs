//! The search pipeline: the workspace's weights, the query's vector, the library or a remote index, then reading.

use super::{
    Workspace,
    reading::{self, PASSAGES_READ},
};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        limits,
    },
    library::{Knowledge, Library, Listing},
    quote::{self, Reading},
    search::{
        Filter, Mode, Passage, SearchRequest, SearchResults, Stage, Weights, vectors::QueryVector,
    },
};
use futures::future::LocalBoxFuture;
use std::{ops::Range, rc::Rc};

/// What the pipeline needs to know of a workspace.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SearchSettings {
    pub weights: Weights,
    /// In place of each request's own.
    pub mode: Option<Mode>,
    pub index: Index,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Index {
    #[default]
    Library,
    Remote {
        has_vectors: bool,
    },
}

impl Workspace {
    /// The toolbox is read as JSON here, since the code that reads it whole is too large for a first search.
    pub fn search_settings(&self) -> SearchSettings {
        let remote = &self.toolbox["remoteIndex"];
        let index = if remote["on"] == true {
            Index::Remote {
                has_vectors: remote["service"]["fields"]["vector"].is_string(),
            }
        } else {
            Index::Library
        };
        SearchSettings {
            weights: self.settings.weights,
            mode: None,
            index,
        }
    }
}

/// The parts of a search that differ between the page, where they are in workers, and a native program.
pub trait Backends: Sized {
    /// Read for each search, so that a change reaches a run that is under way.
    fn settings(&self) -> SearchSettings;

    /// For the requests that have none of their own, such as the agent's.
    fn filter(&self) -> Filter {
        Filter::default()
    }

    fn library(&self) -> &impl Knowledge;

    fn library_has_vectors(&self) -> bool;

    fn remote(&self) -> impl Future<Output = Result<Rc<dyn Knowledge>>>;

    /// `None` if no embedder is on, or it is not ready.
    fn embed(&self, query: &str) -> impl Future<Output = Result<Option<QueryVector>>>;

    fn has_reranker(&self) -> bool {
        false
    }

    /// A logit for each text, or `None` if the reranker is not ready.
    fn rerank(
        &self,
        _query: &str,
        _texts: Vec<String>,
    ) -> impl Future<Output = Result<Option<Vec<f32>>>> {
        async { Ok(None) }
    }

    fn read(&self, query: &str, results: &SearchResults) -> impl Future<Output = Result<Reading>> {
        async { Ok(quote::read(query, results)) }
    }

    /// The later stages, which may reorder the hits. If they fail the hits stand, with the finding.
    fn refine(
        &self,
        request: &SearchRequest,
        results: &mut SearchResults,
    ) -> impl Future<Output = Result<()>> {
        reading::refine(self, request, results)
    }
}

/// A library by itself is searched by keywords.
impl Backends for Library {
    fn settings(&self) -> SearchSettings {
        SearchSettings::default()
    }

    fn library(&self) -> &impl Knowledge {
        self
    }

    fn library_has_vectors(&self) -> bool {
        false
    }

    async fn remote(&self) -> Result<Rc<dyn Knowledge>> {
        Err(Code::ConfigMissing.because(phrase!("No remote index is set up.")))
    }

    async fn embed(&self, _: &str) -> Result<Option<QueryVector>> {
        Ok(None)
    }
}

/// What a person who types is shown: the hits for the likely spelling, if there is one. It is then the `suggestion`.
pub async fn with_likely_spelling(
    knowledge: &impl Knowledge,
    request: SearchRequest,
) -> Result<SearchResults> {
    let as_typed = knowledge.search(request.clone()).await?;
    let Some(query) = as_typed.suggestion.clone() else {
        return Ok(as_typed);
    };
    let respelled = knowledge.search(SearchRequest { query, ..request }).await?;
    Ok(match respelled.hits.is_empty() {
        true => SearchResults {
            suggestion: None,
            ..as_typed
        },
        false => SearchResults {
            suggestion: as_typed.suggestion,
            ..respelled
        },
    })
}

#[derive(Clone)]
pub struct Pipeline<B>(pub B);

impl<B: Backends> Pipeline<B> {
    /// Gives a request the workspace's weights and the query's vector. A finding says why there is no vector.
    pub async fn complete(&self, request: &mut SearchRequest) -> Option<Finding> {
        let settings = self.0.settings();
        if request.filter == Filter::default() {
            request.filter = self.0.filter();
        }
        request.weights = settings.weights;
        request.mode = settings.mode.unwrap_or(request.mode);
        let has_vectors = match settings.index {
            Index::Library => self.0.library_has_vectors(),
            Index::Remote { has_vectors } => has_vectors,
        };
        if request.mode == Mode::Keyword || !has_vectors || request.query.trim().is_empty() {
            return None;
        }
        match self.0.embed(&request.query).await {
            Ok(vector) => request.vector = vector,
            Err(fault) => return Some(fault),
        }
        None
    }

    async fn remote(&self) -> Result<Option<Rc<dyn Knowledge>>> {
        match self.0.settings().index {
            Index::Library => Ok(None),
            Index::Remote { .. } => self.0.remote().await.map(Some),
        }
    }
}

impl<B: Backends> Knowledge for Pipeline<B> {
    fn search(&self, mut request: SearchRequest) -> LocalBoxFuture<'_, Result<SearchResults>> {
        Box::pin(async move {
            limits::check_query(&request.query)?;
            let no_vector = self.complete(&mut request).await;
            let limit = request.limit.max(1);
            if request.stage == Stage::Reranking && !self.0.has_reranker() {
                request.stage = Stage::Ranking;
            }
            if request.stage != Stage::Ranking {
                request.limit = limit.max(PASSAGES_READ);
            }
            let mut results = match self.remote().await? {
                Some(remote) => remote.search(request.clone()).await?,
                None => self.0.library().search(request.clone()).await?,
            };
            if let Some(fault) = no_vector {
                results.findings.insert(0, fault);
            }
            request.limit = limit;
            if let Err(fault) = self.0.refine(&request, &mut results).await {
                results.findings.push(fault);
            }
            results.hits.truncate(limit);
            results.snippets.truncate(limit);
            Ok(results)
        })
    }

    fn passages(
        &self,
        document: String,
        range: Range<usize>,
    ) -> LocalBoxFuture<'_, Result<Vec<Passage>>> {
        Box::pin(async move {
            match self.remote().await? {
                Some(remote) => remote.passages(document, range).await,
                None => self.0.library().passages(document, range).await,
            }
        })
    }

    fn list(&self, containing: String, range: Range<usize>) -> LocalBoxFuture<'_, Result<Listing>> {
        Box::pin(async move {
            match self.remote().await? {
                Some(remote) => remote.list(containing, range).await,
                None => self.0.library().list(containing, range).await,
            }
        })
    }
}
