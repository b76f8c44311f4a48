//! What every command starts from: a folder of documents, a pack, or a site that was built.

use crate::{
    config::{self, Config},
    disk::Disk,
    folder::{Contents, FolderReader, is_pack},
    model,
    output::{Output, at},
    pdf::PdfReader,
    remarks::Remarks,
};
use limpid::{
    base::store::Bytes,
    base::{finding::Result, store::MemoryStore},
    library::{self, FileImport, Library, pack::Pack},
    publish::{layout::PACK, links::PageUrls},
    workspace::Workspace,
};
use std::{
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
    /// Use a reranker: the site's own, or else the default one, which is downloaded once. With `build`, put it in the site
    #[arg(long)]
    pub rerank: bool,
    /// The same with the reranker in this folder, as `limpid model --reranker` writes it
    #[arg(long, value_name = "DIR")]
    pub reranker: Option<PathBuf>,
}

pub struct Opened {
    pub workspace: Workspace,
    pub library: Library,
    pub remarks: Remarks,
    /// That of a pack which holds one, not yet read.
    pub history: Option<Bytes>,
}

/// Where a site is being written.
pub struct Destination {
    pub site: PathBuf,
    /// The way from there to the built pages, if nobody gives a base URL.
    pub presumed_base: String,
    pub web: Option<PathBuf>,
}

impl Source {
    pub fn is_site(&self) -> bool {
        self.path.join(PACK).is_file()
    }

    pub fn is_documents(&self) -> bool {
        !self.is_site() && !is_pack(&self.path)
    }

    /// The folder of the reranker that was asked for. `own` is where there may be one already.
    pub fn reranker(&self, own: PathBuf, output: Output) -> Result<Option<PathBuf>> {
        let folder = match &self.reranker {
            Some(named) => named.clone(),
            None if self.rerank => model::or_default(own, true, output)?,
            None => return Ok(None),
        };
        model::describe(&folder)?.require_kind(true)?;
        Ok(Some(folder))
    }

    pub fn config(&self) -> Result<Config> {
        let beside = Some(self.path.join(config::FILE)).filter(|path| path.is_file());
        let mut config = self
            .config
            .clone()
            .or(beside)
            .map_or_else(|| Ok(Config::default()), |path| Config::read(&path))?;
        if self
            .base_url
            .as_deref()
            .is_some_and(config::has_private_part)
        {
            return Err(config::key_refused("--base-url"));
        }
        config.base_url = self.base_url.clone().or(config.base_url);
        config.page_urls = self.page_urls.or(config.page_urls);
        Ok(config)
    }

    /// The documents of a folder, which is what the source must be.
    pub fn read(
        &self,
        config: &Config,
        destination: Option<&Destination>,
        output: Output,
    ) -> Result<Contents> {
        let locale = sys_locale::get_locale().unwrap_or_default();
        let web = destination.map_or_else(
            || std::env::var_os("LIMPID_WEB").map(PathBuf::from),
            |destination| destination.web.clone(),
        );
        let reader = FolderReader {
            pdfs: &PdfReader::new(web, output),
            locale: &locale,
            config,
            selection: &config.selection()?,
            base_url: config.base_url.as_deref(),
            presumed_base: destination.map(|destination| destination.presumed_base.as_str()),
            page_urls: config.page_urls.unwrap_or_default(),
            site: destination.map(|destination| destination.site.clone()),
        };
        let read = reader.read(&self.path, output)?;
        read.remarks.tell(output);
        Ok(read)
    }

    pub async fn open(
        &self,
        config: &Config,
        destination: Option<&Destination>,
        output: Output,
    ) -> Result<Opened> {
        let library = Library::new(Rc::new(MemoryStore::default()), "")
            .with_host(Rc::new(Disk(self.path.clone())));
        let mut remarks = Remarks::default();
        let mut history = None;
        let mut workspace = if self.is_site() {
            Workspace::from_elsewhere(&library.follow(PACK).await?.workspace, String::new())?
        } else if is_pack(&self.path) {
            let pack = read_pack(&self.path).await?;
            library.import(&pack.library).await?;
            history = pack.history;
            Workspace::from_elsewhere(&pack.workspace, String::new())?
        } else {
            let mut read = self.read(config, destination, output)?;
            let pdfs = take_pdfs(&mut read);
            library.add(&read.documents).await?;
            if !pdfs.is_empty() {
                library.add_files(&pdfs).await?;
            }
            remarks = read.remarks;
            // The folder's name would make the output depend on where the input lies.
            Workspace::new(String::new(), "Documentation".to_owned())
        };
        if !config.fields.is_empty() {
            library.declare_fields(&config.fields).await?;
        }
        if !config.synonyms.is_empty() {
            library.declare_synonyms(&config.synonyms).await?;
        }
        config.apply(&mut workspace);
        Ok(Opened {
            workspace,
            library,
            remarks,
            history,
        })
    }
}

fn take_pdfs(
    Contents {
        documents,
        originals,
        ..
    }: &mut Contents,
) -> Vec<FileImport> {
    let pdfs: Vec<_> = documents
        .extract_if(.., |document| originals.contains_key(&document.info.id))
        .collect();
    let with_original = |document: library::Chunked| {
        let bytes = originals.remove(&document.info.id).unwrap_or_default();
        FileImport {
            path: document.info.id.clone(),
            source: library::Source {
                hash: Some(library::Source::hash_of(&bytes)),
                ..Default::default()
            },
            original: Some(bytes.into()),
            documents: vec![document],
        }
    };
    pdfs.into_iter().map(with_original).collect()
}

async fn read_pack(path: &Path) -> Result<Pack> {
    let bytes = std::fs::read(path).map_err(at(path))?;
    Pack::read(bytes.len() as u64, async |range| {
        Ok(bytes[range.start as usize..range.end as usize].into())
    })
    .await
}

/// Reads an option by the names that the engine's JSON uses.
pub fn named<T: serde::de::DeserializeOwned>(name: &str) -> Result<T, String> {
    serde_json::from_value(name.into()).map_err(|error| error.to_string())
}
