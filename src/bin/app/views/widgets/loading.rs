//! Data that a view must wait for.

use super::FindingCard;
use crate::lazy::LazyView;
use leptos::prelude::*;
use limpid::base::finding::{Finding, Result};
use std::sync::Arc;

pub type Loading<T> = ReadSignal<Option<Result<T>>>;

/// Runs the enclosing closure again when the memo changes. Only tracking one that nobody reads would never start it.
pub fn follow<T: Send + Sync + 'static>(memo: Memo<T>) {
    memo.with(|_| ());
}

/// Loads again whenever a signal that `start` reads changes. The old value stays meanwhile, and a late one is dropped.
pub fn load<T, F>(start: impl Fn() -> F + 'static) -> Loading<T>
where
    T: Send + Sync + 'static,
    F: Future<Output = Result<T>> + 'static,
{
    let (value, set_value) = signal(None);
    let latest = StoredValue::new(0_u32);
    Effect::new(move || {
        let loading = start();
        let turn = latest.get_value() + 1;
        latest.set_value(turn);
        wasm_bindgen_futures::spawn_local(async move {
            let outcome = loading.await;
            if latest.try_get_value() == Some(turn) {
                set_value.set(Some(outcome));
            }
        });
    });
    value
}

/// The view of a loaded value, or of the wait for it, or of why it failed.
pub fn loaded<T: Clone + Send + Sync + 'static>(
    value: Loading<T>,
    show: impl Fn(T) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    (move || match value.get() {
        None => view! {
            <p class="waiting" role="status">
                {t!("Loading…")}
            </p>
        }
        .into_any(),
        Some(Err(finding)) => view! { <FindingCard finding is_error=true /> }.into_any(),
        Some(Ok(value)) => show(value),
    })
    .into_any()
}

/// A view whose code is fetched on first use.
pub fn when_loaded(loading: impl Future<Output = LazyView> + 'static) -> AnyView {
    fn show(loading: futures::future::LocalBoxFuture<'static, LazyView>) -> AnyView {
        let (view, set_view) = signal(None);
        wasm_bindgen_futures::spawn_local(async move {
            set_view.try_set(Some(loading.await.map(Arc::from).map_err(Finding::from)));
        });
        loaded(view, |build: Arc<dyn Fn() -> AnyView + Send + Sync>| {
            untrack(|| build())
        })
    }
    show(Box::pin(loading))
}
