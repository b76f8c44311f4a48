//! `limpid push`. A folder goes straight to the service, so it may hold more than a workspace can.

use crate::{
    disk::open_model,
    folder::Contents,
    model,
    output::{Outcome, Output, Report, failure},
    source::{Source, named},
};
use limpid::{
    base::{
        finding::{Code, Finding, Result},
        phrase::Phrase,
    },
    embed::LocalModel,
    library::Chunked,
    native,
    remote::{Fields, Kind, Remote, RemoteIndex},
    search::Passage,
};
use rayon::prelude::*;
use serde_json::json;

const PASSAGES_AT_ONCE: usize = 5000;
const KEY_VARIABLE: &str = "LIMPID_INDEX_KEY";

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    source: Source,
    /// opensearch, elasticsearch, azure or milvus
    #[arg(long, value_name = "SERVICE", value_parser = named::<Kind>)]
    to: Kind,
    /// The service's address
    #[arg(long)]
    url: String,
    /// The index, or in Milvus the collection
    #[arg(long, value_name = "NAME")]
    index: String,
    /// The environment variable that holds the key, token or user:password [default: LIMPID_INDEX_KEY, if it is set]
    #[arg(long, value_name = "VARIABLE")]
    key_env: Option<String>,
    /// Upload a vector with each passage
    #[arg(long)]
    embed: bool,
    /// The index's field for a passage's id
    #[arg(long, value_name = "NAME", default_value = "id")]
    key_field: String,
    /// The index's field for the title
    #[arg(long, value_name = "NAME", default_value = "title")]
    title_field: String,
    /// The index's field for the text
    #[arg(long, value_name = "NAME", default_value = "text")]
    text_field: String,
    /// The index's field for the vector, with --embed
    #[arg(long, value_name = "NAME", default_value = "vector")]
    vector_field: String,
}

impl Options {
    fn remote(&self) -> Result<Remote> {
        let api_key = std::env::var(self.key_env.as_deref().unwrap_or(KEY_VARIABLE))
            .ok()
            .filter(|key| !key.is_empty());
        if self.key_env.is_some() && api_key.is_none() {
            // It is not quoted, in case it is the key itself.
            let cause = "The variable that --key-env names is not set.";
            return Err(failure(
                Code::ConfigMissing,
                cause,
                "Set it to the key, and give its name without a $.",
            ));
        }
        let fields = Fields {
            key: self.key_field.clone(),
            title: self.title_field.clone(),
            text: self.text_field.clone(),
            vector: self.embed.then(|| self.vector_field.clone()),
            url: None,
        };
        let url = self.url.clone();
        let index = self.index.clone();
        Remote::new(
            RemoteIndex {
                kind: self.to,
                url,
                index,
                api_key,
                fields,
                azure_definition: None,
            },
            native::net(),
        )
    }

    async fn documents(&self, output: Output) -> Result<Contents> {
        let source = &self.source;
        let config = self.source.config()?;
        if source.is_documents() {
            return source.read(&config, None, output);
        }
        let library = source.open(&config, None, output).await?.library;
        let mut read = Contents::default();
        for info in library.list("", 0..usize::MAX).await?.documents {
            read.documents.push(library.document(&info.id).await?);
        }
        Ok(read)
    }

    /// The engine's remedies speak of a browser and its settings.
    fn explained(&self, error: Finding) -> Finding {
        match error.code {
            Code::Unreachable => {
                let origin = limpid::http::origin_of(&self.url).unwrap_or_default();
                failure(
                    error.code,
                    format!("{origin} could not be reached in time."),
                    "Check the address, its certificate, and that the service is running.",
                )
            }
            Code::AuthFailed => {
                let advice = error
                    .fix
                    .as_ref()
                    .map(Phrase::to_string)
                    .unwrap_or_default();
                let variable = self.key_env.as_deref().unwrap_or(KEY_VARIABLE);
                error.fix(Phrase::verbatim(format!(
                    "{advice} The key is read from {variable}."
                )))
            }
            Code::ConfigMissing if self.index.trim().is_empty() => {
                error.fix(Phrase::verbatim("Give --index."))
            }
            _ => error,
        }
    }
}

pub async fn run(options: &Options, output: Output) -> Outcome {
    let remote = options.remote().map_err(|error| options.explained(error))?;
    let Contents {
        documents, remarks, ..
    } = options.documents(output).await?;
    if documents.is_empty() {
        let cause = format!(
            "{} holds no document that can be read.",
            options.source.path.display()
        );
        return Err(failure(
            Code::IndexEmpty,
            cause,
            "Name the folder that holds the documents.",
        ));
    }
    let folder = || {
        options.source.model.clone().map_or_else(
            || model::or_default(options.source.path.join("model"), false, output),
            Ok,
        )
    };
    let model = options
        .embed
        .then(|| open_model(&folder()?, false))
        .transpose()?;
    let dimensions = model.as_ref().map(|model| model.info.shape.dimensions);
    let created = remote
        .create(dimensions)
        .await
        .map_err(|error| options.explained(error))?;

    let places: Vec<_> = documents
        .iter()
        .flat_map(|document| (0..document.chunks.len()).map(move |index| (document, index)))
        .collect();
    let progress = output.progress("Uploading", places.len() as u64);
    let mut rejected = Vec::new();
    for (done, batch) in places.chunks(PASSAGES_AT_ONCE).enumerate() {
        let passages: Vec<_> = batch
            .par_iter()
            .map(|&(document, index)| {
                progress.inc(1);
                prepared(document, index, model.as_ref())
            })
            .collect();
        let refusals = remote.upload(&passages).await.map_err(|error| {
            output.say(format!(
                "Stopped after {} of {} passages. Pushing again is safe.",
                done * PASSAGES_AT_ONCE,
                places.len()
            ));
            options.explained(error)
        })?;
        progress.suspend(|| {
            refusals
                .iter()
                .for_each(|one| output.say(format!("rejected: {}: {}", one.id, one.reason)))
        });
        rejected.extend(refusals);
    }

    let uploaded = places.len() - rejected.len();
    let index = &options.index;
    Ok(Report {
        text: format!(
            "Uploaded {uploaded} passages to {} index {index}; {} rejected.\nFiles: {}",
            if created { "the new" } else { "the" },
            rejected.len(),
            remarks.summary()
        ),
        succeeded: rejected.is_empty() && remarks.refused.is_empty(),
        json: remarks.added_to(json!({"index": index, "created": created, "documents": documents.len(), "uploaded": uploaded, "rejected": rejected})),
    })
}

/// A service keeps one vector for a record, so a long passage gets the mean of its windows.
fn prepared(
    Chunked {
        info,
        details,
        chunks,
    }: &Chunked,
    index: usize,
    model: Option<&LocalModel>,
) -> (Passage, Option<Vec<f32>>) {
    let vector = model.map(|model| {
        let mut sum = vec![0.0; model.info.shape.dimensions];
        for window in model.passage(&info.text_to_embed(&chunks[index], details)) {
            for (sum, value) in sum.iter_mut().zip(window) {
                *sum += value;
            }
        }
        let length = sum
            .iter()
            .map(|value| value * value)
            .sum::<f32>()
            .sqrt()
            .max(f32::MIN_POSITIVE);
        sum.into_iter().map(|value| value / length).collect()
    });
    (info.passage(index, &chunks[index], details), vector)
}
