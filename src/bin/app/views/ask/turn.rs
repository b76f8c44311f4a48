//! One question with its steps, its answer and its warnings.

use super::{
    Follow, Tracing, answer::answer, approval::approval, checked::checked, diagnosis, doubt::doubt,
    progress, quoted::quoted,
};
use crate::{
    language::say,
    route::Route,
    state::{act, app, runs, signals::Turn},
    views::{
        passage::{OpenPassage, source_button},
        trace::{self, Headline, headline},
        widgets::{
            Glyph, actions, button, close_dialog, disclosure, duration, field, form, hint, icon,
            icon_button, link_button, open_dialog, text_area, when_loaded,
        },
    },
};
use leptos::prelude::*;
use limpid::{
    llm::ModelChoice, simulated::server::SimulatedServer, trace::Ending, workspace::run::RunOptions,
};

/// Where a turn is shown.
#[derive(Clone, Copy)]
pub enum Stage {
    Conversation(Tracing, Follow),
    /// To be looked at: in a replay, or beside another run.
    Exhibit,
}

impl Stage {
    pub fn is_live(self) -> bool {
        matches!(self, Self::Conversation(..))
    }

    pub(super) fn after_growth(self) {
        if let Self::Conversation(_, follow) = self {
            follow.after_growth();
        }
    }

    fn show_trace(self, turn: StoredValue<Turn>) {
        if let Self::Conversation(tracing, _) = self {
            tracing.turn.set(Some(turn.get_value().id));
            tracing.is_open.set(true);
        }
    }
}

pub fn turn(turn: Turn, stage: Stage) -> AnyView {
    let run = RwSignal::from(turn.run.clone());
    let is_running = RwSignal::from(turn.is_running.clone());
    let turn = StoredValue::new(turn);
    let open = expect_context::<OpenPassage>();
    let steps = Memo::new(move |_| trace::milestones(&run.get(), is_running.get()));
    let step = move |line: Headline| {
        if stage.is_live() {
            button("step", headline(line), move || stage.show_trace(turn))
        } else {
            view! { <div class="step">{headline(line)}</div> }.into_any()
        }
    };
    let edit = stage.is_live().then(|| {
        icon_button(Glyph::Edit, t!("Edit the question"), move || {
            edit_question(turn.get_value())
        })
    });
    let is_in_page = run.get_untracked().setup().model().is_in_page();
    let quoted = is_in_page.then(|| when_loaded(quoted(turn.get_value(), stage)));
    view! {
        <article class="turn">
            <div class="asked">
                {edit}<p class="question">{run.get_untracked().setup().question.clone()}</p>
            </div>
            {move || run.get().plan().map(progress::plan)}
            <div class="steps">{move || steps.get().into_iter().map(step).collect_view()}</div>
            {reasoning(turn)}
            {quoted}
            {stage.is_live().then(|| (approval(turn, stage), paused(turn, stage)))}
            <div aria-live="polite" aria-busy=move || is_running.get().to_string()>
                {answer(turn, stage)}
                {move || run.get().output().map(|output| progress::output(&output))}
                {move || progress::verdicts(&turn.get_value(), open)}
                {move || (!is_running.get()).then(|| outcome(turn, open, stage))}
            </div>
        </article>
    }
    .into_any()
}

fn edit_question(turn: Turn) {
    open_dialog(t!("Edit the question"), move || {
        let question = RwSignal::new(turn.run.get_untracked().setup().question.clone());
        let turn = turn.clone();
        let fields = field(
            t!("Question"),
            text_area(3, question, String::new()),
            Some(t!(
                "It is asked in a copy of the conversation up to here, and this one stays as it is."
            )),
        );
        form(fields, t!("Ask again"), move || {
            let options = RunOptions::like(&turn.run.get_untracked());
            act(runs::ask_instead(
                turn.clone(),
                question.get_untracked(),
                options,
            ));
            close_dialog();
        })
    });
}

fn reasoning(turn: StoredValue<Turn>) -> impl IntoView {
    let thoughts = move || {
        let Turn { run, partial, .. } = turn.get_value();
        [
            run.get().reasoning(),
            partial.with(|partial| partial.reasoning.clone()),
        ]
        .join("\n\n")
        .trim()
        .to_owned()
    };
    let has_any = Memo::new(move |_| {
        let Turn { run, partial, .. } = turn.get_value();
        partial.with(|partial| !partial.reasoning.is_empty()) || !run.get().reasoning().is_empty()
    });
    let is_model = turn
        .get_value()
        .run
        .get_untracked()
        .setup()
        .model()
        .is_language_model();
    let label = move || {
        if is_model {
            t!("Reasoning")
        } else {
            t!("The rules it followed")
        }
    };
    move || {
        has_any.get().then(|| {
            disclosure("reasoning", label(), move || {
                view! {
                    <p class="plain" tabindex="0">
                        {thoughts}
                    </p>
                }
                .into_any()
            })
        })
    }
}

