//! What happens between loading the page and showing it.

use super::{act, app, chat, notices, offline, published, sample, tabs, workspaces};
use crate::{language, route::Route};
use leptos::prelude::*;
use limpid::finding::{Code, Result};

pub async fn start() -> Result<()> {
    let app = app();
    app.set_language(language::preferred()).await.unwrap_or_else(notices::failure);
    match app.records().workspaces().await {
        Err(fault) if fault.code == Code::StorageUnavailable => app.storage_fault.set(Some(fault)),
        stored => app.workspaces.set(stored?),
    }
    let workspace = match published::workspace().await?.or_else(workspaces::last_opened) {
        Some(workspace) => workspace,
        None => sample::create().await?,
    };
    // A library that cannot be read must not lock its owner out of the settings and the other workspaces.
    workspaces::open(workspace).await.unwrap_or_else(notices::failure);
    follow_route().await.unwrap_or_else(notices::failure);
    window_event_listener_untyped("hashchange", |_| act(follow_route()));
    tabs::listen();
    offline::start_soon();
    Ok(())
}

async fn follow_route() -> Result<()> {
    let route = Route::current();
    app().route.set(route.clone());
    match route {
        Route::Ask { conversation } => {
            let question = Route::parameter("q").filter(|question| !question.trim().is_empty());
            chat::open(conversation).await?;
            // A link may not spend the visitor's key unasked, unless it is the site's own widget.
            let is_widget = document().document_element().is_some_and(|root| root.has_attribute("data-embed"));
            match question {
                Some(question) if is_widget || app().endpoint.with_untracked(Option::is_none) => {
                    chat::ask_here(question)
                }
                Some(question) => app().draft.set(question),
                None => {}
            }
            Ok(())
        }
        Route::Lesson { id } => super::lessons::follow_link(id).await?.await,
        _ => Ok(()),
    }
}
