//! The tools of a workspace, gathered from all their sources.

pub mod mcp;
pub mod notes;
pub mod web;

use super::{app, endpoint::net, library::LibraryClient, notices, secrets::SecretName, workspaces};
use leptos::prelude::*;
use limpid::{
    Tool,
    finding::Result,
    message::ToolSpec,
    toolbox::Toolbox,
    tools::{
        Performed, ToolResult, builtin, check_call,
        custom::{CustomTool, Secret},
        notes::REMEMBER,
    },
    web::BrowserClock,
    workspace::Workspace,
};
use std::rc::Rc;

#[derive(Clone, PartialEq)]
pub enum Origin {
    BuiltIn,
    Web,
    Custom,
    Script,
    /// The name of an MCP server.
    Server(String),
}

#[derive(Clone)]
pub struct Entry {
    pub tool: Tool,
    pub origin: Origin,
    pub is_on: bool,
}

pub fn secret_of(tool: &CustomTool) -> Option<SecretName> {
    tool.secret_origin().map(|origin| SecretName::new(&format!("tool {}", tool.name), &origin))
}

/// Every tool. A later source's replaces an earlier one's of the same name, except that MCP tools are renamed.
pub async fn all(workspace: &Workspace) -> Result<Vec<Entry>> {
    let (toolbox, library) = (workspace.toolbox()?, LibraryClient::of(&workspace.id));
    let mut entries: Vec<Entry> = Vec::new();
    let add = |entries: &mut Vec<Entry>, origin: Origin, tools: Vec<Tool>| {
        for tool in tools {
            let name = &tool.spec().name;
            entries.retain(|entry| entry.tool.spec().name != *name);
            let (is_on, approval) = (!toolbox.off.contains(name), toolbox.approvals.get(name).copied());
            // A script's own word on approval is never overruled by a choice made for another tool of that name.
            let approval = approval
                .filter(|approval| origin != Origin::Script || *approval == limpid::message::Approval::AlwaysRequire);
            entries.push(Entry {
                is_on,
                origin: origin.clone(),
                tool: approval.into_iter().fold(tool, Tool::with_approval),
            });
        }
    };
    add(&mut entries, Origin::BuiltIn, builtin::all(&(Rc::new(library.clone()) as _), Rc::new(BrowserClock)));
    // A note outlives its conversation, so a document must not be able to plant one unseen.
    let guarded = |tool: Tool| if tool.spec().name == REMEMBER { tool.requiring_approval() } else { tool };
    let memory = limpid::tools::notes::tools(&(Rc::new(notes::Stored(workspace.id.clone())) as _));
    add(&mut entries, Origin::BuiltIn, memory.into_iter().map(guarded).collect());
    add(&mut entries, Origin::Web, web::tools(toolbox.web.clone(), library));
    let build = |custom: &CustomTool| {
        let secret =
            secret_of(custom).and_then(|name| Some(Secret { value: name.get()?, origin: custom.secret_origin()? }));
        custom
            .tool(&net(), secret)
            .map_err(|problems| problems.into_iter().take(1).for_each(|problem| notices::failure(problem.finding)))
            .ok()
    };
    add(&mut entries, Origin::Custom, toolbox.custom.iter().filter_map(build).collect());
    add(&mut entries, Origin::Script, app().registered_tools.borrow().clone());
    for server in toolbox.servers.iter().filter(|server| server.on) {
        match mcp::connection(&server.service).await {
            Ok(connection) => {
                let tools =
                    connection.tools(&entries.iter().map(|entry| entry.tool.spec().name.as_str()).collect::<Vec<_>>());
                add(&mut entries, Origin::Server(server.service.name.clone()), tools);
            }
            Err(fault) => notices::failure(fault),
        }
    }
    Ok(entries)
}

pub async fn of_open_workspace() -> Result<Vec<Entry>> {
    all(&app().workspace.get_untracked()).await
}

pub fn specs<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Vec<ToolSpec> {
    entries.into_iter().map(|entry| entry.tool.spec().clone()).collect()
}

/// Runs a tool for a person or a script. No model chose it, so nobody is asked for approval.
pub async fn call(name: &str, arguments: &str) -> Result<Performed> {
    let entries = of_open_workspace().await?;
    Ok(
        match (
            check_call(&specs(&entries), name, arguments),
            entries.iter().find(|entry| entry.tool.spec().name == name),
        ) {
            (Ok(arguments), Some(entry)) => entry.tool.run(arguments).await,
            (checked, _) => Ok(ToolResult::Error(checked.err().unwrap_or_default())).into(),
        },
    )
}

/// Changes the open workspace's toolbox and stores it.
pub async fn edit(change: impl FnOnce(&mut Toolbox)) -> Result<()> {
    let mut toolbox = app().workspace.with_untracked(Workspace::toolbox)?;
    change(&mut toolbox);
    workspaces::edit(|workspace| workspace.toolbox = serde_json::json!(toolbox)).await
}

pub async fn switch(name: String, is_on: bool) -> Result<()> {
    edit(|toolbox| {
        toolbox.off.remove(&name);
        toolbox.off.extend((!is_on).then_some(name));
    })
    .await
}
