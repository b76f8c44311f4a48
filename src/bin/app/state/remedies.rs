//! The engine's remedies, applied to the open workspace.

use super::{import, library::LibraryClient, workspaces};
use limpid::{
    base::finding::Result,
    diagnosis::Remedy,
    ingest::{Choices, record::Field},
    library::Source,
    trace::Run,
    workspace::{
        Workspace,
        remedy::{self, Editor},
    },
};

/// Returns the question to ask next.
pub async fn apply(remedy: Remedy, run: &Run) -> Result<String> {
    remedy::apply(remedy, run, &OpenWorkspace(LibraryClient::current())).await
}

struct OpenWorkspace(LibraryClient);

impl Editor for OpenWorkspace {
    async fn edit_workspace(
        &self,
        change: impl FnOnce(&mut Workspace) -> Result<()>,
    ) -> Result<()> {
        workspaces::try_edit(change).await
    }

    async fn source_of(&self, document: &str) -> Result<Option<(String, Source)>> {
        Ok(self.0.outline(document.to_owned()).await?.source)
    }

    async fn read_again(&self, path: String, choices: Choices) -> Result<()> {
        import::read_again(path, choices).await
    }

    async fn fields(&self) -> Result<Vec<Field>> {
        self.0.fields().await
    }

    async fn declare_fields(&self, fields: Vec<Field>) -> Result<()> {
        self.0.declare_fields(fields).await
    }
}
