//! The workspace that a first visit opens.

use super::{
    app,
    library::{LibraryClient, ReadFile},
    workspaces,
};
use crate::dom::{asset_url, download_json};
use futures::future::join_all;
use leptos::prelude::GetUntracked;
use limpid::{
    base::finding::Result,
    browser::{download, js, library_service::Inspected},
    text::languages::ENGLISH,
    workspace::{Suggestion, Workspace},
};

/// Fixed, so that two tabs on a first visit make one sample between them.
const ID: &str = "sample";

#[derive(serde::Deserialize)]
struct Sample {
    documents: Vec<String>,
    suggestions: Vec<Suggestion>,
}

/// The tools in another language than English, and questions for them.
#[derive(serde::Deserialize)]
struct Translated {
    tools: serde_json::Value,
    suggestions: Vec<Suggestion>,
}

pub async fn create() -> Result<Workspace> {
    let Sample {
        documents,
        suggestions,
    } = download_json(&asset_url("sample/sample.json")).await?;
    workspaces::begin(ID).await?;
    let library = LibraryClient::of(ID);
    let read = async |path: String| {
        let file = js::blob_of([download(&asset_url(&format!("sample/{path}")), false)
            .await?
            .to_vec()]);
        Ok(match library.inspect(&path, &file, false).await? {
            (Inspected::Read(source), documents) => Some(ReadFile {
                path,
                source,
                documents,
                original: None,
            }),
            _ => None,
        })
    };
    let files = join_all(documents.into_iter().map(read))
        .await
        .into_iter()
        .collect::<Result<Vec<_>>>()?;
    library
        .add_files(&files.into_iter().flatten().collect::<Vec<_>>())
        .await?;

    // Saved last: a visit that ends halfway starts again next time.
    let mut workspace = Workspace::new(ID.to_owned(), t!("Sample"));
    workspace.suggestions = suggestions;
    let language = app().language.get_untracked();
    if language == ENGLISH {
        workspace.toolbox["custom"] = download_json(&asset_url("sample/tools.json")).await?;
    } else {
        let own: Translated =
            download_json(&asset_url(&format!("sample/{}.json", language.tag))).await?;
        workspace.toolbox["custom"] = own.tools;
        workspace
            .suggestions
            .retain(|suggestion| suggestion.document.is_some());
        workspace.suggestions.extend(own.suggestions);
    }
    workspaces::save(&workspace).await?;
    Ok(workspace)
}
