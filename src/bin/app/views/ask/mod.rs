//! The conversation, with the trace beside it.

mod answer;
mod composer;
mod conversations;
mod turn;
mod welcome;

pub use conversations::Conversations;

use super::{
    trace::Trace,
    widgets::{Dialog, Glyph, icon, icon_button},
};
use crate::{
    route::Route,
    state::{
        act, app,
        chat::{self, Asking, Turn},
    },
};
use leptos::{html, prelude::*};

/// Which turn the trace shows, and whether it covers a narrow screen.
#[derive(Clone, Copy)]
struct Tracing {
    /// `None` follows the latest.
    turn: RwSignal<Option<String>>,
    is_open: RwSignal<bool>,
}

fn turns() -> Vec<Turn> {
    app().chat.with(|chat| chat.as_ref().map(|chat| chat.turns.get()).unwrap_or_default())
}

/// Asks in the conversation that is on screen.
fn ask_here(question: String) {
    let conversation = app().chat.with_untracked(|chat| chat.as_ref().map(|chat| chat.id.clone()));
    act(async { chat::ask(Asking { question, conversation, ..Asking::default() }).await.map(drop) });
}

#[component]
pub fn AskView() -> impl IntoView {
    let tracing = Tracing { turn: RwSignal::new(None), is_open: RwSignal::new(false) };
    let count = Memo::new(|_| turns().len());
    Effect::new(move || {
        count.get();
        tracing.turn.set(None);
    });
    let traced = move || {
        let chosen = tracing.turn.get();
        turns().into_iter().rev().reduce(|latest, turn| if Some(&turn.id) == chosen.as_ref() { turn } else { latest })
    };
    let scroller = NodeRef::<html::Div>::new();
    let follow = follow_the_end(scroller, count);
    let shows_history = RwSignal::new(false);
    let title =
        || app().chat.with(|chat| chat.as_ref().map_or_else(|| t!("New conversation"), |chat| chat.title.clone()));

    view! {
        <div class="ask">
            <section class="chat" aria-label=t!("Conversation")>
                <div class="bar">
                    <h1 class="clip">{title}</h1>
                    <span class="narrow-only">{icon_button(Glyph::History, t!("Conversations"), move || shows_history.set(true))}</span>
                    <a class="icon-button" href=Route::Ask { conversation: None }.href() title=t!("New conversation") aria-label=t!("New conversation")>
                        {icon(Glyph::Plus)}
                    </a>
                </div>
                <div class="turns" node_ref=scroller on:scroll=move |_| follow.on_scroll()>
                    {move || (count.get() == 0).then(welcome::welcome)}
                    <For each=turns key=|turn| turn.id.clone() children=move |turn| turn::turn(turn, tracing, follow) />
                </div>
                <composer::Composer />
            </section>
            <aside class="trace" class:open=move || tracing.is_open.get() aria-label=t!("Trace")>
                <div class="bar">
                    <h2>{t!("Trace")}</h2>
                    <span class="trace-close">{icon_button(Glyph::Close, t!("Close"), move || tracing.is_open.set(false))}</span>
                </div>
                <Trace turn=Signal::derive(traced) />
            </aside>
            {move || shows_history.get().then(|| view! {
                <Dialog title=t!("Conversations") on_close=move || shows_history.set(false)>
                    <div on:click=move |event| shows_history.set(event_target::<web_sys::Element>(&event).tag_name() != "A")><Conversations /></div>
                </Dialog>
            })}
        </div>
    }
}

/// Keeps the newest text in view, unless the reader has scrolled up.
#[derive(Clone, Copy)]
struct Follow {
    scroller: NodeRef<html::Div>,
    is_at_end: StoredValue<bool>,
}

fn follow_the_end(scroller: NodeRef<html::Div>, count: Memo<usize>) -> Follow {
    let follow = Follow { scroller, is_at_end: StoredValue::new(true) };
    Effect::new(move || {
        follow.is_at_end.set_value(count.get() > 0);
        follow.after_growth();
    });
    follow
}

impl Follow {
    fn on_scroll(self) {
        if let Some(view) = self.scroller.get_untracked() {
            self.is_at_end.set_value(view.scroll_height() - view.scroll_top() - view.client_height() < 80);
        }
    }

    fn after_growth(self) {
        if self.is_at_end.try_get_value() == Some(true) {
            request_animation_frame(move || {
                self.scroller
                    .try_get_untracked()
                    .flatten()
                    .iter()
                    .for_each(|view| view.set_scroll_top(view.scroll_height()));
            });
        }
    }
}
