//! What every command starts from: a folder of documents, a pack, or a site that was built.

use crate::{
    config::{self, Config},
    folder::{Read, Reader, Remarks, is_pack},
    native::Disk,
    output::{Output, at, failure},
};
use futures::future::LocalBoxFuture;
use limpid::{
    embed::{LocalModel, MODEL_FILE},
    finding::{Code, Result},
    library::{Library, Listing},
    pack::Pack,
    publish::{layout::PACK, links::PageUrls},
    search::{Found, Mode, Passage, SearchRequest, vectors::QueryVector},
    store::MemoryStore,
    tools::builtin::Knowledge,
    workspace::Workspace,
};
use std::{
    ops::Range,
    path::{Path, PathBuf},
    rc::Rc,
};

#[derive(clap::Args)]
pub struct Source {
    /// A folder of documents, a .limpid pack, or a site that `limpid build` wrote
    #[arg(value_name = "DOCS")]
    pub path: PathBuf,
    /// The settings [default: DOCS/limpid.toml, if it is there]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Where the pages in DOCS are served: a URL, or a path from the site. Without it, Markdown opens in Limpid's reader
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// What the documentation site calls the page made from guide/setup.md [default: html]
    #[arg(long, value_enum, value_name = "STYLE")]
    page_urls: Option<PageUrls>,
    /// The folder of an embedding model, as `limpid model` writes it [default: the site's own]
    #[arg(long, value_name = "DIR")]
    pub model: Option<PathBuf>,
}

pub struct Opened {
    pub workspace: Workspace,
    pub library: Library,
    pub remarks: Remarks,
}

/// Where a site is being written.
pub struct Destination {
    pub site: PathBuf,
    /// The way from there to the built pages, if nobody gives a base URL.
    pub presumed_base: String,
}

impl Source {
    pub fn is_site(&self) -> bool {
        self.path.join(PACK).is_file()
    }

    pub fn is_documents(&self) -> bool {
        !self.is_site() && !is_pack(&self.path)
    }

    pub fn config(&self) -> Result<Config> {
        let beside = Some(self.path.join(config::FILE)).filter(|path| path.is_file());
        let mut config =
            self.config.clone().or(beside).map_or_else(|| Ok(Config::default()), |path| Config::read(&path))?;
        if self.base_url.as_deref().is_some_and(config::has_private_part) {
            return Err(config::key_refused("--base-url"));
        }
        config.base_url = self.base_url.clone().or(config.base_url);
        config.page_urls = self.page_urls.or(config.page_urls);
        Ok(config)
    }

    /// The documents of a folder, which is what the source must be.
    pub fn read(&self, config: &Config, destination: Option<&Destination>, output: Output) -> Result<Read> {
        let reader = Reader {
            config,
            base_url: config.base_url.as_deref(),
            presumed_base: destination.map(|destination| destination.presumed_base.as_str()),
            page_urls: config.page_urls.unwrap_or_default(),
            site: destination.map(|destination| destination.site.clone()),
        };
        let read = reader.read(&self.path, output)?;
        read.remarks.tell(output);
        Ok(read)
    }

    pub async fn open(&self, config: &Config, destination: Option<&Destination>, output: Output) -> Result<Opened> {
        let library = Library::new(Rc::new(MemoryStore::default()), "").with_host(Rc::new(Disk(self.path.clone())));
        let mut remarks = Remarks::default();
        let mut workspace = if self.is_site() {
            Workspace::from_elsewhere(&library.follow(PACK).await?.workspace, String::new())?
        } else if is_pack(&self.path) {
            let pack = read_pack(&self.path).await?;
            library.import(&pack.library).await?;
            Workspace::from_elsewhere(&pack.workspace, String::new())?
        } else {
            let read = self.read(config, destination, output)?;
            library.add(&read.documents).await?;
            remarks = read.remarks;
            // The folder's name would make the output depend on where the input lies.
            Workspace::new(String::new(), "Documentation".to_owned())
        };
        if !config.fields.is_empty() {
            library.declare_fields(&config.fields).await?;
        }
        config.apply(&mut workspace);
        Ok(Opened { workspace, library, remarks })
    }

    /// The knowledge base as a visitor searches it: with meaning too, if its vectors and their model are at hand.
    pub async fn shelf(&self, mode: Mode, output: Output) -> Result<Shelf> {
        let Opened { workspace, library, .. } = self.open(&self.config()?, None, output).await?;
        let own = Some(self.path.join("model")).filter(|folder| folder.join(MODEL_FILE).is_file());
        let folder = self.model.clone().or(own).filter(|_| mode != Mode::Keyword);
        let model = folder.map(|folder| LocalModel::open(&folder)).transpose()?;
        let made_by = library.stats(false).await?.embedder;
        if let Some(model) = model.as_ref().filter(|model| made_by != Some(model.info.embedder())) {
            let cause = format!("{} has no vectors from the model {}.", self.path.display(), model.info.name);
            return Err(failure(
                Code::ConfigMissing,
                cause,
                "Build the site with --embed and this model, or use --mode keyword.",
            ));
        }
        Ok(Shelf { workspace, library, model, mode })
    }
}

async fn read_pack(path: &Path) -> Result<Pack> {
    let bytes = std::fs::read(path).map_err(at(path))?;
    Pack::read(bytes.len() as u64, async |range| Ok(bytes[range.start as usize..range.end as usize].into())).await
}

pub struct Shelf {
    pub workspace: Workspace,
    library: Library,
    model: Option<LocalModel>,
    mode: Mode,
}

impl Knowledge for Shelf {
    fn search(&self, request: SearchRequest) -> LocalBoxFuture<'_, Result<Found>> {
        Box::pin(async move {
            limpid::limits::check_query(&request.query)?;
            let model = self.model.as_ref().filter(|_| !request.query.trim().is_empty());
            let vector = model
                .map(|model| QueryVector { embedder: model.info.embedder().id, values: model.query(&request.query) });
            let weights = self.workspace.settings.weights;
            self.library.search(&SearchRequest { vector, weights, mode: self.mode, ..request }).await
        })
    }

    fn passages(&self, document: String, range: Range<usize>) -> LocalBoxFuture<'_, Result<Vec<Passage>>> {
        Box::pin(async move { self.library.passages(&document, range).await })
    }

    fn list(&self, containing: String, range: Range<usize>) -> LocalBoxFuture<'_, Result<Listing>> {
        Box::pin(async move { self.library.list(&containing, range).await })
    }
}

/// Reads an option by the names that the engine's JSON uses.
pub fn named<T: serde::de::DeserializeOwned>(name: &str) -> Result<T, String> {
    serde_json::from_value(name.into()).map_err(|error| error.to_string())
}
