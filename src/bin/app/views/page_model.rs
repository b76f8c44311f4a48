//! How the model in this page is getting on.

use super::widgets::{FindingCard, button, byte_size, downloading, hint, load};
use crate::{
    language::{paragraph, say},
    lazy::{LazyView, wasm_split},
    state::page_model::{self, OneThread, Stage, signals},
};
use leptos::prelude::*;
use limpid::{
    browser::js,
    llm::in_page::{ModelFile, Pace, faults},
};

/// Under the box for questions.
#[wasm_split(more, fallible)]
pub fn below_composer(name: String) -> LazyView {
    Ok(Box::new(move || status(name.clone(), false)))
}

/// `in_full` adds the fault, and what the model runs on.
pub fn status(name: String, in_full: bool) -> AnyView {
    let file = Memo::new(move |_| page_model::all().named(&name));
    // The buttons stay as they are while the bytes arrive.
    let kind = Memo::new(|_| match signals().stage.get() {
        Stage::Fetching(..) => Stage::Fetching(0, 0),
        Stage::Reading(_) => Stage::Resting,
        other => other,
    });
    let shown = move || {
        let file = file.get()?;
        let name = file.name.clone();
        let go_on = move || page_model::go_on(&name);
        let stage = file.fault.clone().map_or(kind.get(), Stage::Failed);
        Some(match stage {
            Stage::Fetching(..) => fetching(file),
            Stage::Starting => hint(t!("Loading the model…")),
            Stage::Measuring => hint(t!("Measuring this device…")),
            Stage::Failed(finding) => {
                let cause = match in_full {
                    true => view! { <FindingCard finding is_error=true /> }.into_any(),
                    false => hint(say(&finding.message)),
                };
                let again = can_try_again(&file).then(|| button("link", t!("Try again"), go_on));
                (cause, again).into_any()
            }
            _ if file.traits.is_none() => {
                (paused(&file), button("link", t!("Resume"), go_on)).into_any()
            }
            _ => ready(&file, in_full),
        })
    };
    view! { <div class="meaning page-model">{shown}</div> }.into_any()
}

/// A page that has been loaded again can no longer read a file from disk, which must be chosen again.
pub fn can_try_again(file: &ModelFile) -> bool {
    file.fault != Some(faults::file_gone())
}

fn fetching(file: ModelFile) -> AnyView {
    let is_from_disk = file.is_from_disk();
    let amounts = || match signals().stage.get() {
        Stage::Fetching(done, total) => (done, total.max(done)),
        _ => (0, 0),
    };
    let text = move || {
        let (done, total) = amounts();
        hint(match is_from_disk {
            true => t!("Copying the model…"),
            false => downloading(done, total),
        })
    };
    view! {
        {text}
        <progress
            aria-label=t!("Model")
            value=move || amounts().0 as usize
            max=move || amounts().1 as usize
        ></progress>
        {button("link", t!("Pause"), move || page_model::pause(&file.name))}
    }
    .into_any()
}

fn paused(file: &ModelFile) -> AnyView {
    let (name, total) = (file.name.clone(), file.bytes);
    let kept = load(move || page_model::bytes_kept(name.clone()));
    let text = move || {
        let done = kept.get()?.ok()?;
        Some(hint(t!(
            "The download has stopped at {done} of {total}.",
            done = byte_size(done),
            total = byte_size(total.max(done))
        )))
    };
    text.into_any()
}

fn ready(file: &ModelFile, in_full: bool) -> AnyView {
    let mut sentences = vec![t!("This small model makes mistakes.")];
    if let Some(pace) = file.pace {
        sentences.push(t!(
            "An answer takes about {seconds} s here.",
            seconds = pace.seconds_for_an_answer()
        ));
        if in_full {
            sentences.push(processor(pace));
        }
    }
    let reload = || {
        signals().gains_by_reload.get().then(|| {
            button("link", t!("Reload to use more cores"), || {
                drop(window().location().reload())
            })
        })
    };
    (hint(paragraph(&sentences)), reload).into_any()
}

fn processor(Pace { processor, .. }: Pace) -> String {
    let is_isolated = js::get(&window(), "crossOriginIsolated").is_truthy();
    let has_cores = window().navigator().hardware_concurrency() > 1.0;
    match signals().one_thread.get() {
        _ if processor.is_gpu => t!("It runs on the graphics card."),
        Some(OneThread::CoresBusy) => t!("The cores are busy, so it uses one thread."),
        Some(OneThread::StartStalled) => t!("Its first start stalled, so it uses one thread."),
        None if processor.threads == 1 && is_isolated && has_cores => {
            t!("From the next question it uses more cores.")
        }
        None => t!(
            "It runs on {count|thread|threads}.",
            count = processor.threads
        ),
    }
}
