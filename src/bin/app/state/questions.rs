//! The workspace's saved questions, and running them all.

use super::{
    app,
    chat::{self, Asking, Place},
    workspaces,
};
use leptos::prelude::*;
use limpid::{finding::Result, questions::QuestionSet, workspace::Workspace};

pub async fn edit(change: impl FnOnce(&mut QuestionSet)) -> Result<()> {
    let mut set = app().workspace.with_untracked(Workspace::question_set)?;
    change(&mut set);
    workspaces::edit(|workspace| workspace.questions = serde_json::json!(set)).await
}

/// `goes_on` is told how many are done before each. A set that is stopped part way records nothing.
pub async fn run_all(goes_on: impl Fn(usize) -> bool) -> Result<()> {
    let (workspace, mut outcomes) = (app().workspace.get_untracked(), Vec::new());
    for question in workspace.question_set()?.questions {
        if !goes_on(outcomes.len()) || app().workspace_id() != workspace.id {
            return Ok(());
        }
        let (_, turn) = chat::ask(Asking { question: question.text.clone(), place: Place::Trial, ..Asking::default() })
            .await?
            .await?;
        outcomes.push(question.judge(&turn.run.get_untracked()));
    }
    if app().workspace_id() == workspace.id { edit(|set| set.record(outcomes)).await } else { Ok(()) }
}
