//! Saving the open workspace as a lesson.

use crate::{
    dom::save_text,
    state::{app, lessons, tools},
    views::widgets::{
        close_dialog, fault, field, form, hint, load, loaded, pair, select, text_area, text_field,
        typed,
    },
};
use leptos::prelude::*;
use limpid::{
    base::{finding::Code, json},
    phrase,
    workspace::lesson::{Goal, Lesson},
};
use serde_json::json;

pub fn author() -> AnyView {
    let present = load(|| async {
        let documents = lessons::start_from_here().await?.documents.into_iter();
        let documents = documents.map(|document| {
            (
                document.id.clone(),
                format!("{} ({})", document.title, document.id),
            )
        });
        let tools = tools::of_open_workspace()
            .await?
            .specs(|_| true)
            .into_iter();
        Ok((
            documents.collect(),
            tools.map(|spec| (spec.name.clone(), spec.name)).collect(),
        ))
    });
    loaded(present, |(documents, tools)| lesson_form(documents, tools))
}

/// A choice of one of the `(value, label)` pairs, or of none.
fn one_of(label: String, options: Vec<(String, String)>, chosen: RwSignal<String>) -> AnyView {
    let options = [vec![(String::new(), t!("None"))], options].concat();
    field(
        label,
        select(options, "", move |value| chosen.set(value)),
        None,
    )
}

fn lesson_form(documents: Vec<(String, String)>, tools: Vec<(String, String)>) -> AnyView {
    let [story, hint_text, question, cites, tool, includes] =
        [(); 6].map(|()| RwSignal::new(String::new()));
    let title = RwSignal::new(app().workspace.get_untracked().name);
    let problem = RwSignal::new(None);
    let fields = (
        hint(t!(
            "Break something first. The file holds the documents, tools and settings as they are now, and no key."
        )),
        crate::views::publish::keys_left_out(),
        text_field(t!("Title"), title, ""),
        field(
            t!("The situation and the task"),
            text_area(3, story, String::new()),
            None,
        ),
        pair([
            text_field(t!("Question"), question, ""),
            text_field(t!("Hint"), hint_text, ""),
        ]),
        hint(t!("The goal. Fill in one or more of these.")),
        pair([
            one_of(t!("The document to cite"), documents, cites),
            one_of(t!("A tool that must give a result"), tools, tool),
            text_field(t!("Words that the answer must have"), includes, ""),
        ]),
        fault(problem),
    );
    form(fields, t!("Save the lesson"), move || {
        let [title, story, hint, question, cites, tool, includes] =
            untrack(|| [title, story, hint_text, question, cites, tool, includes].map(typed));
        let goal = Goal {
            cites,
            tools: Vec::from_iter(tool),
            answer_includes: Vec::from_iter(includes),
            ..Goal::default()
        };
        let save = async {
            let (title, question) = title.zip(question).ok_or_else(|| {
                Code::InvalidInput.because(phrase!("A lesson needs a title and a question."))
            })?;
            let lesson = Lesson::new(
                title,
                story.unwrap_or_default(),
                hint.unwrap_or_default(),
                question,
                goal,
                lessons::start_from_here().await?,
            );
            lesson.check_goal()?;
            let tables = lessons::tables_among(&lesson.start.documents).await?;
            let lesson = lesson.with_tables(tables);
            let written = json::pretty(&json!(lesson));
            Lesson::read(written.as_bytes())
                .map(|lesson| save_text(&format!("{}.lesson.json", lesson.title), &written))
        };
        wasm_bindgen_futures::spawn_local(async move {
            save.await.map_or_else(
                |fault| drop(problem.try_set(Some(fault))),
                |()| close_dialog(),
            )
        });
    })
}