/// In step mode, what comes next. The button stays from one step to the next, and so keeps the focus.
fn paused(turn: StoredValue<Turn>, stage: Stage) -> impl IntoView {
    let Turn {
        next,
        is_running,
        asks_user,
        ..
    } = turn.get_value();
    let next = RwSignal::from(next);
    let is_running = RwSignal::from(is_running);
    let is_stepping = Memo::new(move |before: Option<&bool>| {
        let goes_on = before == Some(&true)
            && app().ask_options.with(|options| options.in_steps)
            && !asks_user.get();
        is_running.get() && (next.with(Option::is_some) || goes_on)
    });
    let text = move || {
        stage.after_growth();
        next.get().map_or_else(
            || t!("Working…"),
            |next| t!("Next: {effect}", effect = say(&next)),
        )
    };
    let to_the_end = move || {
        app().ask_options.write().in_steps = false;
        turn.get_value().go_on();
    };
    let controls = move || {
        actions([
            button("button primary repeats", t!("Next step"), move || {
                turn.get_value().go_on()
            }),
            button("button", t!("Leave step mode"), to_the_end),
        ])
    };
    move || {
        is_stepping.get().then(|| {
            view! {
                <div class="card paused">
                    <p role="status">
                        <strong>{text}</strong>
                    </p>
                    {controls()}
                </div>
            }
        })
    }
}

/// What follows the answer once the run is over.
fn outcome(stored: StoredValue<Turn>, open: OpenPassage, stage: Stage) -> AnyView {
    let turn = stored.get_value();
    let run = turn.run.get();
    let setup = run.setup();
    let sources = run
        .cited_passages(&turn.history)
        .into_iter()
        .map(|(number, hit)| source_button(open, number, &hit));
    let state = match run.ending() {
        Some(Ending::Cancelled { .. }) => Some(t!("Stopped.")),
        None => Some(t!(
            "Unfinished: its tab was closed, or it is running in another."
        )),
        _ => None,
    };
    let question = setup.question.clone();
    let options = RunOptions::like(&run);
    let again =
        (stage.is_live() && run.ending() != Some(&Ending::Answered) && !run.is_awaiting_approval())
            .then(|| {
                let settings = state
                    .is_none()
                    .then(|| link_button(t!("Settings"), Route::Settings.href()));
                actions(
                    state
                        .map(hint)
                        .into_iter()
                        .chain([button("button", t!("Ask again"), move || {
                            runs::ask_here_with(question.clone(), options.clone())
                        })])
                        .chain(settings),
                )
            });
    let author = match setup.model() {
        ModelChoice::Simulated => t!("Simulated, not a language model"),
        ModelChoice::Server(endpoint) if endpoint == SimulatedServer::endpoint() => {
            t!("Simulated, not a language model")
        }
        ModelChoice::Server(endpoint) => endpoint.model,
        ModelChoice::Page(_) if run.has_stand_in_answer() => {
            t!("Not written by the model")
        }
        ModelChoice::Page(name) => t!("{name}, a small model that makes mistakes", name = name),
    };
    let show_trace = stage.is_live().then(|| {
        button(
            "link",
            view! {
                {icon(Glyph::Trace)}
                {t!("Show the trace")}
            },
            move || stage.show_trace(stored),
        )
    });
    let attached = run.has_attached_citations().then(|| {
        hint(t!("The model cited nothing. Limpid attached these passages, which share the answer’s words and numbers."))
    });
    let fallback = run
        .fallback()
        .map(|_| hint(t!("Limpid searched first instead, and used no other tool.")));
    stage.after_growth();
    view! {
        <div class="sources">{sources.collect_view()}</div>
        {attached}
        {diagnosis::warnings(&turn, stage)}
        {checked(&turn)}
        {fallback}
        {doubt(&turn, stage)}
        {again}
        <p class="byline">
            <span>{author}" · "{duration(run.elapsed_ms())}</span>
            {show_trace}
        </p>
    }
    .into_any()
}
