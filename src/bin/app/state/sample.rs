//! The workspace that a first visit opens.

use super::{library::LibraryClient, workspaces};
use crate::browser::{asset_url, download_json};
use futures::future::join_all;
use limpid::{
    finding::Result,
    web::download,
    workspace::{Suggestion, Workspace},
};

/// Fixed, so that two tabs on a first visit make one sample between them.
const ID: &str = "sample";

#[derive(serde::Deserialize)]
struct Sample {
    documents: Vec<String>,
    suggestions: Vec<Suggestion>,
}

pub async fn create() -> Result<Workspace> {
    let Sample { documents, suggestions } = download_json(&asset_url("sample/sample.json")).await?;
    let library = LibraryClient::of(ID);
    let convert = async |path: &String| {
        library.convert(path, &download(&asset_url(&format!("sample/{path}")), false).await?.buffer()).await
    };
    let converted =
        join_all(documents.iter().map(|path| convert(path))).await.into_iter().collect::<Result<Vec<_>>>()?;
    library.add_documents(&converted).await?;
    // Saved last: a visit that ends halfway starts again next time.
    let mut workspace = Workspace::new(ID.to_owned(), t!("Sample"));
    workspace.suggestions = suggestions;
    workspaces::save(&workspace).await?;
    Ok(workspace)
}
