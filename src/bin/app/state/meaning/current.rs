//! The chosen embedder once it is started, and the embedding of queries.

use super::embedders::{self, Embedding};
use crate::{
    language::say,
    state::{app, signals::Status},
};
use futures::future::{FutureExt, LocalBoxFuture, Shared};
use leptos::prelude::*;
use limpid::{
    base::{
        clock::within,
        finding::{Code, Finding, Result},
    },
    browser::BrowserClock,
    phrase,
    search::vectors::QueryVector,
};
use std::{cell::RefCell, rc::Rc, time::Duration};

/// After this a search goes on by keywords, and says so.
const LONGEST_WAIT: Duration = Duration::from_secs(15);
const QUERIES_REMEMBERED: usize = 32;

type Starting = Shared<LocalBoxFuture<'static, Result<Rc<dyn Embedding>>>>;

thread_local! {
    static STARTING: RefCell<Option<Starting>> = RefCell::default();
    /// Moving a slider repeats a query, and should cost no second embedding.
    static RECENT: RefCell<Vec<(String, QueryVector)>> = RefCell::default();
}

/// The chosen embedder, started on first use and again after a failure.
pub(super) async fn started() -> Option<Result<Rc<dyn Embedding>>> {
    let meaning = &app().meaning;
    let choice = meaning.choice.get_untracked()?;
    let start = || {
        async { embedders::start(choice).await?.await }
            .boxed_local()
            .shared()
    };
    let starting = STARTING.with_borrow_mut(|starting| starting.get_or_insert_with(start).clone());
    let started = starting.clone().await;
    let is_still_chosen = STARTING.with_borrow(|latest| {
        latest
            .as_ref()
            .is_some_and(|latest| latest.ptr_eq(&starting))
    });
    let id = started
        .as_ref()
        .ok()
        .map(|embedding| embedding.embedder().id);
    if is_still_chosen && meaning.embedder.get_untracked() != id {
        meaning.embedder.set(id);
    }
    Some(started)
}

pub(super) fn forget() {
    STARTING.take();
    RECENT.take();
}

/// It never waits for a download or for the documents.
pub async fn query_vector(query: &str) -> Result<Option<QueryVector>> {
    let meaning = &app().meaning;
    if !meaning.is_on() || matches!(meaning.status.get_untracked(), Status::Downloading(..)) {
        return Ok(None);
    }
    if let Some((_, vector)) =
        RECENT.with_borrow(|recent| recent.iter().find(|(known, _)| known == query).cloned())
    {
        return Ok(Some(vector));
    }
    let embed = async {
        let Some(embedding) = started().await.transpose()? else {
            return Ok(None);
        };
        Ok(Some(QueryVector {
            values: embedding.query(query).await?,
            embedder: embedding.embedder().id,
        }))
    };
    let late = || Err(Code::Unreachable.because(phrase!("The embedder did not answer in time.")));
    let vector = within(&BrowserClock, LONGEST_WAIT, embed)
        .await
        .unwrap_or_else(late)
        .map_err(|cause| {
            forget();
            Finding {
                message: phrase!(
                    "Only keywords were searched. {cause}",
                    cause = say(&cause.message)
                ),
                ..cause
            }
        })?;
    if let Some(vector) = &vector {
        RECENT.with_borrow_mut(|recent| {
            recent.insert(0, (query.to_owned(), vector.clone()));
            recent.truncate(QUERIES_REMEMBERED);
        });
    }
    Ok(vector)
}
