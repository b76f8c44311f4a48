//! Why a query does not bring up a passage.

use super::hit::score;
use crate::{
    state::search,
    views::widgets::{findings, hint, load, loaded, open_dialog, text_field, typed},
};
use leptos::prelude::*;
use limpid::{
    library::Standing,
    search::{Filter, SearchRequest},
    tools::builtin::PASSAGES_PER_SEARCH,
};
use std::cell::RefCell;

thread_local! {
    /// The search last made in the search view, which is usually the one in question.
    pub(super) static LAST_SEARCH: RefCell<(String, Filter)> = RefCell::default();
}

pub fn why_not(document: String, index: usize, query: String) {
    let (last, last_filter) = LAST_SEARCH.with_borrow(Clone::clone);
    open_dialog(t!("Why not this passage?"), move || {
        let query = RwSignal::new(if query.is_empty() {
            last.clone()
        } else {
            query.clone()
        });
        let document = document.clone();
        let last = last.clone();
        let last_filter = last_filter.clone();
        let standing = load(move || {
            let filter = if query.get() == last {
                last_filter.clone()
            } else {
                Filter::default()
            };
            let request = typed(query).map(|query| SearchRequest {
                limit: PASSAGES_PER_SEARCH,
                filter,
                ..SearchRequest::new(&query)
            });
            let document = document.clone();
            async move {
                let Some(request) = request else {
                    return Ok(None);
                };
                search::standing(request, document, index).await.map(Some)
            }
        });
        let show = |standing: Option<Standing>| {
            let Some(Standing {
                rank,
                explanation,
                best_score,
                reasons,
            }) = standing
            else {
                return hint(t!("Type the query that should have found it."));
            };
            let verdict = match rank {
                Some(rank) if reasons.is_empty() => {
                    t!("The agent would be given it, at rank {rank}.", rank = rank)
                }
                Some(rank) => t!(
                    "It is at rank {rank}, and the agent would not be given it.",
                    rank = rank
                ),
                None => t!("It does not score at all."),
            };
            view! {
                <p role="status">
                    <strong>{verdict}</strong>
                </p>
                {rank.map(|_| score(&explanation, best_score))}
                {findings(reasons)}
            }
            .into_any()
        };
        view! {
            <form on:submit=|event| {
                event.prevent_default()
            }>{text_field(t!("Query"), query, "")}</form>
            {loaded(standing, show)}
        }
        .into_any()
    });
}
