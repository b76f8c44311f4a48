//! Saved questions, each with what it should reach, and how the last run of them all went.

use super::widgets::{
    Glyph, actions, button, check_item, checklist, choice, close_dialog, empty_state, fault,
    findings, form, hint, icon_button, open_dialog, page, pair, text_field, typed,
};
use crate::{
    dom::save_text,
    lazy::{LazyView, wasm_split},
    state::{act, app, notices, questions, signals::Turn},
};
use leptos::prelude::*;
use limpid::{
    base::{finding::Code, json},
    phrase,
    workspace::{
        Workspace,
        questions::{Change, Question, QuestionSet, Summary, Target},
    },
};

#[wasm_split(more, fallible)]
pub fn questions_view() -> LazyView {
    Ok(Box::new(|| {
        let done = RwSignal::new(None::<usize>);
        let run = move || match done.get_untracked() {
            Some(_) => done.set(None),
            None => {
                done.set(Some(0));
                act(async move {
                    let outcome = questions::run_all(|count| {
                        done.try_update(|done| done.as_mut().map(|done| *done = count))
                            .flatten()
                            .is_some()
                    })
                    .await;
                    done.try_set(None);
                    outcome
                });
            }
        };
        let label = move || {
            done.get().map_or_else(
                || t!("Run them all"),
                |done| t!("Stop ({done} done)", done = done),
            )
        };
        let export = || {
            save_text(
                "questions.json",
                &json::pretty(&app().workspace.get_untracked().questions),
            )
        };
        let has_any = Memo::new(|_| {
            app()
                .workspace
                .with(|workspace| !workspace.questions["questions"][0].is_null())
        });
        let controls = move || {
            let add = button("button", t!("Add a question"), || {
                open_dialog(t!("Add a question"), editor)
            });
            let rest = has_any.get().then(|| {
                [
                    button("button", t!("Export"), export),
                    button("button primary", label, run),
                ]
            });
            actions([add].into_iter().chain(rest.into_iter().flatten()))
        };
        let content = || {
            app()
                .workspace
                .with(Workspace::question_set)
                .map_or_else(|fault| findings(vec![fault]), |set| results(&set))
        };
        page(t!("Saved questions"), controls.into_any(), content)
    }))
}

fn results(set: &QuestionSet) -> AnyView {
    if set.questions.is_empty() {
        return empty_state(
            Glyph::Check,
            t!("No saved questions"),
            t!(
                "Save a question with the document or tool that it should reach, and see at once when a change breaks it."
            ),
        );
    }
    let figures = |outcomes| {
        let Summary {
            hits,
            questions,
            hit_rate,
            with_findings,
            ..
        } = Summary::of(outcomes);
        t!(
            "{hits} of {total} reached ({percent}%), {warned} with a warning",
            hits = hits,
            total = questions,
            percent = (hit_rate * 100.0).round() as u32,
            warned = with_findings
        )
    };
    let line = |question: &Question| {
        let outcome = set
            .latest
            .iter()
            .find(|outcome| outcome.question == *question);
        let rank = |rank: Option<usize>| {
            rank.map_or_else(|| t!("not reached"), |rank| t!("rank {rank}", rank = rank))
        };
        let note = outcome.map_or_else(
            || t!("not tried"),
            |outcome| match (set.change(outcome), set.before(outcome)) {
                (Change::Better, Some(before)) => {
                    t!(
                        "{now}; better (was {before})",
                        now = rank(outcome.rank),
                        before = rank(before.rank)
                    )
                }
                (Change::Worse, Some(before)) => {
                    t!(
                        "{now}; worse (was {before})",
                        now = rank(outcome.rank),
                        before = rank(before.rank)
                    )
                }
                _ => rank(outcome.rank),
            },
        );
        let (Target::Document(target) | Target::Tool(target)) = question.target.clone();
        let own = question.clone();
        let delete = icon_button(
            Glyph::Trash,
            t!("Delete “{name}”", name = question.text),
            move || act(questions::delete(own.clone())),
        );
        let text = view! {
            <span class="saved">
                <span>{question.text.clone()}" → "<code>{target}</code></span>
                {delete}
            </span>
        };
        check_item(
            outcome.map_or("", |outcome| if outcome.hit { "done" } else { "failed" }),
            text,
            note,
            outcome
                .map(|outcome| outcome.findings.clone())
                .unwrap_or_default(),
        )
    };
    view! {
        <p role="status">
            <strong>{(!set.latest.is_empty()).then(|| figures(&set.latest))}</strong>
        </p>
        {(!set.previous.is_empty())
            .then(|| hint(t!("The run before: {figures}", figures = figures(&set.previous))))}
        {checklist(set.questions.iter().map(line).collect())}
        {hint(
            t!(
                "Each is asked with the Direct strategy. A tool that needs approval is not run: it counts as reached once the model asks for it."
            ),
        )}
    }
    .into_any()
}

fn editor() -> AnyView {
    let ([text, target], is_tool) = (
        [(); 2].map(|()| RwSignal::new(String::new())),
        RwSignal::new(false),
    );
    let problem = RwSignal::new(None);
    let kinds = vec![(false, t!("A document")), (true, t!("A tool"))];
    let fields = (
        text_field(t!("Question"), text, ""),
        pair([
            choice(t!("It should reach"), kinds, is_tool),
            text_field(t!("Its id or name"), target, "travel/kyoto.md"),
        ]),
        fault(problem),
    );
    form(fields, t!("Add"), move || {
        if let [Some(text), Some(target)] = untrack(|| [text, target].map(typed)) {
            let target = if is_tool.get_untracked() {
                Target::Tool(target)
            } else {
                Target::Document(target)
            };
            act(questions::edit(|set| set.add(Question { text, target })));
            close_dialog();
        } else {
            problem.set(Some(Code::InvalidInput.because(phrase!(
                "Give both the question and what it should reach."
            ))));
        }
    })
}

/// A button that saves the question with what this run reached, if it reached anything.
pub fn save_question(turn: &Turn, class: &'static str) -> Option<AnyView> {
    // Until it ends, a run has reached its search but not yet the document that it will cite.
    let run = Some(turn.run.get()).filter(|run| run.ending().is_some())?;
    let question = Question::from_run(&run, &turn.history)?;
    Some(button(class, t!("Save as a question"), move || {
        let question = question.clone();
        close_dialog();
        act(async {
            questions::edit(|set| set.add(question)).await.map(|()| {
                notices::done(phrase!("Added to the saved questions, under Search."), None)
            })
        });
    }))
}
