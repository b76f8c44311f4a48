//! Why a run went wrong: its path with the broken link, each finding's evidence, and a remedy that can be tried.

use super::Stage;
use crate::{
    language::say,
    lazy::{LazyView, wasm_split},
    route::Route,
    state::{act, app, remedies, runs, signals::Turn},
    views::{
        questions::save_question,
        widgets::{
            Glyph, actions, button, disclosure, icon, link_button, open_dialog, when_loaded,
        },
    },
};
use leptos::prelude::*;
use limpid::{
    base::finding::{Finding, Result},
    diagnosis::{Diagnosis, LinkState, Remedy},
    trace::Ending,
    workspace::run::RunOptions,
};

pub fn warnings(turn: &Turn, stage: Stage) -> Option<AnyView> {
    let turn = Some(turn.clone())
        .filter(|turn| !turn.run.get_untracked().findings(&turn.history).is_empty())?;
    let shown = move || when_loaded(diagnosed(turn.clone(), stage));
    Some(if is_folded(stage) {
        disclosure("fold", t!("Show the diagnosis"), shown)
    } else {
        shown()
    })
}

/// In a lesson, finding the cause is the task.
fn is_folded(stage: Stage) -> bool {
    stage.is_live()
        && app()
            .workspace
            .with_untracked(|workspace| !workspace.lesson.is_null())
}

#[wasm_split(more, fallible)]
fn diagnosed(turn: Turn, stage: Stage) -> LazyView {
    Ok(Box::new(move || {
        let run = turn.run.get_untracked();
        let is_failure = |finding: &Finding| matches!(run.ending(), Some(Ending::Failed { error }) if error == finding);
        let card = |(
            at,
            Diagnosis {
                finding,
                layer,
                evidence,
                remedy,
            },
        )| {
            let remedy = remedy
                .filter(|_| stage.is_live())
                .and_then(|remedy| offer(turn.clone(), remedy));
            // With no button, the advice is all that there is to act on.
            let advice = finding.fix.as_ref().map(|fix| view! { <p>{say(fix)}</p> });
            let is_pressed = remedy.as_ref().is_some_and(|(_, mends)| *mends);
            let (advice, later_advice) = if is_pressed {
                (None, advice)
            } else {
                (advice, None)
            };
            let class = if is_failure(&finding) {
                "finding error"
            } else {
                "finding"
            };
            view! {
                <div class=class>
                    {icon(Glyph::Warning)} <div>
                        <p>
                            <strong>{say(&finding.message)}</strong>
                        </p>
                        {advice}
                        {remedy.map(|(button, _)| actions([button]))}
                        <details class="fold" open=is_folded(stage)>
                            <summary>
                                {t!("Evidence · {layer}", layer = say(&layer.label()))}
                            </summary>
                            <div class="disclosed">
                                {later_advice}
                                <ul class="evidence">
                                    {evidence
                                        .iter()
                                        .map(|line| view! { <li>{say(line)}</li> })
                                        .collect_view()}
                                </ul> {(at == 0).then(|| path(&turn))} <p>
                                    <code>{finding.code.name()}</code>
                                </p>
                            </div>
                        </details>
                    </div>
                </div>
            }
        };
        // Whoever unfolds it wants to read it from the top.
        if !is_folded(stage) {
            stage.after_growth();
        }
        run.diagnosis(&turn.history)
            .into_iter()
            .enumerate()
            .map(card)
            .collect_view()
            .into_any()
    }))
}

fn path(turn: &Turn) -> AnyView {
    let link = |(link, state): (limpid::diagnosis::Link, LinkState)| {
        let (class, glyph) = match state {
            LinkState::Ok => ("done", Glyph::Check),
            LinkState::Broken(_) => ("broken", Glyph::Close),
            LinkState::NotReached | LinkState::NotNeeded => ("passed-over", Glyph::Circle),
        };
        let state = say(&state.label());
        view! {
            <li class=class title=state.clone()>
                {icon(glyph)}
                {say(&link.label())}
                <span class="unseen">": "{state.clone()}</span>
            </li>
        }
    };
    let links = turn.run.get_untracked().path(&turn.history);
    view! {
        <ol class="path" aria-label=t!("The path of this run")>
            {links.into_iter().map(link).collect_view()}
        </ol>
    }
    .into_any()
}

