//! `limpid model`.

use crate::{
    hub::{ModelFiles, cache},
    output::{Outcome, Output, Report, at, failure, write_file},
};
use limpid::{
    base::{
        finding::{Code, Result},
        json,
    },
    embed::{
        LocalModel, MODEL_FILE, ModelInfo,
        convert::{Source, convert},
        prune,
    },
};
use serde_json::json;
use std::path::{Path, PathBuf};

pub const DEFAULT_MODEL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
pub const DEFAULT_RERANKER: &str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1";
/// Its vocabulary is the list of English words to keep.
const ENGLISH_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

#[derive(clap::Args)]
pub struct Options {
    /// A BERT sentence encoder or cross-encoder: its name on Hugging Face, or a folder of its files
    #[arg(default_value = DEFAULT_MODEL, default_value_if("reranker", "true", DEFAULT_RERANKER))]
    pub source: String,
    /// Prepare a reranker [default model: cross-encoder/mmarco-mMiniLMv2-L12-H384-v1]
    #[arg(long)]
    pub reranker: bool,
    /// The folder to write. A site looks for its embedder in SITE/model, and its reranker in SITE/reranker
    #[arg(
        long,
        default_value = "model",
        default_value_if("reranker", "true", "reranker")
    )]
    pub out: PathBuf,
    /// Keep a multilingual model's whole vocabulary, not only English and Chinese
    #[arg(long)]
    pub all_languages: bool,
    /// Text put before each query [default: "query: " for the e5 family, else none]
    #[arg(long)]
    pub query_prefix: Option<String>,
    /// Text put before each passage [default: "passage: " for the e5 family, else none]
    #[arg(long)]
    pub passage_prefix: Option<String>,
}

pub fn run(options: &Options, output: Output) -> Outcome {
    let info = write(options, output)?;
    let name = &info.name;
    let bytes = info.bytes();
    let out = options.out.display().to_string();
    Ok(Report {
        text: format!(
            "Wrote {name} to {out}: {} dimensions, {} MB.",
            info.shape.dimensions,
            bytes.div_ceil(1_000_000)
        ),
        json: json!({"name": name, "out": out, "dimensions": info.shape.dimensions, "bytes": bytes}),
        succeeded: true,
    })
}

pub fn write(options: &Options, output: Output) -> Result<ModelInfo> {
    let files = ModelFiles::new(&options.source, output)?;
    let config = files.json("config.json")?;
    let tokenizer = files.json("tokenizer.json")?;
    let prunes = !options.all_languages && prune::applies_to(&tokenizer);
    let english_tokenizer =
        prunes.then(|| ModelFiles::new(ENGLISH_MODEL, output)?.json("tokenizer.json"));
    let path = std::path::absolute(&options.source).unwrap_or_default();
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    let is_e5 = name
        .split(['-', '_'])
        .any(|part| part.eq_ignore_ascii_case("e5"));
    let prefix = |given: &Option<String>, e5: &str| {
        given
            .clone()
            .unwrap_or(if is_e5 { e5 } else { "" }.to_owned())
    };
    let source = Source {
        query_prefix: prefix(&options.query_prefix, "query: "),
        passage_prefix: prefix(&options.passage_prefix, "passage: "),
        sentence_config: files.optional_json("sentence_bert_config.json")?,
        pooling: files.optional_json("1_Pooling/config.json")?,
        safetensors: &files.bytes("model.safetensors")?,
        english_tokenizer: english_tokenizer.transpose()?,
        name,
        config,
        tokenizer,
    };
    let (info, joined) = convert(source)?;
    if info.is_reranker && !options.reranker {
        return Err(failure(
            Code::InvalidInput,
            format!("{} is a reranker.", info.name),
            "Add --reranker.",
        ));
    }
    if options.reranker && !info.is_reranker {
        return Err(failure(
            Code::InvalidInput,
            format!("{} is not a cross-encoder.", info.name),
            "Name one, or leave --reranker out.",
        ));
    }
    // What cannot be loaded is not written.
    LocalModel::new(info.clone(), &joined)?;

    let replaced = describe(&options.out)
        .map(|old| old.parts)
        .unwrap_or_default();
    let mut rest = &joined[..];
    for part in &info.parts {
        write_file(
            &options.out.join(part.file()),
            rest.split_off(..part.bytes).unwrap_or_default(),
        )?;
    }
    write_file(&options.out.join(MODEL_FILE), json::write(&info).as_bytes())?;
    for part in replaced.iter().filter(|part| !info.parts.contains(part)) {
        let _ = std::fs::remove_file(options.out.join(part.file()));
    }
    Ok(info)
}

/// `folder` if it holds a model, or else that of the default one of its kind, which is prepared in the cache on first use.
pub fn or_default(folder: PathBuf, reranker: bool, output: Output) -> Result<PathBuf> {
    let (kind, name, source) = match reranker {
        true => ("reranker", "reranker", DEFAULT_RERANKER),
        false => ("embedding model", "model", DEFAULT_MODEL),
    };
    let out = cache().join(format!("{name}-{}", env!("CARGO_PKG_VERSION")));
    if let Some(ready) = [&folder, &out]
        .into_iter()
        .find(|folder| describe(folder).is_ok())
    {
        return Ok(ready.clone());
    }
    output.say(format!(
        "Preparing the {kind} in {} (once; it downloads 480 MB)",
        out.display()
    ));
    let options = Options {
        source: source.to_owned(),
        reranker,
        out,
        all_languages: false,
        query_prefix: None,
        passage_prefix: None,
    };
    write(&options, output).map(|_| options.out)
}

pub fn describe(folder: &Path) -> Result<ModelInfo> {
    let path = folder.join(MODEL_FILE);
    ModelInfo::read(&std::fs::read(&path).map_err(at(&path))?)
}
