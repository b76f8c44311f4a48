//! What the engine's tools need of the page.

pub mod mcp;
pub mod notes;
mod page_reader;

use super::{app, device::keys, library::LibraryClient, notices, search::InPage, workspaces};
use leptos::prelude::*;
use limpid::{
    Tool,
    base::finding::Result,
    browser::net,
    tools::{custom::CustomTool, web::WebSettings},
    workspace::{
        Workspace,
        chosen::Chosen,
        search::Pipeline,
        tools::{Services, ToolSet},
    },
};
use std::rc::Rc;

pub(super) fn services(workspace: &Workspace) -> Services {
    let library = LibraryClient::of(&workspace.id);
    Services {
        knowledge: Rc::new(Pipeline(InPage(library.clone()))),
        notes: Rc::new(notes::Stored(workspace.id.clone())),
        pages: Some(Rc::new(page_reader::InWorkers(library))),
        net: net(),
        keys: keys(),
        servers: mcp::pool(),
        registered: app().registered_tools.borrow().clone(),
    }
}

/// The user is told of any tool that had to be left out. With `chosen` documents, the tools reach no others.
pub async fn gather(workspace: &Workspace, chosen: Vec<String>) -> Result<ToolSet> {
    let mut services = services(workspace);
    if !chosen.is_empty() {
        services.knowledge = Rc::new(Chosen {
            all: services.knowledge,
            ids: chosen,
        });
    }
    let tools = ToolSet::gather(workspace, &services).await?;
    for problem in &tools.problems {
        notices::failure(problem.clone());
    }
    Ok(tools)
}

pub async fn of_open_workspace() -> Result<ToolSet> {
    gather(&app().workspace.get_untracked(), Vec::new()).await
}

/// Adds a script's tool until the page closes, in the place of any of its name.
pub fn register(tool: Tool) {
    let mut tools = app().registered_tools.borrow_mut();
    tools.retain(|known| known.spec().name != tool.spec().name);
    tools.push(tool);
    app().tools_changed.notify();
}

pub async fn save(
    old_name: String,
    tool: CustomTool,
    secret: String,
    keep_secret: bool,
) -> Result<()> {
    if let Some(name) = tool.key_name() {
        keys().set(&name, Some(&secret), keep_secret);
    }
    workspaces::edit_toolbox(|toolbox| toolbox.save_tool(&old_name, tool)).await
}

pub async fn choose_web(settings: WebSettings, keep_keys: bool) -> Result<()> {
    settings.save_keys(&keys(), keep_keys);
    workspaces::edit_toolbox(|toolbox| toolbox.web = settings).await
}
