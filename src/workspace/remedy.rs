//! Carrying out a remedy that the diagnosis offers.

use super::Workspace;
use crate::{
    base::finding::{Finding, Result},
    diagnosis::Remedy,
    ingest::{Choices, record::Field},
    library::Source,
    search::Weights,
    trace::Run,
};

/// The changes that a remedy can make to the open workspace.
pub trait Editor {
    fn edit_workspace(
        &self,
        change: impl FnOnce(&mut Workspace) -> Result<()>,
    ) -> impl Future<Output = Result<()>>;

    /// The file that a document came from, with its path.
    fn source_of(&self, document: &str) -> impl Future<Output = Result<Option<(String, Source)>>>;

    /// Reads a kept file of records with other choices.
    fn read_again(&self, path: String, choices: Choices) -> impl Future<Output = Result<()>>;

    fn fields(&self) -> impl Future<Output = Result<Vec<Field>>>;

    fn declare_fields(&self, fields: Vec<Field>) -> impl Future<Output = Result<()>>;
}

/// Makes the remedy's change, if it has one, and returns the question to ask next.
pub async fn apply(remedy: Remedy, run: &Run, editor: &impl Editor) -> Result<String> {
    match remedy {
        Remedy::AskInstead { question } => return Ok(question),
        Remedy::MakeSearchable { field } => make_searchable(field, run, editor).await?,
        Remedy::SwitchOnTool { .. } | Remedy::RaiseSteps { .. } | Remedy::SwitchOnEmbedder => {
            editor
                .edit_workspace(|workspace| change_settings(remedy, workspace))
                .await?;
        }
        Remedy::AskAgain
        | Remedy::SearchFirst
        | Remedy::EditTool { .. }
        | Remedy::OpenTools
        | Remedy::OpenLibrary
        | Remedy::OpenSettings => {}
    }
    Ok(run.setup().question.clone())
}

fn change_settings(remedy: Remedy, workspace: &mut Workspace) -> Result<()> {
    let settings = &mut workspace.settings;
    match remedy {
        Remedy::SwitchOnTool { tool } => {
            workspace.edit_toolbox(|toolbox| toolbox.switch(&tool, true))?
        }
        Remedy::RaiseSteps { to } => settings.max_steps = to,
        // The download is the user's to agree to, so only the weight is set here.
        Remedy::SwitchOnEmbedder if settings.weights.semantic <= 0.0 => {
            settings.weights.semantic = Weights::default().semantic
        }
        _ => {}
    }
    Ok(())
}

/// A file of records has its own choices, and other records follow the workspace's fields.
async fn make_searchable(field: String, run: &Run, editor: &impl Editor) -> Result<()> {
    let findings = run
        .results()
        .into_iter()
        .flat_map(|finished| finished.result.findings());
    let document = findings
        .filter_map(Finding::field)
        .rfind(|&(name, _)| name == field)
        .and_then(|(_, document)| document);
    if let Some(document) = document
        && let Some((
            path,
            Source {
                choices: Some(mut choices),
                ..
            },
        )) = editor.source_of(document).await?
    {
        choices.stored_only.retain(|name| *name != field);
        return editor.read_again(path, choices).await;
    }
    let mut fields = editor.fields().await?;
    match fields.iter_mut().find(|known| known.name == field) {
        Some(known) => known.searchable = true,
        None => fields.push(Field {
            name: field,
            key: false,
            searchable: true,
        }),
    }
    editor.declare_fields(fields).await
}
