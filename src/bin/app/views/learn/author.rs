//! Saving the open workspace as a lesson.

use crate::{
    dom::save_text,
    state::{app, lessons},
    views::widgets::{close_dialog, fault, field, form, hint, pair, text_area, text_field, typed},
};
use leptos::prelude::*;
use limpid::{
    base::{finding::Code, json},
    phrase,
    workspace::lesson::{Goal, Lesson},
};
use serde_json::json;

pub fn author() -> AnyView {
    let [story, hint_text, question, cites, tool, includes] =
        [(); 6].map(|()| RwSignal::new(String::new()));
    let title = RwSignal::new(app().workspace.get_untracked().name);
    let problem = RwSignal::new(None);
    let fields = (
        hint(t!(
            "Break something first. The file holds the documents, tools and settings as they are now, and no key."
        )),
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
        hint(t!(
            "The goal. Fill in any of these, or none to ask only for a run with no warning."
        )),
        pair([
            text_field(
                t!("The id of the document to cite"),
                cites,
                "travel/kyoto.md",
            ),
            text_field(t!("A tool that must give a result"), tool, ""),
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
