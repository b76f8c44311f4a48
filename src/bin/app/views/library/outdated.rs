//! The offer to read files again that an older release read.

use crate::{
    state::{act, app, import, library::LibraryClient},
    views::widgets::{actions, button, hint, load},
};
use leptos::prelude::*;
use limpid::{base::phrase::shortened, library::Outdated};

pub fn offer() -> AnyView {
    let outdated = load(|| {
        app().stats.track();
        async { LibraryClient::current().outdated().await }
    });
    (move || card(outdated.get()?.ok()?)).into_any()
}

fn card(mut files: Vec<Outdated>) -> Option<AnyView> {
    // Plain text is read as it always was.
    files.retain(|file| ![".md", ".txt"].iter().any(|end| file.path.ends_with(end)));
    if files.is_empty()
        || import::with_shown(|import| {
            matches!(import, Some(crate::state::signals::Import::Running { .. }))
        })
    {
        return None;
    }
    let paths = |is_kept| {
        files
            .iter()
            .filter(|file| file.is_kept == is_kept)
            .map(|file| file.path.clone())
            .collect::<Vec<_>>()
    };
    let (kept, on_disk) = (paths(true), paths(false));
    let read = (!kept.is_empty()).then(|| {
        let label = t!("Read {count|file|files} again", count = kept.len());
        actions([button("button", label, move || {
            act(import::read_kept(kept.clone()))
        })])
    });
    let add = (!on_disk.is_empty()).then(|| {
        hint(t!(
            "These were not kept here, so add them again: {names}",
            names = shortened(&on_disk.join(", "), 300)
        ))
    });
    let about = t!(
        "An earlier version read {count|file|files}. This one keeps more of tables, formulas and numbering. Your titles stay.",
        count = files.len()
    );
    Some(
        view! {
            <div class="card">
                <p>{about}</p>
                {read}
                {add}
            </div>
        }
        .into_any(),
    )
}
