//! A source as a visitor searches it: with meaning too, if its vectors and their model are at hand.

use crate::{
    disk::open_model,
    output::{Output, failure},
    source::Source,
};
use limpid::{
    base::finding::{Code, Result},
    embed::{LocalModel, MODEL_FILE, threads},
    library::{Knowledge, Library},
    search::{Mode, vectors::QueryVector},
    workspace::{
        Workspace,
        search::{Backends, Pipeline, SearchSettings},
    },
};
use std::rc::Rc;

pub struct Searcher {
    settings: SearchSettings,
    library: Library,
    model: Option<LocalModel>,
    reranker: Option<LocalModel>,
}

pub async fn pipeline(
    source: &Source,
    workspace: &Workspace,
    library: Library,
    mode: Mode,
    output: Output,
) -> Result<Pipeline<Searcher>> {
    let own = Some(source.path.join("model")).filter(|folder| folder.join(MODEL_FILE).is_file());
    let model = match source.model.clone().or(own) {
        Some(folder) if mode != Mode::Keyword => Some(open_model(&folder, false)?),
        _ => None,
    };
    if let Some(model) = &model
        && library.stats(false).await?.embedder != Some(model.info.embedder())
    {
        let cause = format!(
            "{} has no vectors from the model {}.",
            source.path.display(),
            model.info.name
        );
        let remedy = "Build the site with --embed and this model, or use --mode keyword.";
        return Err(failure(Code::ConfigMissing, cause, remedy));
    }
    let reranker = source.reranker(source.path.join("reranker"), output)?;
    let settings = SearchSettings {
        mode: Some(mode),
        ..workspace.search_settings()
    };
    Ok(Pipeline(Searcher {
        settings,
        library,
        model,
        reranker: reranker
            .map(|folder| open_model(&folder, true))
            .transpose()?,
    }))
}

impl Backends for Searcher {
    fn settings(&self) -> SearchSettings {
        self.settings
    }

    fn library(&self) -> &impl Knowledge {
        &self.library
    }

    fn library_has_vectors(&self) -> bool {
        self.model.is_some()
    }

    /// Opening a pack or a site switches its remote index off, here as in the page.
    async fn remote(&self) -> Result<Rc<dyn Knowledge>> {
        Err(failure(
            Code::ConfigMissing,
            "The command searches no remote index.",
            "Search it from the app.",
        ))
    }

    fn has_reranker(&self) -> bool {
        self.reranker.is_some()
    }

    async fn rerank(&self, query: &str, texts: Vec<String>) -> Result<Option<Vec<f32>>> {
        self.reranker
            .as_ref()
            .map(|model| threads::rerank(model, query, &texts))
            .transpose()
    }

    async fn embed(&self, query: &str) -> Result<Option<QueryVector>> {
        Ok(self.model.as_ref().map(|model| QueryVector {
            embedder: model.info.embedder().id,
            values: model.query(query),
        }))
    }
}
