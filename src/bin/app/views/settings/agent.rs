//! The instructions and the step limit of the open workspace.

use crate::{
    state::{act, app, workspaces},
    views::widgets::{button, field},
};
use leptos::prelude::*;
use limpid::{base::limits::MOST_STEPS, workspace::Settings};

fn change(edit: impl FnOnce(&mut Settings) + 'static) {
    act(workspaces::edit(|workspace| edit(&mut workspace.settings)));
}

pub fn settings() -> AnyView {
    let settings = Memo::new(|_| app().workspace.with(|workspace| workspace.settings.clone()));
    let on_instructions = |event| {
        let instructions = event_target_value(&event);
        change(|settings| settings.instructions = Some(instructions));
    };
    let number = move |most: usize, setting: fn(&mut Settings) -> &mut usize| {
        let on_change = move |event| {
            let input: web_sys::HtmlInputElement = event_target(&event);
            if let (true, Ok(number)) = (input.report_validity(), input.value().parse()) {
                change(move |settings| *setting(settings) = number);
            }
        };
        // A change to another setting leaves a half-typed number alone.
        let value = Memo::new(move |_| setting(&mut settings.get()).to_string());
        view! {
            <input
                type="number"
                required
                min="0"
                max=most
                prop:value=move || value.get()
                on:change=on_change
            />
        }
        .into_any()
    };
    let instructions = Memo::new(move |_| settings.get().instructions().to_owned());
    let instructions = view! {
        <textarea
            rows="10"
            prop:value=move || instructions.get()
            on:input=on_instructions
        ></textarea>
    };
    let restore = || {
        button("button", t!("Restore the default instructions"), || {
            change(|settings| settings.instructions = None)
        })
    };
    view! {
        {field(
            t!("Instructions"),
            instructions.into_any(),
            Some(t!("Sent to the model before every conversation. Changes are saved as you type.")),
        )}
        {move || settings.get().instructions.map(|_| restore())}
        {field(
            t!("Step limit"),
            number(MOST_STEPS, |settings| &mut settings.max_steps),
            Some(
                t!(
                    "How many turns may call tools. After that the model must answer from what it has."
                ),
            ),
        )}
        {field(
            t!("Token budget"),
            number(10_000_000, |settings| &mut settings.token_budget),
            Some(
                t!(
                    "The most that one request may hold. The oldest turns are left out first. 0 is no limit."
                ),
            ),
        )}
    }
    .into_any()
}
