//! Asks before an import replaces or removes what is here.

use crate::{
    state::{act, import::sync::Plan},
    views::widgets::{actions, button, close_dialog, hint, open_dialog},
};
use leptos::prelude::*;
use limpid::library::sync::Changes;

const MOST_NAMED: usize = 100;

pub fn ask(plan: Plan) {
    open_dialog(t!("Update the library?"), move || {
        let Changes {
            new,
            changed,
            moved,
            gone,
        } = plan.changes.clone();
        let moved = moved
            .iter()
            .map(|(from, to)| format!("{from} → {to}"))
            .collect();
        let (updated, beside) = (plan.clone(), plan.clone());
        let lists = [
            list(
                t!("Different from the document of that name, which is replaced"),
                changed,
            ),
            list(t!("No longer in the folder, and removed"), gone),
            list(t!("Moved"), moved),
            list(t!("New"), new),
        ];
        let choices = actions([
            button("button primary", t!("Update"), move || {
                close_dialog();
                act(updated.clone().apply());
            }),
            button("button", t!("Keep both"), move || {
                close_dialog();
                act(beside.clone().keep_both());
            }),
            button("button", t!("Cancel"), close_dialog),
        ]);
        let about = hint(t!(
            "Update keeps your titles, brings back rows that you deleted from a table, and can be undone. Keep both adds the files under a numbered name, and changes nothing that is here."
        ));
        (lists, about, view! { <div class="in-view">{choices}</div> }).into_any()
    });
}

fn list(heading: String, paths: Vec<String>) -> Option<AnyView> {
    let more = (paths.len() > MOST_NAMED).then_some("…".to_owned());
    let named = paths.iter().take(MOST_NAMED).cloned().chain(more);
    let view = view! {
        <section class="changes">
            <h3>{format!("{heading} ({})", paths.len())}</h3>
            <ul tabindex="0">{named.map(|path| view! { <li>{path}</li> }).collect_view()}</ul>
        </section>
    };
    (!paths.is_empty()).then(|| view.into_any())
}
