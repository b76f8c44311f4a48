//! The engine's search pipeline, on the page's workers and the chosen remote index.

use super::{app, device::keys, library::LibraryClient, meaning, reranker, workspaces};
use crate::lazy::{Lazy, LazyTask, wasm_split};
use leptos::prelude::*;
use limpid::{
    base::{finding::Result, json},
    browser::{library_service::LazyCall, net},
    library::{Knowledge, Standing},
    quote::Reading,
    remote::{Remote, RemoteIndex},
    search::{Filter, SearchRequest, SearchResults, Stage, vectors::QueryVector},
    workspace::{
        Workspace,
        reading::{self, PASSAGES_READ},
        search::{Backends, Index, Pipeline, SearchSettings},
    },
};
use std::{cell::RefCell, rc::Rc};

thread_local! {
    /// Kept with its settings, since it remembers what its probes have learned.
    static REMOTE: RefCell<Option<(String, Rc<Remote>)>> = RefCell::default();
    static FILTER: RefCell<Filter> = RefCell::default();
}

/// Narrows every search that has no filter of its own.
pub fn narrow_to(filter: Filter) {
    FILTER.set(filter);
}

pub struct InPage(pub(super) LibraryClient);

/// The open workspace's.
pub fn knowledge() -> Pipeline<InPage> {
    Pipeline(InPage(LibraryClient::current()))
}

/// Whether the open workspace is searched in a remote index.
pub fn is_remote() -> bool {
    app()
        .workspace
        .with(|workspace| workspace.search_settings().index != Index::Library)
}

impl InPage {
    fn is_open(&self) -> bool {
        self.0.workspace == app().workspace_id()
    }

    /// The open workspace may have changes that are not stored yet.
    fn with_workspace<T>(&self, read: impl FnOnce(&Workspace) -> T) -> Option<T> {
        if self.is_open() {
            Some(app().workspace.with_untracked(read))
        } else {
            workspaces::find(&self.0.workspace).as_ref().map(read)
        }
    }
}

impl Backends for InPage {
    fn settings(&self) -> SearchSettings {
        self.with_workspace(Workspace::search_settings)
            .unwrap_or_default()
    }

    fn filter(&self) -> Filter {
        FILTER.with_borrow(Clone::clone)
    }

    fn library(&self) -> &impl Knowledge {
        &self.0
    }

    fn library_has_vectors(&self) -> bool {
        // Only the open workspace's are counted.
        !self.is_open() || app().stats.with_untracked(|stats| stats.embedded > 0)
    }

    async fn remote(&self) -> Result<Rc<dyn Knowledge>> {
        remote_of(InPage(self.0.clone())).await?
    }

    async fn embed(&self, query: &str) -> Result<Option<QueryVector>> {
        meaning::query_vector(query).await
    }

    fn has_reranker(&self) -> bool {
        app().reranker.choice.with_untracked(Option::is_some)
    }

    async fn rerank(&self, query: &str, texts: Vec<String>) -> Result<Option<Vec<f32>>> {
        reranker::logits(query, texts).await
    }

    async fn read(&self, query: &str, results: &SearchResults) -> Result<Reading> {
        let found = Box::new(results.clone());
        self.0
            .call(LazyCall::Read {
                query: query.to_owned(),
                found,
            })
            .await
    }

    async fn refine(&self, request: &SearchRequest, results: &mut SearchResults) -> Result<()> {
        if request.stage != Stage::Ranking {
            *results = refined(InPage(self.0.clone()), request.clone(), results.clone())
                .await?
                .await?;
        }
        Ok(())
    }
}

#[wasm_split(agent, fallible)]
fn refined(
    page: InPage,
    request: SearchRequest,
    mut results: SearchResults,
) -> LazyTask<SearchResults> {
    Ok(Box::pin(async move {
        reading::refine(&page, &request, &mut results).await?;
        Ok(results)
    }))
}

#[wasm_split(more, fallible)]
fn remote_of(page: InPage) -> Lazy<Result<Rc<dyn Knowledge>>> {
    Ok(client(&page).map(|remote| remote as _))
}

fn client(page: &InPage) -> Result<Rc<Remote>> {
    let toolbox = page
        .with_workspace(Workspace::toolbox)
        .transpose()?
        .unwrap_or_default();
    let index = toolbox.remote_index.unwrap_or_default().service;
    let settings = json::write(&index);
    if let Some((known, remote)) = REMOTE.with_borrow(Clone::clone)
        && known == settings
    {
        return Ok(remote);
    }
    let remote = Rc::new(Remote::new(index.with_keys(&keys()), net())?);
    REMOTE.set(Some((settings, remote.clone())));
    Ok(remote)
}

/// `None` goes back to the library.
pub async fn choose_remote(index: Option<RemoteIndex>, keep_key: bool) -> Result<()> {
    if let Some(index) = &index {
        Remote::new(index.clone(), net())?;
        index.save_keys(&keys(), keep_key);
    }
    REMOTE.take();
    workspaces::edit_toolbox(|toolbox| toolbox.use_remote_index(index)).await
}

/// Where a passage of the library stands in a search, and why.
pub async fn standing(
    mut request: SearchRequest,
    document: String,
    index: usize,
) -> Result<Standing> {
    let read_through = SearchRequest {
        limit: PASSAGES_READ,
        stage: Stage::Answering,
        ..request.clone()
    };
    let limit = request.limit;
    let no_vector = knowledge().complete(&mut request).await;
    let mut standing: Standing = LibraryClient::current()
        .call(LazyCall::Standing {
            request,
            document: document.clone(),
            index,
        })
        .await?;
    if !untrack(is_remote) {
        reading::amend(
            &mut standing,
            &knowledge().search(read_through).await?,
            &document,
            index,
            limit,
        );
    }
    standing.reasons.extend(no_vector);
    Ok(standing)
}
