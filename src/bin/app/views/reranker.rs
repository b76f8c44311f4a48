//! The state of the reranker, and the offer to switch it on.

use super::widgets::{FindingCard, button, byte_size, downloading, hint, load};
use crate::state::{
    act, app, reranker,
    signals::{Choice, Reranker, Status},
};
use leptos::prelude::*;

pub fn choose(choice: Option<Choice>, keep_key: bool) {
    act(async move { reranker::choose(choice, keep_key).await?.await });
}

/// Names the size of the download before anything is fetched. On a site with no reranker it shows `otherwise`.
pub fn offer(reason: String, otherwise: fn() -> AnyView) -> AnyView {
    let folder = || reranker::folder(None);
    let model = load(move || async move {
        Ok((folder().describe().await?.bytes(), folder().is_kept().await))
    });
    let switch_on = move || choose(Some(Choice::Local(folder().url)), false);
    let shown = move || {
        let label = match model.get()? {
            Ok((_, true)) => t!("Switch on the reranker"),
            Ok((bytes, false)) => t!(
                "Download the reranker ({size})",
                size = byte_size(bytes as u64)
            ),
            Err(_) => return Some(otherwise()),
        };
        Some((hint(reason.clone()), button("button", label, switch_on)).into_any())
    };
    shown.into_any()
}

/// How the chosen one is getting on. `ready` is shown once it is neither being fetched nor has failed.
pub fn progress(ready: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    let Reranker { choice, status } = app().reranker;
    let shown = move || match status.get() {
        Status::Downloading(done, total) => {
            let text = downloading(done as u64, total as u64);
            view! {
                {hint(text)}
                <progress aria-label=t!("Reranker") value=done max=total></progress>
                {button("link", t!("Cancel"), || choose(None, false))}
            }
            .into_any()
        }
        Status::Failed(finding) => view! {
            {button("button", t!("Try again"), move || choose(choice.get_untracked(), false))}
            <FindingCard finding is_error=true />
        }
        .into_any(),
        _ => ready(),
    };
    shown.into_any()
}
