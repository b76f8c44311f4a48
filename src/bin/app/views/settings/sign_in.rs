//! The offer to sign in with OpenRouter.

use crate::{
    state::{act, sign_in},
    views::widgets::{actions, button, form, hint, text_field},
};
use leptos::prelude::*;
use limpid::browser::js;

pub fn offer() -> AnyView {
    // OpenRouter's page will not show in a frame, so from the widget it opens in a tab and gives a code to paste.
    let is_framed = js::get(&window(), "top") != js::get(&window(), "self");
    let address = RwSignal::new(None);
    let begin = move || {
        act(async move {
            let url = sign_in::begin(!is_framed).await?;
            if is_framed {
                address.try_set(Some(url));
            } else {
                drop(window().location().assign(&url));
            }
            Ok(())
        })
    };
    let paste = |url: String| {
        let code = RwSignal::new(String::new());
        let fields = view! {
            <p>
                <a href=url target="_blank" rel="noopener noreferrer">
                    {t!("Get a code from OpenRouter")}
                </a>
            </p>
            {text_field(t!("The code"), code, "")}
        };
        form(fields, t!("Sign in"), move || {
            act(async move { sign_in::finish(code.get_untracked()).await?.await })
        })
    };
    (
        actions([button("button", t!("Sign in with OpenRouter"), begin)]),
        hint(t!("Use a language model on your own OpenRouter account, with no key to paste. Questions and the passages found for them go there, and may cost credit.")),
        move || address.get().map(paste),
    )
        .into_any()
}
