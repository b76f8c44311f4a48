//! The frame around every view.

use super::{
    ask::{AskView, Conversations},
    library::library_view,
    passage::{OpenPassage, PassageSheet},
    reader::reader,
    search::search_view,
    settings::{LanguageSwitch, settings_view},
    widgets::{
        FindingCard, Glyph, button, follow, icon, is_second_click, notices_in, open_dialog,
        shown_dialog, when_loaded,
    },
};
use crate::{dom::asset_url, route::Route, state::app};
use leptos::{html, prelude::*};

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Ask,
    Search,
    Library,
    Reader,
    Tools,
    Questions,
    Learn,
    Replay,
    Settings,
}

fn section() -> Section {
    app().route.with(|route| match route {
        Route::Ask { .. } => Section::Ask,
        Route::Search { .. } => Section::Search,
        Route::Library { .. } => Section::Library,
        Route::Document { .. } => Section::Reader,
        Route::Tools { .. } => Section::Tools,
        Route::Questions => Section::Questions,
        Route::Learn | Route::Lesson { .. } => Section::Learn,
        Route::Replay => Section::Replay,
        Route::Settings => Section::Settings,
    })
}

fn tab(
    glyph: Glyph,
    label: String,
    sections: &'static [Section],
    route: fn() -> Route,
) -> impl IntoView {
    let current = move || sections.contains(&section()).then_some("page");
    view! {
        <a href=move || route().href() aria-current=current>
            {icon(glyph)}
            <span>{label}</span>
        </a>
    }
}

/// Points to a call that waits for approval out of sight, and says so in the tab's title too.
fn waiting_call() -> impl IntoView {
    let waiting = Memo::new(|_| {
        app().conversations.with(|all| {
            all.iter()
                .find(|known| known.is_waiting)
                .map(|known| (known.id.clone(), known.title.clone()))
        })
    });
    let title = document().title();
    let title = title.rsplit("● ").next().unwrap_or_default().to_owned();
    Effect::new(move || {
        document().set_title(&waiting.get().map_or_else(
            || title.clone(),
            |_| format!("{} ● {title}", t!("Approval needed")),
        ))
    });
    move || {
        let is_shown = |id: &String| {
            section() == Section::Ask
                && app()
                    .chat
                    .with(|chat| chat.as_ref().is_some_and(|chat| chat.id == *id))
        };
        let (id, title) = waiting.get().filter(|(id, _)| !is_shown(id))?;
        let text = t!(
            "A tool is waiting for your approval in “{title}”",
            title = title
        );
        Some(view! {
            <div role="alert">
                <a
                    class="waiting-call"
                    href=Route::Ask {
                        conversation: Some(id),
                    }
                        .href()
                >
                    {icon(Glyph::Warning)}
                    <span class="clip">{text}</span>
                </a>
            </div>
        })
    }
}

#[component]
pub fn Shell() -> impl IntoView {
    let passage = RwSignal::new(None);
    provide_context(OpenPassage(passage));
    let main = NodeRef::<html::Main>::new();
    let shown = Memo::new(|_| section());
    let workspace = Memo::new(|_| app().workspace.with(|workspace| workspace.id.clone()));
    Effect::new(move || {
        shown.track();
        passage.set(None);
    });
    let conversation = || Route::Ask {
        conversation: app()
            .chat
            .with(|chat| chat.as_ref().map(|chat| chat.id.clone())),
    };
    let name = || app().workspace.with(|workspace| workspace.name.clone());
    let label = view! {
        <span class="unseen">{t!("Workspace:")}" "</span>
        <span class="clip">{name}</span>
        {icon(Glyph::Switch)}
    };
    let switcher = button("switcher", label, || {
        open_dialog(t!("Workspaces"), || {
            when_loaded(super::workspaces::manager())
        })
    });
    // The first half of a double click may close a dialog, and leave a link under the pointer.
    let once = |event: web_sys::MouseEvent| {
        if is_second_click(&event)
            && matches!(
                event_target::<web_sys::Element>(&event).closest("a"),
                Ok(Some(_))
            )
        {
            event.prevent_default();
        }
    };
    let content = move || {
        follow(workspace);
        match shown.get() {
            Section::Ask => view! { <AskView /> }.into_any(),
            Section::Search => when_loaded(search_view()),
            Section::Library => when_loaded(library_view()),
            Section::Reader => when_loaded(reader()),
            Section::Tools => when_loaded(super::tools::tools_view()),
            Section::Questions => when_loaded(super::questions::questions_view()),
            Section::Learn => when_loaded(super::learn::learn_view()),
            Section::Replay => when_loaded(super::learn::replay_view()),
            Section::Settings => when_loaded(settings_view()),
        }
    };
    view! {
        <div class="shell" on:click=once>
            <header class="sidebar">
                <button class="skip" on:click=move |_| drop(main.get().map(|main| main.focus()))>
                    {t!("Skip to the content")}
                </button>
                <div class="brand">
                    <img src=asset_url("icon.svg") alt="" width="26" height="26" />
                    <span>"Limpid"</span>
                </div>
                {switcher}
                <nav class="tabs" aria-label=t!("Views")>
                    {tab(Glyph::Chat, t!("Ask"), &[Section::Ask], conversation)}
                    {tab(
                        Glyph::Search,
                        t!("Search"),
                        &[Section::Search, Section::Questions],
                        || Route::Search {
                            query: String::new(),
                        },
                    )}
                    {tab(
                        Glyph::Library,
                        t!("Library"),
                        &[Section::Library, Section::Reader],
                        || Route::LIBRARY,
                    )}
                    {tab(
                        Glyph::Tool,
                        t!("Tools"),
                        &[Section::Tools],
                        || Route::Tools { editing: None },
                    )}
                    {tab(
                        Glyph::Lesson,
                        t!("Learn"),
                        &[Section::Learn, Section::Replay],
                        || Route::Learn,
                    )}
                    {tab(Glyph::Settings, t!("Settings"), &[Section::Settings], || Route::Settings)}
                </nav>
                <div class="wide-only history">
                    <Conversations />
                </div>
                <LanguageSwitch />
            </header>
            <main node_ref=main tabindex="-1">
                {|| {
                    app()
                        .storage_fault
                        .get()
                        .map(|finding| {
                            view! {
                                <div class="banner">
                                    <FindingCard finding is_error=true />
                                    <p>
                                        {t!(
                                            "You can go on working, but nothing will be kept when this page closes."
                                        )}
                                    </p>
                                </div>
                            }
                        })
                }}
                {waiting_call()}
                {content}
            </main>
            <PassageSheet />
            {shown_dialog()}
            {notices_in(None)}
        </div>
    }
}
