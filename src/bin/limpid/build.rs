//! `limpid build`.

use crate::{
    assets,
    disk::{Disk, open_model},
    model,
    output::{Outcome, Output, Report, at, failure},
    site,
    source::{Destination, Opened, Source},
};
use limpid::{
    base::finding::{Code, Result},
    embed::{LocalModel, threads::embed_library},
    library::{
        Library, NewVectors, PartId,
        pack::{PARTS_FOLDER, Pack, PackManifest},
    },
    llm::in_page::{FOLDER, Hosted, MOST_BYTES, PIECE_BYTES, faults},
    publish::layout::{self, PACK},
    search::vectors::Embedder,
};
use serde_json::json;
use std::{
    fs,
    path::{Component, Path, PathBuf},
};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    source: Source,
    /// The folder to write. It may lie inside DOCS; files there that Limpid did not write are left alone
    #[arg(long, value_name = "SITE")]
    out: PathBuf,
    /// Embed the passages, so that visitors can switch on search by meaning
    #[arg(long)]
    embed: bool,
    /// A language model for visitors to run in their browsers, which is put into the site in parts
    #[arg(long, value_name = "FILE.gguf")]
    chat_model: Option<PathBuf>,
    /// Ready-made web files, such as dist/ or the archive's web/
    #[arg(long, env = "LIMPID_WEB", value_name = "DIR")]
    web: Option<PathBuf>,
}

pub async fn run(options: &Options, output: Output) -> Outcome {
    let Options { source, out, .. } = options;
    let config = source.config()?;
    let docs = source.path.canonicalize().map_err(at(&source.path))?;
    let site = resolved(out)?;
    if docs == site {
        let remedy = format!(
            "Give it a folder of its own, such as {}.",
            out.join("limpid").display()
        );
        return Err(failure(
            Code::InvalidInput,
            "The site cannot be the folder that it is made from.",
            remedy,
        ));
    }
    let chat_model = options.chat_model.as_deref().map(in_parts).transpose()?;
    let depth = site
        .strip_prefix(&docs)
        .ok()
        .map(|below| below.components().count());
    let destination = Destination {
        site,
        presumed_base: "../".repeat(depth.unwrap_or(1)),
        web: options.web.clone(),
    };
    let Opened {
        workspace,
        library,
        remarks,
        ..
    } = source.open(&config, Some(&destination), output).await?;
    let listing = library.list("", 0..usize::MAX).await?;
    if listing.total == 0 {
        let cause = format!(
            "{} holds no document that can be read: {}",
            source.path.display(),
            remarks.summary()
        );
        return Err(failure(
            Code::IndexEmpty,
            cause,
            "Name the folder that holds the Markdown or the built pages.",
        ));
    }
    let is_linked = listing
        .documents
        .iter()
        .any(|info| info.url.as_ref().is_some_and(|url| url.starts_with("../")));
    if is_linked && depth.is_none() && config.base_url.is_none() && source.is_documents() {
        output.say("note: Links to the pages will work if the site is served as a folder beside them. Otherwise give --base-url.");
    }
    let first_step = config
        .base_url
        .as_deref()
        .and_then(|url| url.split('/').next());
    if let Some(host) = first_step.filter(|step| step.contains('.') && !step.starts_with('.')) {
        output.say(format!("warning: The base URL is taken as a path from the site. If {host} is a host, write https:// before it."));
    }

    let web = assets::files(options.web.as_deref(), output)?;
    let mut model = source
        .model
        .clone()
        .unwrap_or(if source.is_site() { &source.path } else { &web }.join("model"));
    let mut embedded = 0;
    if options.embed {
        model = source
            .model
            .clone()
            .map_or_else(|| model::or_default(model, false, output), Ok)?;
        embedded = embed(&library, &open_model(&model, false)?, out, output).await?;
    }
    let stats = library.stats(true).await?;
    let pack = Pack {
        workspace: json!(workspace),
        library: library.export(true).await?,
        history: None,
    };
    let own_reranker = if source.is_site() { &source.path } else { &web }.join("reranker");
    let reranker = source.reranker(own_reranker, output)?.map(Disk);
    let mut files = layout::site_with(
        pack,
        &Disk(web),
        &Disk(model),
        reranker.as_ref().map(|disk| disk as _),
    )
    .await?;
    if let Some(parts) = chat_model {
        layout::add_chat_model(&mut files, parts);
        output.say("note: Visitors find the language model in Settings. To reach other computers, use any static server; limpid serve does not.");
    }
    let has_chat_model = files.iter().any(|(path, _)| path.starts_with(FOLDER));
    if !has_chat_model && site::has_written(out, FOLDER) {
        output.say("warning: The site's language model is removed. To keep it, build with --chat-model again.");
    }
    if let Some(embedder) = stats
        .embedder
        .filter(|_| !files.iter().any(|(path, _)| path.starts_with("model/")))
    {
        output.say(format!(
            "warning: The site lacks {}, which made its vectors. Give --model, or --embed.",
            embedder.name
        ));
    }
    site::give_way(out, &mut files, layout::NOT_FOUND);
    let written = site::write(out, &files)?;

    let documents = stats.documents;
    let passages = stats.passages;
    let shown = out.display().to_string();
    let bytes: usize = files.iter().map(|(_, bytes)| bytes.len()).sum();
    for finding in layout::over_limits(files.len(), bytes) {
        output.say(format!("warning: {finding}"));
    }
    let vectors = if options.embed {
        format!(", {embedded} newly embedded")
    } else {
        String::new()
    };
    Ok(Report {
        text: format!(
            "Built {shown}: {documents} documents, {passages} passages{vectors}; {written} of {} files changed.\n{}\nSee it with: limpid serve {shown}",
            files.len(),
            remarks.summary()
        ),
        json: remarks.added_to(json!({
            "out": shown, "documents": documents, "passages": passages, "embedded": stats.embedded,
            "newlyEmbedded": embedded, "files": files.len(), "written": written, "bytes": bytes,
        })),
        succeeded: remarks.refused.is_empty(),
    })
}

