//! A call that is waiting for a person.

use super::Stage;
use crate::{
    state::{act, app, runs, signals::Turn},
    views::widgets::{actions, button, fault, field, hint, readable, text_area, text_input},
};
use leptos::prelude::*;
use limpid::{llm::message::Call, tools::check_call, trace::Decision};

pub fn approval(turn: StoredValue<Turn>, stage: Stage) -> impl IntoView {
    let waiting = Memo::new(move |_| {
        let Turn {
            id,
            run,
            is_running,
            asks_user,
            ..
        } = turn.get_value();
        let run = Some(run.get()).filter(|run| run.is_awaiting_approval())?;
        let is_last = || {
            app().chat.with(|chat| {
                chat.as_ref().is_some_and(|chat| {
                    chat.turns
                        .with(|turns| turns.last().is_some_and(|last| last.id == id))
                })
            })
        };
        let calls = run
            .steps()
            .pop()
            .filter(|_| {
                if is_running.get() {
                    asks_user.get()
                } else {
                    is_last()
                }
            })?
            .calls;
        calls
            .iter()
            .find(|state| state.asked_approval && state.verdict.is_none())
            .map(|state| state.call.clone())
    });
    move || {
        stage.after_growth();
        waiting.get().map(|call| card(turn, call))
    }
}

fn card(turn: StoredValue<Turn>, call: Call) -> AnyView {
    let run = turn.get_value().run.get_untracked();
    let arguments = RwSignal::new(readable(&call.arguments));
    let reason = RwSignal::new(String::new());
    let problem = RwSignal::new(None);
    let about = run
        .setup()
        .tools
        .iter()
        .find(|spec| spec.name == call.name)
        .map(|spec| hint(spec.description.clone()));
    let decide = move |verdict: Decision| match (turn.get_value(), app().chat.get_untracked()) {
        (turn, Some(chat)) if !turn.is_running.get_untracked() => {
            act(async { runs::resume(chat, turn, verdict).await?.await })
        }
        (turn, _) => turn.decide(verdict),
    };
    let name = call.name.clone();
    // The driver takes unchanged arguments as a plain yes.
    let allow = move || match check_call(&run.setup().tools, &name, &arguments.get_untracked()) {
        Ok(arguments) => decide(Decision::Edit { arguments }),
        Err(corrections) => problem.set(corrections.into_iter().next().map(|finding| {
            limpid::base::finding::Finding {
                fix: None,
                ..finding
            }
        })),
    };
    let rows = arguments.get_untracked().lines().count().clamp(2, 14) as u32;
    view! {
        <div class="approval" role="alert">
            <p>
                <strong>
                    {t!(
                        "The agent wants to run “{tool}”. Nothing happens until you decide.", tool = call.name
                    )}
                </strong>
            </p>
            {about}
            <div class="monospaced">
                {field(
                    t!("Arguments, which you may edit"),
                    text_area(rows, arguments, String::new()),
                    None,
                )}
            </div>
            {fault(problem)}
            {field(t!("Reason, if you refuse"), text_input("text", reason, String::new()), None)}
            {actions([
                button("button primary", t!("Allow"), allow),
                button(
                    "button",
                    t!("Refuse"),
                    move || decide(Decision::Refuse {
                        reason: reason.get_untracked(),
                    }),
                ),
            ])}
        </div>
    }
    .into_any()
}
