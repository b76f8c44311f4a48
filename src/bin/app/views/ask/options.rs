//! The dialogs of the conversation: how to ask, and what to do with it.

use crate::{
    dom::save_text,
    language,
    lazy::{LazyView, wasm_split},
    state::{act, app, conversations},
    views::widgets::{
        actions, ask_text, button, checkbox, close_dialog, fault, field, form, hint, parse_json,
        text_area,
    },
};
use leptos::prelude::*;
use limpid::{agent::check_schema, base::json, diagnosis::to_markdown};

const EXAMPLE: &str = r#"{"type": "object", "properties": {"answer": {"type": "string"}}}"#;

#[wasm_split(more, fallible)]
pub fn editor() -> LazyView {
    Ok(Box::new(|| {
        let options = app().ask_options.get_untracked();
        let in_steps = RwSignal::new(options.in_steps);
        let problem = RwSignal::new(None);
        let schema = RwSignal::new(
            options
                .response_schema
                .as_ref()
                .map(json::pretty)
                .unwrap_or_default(),
        );
        let fields = (
            checkbox(
                t!("Step mode: pause before each thing that the agent does"),
                in_steps,
            ),
            field(
                t!("JSON Schema of the answer"),
                text_area(7, schema, EXAMPLE.to_owned()),
                Some(t!(
                    "With a schema, the answer is checked against it and shown as a table or a card."
                )),
            ),
            fault(problem),
        );
        form(fields, t!("Save"), move || {
            let schema = Some(schema.get_untracked()).filter(|text| !text.trim().is_empty());
            match schema
                .map(|text| {
                    parse_json(&text).and_then(|schema| check_schema(&schema).map(|()| schema))
                })
                .transpose()
            {
                Ok(schema) => {
                    app().ask_options.update(|options| {
                        (options.in_steps, options.response_schema) =
                            (in_steps.get_untracked(), schema)
                    });
                    close_dialog();
                }
                Err(finding) => problem.set(Some(finding)),
            }
        })
    }))
}

#[wasm_split(more, fallible)]
pub fn conversation() -> LazyView {
    Ok(Box::new(|| {
        let Some(chat) = app().chat.get_untracked() else {
            return ().into_any();
        };
        let title = chat.title.get_untracked();
        let chat = StoredValue::new(chat);
        let rename = move || {
            let chat = chat.get_value();
            ask_text(
                t!("Rename"),
                t!("Title"),
                chat.title.get_untracked(),
                move |title| act(conversations::rename(chat.clone(), title)),
            );
        };
        let export = move || {
            let (title, turns) =
                chat.with_value(|chat| (chat.title.get_untracked(), chat.turns.get_untracked()));
            let runs: Vec<_> = turns.iter().map(|turn| turn.run.get_untracked()).collect();
            save_text(
                &format!("{title}.md"),
                &language::with_catalog(|catalog| to_markdown(&title, &runs, catalog)),
            );
            close_dialog();
        };
        let delete = move || {
            super::conversations::delete(
                chat.get_value().id,
                &chat.get_value().title.get_untracked(),
            );
            close_dialog();
        };
        let buttons = [
            button("button", t!("Rename"), rename),
            button("button", t!("Export as Markdown"), export),
            button("button", t!("Delete"), delete),
        ];
        (hint(title), actions(buttons)).into_any()
    }))
}
