//! Short messages that appear over any view.

use super::app;
use crate::browser::new_id;
use leptos::prelude::*;
use limpid::{finding::Finding, phrase::Phrase, web::sleep};
use std::sync::Arc;

const SHOWN_FOR_MS: f64 = 12_000.0;

#[derive(Clone)]
pub struct Notice {
    pub id: String,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    /// Stays until it is dismissed.
    Failure(Finding),
    Done {
        message: Phrase,
        undo: Option<Arc<dyn Fn() + Send + Sync>>,
    },
}

pub fn failure(finding: Finding) {
    app().notices.update(|notices| {
        notices.retain(|notice| !matches!(&notice.content, Content::Failure(shown) if *shown == finding));
        notices.push(Notice { id: new_id(), content: Content::Failure(finding) });
    });
}

pub fn done(message: Phrase, undo: Option<Arc<dyn Fn() + Send + Sync>>) {
    let id = new_id();
    app().notices.update(|notices| notices.push(Notice { id: id.clone(), content: Content::Done { message, undo } }));
    wasm_bindgen_futures::spawn_local(async move {
        sleep(SHOWN_FOR_MS).await;
        dismiss(&id);
    });
}

pub fn dismiss(id: &str) {
    app().notices.update(|notices| notices.retain(|notice| notice.id != id));
}