fn in_parts(gguf: &Path) -> Result<layout::Files> {
    // A file that is too large is not read at all.
    let bytes = fs::metadata(gguf).map_err(at(gguf))?.len();
    if bytes > MOST_BYTES {
        return Err(faults::too_large(bytes));
    }
    let name = gguf.file_name().unwrap_or_default().to_string_lossy();
    Hosted::files(&name, &fs::read(gguf).map_err(at(gguf))?, PIECE_BYTES)
}

/// The canonical form of a path that may not exist yet.
fn resolved(path: &Path) -> Result<PathBuf> {
    let mut real = PathBuf::new();
    for step in std::path::absolute(path).map_err(at(path))?.components() {
        match step {
            Component::ParentDir => drop(real.pop()),
            _ => real.push(step),
        }
        real = real.canonicalize().unwrap_or(real);
    }
    Ok(real)
}

/// Returns how many passages the last output had no vectors for.
async fn embed(library: &Library, model: &LocalModel, out: &Path, output: Output) -> Result<usize> {
    let embedder = model.info.embedder();
    if let Some(earlier) = earlier_vectors(out, &embedder) {
        library.add_vectors(&embedder, &earlier).await?;
    }
    let lacking = library.unembedded(&embedder.id, usize::MAX).await?.len();
    let progress = output.progress("Embedding", lacking as u64);
    embed_library(library, model, || progress.inc(1)).await?;
    Ok(lacking)
}

/// What cannot be read is simply embedded again.
fn earlier_vectors(out: &Path, embedder: &Embedder) -> Option<NewVectors> {
    let manifest = PackManifest::read(&fs::read(out.join(PACK)).ok()?)
        .ok()?
        .library;
    let vectors = manifest.vectors_by(&embedder.id)?;
    let parts = out.join(PACK).with_file_name(PARTS_FOLDER);
    let read = |id: PartId| {
        fs::read(parts.join(id.to_string()))
            .ok()
            .filter(|bytes| PartId::of(bytes) == id)
    };
    let rows = vectors
        .batches
        .iter()
        .filter_map(|batch| read(batch.part))
        .collect::<Vec<_>>()
        .concat();
    Some(NewVectors {
        dimensions: vectors.dimensions,
        rows,
    })
}
