//! The list of past conversations.

use crate::{
    route::Route,
    state::{act, app, conversations},
    views::widgets::{Glyph, button, icon_button},
};
use leptos::prelude::*;
use limpid::workspace::Conversation;

const PAGE: usize = 30;

#[component]
pub fn Conversations() -> impl IntoView {
    let shown = RwSignal::new(PAGE);
    let total = Memo::new(|_| app().conversations.with(Vec::len));
    let listed = move || {
        app()
            .conversations
            .with(|all| all.iter().take(shown.get()).cloned().collect::<Vec<_>>())
    };
    view! {
        <nav class="conversations" aria-label=t!("Conversations")>
            <p class="label">
                {move || if total.get() == 0 { t!("No conversations yet") } else { t!("Recent") }}
            </p>
            <ul>
                <For
                    each=listed
                    key=|conversation| (conversation.id.clone(), conversation.title.clone())
                    children=row
                />
            </ul>
            {move || {
                (total.get() > shown.get())
                    .then(|| button("link", t!("Show more"), move || *shown.write() += PAGE))
            }}
        </nav>
    }
}

fn row(Conversation { id, title, .. }: Conversation) -> impl IntoView {
    let href = Route::Ask {
        conversation: Some(id.clone()),
    }
    .href();
    let id = StoredValue::new(id);
    let name = title.clone();
    let is_shown = move || {
        app()
            .chat
            .with(|chat| chat.as_ref().is_some_and(|chat| chat.id == id.get_value()))
    };
    let delete = icon_button(
        Glyph::Trash,
        t!("Delete “{name}”", name = title),
        move || delete(id.get_value(), &name),
    );
    view! {
        <li>
            <a class="clip" href=href aria-current=move || is_shown().then_some("true")>
                {title}
            </a>
            {delete}
        </li>
    }
}

pub fn delete(id: String, title: &str) {
    if window().confirm_with_message(&t!("Delete the conversation “{title}”?", title = title))
        == Ok(true)
    {
        act(conversations::delete(id));
    }
}
