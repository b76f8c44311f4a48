//! The instructions and the step limit of the open workspace.

use crate::{
    state::{act, app, workspaces},
    views::widgets::{button, field},
};
use leptos::prelude::*;
use limpid::workspace::{MOST_STEPS, Settings};

fn change(edit: impl FnOnce(&mut Settings) + 'static) {
    act(workspaces::edit(|workspace| edit(&mut workspace.settings)));
}

pub fn settings() -> AnyView {
    let settings = Memo::new(|_| app().workspace.with(|workspace| workspace.settings.clone()));
    let on_instructions = |event| {
        let instructions = event_target_value(&event);
        change(|settings| settings.instructions = Some(instructions));
    };
    let on_steps = |event| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        if let (true, Ok(steps)) = (input.report_validity(), input.value().parse()) {
            change(move |settings| settings.max_steps = steps);
        }
    };
    let instructions = view! { <textarea rows="10" prop:value=move || settings.get().instructions().to_owned() on:change=on_instructions></textarea> };
    let steps = view! { <input type="number" required min="0" max=MOST_STEPS prop:value=move || settings.get().max_steps.to_string() on:change=on_steps /> };
    let restore =
        || button("button", t!("Restore the default instructions"), || change(|settings| settings.instructions = None));
    view! {
        {field(t!("Instructions"), instructions.into_any(), Some(t!("Sent to the model before every conversation. Changes are saved as you leave the field.")))}
        {move || settings.get().instructions.map(|_| restore())}
        {field(t!("Step limit"), steps.into_any(), Some(t!("How many turns may call tools. After that the model must answer from what it has.")))}
    }
    .into_any()
}
