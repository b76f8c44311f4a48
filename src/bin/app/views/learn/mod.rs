//! For a class: the lessons, and the ways to show a run to a room.

mod author;
mod lesson;
mod replay;
mod server;

pub use lesson::{goal_card, lesson_card};
pub use replay::replay_view;

use super::{
    settings::presentation_switch,
    widgets::{
        actions, button, checkbox_of, file_button, hint, link_button, load, loaded, open_dialog,
        page, section,
    },
};
use crate::{
    dom::download_json,
    lazy::{LazyView, wasm_split},
    route::Route,
    state::{act, app, lessons},
};
use leptos::prelude::*;
use limpid::browser::js;

#[derive(Clone, serde::Deserialize)]
struct Listed {
    id: String,
    title: String,
    summary: String,
}

#[wasm_split(more, fallible)]
pub fn learn_view() -> LazyView {
    Ok(Box::new(|| {
        let listed =
            load(|| async { download_json::<Vec<Listed>>(&lessons::built_in_url("index")).await });
        let card = |Listed { id, title, summary }| {
            let solved = lessons::is_solved(&title)
                .then(|| view! { <span class="chip">{t!("Solved")}</span> });
            view! {
                <li>
                    <a class="suggestion" href=Route::Lesson { id }.href()>
                        <strong>{title}" "{solved}</strong>
                        <span class="hint">{summary}</span>
                    </a>
                </li>
            }
        };
        let cards = loaded(listed, move |listed| {
            view! { <ol class="suggestions lessons">{listed.into_iter().map(card).collect_view()}</ol> }.into_any()
        });
        let in_steps = Signal::derive(|| app().ask_options.get().in_steps);
        let for_a_room = (
            presentation_switch(),
            checkbox_of(
                t!("Step mode: pause before each thing that the agent does"),
                in_steps,
                |is_on| app().ask_options.write().in_steps = is_on,
            ),
            actions([link_button(
                t!("Replay an exported run"),
                Route::Replay.href(),
            )]),
        );
        let open = |files: Vec<web_sys::File>| {
            files.into_iter().take(1).for_each(|file| {
                act(async move { lessons::open(&js::bytes_of(&file).await?).await })
            })
        };
        let own = actions([
            button("button", t!("Save this workspace as a lesson"), || {
                open_dialog(t!("Save this workspace as a lesson"), author::author)
            }),
            file_button("button", t!("Open a lesson file"), false, open),
        ]);
        let about = hint(t!(
            "Each lesson opens as a workspace of its own, with something broken in it. None needs a key."
        ));
        page(
            t!("Learn"),
            ().into_any(),
            (
                about,
                cards,
                section(t!("For a room"), for_a_room),
                section(t!("Your own lessons"), own),
            ),
        )
    }))
}
