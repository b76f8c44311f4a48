//! The agent's long-term notes.

use crate::{dom::new_id, state::app};
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use limpid::{
    base::finding::Result,
    tools::notes::{Note, Notes},
};

/// The notes of the workspace with this id.
pub struct Stored(pub String);

impl Stored {
    pub fn current() -> Self {
        Self(app().workspace_id())
    }

    pub async fn save(&self, note: Note) -> Result<()> {
        app()
            .records()
            .save_note(&self.0, note)
            .await
            .map(|()| app().tools_changed.notify())
    }

    pub async fn delete(&self, note: &Note) -> Result<()> {
        app()
            .records()
            .delete_note(&self.0, &note.id)
            .await
            .map(|()| app().tools_changed.notify())
    }
}

impl Notes for Stored {
    fn list(&self) -> LocalBoxFuture<'_, Result<Vec<Note>>> {
        Box::pin(app().records().notes(&self.0))
    }

    fn add(&self, text: String) -> LocalBoxFuture<'_, Result<()>> {
        Box::pin(self.save(Note {
            id: new_id(),
            text,
            at: js_sys::Date::now() as u64,
        }))
    }
}
