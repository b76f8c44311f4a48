//! Modal dialogs.

use super::{Glyph, field, form, icon_button, is_second_click, text_input};
use crate::{dom::new_id, state::app, views::notices::Notices};
use leptos::{html, prelude::*};
use std::rc::Rc;

type Content = Rc<dyn Fn() -> AnyView>;

thread_local!(static OPEN: ArcRwSignal<Option<(String, send_wrapper::SendWrapper<Content>)>> = ArcRwSignal::default());

thread_local! {
    /// The dialogs that are open, the topmost last.
    static STACK: ArcRwSignal<Vec<String>> = ArcRwSignal::default();
}

/// The notices, if `dialog` is the topmost, or with `None` if none is open. Behind a dialog they could not be used.
pub fn notices_in(dialog: Option<String>) -> impl IntoView {
    let is_here = Memo::new(move |_| {
        let is_top = STACK.with(|stack| stack.with(|stack| stack.last() == dialog.as_ref()));
        is_top && (dialog.is_none() || app().notices.with(|notices| !notices.is_empty()))
    });
    move || is_here.get().then(|| view! { <Notices /> })
}

/// Opens a dialog over whatever view is showing, in the place of any other.
pub fn open_dialog(title: String, content: impl Fn() -> AnyView + 'static) {
    OPEN.with(|open| {
        open.set(Some((
            title,
            send_wrapper::SendWrapper::new(Rc::new(content)),
        )))
    });
}

pub fn close_dialog() {
    OPEN.with(|open| open.set(None));
}

pub fn shown_dialog() -> impl IntoView {
    || {
        let (title, content) = OPEN.with(ArcRwSignal::get)?;
        Some(view! {
            <Dialog title on_close=close_dialog>
                {untrack(&**content)}
            </Dialog>
        })
    }
}

/// Asks for one line of text, which may not be empty.
pub fn ask_text(
    title: String,
    label: String,
    initial: String,
    on_answer: impl Fn(String) + 'static,
) {
    let on_answer: Rc<dyn Fn(String)> = Rc::new(on_answer);
    open_dialog(title.clone(), move || {
        let text = RwSignal::new(initial.clone());
        let on_answer = on_answer.clone();
        form(
            field(label.clone(), text_input("text", text, String::new()), None),
            title.clone(),
            move || {
                if let Some(text) =
                    Some(text.get_untracked().trim().to_owned()).filter(|text| !text.is_empty())
                {
                    close_dialog();
                    on_answer(text);
                }
            },
        )
    });
}

/// It is open for as long as it is shown. The browser keeps focus inside it.
#[component]
pub fn Dialog(
    title: String,
    #[prop(into)] on_close: Callback<()>,
    #[prop(optional)] class: &'static str,
    children: Children,
) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    let name = title.clone();
    let id = new_id();
    let notices = notices_in(Some(id.clone()));
    STACK.with(|stack| stack.write().push(id.clone()));
    on_cleanup(move || STACK.with(|stack| stack.write().retain(|open| *open != id)));
    let focus = |element: Option<web_sys::Element>| {
        element.map(|element| {
            wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>(element).focus()
        })
    };
    dialog.on_load(move |dialog| {
        let _ = dialog.show_modal();
        focus(
            dialog
                .query_selector("form input, form textarea")
                .ok()
                .flatten(),
        );
    });
    // The browser gives focus back only when a dialog is closed, not when it is taken away.
    let opener = send_wrapper::SendWrapper::new(document().active_element());
    on_cleanup(move || request_animation_frame(move || drop(focus(opener.take()))));
    let close = move || {
        dialog
            .get_untracked()
            .iter()
            .for_each(|dialog| dialog.close())
    };
    // The event comes a frame after the closing, when the element may be showing the next dialog.
    let on_closed = move |event: web_sys::Event| {
        if !event_target::<web_sys::HtmlDialogElement>(&event).open() {
            on_close.try_run(());
        }
    };
    // A stray click or a reload must not take what was typed. Close and Escape are meant.
    let is_typed_in = StoredValue::new(false);
    let on_input = move |event: web_sys::Event| {
        if matches!(
            event_target::<web_sys::Element>(&event).closest("form"),
            Ok(Some(_))
        ) {
            is_typed_in.set_value(true);
        }
    };
    let leaving = window_event_listener_untyped("beforeunload", move |event| {
        if is_typed_in.try_get_value() == Some(true) {
            event.prevent_default();
        }
    });
    on_cleanup(|| leaving.remove());
    let on_backdrop = move |event: web_sys::MouseEvent| {
        let is_outside = event_target::<web_sys::Element>(&event).tag_name() == "DIALOG";
        if is_outside && !is_typed_in.get_value() && !is_second_click(&event) {
            close();
        }
    };
    view! {
        <dialog
            node_ref=dialog
            class=class
            aria-label=name
            on:close=on_closed
            on:mousedown=on_backdrop
            on:input=on_input
        >
            <div class="dialog">
                <div class="dialog-head">
                    <h2>{title}</h2>
                    {icon_button(Glyph::Close, t!("Close"), close)}
                </div>
                {notices}
                {children()}
            </div>
        </dialog>
    }
    .into_any()
}
