//! The state of search by meaning, and the offer to switch it on.

use super::widgets::{FindingCard, button, byte_size, downloading, hint, load};
use crate::{
    route::Route,
    state::{
        act, app, meaning,
        signals::{Choice, Meaning, Status},
    },
};
use leptos::prelude::*;
use limpid::base::finding::Code;

pub fn status() -> AnyView {
    let is_on = Memo::new(|_| app().meaning.choice.with(Option::is_some));
    view! { <div class="meaning">{move || if is_on.get() { progress() } else { offer() }}</div> }
        .into_any()
}

/// Names the size of the download before anything is fetched.
fn offer() -> AnyView {
    let folder = || meaning::model_folder(None);
    let model = load(move || async move {
        Ok((folder().describe().await?.bytes(), folder().is_kept().await))
    });
    let choose = move || act(meaning::choose(Some(Choice::Local(folder().url)), false));
    let action = move || {
        model.get().map(|model| match model {
            Ok((_, true)) => button("button", t!("Switch on search by meaning"), choose),
            Ok((bytes, false)) => button(
                "button",
                t!(
                    "Download the model ({size})",
                    size = byte_size(bytes as u64)
                ),
                choose,
            ),
            Err(fault) if fault.code != Code::ConfigMissing => hint(t!(
                "The model cannot be fetched just now. It needs a network."
            )),
            Err(_) => view! {
                <a class="link" href=Route::Settings.href()>
                    {t!("This site has no embedding model. Use a server’s")}
                </a>
            }
            .into_any(),
        })
    };
    view! {
        <p class="hint">
            {t!(
                "Search by meaning is off. It finds other wordings and other languages, and runs on this device."
            )}
        </p>
        {action}
    }.into_any()
}

fn progress() -> AnyView {
    let Meaning {
        status, is_paused, ..
    } = app().meaning;
    let is_unfinished = Memo::new(|_| app().embedded() < app().stats.get().passages);
    let amounts = move || match status.get() {
        Status::Downloading(done, total) => (done, total),
        _ => (app().embedded(), app().stats.get().passages),
    };
    let text = move || {
        let (done, total) = amounts();
        match status.get() {
            Status::Downloading(..) => downloading(done as u64, total as u64),
            _ if done < total => {
                t!(
                    "{done} of {total|passage|passages} can be found by meaning.",
                    done = done,
                    total = total
                )
            }
            _ => t!("Every passage can be found by meaning."),
        }
    };
    let fault = Memo::new(move |_| {
        if let Status::Failed(finding) = status.get() {
            Some(finding)
        } else {
            None
        }
    });
    let control = move || match (fault.get(), is_paused.get()) {
        (Some(finding), _) => view! {
            {button("button", t!("Try again"), || meaning::pause(false))}
            <FindingCard finding is_error=true />
        }
        .into_any(),
        _ if !is_unfinished.get() => ().into_any(),
        (None, is_paused) => view! {
            <progress
                aria-label=t!("Search by meaning")
                value=move || amounts().0
                max=move || amounts().1
            ></progress>
            {button(
                "link",
                if is_paused { t!("Resume") } else { t!("Pause") },
                move || meaning::pause(!is_paused),
            )}
        }
        .into_any(),
    };
    view! {
        <p class="hint">{text}</p>
        {control}
    }
    .into_any()
}
