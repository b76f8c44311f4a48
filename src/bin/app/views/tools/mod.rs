//! Every tool that the agent can have, and where each comes from.

mod editor;
mod notes;
mod parameters;
mod runner;
mod servers;
mod translated;
mod web;

use super::widgets::{
    Glyph, actions, button, checkbox_of, code, disclosure, findings, hint, icon_button, load,
    loaded, open_dialog, page, section,
};
use crate::{
    lazy::{LazyView, wasm_split},
    route::Route,
    state::{act, app, notices, tools, workspaces},
};
use leptos::prelude::*;
use limpid::{
    base::{
        finding::{Finding, Result},
        json,
    },
    llm::providers::Provider,
    phrase,
    tools::{Approval, Lint, ToolSpec, lint_tools},
    workspace::{
        toolbox::Toolbox,
        tools::{Entry, Origin},
    },
};
use std::sync::Arc;

#[derive(Clone, PartialEq)]
struct Row {
    spec: ToolSpec,
    origin: Origin,
    is_on: bool,
    warnings: Vec<Finding>,
}

#[wasm_split(more, fallible)]
pub fn tools_view() -> LazyView {
    Ok(Box::new(tools_page))
}

/// What is doubtful about these tools, under the workspace's instructions and the chosen provider.
fn lints(specs: &[ToolSpec]) -> Vec<Lint> {
    let provider = app()
        .model
        .with_untracked(|model| Some(Provider::at(&model.endpoint()?.base_url)?.name));
    app()
        .workspace
        .with_untracked(|workspace| lint_tools(specs, workspace.settings.instructions(), provider))
}

fn tools_page() -> AnyView {
    let listed = load(|| {
        app().tools_changed.track();
        let workspace = app().workspace.get();
        async move {
            let tools = tools::gather(&workspace, Vec::new()).await?;
            let lints = lints(&tools.specs(|entry| entry.is_on));
            let mut entries = tools.entries;
            let about = |tool: Option<&String>| {
                lints
                    .iter()
                    .filter(|lint| lint.tool.as_ref() == tool)
                    .map(|lint| lint.finding.clone())
                    .collect::<Vec<_>>()
            };
            // The workspace's own come first.
            entries.sort_by_key(|entry| entry.origin == Origin::BuiltIn);
            let row = |entry: Entry| Row {
                warnings: about(Some(&entry.tool.spec().name)),
                spec: entry.tool.spec().clone(),
                origin: entry.origin,
                is_on: entry.is_on,
            };
            Ok((
                about(None),
                entries.into_iter().map(row).collect::<Vec<_>>(),
            ))
        }
    });
    Effect::new(|| {
        if let Route::Tools {
            editing: Some(name),
        } = app().route.get()
        {
            Route::Tools { editing: None }.replace();
            untrack(|| editor::open(Some(&name)));
        }
    });
    // Rows are kept by name, so that a switch keeps the focus when it is pressed.
    let rows = Memo::new(move |_| {
        listed
            .get()
            .and_then(Result::ok)
            .map(|(_, rows)| rows)
            .unwrap_or_default()
    });
    let keys = move || {
        rows.with(|rows| {
            rows.iter()
                .map(|row| (row.spec.name.clone(), row.origin == Origin::Custom))
                .collect::<Vec<_>>()
        })
    };
    let list = view! {
        <ul class="tools">
            <For each=keys key=Clone::clone children=move |(name, _)| row(name, rows) />
        </ul>
    };
    let content = (
        hint(t!(
            "The model chooses a tool by its name and description alone. It is offered those that are switched on."
        )),
        loaded(listed, |(about_instructions, _)| {
            findings(about_instructions)
        }),
        list,
        section(t!("MCP servers"), servers::list()),
        section(t!("Web"), web::settings()),
        section(t!("Notes"), notes::list()),
    );
    page(
        t!("Tools"),
        button("button primary", t!("New tool"), || editor::open(None)),
        content,
    )
}

