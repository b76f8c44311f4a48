//! The notices at the foot of the screen.

use super::widgets::{FindingCard, Glyph, button, icon_button};
use crate::{
    language::say,
    state::{
        app,
        notices::dismiss,
        signals::{Content, Notice},
    },
};
use leptos::prelude::*;

#[component]
pub fn Notices() -> impl IntoView {
    view! {
        <div class="notices" role="status">
            <For each=|| app().notices.get() key=|notice| notice.id.clone() children=notice />
        </div>
    }
}

fn notice(Notice { id, content }: Notice) -> impl IntoView {
    let undone = id.clone();
    let body = match content {
        Content::Failure(finding) => view! { <FindingCard finding is_error=true /> }.into_any(),
        Content::Done { message, undo } => {
            let undo = undo.map(|undo| {
                button("link", t!("Undo"), move || {
                    undo();
                    dismiss(&undone);
                })
            });
            view! {
                <p>{say(&message)}</p>
                {undo}
            }
            .into_any()
        }
    };
    view! {
        <div class="notice">
            {body}{icon_button(Glyph::Close, t!("Dismiss"), move || dismiss(&id))}
        </div>
    }
}
