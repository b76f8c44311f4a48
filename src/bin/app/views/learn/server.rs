//! The switches of a lesson's simulated server.

use crate::{
    state::{act, app, workspaces},
    views::widgets::{checkbox_of, field, hint, pair, select},
};
use leptos::prelude::*;
use limpid::simulated::server::Switches;

fn current() -> Option<Switches> {
    app()
        .workspace
        .with(|workspace| Some(workspace.simulated_server()?.switches))
}

fn change(edit: impl FnOnce(&mut Switches)) {
    let mut switches = untrack(current).unwrap_or_default();
    edit(&mut switches);
    act(workspaces::edit(move |workspace| {
        workspace.set_switches(switches)
    }));
}

/// A list of the `usual` values and the chosen one.
fn numbers(label: String, usual: &[f64], chosen: f64, edit: fn(&mut Switches, f64)) -> AnyView {
    let mut values = [usual, &[chosen]].concat();
    values.sort_by(f64::total_cmp);
    values.dedup();
    let options = values
        .iter()
        .map(|value| (value.to_string(), value.to_string()))
        .collect();
    let on_change =
        move |value: String| change(|switches| edit(switches, value.parse().unwrap_or(chosen)));
    field(label, select(options, &chosen.to_string(), on_change), None)
}

pub fn switches() -> Option<AnyView> {
    let now = untrack(current)?;
    let passes_tools = Signal::derive(|| current().is_some_and(|switches| switches.passes_tools));
    let tools = checkbox_of(t!("Give the tools to the model"), passes_tools, |is_on| {
        change(|switches| switches.passes_tools = is_on)
    });
    let context = numbers(
        t!("Context, in tokens"),
        &[512.0, 2048.0, 8192.0],
        now.context_tokens as f64,
        |switches, tokens| switches.context_tokens = tokens as usize,
    );
    let temperature = numbers(
        t!("Temperature"),
        &[0.2, 0.7, 1.6],
        now.temperature,
        |switches, value| switches.temperature = value,
    );
    Some(
        view! {
            <div class="simulated-server" role="group" aria-label=t!("The simulated server")>
                <p class="label">{t!("The simulated server")}</p>
                {hint(
                    t!(
                        "In this lesson a script plays the server and its model. No language model runs."
                    ),
                )}
                {pair([context, temperature])}
                {tools}
            </div>
        }
        .into_any(),
    )
}