/// Its button, and whether pressing that is all there is to do.
fn offer(turn: Turn, remedy: Remedy) -> Option<(AnyView, bool)> {
    let label = say(&remedy.label());
    let route = match &remedy {
        // A failed run has this button already.
        Remedy::AskAgain | Remedy::OpenSettings
            if turn.run.get_untracked().ending() != Some(&Ending::Answered) =>
        {
            return None;
        }
        // The switches of a lesson's server are on the lesson's card.
        Remedy::OpenSettings
            if app()
                .workspace
                .with_untracked(|workspace| workspace.simulated_server().is_some()) =>
        {
            return None;
        }
        Remedy::SwitchOnEmbedder if !app().meaning.is_on() => {
            return Some((
                button("button", label, move || with_meaning(turn.clone())),
                true,
            ));
        }
        Remedy::EditTool { tool } => Route::Tools {
            editing: Some(tool.clone()),
        },
        Remedy::OpenTools => Route::Tools { editing: None },
        Remedy::OpenLibrary => Route::LIBRARY,
        Remedy::OpenSettings => Route::Settings,
        Remedy::SwitchOnEmbedder if meaning_counts() => Route::Settings,
        _ => {
            let mends = remedy != Remedy::AskAgain;
            return Some((
                button("button", label, move || {
                    act(apply(turn.clone(), remedy.clone()))
                }),
                mends,
            ));
        }
    };
    Some((link_button(label, route.href()), false))
}

fn meaning_counts() -> bool {
    app()
        .workspace
        .with_untracked(|workspace| workspace.settings.weights.semantic > 0.0)
}

/// The download is the user's to agree to, so this remedy takes two clicks.
fn with_meaning(turn: Turn) {
    open_dialog(t!("Search by meaning"), move || {
        let is_ready = Memo::new(|_| {
            app().meaning.choice.with(Option::is_some)
                && app().embedded() >= app().stats.get().passages
        });
        let turn = turn.clone();
        let again = move || {
            let turn = turn.clone();
            is_ready.get().then(|| {
                actions([button("button primary", t!("Ask again"), move || {
                    act(apply(turn.clone(), Remedy::SwitchOnEmbedder))
                })])
            })
        };
        (crate::views::meaning::status(), again).into_any()
    });
}

async fn apply(before: Turn, remedy: Remedy) -> Result<()> {
    let options = RunOptions::mended(&before.run.get_untracked(), &remedy);
    let question = remedies::apply(remedy, &before.run.get_untracked()).await?;
    let shown = before.clone();
    open_dialog(t!("Before and after"), move || comparison(shown.clone()));
    runs::ask_instead(before, question, options).await
}

fn comparison(before: Turn) -> AnyView {
    let asked_before = before.id.clone();
    let position = before.history.len();
    let latest = move || {
        super::turns()
            .into_iter()
            .nth(position)
            .filter(|turn| turn.id != asked_before)
    };
    let latest = Signal::derive(latest);
    let id = Memo::new(move |_| latest.get().map(|turn| turn.id));
    let after = move || {
        id.get()
            .and(latest.get_untracked())
            .map(|turn| super::turn(turn, Stage::Exhibit))
    };
    let save = move || {
        latest
            .get()
            .and_then(|turn| save_question(&turn, "button primary"))
            .map(|save| actions([save]))
    };
    view! {
        <div class="comparison">
            <section aria-label=t!("Before")>
                <p class="label">{t!("Before")}</p>
                {super::turn(before, Stage::Exhibit)}
            </section>
            <section aria-label=t!("After")>
                <p class="label">{t!("After")}</p>
                {after}
                {save}
            </section>
        </div>
    }
    .into_any()
}
