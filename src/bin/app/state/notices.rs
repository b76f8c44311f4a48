//! Short messages that appear over any view.

use super::{
    app,
    signals::{Content, Notice},
};
use crate::dom::new_id;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use limpid::{
    base::{
        finding::{Finding, Result},
        phrase::Phrase,
    },
    browser::sleep,
};
use std::sync::Arc;

const SHOWN_FOR_MS: f64 = 12_000.0;

pub fn failure(finding: Finding) {
    app().notices.update(|notices| {
        notices.retain(
            |notice| !matches!(&notice.content, Content::Failure(shown) if *shown == finding),
        );
        notices.push(Notice {
            id: new_id(),
            content: Content::Failure(finding),
        });
    });
}

pub fn done(message: Phrase, undo: Option<Arc<dyn Fn() + Send + Sync>>) {
    let id = new_id();
    app().notices.update(|notices| {
        notices.push(Notice {
            id: id.clone(),
            content: Content::Done { message, undo },
        })
    });
    wasm_bindgen_futures::spawn_local(async move {
        sleep(SHOWN_FOR_MS).await;
        dismiss(&id);
    });
}

pub fn dismiss(id: &str) {
    app()
        .notices
        .update(|notices| notices.retain(|notice| notice.id != id));
}

/// Runs an action that the user started, and tells them if it fails.
pub fn act(action: impl Future<Output = Result<()>> + 'static) {
    fn spawn(action: LocalBoxFuture<'static, Result<()>>) {
        wasm_bindgen_futures::spawn_local(async move { action.await.unwrap_or_else(failure) });
    }
    spawn(Box::pin(action));
}