fn row(name: String, rows: Memo<Vec<Row>>) -> AnyView {
    let name = StoredValue::new(name);
    let row = Memo::new(move |before: Option<&Option<Row>>| {
        rows.with(|rows| {
            rows.iter()
                .find(|row| row.spec.name == name.get_value())
                .cloned()
        })
        .or(before.cloned().flatten())
    });
    let Some(Row { origin, .. }) = row.get_untracked() else {
        return ().into_any();
    };
    let spec = move || row.get().map(|row| row.spec);
    let source = match &origin {
        Origin::BuiltIn => t!("Built in"),
        Origin::Web => t!("Web"),
        Origin::Custom => t!("Made here"),
        Origin::Script => t!("From a script"),
        Origin::Server(server) => format!("MCP · {server}"),
    };
    let is_on = Signal::derive(move || row.get().is_some_and(|row| row.is_on));
    let asks =
        Signal::derive(move || spec().is_some_and(|spec| spec.approval == Approval::AlwaysRequire));
    let set_approval = move |asks: bool| {
        let name = name.get_value();
        let approval = if asks {
            Approval::AlwaysRequire
        } else {
            Approval::NeverRequire
        };
        let origin = row
            .get_untracked()
            .map_or(Origin::BuiltIn, |row| row.origin);
        act(workspaces::edit_toolbox(move |toolbox| {
            toolbox.choose_approval(&name, &origin, approval)
        }));
    };
    let try_it = move || {
        untrack(spec).into_iter().for_each(|spec| {
            open_dialog(t!("Run {tool}", tool = spec.name), move || {
                runner::runner(spec.clone())
            })
        })
    };
    let own = (origin == Origin::Custom).then(|| {
        let edit = icon_button(
            Glyph::Edit,
            t!("Edit “{name}”", name = name.get_value()),
            move || editor::open(Some(&name.get_value())),
        );
        (
            edit,
            icon_button(
                Glyph::Trash,
                t!("Delete “{name}”", name = name.get_value()),
                move || act(delete(name.get_value())),
            ),
        )
    });
    let summary = translated::summary(&name.get_value(), &origin);
    let is_translated = summary.is_some();
    let schema = move || {
        let shown = |spec: ToolSpec| {
            (
                is_translated.then(|| hint(spec.description)),
                code(json::pretty(&spec.parameters)),
            )
        };
        spec().map(shown).into_any()
    };
    view! {
        <li class:off=move || !is_on.get()>
            <div class="card-head">
                {checkbox_of(name.get_value(), is_on, move |is_on| switch(name.get_value(), is_on))}
                <span class="chip">{source}</span> {own}
            </div>
            <p class="hint">{move || summary.clone().or(spec().map(|spec| spec.description))}</p>
            {move || row.get().map(|row| findings(row.warnings))}
            {actions([
                checkbox_of(t!("Needs approval"), asks, set_approval),
                button("link", t!("Run by hand"), try_it),
                disclosure("fold", t!("Schema"), schema),
            ])}
        </li>
    }
    .into_any()
}

fn switch(name: String, is_on: bool) {
    act(workspaces::edit_toolbox(move |toolbox| {
        toolbox.switch(&name, is_on)
    }));
}

async fn delete(name: String) -> Result<()> {
    delete_with_undo(
        name.clone(),
        |toolbox| toolbox.delete_tool(&name),
        Toolbox::restore_tool,
    )
    .await
}

async fn delete_with_undo<T: Clone + Send + Sync + 'static>(
    name: String,
    take: impl FnOnce(&mut Toolbox) -> Option<T>,
    restore: fn(&mut Toolbox, T),
) -> Result<()> {
    let workspace = app().workspace_id();
    let mut deleted = None;
    workspaces::edit_toolbox(|toolbox| deleted = take(toolbox)).await?;
    let Some(deleted) = deleted else {
        return Ok(());
    };
    let undo = move || {
        let (workspace, deleted) = (workspace.clone(), deleted.clone());
        act(async move {
            workspaces::edit_toolbox_of(&workspace, |toolbox| restore(toolbox, deleted)).await
        });
    };
    notices::done(
        phrase!("Deleted “{name}”.", name = name),
        Some(Arc::new(undo)),
    );
    Ok(())
}
